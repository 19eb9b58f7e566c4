"""Feeding a window's `Stillness` from the reads of its tree and from the app's events."""

import time
from collections.abc import Callable, Iterable

from deskhand.engine.stillness import SAME_CHANGE_SECONDS, Seen, Stillness
from deskhand.engine.view import View
from deskhand.model import Rect
from deskhand.model.changes import Change, element_of, parts_at
from deskhand.model.roles import COLLECTIONS


class History:
    def __init__(self) -> None:
        self.stillness = Stillness()
        self._view: View | None = None
        self._read_at = 0.0
        self._first_seen: dict[str, float] = {}

    @property
    def latest(self) -> View | None:
        return self._view

    def advance(self, view: View) -> list[tuple[Change, Seen]]:
        """Take the next view, and give what has changed since the last."""
        earlier, now, self._view = self._view, time.monotonic(), view
        if view is earlier:
            return []
        leeway, self._read_at = now - self._read_at, now
        if earlier and view.tree == earlier.tree:
            return []
        known = self._first_seen
        self._first_seen = {
            node.id: known.get(node.id, now) for tree in (view.whole, view.tree) for node in tree.walk()
        }
        found = []
        for change in view.changes_since(earlier) if earlier else []:
            seen = self._seen(change.parts, now)._replace(leeway=leeway, element=change.now.id if change.now else "")
            came = known.get(change.was.id, now) if change.was and not change.now else 0.0
            found.append((change, seen._replace(is_newcomer=came > seen.known_since)))
        return found

    def acted(self, view: View) -> None:
        """Take a view whose changes may be an action's doing."""
        for _, seen in self.advance(view):
            self.stillness.changed_in_action(seen)

    def idled(self, view: View, events_since: Callable[[float], Iterable[tuple[float, str]]]) -> None:
        """Take a view that no action led to.

        The app's events show what two reads cannot: when and how often a part changed, and what came and went.
        """
        parts: dict[str, frozenset[str]] = {}
        for when, element in events_since(self._read_at + SAME_CHANGE_SECONDS) if self._view else ():
            if self._view and element in self._first_seen:
                parts[element] = parts.get(element) or parts_at(self._view.whole, element)
                self.stillness.changed_by_itself(self._seen(parts[element], when))
        announced = frozenset[str]().union(*parts.values())
        for _, seen in self.advance(view):
            self.stillness.changed_by_itself(seen._replace(parts=seen.parts - announced))

    def lists_were_drawn(self, repaints_since: Callable[[float], Iterable[tuple[float, Rect]]]) -> None:
        """Where rows come and go with no event, a repaint inside their list is the only sign between two reads."""
        repaints = list(repaints_since(self._read_at + SAME_CHANGE_SECONDS)) if self._view else []
        for node in self._view.whole.walk() if self._view and repaints else ():
            box = node.bounds if node.role in COLLECTIONS else None
            if times := [when for when, area in repaints if box.overlap(area) == area] if box else []:
                self.stillness.may_have_changed(self._seen(frozenset({node.id}), max(times)))

    def has(self, part: str) -> bool:
        return element_of(part) in self._first_seen

    def _seen(self, parts: frozenset[str], when: float) -> Seen:
        return Seen(parts, max(self._first_seen.get(element_of(each), when) for each in parts), when)
