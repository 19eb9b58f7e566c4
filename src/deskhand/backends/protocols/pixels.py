"""Taking pictures, and reading the text in them."""

from typing import NamedTuple, Protocol

from PIL.Image import Image

from deskhand.model import Rect, Window
from deskhand.model.phrases import Word

# The key in an image's `info` under which a back end says how it may differ from the window's own pixels.
PICTURE_NOTE = "deskhand-note"
# The key under which it says how many pixels lie along one point, if not one.
PICTURE_DENSITY = "deskhand-density"


def density(image: Image) -> float:
    return float(image.info.get(PICTURE_DENSITY, 1))


def in_pixels(image: Image, area: Rect, box: Rect) -> Rect:
    """Where a box on the screen lies in a picture of an area of the screen."""
    left, top, right, bottom = (round(side * density(image)) for side in box.moved(-area.x, -area.y).corners)
    return Rect(left, top, right - left, bottom - top)


class Capture(Protocol):
    async def window(self, window: Window) -> Image:
        """The window's own pixels, whatever covers it."""

    async def screen(self, area: Rect) -> Image: ...


class Sprite(NamedTuple):
    # RGBA, stretched over an area of the screen.
    picture: Image
    area: Rect
    # When it goes, on the monotonic clock.
    until: float


class Overlay(Protocol):
    def show(self, agent: str, sprite: Sprite | None) -> None:
        """Replace an agent's cursor, or take it away."""


class Recognizer(Protocol):
    async def read(self, image: Image) -> list[list[Word]]:
        """The lines of text in an RGB image, in any order, each as its words from left to right.

        The image may be a strip no higher than one line. A reader that cannot place words gives a line as one word.
        """
