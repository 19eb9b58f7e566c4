"""Finding a field in pixels. An empty one has no text of its own, so it goes by its label."""

import itertools
from collections.abc import Iterator, Sequence

from PIL import Image, ImageChops

from deskhand.model import Point, Rect
from deskhand.model.phrases import Phrase

# A field's border may be faint.
_TOLERANCE = 8


def _stretch(picture: Image.Image, point: Point, *, across: bool) -> tuple[int, int]:
    """How far the colour of a point reaches along its row or its column."""
    line = picture.crop(
        (0, point.y, picture.width, point.y + 1) if across else (point.x, 0, point.x + 1, picture.height)
    )
    plain = picture.crop((*point, point.x + 1, point.y + 1)).resize(line.size)
    table = [255 * (step > _TOLERANCE) for step in range(256)] * 3
    other = bytes(ImageChops.difference(line, plain).point(table).convert("L").getprojection()[not across])
    at = point[not across]
    end = other.find(1, at)
    return other.rfind(1, 0, at) + 1, end if end >= 0 else len(other)


def _box_at(picture: Image.Image, point: Point, letters: int) -> Rect | None:
    """The plain rectangle round a point, if it has room for a word in letters of that height."""
    if not Rect(0, 0, *picture.size).holds(point):
        return None
    top, bottom = _stretch(picture, point, across=False)
    # Its first and last rows pass above and below any text in it.
    (left, right), lower = (_stretch(picture, Point(point.x, y), across=True) for y in (top, bottom - 1))
    # The gap between two fields has a top and a bottom too, but no sides.
    ends = [_stretch(picture, Point(x, top), across=False) for x in (left, right - 1)]
    square = abs(left - lower[0]) + abs(right - lower[1]) <= letters and all(
        top - start <= 1 and end - bottom <= 1 for start, end in ends
    )
    roomy = bottom - top > letters and right - left >= 3 * letters
    return Rect(left, top, right - left, bottom - top) if square and roomy else None


def _is_button(box: Rect, texts: Sequence[Rect]) -> bool:
    inside = [text for text in texts if box.holds(text.center)]
    return len(inside) == 1 and abs(inside[0].center.x - box.center.x) <= max(3, inside[0].height // 3)


def _beside(picture: Image.Image, label: Rect, texts: Sequence[Rect]) -> Iterator[Rect]:
    """The first box to the right of a label and the first below it, where no other text comes before."""
    size = label.height
    rightwards = (Point(x, label.center.y) for x in range(label.right + 2, picture.width, 3))
    downwards = (Point(label.x + size, y) for y in range(label.bottom + 2, label.bottom + 3 * size, 3))
    for points, across in ((rightwards, True), (downwards, False)):
        for point in points:
            met = next((text for text in texts if text.holds(point)), None)
            # OCR's boxes are generous: a label's may be as high as its field, and a value's may cover the border.
            box = _box_at(picture, point, size * 4 // 5)
            if not box and met and (past := _box_at(picture, Point(met.right + 3, point.y), size * 4 // 5)):
                box = past if past.holds(met.center) else None
            if box and (box.x > label.right if across else box.y >= label.bottom and abs(box.x - label.x) < 2 * size):
                yield box
                break
            if met:
                break


def field_point(picture: Image.Image, phrase: Phrase, texts: Sequence[Rect]) -> Point | None:
    """Where a click puts the caret at the end of the field that a text lies in, or that it labels."""
    text, size = phrase.box, phrase.box.height
    sides = (Point(x, text.center.y) for x in (text.right + 3, text.x - 2))
    own = next((box for side in sides if (box := _box_at(picture, side, size)) and box.holds(text.center)), None)
    found = list(itertools.filterfalse(lambda box: _is_button(box, texts), _beside(picture, text, texts)))
    # A bar that spans the window, or that holds a field, is no field itself.
    if (
        own
        and own.height < 4 * size
        and own.width < picture.width
        and not phrase.text.endswith(":")
        and not any(own.holds(box.center) for box in found)
    ):
        found = [] if _is_button(own, texts) else [own]
    if not found:
        return None
    box = found[0]
    last = max((each for each in texts if box.holds(each.center)), key=lambda each: (each.y, each.x), default=None)
    return Point(min(last.right + size, box.right - 2), last.center.y) if last else box.center
