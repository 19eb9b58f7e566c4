"""One window's picture, cut from frames that also hold its shadow and its menus."""

import time

from PIL.Image import Image

from deskhand.backends.wayland.standard.search import Search
from deskhand.backends.wayland.wlroots.image_copy import Stream
from deskhand.model import Point, Rect

Size = tuple[int, int]
_LINGER_SECONDS = 60
_WIDEST_SHADOW, _WIDEST_BORDERS, _HIGHEST_TITLE = 100, 24, 80
# A size that could not be had is asked for again after the first of these, and later after ever longer.
_RETRY_SECONDS, _LONGEST_RETRY = 0.1, 5


def inner_box(frame: Image, told: Size) -> Rect | None:
    """The window less its shadow, which is black in a frame. None if that does not fit the size that its app tells."""
    whole = Rect(0, 0, *frame.size)
    left, top, right, bottom = frame.getbbox() or whole.corners
    margins = left, top, frame.width - right, frame.height - bottom
    has_shadow = 0 < min(margins) <= max(margins) <= _WIDEST_SHADOW and abs(margins[0] - margins[2]) <= 2
    box = Rect(left, top, right - left, bottom - top) if has_shadow else whole
    across, down = box.width - told[0], box.height - told[1]
    # An app counts its shadow too, or leaves out a border, or leaves out a border and a title bar.
    has_frame = across == down == 0 or (0 < across <= _WIDEST_BORDERS and 0 <= down <= _HIGHEST_TITLE)
    return box if frame.size == told or has_frame else None


class WindowPictures:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        # A frame's size while no menu reaches past it, and where the window lies in such a frame.
        self._surface: Size | None = None
        self._box: Rect | None = None
        self._told: Size | None = None
        self._is_sure = False
        self._retry_at, self._retry_seconds = 0.0, _RETRY_SECONDS
        self._last: Image | None = None

    @property
    def outlines(self) -> tuple[Rect, Rect] | None:
        """The surface and the window, counted from the window's corner."""
        if not self._surface or not self._box:
            return None
        return Rect(-self._box.x, -self._box.y, *self._surface), Rect(0, 0, *self._box[2:])

    async def measure(self, told: Size | None) -> None:
        """`told` is the size in the window's tree. Without one, only a frame shows that the size has changed."""
        if told != self._told:
            self._told, self._is_sure, self._retry_at, self._retry_seconds = told, False, 0, _RETRY_SECONDS
        is_resized = not told and self.stream.size not in (None, self._surface)
        if is_resized or (not self._is_sure and time.monotonic() >= self._retry_at):
            self._retry_seconds = min(2 * self._retry_seconds, _LONGEST_RETRY)
            self._retry_at = time.monotonic() + self._retry_seconds
            if frame := await self.stream.picture(0):
                self._learn(frame)

    def _learn(self, frame: Image) -> None:
        box = inner_box(frame, self._told) if self._told else None
        self._surface, self._box, self._is_sure = frame.size, box or Rect(0, 0, *frame.size), bool(box)
        self._last = frame.crop(self._box.corners)

    async def picture(self) -> Image | None:
        if not (frame := await self.stream.picture(_LINGER_SECONDS)):
            return None
        surface = self._surface
        if not self._is_sure or not surface or frame.width < surface[0] or frame.height < surface[1]:
            self._learn(frame)
        assert self._box and self._last
        if frame.size == self._surface:
            self._last = frame.crop(self._box.corners)
            return self._last.copy()
        # A menu that reaches past the left or the top moves the window in the frame.
        usual = Point(*self._box[:2])
        corner = Search(self._last, frame).corner(usual) or (usual if _has_corner(frame, self._box) else None)
        return frame.crop(Rect(*corner, *self._box[2:]).corners) if corner else None

    async def follow(self) -> None:
        await self.stream.follow(_LINGER_SECONDS)

    def drawn(self) -> dict[Rect, float] | None:
        damage, box = self.stream.take_damage(), self._box
        if damage is None or not box or self.stream.size != self._surface:
            return None
        return {area.moved(-box.x, -box.y): when for area, when in damage.items()}


def _has_corner(frame: Image, box: Rect) -> bool:
    """Whether something is drawn all along a box's left and top. Beside a menu, a frame is black."""
    edges = (frame.crop(edge.corners).convert("L") for edge in (box._replace(width=1), box._replace(height=1)))
    return all(edge.histogram()[0] < max(edge.size) / 20 for edge in edges)
