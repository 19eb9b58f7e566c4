"""Capturing what a screenshot command names, and making its reply."""

import asyncio
import base64 as encoding
from pathlib import Path
from typing import Any

from PIL.Image import Image

from deskhand.backends.protocols import PICTURE_NOTE
from deskhand.backends.protocols.pixels import in_pixels
from deskhand.engine.call import Call
from deskhand.engine.coordinates import (
    check_display,
    screen_area,
    screen_projection,
    window_projection,
)
from deskhand.engine.observe import screenshots
from deskhand.engine.observe.read import EVERYTHING, disclosed, read_window
from deskhand.engine.observe.redact import capture_screen
from deskhand.engine.observe.withheld import admit_withheld, last_withheld
from deskhand.engine.result import Result
from deskhand.engine.windows import choose_window, require_screen
from deskhand.model import Code, DeskhandError, Rect, State, Window, invalid, unsupported
from deskhand.model.geometry import Projection, default_projection, parse_region

_SUFFIXES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}


async def capture_region(
    call: Call, region: str | None, of_screen: bool, *, zooms: bool, sharp: bool
) -> tuple[Window | None, Image, Rect]:
    """A region counts in pixels of the default picture of the whole, or if it `zooms`, of the latest screenshot."""
    asked = parse_region(region) if region else None
    await require_screen(call)
    named = call.options.app is not None or call.options.window is not None
    window = await choose_window(call) if named or not (of_screen or call.options.display) else None
    if window:
        image, area = await screenshots.capture_window(call, window, sharp=sharp)
        if withheld := last_withheld(call, window):
            await admit_withheld(call, window, withheld)
            image, area = await screenshots.capture_window(call, window, sharp=sharp)
    else:
        area = await screen_area(call)
        image = await capture_screen(call, area, sharp=sharp)
    if not asked:
        return window, image, area
    if call.options.coord == "image":
        if zooms:
            projection = window_projection(call, window) if window else await screen_projection(call)
        else:
            projection = default_projection(window.bounds if window else area)
        asked = projection.rect_to_screen(asked)
    await check_display(call, asked)
    part = asked.overlap(area)
    if not part:
        message = f"that region is outside the {'window' if window else 'screen'}"
        raise invalid(message, "Take a screenshot of all of it.")
    return window, image.crop(in_pixels(image, area, part).corners), part


async def require_nothing_concealed(call: Call, tab: Window) -> None:
    """For all of a page at once. What is out of view has no place that could be painted over."""
    view = await disclosed(call, await read_window(call, tab, EVERYTHING), EVERYTHING)
    if any(node.states & {State.BLOCKED, State.REVEALED} for node in view.whole.walk()):
        message = "the page shows a password, a terminal or a blocked frame, which only a plain screenshot paints over"
        raise DeskhandError(Code.POLICY_DENIED, message, "Scroll, and take pictures of what shows.")


async def capture_page(call: Call) -> tuple[Window, Image, Rect]:
    """All of a tab's page. The area is counted from the corner of the part that shows."""
    if not (tab := await choose_window(call)).is_tab:
        raise unsupported("only a browser's tab has a picture of its whole page", "Start one: launch APP --cdp")
    await require_nothing_concealed(call, tab)
    return tab, *await call.desktop.tabs.whole_picture(tab)


async def picture_reply(
    call: Call,
    window: Window | None,
    image: Image,
    projection: Projection,
    canvas: tuple[int, int] | None,
    path: str | None,
    kind: str | None,
    quality: int | None,
    inline: bool,
) -> Result:
    kind = _SUFFIXES.get(f".{kind}" if kind else Path(path or "").suffix.lower())
    picture = await asyncio.to_thread(screenshots.encode, image, projection.image[2:], canvas, kind, quality)
    width, height = canvas or projection.image[2:]
    data: dict[str, Any] = {
        "path": str(await screenshots.save(call, picture, path)) if path is not None or not inline else None,
        "width": width,
        "height": height,
        "scale": round(projection.scale, 4),
        "format": picture.media_type.removeprefix("image/"),
        "window": window and window.id,
    }
    text = f"{data['path']}\n{width}x{height} of {window.id if window else 'the screen'}, scale {data['scale']:g}"
    if note := image.info.get(PICTURE_NOTE):
        data["note"], text = note, f"{text}\n{note}"
    if inline:
        text = data["base64"] = encoding.b64encode(picture.content).decode()
    return Result(data, text, [picture])
