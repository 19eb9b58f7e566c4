"""Writing cells."""

import re

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.field_text import compare
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack
from deskhand.engine.view import View
from deskhand.model import failed, invalid, unsupported
from deskhand.model.cells import parse_address
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten


async def set_cell(scene: Scene, text: str) -> Delivery:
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
