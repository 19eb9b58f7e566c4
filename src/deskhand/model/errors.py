"""The errors that callers see: a code, what happened, and what to do next."""

import functools
from enum import StrEnum, auto


class Code(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    INVALID_ARGS = auto()
    APP_NOT_FOUND = auto()
    WINDOW_NOT_FOUND = auto()
    ELEMENT_NOT_FOUND = auto()
    AMBIGUOUS_TARGET = auto()
    STALE_REF = auto()
    ACTION_FAILED = auto()
    ACTION_NOT_SUPPORTED = auto()
    FOREGROUND_REQUIRED = auto()
    APP_NOT_RESPONDING = auto()
    TIMEOUT = auto()
    PLATFORM_NOT_SUPPORTED = auto()
    DISPLAY_UNAVAILABLE = auto()
    PERM_DENIED = auto()
    POLICY_DENIED = auto()
    APP_NOT_APPROVED = auto()
    CALLER_NOT_APPROVED = auto()
    SELF_TARGET_REFUSED = auto()
    CONFIRM_REQUIRED = auto()
    CONFIRM_DENIED = auto()
    PAUSED = auto()
    BLOCKED_URL = auto()
    CDP_UNAVAILABLE = auto()
    SCRIPT_ERROR = auto()
    LIMIT_EXCEEDED = auto()
    IO_ERROR = auto()
    INTERNAL = auto()


class DeskhandError(Exception):
    """A failure written for a model that must pick its next step."""

    def __init__(self, code: Code, message: str, suggestion: str) -> None:
        super().__init__(code, message, suggestion)
        self.code = code
        self.message = message
        self.suggestion = suggestion
        # What the call waited for and which routes it tried. The host fills it in.
        self.log: list[str] = []
        # For an input command, whether any of its input was sent. None for any other.
        self.delivered: bool | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}\n{self.suggestion}"


def copy_error(error: DeskhandError, **changes: object) -> DeskhandError:
    """An error is not changed in place, since one may end several calls."""
    copy = DeskhandError(error.code, error.message, error.suggestion)
    vars(copy).update(vars(error) | changes)
    copy.args = copy.code, copy.message, copy.suggestion
    return copy


# The commonest errors. Each takes what happened, and what to do next.
failed = functools.partial(DeskhandError, Code.ACTION_FAILED)
unsupported = functools.partial(DeskhandError, Code.ACTION_NOT_SUPPORTED)
not_on_this_platform = functools.partial(DeskhandError, Code.PLATFORM_NOT_SUPPORTED)
no_display = functools.partial(DeskhandError, Code.DISPLAY_UNAVAILABLE)
timed_out = functools.partial(DeskhandError, Code.TIMEOUT)
too_much = functools.partial(DeskhandError, Code.LIMIT_EXCEEDED)
invalid = functools.partial(DeskhandError, Code.INVALID_ARGS)
ambiguous = functools.partial(DeskhandError, Code.AMBIGUOUS_TARGET)
stale_ref = functools.partial(DeskhandError, Code.STALE_REF)


def not_responding(message: str) -> DeskhandError:
    return DeskhandError(
        Code.APP_NOT_RESPONDING,
        message,
        "Wait and try again, or take a screenshot to see what it is doing. If it stays stuck, tell the person: "
        "ending it would lose its unsaved work.",
    )
