"""Selecting a range of a sheet's cells."""

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, ReadBack
from deskhand.engine.view import View
from deskhand.model import Chord, Modifier, State, too_much
from deskhand.model.cells import parse_range

_LONGEST_RANGE = 1000


async def select_range(scene: Scene, wanted: str) -> Delivery:
    sheet, tables = scene.node, scene.accessibility.tables
    rows, columns = parse_range(wanted)
    if len(rows) + len(columns) > _LONGEST_RANGE:
        raise too_much("that range is too long to select", "Type it into the app's name box.")
    corners = (rows[0], columns[0]), (rows[-1], columns[-1])

    async def by_input(sender: Sender) -> None:
        if not (first := await tables.cell(sheet, *corners[0])):
            raise Undelivered("the sheet has no such cell")
        await give_focus(sender, first)
        # Stepping out and back ends any selection that there was.
        await sender.press("Down Up")
        for key, steps in (("Right", len(columns) - 1), ("Down", len(rows) - 1)):
            await sender.press([Chord(key, (Modifier.SHIFT,))] * steps)

    async def check(after: View) -> ReadBack:
        beyond = (rows.stop, columns[-1]), (rows[-1], columns.stop)
        cells = [await tables.cell(sheet, *where) for where in (*corners, *beyond)]
        chosen = [bool(cell and cell.states & {State.SELECTED, State.FOCUSED}) for cell in cells]
        return INTENDED if chosen == [True, True, False, False] else UNKNOWN

    return (await deliver(scene, Step(InputKind.KEYS, by_input))).expecting(check)
