"""What every input command reports."""

from collections.abc import Collection
from enum import StrEnum, auto
from typing import Any

from deskhand.backends.protocols import Disturbance
from deskhand.engine.options import Route
from deskhand.engine.result import Result


class Effect(StrEnum):
    CONFIRMED = auto()
    NO_CHANGE = auto()
    UNCONFIRMED = auto()


def in_order(disturbed: Collection[Disturbance]) -> list[str]:
    return [str(each) for each in Disturbance if each in disturbed]


def outcome(
    effect: Effect, route: Route, changes: list[str], disturbed: Collection[Disturbance], **extra: Any
) -> Result:
    lost = in_order(disturbed)
    head = f"{effect} via {route}" + (f"; disturbed: {', '.join(lost)}" if lost else "")
    notes = [f"note: {extra['note']}"] if "note" in extra else []
    data = {"effect": str(effect), "route": str(route), "changes": "\n".join(changes), "disturbed": lost}
    return Result(data | extra, "\n".join([head, *notes, *changes]))
