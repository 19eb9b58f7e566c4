"""Telling pixels that may hold text from a background, at far less cost than reading them."""

from collections.abc import Sequence

from PIL import Image, ImageChops

from deskhand.model import Rect

_CONTRAST = 40
# About what a word of three letters has, and more than the corners of a rounded frame.
_MIN_TURNS = 60
# An element's frame, shadow and focus ring lie outside its rectangle.
_HALO = 4
_SHARP = [255 * (step > _CONTRAST) for step in range(256)]


def has_detail(picture: Image.Image, area: Rect, but: Sequence[Rect] = ()) -> bool:
    """Whether an area has sharp edges that turn. A gradient has no sharp ones, and those of a line run straight."""
    pixels = picture.crop(area.grown(*[-_HALO] * 4).corners if min(area[2:]) > 4 * _HALO else area.corners)
    if pixels.getcolors(1):
        return False
    grey = pixels.convert("L")
    edges = ImageChops.difference(grey, ImageChops.offset(grey, 1, 0)).point(_SHARP)
    edges.paste(0, (0, 0, 1, edges.height))  # where the offset has wrapped round
    turns = ImageChops.difference(edges, ImageChops.offset(edges, 0, 1))
    for box in but:
        turns.paste(0, box.grown(*[_HALO] * 4).moved(-area.x - _HALO, -area.y - _HALO).corners)
    return turns.histogram()[255] >= _MIN_TURNS
