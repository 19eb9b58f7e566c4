"""The judge: one pure function that decides what an action did, for windows and pages alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from deskhand.engine.view import View

DRAWS_LATE = "the tab is behind another, where the browser draws it late. Show it with browser activate"


class Effect(StrEnum):
    CONFIRMED = auto()
    NO_CHANGE = auto()
    UNCONFIRMED = auto()


class Found(Enum):
    """How the value that was read back compares with the intended one."""

    INTENDED = auto()
    # As it was before, which is no fault: a list at its end does not scroll.
    UNCHANGED = auto()
    WRONG = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class ReadBack:
    # None: the value says nothing either way, so the other evidence decides.
    found: Found | None
    # For the caller: what is wrong, or else a note.
    detail: str = ""
    # Further fields for the reply.
    data: Mapping[str, Any] = field(default_factory=dict)


INTENDED, UNCHANGED, UNKNOWN = ReadBack(Found.INTENDED), ReadBack(Found.UNCHANGED), ReadBack(Found.UNKNOWN)
NO_READ_BACK = ReadBack(None)
Check = Callable[[View], Awaitable[ReadBack]]


def wrong(why: str) -> ReadBack:
    return ReadBack(Found.WRONG, why)


class Ending(Enum):
    QUIT = auto()
    CRASH = auto()
    # Only the exit status of an app that deskhand started is known.
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Expectation:
    # Reads the intended value back from the window after the action. None: any response will do.
    check: Check | None = None
    # The same for when the window has closed. None: that it closed is a response.
    check_closed: Callable[[], Awaitable[ReadBack]] | None = None
    # The ways for the app to end that may be what was meant.
    endings: frozenset[Ending] = frozenset({Ending.QUIT})
    # How long past the toolkit's lag a wrong value may take to come right.
    seconds: float = 2.0
    # How long the app must be quiet if it has only changed elements in place. None: use the default quiet period.
    quiet_seconds: float | None = None


ANY_RESPONSE = Expectation()


@dataclass(frozen=True, slots=True)
class Evidence:
    read_back: ReadBack = NO_READ_BACK
    # False if nothing was sent, because the intended state held already.
    delivered: bool = True
    # A few words on a change that is tied to the action, if there is one.
    response: str = ""
    # Any change in the elements, with or without the action's doing.
    content_changed: bool = False
    # Something may have happened that the elements do not show: pixels changed or could not be seen, or a request left.
    maybe_hidden: bool = False
    ending: Ending | None = None
    # Why a value that is wrong or unchanged may yet come right.
    too_early: str = ""
    # Why the app could not be observed after the input was sent.
    unresponsive: str = ""

    @property
    def is_final(self) -> bool:
        """Whether watching for longer could not improve on this."""
        return self.read_back.found is Found.INTENDED or (self.read_back.found is None and bool(self.response))


class Verdict(NamedTuple):
    # None: the action failed, and the reason says how.
    effect: Effect | None
    reason: str
    # What the caller is told besides the effect.
    note: str = ""


def judge(expected: Expectation, seen: Evidence) -> Verdict:
    """The first rule that applies decides."""
    found, detail = seen.read_back.found, seen.read_back.detail
    unobserved = f"it was delivered, but {seen.unresponsive}" if seen.unresponsive else ""
    if not seen.delivered:
        return Verdict(Effect.NO_CHANGE, "it was so already; nothing was sent", detail)
    if seen.ending and seen.ending not in expected.endings:
        if seen.ending is Ending.CRASH:
            return Verdict(Effect.UNCONFIRMED, "the app crashed", "the app crashed, and unsaved work may be lost")
        return Verdict(Effect.UNCONFIRMED, "the app ended", "the app ended, and may have crashed")
    if found is Found.WRONG and seen.too_early:
        return Verdict(Effect.UNCONFIRMED, seen.too_early, f"{seen.too_early}. So far: {detail}")
    if found is Found.WRONG:
        return Verdict(None, detail)
    if seen.is_final:
        reason = seen.response or "the intended value was read back"
        return Verdict(Effect.CONFIRMED, reason, detail or unobserved)
    if unobserved:
        return Verdict(Effect.UNCONFIRMED, "the app does not answer", unobserved)
    if found is Found.UNKNOWN:
        return Verdict(Effect.UNCONFIRMED, "the intended value could not be read back", detail)
    if seen.content_changed:
        return Verdict(Effect.UNCONFIRMED, "what changed may have changed by itself", detail)
    if seen.maybe_hidden and found is None:
        return Verdict(Effect.UNCONFIRMED, "the elements show no change, but may not show all", detail)
    if seen.too_early:
        return Verdict(Effect.UNCONFIRMED, seen.too_early, detail)
    return Verdict(Effect.NO_CHANGE, "it was delivered, and nothing changed", detail)
