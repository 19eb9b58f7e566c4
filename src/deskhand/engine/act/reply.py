"""What every input command answers."""

from collections.abc import Collection, Sequence
from typing import Any

from deskhand.backends.protocols import Disturbance
from deskhand.engine.act.expect import wait_for_expected, with_expected
from deskhand.engine.act.verdict import ANY_RESPONSE, Effect, Evidence, Verdict, judge
from deskhand.engine.call import Call
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.model import failed

_LINES_IN_ERROR = 20


def in_order(disturbed: Collection[Disturbance]) -> list[str]:
    return [str(each) for each in Disturbance if each in disturbed]


def require_success(verdict: Verdict, changes: Sequence[str]) -> None:
    if verdict.effect is None:
        message = "\n".join([verdict.reason, *changes[:_LINES_IN_ERROR]])
        raise failed(message, "Take a snapshot, and correct it from there.")


def reply(
    call: Call,
    verdict: Verdict,
    changes: Sequence[str] = (),
    disturbed: Collection[Disturbance] = (),
    notes: Sequence[str] = (),
    *,
    default_route: Route = Route.BACKGROUND,
    **data: Any,
) -> Result:
    require_success(verdict, changes)
    route, lost = call.sent.route or default_route, in_order(disturbed)
    fields = {"effect": str(verdict.effect), "evidence": verdict.reason, "delivered": call.sent.delivered}
    fields |= {"route": str(route), "changes": "\n".join(changes), "disturbed": lost}
    head = f"{verdict.effect} via {route}" + (f"; disturbed: {', '.join(lost)}" if lost else "")
    if remark := "; ".join(filter(None, [verdict.note, *notes])):
        data["note"], head = remark, f"{head}\nnote: {remark}"
    elif verdict.effect is not Effect.CONFIRMED:
        head += f"\n{verdict.reason}"
    return Result(fields | data, "\n".join([head, *changes]))


async def conclude(
    call: Call, evidence: Evidence, changes: Sequence[str] = (), disturbed: Collection[Disturbance] = (), **data: Any
) -> Result:
    """The reply of a command that acts on an app or the desktop as a whole, and so has no plan."""
    if call.options.expect:
        window = call.session.last_window
        evidence = with_expected(call, evidence, bool(window and await wait_for_expected(call, window)))
    return reply(call, judge(ANY_RESPONSE, evidence), changes, disturbed, **data)
