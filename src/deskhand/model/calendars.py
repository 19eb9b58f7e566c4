"""Reading the month that a date picker shows, from what any of them has: days in order, below a month and a year."""

import datetime
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.model.dates import MONTHS
from deskhand.model.geometry import Rect
from deskhand.model.node import Node
from deskhand.model.prune import is_target
from deskhand.model.roles import FIELDS, Role, State

_SHORTEST_MONTH = 28
# How far the heading may lie from the first day, in the tree and on the screen.
_HEAD_NODES, _HEAD_HEIGHT, _MARGIN, _ICON = 90, 140, 40, 48
_MONTH = re.compile(rf"\b(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)})\b", re.IGNORECASE)
_YEAR = re.compile(r"\b[12][0-9]{3}\b")
_DAY = re.compile(r"\b([0-9]{1,2})(?:st|nd|rd|th)?\b")
_WAYS = {False: re.compile(r"\bprev(?:ious)?\b|^[<«\u2039←]$"), True: re.compile(r"\bnext\b|^[>»\u203a→]$")}


class Calendar(NamedTuple):
    # Counted from January of the year 0.
    month: int
    days: list[Node]
    box: Rect
    # What lies above the days.
    head: list[Node]

    def arrow(self, *, onward: bool) -> Node | None:
        """What turns to the next month or to the one before. With no name, it is the icon at that end."""
        usable = [node for node in self.head if State.DISABLED not in node.states]
        for node in usable:
            said = f"{node.name} {node.hint}".strip().lower()
            if _WAYS[onward].search(said) and "year" not in said:
                return node
        icons = [(node.bounds.center.x, node) for node in usable if node.bounds and _is_icon(node, node.bounds)]
        reach = self.box.width // 5
        left = [node for x, node in icons if x < self.box.x + reach]
        right = [node for x, node in icons if x > self.box.right - reach]
        return (right[0] if onward else left[-1]) if left and right else None


def month_number(year: int, month: int) -> int:
    return year * 12 + month - 1


def calendars(tree: Node) -> Iterator[Calendar]:
    """In a tree that is not pruned. Only English names of months are known."""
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
        head = [node for node in near if _lies_in(node, above) and not _day(node)]
        # A day's label, or that of the cell round it, may spell out the whole date.
        labels = [node for node in tree.path_to(days[0].id)[-3:] if _day(node) == 1]
        if (month := _month_in([*head, *labels])) is not None:
            yield Calendar(month, days, box, head)


def shows(text: str, date: datetime.date) -> bool:
    """Whether a field's text has a date's day and month, in whatever order, and no other year."""
    numbers = [int(digits) for digits in re.findall("[0-9]+", text)] + [_month_of(text) or 0]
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


def _day(node: Node) -> int | None:
    name = node.name.strip()
    numbers = _DAY.findall(name) if name.isdecimal() or _MONTH.search(name) else []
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


def _month_of(text: str) -> int | None:
    found = _MONTH.search(text)
    return [name[:3] for name in MONTHS].index(found[0][:3].title()) + 1 if found else None


def _month_in(nodes: Sequence[Node]) -> int | None:
    """The last words count, which are the nearest to the days. An arrow may name the month that it leads to."""
    plain = (node for node in reversed(nodes) if not any(way.search(node.name.lower()) for way in _WAYS.values()))
    texts = [node.value or node.name for node in plain]
    month = next(filter(None, map(_month_of, texts)), None)
    year = next(filter(None, map(_YEAR.search, texts)), None)
    return month_number(int(year[0]), month) if month and year else None


def _is_icon(node: Node, box: Rect) -> bool:
    return (node.role is Role.IMAGE or is_target(node)) and not node.words() and max(box.width, box.height) <= _ICON
