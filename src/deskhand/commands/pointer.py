"""Clicking, hovering and dragging."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.commands.windows import focus_window
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Aim, Plan
from deskhand.engine.act.pointer import Click, Drag, Hover, SetButton
from deskhand.engine.coordinates import on_frame
from deskhand.model import Button, Modifier, Point, invalid
from deskhand.model.keys import parse_modifiers
from deskhand.registry import About, Call, Kind, Result, Target, command
from deskhand.registry.spellings import modifiers_as_text

WhichButton = Annotated[Button, About("The button.")]
Modifiers = Annotated[str, BeforeValidator(modifiers_as_text), About("Keys to hold meanwhile, as in ctrl+shift.")]
Count = Annotated[int, Field(ge=1, le=10), About("2 is a double click.")]
Raw = Annotated[bool, About("Use the pointer, never the element's accessibility action.")]


def held_keys(call: Call, modifiers: str) -> tuple[Modifier, ...]:
    return parse_modifiers(modifiers, call.backend.input.primary_modifier)


@command(Kind.INPUT, clicks=True)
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
    held = held_keys(call, modifiers)
    if call.options.screen and isinstance(target, Point) and await on_frame(call, target):
        result = await focus_window(call)
        result.data["note"] = "that is the window's frame, so it was brought to the front. Its buttons take no clicks"
        result.text += f"\nnote: {result.data['note']}"
        return result
    return await perform(call, Plan(target, Click(button, count, held, raw)))


@command(Kind.INPUT, clicks=True)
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


@command(Kind.INPUT, clicks=True)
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
    return await perform(call, Plan(target, Hover(held_keys(call, modifiers)), Aim.AT_POINT))


@command(Kind.INPUT, element_as="targets")
async def drag(
    call: Call,
    targets: Annotated[list[Target], Field(min_length=2, max_length=1000), About("Where to start, pass and end.")],
    *,
    button: WhichButton = Button.LEFT,
    modifiers: Modifiers = "",
) -> Result:
    """Drag from one element or point through others, within one window."""
    return await perform(call, Plan(targets[0], Drag(targets[1:], button, held_keys(call, modifiers)), Aim.AT_POINT))


@command(Kind.INPUT)
async def mouse_down(
    call: Call, target: Target, *, button: WhichButton = Button.LEFT, modifiers: Modifiers = ""
) -> Result:
    """Press a button and keep it down, until `mouse-up` or the end of the session."""
    return await perform(call, Plan(target, SetButton(button, held_keys(call, modifiers), down=True), Aim.AT_POINT))


@command(Kind.INPUT)
async def mouse_up(
    call: Call, target: Target | None = None, *, button: WhichButton = Button.LEFT, modifiers: Modifiers = ""
) -> Result:
    """Release a button, at a target or where the pointer is."""
    if not call.session.holding:
        raise invalid("this session holds no button down", "Press one first: mouse-down TARGET")
    release = SetButton(button, held_keys(call, modifiers), down=False)
    return await perform(call, Plan(target, release, Aim.AT_POINT if target else Aim.NOWHERE, ignores_dialog=True))
