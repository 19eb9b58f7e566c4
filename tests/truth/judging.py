"""Holds each reply against the app's log."""

import json
from collections import Counter
from dataclasses import dataclass, field

from tests.truth.scenes import Action, Scene

IN_USE = 5
PROMPT = 1
# A reply cannot know what happened in its last moments, and an effect must last a while to count as shown.
_MOMENT = 0.5
# LibreOffice tells of a changed control through another process, so its log may trail the screen.
_LOG_DELAY = 0.25

ELSEWHERE = "landed on another element"
FALSE_IN_USE = "falsely confirmed in a window in use"
FALSE_AT_FIRST = "falsely confirmed at first contact"
MISSED = "no_change for an effect within 1 s"
CAUTIOUS = "not confirmed in a still window"
ERROR = "error"


@dataclass
class Trial:
    scene: Scene
    action: Action
    # The seconds since the first call on this window.
    age: float
    began: float
    replied: float
    reply: dict
    # The app's log, from this call to the next action.
    events: list = field(default_factory=list)

    def _logged(self, name):
        return [event for event in self.events if event["event"] == name]

    def _hits(self):
        return [hit for hit in self._logged("hit") if hit["id"] == self.action.id]

    def _shown(self):
        """When the effect came, and when it was undone. Infinity is never."""
        action, hits, never = self.action, self._hits(), float("inf")
        effects = [effect["at"] for effect in self._logged("effect")]
        if not hits or action.id == "Locked":
            return never, never
        if action.command == "type":
            return next((hit["at"] for hit in hits if action.text in hit["value"]), never), never
        if action.command == "set-value":
            return next((hit["at"] for hit in hits if action.text == hit["value"]), never), never
        if action.command in ("check", "toggle"):
            effects.insert(0, hits[0]["at"])
        came, undone, *_ = *effects, never, never
        return came, undone

    def tally(self):
        """What this trial counts towards: the misses, and the totals that they are shares of."""
        action, effect, hits = self.action, self.reply.get("effect"), self._hits()
        counts = Counter(actions=1)
        counts[ELSEWHERE] = any(hit["id"] != action.id or hit.get("covered") for hit in self._logged("hit"))
        # Refusing is the right answer for a covered button, and a check that did not hold has failed.
        counts[ERROR] = effect is None and action.scenario != "under a layer" and action.command != "check"
        if action.command == "hover":
            return counts
        came, undone = self._shown()
        prompt = bool(hits) and came - hits[0]["at"] <= PROMPT and undone - came >= _MOMENT
        # "Copied" that has gone again still shows that the click worked. A box that is off again is not checked.
        reverted = action.command == "check" and undone < self.replied - _MOMENT
        untrue = came > self.replied + _LOG_DELAY * (action.command != "click") or reverted
        false = FALSE_IN_USE if self.age >= IN_USE else FALSE_AT_FIRST
        counts[false, "of"] = untrue
        counts[false] = untrue and effect == "confirmed"
        counts[MISSED, "of"] = prompt and not reverted
        counts[MISSED] = prompt and not reverted and effect == "no_change"
        if prompt and undone > self.replied and not self.scene.tickers:
            counts[CAUTIOUS, "of"] = 1
            counts[CAUTIOUS] = effect != "confirmed"
        return counts

    def misses(self):
        return [name for name, count in self.tally().items() if count and isinstance(name, str) and name != "actions"]

    def __str__(self):
        action, reply = self.action, dict(self.reply)
        log = reply.pop("log", [])
        events = [event for event in self.events if event["event"] != "tick" or event["at"] <= self.replied]
        lines = [
            f"{'; '.join(self.misses())}: {action.scenario}, in {self.scene}",
            f"{action.command} {action.target or action.id} {action.text}{'--raw' * action.raw}",
            f"sent {self.age:.2f} s after the first call on the window, answered in {self.replied - self.began:.2f} s",
            f"reply: {json.dumps(reply, ensure_ascii=False)}",
            *(f"deskhand: {line}" for line in log),
        ]
        for event in events:
            facts = (str(value) for name, value in event.items() if name not in ("at", "covered") and value is not None)
            lines.append(
                f"app: {event['at'] - self.began:+.3f} {' '.join(facts)}{' covered' * event.get('covered', 0)}"
            )
        return "\n    ".join(lines)


def total(trials):
    counts = Counter()
    for trial in trials:
        counts.update({name: int(count) for name, count in trial.tally().items()})
    return counts


def missed_goals(counts):
    missed = [f"{counts[name]} {name}" for name in (ELSEWHERE, FALSE_IN_USE, MISSED) if counts[name]]
    if counts[FALSE_AT_FIRST] and counts[FALSE_AT_FIRST] >= 0.01 * counts[FALSE_AT_FIRST, "of"]:
        missed.append(f"{counts[FALSE_AT_FIRST]} of {counts[FALSE_AT_FIRST, 'of']} {FALSE_AT_FIRST}")
    if counts[CAUTIOUS] > 0.05 * counts[CAUTIOUS, "of"]:
        missed.append(f"{counts[CAUTIOUS]} of {counts[CAUTIOUS, 'of']} {CAUTIOUS}")
    # An action that fails meets every other goal.
    if counts[ERROR] > 0.02 * counts["actions"]:
        missed.append(f"{counts[ERROR]} of {counts['actions']} actions ended in an error")
    return missed
