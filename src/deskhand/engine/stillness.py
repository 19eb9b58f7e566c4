"""Which parts of a window or a page change by themselves, and which are known to be still.

A change after a click proves the click only if that part would have stayed as it was. A part is known to be still once
it has gone 5 s on end without any change, since a log, a counter or a countdown never does. An agent's pauses show that
for free. Where there was no such span yet, as in a script that has just begun, the engine watches on after the change.
A change between actions undoes this knowledge, and if it comes again and again, a longer span is needed.
"""

import itertools
import math
import time
from collections.abc import Iterable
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


@dataclass(slots=True)
class _Part:
    last_change: float
    # Since it last changed between actions.
    longest_still: float = 0.0
    has_moved: bool = False
    # When it did so with no action that could explain it.
    ticks: list[float] = field(default_factory=list)

    def wait_needed(self, prompt: bool) -> float:
        gap = max((later - earlier for earlier, later in itertools.pairwise(self.ticks)), default=0.0)
        least = _STILL_SECONDS_IF_PROMPT if prompt and not self.has_moved else _STILL_SECONDS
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

    def changed_in_action(self, change: Seen) -> None:
        for part in self._take(change):
            part.longest_still = max(part.longest_still, change.when - part.last_change)
            part.last_change = change.when

    def changed_by_itself(self, change: Seen) -> None:
        began, ended = self._action
        for part in self._take(change):
            is_late = change.when - ended < _LATE_SECONDS and (
                not self._was_answered or began <= part.last_change <= ended
            )
            ticks = [each for each in part.ticks[-_KEPT_CHANGES:] if change.when - each < _MAX_STILL_SECONDS]
            is_tick = not is_late and (not ticks or change.when - ticks[-1] > SAME_CHANGE_SECONDS)
            part.ticks, part.has_moved = ticks + [change.when] * is_tick, True
            part.longest_still, part.last_change = 0.0, change.when

    def moves(self, parts: Iterable[str]) -> bool:
        return any((part := self._parts.get(name)) and part.ticks and part.wait_needed(True) for name in parts)

    def wait_needed(self, parts: Iterable[str], *, prompt: bool) -> float:
        """How much longer they must stay as they are, for their change to count. Infinite for a ticker."""
        return max(part.wait_needed(prompt) if (part := self._parts.get(name)) else math.inf for name in parts)

    def _take(self, change: Seen) -> list[_Part]:
        for name in change.parts:
            self._parts[name] = self._parts.pop(name, _Part(change.known_since))
        while len(self._parts) > _KEPT_PARTS:
            del self._parts[next(iter(self._parts))]
        return [self._parts[name] for name in change.parts]


class _Candidate(NamedTuple):
    prompt: bool
    # What else changed in the same read.
    beside: frozenset[str]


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

    @property
    def saw_change(self) -> bool:
        """Also one that was undone since."""
        return bool(self._candidates)

    def is_proved(self, new: list[Seen], time_left: float, *, prompt: bool) -> bool:
        """`new` is what changed since the last read, and `prompt` whether that was in the moment of the input."""
        elapsed, stillness = time.monotonic() - self.began, self._stillness
        together = frozenset[str]().union(*(each.parts for each in new))
        for each in new:
            if elapsed > self._watch_seconds and self._candidates:
                stillness.changed_by_itself(each)
                self._candidates[each.parts] = None
            else:
                stillness.changed_in_action(each)
                self._candidates.setdefault(each.parts, _Candidate(prompt, together))
        wait = min(
            (
                stillness.wait_needed(parts, prompt=candidate.prompt)
                for parts, candidate in self._candidates.items()
                # What comes late and together with a ticker's change may be that ticker's, as when a countdown ends.
                if candidate and (candidate.prompt or not stillness.moves(candidate.beside))
            ),
            default=math.inf,
        )
        self.is_over = elapsed > self._watch_seconds and wait >= min(self.longest - elapsed, time_left)
        return not wait
