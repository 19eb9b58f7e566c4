"""Clicking, hovering and dragging."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.commands.windows import focus_window
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Aim, Plan
from deskhand.engine.coordinates import on_frame
from deskhand.engine.operations.drag import Drag
from deskhand.engine.operations.pointer import Click, Hover, SetButton
from deskhand.model import Button, Modifier, Point, invalid
from deskhand.model.drops import Drop
from deskhand.model.keys import parse_modifiers
from deskhand.registry import About, Call, Kind, Result, Target, command
from deskhand.registry.spellings import modifiers_as_text

WhichButton = Annotated[Button, About("The button.")]
Modifiers = Annotated[str, BeforeValidator(modifiers_as_text), About("Keys to hold meanwhile, as in ctrl+shift.")]
Count = Annotated[int, Field(ge=1, le=10), About("2 is a double click.")]
Raw = Annotated[bool, About("Use the pointer, never the element's accessibility action.")]
_ON_FRAME = "that is the window's frame, so it was brought to the front. Its buttons take no clicks"


def held_keys(call: Call, modifiers: str) -> tuple[Modifier, ...]:
    return parse_modifiers(modifiers, call.backend.input.primary_modifier)


def _click_command(
    name: str, about: str, usual_button: Button = Button.LEFT, usual_count: int = 1
) -> Callable[..., Awaitable[Result]]:
    """The kinds of click differ only in their defaults."""

    async def click(
        call: Call,
        target: Target,
        *,
        button: WhichButton = usual_button,
        count: Count = usual_count,
        modifiers: Modifiers = "",
        raw: Raw = False,
    ) -> Result:
        held = held_keys(call, modifiers)
        if call.options.screen and isinstance(target, Point) and await on_frame(call, target):
            result = await focus_window(call)
            result.data["note"] = _ON_FRAME
            result.text += f"\nnote: {_ON_FRAME}"
            return result
        return await perform(call, Plan(target, Click(button, count, held, raw), activates=count > 1))

    click.__doc__ = about
    return command(Kind.INPUT, name, clicks=usual_count < 3)(click)


click = _click_command("click", "Click an element or a point.")
_click_command("double-click", "Click twice.", usual_count=2)
_click_command("triple-click", "Click three times, which selects a line of text.", usual_count=3)
_click_command(
    "right-click",
    "Click with the right button. An open menu holds the person's keyboard, so prefer `menu --context`.",
    Button.RIGHT,
)


@command(Kind.INPUT, aliases=("hover",))
async def move(call: Call, target: Target, *, modifiers: Modifiers = "") -> Result:
    """Move the pointer onto an element or a point, as the app sees it."""
    return await perform(call, Plan(target, Hover(held_keys(call, modifiers)), Aim.AT_POINT, is_harmless=True))


@command(Kind.INPUT, element_as="targets")
async def drag(
    call: Call,
    targets: Annotated[list[Target], Field(min_length=2, max_length=1000), About("Where to start, pass and end.")],
    *,
    drop: Annotated[Drop, About("Where to let go, in a list that can be sorted: on the end, or next to it.")] = Drop.ON,
    to_app: Annotated[str | None, About("The app that the end is in, if that is another. A ref needs none.")] = None,
    to_window: Annotated[str | None, About("The window that the end is in, likewise.")] = None,
    button: WhichButton = Button.LEFT,
    modifiers: Modifiers = "",
) -> Result:
    """Drag from one element or point through others. The last may be in another window or app."""
    start, *via, end = targets
    call.avoids_tabs = bool(to_app or to_window)
    operation = Drag(via, end, button, held_keys(call, modifiers), drop, to_app, to_window)
    return await perform(call, Plan(start, operation, Aim.AT_POINT))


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
