"""Replacing the value of any control."""

import itertools
from dataclasses import dataclass

from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import confirm_if_password
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.locate.sheets import table_around
from deskhand.engine.operations.blind_field import replace_pixels
from deskhand.engine.operations.cell_editor import edit_cell, may_edit_in_place
from deskhand.engine.operations.cells import set_cell
from deskhand.engine.operations.colors import is_color_for, set_color
from deskhand.engine.operations.date_picker import moment_for, pick_moment, type_date
from deskhand.engine.operations.dates import is_date_box, is_made_of_parts, set_date_box, set_parts
from deskhand.engine.operations.field_text import require_editable
from deskhand.engine.operations.numbers import set_number
from deskhand.engine.operations.replace import replace_text
from deskhand.engine.operations.select import Select
from deskhand.engine.operations.states import SetChecked
from deskhand.engine.operations.tree_paths import at_node
from deskhand.model import Node, Role, State, invalid, unsupported
from deskhand.model.render import describe
from deskhand.model.roles import FIELDS

_ROWS = (Role.CELL, Role.LISTITEM, Role.TREEITEM)
_PIXELS = (Role.WINDOW, Role.DIALOG, Role.CANVAS, Role.GROUP)
_BOOLEANS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


@dataclass(frozen=True, slots=True)
class SetValue:
    value: str

    async def __call__(self, scene: Scene) -> Delivery | Already:
        scene = await aim(scene, Aim.NOWHERE if scene.node.role is Role.CELL else Aim.IN_VIEW)
        if scene.traits.web and not scene.element.point and (field := _field_under(scene)):
            scene = await aim(scene.rebased(scene.view, field), Aim.IN_VIEW)
        node, value = scene.node, self.value
        if scene.element.point and node.role in _PIXELS and State.EDITABLE not in node.states:
            return await replace_pixels(scene, value)
        if (moment := moment_for(scene, value)) and (picked := await pick_moment(scene, moment, value)):
            return picked
        if is_color_for(scene, value):
            return await set_color(scene, value)
        require_editable(node)
        await confirm_if_password(scene, node)
        if State.CHECKABLE in node.states:
            if value.lower() not in _BOOLEANS:
                raise invalid(f"{describe(node)} is on or off", "Give true or false.")
            return await SetChecked(_BOOLEANS[value.lower()])(scene)
        if node.role is Role.COMBOBOX and State.EDITABLE not in node.states:
            return await Select(value)(scene)
        if State.SEGMENTED in node.states:
            return await (replace_text(scene, node, value) if scene.window.is_tab else set_parts(scene, value))
        if scene.traits.web and is_made_of_parts(node):
            return await set_parts(scene, value)
        if node.role in (Role.SLIDER, Role.INCREMENTOR):
            return await (set_date_box if is_date_box(node) else set_number)(scene, value)
        if node.role is Role.CELL and table_around(scene.element):
            return await set_cell(scene, value)
        if node.role in _ROWS and State.EDITABLE not in node.states:
            fields = [each for each in node.walk() if each.role in FIELDS]
            return await (self(at_node(scene, fields[0], node)) if len(fields) == 1 else edit_cell(scene, value))
        if node.role not in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE not in node.states:
            if may_edit_in_place(scene):
                return await edit_cell(scene, value)
            raise unsupported(
                f"{describe(node)} has no value to set", "Name a field. If a click on this opens one, click it first."
            )
        return await (type_date(scene, value) if moment else replace_text(scene, node, value))


def _field_under(scene: Scene) -> Node | None:
    """The field with no name that a page's plain words head. They are its label, and no text to click and edit."""
    label = scene.node
    holders = scene.view.tree.path_to(label.id)[-2:-1] if label.role is Role.TEXT else []
    pairs = (pair for holder in holders for pair in itertools.pairwise(holder.children))
    field = next((after for before, after in pairs if before.id == label.id), None)
    if not field or field.role not in FIELDS or field.name or not field.bounds or not label.bounds:
        return None
    gap, indent = field.bounds.y - label.bounds.bottom, abs(field.bounds.x - label.bounds.x)
    return field if abs(gap) <= label.bounds.height and indent <= label.bounds.height else None
