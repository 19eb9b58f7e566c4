"""Telling from the rows that show of a sorted list on which side of them another lies."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from deskhand.model.geometry import Rect
from deskhand.model.text import fold

# Fewer may be in order by chance.
_ENOUGH = 5
_NUMBER = re.compile(r"[0-9]+")


def way_to(wanted: str, texts: Sequence[tuple[str, Rect]]) -> int:
    """1 for below, -1 for above, and 0 if no column of such texts is in order, or it would be among them."""
    columns: dict[int, dict[int, str]] = defaultdict(dict)
    for text, box in texts:
        if _shape(text) == _shape(wanted):
            columns[box.x][box.y] = text
    for _, column in sorted(columns.items()):
        keys = [_key(text) for _, text in sorted(column.items())]
        for way, rising in ((1, keys), (-1, keys[::-1])):
            # The first may be a heading.
            rising = rising[1:] if way > 0 else rising[:-1]
            if len(rising) >= _ENOUGH and all(one < other for one, other in itertools.pairwise(rising)):
                return way * ((_key(wanted) > rising[-1]) - (_key(wanted) < rising[0]))
    return 0


def _shape(text: str) -> tuple[bool, bool]:
    return text[:1].isdigit(), bool(_NUMBER.search(text))


def _key(text: str) -> str:
    return _NUMBER.sub(lambda number: number[0].zfill(20), fold(text))
