"""A cache of the text in one window's pixels. Only regions that changed are recognized again."""

import asyncio
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import Image

from deskhand.backends.protocols import Recognizer
from deskhand.engine.ocr import damage
from deskhand.model import Rect
from deskhand.model.phrases import Phrase, level, phrases

# Fills the areas that have not been read yet, so that all there counts as changed.
_UNREAD = (255, 0, 255)
# OCR finds no text that touches the edge of its picture.
_MARGIN = 12
# Two readings of one phrase may place its edges this far apart.
_EDGE_TOLERANCE = 3
_numbers = itertools.count()


class CachedPhrase(NamedTuple):
    phrase: Phrase
    # Stays the same while there is any text at this place.
    place: int
    # Stays the same while the text and its pixels do.
    version: int
    pixels: Image.Image


class Holes(NamedTuple):
    """What was last found of a window's large uncovered areas, with the window's bounds and the time."""

    bounds: Rect
    checked: float
    uncovered: list[Rect]
    # Those that are not blank.
    found: list[Rect]


def surroundings(box: Rect) -> Rect:
    return box.grown(_EDGE_TOLERANCE, _EDGE_TOLERANCE, _EDGE_TOLERANCE, _EDGE_TOLERANCE)


@dataclass(slots=True)
class OcrCache:
    # Whether every read of the window includes OCR text, and so every action's diff.
    enabled: bool = False
    # How many pictures in a row were mostly new, as in a game or a film.
    redraw_streak: int = 0
    # The task that reads the whole window in the background, and the deadline of the call that it is for.
    reading_ahead: asyncio.Task[None] | None = None
    reading_for: object = None

    _seen: list[CachedPhrase] = field(default_factory=list)
    _picture: Image.Image | None = None
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def update(
        self, recognizer: Recognizer, picture: Image.Image, areas: Sequence[Rect], *, force: bool = False
    ) -> list[CachedPhrase]:
        """All cached phrases, after bringing those in `areas` up to date."""
        async with self._turn:
            whole, spent = Rect(0, 0, *picture.size), 0
            if force or self._picture is None or self._picture.size != picture.size:
                self._picture = Image.new("RGB", picture.size, _UNREAD)
                self._seen = [each for each in self._seen if whole.holds(each.phrase.box.center)]
            for area in areas:
                for region in damage.regions(self._picture, picture, area, [each.phrase for each in self._seen]):
                    await self._read(recognizer, picture, region, force)
                    self._picture.paste(picture.crop(region.corners), region[:2])
                    spent += region.width * region.height

            mostly = 3 * spent > sum(area.width * area.height for area in areas)
            self.redraw_streak = self.redraw_streak + 1 if mostly else 0
            return self._seen

    async def _read(self, recognizer: Recognizer, picture: Image.Image, region: Rect, force: bool) -> None:
        crop = region.grown(_MARGIN, _MARGIN, _MARGIN, _MARGIN).overlap(Rect(0, 0, *picture.size)) or region
        pixels = picture.crop(crop.corners)
        lines = [] if pixels.getcolors(1) else await recognizer.read(pixels)
        lines = [[word._replace(box=word.box.moved(crop.x, crop.y)) for word in line] for line in lines]
        old = [each for each in self._seen if region.holds(each.phrase.box.center)]
        kept = [each for each in self._seen if not region.holds(each.phrase.box.center)]
        for phrase in (phrase for line in lines for phrase in phrases(line)):
            box = phrase.box
            if region.holds(box.center):  # the margin shows pieces of other lines
                there = next(
                    (each for each in old if each.phrase.box.overlap(box) and level(each.phrase.box, box)), None
                )
                old = [each for each in old if each is not there]
                kept.append(_update_phrase(there, phrase, picture, force))
        self._seen = kept


def _update_phrase(old: CachedPhrase | None, phrase: Phrase, picture: Image.Image, force: bool) -> CachedPhrase:
    if old:
        around = surroundings(old.phrase.box)
        now = picture.crop(around.corners)
        # OCR may read the same pixels another way in another crop, and that is no change in the app.
        if not force and now.tobytes() == old.pixels.tobytes() and around.union(phrase.box) == around:
            return old
        if phrase.text == old.phrase.text and damage.alike(old.pixels, now):
            return old
    return CachedPhrase(
        phrase, old.place if old else next(_numbers), next(_numbers), picture.crop(surroundings(phrase.box).corners)
    )
