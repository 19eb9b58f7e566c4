"""What the tray and the panel both list, with the changes that each row offers."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from deskhand.guard import audit, decisions, edits, questions, storage
from deskhand.guard.apps import key
from deskhand.guard.decisions import KnownCaller, Standing
from deskhand.guard.edits import Change
from deskhand.guard.pause import Pause
from deskhand.guard.policy import Policy, parse
from deskhand.guard.questions import one_line
from deskhand.guard.rules import own_path
from deskhand.model import DeskhandError

_RECENT = 50
_ACTIONS: dict[Standing, dict[str, Standing | None]] = {
    Standing.WAITING: {questions.DONT_ALLOW: Standing.REFUSED, questions.ALLOW: Standing.ALLOWED},
    Standing.ALLOWED: {"Revoke": Standing.REFUSED},
    Standing.REFUSED: {"Forget": None, questions.ALLOW: Standing.ALLOWED},
    Standing.UNASKED: {questions.DONT_ALLOW: Standing.REFUSED},
}


class Action(NamedTuple):
    """A button or a menu item. Its change is worked out when it is chosen."""

    text: str
    subject: str
    change: Callable[[], Change]

    def apply(self) -> None:
        self.change().apply()
        audit.note_choice("panel", self.subject, self.text)


@dataclass
class Row:
    name: str
    state: str
    changes: Mapping[str, Callable[[], Change]] = field(compare=False)
    detail: str = ""

    @property
    def actions(self) -> list[Action]:
        return [Action(text, self.name, change) for text, change in self.changes.items()]


@dataclass
class Overview:
    paused: bool
    agents: list[Row] = field(default_factory=list)
    apps: list[Row] = field(default_factory=list)
    # Newest first.
    activity: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def switch(self) -> Action:
        return (
            Action("Resume", "", edits.resume)
            if self.paused
            else Action("Pause", "", lambda: Change([], Pause().begin))
        )


def _agent(known: KnownCaller) -> Row:
    changes = {text: partial(edits.standing, known, new) for text, new in _ACTIONS[known.standing].items()}
    return Row(one_line(known.name), known.standing, changes, one_line(f"{known.path} {known.script}", 400))


def _apps(policy: Policy, callers: list[KnownCaller], used: list[str]) -> Iterator[Row]:
    def row(name: str, state: str, **actions: Callable[[list[str]], Change]) -> Row:
        return Row(one_line(name), state, {text: partial(make, [name]) for text, make in actions.items()})

    denied = set(map(key, policy.deny))
    for name in policy.allow:
        if key(name) not in denied:
            yield row(name, "always allowed", Revoke=edits.revoke, Deny=edits.deny)
    for name in policy.deny:
        yield row(name, "denied", Forget=edits.revoke, Allow=edits.allow)
    for known in callers:
        for name in known.denied_apps:
            changes = {"Ask Again": partial(edits.lift_denial, known, name)}
            yield Row(one_line(name), f"denied to {one_line(known.name)}", changes)
    for name in sorted(set(used)):
        if key(name) not in {*denied, *map(key, policy.allow), "deskhand"}:
            yield row(name, "used lately", Deny=edits.deny)


def read() -> Overview:
    overview = Overview(Pause().on)
    try:
        entries = audit.AuditLog().last(_RECENT)[::-1]
        overview.activity = [
            one_line(f"{audit.local_time(entry):%H:%M:%S} {entry['caller']}: {audit.summary(entry)}", 160)
            for entry in entries
        ]
        record = decisions.store().read()
        callers = list(record.callers.values())
        overview.agents = list(map(_agent, callers))
        used = [entry["app"] for entry in entries if entry.get("app") and entry["outcome"] == "ok"]
        policy, withheld = record.in_force(parse(own_path(), storage.content_of(own_path())))
        overview.apps = list(_apps(policy, callers, used))
        if withheld:
            overview.problem = one_line(f"In the policy file, but not agreed to: {'; '.join(withheld)}", 500)
    except (DeskhandError, OSError) as error:
        overview.problem = error_line(error)
    return overview


def error_line(error: Exception) -> str:
    return one_line(f"{error.message}. {error.suggestion}" if isinstance(error, DeskhandError) else str(error), 500)
