"""The judge: one pure function that decides what an action did, for windows and pages alike."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from deskhand.engine.view import View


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


@dataclass(frozen=True, slots=True)
class Expectation:
    # Reads the intended value back from the window after the action. None: any response will do.
    check: Check | None = None
    # Whether the app may be meant to end, as with a Quit button. Otherwise it has crashed, for all we know.
    may_end_app: bool = True
    # False where no change in the app could show that it did exactly what was asked.
    provable: bool = True
    # How long past the toolkit's lag a wrong value may take to come right.
    seconds: float = 2.0
    # How long the app must be quiet if it has only changed elements in place. None: use the default quiet period.
    quiet_seconds: float | None = None


ANY_RESPONSE = Expectation()


@dataclass(frozen=True, slots=True)
class Evidence:
    read_back: ReadBack = NO_READ_BACK
    # A change that would not have come by itself: in an element that was still, or a window, menu or page that came.
    responded: bool = False
    # Any change in the elements, with or without the action's doing.
    content_changed: bool = False
    # Something may have happened that the elements do not show: pixels changed or could not be seen, or a request left.
    maybe_hidden: bool = False
    app_ended: bool = False
    # The window is minimized, so its tree may lag.
    tree_may_lag: bool = False
    # Why the app could not be observed after the input was sent.
    unresponsive: str | None = None

    @property
    def is_final(self) -> bool:
        """Whether watching for longer could not improve on this."""
        return self.read_back.found is Found.INTENDED or (self.read_back.found is None and self.responded)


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
    if seen.app_ended and not expected.may_end_app:
        return Verdict(Effect.UNCONFIRMED, "the app ended", "the app ended before the change was read back")
    if found is Found.WRONG and seen.tree_may_lag:
        note = f"a minimized window's tree may lag. So far: {detail}"
        return Verdict(Effect.UNCONFIRMED, "the window is minimized", note)
    if found is Found.WRONG:
        return Verdict(None, detail)
    if seen.is_final and not expected.provable:
        return Verdict(Effect.UNCONFIRMED, "the app responded, but cannot show that it did what was asked")
    if seen.is_final:
        reason = "the intended value was read back" if found else "the app responded"
        return Verdict(Effect.CONFIRMED, reason, detail or unobserved)
    if unobserved:
        return Verdict(Effect.UNCONFIRMED, "the app does not answer", unobserved)
    if found is Found.UNKNOWN:
        return Verdict(Effect.UNCONFIRMED, "the intended value could not be read back", detail)
    if seen.content_changed:
        return Verdict(Effect.UNCONFIRMED, "what changed may have changed by itself", detail)
    if seen.maybe_hidden and found is None:
        return Verdict(Effect.UNCONFIRMED, "the elements show nothing, but may not show all", detail)
    return Verdict(Effect.NO_CHANGE, "nothing changed", detail)
