"""What every input command answers."""

from collections.abc import Collection, Sequence
from typing import Any

from deskhand.backends.protocols import Disturbance
from deskhand.engine.act.verdict import Verdict
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.model import failed
from deskhand.waiting import note

_LINES_IN_ERROR = 20


def in_order(disturbed: Collection[Disturbance]) -> list[str]:
    return [str(each) for each in Disturbance if each in disturbed]


def require_success(verdict: Verdict, changes: Sequence[str]) -> None:
    if verdict.effect is None:
        message = "\n".join([verdict.reason, *changes[:_LINES_IN_ERROR]])
        raise failed(message, "Take a snapshot, and correct it from there.")


def reply(
    verdict: Verdict,
    route: Route,
    changes: Sequence[str] = (),
    disturbed: Collection[Disturbance] = (),
    notes: Sequence[str] = (),
    **data: Any,
) -> Result:
    require_success(verdict, changes)
    note(f"{verdict.effect}: {verdict.reason}")
    lost, remark = in_order(disturbed), "; ".join(filter(None, [verdict.note, *notes]))
    fields = {"effect": str(verdict.effect), "route": str(route), "changes": "\n".join(changes), "disturbed": lost}
    head = f"{verdict.effect} via {route}" + (f"; disturbed: {', '.join(lost)}" if lost else "")
    if remark:
        data["note"], head = remark, f"{head}\nnote: {remark}"
    return Result(fields | data, "\n".join([head, *changes]))
