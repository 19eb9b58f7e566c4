"""Refs: short names for elements, which are never given to another element in the same session."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from deskhand.model import Node, Role
from deskhand.model.node import Key
from deskhand.model.selector import ref_letter

_MAX_REFS = 100_000
# The count is saved once for this many refs, rounded up, so that a new host starts past all that were given out.
_BLOCK = 100


class RefTarget(NamedTuple):
    window: str
    # The element as it was when last seen, without its children.
    node: Node


class Refs:
    def __init__(self, counter: Path) -> None:
        self._counter = counter
        saved = counter.read_text() if counter.exists() else ""
        self._last = self._saved = self.inherited = int(saved) if saved.isdigit() else 0
        self._numbers: dict[tuple[str, Key], int] = {}
        self._targets: dict[int, RefTarget] = {}
        # The latest of each control in a toolbar, by its window, its toolbar's name, its role and its name.
        self._in_toolbars: dict[tuple[str, str, Role, str], Key] = {}
        # How many were forgotten to make room.
        self.dropped = 0

    def __len__(self) -> int:
        return len(self._targets)

    def name(self, window: str, node: Node) -> str:
        number = self._numbers.get((window, node.key))
        if number is None:
            number = self._numbers[window, node.key] = self._next()
        self._targets[number] = RefTarget(window, node._replace(children=()) if node.children else node)
        return f"@{ref_letter(node)}{number}"

    def keep_steady(self, window: str, tree: Node) -> None:
        """An app builds its toolbars anew as the selection changes. Their controls keep their refs.

        Nothing else does: a Next or a Delete that takes the place of another may mean something else.
        """
        for place, node in _toolbar_controls(tree).items():
            earlier, self._in_toolbars[window, *place] = self._in_toolbars.get((window, *place)), node.key
            if earlier and earlier != node.key and not tree.path_to(earlier[0]):  # or it has only been renamed
                self.pass_on(window, earlier, node)

    def pass_on(self, window: str, old: Key, new: Node) -> None:
        """Give an element the ref of the one in whose place it was built."""
        if (window, old) in self._numbers and (window, new.key) not in self._numbers:
            number = self._numbers[window, new.key] = self._numbers.pop((window, old))
            self._targets[number] = RefTarget(window, new._replace(children=()))

    def get(self, number: int) -> RefTarget | None:
        return self._targets.get(number)

    def nodes_in(self, window: str) -> list[Node]:
        return [target.node for target in self._targets.values() if target.window == window]

    def was_given(self, number: int) -> bool:
        return 0 < number <= self._last

    def _next(self) -> int:
        if len(self._targets) >= _MAX_REFS:
            for number in list(self._targets)[: _MAX_REFS // 2]:
                oldest = self._targets.pop(number)
                del self._numbers[oldest.window, oldest.node.key]
                self.dropped += 1
        self.reserve()
        self._last += 1
        return self._last

    def reserve(self) -> None:
        """Save the counter ahead. That fails on a full disk, so an action calls this before it sends anything."""
        if self._last >= self._saved:
            self._counter.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # In place and in one write. The number only grows, so nothing of the old one is left.
            with open(os.open(self._counter, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=0) as file:
                file.write(b"%d" % (self._saved + _BLOCK))
            self._saved += _BLOCK


def _toolbar_controls(tree: Node) -> dict[tuple[str, Role, str], Node]:
    """Those that their names tell from all others."""
    found = [((bar.name, node.role, node.name), node) for bar in _toolbars(tree) for node in bar.children if node.name]
    counts = Counter(place for place, _ in found)
    return {place: node for place, node in found if counts[place] == 1}


def _toolbars(node: Node) -> Iterator[Node]:
    """The window's own. One in a tab or in a page belongs to what shows there."""
    for child in node.children:
        if child.role is Role.TOOLBAR and child.name:
            yield child
        elif child.role is Role.GROUP:
            yield from _toolbars(child)
