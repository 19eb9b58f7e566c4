"""Pixels of a window: its own where those can be had, and else its part of the screen, if nothing lies over it."""

import itertools

from PIL.Image import Image, new

from deskhand.backends.protocols import need
from deskhand.backends.wayland.parts import Pixels
from deskhand.backends.wayland.relay.pictures import picture
from deskhand.backends.wayland.windows import WaylandWindows, outline
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.model import DeskhandError, Rect, Window, WindowKind, failed
from deskhand.model.errors import not_on_this_platform
from deskhand.model.geometry import Projection


def _no_pixels(window: Window, why: str) -> DeskhandError:
    message = f"window {window.id} is {why}"
    return failed(message, f"Read it with snapshot, or bring it to the front: focus-window --window {window.id}")


class WaylandCapture:
    def __init__(self, pixels: Pixels | None, windows: WaylandWindows, xwayland: XWayland) -> None:
        self._pixels = pixels
        self._windows = windows
        self._xwayland = xwayland

    async def screen(self, area: Rect) -> Image:
        """With what the agent has opened and the compositor does not show, or it could not point at that."""
        image = await need(self._pixels, "screenshots of Wayland apps").screen(area)
        relayed = self._windows.relayed
        for window in reversed(await self._windows.windows() if relayed.twins else ()):
            is_wanted = relayed.is_unseen(window) and window.bounds.overlap(area)
            if is_wanted and (own := await picture(relayed.require(window))):
                place = Projection(area, Rect(0, 0, *image.size)).rect_to_image(window.bounds)
                image.paste(own.resize(place[2:]), place[:2])
        return image

    async def window(self, window: Window) -> Image:
        if window.minimized:
            raise _no_pixels(window, "minimized, so it has no pixels")
        twin, x = self._xwayland.twin(window), self._xwayland.x
        if twin and x and twin.bounds[2:] == window.bounds[2:]:
            return await x.capture.window(twin, is_rootless=True)
        relayed = self._windows.relayed
        if (of_relay := relayed.twin(window)) and (drawn := await picture(of_relay)):
            return drawn
        pixels = need(self._pixels, "screenshots of Wayland apps")
        # A menu without a grab stays under whatever covers its window.
        if relayed.is_harmless_menu(window) and not await self._is_uncovered(window):
            return new("RGB", window.bounds[2:], "gray")
        if relayed.is_unseen(window):
            raise _no_pixels(window, "kept off the person's screen, and draws on a GPU, so it has no picture")
        if window.kind is WindowKind.POPUP and window.placed:
            return await pixels.screen(window.bounds)
        if own := await pixels.window(relayed.as_listed(window)):
            return own
        if not window.placed:
            message = "this desktop does not say where a window is, so it cannot be cut from the screen"
            raise not_on_this_platform(message, "Read it with snapshot, or take all of the screen: screenshot --screen")
        await self._require_in_view(window)
        image = await pixels.screen(window.bounds)
        await self._require_in_view(window)  # what came meanwhile may be an app that the caller may not see
        return image

    async def _is_uncovered(self, menu: Window) -> bool:
        shown = await self._windows.shown()
        above = itertools.takewhile(lambda each: each.id != menu.owner, shown)
        return menu in shown and not any(each.pid != menu.pid and outline(each).overlap(menu.bounds) for each in above)

    async def _require_in_view(self, window: Window) -> None:
        only_screen = "and this compositor gives pixels of the screen alone"
        shown = await self._windows.shown()
        depth = next((index for index, each in enumerate(shown) if each.id == window.id), None)
        if depth is None or not any(each.bounds.overlap(window.bounds) for each in await self._windows.displays()):
            raise _no_pixels(window, f"not on screen, {only_screen}")
        if shown[depth].bounds != window.bounds:
            raise failed(f"window {window.id} is moving", "Try again.")
        for other in shown[:depth]:
            own = other.pid == window.pid and other.kind is not WindowKind.NORMAL
            if not own and outline(other).overlap(window.bounds):
                raise _no_pixels(window, f"covered by {other.id}, {only_screen}")
