"""Keeping the agent cursor out of all that an agent sees. X11 has no way to mark a window as not for capture."""

import contextlib
import dataclasses
import itertools
import math
import time
from collections import deque
from typing import Any

from PIL import Image
from xcffib import shape, xproto

from deskhand.backends.protocols import Capture, Windows
from deskhand.backends.x11.connection import Connection, data, reply
from deskhand.backends.x11.windows import xid
from deskhand.model import DeskhandError, Rect, Window, WindowKind
from deskhand.model.window import CURSOR_TITLE

# A cursor's pixels stay a moment after it has left: until the app there repaints, or a compositor has faded it out.
_TRAIL_SECONDS = 0.6
_ABOUT_WINDOWS = (
    xproto.MapNotifyEvent,
    xproto.ConfigureNotifyEvent,
    xproto.UnmapNotifyEvent,
    xproto.DestroyNotifyEvent,
)


@dataclasses.dataclass(slots=True)
class _Position:
    box: Rect
    # Of two windows that no manager stacks, the one that came later is on top.
    order: int
    # The rectangles that its shape is made of.
    pieces: set[Rect]
    until: float = math.inf


class Cursors:
    """Where cursors are. Their events are hidden, so they count neither as a window nor as an app's activity."""

    def __init__(self, x: Connection) -> None:
        self._x = x
        self._known: dict[int, _Position | None] = {}
        self._trail: deque[_Position] = deque(maxlen=256)
        self._popups: dict[int, int] = {}
        self._order = itertools.count(1)
        self._shape = x.extension(shape)
        x.hides, x.is_echo = self._hides, self._is_echo

    def _hides(self, event: Any) -> bool:
        if not isinstance(event, _ABOUT_WINDOWS):
            return False
        x, number, box = self._x, event.window, None
        if isinstance(event, xproto.MapNotifyEvent) and event.override_redirect:
            is_cursor = data(x.property(number, "_NET_WM_NAME")) == CURSOR_TITLE.encode()
            if is_cursor and (size := reply(x.core.GetGeometry(number))):
                box = Rect(size.x, size.y, size.width, size.height)
                self._known.setdefault(number)
            else:
                self._popups[number] = next(self._order)
        if number not in self._known:
            if isinstance(event, xproto.UnmapNotifyEvent):
                self._popups.pop(number, None)
            return False
        if position := self._known[number]:
            position.until = time.monotonic() + _TRAIL_SECONDS
            self._trail.append(position)
            if isinstance(event, xproto.ConfigureNotifyEvent):
                box = Rect(event.x, event.y, event.width, event.height)
        self._known[number] = _Position(box, next(self._order), self._pieces(number, box)) if box else None
        if isinstance(event, xproto.DestroyNotifyEvent):
            del self._known[number]
        return True

    def _pieces(self, number: int, box: Rect) -> set[Rect]:
        found = self._shape and reply(self._shape.GetRectangles(number, shape.SK.Bounding))
        return {Rect(box.x + r.x, box.y + r.y, r.width, r.height) for r in (found.rectangles if found else ())}

    def _is_echo(self, piece: Rect, when: float) -> bool:
        """The server reports what a cursor uncovers as if the app had drawn it, in just the pieces of its shape.

        Nothing else is taken for that, as the app's own drawing is most likely in the very same place.
        """
        recent = itertools.takewhile(lambda each: each.until > when, reversed(self._trail))
        return any(piece in position.pieces for position in recent)

    def over(self, area: Rect, since: float, popup: Window | None = None) -> set[Rect]:
        """The parts of an area that may have shown a cursor since a time."""
        self._x.sync()
        order = self._popups.get(xid(popup), 0) if popup else 0
        positions = [
            position for position in (*self._known.values(), *self._trail) if position and position.until > since
        ]
        return {part for position in positions if position.order > order and (part := position.box.overlap(area))}


class CursorlessCapture:
    """Where the screen shows a cursor, takes the pixels from the windows under it. The person sees no flicker."""

    def __init__(self, capture: Capture, windows: Windows, cursors: Cursors) -> None:
        self._capture = capture
        self._windows = windows
        self._cursors = cursors

    async def window(self, window: Window) -> Image.Image:
        began = time.monotonic()
        image = await self._capture.window(window)
        # A pop-up is read from the screen, unless it is asked for as an ordinary window.
        if window.kind is WindowKind.POPUP and self._cursors.over(window.bounds, began, window):
            return await self._capture.window(dataclasses.replace(window, kind=WindowKind.NORMAL))
        return image

    async def screen(self, area: Rect) -> Image.Image:
        began = time.monotonic()
        image = await self._capture.screen(area)
        spots = self._cursors.over(area, began)
        for spot in spots:
            image.paste(
                await self._under(spot, _background(image, area, spot, spots)), (spot.x - area.x, spot.y - area.y)
            )
        return image

    async def _under(self, spot: Rect, background: Image.Image) -> Image.Image:
        space = next((each.index for each in await self._windows.spaces() if each.current), None)
        there = []
        for window in await self._windows.windows():
            if not window.minimized and window.space in (None, space) and window.bounds.overlap(spot):
                there.append(window)
                if window.bounds.overlap(spot) == spot:
                    break
        for window in reversed(there):
            with contextlib.suppress(DeskhandError):  # it has just closed
                background.paste(await self.window(window), (window.bounds.x - spot.x, window.bounds.y - spot.y))
        return background


def _background(image: Image.Image, area: Rect, spot: Rect, spots: set[Rect]) -> Image.Image:
    """What lies beside a spot, drawn across it. A cursor keeps inside its window, but that may close or move."""
    for x in (spot.x - 1, spot.right):
        edge = Rect(x, spot.y, 1, spot.height)
        if area.overlap(edge) and not any(each.overlap(edge) for each in spots):
            return image.crop(edge.moved(-area.x, -area.y).corners).resize(spot[2:])
    return Image.new("RGB", spot[2:], "gray")
