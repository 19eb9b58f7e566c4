"""An answer as JSON, and with its call's log as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError
from deskhand.model.errors import copy_error
from deskhand.model.text import printable

ENVELOPE_VERSION = "1.0"


def outcome(name: str, answer: Result | DeskhandError) -> dict[str, Any]:
    if isinstance(answer, Result):
        return (outcome(name, answer.failure) if answer.failure else {"ok": True, "command": name}) | {
            "data": answer.data
        }
    error = {"code": str(answer.code), "message": answer.message, "suggestion": answer.suggestion, "log": answer.log}
    delivered = {} if answer.delivered is None else {"delivered": answer.delivered}
    return {"ok": False, "command": name, "error": error | delivered}


def envelope(name: str, answer: Result | DeskhandError) -> dict[str, Any]:
    return {"version": ENVELOPE_VERSION} | outcome(name, answer)


def error_from(fields: Mapping[str, Any]) -> DeskhandError:
    """The error of an envelope."""
    error = DeskhandError(Code(fields["code"]), fields["message"], fields["suggestion"])
    return copy_error(error, log=fields["log"], delivered=fields.get("delivered"))


def with_log(text: str, log: Sequence[str]) -> str:
    return "\n  ".join([f"{text}\nlog:", *map(printable, log)]) if log else f"{text}\nlog: empty"


def error_text(error: DeskhandError, *, verbose: bool) -> str:
    return with_log(str(error), error.log) if verbose else str(error)
