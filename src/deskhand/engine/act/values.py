"""Replacing the value of any control."""

import math
import re
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import confirm_if_password
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, set_pending_focus
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.select import Select
from deskhand.engine.act.states import SetChecked
from deskhand.engine.act.text import compare, replace_text, require_editable, retyping
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack
from deskhand.engine.view import View
from deskhand.model import Role, State, failed, invalid, unsupported
from deskhand.model.cells import parse_address
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten

_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")
_BOOLEANS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


@dataclass(frozen=True, slots=True)
class SetValue:
    value: str

    async def __call__(self, scene: Scene) -> Delivery | Already:
        scene = await aim(scene, Aim.NOWHERE if scene.node.role is Role.CELL else Aim.IN_VIEW)
        node, value = scene.node, self.value
        require_editable(node)
        await confirm_if_password(scene, node)
        if State.CHECKABLE in node.states:
            if value.lower() not in _BOOLEANS:
                raise invalid(f"{describe(node)} is on or off", "Give true or false.")
            return await SetChecked(_BOOLEANS[value.lower()])(scene)
        if node.role is Role.COMBOBOX and State.EDITABLE not in node.states:
            return await Select(value)(scene)
        if node.role in (Role.SLIDER, Role.INCREMENTOR):
            return await _set_number(scene, value)
        if node.role is Role.CELL:
            return await _set_cell(scene, value)
        if node.role not in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE not in node.states:
            raise unsupported(f"{describe(node)} has no value to set", "Name a field.")
        return await replace_text(scene, node, value)


def _number_in(text: str | None) -> float | None:
    """The number in a value such as `12,5 cm`."""
    found = _NUMBER.findall(text or "")
    return float(found[0].replace(",", ".")) if len(found) == 1 else None


async def _set_number(scene: Scene, text: str) -> Delivery:
    node, controls = scene.node, scene.accessibility.controls
    number = _number_in(text) if _NUMBER.fullmatch(text.strip()) else None
    if number is None and node.role is Role.SLIDER:
        raise invalid(f"{quote(shorten(text, 40))} is not a number", "Give a slider a plain number.")
    span = await controls.number_range(node)
    # A field that shows a unit may count its range in another.
    plain = node.role is Role.SLIDER or not node.value or _NUMBER.fullmatch(node.value.strip())
    if span and number is not None and plain and not span[0] <= number <= span[1]:
        raise invalid(f"{describe(node)} goes from {span[0]:g} to {span[1]:g}", "Give a number in that range.")

    async def by_accessibility() -> None:
        if number is None or not plain:
            raise Undelivered("it must be typed")
        await controls.set_number(node, number)

    async def check(after: View) -> ReadBack:
        now = after.same(node)
        if now is None or now.value is None:
            return UNKNOWN
        found, wanted = _number_in(now.value), _number_in(text)
        close = found is not None and wanted is not None and math.isclose(found, wanted, rel_tol=1e-5)
        return INTENDED if close or now.value == text else compare(node, text, now.value)

    takes_keys = node.role is Role.INCREMENTOR
    delivery = await deliver(
        scene, Step(InputKind.KEYS, retyping(node, text) if takes_keys else None, by_accessibility)
    )
    set_pending_focus(scene, node if takes_keys else None)
    return delivery.expecting(check)


async def _set_cell(scene: Scene, text: str) -> Delivery:
    node, tables = scene.node, scene.accessibility.tables
    around = reversed(scene.view.tree.path_to(node.id))
    table = scene.element.table or next((each for each in around if each.grid), None)
    if not table or not table.grid or not table.grid.sheet:
        message = f"{describe(node)} is not a sheet's cell"
        raise unsupported(message, "Open its editor with double-click or press F2, then set the field that appears.")
    if "\n" in text or "\t" in text:
        raise invalid("a newline or a tab would move to another cell", "Set one cell at a time, or use type.")

    async def by_input(sender: Sender) -> None:
        await give_focus(sender, node)
        if not await scene.accessibility.trees.is_focused(node):
            raise failed(f"{describe(node)} was not reached", "End any edit: press Escape")
        await sender.hands.write(text)
        # Delete drops the completion that the sheet suggests, or empties the cell if nothing was typed.
        await sender.press("Delete Return" if text else "Delete Down")

    async def check(after: View) -> ReadBack:
        where = parse_address(node.name)
        now = await tables.cell(table, *where) if where else None
        if now is None:
            return UNKNOWN
        shown, formula = now.value or "", await tables.entered(now)
        if text in (shown, formula) or (formula and _normalized(formula) == _normalized(text)):
            return INTENDED
        if shown != node.value and not is_reformatted(text, shown) and (formula or any(map(str.isdigit, text))):
            # A sheet shows a number in the cell's own format, and may report only part of a formula.
            return ReadBack(Found.UNKNOWN, f"{describe(now)} now shows {quote(shorten(shown, 200))}")
        return compare(node, text, formula or shown)

    return (await deliver(scene, Step(InputKind.KEYS, by_input))).expecting(check)


def _normalized(formula: str) -> str:
    return re.sub(r"[\s\\]", "", formula).replace(";", ",").upper()
