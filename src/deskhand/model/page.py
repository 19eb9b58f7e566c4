"""A browser's tab and its page as values, and as lines for the agent."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from deskhand.model.diff import unmatched
from deskhand.model.text import count, printable, quote, shorten

# Characters of a tab's id to print. Any prefix names the tab.
_SHORT_ID = 8
_LONGEST_CHANGES = 4000
# No CSS selector ends like this, since an id cannot start with a digit.
_NTH = re.compile(r"(.*\S)\s+#([1-9]\d{0,5})", re.DOTALL)


class TabInfo(NamedTuple):
    id: str
    # Both are None where the policy blocks the page.
    title: str | None
    url: str | None

    def __str__(self) -> str:
        if self.url is None:
            return f"tab {self.id[:_SHORT_ID]} (blocked)"
        return f"tab {self.id[:_SHORT_ID]} {quote(shorten(self.title or '', 200))} url={quote(shorten(self.url, 300))}"


class Dialog(NamedTuple):
    """An alert, a confirm, a prompt, or the question before a page is left."""

    kind: str
    message: str
    url: str
    offered: str = ""

    def __str__(self) -> str:
        message = "Leave this page? Changes may be lost." if self.kind == "beforeunload" else self.message
        return f"dialog {quote(shorten(message, 1000))} ({self.kind})"

    @property
    def answers(self) -> str:
        others = [
            *["browser click Cancel"] * (self.kind != "alert"),
            *["browser type OK TEXT"] * (self.kind == "prompt"),
        ]
        return ", or ".join(["browser click OK", *others])


@dataclass(frozen=True, slots=True)
class Control:
    role: str
    name: str
    value: str | None
    states: tuple[str, ...]
    selector: str
    # Which of the selector's matches it is, where there are several.
    nth: int | None = None

    @classmethod
    def of(cls, facts: dict[str, Any], nth: int | None = None) -> "Control":
        return cls(facts["role"], facts["name"], facts["value"], tuple(facts["states"]), facts["selector"], nth)

    @property
    def target(self) -> str:
        return f"{self.selector} #{self.nth}" if self.nth else self.selector

    @property
    def label(self) -> str:
        return f"{self.role} {quote(shorten(self.name, 200))}" if self.name else self.role

    def __str__(self) -> str:
        value = f" value={quote(shorten(self.value, 300))}" if self.value else ""
        states = f" ({', '.join(self.states)})" if self.states else ""
        place = f" at {printable(shorten(self.target, 300))}" * (self.target != self.label)
        return f"{self.label}{value}{states}{place}"


# A line of text, or a control.
Item = str | Control


def split_nth(selector: str) -> tuple[str, int | None]:
    found = _NTH.fullmatch(selector.strip())
    return (found[1], int(found[2])) if found else (selector, None)


def without_repeats(items: Sequence[Item]) -> list[Item]:
    """Without the lines that hold nothing but the names of the controls that follow them."""
    kept: list[Item] = []
    for index, item in enumerate(items):
        if isinstance(item, str):
            following = itertools.takewhile(lambda each: isinstance(each, Control), items[index + 1 : index + 20])
            names = "".join(each.name for each in following if isinstance(each, Control))
            if len(item) <= 200 and "".join(item.split()) == "".join(names.split()):
                continue
        kept.append(item)
    return kept


def line(item: Item) -> str:
    return f"text {quote(item)}" if isinstance(item, str) else str(item)


def _without_nth(item: Item) -> Item:
    return item if isinstance(item, str) else replace(item, nth=None)


def diff(before: Sequence[Item], after: Sequence[Item]) -> list[str]:
    before, after = without_repeats(before), without_repeats(after)
    gone, new = unmatched(before, after, _without_nth), unmatched(after, before, _without_nth)
    old_places, new_places = ({each.target for each in side if isinstance(each, Control)} for side in (gone, new))

    def stays(item: Item) -> bool:
        return isinstance(item, Control) and item.target in old_places and item.target in new_places

    lines = [f"{'~' if stays(item) else '+'} {_short_line(item)}" for item in new]
    lines += [f"- {_short_line(_without_nth(item))}" for item in gone if not stays(item)]
    room = list(itertools.takewhile(lambda size: size <= _LONGEST_CHANGES, itertools.accumulate(map(len, lines))))
    rest = len(lines) - len(room)
    return lines[: len(room)] + [f"... {count(rest, 'more line')}: browser text"] * bool(rest)


def _short_line(item: Item) -> str:
    return line(shorten(item, 500) if isinstance(item, str) else item)
