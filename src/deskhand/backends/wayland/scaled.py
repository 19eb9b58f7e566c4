"""Pictures of scaled monitors, which have more pixels than points."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from deskhand.backends.protocols import Capture
from deskhand.backends.protocols.pixels import PICTURE_DENSITY
from deskhand.model import Rect, Window
from deskhand.model.geometry import Projection


def cut(area: Rect, pictures: Sequence[tuple[Rect, Image.Image]]) -> Image.Image:
    """An area out of pictures of other areas, as dense as the densest of those that reach into it."""
    parts = [(part, place, picture) for place, picture in pictures if (part := place.overlap(area))]
    factor = max((picture.width / place.width for _, place, picture in parts), default=1)
    image = Image.new("RGB", (round(area.width * factor), round(area.height * factor)))
    whole = Projection(area, Rect(0, 0, *image.size))
    for part, place, picture in parts:
        source, goal = Projection(place, Rect(0, 0, *picture.size)).rect_to_image(part), whole.rect_to_image(part)
        # At a fractional scale the two may differ by a pixel, for which it is not worth blurring all.
        if abs(source.width - goal.width) <= 1:
            image.paste(picture.crop((source.x, source.y, source.x + goal.width, source.y + goal.height)), goal[:2])
        else:
            image.paste(picture.crop(source.corners).resize(goal[2:], Image.Resampling.BILINEAR), goal[:2])
    return image


class ScaledCapture(NamedTuple):
    """Makes pictures of any density into those that the engine asks for: `sharp`, or with a pixel for each point."""

    capture: Capture
    sharp: bool = False

    async def window(self, window: Window) -> Image.Image:
        return self._fitted(await self.capture.window(window), window.bounds)

    async def screen(self, area: Rect) -> Image.Image:
        return self._fitted(await self.capture.screen(area), area)

    def _fitted(self, image: Image.Image, area: Rect) -> Image.Image:
        factor = max(1, image.width / area.width) if self.sharp else 1
        image = image.resize((round(area.width * factor), round(area.height * factor)), Image.Resampling.BOX)
        image.info[PICTURE_DENSITY] = factor
        return image
