"""The screen and single windows, and where on the one the other shows."""

import asyncio
import functools

from PIL.Image import Image, Resampling

from deskhand.backends.protocols import Undelivered, need
from deskhand.backends.wayland.parts import Pixels
from deskhand.backends.wayland.standard.search import Search
from deskhand.backends.wayland.standard.shell import StandardShell
from deskhand.model import Point, Rect, Window, failed
from deskhand.waiting import retry

# The screen shows a window a frame or an animation after it has been raised.
_APPEAR_SECONDS = 1.5


class StandardPixels:
    def __init__(self, shell: StandardShell, screen: Pixels | None) -> None:
        self._shell = shell
        self._screen = screen
        # The window that was found last, and its corner on the screen.
        self._found: tuple[str, Point] | None = None

    @property
    def is_cheap(self) -> bool:
        return not self._screen or self._screen.is_cheap

    async def screen(self, area: Rect) -> Image:
        return await need(self._screen, "pictures of the screen").screen(area)

    async def window(self, window: Window) -> Image | None:
        if not (pictures := self._shell.pictures(window)):
            return None
        if not (picture := await pictures.picture()):
            message = f"window {window.id} has no picture now, as under a dialog or while another program records it"
            raise failed(message, "Read it with snapshot, or try again.")
        if picture.size != window.bounds[2:]:
            raise failed(f"window {window.id} has just changed its size", "Try again.")
        return picture

    async def follow(self, window: Window) -> None:
        if not window.minimized and (pictures := self._shell.pictures(window)):
            await pictures.follow()

    def drawn(self, window: Window) -> dict[Rect, float] | None:
        pictures = self._shell.pictures(window)
        return pictures.drawn() if pictures else None

    async def locate(self, window: Window, point: Point, is_dragging: bool) -> Point:
        """Where on the screen a point of a window shows, so that a click there reaches it."""
        earlier = self._found[1] if self._found and self._found[0] == window.id else None
        if earlier and is_dragging:
            return Point(earlier.x + point.x, earlier.y + point.y)
        if not self._screen or not (pictures := self._shell.pictures(window)):
            raise Undelivered("this desktop does not say where the window is")
        area = functools.reduce(Rect.union, [each.bounds for each in await self._shell.displays()])
        corner = None
        async for _ in retry("the window to show on the screen", 0, at_least=_APPEAR_SECONDS, interval=0.05):
            if not (own := await pictures.picture()) or own.size != window.bounds[2:] or not pictures.fits_tree:
                continue
            screen = (await self._screen.screen(area)).resize(area[2:], Resampling.BOX)
            search = await asyncio.to_thread(Search, own, screen)
            corner = await asyncio.to_thread(search.corner, earlier and Point(earlier.x - area.x, earlier.y - area.y))
            if corner and search.shows(corner, point):
                self._found = window.id, Point(area.x + corner.x, area.y + corner.y)
                return Point(area.x + corner.x + point.x, area.y + corner.y + point.y)
        if corner:
            raise Undelivered("something lies over that point, or it is off the screen")
        why = "it is blank, covered or changing its size, or another looks the same"
        raise Undelivered(f"this desktop does not say where the window is, and it was not found on the screen: {why}")
