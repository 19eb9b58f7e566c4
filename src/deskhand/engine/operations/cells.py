"""Writing cells: a block of them, or one."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.backends.protocols.sheets import Sheet
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.locate.sheets import holder_of_cells, open_sheet, table_around
from deskhand.engine.operations.field_text import compare
from deskhand.engine.operations.formula_bar import FormulaBar
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Role, failed, invalid, unsupported
from deskhand.model.cells import Block, Place, address, around, is_error, parse_address
from deskhand.model.entries import Content, Entry, Formula, Quantity, as_date, as_text, is_date_format, parse_entry
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.text import count, quote, shorten

_LISTED = 8
_ELSEWHERE = (
    "Name a spreadsheet's window, or a table in a text or on a slide. Elsewhere use set-value. "
    "If the sheet is a canvas, go to the first cell and type, with a tab between cells and a newline after each row."
)


@dataclass(frozen=True, slots=True)
class Write:
    rows: Sequence[Sequence[Entry]]
    # Its first cell is the corner. None: the target is.
    where: Block | None

    async def __call__(self, scene: Scene) -> Delivery:
        holder = holder_of_cells(scene.element)
        sheet = await open_sheet(scene.call, holder, self.where and self.where.sheet) if holder else None
        bar = None if holder else FormulaBar.find(scene)
        if not sheet and not bar:
            message = f"{describe(scene.node)} has no cells that can be written through the app's API"
            raise unsupported(message, _ELSEWHERE)
        corner = self._corner(scene.node)
        entries = {
            (row, column): entry
            for row, cells in enumerate(self.rows, corner[0])
            for column, entry in enumerate(cells, corner[1])
        }
        block = around(list(entries))
        if (
            (where := self.where)
            and where.size > 1
            and not (block.rows[-1] in where.rows and block.columns[-1] in where.columns)
        ):
            raise invalid(f"the rows would fill {block}, which goes past {where}", "Give the first cell alone.")
        if not sheet:
            assert bar
            return await bar.write(entries, where and where.sheet)
        note = ""

        async def by_api() -> None:
            nonlocal note
            dates, note = await _dates(sheet, entries)
            entries.update(dates)
            rows = enumerate(self.rows, corner[0])
            await sheet.write(corner, [[entries[y, corner[1] + x] for x in range(len(row))] for y, row in rows])

        delivery = await deliver(scene, Step(InputKind.KEYS, by_accessibility=by_api, needs_pixels=False))
        return delivery.expecting(_read_back(sheet, entries, note))

    def _corner(self, node: Node) -> Place:
        if self.where:
            return self.where.rows[0], self.where.columns[0]
        if node.role is Role.CELL and (place := parse_address(node.name)):
            return place
        raise invalid("it is not said where the rows go", "Give their first cell, as in --range A1.")


async def _dates(sheet: Sheet, entries: dict[Place, Entry]) -> tuple[dict[Place, Quantity], str]:
    """The strings such as 2031-12-24 that go into a column of dates, where text would neither sort nor add up."""
    dates = {place: date for place, entry in entries.items() if (date := as_date(entry))}

    async def has_dates(row: int, column: int) -> bool:
        for above in range(row, max(-1, row - 2), -1):
            try:
                code = str((await sheet.format((above, column))).get("number_format", ""))
            except DeskhandError:  # a row that a table in a text has yet to get
                return False
            if code == "@" or is_date_format(code):
                return code != "@"
        return False

    tops = {column: row for row, column in reversed(dates)}
    dated = {column for column, row in tops.items() if await has_dates(row, column)}
    left = [address(*place) for place in dates if place[1] not in dated]
    note = f"{left[0]} holds text, since its column has no dates. set-value makes a date" if left else ""
    return {place: date for place, date in dates.items() if place[1] in dated}, note


def _holds(found: Content, entry: Entry) -> bool:
    if isinstance(entry, Formula):
        return isinstance(found, Formula) and found.is_like(entry)
    if isinstance(entry, Quantity) and found == entry.number:
        return True
    # A table in a text holds a number as its digits.
    return found == entry or (not isinstance(entry, str) and found == as_text(entry))


def _listed(parts: list[str]) -> str:
    return "; ".join(parts[:_LISTED]) + f"; and {len(parts) - _LISTED} more" * (len(parts) > _LISTED)


def _read_back(sheet: Sheet, entries: dict[Place, Entry], note: str = "") -> Callable[[View], Awaitable[ReadBack]]:
    block = around(list(entries))

    async def check(after: View) -> ReadBack:
        computed = [place for place, entry in entries.items() if isinstance(entry, Formula)]
        try:
            contents = await sheet.contents(block)
            results = dict(zip(computed, (await sheet.shown(computed)).texts if computed else (), strict=True))
        except Undelivered as why:
            return ReadBack(Found.UNKNOWN, str(why))
        differing = {
            place: found for place, entry in entries.items() if not _holds(found := contents.get(place, ""), entry)
        }
        parts = [f"{address(*place)} holds {quote(shorten(as_text(found), 100))}" for place, found in differing.items()]
        if not all(place in results and isinstance(found, Formula) for place, found in differing.items()):
            return wrong(f"{count(len(parts), 'cell')} of {block} did not take what was written: {_listed(parts)}")
        if differing:
            return ReadBack(Found.UNKNOWN, f"the app has reworded a formula: {_listed(parts)}")
        # The diff has the results that are in view.
        in_view = {node.name for node in after.tree.walk() if node.role is Role.CELL}
        told = [
            f"{address(*place)} shows {quote(shorten(text, 100))}"
            for place, text in results.items()
            if is_error(text) or len(entries) == 1 or (len(results) <= _LISTED and address(*place) not in in_view)
        ]
        return ReadBack(
            Found.INTENDED, _listed([note] * bool(note) + told), {"range": str(block), "cells": len(entries)}
        )

    return check


async def set_cell(scene: Scene, text: str) -> Delivery:
    node, table, place = scene.node, table_around(scene.element), parse_address(scene.node.name)
    if not table or not place:
        message = f"{describe(node)} is not a sheet's cell"
        raise unsupported(message, "Open its editor with double-click or press F2, then set the field that appears.")
    sheet, entry, is_sheet = await open_sheet(scene.call, table), parse_entry(text), table.grid and table.grid.sheet

    async def by_api() -> None:
        if not sheet:
            raise Undelivered("the app has no API for cells")
        await sheet.write(place, [[entry]])

    async def by_input(sender: Sender) -> None:
        if "\n" in text or "\t" in text:
            raise Undelivered("a newline or a tab would move to another cell")
        await give_focus(sender, node)
        if not await scene.accessibility.trees.is_focused(node):
            raise failed(f"{describe(node)} was not reached", "End any edit: press Escape")
        await sender.hands.write(text)
        # Delete drops the completion that the sheet suggests, or empties the cell if nothing was typed.
        await sender.press("Delete Return" if text else "Delete Down")

    async def check_typed(after: View) -> ReadBack:
        with contextlib.suppress(Undelivered):
            if sheet and _holds((await sheet.contents(around([place]))).get(place, ""), entry):
                return INTENDED
        if not (now := await scene.accessibility.tables.cell(table, *place)):
            return UNKNOWN
        shown, formula = now.value or "", await scene.accessibility.tables.entered(now)
        if text == shown or (formula and Formula(formula).is_like(Formula(text))):
            return INTENDED
        if formula or (shown != node.value and not is_reformatted(text, shown) and any(map(str.isdigit, text))):
            # A sheet shows a number in the cell's own format, and a tree may give only part of a formula.
            return ReadBack(Found.UNKNOWN, f"{describe(now)} now shows {quote(shorten(shown, 200))}")
        return compare(node, text, shown)

    delivery = await deliver(scene, Step(InputKind.KEYS, by_input if is_sheet else None, by_api, needs_pixels=False))
    is_exact = scene.call.sent.route is Route.ACCESSIBILITY
    return delivery.expecting(_read_back(sheet, {place: entry}) if sheet and is_exact else check_typed)
