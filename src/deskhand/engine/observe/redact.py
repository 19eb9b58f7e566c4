"""A picture of the screen, with the apps that the caller may not see painted over."""

import asyncio

from PIL import Image, ImageDraw, ImageFont

from deskhand.backends.protocols.pixels import in_pixels
from deskhand.engine.call import Call
from deskhand.engine.coordinates import framed, visible_windows
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.conceal import covers, paint
from deskhand.model import DeskhandError, Rect, Window, WindowKind
from deskhand.model.text import printable, shorten

_BACKGROUND, _BLANK, _INK = "#303030", "#606060", "#f0f0f0"
_MAX_CAPTURES = 3
_Stack = list[tuple[Window, bool]]


async def capture_screen(call: Call, area: Rect, *, sharp: bool = False) -> Image.Image:
    capture = call.backend.pixels.source(sharp=sharp)
    after = await _stack(call)
    for _ in range(_MAX_CAPTURES):
        before = after
        image = None if (why := await _why_unpaintable(call, before)) else await capture.screen(area)
        # A window may have moved or opened while the picture was taken.
        after = await _stack(call)
        if not image or (after != before and (why := await _why_unpaintable(call, after))):
            await call.guard.confirm(Sensitive.WHOLE_SCREEN, f"The picture would show {why}.")
            return await capture.screen(area)
        # Capture again if one has closed, such as the consent dialog of a first capture, or its place would be blank.
        if _redacted(before) == _redacted(after):
            break
    assert image
    for stack in [before] if after == before else [before, after]:
        if not call.guard.shows_unknown or not all(shown for _, shown in stack):
            _redact(image, area, stack, shows_unknown=call.guard.shows_unknown)
    return await _conceal(call, image, area, after)


async def _why_unpaintable(call: Call, stack: _Stack) -> str | None:
    """What would have to be painted over, and cannot be, since it is not known where on the screen it lies."""
    unplaced = [(window, shown) for window, shown in stack if not window.placed]
    windows = [window for window, _ in unplaced if window.kind is not WindowKind.POPUP]
    if not all(shown for _, shown in unplaced):
        return "apps that you have not allowed"
    if windows and not call.guard.shows_unknown:
        return "all that is on the screen, such as notifications and apps that you have not allowed"
    if any(await asyncio.gather(*(covers(call, each) for each in windows))):
        return "a password field, a terminal or a file that is otherwise painted over"
    return None


async def _conceal(call: Call, image: Image.Image, area: Rect, stack: _Stack) -> Image.Image:
    """Paint over passwords and terminals, but not over the windows that lie on them."""
    seen = [
        (window, [framed(each) for each, _ in stack[at + 1 :] if each.placed])
        for at, (window, shown) in enumerate(stack)
        if shown and window.placed and window.kind is not WindowKind.POPUP and window.bounds.overlap(area)
    ]
    seen = [(window, above) for window, above in seen if all(box.union(window.bounds) != box for box in above)]
    for (_, above), over in zip(seen, await asyncio.gather(*(covers(call, each) for each, _ in seen)), strict=True):
        before, image = image, paint(image, area, over)
        for box in above if over else ():
            corners = in_pixels(image, area, box).corners
            image.paste(before.crop(corners), corners)
    return image


async def _stack(call: Call) -> _Stack:
    """The windows on screen, back to front, each with whether the caller may see it."""
    windows = await visible_windows(call, await call.backend.windows.windows())
    return [(each, await _shown(call, each)) for each in reversed(windows)]


def _redacted(stack: _Stack) -> set[str]:
    return {window.id for window, shown in stack if not shown}


async def _shown(call: Call, window: Window) -> bool:
    try:
        return await call.guard.shows(window) and not await call.guard.blocks_page(window)
    except DeskhandError:  # a browser that does not say which page it shows
        return False


def _redact(image: Image.Image, area: Rect, stack: _Stack, *, shows_unknown: bool) -> None:
    """Notifications and tooltips are in no list of windows, so unless `shows_unknown`, all else is painted over too."""
    cover, mask = Image.new("RGB", image.size, _BACKGROUND), Image.new("1", image.size, not shows_unknown)
    draw, font = ImageDraw.Draw(cover), ImageFont.load_default(16)
    for window, shown in stack:
        if not window.placed:
            continue
        # The frame shows the title. A shadow lets through what lies under it.
        box = in_pixels(image, area, framed(window))
        mask.paste(not shown, box.corners)
        if not shown:
            draw.rectangle(box.corners, _BLANK, _BACKGROUND)
            draw.text((box.x + 8, box.y + 6), f"{printable(shorten(window.app_name, 60))}: not allowed", _INK, font)
    image.paste(cover, mask=mask)
