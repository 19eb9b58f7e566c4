"""Refs drawn on a screenshot."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageStat

from deskhand.engine.call import Call
from deskhand.engine.coordinates import framed, visible_windows
from deskhand.engine.observe.read import read_window, renderer, with_ocr
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Rect, Role, State, Window, WindowKind
from deskhand.model.geometry import Projection
from deskhand.model.labels import place_labels
from deskhand.model.roles import INTERACTIVE

# White letters show well on each, and each shows on light and on dark windows.
_COLOURS = ("#d0142c", "#0b62e0", "#0a7d32", "#9a24c9", "#b35300", "#00798c")
_FONT_SIZE, _LABEL_HEIGHT = 13, 14
_MAX_MARKS = 500
_SLIVER = 8
_MARKED = INTERACTIVE - {Role.MENUBAR, Role.MENU}


class Mark(NamedTuple):
    ref: str
    node: Node
    # In pixels of the picture.
    box: Rect


def _showing(view: View) -> Iterator[Node]:
    """What can be acted on, less what an open menu lies over."""
    for node in view.tree.walk():
        if node.bounds and (node.role in _MARKED or node.states & {State.RECOGNIZED, State.CLICKABLE}):
            under = any(popup.bounds.holds(node.bounds.center) for popup in view.popups)
            if not under or node.role in (Role.MENUITEM, Role.LISTITEM, Role.TEXT):
                yield node


async def _marks_in(call: Call, window: Window, projection: Projection, covers: Sequence[Rect] = ()) -> list[Mark]:
    view = await with_ocr(call, await read_window(call, window), large=True)
    marks = []
    for node in _showing(view):
        room = 2 * (State.RECOGNIZED in node.states)  # its box is as tight as its letters
        part = node.bounds and node.bounds.grown(room, room, room, room).overlap(projection.area)
        for cover in covers:
            part = part and _uncovered(part, cover)
        if part:
            marks.append(Mark(renderer(call, window).ref(node), node, projection.rect_to_image(part)))
    return marks


def _uncovered(box: Rect, cover: Rect) -> Rect | None:
    """The largest rectangle that is left of a box, if that is enough to know it by."""
    if not box.overlap(cover):
        return box
    sides = [
        box._replace(width=cover.x - box.x),
        box._replace(height=cover.y - box.y),
        box._replace(x=cover.right, width=box.right - cover.right),
        box._replace(y=cover.bottom, height=box.bottom - cover.bottom),
    ]
    left = [side for side in sides if min(side.width, side.height) >= _SLIVER]
    return max(left, key=lambda side: side.width * side.height, default=None)


async def find_marks(call: Call, window: Window | None, projection: Projection) -> list[Mark]:
    """Of one window, or of all that show on the screen and that the caller may see."""
    if window:
        return await _marks_in(call, window, projection)
    marks, covers = [], list[Rect]()
    for each in await visible_windows(call, await call.backend.windows.windows()):
        if not each.placed or each.kind is WindowKind.POPUP:
            continue
        part = each.bounds.overlap(projection.area)
        if part and all(cover.overlap(part) != part for cover in covers) and await call.guard.shows(each):
            try:
                marks += await _marks_in(call, each, projection, covers)
            except DeskhandError as error:
                if error.code not in (Code.APP_NOT_RESPONDING, Code.BLOCKED_URL):
                    raise
        covers.append(framed(each))
    return marks


def draw_marks(image: Image.Image, size: tuple[int, int], marks: Sequence[Mark]) -> tuple[Image.Image, list[Mark]]:
    """The picture at its final size, so that labels are as legible at any scale, and the marks that found room."""
    image, font = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2.0), ImageFont.load_default(_FONT_SIZE)
    edges = image.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda step: 255 * (step > 60))
    marks = marks[:_MAX_MARKS]
    places = place_labels(
        [mark.box for mark in marks],
        [(round(font.getlength(mark.ref)) + 4, _LABEL_HEIGHT) for mark in marks],
        Rect(0, 0, *size),
        lambda spot: ImageStat.Stat(edges.crop(spot.corners)).mean[0] / 255,
    )
    drawn = [each for each in zip(marks, places, itertools.cycle(_COLOURS)) if each[1]]
    draw = ImageDraw.Draw(image)
    for (_, _, box), place, colour in drawn:
        draw.rectangle((box.x - 1, box.y - 1, box.right, box.bottom), outline=colour)
        if place and not place.overlap(box.grown(1, 1, 1, 1)):
            x, y = place.center
            draw.line((x, y, min(max(x, box.x), box.right), min(max(y, box.y), box.bottom)), colour)
    for mark, place, colour in drawn:
        if place:
            draw.rectangle((place.x, place.y, place.right - 1, place.bottom - 1), colour)
            draw.text((place.x + 2, place.bottom - 3), mark.ref, "white", font, "ls")
    return image, [mark for mark, _, _ in drawn]
