"""Showing the person where an action lands. The action never waits for this."""

import asyncio
import base64
import contextlib
import time
import zlib
from typing import Any

from PIL import Image

from deskhand.backends.protocols.pixels import Sprite
from deskhand.engine.call import Call
from deskhand.engine.coordinates import framed, visible_windows
from deskhand.guard.ui_client import CouldNotAsk, TrayClient
from deskhand.model import DeskhandError, Point, Rect, Window
from deskhand.model.window import CURSOR_SECONDS

# Where the name alone goes, for an action on a whole window: this far below its top.
_BADGE_DROP = 4
_running: set[asyncio.Task[None]] = set()


def show(call: Call, tray: TrayClient, name: str, window: Window, point: Point | None) -> None:
    async def show() -> None:
        with contextlib.suppress(DeskhandError, CouldNotAsk, TimeoutError):
            room = await _uncovered_area(call, window, spot) if window.placed else None
            # Where a window is covered, the cursor that an earlier action left is taken away.
            room = None if room and await call.backend.input.seat.obstacle() else room
            facts = {"name": name, "point": spot, "arrow": bool(point), "room": room, "time": began}
            facts["agent"] = agent = call.session.folder.name
            if overlay := call.backend.pixels.overlay:
                overlay.show(agent, await _sprite(call, tray, facts) if room else None)
            else:
                tray.send(cursor=facts)

    spot, began = point or Point(window.bounds.center.x, window.bounds.y + _BADGE_DROP), time.time()
    task = asyncio.create_task(show())
    _running.add(task)
    task.add_done_callback(_running.discard)


async def _sprite(call: Call, tray: TrayClient, facts: dict[str, Any]) -> Sprite:
    displays = await call.backend.windows.displays()
    scale = max((each.scale for each in displays if each.bounds.holds(facts["point"])), default=1)
    drawn = await asyncio.wait_for(tray.request(draw_cursor=facts | {"scale": scale}), CURSOR_SECONDS)
    picture = Image.frombytes("RGBA", drawn["size"], zlib.decompress(base64.b64decode(drawn["rgba"])))
    return Sprite(picture, Rect(*drawn["area"]), time.monotonic() + facts["time"] + CURSOR_SECONDS - time.time())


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
