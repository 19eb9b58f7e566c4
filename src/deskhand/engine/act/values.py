"""Setting numbers and cells."""

import math
import re

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.engine.act import text as editing
from deskhand.engine.act.action import Action, Wrong
from deskhand.engine.act.keyboard import give_focus, mean_focus, tap
from deskhand.engine.act.reply import Effect
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model.cells import parse_address
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.render import describe
from deskhand.model.roles import Role
from deskhand.model.text import quote, shorten

_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")


def _number_in(text: str | None) -> float | None:
    """The number in a value such as `12,5 cm`."""
    found = _NUMBER.findall(text or "")
    return float(found[0].replace(",", ".")) if len(found) == 1 else None


async def set_number(action: Action, text: str) -> Result:
    node = action.node
    number = _number_in(text) if _NUMBER.fullmatch(text.strip()) else None
    if number is None and node.role is Role.SLIDER:
        raise invalid(f"{quote(shorten(text, 40))} is not a number", "Give a slider a plain number.")
    span = await action.accessibility.controls.number_range(node)
    # A field with a unit, as LibreOffice has, counts its range in another.
    plain = node.role is Role.SLIDER or not node.value or _NUMBER.fullmatch(node.value.strip())
    if span and number is not None and plain and not span[0] <= number <= span[1]:
        raise invalid(f"{describe(node)} goes from {span[0]:g} to {span[1]:g}", "Give a number in that range.")

    async def quietly() -> None:
        if number is None or not plain:
            raise Undelivered("it must be typed")
        await action.accessibility.controls.set_number(node, number)

    async def check(after: View) -> Effect | Wrong:
        now = after.same(node)
        if now is None or now.value is None:
            return Effect.UNCONFIRMED
        found, wanted = _number_in(now.value), _number_in(text)
        close = found is not None and wanted is not None and math.isclose(found, wanted, rel_tol=1e-5)
        return Effect.CONFIRMED if close or now.value == text else editing.difference(node, text, now.value)

    await action.deliver(
        quietly, editing.retyping(action, node, text) if node.role is Role.INCREMENTOR else None, InputKind.KEYS
    )
    mean_focus(action, node if node.role is Role.INCREMENTOR else None)
    return await action.finish(check)


async def set_cell(action: Action, text: str) -> Result:
    node, accessibility = action.node, action.accessibility
    around = reversed(action.before.tree.path_to(node.id))
    table = action.element.table or next((each for each in around if each.grid), None)
    if not table or not table.grid or not table.grid.sheet:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"{describe(node)} is not a sheet's cell",
            "Open its editor with double-click or press F2, then set the field that appears.",
        )
    if "\n" in text or "\t" in text:
        raise invalid("a newline or a tab would move to another cell", "Set one cell at a time, or use type.")

    async def by_hand(hands: Hands) -> None:
        await give_focus(action, hands, node)
        if not await accessibility.trees.is_focused(node):
            raise DeskhandError(Code.ACTION_FAILED, f"{describe(node)} was not reached", "End any edit: press Escape")
        await hands.write(text)
        # Delete drops what the sheet offers to complete the entry with, or empties the cell if nothing was typed.
        await tap(action, hands, "Delete Return" if text else "Delete Down")

    async def check(after: View) -> Effect | Wrong:
        where = parse_address(node.name)
        now = await accessibility.tables.cell(table, *where) if where else None
        if now is None:
            return Effect.UNCONFIRMED
        shown, formula = now.value or "", await accessibility.tables.entered(now)
        if text in (shown, formula) or (formula and _plain(formula) == _plain(text)):
            return Effect.CONFIRMED
        if shown != node.value and (formula or any(map(str.isdigit, text))):
            # A sheet shows a number in the cell's own format, and Calc gives a formula only up to its first colon.
            action.notes.append(f"{describe(now)} now shows {quote(shorten(shown, 200))}")
            return Effect.UNCONFIRMED
        return editing.difference(node, text, formula or shown)

    await action.deliver(None, by_hand, InputKind.KEYS)
    return await action.finish(check)


def _plain(formula: str) -> str:
    return re.sub(r"[\s\\]", "", formula).replace(";", ",").upper()
