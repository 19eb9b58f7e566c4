"""Scrolling, with how far it went."""

from typing import Annotated, Literal

from pydantic import Field

from deskhand.commands.pointer import Modifiers, held_keys
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Aim, Plan
from deskhand.engine.operations.scroll import Scroll, ScrollUntil, scroll_into_view
from deskhand.model import invalid
from deskhand.registry import About, Call, Kind, Result, Target, command

Notches = Annotated[int, Field(ge=-1000, le=1000)]
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


@command(Kind.INPUT)
async def scroll(
    call: Call,
    target: Target | None = None,
    *,
    direction: Annotated[Literal["up", "down", "left", "right"], About("Which way.")] = "down",
    amount: Annotated[Notches, Field(ge=1), About("Notches of the wheel.")] = 3,
    dx: Annotated[Notches | None, About("Notches to the right, in place of --direction.")] = None,
    dy: Annotated[Notches | None, About("Notches down, in place of --direction.")] = None,
    modifiers: Modifiers = "",
    until: Annotated[str | None, Field(min_length=1), About("Go on until this text shows.")] = None,
) -> Result:
    """Scroll an element, or the largest thing in the window that scrolls.

    Reports `scrolled`, the `edge` if one was reached, and `before` and `after` from 0 (the start) to 1 (the end).
    What cannot be read back is null.
    """
    across, down = (
        (amount * step for step in _DIRECTIONS[direction]) if dx is None and dy is None else (dx or 0, dy or 0)
    )
    if not across and not down:
        raise invalid("that scrolls nowhere", "Give --dx or --dy a number other than 0.")
    if until is not None:
        way = ((each > 0) - (each < 0) for each in (across, down))
        return await perform(call, Plan(target, ScrollUntil(until, *way), Aim.AT_POINT, is_harmless=True))
    result = await perform(
        call, Plan(target, Scroll(across, down, held_keys(call, modifiers)), Aim.AT_POINT, is_harmless=True)
    )
    head, _, rest = result.text.partition("\n")
    result.text = "\n".join(filter(None, [head, _summary(result.data), rest]))
    return result


def _summary(report: dict[str, object]) -> str:
    edge = f", at the {report['edge']}" if report["edge"] else ""
    if report["before"] is None or report["after"] is None:
        return "scrolled" * bool(report["scrolled"])
    return (
        f"scrolled from {report['before']} to {report['after']}{edge}"
        if report["scrolled"]
        else f"did not scroll{edge}"
    )


@command(Kind.INPUT)
async def scroll_to(call: Call, target: Target) -> Result:
    """Scroll until an element is in view."""
    return await perform(call, Plan(target, scroll_into_view, is_harmless=True))
