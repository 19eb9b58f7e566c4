"""Replacing the value of any control."""

import math
import re
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.cells import set_cell
from deskhand.engine.act.checks import confirm_if_password
from deskhand.engine.act.deliver import Step, deliver
from deskhand.engine.act.field_text import compare, require_editable
from deskhand.engine.act.focus import set_pending_focus
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.replace import replace_text, retyping
from deskhand.engine.act.select import Select
from deskhand.engine.act.states import SetChecked
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, ReadBack
from deskhand.engine.view import View
from deskhand.model import Role, State, invalid, unsupported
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
            return await set_cell(scene, value)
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
