"""Clicking, hovering and dragging."""

import asyncio
import itertools
from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.commands.registry import Kind, Target, command
from deskhand.commands.spellings import modifiers_as_text
from deskhand.commands.windows import focus_window
from deskhand.engine.act.action import Action, ByHand, Check, acting
from deskhand.engine.act.keyboard import mean_focus
from deskhand.engine.act.pointer import aim, check_point, click_at, holding, spot
from deskhand.engine.act.reply import Effect
from deskhand.engine.call import Call
from deskhand.engine.coordinates import on_frame, place
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.settle import ONE_FRAME
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model import selector
from deskhand.model.errors import invalid
from deskhand.model.geometry import Point
from deskhand.model.keys import Button, parse_modifiers
from deskhand.model.roles import CONTROLS, Role, State

WhichButton = Annotated[Button, About("The button.")]
Modifiers = Annotated[str, BeforeValidator(modifiers_as_text), About("Keys to hold meanwhile, as in ctrl+shift.")]
Count = Annotated[int, Field(ge=1, le=10), About("2 is a double click.")]
Raw = Annotated[bool, About("Use the pointer, never the element's accessibility action.")]
# With no tree, nothing says whether a click opens a menu. So it waits a little for a pause, but not for ever.
_BLIND_PAUSE_SECONDS = 2
_DRAG_STEPS = 8
# A toolkit merges motions that come within one frame, and a drag would then skip its start.
_FRAME = 0.017


@command(Kind.INPUT)
async def click(
    call: Call,
    target: Target,
    *,
    button: WhichButton = Button.LEFT,
    count: Count = 1,
    modifiers: Modifiers = "",
    raw: Raw = False,
) -> Result:
    """Click an element or a point."""
    held = parse_modifiers(modifiers, call.backend.input.primary_modifier)
    if call.options.screen and isinstance(target, Point) and await on_frame(call, target):
        result = await focus_window(call)
        result.data["note"] = "that is the window's frame, so it was brought to the front. Its buttons take no clicks"
        result.text += f"\nnote: {result.data['note']}"
        return result
    async with acting(call, target) as action:
        closed_menu = action.node.role is Role.MENUITEM and State.OFFSCREEN in action.node.states
        point = None if closed_menu else await aim(action)

        async def quietly() -> None:
            if raw or held or count > 1 or button not in (Button.LEFT, Button.RIGHT):
                raise Undelivered("only a pointer can do that")
            await _click_quietly(action, button)

        async def by_hand(hands: Hands) -> None:
            async with holding(hands, held):
                await click_at(hands, point or spot(action.node), button, count)

        if button is Button.RIGHT or (action.node.role in (Role.COMBOBOX, Role.MENUITEM) and not closed_menu):
            await action.before_menu()
        elif action.before.problem and not action.before.popups:
            await call.backend.input.seat.wait_for_rest(_BLIND_PAUSE_SECONDS)
        mean_focus(action, None)
        await action.deliver(quietly, by_hand)
        action.may_end_app = True
        if action.node.role in CONTROLS:
            action.brief_quiet = ONE_FRAME
        return await action.finish(_click_check(action) if (button, count) == (Button.LEFT, 1) else None)


async def _click_quietly(action: Action, button: Button) -> None:
    node = action.node
    sent_clicks_work = action.prefers_hands(InputKind.CLICK)
    # A point means that very spot. Only where no click can be sent does the control under it stand in.
    if action.element.point and (sent_clicks_work or node.role not in CONTROLS):
        raise Undelivered("only a pointer can click a point")
    if button is Button.LEFT:
        await action.accessibility.controls.press(node)
    elif sent_clicks_work:
        raise Undelivered("a click opens the menu where it is wanted")
    else:
        await action.accessibility.controls.show_menu(node)


def _click_check(action: Action) -> Check:
    node = action.node

    async def check(after: View) -> Effect | None:
        if (now := after.same(node)) and State.CHECKED in now.states ^ node.states:
            return Effect.CONFIRMED
        typed_in = node.role in (Role.TEXTFIELD, Role.INCREMENTOR)
        return Effect.CONFIRMED if typed_in and await action.accessibility.trees.is_focused(node) else None

    return check


@command(Kind.INPUT)
async def double_click(
    call: Call,
    target: Target,
    *,
    button: WhichButton = Button.LEFT,
    count: Count = 2,
    modifiers: Modifiers = "",
    raw: Raw = False,
) -> Result:
    """Click twice."""
    return await click(call, target, button=button, count=count, modifiers=modifiers, raw=raw)


@command(Kind.INPUT)
async def triple_click(
    call: Call,
    target: Target,
    *,
    button: WhichButton = Button.LEFT,
    count: Count = 3,
    modifiers: Modifiers = "",
    raw: Raw = False,
) -> Result:
    """Click three times, which selects a line of text."""
    return await click(call, target, button=button, count=count, modifiers=modifiers, raw=raw)


@command(Kind.INPUT)
async def right_click(
    call: Call,
    target: Target,
    *,
    button: WhichButton = Button.RIGHT,
    count: Count = 1,
    modifiers: Modifiers = "",
    raw: Raw = False,
) -> Result:
    """Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`."""
    return await click(call, target, button=button, count=count, modifiers=modifiers, raw=raw)


@command(Kind.INPUT, aliases=("hover",))
async def move(call: Call, target: Target, *, modifiers: Modifiers = "") -> Result:
    """Move the pointer onto an element or a point, as the app sees it."""
    async with acting(call, target) as action:
        point = await aim(action)

        async def by_hand(hands: Hands) -> None:
            # A toolkit may drop the motion that comes together with the pointer's entry. A hand never makes just one.
            await hands.move(point)
            await action.settle()
            await hands.move(point)

        await _deliver_held(action, by_hand, InputKind.CLICK, modifiers)
        return await action.finish()


async def _deliver_held(action: Action, by_hand: ByHand, skill: InputKind, modifiers: str) -> None:
    """While a button is down, all must go by the route that pressed it."""
    pressed_on, held = (
        action.call.session.holding,
        parse_modifiers(modifiers, action.call.backend.input.primary_modifier),
    )

    async def on_that_route(hands: Hands) -> None:
        if pressed_on and action.trying and action.input_for(action.trying) is not pressed_on:
            raise Undelivered("the button is down on another route")
        async with holding(hands, held):
            await by_hand(hands)

    await action.deliver(None, on_that_route, skill)


@command(Kind.INPUT)
async def drag(
    call: Call,
    targets: Annotated[list[Target], Field(min_length=2, max_length=1000), About("Where to start, pass and end.")],
    *,
    button: WhichButton = Button.LEFT,
    modifiers: Modifiers = "",
) -> Result:
    """Drag from one element or point through others, within one window."""
    held = parse_modifiers(modifiers, call.backend.input.primary_modifier)
    async with acting(call, targets[0]) as action:
        path = [await aim(action), *[await _waypoint(action, target) for target in targets[1:]]]

        async def by_hand(hands: Hands) -> None:
            async with holding(hands, held):
                await hands.move(path[0])
                await hands.button(button, True)
                try:
                    for point in _between(path):
                        await asyncio.sleep(_FRAME)
                        await hands.move(point)
                    await action.settle()
                finally:
                    await hands.button(button, False)

        mean_focus(action, None)
        await action.deliver(None, by_hand, InputKind.DRAG)
        call.session.screen.pointer = path[-1]
        return await action.finish()


async def _waypoint(action: Action, target: selector.Target) -> Point:
    if isinstance(target, Point):
        point = (await place(action.call, target, action.window))[1]
    else:
        element = await resolve(action.call, target)
        if element.view.window.id != action.window.id or not element.node.bounds:
            raise invalid(
                f"{target} is out of view, or in another window", "Drag between things that show in one window."
            )
        point = element.node.bounds.center
    await check_point(action, point)
    return point


def _between(path: list[Point]) -> list[Point]:
    steps = max(1, _DRAG_STEPS // (len(path) - 1))
    return [
        Point(start.x + (end.x - start.x) * step // steps, start.y + (end.y - start.y) * step // steps)
        for start, end in itertools.pairwise(path)
        for step in range(1, steps + 1)
    ]


@command(Kind.INPUT)
async def mouse_down(
    call: Call, target: Target, *, button: WhichButton = Button.LEFT, modifiers: Modifiers = ""
) -> Result:
    """Press a button and keep it down, until `mouse-up` or the end of the session."""
    async with acting(call, target) as action:
        point = await aim(action)

        async def by_hand(hands: Hands) -> None:
            await hands.move(point)
            await hands.button(button, True)
            call.session.holding = action.input_for(action.trying) if action.trying else None

        mean_focus(action, None)
        await _deliver_held(action, by_hand, InputKind.DRAG, modifiers)
        return await action.finish()


@command(Kind.INPUT)
async def mouse_up(
    call: Call, target: Target | None = None, *, button: WhichButton = Button.LEFT, modifiers: Modifiers = ""
) -> Result:
    """Release a button, at a target or where the pointer is."""
    if not call.session.holding:
        raise invalid("this session holds no button down", "Press one first: mouse-down TARGET")
    async with acting(call, target, on_frame=True) as action:
        point = await aim(action) if target else None

        async def by_hand(hands: Hands) -> None:
            if point:
                await hands.move(point)
            await hands.button(button, False)

        await _deliver_held(action, by_hand, InputKind.DRAG, modifiers)
        await call.session.release_buttons()
        return await action.finish()
