"""What an app has done to the fields of a CSV or TSV file by taking them for numbers."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from deskhand.model.cells import Place
from deskhand.model.entries import Content
from deskhand.model.text import count

ENDINGS = (".csv", ".tsv")
MAX_BYTES = 5_000_000
_SEPARATOR = re.compile(r"[,;\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]{1,40}(\.[0-9]{1,40})?([eE][+-]?[0-9]{1,3})?")

# With a decimal comma, or with commas between thousands, too.
_SPELLED = re.compile(r" *[+-]?(?=[.,]?[0-9])[0-9,]{0,40}(\.[0-9]{0,40})?([eE][+-]?[0-9]{1,3})? *")
_COMPARED_ROWS = 200


def _numbers(text: str) -> Counter[str]:
    return Counter(filter(_NUMBER.fullmatch, (field.strip('" \ufeff') for field in _SEPARATOR.split(text))))


def _value(field: str) -> str:
    """To the 15 digits that a spreadsheet keeps."""
    return f"{float(field):.15g}"


def _is_loss(old: str, new: str | None) -> bool:
    """A longer spelling was asked for, as when zeros are put back, unless it has an exponent."""
    return new is not None and (len(new) < len(old) or "e" in new.lower())


def respelled_numbers(before: str, after: str) -> str:
    """A note on the numbers that are now written another way, wherever they have moved. Empty if there are none."""
    old, new = _numbers(before), _numbers(after)
    added = {_value(field): field for field in new - old}
    changed = {field: times for field, times in (old - new).items() if _is_loss(field, added.get(_value(field)))}
    if not changed:
        return ""
    first = next(iter(changed))
    return (
        f"the app has rewritten {count(sum(changed.values()), 'field')} that it took for a number, such as {first} to "
        f"{added[_value(first)]}. To keep them, write them as strings and save again"
    )


def _rows(text: str) -> list[list[str]]:
    """Split at the separator that gives the most rows of one width."""
    found: list[list[list[str]]] = [[]]
    for separator in "\t;,|":
        with contextlib.suppress(csv.Error):
            found.append(list(csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=separator)))
    return max(found, key=lambda rows: max(Counter(len(row) for row in rows if row[1:]).values(), default=bool(rows)))


def _readings(field: str) -> set[str]:
    """What a sheet may hold for a field."""
    found = {field}
    for digits in (field.replace(",", ""), field.replace(",", ".")) if _SPELLED.fullmatch(field) else ():
        with contextlib.suppress(ValueError):
            found.add(_value(digits))
    return found


def _held(content: Content) -> str:
    return _value(repr(content)) if isinstance(content, float) else content if isinstance(content, str) else ""


def file_spellings(text: str, cells: Mapping[Place, Content]) -> dict[Place, str]:
    """How a file spells the numbers of the sheet that was opened from it, where that is not the plain way.

    Rows may have been sorted, added or removed since, and a column is known by its heading.
    """
    rows = _rows(text)
    sources: dict[tuple[int, str], list[int]] = defaultdict(list)
    for y, line in enumerate(rows):
        for x, field in enumerate(line):
            for reading in _readings(field):
                sources[x, reading].append(y)
    columns = _columns(rows[0] if rows else [], cells)
    spellings = {key: {rows[y][key[0]] for y in found} for key, found in sources.items()}

    def likeness(row: int, source: int) -> tuple[int, int]:
        fields = rows[source]
        same = (_held(cells.get((row, at), "")) in _readings(fields[x]) for at, x in columns.items() if x < len(fields))
        return sum(same), -abs(row - source)

    found = {}
    for (row, column), content in cells.items():
        key = columns.get(column, -1), _held(content)
        if isinstance(content, float) and key in sources:
            among = sources[key]
            if len(spellings[key]) > 1:
                # Only a row that shares its rarest value can be the same row.
                shared = (sources.get((x, _held(cells.get((row, at), "")))) for at, x in columns.items())
                rarest = min(filter(None, shared), key=len)[:_COMPARED_ROWS]
                near = [y for y in {row, *rarest} if y < len(rows) and rows[y][key[0] :][:1]]
                among = [y for y in near if rows[y][key[0]] in spellings[key]]
                among = sorted(among, key=lambda y: likeness(row, y), reverse=True)
            if among and (field := rows[among[0]][key[0]]) != key[1]:
                found[row, column] = field
    return found


def _columns(headings: Sequence[str], cells: Mapping[Place, Content]) -> dict[int, int]:
    """For each column of the sheet, the one of the file. One whose heading is new is taken to have kept its place."""
    used = sorted({column for _, column in cells})
    unique = {heading: x for x, heading in enumerate(headings) if headings.count(heading) == 1}
    named = {at: unique[held] for at in used if isinstance(held := cells.get((0, at)), str) and held in unique}
    return named | {at: at for at in itertools.filterfalse(named.__contains__, used) if at not in named.values()}
