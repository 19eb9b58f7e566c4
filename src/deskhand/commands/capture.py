"""Screenshots, and the text in them."""

import asyncio
import math
import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from deskhand.backends.protocols.pixels import density
from deskhand.engine.coordinates import (
    printed_bounds,
    targets_screen,
)
from deskhand.engine.locate.ocr_text import ocr_window
from deskhand.engine.observe import screenshots
from deskhand.engine.observe.marks import draw_marks, find_marks
from deskhand.engine.observe.read import disclosed, heading, read_window, renderer, with_ocr
from deskhand.engine.observe.report import since_baseline
from deskhand.engine.query.pictures import capture_page, capture_region, picture_reply
from deskhand.engine.windows import choose_window
from deskhand.model import Rect, invalid
from deskhand.model.geometry import Projection, default_projection
from deskhand.model.render import MAX_CHARACTERS, Line
from deskhand.model.text import count, quote
from deskhand.registry import About, Call, Kind, Result, command
from deskhand.registry.spellings import region_as_text

_LARGEST_SIDE = 8192
_MAX_ZOOM = 4

Goal = Annotated[str | None, About("The file to write. Default: a new one in the session's folder.")]
Format = Annotated[
    Literal["png", "jpeg", "jpg", "webp"] | None,
    About("Default: as the path ends; else PNG, or JPEG where that would pass 1 MB."),
]
Quality = Annotated[int | None, Field(ge=1, le=100), About("For JPEG and WebP. Default: 80.")]
MaxWidth = Annotated[int | None, Field(ge=0), About("0 for full size. The default fits every vendor's limit.")]
Base64 = Annotated[bool, About("Give the image in the reply. It is saved only if there is a path.")]


@command(Kind.READ, returns_picture=True)
async def screenshot(
    call: Call,
    path: Goal = None,
    *,
    region: Annotated[
        str | None,
        BeforeValidator(region_as_text),
        About("Only x,y,width,height of the window or screen, whatever picture came before."),
    ] = None,
    format: Format = None,
    quality: Quality = None,
    max_width: MaxWidth = None,
    canvas: Annotated[str | None, About("Fit the picture into WIDTHxHEIGHT, and pad it with black.")] = None,
    base64: Base64 = False,
    marks: Annotated[bool, About("Draw the ref of each thing that can be acted on.")] = False,
    full_page: Annotated[bool, About("In a browser's tab: all of the page, and not only what shows.")] = False,
) -> Result:
    """Take a picture of a window, covered or not, or of the screen. Later points are pixels of this picture.

    With no app named or used yet, it is of the screen.
    """
    size = _canvas(canvas) if canvas else None
    of_screen, is_sized = call.options.screen or call.session.last_window is None, bool(size) or max_width is not None
    if full_page and region:
        raise invalid("--full-page and --region were both given", "Give one of them.")
    window, image, area = await (
        capture_page(call) if full_page else capture_region(call, region, of_screen, zooms=False, sharp=is_sized)
    )
    projection = screenshots.fitted(area, max_width, size, density(image))
    found = await find_marks(call, window, projection) if marks else []
    image, drawn = await asyncio.to_thread(draw_marks, image, projection.image[2:], found) if found else (image, [])
    result = await picture_reply(call, window, image, projection, size, path, format, quality, base64)
    if marks:
        result.data["marks"] = [
            {"ref": ref, "role": str(node.role), "name": node.name, "bounds": box._asdict()} for ref, node, box in drawn
        ]
        left = f"; {len(found) - len(drawn)} more found no room: take a --region" * (len(found) > len(drawn))
        result.text += f", {count(len(drawn), 'mark')}{left}" * (not base64)
    screenshots.remember(call, window, projection)
    return result


@command(Kind.READ, returns_picture=True)
async def zoom(
    call: Call,
    region: Annotated[
        str, BeforeValidator(region_as_text), About("x,y,width,height, in pixels of the latest screenshot.")
    ],
    path: Goal = None,
    *,
    format: Format = None,
    quality: Quality = None,
    max_width: MaxWidth = None,
    base64: Base64 = False,
) -> Result:
    """Take an enlarged picture of a region. Later points are still pixels of the latest screenshot."""
    window, image, area = await capture_region(call, region, targets_screen(call), zooms=True, sharp=True)
    factor = max(math.ceil(density(image)), min(_MAX_ZOOM, 1024 // max(area.width, area.height)))
    larger = Rect(0, 0, area.width * factor, area.height * factor)
    size = default_projection(larger) if max_width is None else screenshots.fitted(larger, max_width, None)
    return await picture_reply(call, window, image, Projection(area, size.image), None, path, format, quality, base64)


def _canvas(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9][0-9]{0,3})[xX×]([1-9][0-9]{0,3})", text.strip())
    if not found or max(map(int, found.groups())) > _LARGEST_SIDE:
        message = f"{quote(text)} is not a size"
        raise invalid(message, f"Give WIDTHxHEIGHT, each at most {_LARGEST_SIDE}, as in 1280x800.")
    return int(found[1]), int(found[2])


@command(Kind.READ)
async def ocr(
    call: Call, *, force: Annotated[bool, About("Read all of it again, and not only what has changed.")] = False
) -> Result:
    """Read the text in a window's pixels, as lines with boxes and refs (@o3) that can be clicked.

    `snapshot` does this by itself where a window has no tree.
    """
    view = await disclosed(call, await read_window(call, await choose_window(call)))
    window, nodes = view.window, (await ocr_window(call, view, force=force)).nodes
    if view.is_empty:  # this is all that a snapshot would show, so diffs start from here
        since_baseline(call, await with_ocr(call, await read_window(call, window)))
    render, place = renderer(call, window, bounds=True), printed_bounds(call, window)
    found = [
        {"ref": render.ref(node), "text": node.name, "bounds": place(node.bounds)._asdict()}
        for node in nodes
        if node.bounds
    ]
    shown, room = [heading(window)], MAX_CHARACTERS - 200
    for index, node in enumerate(nodes):
        shown.append(str(Line(1, render.line(node))))
        if (room := room - len(shown[-1]) - 1) < 0:
            shown[-1] = f"  ... {count(len(nodes) - index, 'more line')}: ocr --json"
            break
    text = "\n".join(shown) if nodes else f"{shown[0]}\n  ... no text was found"
    return Result({"window": window.id, "lines": found}, text)
