"""Reading the month that a date picker shows, from what any of them has: days in order, below a month and a year."""

import datetime
import functools
import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.model.geometry import Rect
from deskhand.model.months import NUMBERED, month_in
from deskhand.model.node import Node
from deskhand.model.prune import is_target
from deskhand.model.roles import FIELDS, Role, State

_SHORTEST_MONTH = 28
# How far the heading may lie from the first day, in the tree and on the screen.
_HEAD_NODES, _HEAD_HEIGHT, _MARGIN, _ICON = 90, 140, 40, 48
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")
_DAY = re.compile(r"(?<![0-9])[0-9]{1,2}(?![0-9])")
_YEAR_AND_MONTH = re.compile(r"\b[12][0-9]{3} *[-/.] *(1[0-2]|0?[1-9])\b|\b(1[0-2]|0?[1-9]) *[-/.] *[12][0-9]{3}\b")
_WAYS = {False: re.compile(r"\bprev(?:ious)?\b|^[<«\u2039←]$"), True: re.compile(r"\bnext\b|^[>»\u203a→]$")}


class Calendar(NamedTuple):
    # Counted from January of the year 0.
    month: int
    days: list[Node]
    box: Rect
    # What lies above the days.
    head: list[Node]
    # The other months that the same picker shows beside it. One of them may have the arrow.
    beside: tuple["Calendar", ...] = ()

    def arrow(self, *, onward: bool) -> Node | None:
        """What turns to the next month or to the one before. With no English name, its place tells."""
        months = [self, *self.beside]
        whole = functools.reduce(Rect.union, (each.box for each in months))
        heads = {node.id: node for each in sorted(months, key=lambda each: each.box.x) for node in each.head}
        usable = [node for node in heads.values() if State.DISABLED not in node.states]
        for node in usable:
            said = f"{node.name} {node.hint}".strip().lower()
            if _WAYS[onward].search(said) and "year" not in said:
                return node
        icons = [(node.bounds.center.x, node) for node in usable if node.bounds and _is_icon(node, node.bounds)]
        reach = self.box.width // 5
        left = [node for x, node in icons if x < whole.x + reach]
        right = [node for x, node in icons if x > whole.right - reach]
        if left and right:
            return right[0] if onward else left[-1]
        # Or the two are side by side, at the heading's end.
        pair = [node for _, node in icons if is_target(node)][-2:]
        return pair[onward] if len(pair) == 2 and pair[1] in right else None


def month_number(year: int, month: int) -> int:
    return year * 12 + month - 1


def calendars(tree: Node) -> Iterator[Calendar]:
    """In a tree that is not pruned."""
    found = list(_months(tree))
    for one in found:
        yield one._replace(beside=tuple(other for other in found if _are_paired(one, other) or _are_paired(other, one)))


def _are_paired(left: Calendar, right: Calendar) -> bool:
    is_level = left.box.y < right.box.center.y < left.box.bottom
    return right.month == left.month + 1 and is_level and 0 <= right.box.x - left.box.right <= 3 * _MARGIN


def _months(tree: Node) -> Iterator[Calendar]:
    nodes = list(_shown(tree))
    numbered = [(at, day) for at, node in enumerate(nodes) if not node.children and (day := _day(node))]
    for start in (index for index, (_, day) in enumerate(numbered) if day == 1):
        days = _run([(nodes[at], day) for at, day in numbered[start : start + 40]])
        boxes = [node.bounds for node in days if node.bounds]
        if len(days) < _SHORTEST_MONTH or not boxes:
            continue
        box, first = functools.reduce(Rect.union, boxes), numbered[start][0]
        above = Rect(box.x - _MARGIN, box.y - _HEAD_HEIGHT, box.width + 2 * _MARGIN, _HEAD_HEIGHT)
        near = nodes[max(0, first - _HEAD_NODES) : first]
        head = [node for node in near if _lies_in(node, above) and not (_day(node) and _is_level(node, box))]
        # A day's label, or that of the cell round it, may spell out the whole date.
        labels = [node for node in tree.path_to(days[0].id)[-3:] if _day(node) == 1]
        month = _month_in([*head, *labels])
        # A name may mean another month in a language that is not known, as Croatian's October does.
        if month is not None and len(days) <= monthrange(month // 12, month % 12 + 1)[1]:
            yield Calendar(month, days, box, head)


def shows(text: str, date: datetime.date) -> bool:
    """Whether a field's text has a date's day and month, in whatever order, and no other year."""
    numbers = [int(digits) for digits in re.findall("[0-9]+", text)] + [month_in(text) or 0]
    years = [int(year) for year in _YEAR.findall(text)]
    has_both = date.month in numbers and numbers.count(date.day) > (date.day == date.month)
    return has_both and (not years or date.year in years)


def _shown(node: Node) -> Iterator[Node]:
    """But for the options and parts of fields."""
    yield node
    for child in () if node.role in FIELDS else node.children:
        yield from _shown(child)


def _lies_in(node: Node, area: Rect) -> bool:
    """A browser may give a run of text the rectangle of all that holds it."""
    box = node.bounds
    return bool(box and (area.overlap(box) if node.role is Role.TEXT else area.holds(box.center)))


def _is_level(node: Node, days: Rect) -> bool:
    """Whether it is in or just above the first week, as the last month's days are. A month's number lies higher."""
    return not node.bounds or not node.name.strip().isdecimal() or days.y - node.bounds.y <= _ICON


def _day(node: Node) -> int | None:
    name = node.name.strip()
    numbers = _DAY.findall(NUMBERED.sub("", name)) if name.isdecimal() or month_in(name) else []
    return int(numbers[0]) if len(numbers) == 1 and node.role not in FIELDS else None


def _run(numbered: Sequence[tuple[Node, int]]) -> list[Node]:
    """The days from the first on. A week's number may come between them."""
    days: list[Node] = []
    for index, (node, day) in enumerate(numbered):
        following = numbered[index + 1][1] if index + 1 < len(numbered) else None
        if day == len(days) + 1 and following != day:
            days.append(node)
        elif following != len(days) + 1:
            break
    return days


def _month_in(nodes: Sequence[Node]) -> int | None:
    """The last words count, which are the nearest to the days. An arrow may name the month that it leads to."""
    plain = (node for node in reversed(nodes) if not any(way.search(node.name.lower()) for way in _WAYS.values()))
    texts = [text for node in plain if (text := node.value or node.name)]
    at = next((index for index, text in enumerate(texts) if _YEAR.search(text)), None)
    if at is None or not (year := _YEAR.search(texts[at])):
        return None
    # The names of weekdays lie further from the year than that of the month does.
    near = [texts[index] for index in sorted(range(len(texts)), key=lambda index: (abs(index - at), -index))]
    months = (month_in(text, short=short) for short in (False, True) for text in near)
    month = next(filter(None, months), None) or _month_as_number(texts[max(0, at - 2) : at + 3])
    return month_number(int(year[0]), month) if month else None


def _month_as_number(texts: Sequence[str]) -> int | None:
    """As in `2031-12` or `12/2031`, whose parts may be elements of their own. `texts` run backwards."""
    found = _YEAR_AND_MONTH.search(" ".join(reversed(texts)))
    return int(found[1] or found[2]) if found else None


def _is_icon(node: Node, box: Rect) -> bool:
    """A name that is no month's or year's is taken to be the label of a picture."""
    says_date = any(month_in(text) or _YEAR.search(text) for text in node.words())
    is_button = is_target(node) and node.role not in FIELDS and node.role is not Role.COLUMNHEADER and not says_date
    return (is_button or (node.role is Role.IMAGE and not node.name)) and max(box.width, box.height) <= _ICON
