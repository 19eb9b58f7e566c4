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
_RETRY_SECONDS, _LONGEST_RETRY, _NO_FRAME_RETRY = 0.1, 2, 30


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
    scales_itself = box.width > 1.2 * told[0] and abs(box.height - told[1] * box.width / told[0]) <= 3
    return box if frame.size == told or has_frame or scales_itself else None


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
            else:
                self._retry_at = time.monotonic() + _NO_FRAME_RETRY

    @property
    def fits_tree(self) -> bool:
        """Whether the rectangles of the window's tree, if it has one, can be trusted to be those of its picture."""
        return self._is_sure or (not self._told and self._surface != (1, 1))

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


class SharedPictures:
    """labwc 0.20 draws a dialog into its main window's frames, corner on corner, and not into frames of its own.

    So only the newest dialog has a picture. `told` is its size, and None for any window under it.
    """

    fits_tree = True

    def __init__(self, main: WindowPictures, told: Size | None, *, counts_shadow: bool) -> None:
        self._main = main
        self._told = told
        self._counts_shadow = counts_shadow

    async def picture(self) -> Image | None:
        if not self._told or not (frame := await self._main.stream.picture(_LINGER_SECONDS)):
            return None
        left, top, _, _ = frame.getbbox() or (0, 0, 0, 0)
        main = self._main.outlines if self._main.fits_tree else None
        if frame.size == self._told or (self._counts_shadow and main and left > -main[0].x):
            left = top = 0
        elif self._counts_shadow and (left or top):
            return None  # the shadow may be its own, or only the main window's
        return frame.crop(Rect(left, top, *self._told).corners)

    async def follow(self) -> None:
        """What the dialog covers draws unseen."""

    def drawn(self) -> None:
        return None


def _has_corner(frame: Image, box: Rect) -> bool:
    """Whether something is drawn all along a box's left and top. Beside a menu, a frame is black."""
    edges = (frame.crop(edge.corners).convert("L") for edge in (box._replace(width=1), box._replace(height=1)))
    return all(edge.histogram()[0] < max(edge.size) / 20 for edge in edges)
