"""Which parts of a window or a page change by themselves, and which are known to be still.

A change after a click proves the click only if that part would have stayed as it was. A part is known to be still once
it has gone 5 s on end without any change, since a log, a counter or a countdown never does. An agent's pauses show that
for free. Where there was no such span yet, as in a script that has just begun, the engine watches on after the change.
A change between actions undoes this knowledge, and if it comes again and again, a longer span is needed.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# A change in the very moment of the input needs a shorter span, since a timer seldom fires just then.
_STILL_SECONDS, _STILL_SECONDS_IF_PROMPT = 5.0, 3.0
# A part that keeps changing needs this many of its longest gaps, or a minute.
_GAPS, _MAX_STILL_SECONDS = 3, 60.0
# A change so soon after an action may be its late answer, or its undoing.
_LATE_SECONDS = 4.0
# Changes that lie closer together are one. So are an action and the events that trail it.
SAME_CHANGE_SECONDS = 0.25
_KEPT_CHANGES, _KEPT_PARTS = 6, 5000


class Seen(NamedTuple):
    """One change."""

    parts: frozenset[str]
    # Since when those parts have been watched.
    known_since: float
    when: float
    # How much earlier it may have happened, if only a read has shown it.
    leeway: float = 0.0
    # The element that came or changed.
    element: str = ""
    # Whether an element has gone that came later than its container.
    is_newcomer: bool = False
    # For a change that the app would not have announced: when that spot, and when most of the window, was last drawn
    # between two actions. The same change may have happened then.
    spot_drawn: float = -math.inf
    window_drawn: float = -math.inf


@dataclass(slots=True)
class _Part:
    last_change: float
    # Since it last changed between actions.
    longest_still: float = 0.0
    # Whether each of its changes came in the very moment of an input.
    only_prompt: bool = True
    # When it changed with no action that could explain it.
    ticks: list[float] = field(default_factory=list)

    def wait_needed(self, prompt: bool) -> float:
        gap = max((later - earlier for earlier, later in itertools.pairwise(self.ticks)), default=0.0)
        least = _STILL_SECONDS_IF_PROMPT if prompt and self.only_prompt else _STILL_SECONDS
        needed = min(max(least, _GAPS * gap), _MAX_STILL_SECONDS)
        left = 0.0 if self.longest_still >= needed else max(0.0, self.last_change + needed - time.monotonic())
        return math.inf if left and len(self.ticks) > 2 else left


class Stillness:
    """All times are on the monotonic clock."""

    def __init__(self) -> None:
        # Only those that have changed, the least recent first.
        self._parts: dict[str, _Part] = {}
        self._action = -math.inf, -math.inf
        self._was_answered = True

    def action_ended(self, began: float, *, answered: bool) -> None:
        self._action, self._was_answered = (began, time.monotonic()), answered

    @property
    def awaits_answer(self) -> bool:
        """Whether the last action's answer may still come."""
        return not self._was_answered and time.monotonic() - self._action[1] < _LATE_SECONDS

    def changed_in_action(self, change: Seen, *, prompt: bool = False) -> None:
        for part in self._take(change):
            part.only_prompt &= prompt
            since = max(part.last_change, change.spot_drawn, -math.inf if part.only_prompt else change.window_drawn)
            part.longest_still = max(part.longest_still, change.when - change.leeway - since)
            part.last_change = change.when

    def changed_by_itself(self, change: Seen) -> None:
        began, ended = self._action
        for part in self._take(change):
            is_late = change.when - ended < _LATE_SECONDS and (
                not self._was_answered or began <= part.last_change <= ended
            )
            ticks = [each for each in part.ticks[-_KEPT_CHANGES:] if change.when - each < _MAX_STILL_SECONDS]
            is_tick = not is_late and (not ticks or change.when - ticks[-1] > SAME_CHANGE_SECONDS)
            part.ticks, part.only_prompt = ticks + [change.when] * is_tick, False
            part.longest_still, part.last_change = 0.0, change.when

    def moves(self, parts: Iterable[str]) -> bool:
        return any((part := self._parts.get(name)) and part.ticks and part.wait_needed(True) for name in parts)

    def wait_needed(self, parts: Iterable[str], *, prompt: bool) -> float:
        """How much longer they must stay as they are, for their change to count. Infinite for a ticker."""
        return max(part.wait_needed(prompt) if (part := self._parts.get(name)) else math.inf for name in parts)

    def _take(self, change: Seen) -> list[_Part]:
        for name in change.parts:
            part = self._parts[name] = self._parts.pop(name, _Part(change.known_since))
            # An element that went and came back was not still while it was away.
            part.last_change = max(part.last_change, change.known_since)
        while len(self._parts) > _KEPT_PARTS:
            del self._parts[next(iter(self._parts))]
        return [self._parts[name] for name in change.parts]


class _Candidate(NamedTuple):
    prompt: bool
    # What else changed in the same read.
    beside: frozenset[str]
    elements: set[str]


class Attribution:
    """Decides, over successive reads after one action, whether a part that was still has changed."""

    def __init__(self, stillness: Stillness, watch_seconds: float) -> None:
        self._stillness = stillness
        self.began = time.monotonic()
        self._watch_seconds = watch_seconds
        # The changes that came in time, by their parts. None: it has changed again since, and so does not count.
        self._candidates: dict[frozenset[str], _Candidate | None] = {}
        self.longest = watch_seconds + _STILL_SECONDS + 0.5
        # Set once there is no use in watching any longer.
        self.is_over = False
        # The parts whose change has proved the action.
        self.proof = frozenset[str]()

    @property
    def saw_change(self) -> bool:
        """Also one that was undone since."""
        return bool(self._candidates)

    def drop_gone(self, exists: Callable[[str], bool]) -> None:
        """A part that has gone never changes again, which must not pass for being still."""
        self._candidates |= {parts: None for parts in self._candidates if not all(map(exists, parts))}

    def drop_proof(self) -> None:
        self._candidates[self.proof], self.proof = None, frozenset()

    def is_proved(self, new: list[Seen], time_left: float, *, prompt: bool) -> bool:
        """`new` is what changed since the last read, and `prompt` whether that was in the moment of the input."""
        elapsed, stillness = time.monotonic() - self.began, self._stillness
        together = frozenset[str]().union(*(each.parts for each in new))
        for each in new:
            if elapsed > self._watch_seconds and self._candidates:
                stillness.changed_by_itself(each)
                # A log's first line is a new element, and its second a change in that element.
                sources = [parts for parts, it in self._candidates.items() if it and each.element in it.elements]
                self._candidates |= dict.fromkeys([each.parts, *sources])
                continue
            candidate = self._candidates.setdefault(each.parts, _Candidate(prompt, together, set()))
            stillness.changed_in_action(each, prompt=bool(candidate and candidate.prompt))
            if candidate and each.element:
                candidate.elements.add(each.element)
        waits = {
            parts: stillness.wait_needed(parts, prompt=candidate.prompt)
            for parts, candidate in self._candidates.items()
            # What comes late and together with a ticker's change may be that ticker's, as when a countdown ends.
            if candidate and (candidate.prompt or not stillness.moves(candidate.beside))
        }
        wait = min(waits.values(), default=math.inf)
        if not wait and not self.proof:
            self.proof = min(waits, key=waits.__getitem__)
        self.is_over = elapsed > self._watch_seconds and wait >= min(self.longest - elapsed, time_left)
        return not wait
