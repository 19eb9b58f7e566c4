"""Selecting a range of cells."""

import contextlib

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, ReadBack, wrong
from deskhand.engine.locate.sheets import open_sheet
from deskhand.engine.view import View
from deskhand.model import Chord, Modifier, Node, State
from deskhand.model.cells import Block, parse_address, parse_block

_MAX_KEYS = 1000


async def select_range(scene: Scene, wanted: str) -> Delivery:
    table, block = scene.node, parse_block(wanted)
    sheet = await open_sheet(scene.call, table, block.sheet)

    async def by_api() -> None:
        if not sheet:
            raise Undelivered("the app has no API for cells")
        await sheet.select(block)

    async def by_input(sender: Sender) -> None:
        if block.sheet or len(block.rows) + len(block.columns) > _MAX_KEYS:
            raise Undelivered("keys cannot reach that range. Type it into the app's name box")
        rows, columns = _steps(table, block)
        if not (first := await scene.accessibility.tables.cell(table, block.rows[0], block.columns[0])):
            raise Undelivered("the sheet has no such cell")
        await give_focus(sender, first)
        # Stepping out and back ends any selection that there was.
        await sender.press("Down Up")
        for key, steps in (("Right", columns), ("Down", rows)):
            await sender.press([Chord(key, (Modifier.SHIFT,))] * steps)

    async def check(after: View) -> ReadBack:
        is_selected = None
        with contextlib.suppress(Undelivered):
            is_selected = await sheet.is_selected(block) if sheet else None
        if is_selected is None:
            is_selected = await _corners_are_selected(scene, table, block)
        why = "It may begin or end in a hidden row or column, or inside a merged cell"
        return INTENDED if is_selected else wrong(f"what is selected is not exactly {block}. {why}")

    keys = by_input if table.grid and table.grid.sheet else None
    return (await deliver(scene, Step(InputKind.KEYS, keys, by_api, needs_pixels=False))).expecting(check)


def _steps(table: Node, block: Block) -> tuple[int, int]:
    """How many presses lead down and across. A key skips what is hidden, which is known for the part that shows."""
    shown = [place for cell in table.walk() if (place := parse_address(cell.name))]

    def along(wanted: range, seen: set[int]) -> int:
        return sum(each in seen or not min(seen, default=0) < each < max(seen, default=0) for each in wanted[1:])

    return along(block.rows, {row for row, _ in shown}), along(block.columns, {column for _, column in shown})


async def _corners_are_selected(scene: Scene, table: Node, block: Block) -> bool:
    rows, columns, _ = block
    places = (rows[0], columns[0]), (rows[-1], columns[-1]), (rows.stop, columns[-1]), (rows[-1], columns.stop)
    cells = [await scene.accessibility.tables.cell(table, *place) for place in places]
    return [bool(cell and cell.states & {State.SELECTED, State.FOCUSED}) for cell in cells] == [
        True,
        True,
        False,
        False,
    ]
