"""Showing the person where an action lands. The action never waits for this."""

import asyncio
import contextlib
import time

from deskhand.engine.call import Call
from deskhand.engine.coordinates import framed, visible_windows
from deskhand.guard.ui_client import TrayClient
from deskhand.model import DeskhandError, Point, Rect, Window

# Where the name alone goes, for an action on a whole window: this far below its top.
_BADGE_DROP = 4
_running: set[asyncio.Task[None]] = set()


def show(call: Call, tray: TrayClient, name: str, window: Window, point: Point | None) -> None:
    async def show() -> None:
        with contextlib.suppress(DeskhandError):
            room = await _uncovered_area(call, window, spot)
            # Where a window is covered, the cursor that an earlier action left is taken away.
            room = None if room and await call.backend.input.seat.obstacle() else room
            facts = {"name": name, "point": spot, "arrow": bool(point), "room": room, "time": began}
            tray.send(cursor=facts | {"agent": call.session.folder.name})

    spot, began = point or Point(window.bounds.center.x, window.bounds.y + _BADGE_DROP), time.time()
    task = asyncio.create_task(show())
    _running.add(task)
    task.add_done_callback(_running.discard)


async def _uncovered_area(call: Call, window: Window, spot: Point) -> Rect | None:
    """A part of a window, round a spot, that nothing covers."""
    room = window.bounds
    for each in await visible_windows(call, await call.backend.windows.windows()):
        if each.id == window.id:
            return room if room.holds(spot) else None
        if cover := framed(each).overlap(room):
            sides = (
                room._replace(width=cover.x - room.x),
                room._replace(height=cover.y - room.y),
                room._replace(x=cover.right, width=room.right - cover.right),
                room._replace(y=cover.bottom, height=room.bottom - cover.bottom),
            )
            if not (holding := [side for side in sides if side.holds(spot)]):
                return None
            room = max(holding, key=lambda side: side.width * side.height)
    return None
