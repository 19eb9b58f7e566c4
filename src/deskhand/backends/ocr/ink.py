"""Refining one line of OCR from its pixels."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from deskhand.model import Rect
from deskhand.model.phrases import Word

_INK_CONTRAST = 24

Pixels = NDArray[Any]


def _own_rows(ink: Pixels) -> slice:
    """The rows of a line's own letters. Its box may reach into the lines above and below."""
    height, blank, inked = len(ink), np.flatnonzero(~ink.any(axis=1)), np.flatnonzero(ink.any(axis=1))
    # A row in the middle may be blank too, as in a colon or in some Han characters.
    start, stop = blank[blank < height // 3].max(initial=-1) + 1, blank[blank > 2 * height // 3].min(initial=height)
    inked = inked[(inked >= start) & (inked < stop)]
    return slice(int(inked[0]), int(inked[-1]) + 1) if len(inked) else slice(0, height)


def without_bars(line: Pixels) -> Pixels:
    """A line without its caret and its field's sides, which would each be read as an l."""
    paper = np.median(line, axis=1, keepdims=True).astype(np.uint8)
    ink = np.abs(line.astype(np.int16) - paper).max(axis=2) > 2 * _INK_CONTRAST
    height, middle = len(ink), len(ink) // 2
    # How far each column's ink runs without a break, up and down from the middle.
    tops = middle - ink[:middle][::-1].cumprod(axis=0).sum(axis=0)
    bottoms = middle + ink[middle:].cumprod(axis=0).sum(axis=0)
    tall = np.flatnonzero(bottoms - tops > height / 2)
    bars, rest = [], ink.copy()
    for group in np.split(tall, np.flatnonzero(np.diff(tall) > 1) + 1) if len(tall) else []:
        top, bottom, left, right = tops[group].min(), bottoms[group].max(), group[0], group[-1] + 1
        # A letter that is as tall, such as J or a bracket, has a hook.
        hooked = ink[[top, bottom - 1]][:, [x for x in (left - 1, right) if 0 <= x < ink.shape[1]]].any()
        if right - left <= max(2, height // 8) and (not hooked or bottom - top > 0.9 * height):
            bars.append((top, bottom, slice(left, right)))
    for top, bottom, columns in bars:
        rest[:, columns] &= bottom - top < 0.9 * max(each[1] - each[0] for each in bars)
    if not bars or not rest.any():
        return line
    letters, line = _own_rows(rest), line.copy()
    width, baseline = rest[letters].any(axis=0).sum(), letters.stop
    if width >= height * 0.7:  # enough letters to tell a descender from the rest
        baseline = letters.start + np.flatnonzero(rest[letters].sum(axis=1) >= width / 5).max(initial=0) + 1
    for top, bottom, columns in bars:
        if top < letters.start and bottom >= max(letters.stop, baseline + 2):
            line[:, columns] = paper
    return line


def placed_words(letters: list[tuple[str, int]], line: Pixels) -> list[Word]:
    """The reader knows only roughly where a letter lies, so the edges of words are taken from the ink."""
    grey = cv2.cvtColor(line, cv2.COLOR_RGB2GRAY).astype(np.int16)
    height, width = grey.shape
    # Steps from one column to the next, so that an underline or a field's top and bottom are no ink.
    ink = np.abs(np.diff(grey, axis=1, prepend=grey[:, :1])) > _INK_CONTRAST

    # The box may reach into a checkbox.
    ink[:, : max(0, int(letters[0][1] - height * 0.5))] = ink[:, int(letters[-1][1] + height * 0.5) :] = False
    ink[:, ink.mean(axis=0) > 0.85] = False  # a field's side
    rows = _own_rows(ink[:, max(0, letters[0][1] - height // 6) : letters[-1][1] + height // 6 + 1])
    inked = np.flatnonzero(ink[rows].any(axis=0))
    texts, edges, last, spaced = [""], [int(inked[0]) if len(inked) else 0], None, False
    for letter, x in letters:
        if letter.isspace():
            spaced = True
            continue
        if last is not None:
            stops = np.array([last, *inked[(inked > last) & (inked < x)], x])
            widest = int(np.diff(stops).argmax())
            left, right = int(stops[widest]), int(stops[widest + 1])
            # The reader may pass over a wide gap without a space.
            if spaced or (right - left > height * 0.75 and letter.isalnum() and texts[-1][-1].isalnum()):
                texts.append("")
                edges += [left, right]
        texts[-1] += letter
        last, spaced = x, False
    edges.append(int(inked[-1]) if len(inked) else width)

    return [
        Word(text, Rect(left, rows.start, max(1, right - left), rows.stop - rows.start))
        for text, left, right in zip(texts, edges[::2], edges[1::2], strict=True)
        if text
    ]
