"""A browser's tab and its page as values, and as lines for the agent."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from deskhand.model.text import printable, quote, shorten

# Characters of a tab's id to print. Any prefix names the tab.
_SHORT_ID = 8
TAB_PREFIX = "t-"
# No CSS selector ends like this, since an id cannot start with a digit.
_NTH = re.compile(r"(.*\S)\s+#([1-9]\d{0,5})", re.DOTALL)


def window_id(tab: str) -> str:
    return TAB_PREFIX + tab[:_SHORT_ID]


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
