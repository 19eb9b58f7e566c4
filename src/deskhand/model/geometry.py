"""Points and rectangles. Coordinates may be negative: a monitor can lie left of the primary one."""

import math
import re
from typing import NamedTuple

from deskhand.model.errors import invalid

_NUMBER = r"\s*(-?[0-9]{1,6}(?:\.[0-9]+)?)\s*"
_POINT = re.compile(",".join([_NUMBER] * 2))
_REGION = re.compile(",".join([_NUMBER] * 4))


class Point(NamedTuple):
    x: int
    y: int

    def __str__(self) -> str:
        return f"{self.x},{self.y}"


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.x},{self.y},{self.width},{self.height}"

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def center(self) -> Point:
        return Point(self.x + self.width // 2, self.y + self.height // 2)

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.right, self.bottom

    def holds(self, point: Point) -> bool:
        return self.x <= point.x < self.right and self.y <= point.y < self.bottom

    def overlap(self, other: "Rect") -> "Rect | None":
        x, y, width, height = self
        left, top, across, down = other
        # A read calls this thousands of times, and most rectangles lie apart or one inside the other.
        if y >= top + down or top >= y + height or x >= left + across or left >= x + width:
            return None
        if left <= x < x + width <= left + across and top <= y < y + height <= top + down:
            return self
        width, height = min(x + width, left + across), min(y + height, top + down)
        x, y = max(x, left), max(y, top)
        width, height = width - x, height - y
        return Rect(x, y, width, height) if width > 0 and height > 0 else None

    def union(self, other: "Rect") -> "Rect":
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, left: int, right: int, top: int, bottom: int) -> "Rect":
        return Rect(self.x - left, self.y - top, self.width + left + right, self.height + top + bottom)


class Projection(NamedTuple):
    """How an area of the screen lies in an image: which part of the image it fills, and so at what scale."""

    area: Rect
    image: Rect

    @property
    def scale(self) -> float:
        return self.image.width / self.area.width

    def to_screen(self, point: Point) -> Point:
        """The screen pixel in the middle of those that one image pixel stands for."""
        return Point(
            self.area.x + math.floor((point.x - self.image.x + 0.5) * self.area.width / self.image.width),
            self.area.y + math.floor((point.y - self.image.y + 0.5) * self.area.height / self.image.height),
        )

    def to_image(self, point: Point) -> Point:
        return Projection(self.image, self.area).to_screen(point)

    def rect_to_screen(self, rect: Rect) -> Rect:
        return _mapped(rect, self.image, self.area)

    def rect_to_image(self, rect: Rect) -> Rect:
        return _mapped(rect, self.area, self.image)


def _mapped(rect: Rect, source: Rect, goal: Rect) -> Rect:
    across, down = goal.width / source.width, goal.height / source.height
    return Rect(
        goal.x + round((rect.x - source.x) * across),
        goal.y + round((rect.y - source.y) * down),
        max(1, round(rect.width * across)),
        max(1, round(rect.height * down)),
    )


def default_projection(area: Rect) -> Projection:
    """Shrink an area until every vendor takes it as it is: 1,568 pixels a side, and 1,568 tiles of 28 by 28."""
    scale = min(1.0, 1568 / max(area.width, area.height), 28 * math.sqrt(1568 / (area.width * area.height)))
    while math.ceil(area.width * scale / 28) * math.ceil(area.height * scale / 28) > 1568:
        scale *= 0.995
    return Projection(area, Rect(0, 0, max(1, int(area.width * scale)), max(1, int(area.height * scale))))


def parse_point(text: str) -> Point | None:
    found = _POINT.fullmatch(text)
    return Point(*(round(float(part)) for part in found.groups())) if found else None


def parse_region(text: str) -> Rect:
    found = _REGION.fullmatch(text)
    region = Rect(*(round(float(part)) for part in found.groups())) if found else None
    if region is None or region.width < 1 or region.height < 1:
        raise invalid(f"{text!r} is not a region", "Give x,y,width,height, as in 100,50,400,300.")
    return region
