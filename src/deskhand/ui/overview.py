"""What the tray and the panel both list, with the changes that each row offers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from deskhand.guard import audit, decisions, edits, questions, storage
from deskhand.guard.apps import key
from deskhand.guard.decisions import KnownCaller, Standing
from deskhand.guard.edits import Change
from deskhand.guard.pause import Pause
from deskhand.guard.policy import Policy, parse
from deskhand.guard.questions import one_line
from deskhand.guard.rules import own_path
from deskhand.model.errors import DeskhandError

MakeChange = Callable[[], Change]
_RECENT = 50
_ACTIONS: dict[Standing, dict[str, Standing | None]] = {
    Standing.WAITING: {questions.DONT_ALLOW: Standing.REFUSED, questions.ALLOW: Standing.ALLOWED},
    Standing.ALLOWED: {"Revoke": Standing.REFUSED},
    Standing.REFUSED: {"Forget": None, questions.ALLOW: Standing.ALLOWED},
    Standing.UNASKED: {questions.DONT_ALLOW: Standing.REFUSED},
}


@dataclass(frozen=True)
class Row:
    name: str
    state: str
    detail: str = ""
    actions: dict[str, MakeChange] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        self.actions.update({text: _logged(self.name, text, make) for text, make in self.actions.items()})


def _logged(subject: str, choice: str, make: MakeChange) -> MakeChange:
    def logging() -> Change:
        change = make()

        def apply() -> None:
            change.apply()
            audit.note_choice("panel", subject, choice)

        return change._replace(apply=apply)

    return logging


@dataclass
class Overview:
    paused: bool
    agents: list[Row] = field(default_factory=list)
    apps: list[Row] = field(default_factory=list)
    # Newest first.
    activity: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def switch(self) -> tuple[str, MakeChange]:
        text, make = ("Resume", edits.resume) if self.paused else ("Pause", lambda: Change([], Pause().begin))
        return text, _logged("", text, make)


def _agent(known: KnownCaller) -> Row:
    actions: dict[str, MakeChange] = {
        name: partial(edits.standing, known, new) for name, new in _ACTIONS[known.standing].items()
    }
    return Row(one_line(known.name), known.standing, one_line(f"{known.path} {known.script}", 400), actions)


def _policy() -> tuple[Policy, list[str]]:
    return decisions.store().read().in_force(parse(own_path(), storage.content_of(own_path())))


def _apps(callers: list[KnownCaller], used: list[str]) -> Iterator[Row]:
    def row(name: str, state: str, **actions: Callable[[list[str]], Change]) -> Row:
        return Row(one_line(name), state, actions={text: partial(make, [name]) for text, make in actions.items()})

    policy, _ = _policy()
    denied = set(map(key, policy.deny))
    for name in policy.allow:
        if key(name) not in denied:
            yield row(name, "always allowed", Revoke=edits.revoke, Deny=edits.deny)
    for name in policy.deny:
        yield row(name, "denied", Forget=edits.revoke, Allow=edits.allow)
    for known in callers:
        for name in known.denied_apps:
            actions: dict[str, MakeChange] = {"Ask Again": partial(edits.lift_denial, known, name)}
            yield Row(one_line(name), f"denied to {one_line(known.name)}", actions=actions)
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
        callers = list(decisions.store().read().callers.values())
        overview.agents = list(map(_agent, callers))
        used = [entry["app"] for entry in entries if entry.get("app") and entry["outcome"] == "ok"]
        overview.apps = list(_apps(callers, used))
        if withheld := _policy()[1]:
            overview.problem = one_line(f"In the policy file, but not agreed to: {'; '.join(withheld)}", 500)
    except (DeskhandError, OSError) as error:
        overview.problem = error_line(error)
    return overview


def error_line(error: Exception) -> str:
    return one_line(f"{error.message}. {error.suggestion}" if isinstance(error, DeskhandError) else str(error), 500)
