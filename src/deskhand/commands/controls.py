"""Setting controls, each in one call that is read back."""

from typing import Annotated

from pydantic import BeforeValidator

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.commands.registry import Kind, Target, Text, command
from deskhand.engine.act import text as editing
from deskhand.engine.act import values
from deskhand.engine.act.action import Action, Wrong, acting
from deskhand.engine.act.keyboard import give_focus, tap
from deskhand.engine.act.pointer import aim, click_at, press
from deskhand.engine.act.reply import Effect
from deskhand.engine.act.select import choose_option
from deskhand.engine.call import Call
from deskhand.engine.observe.read import EVERYTHING, look
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.render import describe
from deskhand.model.roles import Role, State
from deskhand.model.text import quote

_TRUTHS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


def _truth_as_text(given: object) -> object:
    return str(given).lower() if isinstance(given, bool) else given


@command(Kind.INPUT, stdin="value")
async def set_value(
    call: Call,
    target: Target,
    value: Annotated[Text, BeforeValidator(_truth_as_text), About("The new value. `-` reads standard input.")],
) -> Result:
    """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit.

    It does not press Return in a text field. For one that acts only then, as an address bar does, `press Return` next.
    """
    async with acting(call, target) as action:
        if State.OFFSCREEN in action.node.states and action.node.role is not Role.CELL:
            await aim(action)
        node = action.node
        editing.require_editable(node)
        await editing.mind_password(action, node)
        if State.CHECKABLE in node.states:
            if value.lower() not in _TRUTHS:
                raise invalid(f"{describe(node)} is on or off", "Give true or false.")
            return await _set_checked(action, _TRUTHS[value.lower()])
        if node.role is Role.COMBOBOX and State.EDITABLE not in node.states:
            return await choose_option(action, value)
        if node.role in (Role.SLIDER, Role.INCREMENTOR):
            return await values.set_number(action, value)
        if node.role is Role.CELL:
            return await values.set_cell(action, value)
        if node.role not in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE not in node.states:
            raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"{describe(node)} has no value to set", "Name a field.")
        await editing.replace(action, node, value)
        return await action.finish(editing.holds_text(action, node, value))


@command(Kind.INPUT)
async def select(call: Call, target: Target, option: Annotated[str, About("The option's name.")]) -> Result:
    """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    async with acting(call, target) as action:
        if State.OFFSCREEN in action.node.states:
            await aim(action)
        return await choose_option(action, option)


@command(Kind.INPUT)
async def check(call: Call, target: Target) -> Result:
    """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    async with acting(call, target) as action:
        return await _set_checked(action, True)


@command(Kind.INPUT)
async def uncheck(call: Call, target: Target) -> Result:
    """Turn a checkbox or switch off. Does nothing if it is off already."""
    async with acting(call, target) as action:
        return await _set_checked(action, False)


@command(Kind.INPUT)
async def toggle(call: Call, target: Target) -> Result:
    """Turn a checkbox or switch the other way."""
    async with acting(call, target) as action:
        return await _set_checked(action, State.CHECKED not in action.node.states)


async def _set_checked(action: Action, on: bool) -> Result:
    node = action.node
    # Some toolkits do not say of a menu's item that it can be checked, until it is.
    if not node.states & {State.CHECKABLE, State.CHECKED} and node.role is not Role.MENUITEM:
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"{describe(node)} cannot be checked", "Click it instead.")
    if (State.CHECKED in node.states) == on and State.MIXED not in node.states:
        return await action.result(Effect.NO_CHANGE, [], note=f"it was {'on' if on else 'off'} already")
    if node.role is Role.RADIOBUTTON and not on:
        raise invalid("a radio button goes off only when another goes on", "Check another of its group.")
    if node.role is not Role.MENUITEM:
        await aim(action)
    await press(action, action.node)
    return await _finish_with(action, State.CHECKED, on)


async def _finish_with(action: Action, state: State, on: bool) -> Result:
    async def holds(after: View) -> Effect | Wrong:
        now = after.same(action.node) or (await look(action.call, after.window, EVERYTHING)).same(action.node)
        if now is None or State.MIXED in now.states:
            return Effect.UNCONFIRMED
        if (state in now.states) == on:
            return Effect.CONFIRMED
        return Wrong(f"{describe(now)} was pressed, and is {'not' if on else 'still'} {state}")

    return await action.finish(holds)


@command(Kind.INPUT)
async def expand(call: Call, target: Target) -> Result:
    """Open a tree's item or a section. Does nothing if it is open already."""
    async with acting(call, target) as action:
        return await _set_expanded(action, True)


@command(Kind.INPUT)
async def collapse(call: Call, target: Target) -> Result:
    """Close a tree's item or a section. Does nothing if it is closed already."""
    async with acting(call, target) as action:
        return await _set_expanded(action, False)


async def _set_expanded(action: Action, opened: bool) -> Result:
    if not action.node.states & {State.EXPANDED, State.COLLAPSED}:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED, f"{describe(action.node)} does not open or close", "Use click, select or menu."
        )
    if (State.EXPANDED in action.node.states) == opened:
        return await action.result(Effect.NO_CHANGE, [], note=f"it was {'open' if opened else 'closed'} already")
    point, node = await aim(action), action.node

    async def by_hand(hands: Hands) -> None:
        if node.role is not Role.TREEITEM:
            return await click_at(hands, point)
        try:
            await give_focus(action, hands, node)
        except Undelivered:
            await click_at(hands, node.bounds.center if node.bounds else point)
        return await tap(action, hands, "plus" if opened else "minus")

    await action.deliver(lambda: action.accessibility.controls.set_expanded(node, opened), by_hand, InputKind.CLICK)
    return await _finish_with(action, State.EXPANDED, opened)


@command(Kind.INPUT)
async def perform_action(
    call: Call, target: Target, name: Annotated[str, About("One that `get --property actions` lists.")]
) -> Result:
    """Run one of an element's own accessibility actions."""
    async with acting(call, target) as action:
        offered = await action.accessibility.controls.actions(action.node)
        if name.lower() not in map(str.lower, offered):
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"{describe(action.node)} has no action {quote(name)}",
                f"Use one of: {', '.join(map(quote, offered))}" if offered else "It has none. Use click.",
            )
        await action.deliver(lambda: action.accessibility.controls.perform(action.node, name))
        return await action.finish()
