"""What the tray and the panel both list, with the changes that each row offers."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from deskhand.guard import audit, decisions, edits, questions, storage
from deskhand.guard.apps import key
from deskhand.guard.decisions import KnownCaller, Standing
from deskhand.guard.edits import Change
from deskhand.guard.pause import Pause
from deskhand.guard.policy import Policy, parse
from deskhand.guard.questions import one_line
from deskhand.guard.rules import Files, own_path
from deskhand.model import DeskhandError
from deskhand.tracing import recordings
from deskhand.ui.activity import Line, describe

_RECENT = 50
RECORD, STOP_RECORDING = "Record", "Stop Recording"
_STANDINGS = {
    Standing.WAITING: "waiting for your answer",
    Standing.ALLOWED: "allowed",
    Standing.REFUSED: "refused",
    Standing.UNASKED: "let in without asking",
}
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
    # An agent's latest recording.
    recording: Path | None = None

    @property
    def actions(self) -> list[Action]:
        return [Action(text, self.name, change) for text, change in self.changes.items()]


@dataclass
class Overview:
    paused: bool
    agents: list[Row] = field(default_factory=list)
    apps: list[Row] = field(default_factory=list)
    # Newest first.
    activity: list[Line] = field(default_factory=list)
    problem: str = ""
    stop_key: str = ""

    @property
    def switch(self) -> Action:
        return (
            Action("Resume", "", edits.resume)
            if self.paused
            else Action("Pause", "", lambda: Change([], Pause().begin))
        )


def _agent(caller_id: str, name: str, known: KnownCaller | None, recorded: Mapping[str, str]) -> Row:
    """One that is not `known` was never asked about, as on a private desktop. It is in the log alone."""
    is_on, changes = caller_id in recorded, dict[str, Callable[[], Change]]()
    by_server = recordings.has_tracing_server(caller_id)
    if is_on or not (by_server or (known and known.standing is Standing.REFUSED)):
        changes[STOP_RECORDING if is_on else RECORD] = partial(recordings.switch, caller_id, name, on=not is_on)
    if known:
        changes |= {text: partial(edits.standing, known, new) for text, new in _ACTIONS[known.standing].items()}
    state = _STANDINGS[known.standing if known else Standing.UNASKED]
    state += ", being recorded, since it is connected with --trace" if by_server else ", being recorded" * is_on
    signer = known and (f"(signed by {known.signer})" if known.signer else questions.UNSIGNED and "(not signed)")
    detail = one_line(f"{known.path} {known.script} {signer}", 400) if known else ""
    return Row(one_line(name), state, changes, detail, recordings.latest(caller_id))


def _agents(callers: dict[str, KnownCaller], entries: list[dict[str, Any]]) -> list[Row]:
    recorded = recordings.store().read().callers
    lately = {each["caller_id"]: each["caller"] for each in entries if each.get("caller_id") and each.get("app")}
    names = {each.id: each.name for each in callers.values()}
    names |= {caller_id: name for caller_id, name in sorted((recorded | lately).items()) if caller_id not in names}
    return [_agent(caller_id, name, callers.get(caller_id), recorded) for caller_id, name in names.items()]


def _stop_key(policy: Policy, prefix: str | None) -> str:
    if os.environ.get("WAYLAND_DISPLAY") and prefix is None:
        return "No stop key is heard here: use Pause"
    keys = sorted(Files().rules(policy).stop_keys)
    if keys and prefix:
        return f"Stop key: press {' or '.join(prefix + key for key in keys)} to pause"
    return f"Stop key: hold {' or '.join(keys)} for a second to pause" if keys else "No stop key is set"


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


def read(*, stop_prefix: str | None = None) -> Overview:
    """On Wayland, only a host knows whether the stop key is heard, and what is pressed with it."""
    overview = Overview(Pause().on)
    try:
        entries = audit.AuditLog().last(_RECENT)[::-1]
        overview.activity = list(map(describe, entries))
        record = decisions.store().read()
        callers = list(record.callers.values())
        overview.agents = _agents(record.callers, entries)
        used = [entry["app"] for entry in entries if entry.get("app") and entry["outcome"] == "ok"]
        policy, withheld = record.in_force(parse(own_path(), storage.content_of(own_path())))
        overview.apps = list(_apps(policy, callers, used))
        overview.stop_key = _stop_key(policy, stop_prefix)
        if withheld:
            overview.problem = one_line(f"In the policy file, but not agreed to: {'; '.join(withheld)}", 500)
    except (DeskhandError, OSError) as error:
        overview.problem = error_line(error)
    return overview


def error_line(error: Exception) -> str:
    return one_line(f"{error.message}. {error.suggestion}" if isinstance(error, DeskhandError) else str(error), 500)
