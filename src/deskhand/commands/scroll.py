"""Scrolling, with how far it went."""

import time
from typing import Annotated, Literal

from pydantic import Field

from deskhand.backends.protocols import Position, Reach
from deskhand.commands.pointer import Modifiers
from deskhand.commands.registry import Kind, Target, command
from deskhand.engine.act.action import Action, acting
from deskhand.engine.act.pointer import aim, reveal, scroller, turn_wheel
from deskhand.engine.act.reply import Effect
from deskhand.engine.call import Call
from deskhand.engine.observe.read import look
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model.errors import invalid
from deskhand.model.keys import parse_modifiers
from deskhand.model.node import Node
from deskhand.model.roles import Role, State
from deskhand.waiting import retry

Notches = Annotated[int, Field(ge=-1000, le=1000)]
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_EDGES = {(True, True): "bottom", (True, False): "top", (False, True): "right", (False, False): "left"}
# How long smooth scrolling, and a browser's news of it, may go on.
_GLIDE_SECONDS = 2.5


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
    held = parse_modifiers(modifiers, call.backend.input.primary_modifier)
    async with acting(call, target) as action:
        point = await aim(action)
        area = scroller(action.before, action.node)
        if not action.element.point and area.bounds and (target is None or area.id == action.node.id):
            point = area.bounds.center
        vertical, onward = bool(down), (down or across) > 0
        before = await _fraction(action, action.before, area, vertical)
        await turn_wheel(action, area, point, across, down, held)
        report: dict[str, object] = {"scrolled": None, "before": before, "after": before, "edge": None}

        async def check(after: View) -> Effect | None:
            if after.problem:
                return None
            after = await _at_rest(action, after, area)
            now = report["after"] = await _fraction(action, after, area, vertical)
            moved = report["scrolled"] = now != before or _layout(after, area) != _layout(action.before, area)
            report["edge"] = _EDGES[vertical, onward] if now == onward else None
            if not moved and now is None:
                report["scrolled"] = None
            return Effect.CONFIRMED if moved else None if now is None else Effect.NO_CHANGE

        result = await action.finish(check)
        result.data |= report
        head, _, rest = result.text.partition("\n")
        result.text = "\n".join(filter(None, [head, _summary(report), rest]))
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


def _layout(view: View, area: Node) -> list[object]:
    found = view.whole.path_to(area.id)
    return [(node.id, node.bounds) for node in found[-1].walk() if node.role is not Role.SCROLLBAR] if found else []


async def _at_rest(action: Action, view: View, area: Node) -> View:
    last, since = None, 0.0
    async for _ in retry("WHAT", at_least=_GLIDE_SECONDS):
        now = _layout(view, area), await action.accessibility.scrolling.position(area)
        if now != last:
            last, since = now, time.monotonic()
        elif time.monotonic() - since > action.traits.lag / 2:
            break
        await action.settle()
        view = await action.look() or view
    return view


async def _fraction(action: Action, view: View, area: Node, vertical: bool) -> float | None:
    if view.problem:
        return None
    path = view.whole.path_to(area.id)
    grid = path[-1].grid if path else None
    position = await action.accessibility.scrolling.position(area) or Position(None, None)
    fraction = position.y if vertical else position.x
    if fraction is None and vertical and grid:
        shown = sum(
            row.children[:1] == () or row.children[0].role is not Role.COLUMNHEADER for row in path[-1].children
        )
        fraction = grid.first / (grid.rows - shown) if grid.rows > shown else None
    elif fraction is None and vertical:
        fraction = await _share_passed(action, area)
    # Rounding must not claim an edge.
    return fraction if fraction in (None, 0, 1) else min(0.9999, max(0.0001, round(fraction or 0, 4)))


async def _share_passed(action: Action, area: Node) -> float | None:
    """With no scroll bar to ask, as in a page: of the elements out of view, the share that lies before the view."""
    path = (await look(action.call, action.window, Reach(offscreen=True))).whole.path_to(area.id)
    away = [State.OFFSCREEN in node.states for node in path[-1].walk() if not node.children] if path else []
    if all(away) or not any(away):
        return None
    passed, to_come = away.index(False), away[::-1].index(False)
    return passed / (passed + to_come) if passed + to_come else None


@command(Kind.INPUT)
async def scroll_to(call: Call, target: Target) -> Result:
    """Scroll until an element is in view."""
    async with acting(call, target) as action:
        if State.OFFSCREEN not in action.node.states:
            return await action.result(Effect.NO_CHANGE, [], scrolled=False)
        await reveal(action)

        async def shows(after: View) -> Effect:
            return Effect.CONFIRMED

        return await action.finish(shows, scrolled=True)
