"""Where two pictures of a window differ, and so what must be read again."""

import re
from collections.abc import Iterator, Sequence

from PIL import Image, ImageChops

from deskhand.model import Rect
from deskhand.model.phrases import Phrase

# Less is the noise of a remote desktop's compression.
_NOISE = 12
# A button under the pointer changes by less than this. A selected, dimmed or disabled one changes by more.
_TINT = 48
# Changes that lie closer are one region.
_NEAR = 16
_CARET_WIDTH = 4
_MAX_REGIONS = 12


def _changed(before: Image.Image, after: Image.Image, tolerance: int) -> Image.Image:
    table = [255 * (step > tolerance) for step in range(256)] * 3
    return ImageChops.difference(before, after).point(table).convert("L")


def _runs(projection: Sequence[int]) -> list[tuple[int, int]]:
    return [found.span() for found in re.finditer(b"\1(?:\0{0,%d}\1)*" % _NEAR, bytes(projection))]


def _blobs(mask: Image.Image) -> Iterator[Rect]:
    for top, bottom in _runs(mask.getprojection()[1]):
        for left, right in _runs(mask.crop((0, top, mask.width, bottom)).getprojection()[0]):
            if box := mask.crop((left, top, right, bottom)).getbbox():
                yield Rect(left, top + box[1], right - left, box[3] - box[1])


def _is_caret(blob: Rect, known: Sequence[Phrase]) -> bool:
    """A thin bar that is taller than the letters near it, as an l is not."""
    if blob.width > _CARET_WIDTH or not known:
        return False
    near = min(known, key=lambda each: 10 * abs(each.box.center.y - blob.center.y) + abs(each.box.right - blob.x))
    return blob.height >= max(near.box.height + 1, 1.75 * near.letter_width)


def regions(before: Image.Image, after: Image.Image, area: Rect, known: Sequence[Phrase]) -> list[Rect]:
    """The parts of an area that changed, each widened to all the phrases that it touches."""
    mask = _changed(before.crop(area.corners), after.crop(area.corners), _NOISE)
    blobs = [blob.moved(area.x, area.y) for blob in _blobs(mask)]
    waiting = [blob for blob in blobs if not _is_caret(blob, known)]
    if len(waiting) > _MAX_REGIONS:
        return [area]
    boxes, found = [phrase.box for phrase in known], list[Rect]()
    while waiting:
        region = waiting.pop()
        while touched := [box for box in (*boxes, *waiting, *found) if _joins(region, box)]:
            for box in touched:
                region = region.union(box)
            boxes, waiting, found = ([box for box in each if box not in touched] for each in (boxes, waiting, found))
        found.append(region)
    return found


def _joins(region: Rect, box: Rect) -> bool:
    reach = max(2 * _NEAR, min(box.height, 4 * _NEAR))
    return region.overlap(box.grown(reach, reach, 0, 0)) is not None


def alike(before: Image.Image, after: Image.Image) -> bool:
    """Whether two pictures of a phrase differ by no more than a tint and a caret."""
    return before.size == after.size and sum(_changed(before, after, _TINT).getprojection()[0]) <= _CARET_WIDTH


def is_flat(image: Image.Image) -> bool:
    """Whether a picture is of one colour, but for a border."""
    edge = min(4, image.width // 3, image.height // 3)
    return image.crop((edge, edge, image.width - edge, image.height - edge)).getcolors(1) is not None
