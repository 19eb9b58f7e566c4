"""What the person has answered, kept across restarts and shared by every host."""

import time
from dataclasses import dataclass, field
from enum import StrEnum, auto

import pydantic

from deskhand.guard.identity import Caller
from deskhand.guard.policy import Policy
from deskhand.guard.rules import reconcile
from deskhand.guard.storage import Record, Store

_MOST_WAITING = 50


class Standing(StrEnum):
    WAITING = auto()
    ALLOWED = auto()
    REFUSED = auto()
    # Admitted with no question, as under allow-all, and kept only for the apps that it was denied.
    UNASKED = auto()


class KnownCaller(pydantic.BaseModel):
    id: str
    name: str
    path: str
    script: str = ""
    signer: str = ""
    standing: Standing
    denied_apps: list[str] = []


class Decisions(Record):
    callers: dict[str, KnownCaller] = pydantic.Field(default_factory=dict)
    # When the person agreed to each widening of the policy, so that a running host does not ask again.
    agreed: dict[str, float] = pydantic.Field(default_factory=dict)
    # When each app was revoked, which ends what sessions were allowed before.
    revoked: dict[str, float] = pydantic.Field(default_factory=dict)

    # Widenings in the policy file to which the person has not agreed, and the policy that holds in their place.
    withheld: list[str] = pydantic.Field(default_factory=list)
    kept: Policy | None = None
    # The policy as deskhand last wrote it, and when. A host may not have looked before it was edited again.
    edited: tuple[float, Policy] | None = None

    def in_force(self, written: Policy) -> tuple[Policy, list[str]]:
        """The file's policy less what is withheld, and that in words."""
        if not self.kept or not self.withheld:
            return written, []
        return reconcile(self.kept, written, lambda what: what not in self.withheld)

    def agree(self, widenings: list[str]) -> None:
        self.agreed |= dict.fromkeys(widenings, time.time())
        self.withheld = [what for what in self.withheld if what not in widenings]

    def standing(self, caller: Caller) -> Standing | None:
        known = self.callers.get(caller.id)
        return known.standing if known else None

    def note(self, caller: Caller, standing: Standing) -> KnownCaller:
        """The caller's entry, made with that standing if it has none."""
        waiting = [each.id for each in self.callers.values() if each.standing is Standing.WAITING]
        for stale in waiting[:-_MOST_WAITING]:
            del self.callers[stale]
        facts = {name: getattr(caller, name) for name in ("id", "name", "path", "script", "signer")}
        return self.callers.setdefault(caller.id, KnownCaller(**facts, standing=standing))


def store() -> Store[Decisions]:
    return Store("answers.json", Decisions)


@dataclass(slots=True)
class Grants:
    """What the person has allowed for one session only. It is not stored."""

    # When each app was allowed.
    apps: dict[str, float] = field(default_factory=dict)
    # Kinds of sensitive action.
    actions: set[str] = field(default_factory=set)
    # The session knows of every takeover by the person up to this time.
    told_of_takeover: float = field(default_factory=time.time)
