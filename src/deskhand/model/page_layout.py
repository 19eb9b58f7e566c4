"""A PDF page's text in the rows that show. A viewer gives a table in any order, with nothing between its cells."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.model.geometry import Rect
from deskhand.model.phrases import rows

# A gap of this many times the letters' height lies between cells, and not between words.
_GAP = 1.0
_WORDS_OF_PROSE, _ROWS_OF_PROSE = 5, 3


class _Run(NamedTuple):
    text: str
    box: Rect
    line: int


def lay_out(text: str, boxes: Sequence[Rect | None]) -> str:
    """`boxes` has the place of each character. Prose in columns keeps the viewer's order."""
    if any(not (box and box.height > 0) for each, box in zip(text, boxes, strict=True) if each.isalnum()):
        return text
    runs = list(_runs(text, boxes))
    lines = rows(runs, lambda run: run.box)
    side_by_side = sum(sum(len(run.text.split()) >= _WORDS_OF_PROSE for run in line) > 1 for line in lines)
    if side_by_side >= _ROWS_OF_PROSE or any(_is_upright(run) for run in runs):
        lines = [list(line) for _, line in itertools.groupby(runs, lambda run: run.line)]
    found, above = [], list[_Run]()
    for line in lines:
        cells = _in_columns(line, above)
        above = above if len(cells) > len(line) else line
        found.append(" | ".join(cells).rstrip(" |") if len(cells) > len(line) else " | ".join(cells))
    return "\n".join(found)


def _is_upright(run: _Run) -> bool:
    """As on a page that is turned."""
    return len(run.text.split()) > 1 and run.box.height > run.box.width


def _runs(text: str, boxes: Sequence[Rect | None]) -> Iterator[_Run]:
    starts, last = [0], None
    for at, (character, box) in enumerate(zip(text, boxes, strict=True)):
        if character == "\n":
            starts.append(at)
            last = None
        elif box and not character.isspace():
            if last and max(box.x - last.right, last.x - box.right) > _GAP * box.height:
                starts.append(at)
            last = box
    for start, end in itertools.pairwise([*starts, len(text)]):
        drawn = [box for at in range(start, end) if (box := boxes[at]) and not text[at].isspace()]
        if drawn:
            yield _Run(text[start:end].strip(), functools.reduce(Rect.union, drawn), text.count("\n", 0, start + 1))


def _in_columns(line: list[_Run], above: list[_Run]) -> list[str]:
    """With its empty cells, if each of its own lies under one cell of a fuller row."""
    under = [
        [x for x, head in enumerate(above) if head.box.x < run.box.right and run.box.x < head.box.right] for run in line
    ]
    columns = {found[0]: run.text for found, run in zip(under, line, strict=True) if len(found) == 1}
    if not 1 < len(line) == len(columns) < len(above):
        return [run.text for run in line]
    return [columns.get(x, "") for x in range(len(above))]
