"""Addresses of cells, and ranges of rows. All numbers here count from 0."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from deskhand.model.errors import invalid

_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,7})")
_ON_SHEET = re.compile(r"(?:\$?(?:'(?P<quoted>.+)'|(?P<plain>.+))[.!])?(?P<cells>.*)", re.DOTALL)
# More cells than a window shows.
_CACHED = 4096
_LONGEST_ADDRESS = 13
# Every row of a column, or every column of a row.
ALL = range(1 << 31)
# A row and a column.
Place = tuple[int, int]


def column_letters(column: int) -> str:
    higher, last = divmod(column, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + last)


@functools.lru_cache(_CACHED)
def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


def parse_address(text: str) -> tuple[int, int] | None:
    """The row and column that `B7` names."""
    return _parse_address(text) if len(text := text.strip()) <= _LONGEST_ADDRESS else None


@functools.lru_cache(_CACHED)
def _parse_address(text: str) -> tuple[int, int] | None:
    found = _ADDRESS.fullmatch(text)
    if not found:
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1


def parse_range(text: str) -> tuple[range, range]:
    """The rows and columns of `A1:D20`."""
    first, _, last = text.partition(":")
    start, end = parse_address(first), parse_address(last or first)
    if not start or not end:
        raise invalid(f"{text!r} is not a range of cells", "Write it as A1:D20.")
    rows, columns = (range(min(pair), max(pair) + 1) for pair in zip(start, end, strict=True))
    return rows, columns


def parse_rows(text: str, noun: str = "rows") -> range:
    found = re.fullmatch(r"\s*([1-9][0-9]{0,9})\s*(?:-\s*([0-9]{1,10})\s*)?", text)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise invalid(f"{text!r} is not a range of {noun}", "Write it as 1-100. They count from 1.")
    return range(int(found[1]) - 1, int(found[2] or found[1]))


class Block(NamedTuple):
    """A rectangle of cells."""

    rows: range
    columns: range
    # The name of its sheet, or of its table in a text. None: the one that the call is about.
    sheet: str | None = None

    def __str__(self) -> str:
        if self.rows == ALL:
            return f"{column_letters(self.columns[0])}:{column_letters(self.columns[-1])}"
        if self.columns == ALL:
            return f"{self.rows[0] + 1}:{self.rows[-1] + 1}"
        first, last = address(self.rows[0], self.columns[0]), address(self.rows[-1], self.columns[-1])
        return first if first == last else f"{first}:{last}"

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    def places(self) -> list[Place]:
        return [(row, column) for row in self.rows for column in self.columns]

    def within(self, rows: int, columns: int) -> "Block":
        """With whole rows and columns cut to a sheet of that size."""
        return self._replace(
            rows=range(rows) if self.rows == ALL else self.rows,
            columns=range(columns) if self.columns == ALL else self.columns,
        )


def is_error(text: str) -> bool:
    """Whether a formula's result, as it shows, is an error such as #DIV/0! or Err:502."""
    return bool(re.fullmatch(r"#\S+|\w+:[0-9]{3}", text)) and not text[0].isdigit()


def around(places: Sequence[Place]) -> Block:
    """The smallest block that holds some cells."""
    rows, columns = zip(*places, strict=True)
    return Block(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))


def parse_block(text: str) -> Block:
    """`A1:D20`, the columns `A:D` or the rows `1:20`, after an optional `Sheet!` or `Sheet.`."""
    named = _ON_SHEET.fullmatch(text.strip())
    assert named
    sheet = named["quoted"].replace("''", "'") if named["quoted"] else named["plain"]
    cells = named["cells"]
    if found := re.fullmatch(r"\$?([A-Za-z]{1,3}):\$?([A-Za-z]{1,3})", cells):
        return Block(ALL, parse_range(f"{found[1]}1:{found[2]}1")[1], sheet)
    if found := re.fullmatch(r"\$?([1-9][0-9]{0,7}):\$?([1-9][0-9]{0,7})", cells):
        return Block(parse_range(f"A{found[1]}:A{found[2]}")[0], ALL, sheet)
    return Block(*parse_range(cells), sheet)
