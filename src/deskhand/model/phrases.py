"""Text that was read from pixels, split into the phrases that a person sees."""

import difflib
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from deskhand.model.geometry import Rect
from deskhand.model.text import fold

Item = TypeVar("Item")
_SHAPES = "".join(map(chr, range(0x25A0, 0x2600))) + "☐☑☒✓✔√"


class Word(NamedTuple):
    text: str
    # In pixels of the image that was read, from its top left corner.
    box: Rect


class Phrase(NamedTuple):
    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Rect:
        return functools.reduce(Rect.union, (word.box for word in self.words))

    @property
    def letter_width(self) -> float:
        return sum(word.box.width for word in self.words) / sum(len(word.text) for word in self.words)

    def part(self, wanted: str) -> "Phrase":
        """The fewest words that hold a text. All of them, if none do."""
        count, wanted = len(self.words), fold(wanted)
        runs = (Phrase(self.words[at : at + size]) for size in range(1, count) for at in range(count - size + 1))
        return next((run for run in runs if wanted in fold(run.text)), self)


def phrases(line: Sequence[Word]) -> list[Phrase]:
    """A line, cut where a gap is wider than a space. OCR runs the titles of a menu bar together."""
    words = [word for word in line if word.text.strip()]
    if not words:
        return []
    whole = Phrase(tuple(words))
    widest_space = _widest_space(whole)
    runs = [[words[0]]]
    for left, right in itertools.pairwise(words):
        if right.box.x - left.box.right > widest_space:
            runs.append([])
        runs[-1].append(right)
    return [_without_shapes(run) for run in runs]


def _widest_space(line: Phrase) -> float:
    letter, height = line.letter_width, line.box.height
    if _may_be_monospaced(line):
        return max(1.9 * letter, 0.7 * height)
    # A scaled font in a menu bar that is not scaled leaves its titles only a little farther apart than words.
    gaps = [right.box.x - left.box.right for left, right in itertools.pairwise(line.words)]
    titles = len(gaps) > 1 and all(word.text[0].isupper() for word in line.words)
    if titles and min(gaps) >= 0.5 * height and sum(gaps) >= 1.05 * letter * len(gaps):
        return 0
    return max(1.35 * letter, 0.75 * height)


def _may_be_monospaced(line: Phrase) -> bool:
    # Each word's width, and how many letters' room that is: its first and last leave a little unused.
    plain = [(word.box.width, len(word.text) - 0.2) for word in line.words if word.text.isalnum()]
    pitch = sum(width for width, _ in plain) / (sum(letters for _, letters in plain) or 1)
    return all(abs(width - letters * pitch) <= 0.3 * pitch for width, letters in plain)


def _without_shapes(words: list[Word]) -> Phrase:
    """OCR takes a checkbox or a drop-down's arrow for a character of its label."""
    first, *rest = words
    words = [first._replace(text=first.text.lstrip(_SHAPES)), *rest]
    words[-1] = words[-1]._replace(text=words[-1].text.rstrip(_SHAPES))
    return Phrase(tuple(word for word in words if word.text) or (first, *rest))


def level(one: Rect, other: Rect) -> bool:
    """Whether two boxes lie in one row."""
    return one.y <= other.center.y < one.bottom or other.y <= one.center.y < other.bottom


def rows(items: Iterable[Item], box: Callable[[Item], Rect]) -> list[list[Item]]:
    """From top to bottom, each from left to right."""
    found: list[list[Item]] = []
    for item in sorted(items, key=lambda each: box(each).center.y):
        if not found or not level(box(found[-1][0]), box(item)):
            found.append([])
        found[-1].append(item)
    return [sorted(row, key=lambda each: box(each).x) for row in found]


def squeezed(text: str) -> str:
    """Text without what OCR cannot tell for sure: spaces, case, and the letters that are drawn alike."""
    return "".join(fold(text.translate({ord("I"): "l", ord("|"): "l"})).split())


def reveals(text: str, secret: str) -> bool:
    """Whether a text holds most of a secret or a long piece of it, allowing for misread letters."""
    text, secret = squeezed(text), squeezed(secret)
    for start in range(max(1, len(text) - len(secret) + 1)):
        matcher = difflib.SequenceMatcher(None, text[start : start + len(secret) + 2], secret, autojunk=False)
        sizes = [block.size for block in matcher.get_matching_blocks()]
        if max(sizes) >= 8 or sum(sizes) >= max(4, 0.7 * len(secret)):
            return True
    return False
