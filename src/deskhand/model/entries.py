"""What is written into cells, from the rows or the text that a caller gives."""

import contextlib
import csv
import datetime
import io
import json
import math
import re
from dataclasses import dataclass

from deskhand.model.errors import invalid
from deskhand.model.text import shorten

# A sheet keeps this many digits of a number.
_DIGITS = 15
# Not 007, +5, 1,000 or 1E5, which may be codes.
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?)(e[-+][0-9]{1,2})?")
# A date is written as the number of days since this one.
DAY_ZERO, DATE_FORMAT = datetime.date(1899, 12, 30), "YYYY-MM-DD"
_AS_ROWS = 'Give a JSON list of rows, as in [["Name", "Qty"], ["Bolt", 12]], or tab-separated lines.'
_TRUTHS: dict[str, str | float] = {"TRUE": 1.0, "FALSE": 0.0}
_TOKEN = re.compile(r"""("(?:[^"]|"")*")|((?<![\w.])[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?)|\w+|\S""")


@dataclass(frozen=True, slots=True)
class Formula:
    """In the form that xlsx files have: English names, commas between arguments, and `Sheet!A1`."""

    text: str

    def is_like(self, other: "Formula") -> bool:
        """An app tidies a formula's case, spaces and numbers."""
        return _tokens(self.text) == _tokens(other.text)


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number that was written as a date, a percentage or a truth, and the number format that shows it so."""

    number: float
    format: str
    text: str


# An empty cell is "".
Content = str | float | Formula
Entry = Content | Quantity


def _tokens(formula: str) -> list[str | float]:
    found: list[str | float] = []
    for token in _TOKEN.finditer(formula):
        text = token[0].upper().replace(";", ",").replace("!", ".")
        if found[-2:] in ([1.0, "("], [0.0, "("]) and text == ")":  # TRUE() is TRUE, and that is 1
            found.pop()
        elif text not in ("$", "'"):
            found.append(token[1] or (float(text) if token[2] else _TRUTHS.get(text, text)))
    return found


def parse_entries(text: str, *, formulas: bool) -> list[list[Entry]]:
    """From JSON, or else from tab-separated lines."""
    if text.lstrip().startswith("[") and (rows := _json_rows(text)) is not None:
        entries = [[_from_json(value, formulas) for value in row] for row in rows]
    else:
        entries = [[_from_text(field, formulas) for field in row] for row in _tab_separated(text)]
    if not any(entries):
        raise invalid("there are no cells to write", _AS_ROWS)
    return entries


def _json_rows(text: str) -> list[list[object]] | None:
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*\[\s*[\[\"'{]", text):
            raise invalid(f"the rows are not JSON: {error}", _AS_ROWS) from None
        return None
    if not all(isinstance(row, list) for row in rows):
        raise invalid("each row must be a list of its own", _AS_ROWS)
    return list(rows)


def _tab_separated(text: str) -> list[list[str]]:
    """Quotes are kept, except round a field with a tab or a newline in it, which is how sheets copy one."""
    lines = [line.split("\t") for line in text.removesuffix("\n").split("\n")] if text else []
    with contextlib.suppress(csv.Error):
        quoted = list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
        if any("\n" in field or "\t" in field for row in quoted for field in row):
            return quoted
    return [[] if row == [""] else row for row in lines]


def _from_json(value: object, formulas: bool) -> Entry:
    match value:
        case None:
            return ""
        case bool():
            return Quantity(float(value), "BOOLEAN", str(value).upper())
        case str():
            return _text(value, formulas)
        case int() if abs(value) < 10**_DIGITS:
            return float(value)
        case float() if math.isfinite(value):
            return value
        case int() | float():
            raise invalid(f"a cell cannot hold the number {shorten(str(value), 40)} exactly", "Give it as a string.")
    raise invalid("a cell takes a string, a number, true, false or null", _AS_ROWS)


def _text(text: str, formulas: bool) -> Entry:
    if re.search("[\0\ud800-\udfff]", text):
        raise invalid("a cell cannot hold a NUL character or half of a surrogate pair", "Leave it out.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return Formula(text) if formulas and text.startswith("=") and len(text) > 1 else text


def _from_text(text: str, formulas: bool) -> Entry:
    found = _NUMBER.fullmatch(text)
    # A fraction may be rounded, where a long whole number is a code.
    if found and (found[2] or len(found[1].lstrip("-")) <= _DIGITS) and math.isfinite(float(text)):
        return float(text)
    return _text(text, formulas)


def parse_entry(text: str) -> Entry:
    """One value as a person would type it. Only what can mean one thing alone is taken for more than text."""
    if text.startswith("'") and not isinstance(parse_entry(text[1:].lstrip("'")), str):
        return text[1:]
    if text.endswith("%") and (found := _NUMBER.fullmatch(text[:-1])) and not found[3]:
        return Quantity(float(f"{found[1]}e-2"), f"0.{'0' * len(found[2])}%" if found[2] else "0%", text)
    if re.fullmatch(r"(19|[2-9][0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}", text):
        with contextlib.suppress(ValueError):
            return Quantity((datetime.date.fromisoformat(text) - DAY_ZERO).days, DATE_FORMAT, text)
    return _from_text(text, formulas=True)


def as_date(entry: Entry) -> Quantity | None:
    """For a string such as 2031-12-24."""
    found = parse_entry(entry) if isinstance(entry, str) and len(entry) == len(DATE_FORMAT) else None
    return found if isinstance(found, Quantity) and found.format == DATE_FORMAT else None


def is_date_format(code: str) -> bool:
    """The letters for a year and a day depend on the format's language."""
    return bool(re.search("yy|jj|aa|dd|tt|mmm", re.sub(r'"[^"]*"|\[[^]]*]', "", code.lower())))


def as_text(entry: Entry) -> str:
    if isinstance(entry, Formula | Quantity):
        return entry.text
    return entry if isinstance(entry, str) else repr(entry).removesuffix(".0")
