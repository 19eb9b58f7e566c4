"""Setting controls, each in one call that is read back."""

from typing import Annotated

from pydantic import BeforeValidator

from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Aim, Plan
from deskhand.engine.operations.select import Select
from deskhand.engine.operations.states import NamedAction, SetChecked, SetExpanded
from deskhand.engine.operations.values import SetValue
from deskhand.registry import About, Call, Kind, Result, Target, Text, command


def _truth_as_text(given: object) -> object:
    return str(given).lower() if isinstance(given, bool) else given


@command(Kind.INPUT, stdin="value", typed="value")
async def set_value(
    call: Call,
    target: Target,
    value: Annotated[Text, BeforeValidator(_truth_as_text), About("The new value. `-` reads standard input.")],
) -> Result:
    """Replace the value of a field, slider, cell, combo box or checkbox, and commit the edit.

    It does not press Return in a text field. For one that acts only then, as an address bar does, `press Return` next.
    A page's text that is marked as editable is clicked, and the editor that opens is ended with Return.
    """
    return await perform(call, Plan(target, SetValue(value), text=value))


@command(Kind.INPUT)
async def select(
    call: Call, target: Target, option: Annotated[str, About('Its name, or its path: "Europe > France".')]
) -> Result:
    """Choose an option of a combo box, an item of a list or table, a tab, or cells: `select table A1:B3`."""
    return await perform(call, Plan(target, Select(option), Aim.IN_VIEW))


@command(Kind.INPUT)
async def check(call: Call, target: Target) -> Result:
    """Turn a checkbox, switch or radio button on. Does nothing if it is on already."""
    return await perform(call, Plan(target, SetChecked(True)))


@command(Kind.INPUT)
async def uncheck(call: Call, target: Target) -> Result:
    """Turn a checkbox or switch off. Does nothing if it is off already."""
    return await perform(call, Plan(target, SetChecked(False)))


@command(Kind.INPUT)
async def toggle(call: Call, target: Target) -> Result:
    """Turn a checkbox or switch the other way."""
    return await perform(call, Plan(target, SetChecked(None)))


@command(Kind.INPUT)
async def expand(call: Call, target: Target) -> Result:
    """Open a tree's item or a section. Does nothing if it is open already."""
    return await perform(call, Plan(target, SetExpanded(True)))


@command(Kind.INPUT)
async def collapse(call: Call, target: Target) -> Result:
    """Close a tree's item or a section. Does nothing if it is closed already."""
    return await perform(call, Plan(target, SetExpanded(False)))


@command(Kind.INPUT)
async def perform_action(
    call: Call, target: Target, name: Annotated[str, About("One that `get --property actions` lists.")]
) -> Result:
    """Run one of an element's own accessibility actions."""
    return await perform(call, Plan(target, NamedAction(name)))
