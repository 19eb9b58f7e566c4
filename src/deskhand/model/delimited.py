"""What an app has done to the fields of a CSV or TSV file by taking them for numbers."""

import re
from collections import Counter

from deskhand.model.text import count

ENDINGS = (".csv", ".tsv")
_SEPARATOR = re.compile(r"[,;\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]{1,40}(\.[0-9]{1,40})?([eE][+-]?[0-9]{1,3})?")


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
