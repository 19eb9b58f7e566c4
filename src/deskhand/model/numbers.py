"""Numbers as people write them, where a comma or a point may mark decimals or thousands."""

import re
from decimal import Decimal

NUMBER = re.compile(r"[-+\u2212]?(?:[0-9]+(?:[.,'\u2019 \u00a0\u202f][0-9]+)*|[.,][0-9]+)")
_MARKS = ".,"
_INCH = Decimal("25.4")
_MILLIMETRES = {"mm": Decimal(1), "cm": Decimal(10), "pt": _INCH / 72, "pc": _INCH / 6}
_MILLIMETRES |= dict.fromkeys(("in", "inch", '"', "\u2033"), _INCH)


def readings(number: str) -> dict[str, Decimal]:
    """What a number may mean, by the decimal mark under which it does. `1,500` has two meanings."""
    found = {}
    for mark in _MARKS:
        whole, _, decimals = number.replace("\u2212", "-").partition(mark)
        is_whole = re.fullmatch(r"[-+]?(?:[0-9]*|[1-9][0-9]{0,2}(?:([^0-9])[0-9]{2,3})*[^0-9][0-9]{3})", whole)
        if is_whole and re.fullmatch("[0-9]*", decimals):
            found[mark] = Decimal(f"{re.sub('[^-0-9]', '', whole)}.{decimals}")
    return found


def lone_number(text: str | None) -> re.Match[str] | None:
    """The number in a value such as `12,5 cm`, unless there are several."""
    found = list(NUMBER.finditer(text or ""))
    return found[0] if len(found) == 1 and readings(found[0][0]) else None


def without_total(shown: str) -> str:
    """A field for a page or a step may add how many there are, as in `3 / 12` or `3 of 12`."""
    return re.sub(r"(?<=[0-9])\s+\(?(/|[^\W\d]+)\s+[0-9]+\)?$", "", shown)


def decimal_mark(shown: str | None) -> str | None:
    """The mark that a field uses, if what it shows tells."""
    marks = list(readings(number[0])) if (number := lone_number(shown)) else []
    return marks[0] if len(marks) == 1 else None


def meanings(number: str, mark: str | None) -> list[Decimal]:
    """What a number means in a field with that mark. Two results are a doubt.

    Programs write decimals with a point everywhere. So a point is not taken for a separator of thousands
    without a doubt, while a comma is where the field is known to use a point.
    """
    found = readings(number)
    if len(set(found.values())) > 1 and ("." in number) != (mark == ",") and (mark or "." in number):
        return [found[mark or "."]]
    if mark == "." and "." in found:
        return [found["."]]
    return sorted(set(found.values()))


def unit_ratio(given: str, shown: str) -> Decimal | None:
    """How many of the unit of one length, such as `2"`, make one of that of another. None unless they differ."""
    one, other = (_MILLIMETRES.get(NUMBER.sub("", each).strip().lower()) for each in (given, shown))
    return one / other if one and other and one != other else None


def written(value: Decimal, mark: str | None) -> str:
    return f"{value:f}".replace(".", mark or ".")
