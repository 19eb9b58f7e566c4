"""Pixels from ScreenCaptureKit. Run as a module, it takes one picture, so that macOS asks the person about that."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import objc
import Quartz
import ScreenCaptureKit as SCK
from PIL import Image

from deskhand.backends.macos import dock_icon, screens
from deskhand.backends.macos.grants import SCREEN_RECORDING
from deskhand.backends.macos.threads import Threads, completed
from deskhand.backends.macos.window_cache import WindowCache
from deskhand.backends.macos.windows import MacWindows, number_of
from deskhand.backends.protocols.pixels import PICTURE_DENSITY, in_pixels
from deskhand.model import DeskhandError, Rect, Window, failed, unsupported
from deskhand.model.errors import no_display

_TIMEOUT = 5


def _failure(why: str) -> DeskhandError:
    return failed(f"there is no picture: {why}", "Use snapshot, or try again.")


async def _result(start: Callable[[Callable[[Any, Any], None]], object]) -> Any:
    try:
        result, error = await completed(start, _TIMEOUT)
    except TimeoutError:
        raise _failure("ScreenCaptureKit did not answer") from None
    if error is not None and error.code() == SCK.SCStreamErrorUserDeclined:
        raise SCREEN_RECORDING.missing()
    if result is None:
        raise _failure(str(error.localizedDescription()) if error is not None else "ScreenCaptureKit gave none")
    return result


def _drawn(picture: Any, width: int, height: int) -> Image.Image:
    """Drawing converts the pixel format and the display's colours, and scales it."""
    pixels = bytearray(4 * width * height)
    with objc.autorelease_pool():
        colours = Quartz.CGColorSpaceCreateWithName(Quartz.kCGColorSpaceSRGB)
        context = Quartz.CGBitmapContextCreate(
            pixels, width, height, 8, 4 * width, colours, Quartz.kCGImageAlphaNoneSkipLast
        )
        Quartz.CGContextSetInterpolationQuality(context, Quartz.kCGInterpolationHigh)
        Quartz.CGContextDrawImage(context, ((0, 0), (width, height)), picture)
        del context  # it must not outlive the buffer
    return Image.frombytes("RGB", (width, height), bytes(pixels), "raw", "RGBX")


class MacCapture:
    """A picture has one pixel for each point or, if it is `sharp`, as many as the finest display that it lies on."""

    def __init__(self, windows: MacWindows, *, sharp: bool = False) -> None:
        self._windows = windows
        self._sharp = sharp
        # Listing what can be captured is slow, so it is done only when something is missing from the last list.
        self._shared: dict[int, Any] = {}
        self._displays: dict[int, Any] = {}
        self._areas: dict[int, Rect] = {}

    async def _refresh(self, number: int = 0, bounds: Rect | None = None, layers: Sequence[int] = ()) -> None:
        SCREEN_RECORDING.require()  # asking without it would show the system's prompt
        if obstacle := screens.obstacle():
            raise no_display(obstacle, "Wait for the person to come back.")
        areas = screens.areas()
        listed = screens.rect(self._shared[number].frame()) if number in self._shared else None
        if (areas, bounds) == (self._areas, listed) and self._shared.keys() >= set(layers):
            return
        content = await _result(
            lambda done: (
                SCK.SCShareableContent.getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler_(
                    True, False, done
                )
            )
        )
        self._shared = {int(each.windowID()): each for each in content.windows()}
        self._displays = {int(each.displayID()): each for each in content.displays()}
        self._areas = areas

    def _blank(self, area: Rect) -> Image.Image:
        density = (
            max((each.scale for each in screens.displays() if each.bounds.overlap(area)), default=1)
            if self._sharp
            else 1
        )
        image = Image.new("RGB", (round(area.width * density), round(area.height * density)))
        image.info[PICTURE_DENSITY] = density
        return image

    async def _draw(self, image: Image.Image, whole: Rect, content: Any, area: Rect, display: Rect | None) -> None:
        """Fill in one area of a picture of the whole."""
        settings, scale = SCK.SCStreamConfiguration.alloc().init(), content.pointPixelScale()
        settings.setWidth_(round(area.width * scale))
        settings.setHeight_(round(area.height * scale))
        settings.setShowsCursor_(False)
        settings.setIgnoreShadowsSingleWindow_(True)
        settings.setIgnoreGlobalClipSingleWindow_(True)  # or what lies past the screen's edge is cut off
        if display:
            settings.setSourceRect_(((area.x - display.x, area.y - display.y), (area.width, area.height)))
        picture = await _result(
            lambda done: SCK.SCScreenshotManager.captureImageWithFilter_configuration_completionHandler_(
                content, settings, done
            )
        )
        box = in_pixels(image, whole, area)
        image.paste(await asyncio.to_thread(_drawn, picture, box.width, box.height), box[:2])

    async def window(self, window: Window) -> Image.Image:
        if window.is_notice:
            raise unsupported(f"a {window.noun} has no picture of its own", "Use snapshot.")
        self._windows.require_on_stage(window)
        if window.minimized:
            raise failed("a minimized window has no pixels", "Use window restore first.")
        layers, area = self._windows.layers_of(window), window.bounds
        await self._refresh(number_of(window), area, layers)
        if number_of(window) not in self._shared:
            raise _failure("the window has closed, or keeps itself out of captures")
        parts, image = self._by_display(area) if layers else [], self._blank(area)
        if all(part != area for _, _, part in parts):
            content = SCK.SCContentFilter.alloc().initWithDesktopIndependentWindow_(self._shared[number_of(window)])
            await self._draw(image, area, content, area, None)
        # By itself, a window comes with its sheets round it, a sheet as its whole window, and a panel without what
        # another process draws in it. So all that lies on a display is taken from there.
        included = [self._shared[number] for number in layers if number in self._shared]
        for display, place, part in parts:
            content = SCK.SCContentFilter.alloc().initWithDisplay_includingWindows_(display, included)
            await self._draw(image, area, content, part, place)
        return image

    def _by_display(self, area: Rect) -> list[tuple[Any, Rect, Rect]]:
        """Each display that overlaps an area, with its bounds and the overlap."""
        return [
            (self._displays[number], place, part)
            for number, place in self._areas.items()
            if number in self._displays and (part := place.overlap(area))
        ]

    async def screen(self, area: Rect) -> Image.Image:
        cursors = self._windows.cursors()
        await self._refresh(layers=cursors)
        excluded = [self._shared[number] for number in cursors if number in self._shared]
        image = self._blank(area)
        for display, place, part in self._by_display(area):
            content = SCK.SCContentFilter.alloc().initWithDisplay_excludingWindows_(display, excluded)
            await self._draw(image, area, content, part, place)
        return image


async def take_first_picture() -> None:
    dock_icon.hide_before_appkit()
    dock_icon.become_accessory()
    threads = Threads()
    with contextlib.suppress(DeskhandError):  # it may be withheld until the person has answered
        await MacCapture(MacWindows(threads, WindowCache(threads))).screen(Rect(0, 0, 8, 8))


if __name__ == "__main__":
    asyncio.run(take_first_picture())
