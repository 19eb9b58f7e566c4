"""Tables, sheets and long lists, beyond the rows that show."""

import contextlib
import functools

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.cells import MAX_COLUMNS
from deskhand.backends.atspi.codes import ACCESSIBLE
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.atspi.sheets import AddressedTable
from deskhand.backends.protocols import Reach, Rows, Undelivered
from deskhand.model import Node, Role, State
from deskhand.model.cells import Block, parse_block
from deskhand.model.prune import row_text
from deskhand.model.text import fold

# A sheet's data is taken to end where this many columns in a row are empty.
_EMPTY_COLUMNS = 8
_MAX_SEARCHED = 20_000
_MAX_FOUND = 1_000


class AtspiTables:
    def __init__(self, bus: Bus, reader: Reader) -> None:
        self._bus = bus
        self._reader = reader

    async def _cells(self, node: Node) -> AddressedTable:
        element = await self._bus.element(node)
        return AddressedTable(self._bus.peer(node), element.path, self._reader.planes.get(node.id, Plane(0)))

    async def _children(self, node: Node, rows: range) -> list[str]:
        peer, path = await self._bus.element(node)
        return [child[1] for child in await peer.many([calls.child(path, index) for index in rows]) if child]

    async def rows(self, table: Node, rows: range, columns: range | None) -> Rows | None:
        peer, grid = self._bus.peer(table), table.grid
        read = functools.partial(self._reader.subtrees, peer)
        if not grid:
            return await peer.toolkit.list_rows(await self._bus.element(table), rows, read)
        rows = range(rows.start, min(rows.stop, grid.rows))
        if table.id not in self._reader.planes:
            items = await read(await self._children(table, rows), Reach(offscreen=True))
            return Rows([], [item.words() for item in items], grid.rows)
        source = await self._cells(table)
        if columns is None and grid.sheet:
            return Rows([], await _filled(source, rows, grid.columns), grid.rows)
        columns = columns or range(MAX_COLUMNS)
        columns = range(columns.start, min(columns.stop, grid.columns))
        if not columns:
            return Rows([], [], grid.rows)
        if grid.sheet:
            return Rows([], await _texts(source, rows, columns), grid.rows)
        headers = await source.headers(columns)
        titles = [headers[column].name if column in headers else "" for column in columns]
        cells = await source.cells(rows, columns)
        return Rows(titles if any(titles) else [], [[_shown(cell) for cell in row] for row in cells], grid.rows)

    async def cell(self, table: Node, row: int, column: int) -> Node | None:
        grid, source = table.grid, await self._cells(table)
        if grid and grid.sheet and row < grid.rows and column < grid.columns:
            return await source.sheet_cell((row, column), table.bounds)
        if not grid or grid.sheet or not grid.used:
            return None
        rows, columns, _ = parse_block(grid.used)
        with contextlib.suppress(Undelivered):
            if row in rows and column in columns and (api := await source.api()):
                (text,), _ = await api.shown([(row, column)])
                return (await source.far_cells(grid, {(row, column): text}))[0]
        return None

    async def search(self, table: Node, wanted: str) -> list[Node]:
        if not table.grid:
            return []
        if table.grid.addressed:
            with contextlib.suppress(Undelivered):
                source = await self._cells(table)
                if api := await source.api():
                    texts = {each.place: each.text for each in await api.search(wanted, _MAX_FOUND)}
                    return await source.far_cells(table.grid, texts)
            return []
        peer, rows = self._bus.peer(table), range(min(table.grid.rows, _MAX_SEARCHED))
        if table.id in self._reader.planes:
            columns = range(min(table.grid.columns, MAX_COLUMNS))
            source = await self._cells(table)
            found = []
            for start in range(0, min(len(rows), _MAX_SEARCHED // max(1, len(columns))), 200):
                holding = await source.rows_holding(wanted, rows[start : start + 200], columns)
                cells = await source.cells(holding, columns) if holding else []
                found += [
                    cell._replace(context=row_text(Node("", Role.ROW, children=tuple(row))))
                    for row in cells
                    for cell in row
                    if fold(wanted) in fold(cell.name)
                ]
            if table.role is not Role.TABLE and len(columns) == 1:
                role = Role.LISTITEM if table.role is Role.LIST else Role.TREEITEM
                found = [cell._replace(role=role) for cell in found]
        else:
            paths = await self._children(table, rows)
            names = await peer.many([calls.name(path) for path in paths])
            if not any(names):  # icons may keep their words as text
                names = await peer.many([calls.text(path) for path in paths])
            found = [
                Node(f"{peer.name}{path}", Role.LISTITEM, name, row=row, context=name)
                for row, (path, name) in enumerate(zip(paths, names, strict=True))
                if name and fold(wanted) in fold(name)
            ]
        return [each._replace(states=each.states | {State.OFFSCREEN}) for each in found]

    def searched_rows(self, table: Node) -> int:
        if table.grid and table.grid.addressed:
            return _MAX_FOUND
        columns = max(1, table.grid.columns) if table.grid else 1
        return _MAX_SEARCHED // columns if columns <= MAX_COLUMNS else 0

    async def entered(self, cell: Node) -> str | None:
        attributes = await (await self._bus.element(cell)).call(ACCESSIBLE, "GetAttributes") or {}
        return f"={attributes['Formula'].removeprefix('=')}" if attributes.get("Formula") else None


async def _texts(table: AddressedTable, rows: range, columns: range) -> list[list[str]]:
    texts, _ = await table.texts(Block(rows, columns).places())
    return [texts[at : at + len(columns)] for at in range(0, len(texts), len(columns))]


async def _filled(table: AddressedTable, rows: range, most: int) -> list[list[str]]:
    texts: list[list[str]] = [[] for _ in rows]
    for start in range(0, most, _EMPTY_COLUMNS):
        block = await _texts(table, rows, range(start, min(most, start + _EMPTY_COLUMNS)))
        if not any(map(any, block)):
            break
        texts = [row + more for row, more in zip(texts, block, strict=True)]
    width = max((index + 1 for row in texts for index, text in enumerate(row) if text), default=0)
    return [row[:width] for row in texts]


def _shown(cell: Node) -> str:
    if cell.role is Role.CHECKBOX:
        return f"[{'x' if State.CHECKED in cell.states else ' '}] {cell.name}".strip()
    return cell.name
