"""Feeding a window's `Stillness` from the reads of its tree and from the app's events."""

import math
import time
from collections.abc import Callable, Iterable

from deskhand.engine.stillness import SAME_CHANGE_SECONDS, Seen, Stillness
from deskhand.engine.view import View
from deskhand.model import Rect
from deskhand.model.changes import Change, element_of, parts_at

_KEPT_AREAS, _KEPT_ELEMENTS = 64, 2000


class History:
    def __init__(self) -> None:
        self.stillness = Stillness()
        self._view: View | None = None
        self.read_at = 0.0
        self._first_seen: dict[str, float] = {}
        # When each area was last drawn between two actions, the least recent first.
        self._drawn: dict[Rect, float] = {}
        # When each element last sent an event between two actions, whether or not a read has shown that element.
        self._announced: dict[str, float] = {}

    @property
    def latest(self) -> View | None:
        return self._view

    def advance(self, view: View) -> list[tuple[Change, Seen]]:
        """Take the next view, and give what has changed since the last."""
        earlier, now, self._view = self._view, time.monotonic(), view
        if view is earlier:
            return []
        leeway, self.read_at = now - self.read_at, now
        if earlier and view.tree == earlier.tree:
            return []
        known = self._first_seen
        self._first_seen = {
            node.id: known.get(node.id, now) for tree in (view.whole, view.tree) for node in tree.walk()
        }
        # What is hidden and shown again announces that itself, and its container says nothing.
        came_or_went = known.keys() ^ self._first_seen.keys()
        blinked = max((self._announced.get(each, -math.inf) for each in came_or_went), default=-math.inf)
        found = []
        for change in view.changes_since(earlier) if earlier else []:
            seen = self._seen(change.parts, now)._replace(leeway=leeway, element=change.now.id if change.now else "")
            came = known.get(change.was.id, now) if change.was and not change.now else 0.0
            seen = seen._replace(is_newcomer=came > seen.known_since)
            seen = seen if change.was and change.now else seen._replace(spot_drawn=blinked)
            found.append((change, self._with_repaints(seen, change, view.window.bounds)))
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
        for when, element in events_since(self.read_at + SAME_CHANGE_SECONDS) if self._view else ():
            self._announced.pop(element, None)
            self._announced[element] = when
            if self._view and element in self._first_seen:
                parts[element] = parts.get(element) or parts_at(self._view.whole, element)
                self.stillness.changed_by_itself(self._seen(parts[element], when))
        self._announced = dict(list(self._announced.items())[-_KEPT_ELEMENTS:])
        announced = frozenset[str]().union(*parts.values())
        for _, seen in self.advance(view):
            self.stillness.changed_by_itself(seen._replace(parts=seen.parts - announced))

    def was_drawn(self, repaints_since: Callable[[float], Iterable[tuple[float, Rect]]]) -> None:
        """Where elements come and go with no event, a repaint is the only sign of that between two reads."""
        for when, area in repaints_since(self.read_at + SAME_CHANGE_SECONDS) if self._view else ():
            self._drawn.pop(area, None)
            self._drawn[area] = when
        self._drawn = dict(list(self._drawn.items())[-_KEPT_AREAS:])

    def _with_repaints(self, seen: Seen, change: Change, window: Rect) -> Seen:
        node = change.now or change.was
        is_announced = change.was and change.now and len(change.parts) == 1
        if is_announced or not node or not node.bounds:
            return seen
        for area, when in self._drawn.items():
            if 2 * area.width * area.height > window.width * window.height:
                seen = seen._replace(window_drawn=when)
            elif area.overlap(node.bounds):
                seen = seen._replace(spot_drawn=max(when, seen.spot_drawn))
        return seen

    def has(self, part: str) -> bool:
        return element_of(part) in self._first_seen

    def _seen(self, parts: frozenset[str], when: float) -> Seen:
        return Seen(parts, max(self._first_seen.get(element_of(each), when) for each in parts), when)
