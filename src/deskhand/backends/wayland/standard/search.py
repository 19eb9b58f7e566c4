"""Finding one picture in another. It may be partly covered, cut off at an edge, or resampled for a scaled monitor."""

import functools
import itertools
import math

from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageStat

from deskhand.model import Point, Rect

# The first pass is over pictures that are this much smaller, with the lightest and darkest spot of each cell of a grid.
_STEP, _CELLS, _MARGIN = 4, 11, 2
_CANDIDATES = 4
# In levels of grey: the least step that is an edge, and by how much a spot and a pixel may differ.
_CONTRAST, _SPOT_TOLERANCE, _TOLERANCE = 3, 8, 14
_MIN_EDGE_PIXELS = 100
_FOUND, _STILL_THERE, _SHOWS = 0.7, 0.995, 0.75
_PATCH = 7


@functools.cache
def _near(level: int, is_near: bool) -> list[int]:
    return [int((abs(each - level) <= _SPOT_TOLERANCE) == is_near) for each in range(256)]


def _soft(image: Image.Image) -> Image.Image:
    return image.convert("L").filter(ImageFilter.BoxBlur(1))


def _slope(image: Image.Image, dx: int, dy: int) -> Image.Image:
    """Half the step from one neighbour to the other, plus 128."""
    return ImageChops.subtract(ImageChops.offset(image, dx, dy), ImageChops.offset(image, -dx, -dy), 2, 128)


class _Edges:
    """Those in one direction. Blank areas would agree with any window's, and a rule with itself further along."""

    def __init__(self, part: Image.Image, whole: Image.Image, dx: int, dy: int) -> None:
        self._part, self._whole = _slope(part, dx, dy), _slope(whole, dx, dy)
        mask = self._part.point(lambda step: 255 * (abs(step - 128) > _CONTRAST))
        # At its rim the part is blurred with whatever lies round it.
        self._mask = ImageOps.expand(ImageOps.crop(mask, _MARGIN), _MARGIN) if min(mask.size) > 2 * _MARGIN else mask
        self._allowed = self._part.point(lambda step: abs(step - 128) // 2)

    def agreement(self, corner: Point, box: Rect) -> tuple[float, int]:
        difference = ImageChops.difference(self._part.crop(box.corners), self._whole.crop(box.moved(*corner).corners))
        counts = ImageChops.subtract(difference, self._allowed.crop(box.corners)).histogram(
            self._mask.crop(box.corners)
        )
        return counts[0] / sum(counts) if counts[0] >= _MIN_EDGE_PIXELS else 0, counts[0]


class Search:
    def __init__(self, part: Image.Image, whole: Image.Image) -> None:
        self._part, self._whole = _soft(part), _soft(whole)
        self._edges = [_Edges(self._part, self._whole, *direction) for direction in ((1, 0), (0, 1))]

    def corner(self, earlier: Point | None = None) -> Point | None:
        """Where the part's top left lies in the whole. None if it is nowhere, or in two places."""
        if earlier and self._agreement(earlier)[0] >= _STILL_THERE:
            return earlier
        scored = {spot: self._agreement(spot) for spot in (self._refined(each) for each in self._candidates())}
        # Rows of a table also fit a row further down, but less well.
        found = sorted((spot for spot in scored if scored[spot][0] >= _FOUND), key=lambda spot: -scored[spot][1])
        return found[0] if found and all(self._is_same_place(found[0], other) for other in found) else None

    def shows(self, corner: Point, point: Point) -> bool:
        """Whether the whole has the part's own pixels round a point of the part."""
        patch = Rect(point.x, point.y, 1, 1).grown(*[_PATCH] * 4)
        box = (shared := self._shared(corner)) and shared.holds(point) and shared.overlap(patch)
        counts = self._difference(corner, box).histogram() if box else []
        return bool(counts) and sum(counts[: _TOLERANCE + 1]) >= _SHOWS * sum(counts)

    def _is_same_place(self, one: Point, other: Point) -> bool:
        width, height = self._part.size
        shared = Rect(*one, width, height).overlap(Rect(*other, width, height))
        return bool(shared and 2 * shared.width * shared.height > width * height)

    def _shared(self, corner: Point) -> Rect | None:
        """What of the part lies inside the whole."""
        return Rect(0, 0, *self._part.size).overlap(Rect(-corner.x, -corner.y, *self._whole.size))

    def _difference(self, corner: Point, box: Rect) -> Image.Image:
        return ImageChops.difference(self._part.crop(box.corners), self._whole.crop(box.moved(*corner).corners))

    def _agreement(self, corner: Point) -> tuple[float, int]:
        """The share of the edges that is the same in both, in the worse direction, and how many pixels agree."""
        if not (box := self._shared(corner)):
            return 0, 0
        shares, counts = zip(*(edges.agreement(corner, box) for edges in self._edges), strict=True)
        return min(shares), sum(counts)

    def _refined(self, corner: Point) -> Point:
        """Step downhill, since the pictures are soft."""

        @functools.cache
        def distance(spot: Point) -> float:
            box = self._shared(spot)
            return ImageStat.Stat(self._difference(spot, box)).sum2[0] / box.width / box.height if box else math.inf

        for _ in range(_STEP):
            around = [Point(corner.x + dx, corner.y + dy) for dx, dy in itertools.product((0, -1, 1), repeat=2)]
            corner = min(around, key=distance)
        return corner

    def _candidates(self) -> list[Point]:
        """Each spot votes for every corner that would put it on its own level of grey, and against the others."""
        part, whole = (each.reduce(_STEP).filter(ImageFilter.BoxBlur(1)) for each in (self._part, self._whole))
        width, height = whole.width + part.width, whole.height + part.height
        spots, tallies = _spots(part), []
        for is_near in (True, False):
            tallies.append(Image.new("L", (width, height)))
            for x, y, level in spots:
                vote = Image.new("L", (width, height))
                vote.paste(whole.point(_near(level, is_near)), (part.width - x, part.height - y))
                tallies[-1] = ImageChops.add(tallies[-1], vote)
        votes = ImageChops.subtract(tallies[0], tallies[1].point(lambda against: 2 * against))
        found: list[Point] = []
        most = max(votes.tobytes())
        while len(found) < _CANDIDATES and (now := max(counts := votes.tobytes())) > most / 2:
            y, x = divmod(counts.index(now), width)
            found.append(Point((x - part.width) * _STEP, (y - part.height) * _STEP))
            # After the best and its nearest rival, look further off, where a twin would be.
            across, down = (2, 2) if len(found) == 1 else (part.width // 4, part.height // 4)
            votes.paste(0, (x - across, y - down, x + across + 1, y + down + 1))
        return found


def _spots(part: Image.Image) -> list[tuple[int, int, int]]:
    inner = Rect(0, 0, *part.size).grown(*[-_MARGIN] * 4)
    across, down = (max(3, -(-side // _CELLS)) for side in inner[2:])
    spots = []
    for left, top in itertools.product(range(inner.x, inner.right, across), range(inner.y, inner.bottom, down)):
        cell = part.crop((left, top, min(left + across, inner.right), min(top + down, inner.bottom)))
        levels = cell.tobytes()
        for level in (min(levels), max(levels)) if max(levels) - min(levels) > _SPOT_TOLERANCE else ():
            y, x = divmod(levels.index(level), cell.width)
            spots.append((left + x, top + y, level))
    return spots
