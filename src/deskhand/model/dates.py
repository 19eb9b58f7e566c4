"""Dates and times: from the standard way of writing them to the way in which a field shows them."""

import datetime
import itertools
import re
from enum import StrEnum, auto

from deskhand.model.errors import DeskhandError, invalid
from deskhand.model.text import quote


class Part(StrEnum):
    YEAR = auto()
    MONTH = auto()
    WEEK = auto()
    DAY = auto()
    HOUR = auto()
    MINUTE = auto()
    SECOND = auto()
    MILLISECOND = auto()
    # AM or PM.
    HALF = auto()


Moment = dict[Part, int]
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_STANDARD = re.compile(
    r"(?:(?P<year>\d{4})-(?:W(?P<week>\d\d)|(?P<month>\d\d)(?:-(?P<day>\d\d))?)(?:[T ](?=\d)|$))?"
    r"(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<millisecond>\d{3}))?)?\s?(?P<half>[AP]M)?)?",
    re.ASCII | re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{3}))?)?")
_TOKEN = re.compile(r"\d+|[A-Za-z]+")
_CLOCK_PARTS = (Part.HOUR, Part.MINUTE, Part.SECOND, Part.MILLISECOND)
# For each token of a text, the part that it stands for.
Layout = list[Part | None]


def parse_moment(text: str) -> Moment | None:
    """From `2031-12-24`, `18:30`, `6:30 PM`, `2031-12-24T18:30`, `2031-12` or `2031-W52`. None for anything else."""
    if not (found := _STANDARD.fullmatch(text.strip())) or not found[0]:
        return None
    moment = {Part(name): int(digits) for name, digits in found.groupdict().items() if digits and name != Part.HALF}
    if found["half"] and moment[Part.HOUR] <= 12:
        moment[Part.HOUR] = moment[Part.HOUR] % 12 + 12 * (found["half"].upper() == "PM")
    try:
        _date(moment)
        datetime.time(*(moment.get(part, 0) for part in _CLOCK_PARTS[:3]))  # type: ignore[arg-type]
        if Part.WEEK in moment:
            datetime.date.fromisocalendar(moment[Part.YEAR], moment[Part.WEEK], 1)
    except ValueError as why:
        raise invalid(f"{quote(text)} is no date or time: {why}", "Write it as 2031-12-24 or 18:30.") from None
    return moment


def _date(moment: Moment) -> datetime.date:
    return datetime.date(*(moment.get(part, 1) for part in (Part.YEAR, Part.MONTH, Part.DAY)))


def for_parts(moment: Moment, parts: set[Part]) -> Moment | None:
    """The number for each of a field's parts, where AM is 0 and PM is 1. None if some would be lost or missing."""
    optional = {Part.SECOND: 0, Part.MILLISECOND: 0} if Part.HOUR in moment else {}
    numbers = optional | moment
    if Part.HALF in parts and Part.HOUR in moment:
        numbers |= {Part.HALF: moment[Part.HOUR] // 12, Part.HOUR: moment[Part.HOUR] % 12 or 12}
    is_lost = any(number or part not in optional for part, number in numbers.items() if part not in parts)
    return None if is_lost or parts - numbers.keys() else {part: numbers[part] for part in parts}


def example(parts: set[Part]) -> str:
    date = "2031-W52" if Part.WEEK in parts else "2031-12-24" if Part.DAY in parts else "2031-12"
    time = "18:30:15" if Part.SECOND in parts else "18:30"
    return "T".join([date] * (Part.YEAR in parts) + [time] * (Part.HOUR in parts))


def words(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _index(word: str, names: tuple[str, ...]) -> int | None:
    return next((at for at, name in enumerate(names) if word.title() in (name, name[:3])), None)


def number_of(word: str) -> int | None:
    """What a part shows, as `for_parts` counts it."""
    month = _index(word, MONTHS)
    return int(word) if word.isdecimal() else {"AM": 0, "PM": 1}.get(word.upper()) if month is None else month + 1


def layouts(shown: str) -> list[Layout]:
    """The ways to read a date or time in one text. `01/02/2000` has two, and what is neither has none."""
    tokens, clock = list(_TOKEN.finditer(shown)), _CLOCK.search(shown)
    known: Layout = []
    clock_parts = iter(_CLOCK_PARTS)
    for token in tokens:
        if clock and clock.start() <= token.start() < clock.end():
            known.append(next(clock_parts))
        elif clock and token[0].upper() in ("AM", "PM"):
            known.append(Part.HALF)
        else:
            known.append(None if _index(token[0], MONTHS) is None else Part.MONTH)
    open_places = [at for at, token in enumerate(tokens) if token[0].isdecimal() and not known[at]]
    if not open_places:
        return [known] if clock else []
    day, month, year = Part.DAY, Part.MONTH, Part.YEAR
    # In these orders only, and a year of two digits comes first only where it can be nothing else.
    found: list[Layout] = []
    for order in ((month, day, year), (day, month, year), (year, month, day), (month, year), (year, month)):
        rest = [part for part in order if part not in known]
        if len(rest) != len(open_places) or (found and order[0] is year):
            continue
        places = dict(zip(open_places, rest, strict=True))
        if all(_fits(tokens[at][0], part, len(order)) for at, part in places.items()):
            layout = [places.get(at, part) for at, part in enumerate(known)]
            found += [layout] * (layout not in found)
    return found


def _fits(digits: str, part: Part, parts: int) -> bool:
    if part is Part.YEAR:
        return len(digits) == 4 or (len(digits) == 2 and parts == 3)
    return len(digits) <= 2 and 1 <= int(digits) <= (12 if part is Part.MONTH else 31)


def has_short_year(shown: str, layout: Layout) -> bool:
    return any(part is Part.YEAR and len(word) == 2 for word, part in zip(_TOKEN.findall(shown), layout, strict=True))


def rewritten(shown: str, layout: Layout, numbers: Moment) -> list[str]:
    """A text with other numbers in its parts. There are two after `May`, which may be a short name or a long one."""

    def spellings(word: str, part: Part | None) -> list[str]:
        if part is Part.HALF:
            half = ("AM", "PM")[numbers[part]]
            return [half.lower() if word.islower() else half]
        if part and word.isdecimal():
            width = max(2, len(word))
            return [f"{numbers[part]:0{width}}"[-width:]]
        if not part and (Part.DAY not in numbers or _index(word, _WEEKDAYS) is None):
            return [word]
        name = MONTHS[numbers[part] - 1] if part else _WEEKDAYS[_date(numbers).weekday()]
        return [name[:3]] * (len(word) == 3) + [name] * (word.title() in (*MONTHS, *_WEEKDAYS))

    between = _TOKEN.split(shown)
    choices = itertools.product(*map(spellings, _TOKEN.findall(shown), layout))
    return ["".join(itertools.chain(*zip(between, [*words, ""], strict=True))) for words in choices]


def in_format_of(shown: str, moment: Moment) -> str | None:
    """A date and time, written like a text that is known to show the same day. None if they do not fit it."""
    for layout in layouts(shown):
        numbers = for_parts(moment, {part for part in layout if part})
        if not numbers:
            continue
        for text in rewritten(shown, layout, numbers):
            pairs = zip(words(shown), words(text), layout, strict=True)
            if all(reads_alike(old, new) for old, new, part in pairs if part not in (*_CLOCK_PARTS, Part.HALF)):
                return text
    return None


def is_same_moment(given: str, shown: str, earlier: str = "") -> bool | None:
    """Whether a field shows, in its own format, what it was given in the standard one. None if it may.

    `03/04/31` can be read in two ways. What the field showed `earlier` may tell which is meant.
    """
    try:
        moment = parse_moment(given)
    except DeskhandError:
        return False
    every = layouts(shown) if moment else []
    every = [layout for layout in every if layout in layouts(earlier)] or every
    fitting = [layout for layout in every if moment and _shows(shown, layout, moment)]
    if not moment or not fitting:
        return False
    hides_century = has_short_year(shown, fitting[0]) and moment[Part.YEAR] // 100 != 20
    return True if fitting == every and not hides_century else None


def _shows(text: str, layout: Layout, moment: Moment) -> bool:
    numbers = for_parts(moment, {part for part in layout if part})
    return bool(numbers and any(reads_alike(text, each) for each in rewritten(text, layout, numbers)))


def reads_alike(one: str, other: str) -> bool:
    """But for zeros that pad a number, and for case."""
    first, second = ([word.lstrip("0").lower() for word in _TOKEN.findall(text)] for text in (one, other))
    return first == second
