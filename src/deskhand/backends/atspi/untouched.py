"""The parts of the last tree that the next walk may take as they are.

A part is a container with all that lies below it. It is untouched if no reply about any of that has changed, and if the
walk comes to it by ancestors that are as they were. Pages are left out, since there an element's meaning depends on its
neighbours. So is whatever holds a table or a long list, whose rows are read apart from the walk.
"""

from collections.abc import Iterable, Mapping

from deskhand.backends.atspi.items import Item
from deskhand.model import Role

# These neither look into their children nor change them.
_PLAIN_PARENTS = frozenset({Role.WINDOW, Role.DIALOG, Role.GROUP, Role.TOOLBAR})
# The hint of a button may come from what is round it.
_BUTTONS = frozenset({Role.BUTTON, Role.TOGGLEBUTTON})


class Untouched:
    def __init__(self, items: Mapping[str, Item], changed: Iterable[Item]) -> None:
        self._old = items
        self._touched: set[Item] = set()
        self._below: dict[Item | None, list[Item]] = {}
        self._as_before: set[Item] = set()
        for item in items.values():
            self._below.setdefault(item.parent, []).append(item)
        for each in (*changed, *(item for item in items.values() if item.in_page or item.ready)):
            at: Item | None = each
            while at and at not in self._touched:
                self._touched.add(at)
                at = at.parent

    def children_of(self, parent: Item) -> dict[str, Item]:
        """By path. The walk must ask this of each item, once it has its `setting`."""
        old = self._old.get(parent.path)
        if not old or old.setting != parent.setting or (parent.parent and parent.parent not in self._as_before):
            return {}
        self._as_before.add(parent)
        # A lone child may be the content that makes its parent a pane that scrolls.
        if parent.role not in _PLAIN_PARENTS or len(parent.paths or ()) < 2:
            return {}
        return {
            child.path: child
            for child in old.children
            if child.built and child not in self._touched and (child.role not in _BUTTONS or child.name)
        }

    def part(self, top: Item) -> list[Item]:
        found = [top]
        for item in found:
            found += self._below.get(item, ())
        return found
