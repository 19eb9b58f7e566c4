"""The cells of one table, read by row and column. Its children are never listed."""

from collections.abc import Sequence
from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.calls import path_of
from deskhand.backends.atspi.codes import ACCESSIBLE, TABLE
from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.atspi.items import Batch, Item, Plane
from deskhand.model import Grid, Node, Point, Rect, Role, State
from deskhand.model.text import fold

MAX_COLUMNS = 60
MAX_ROWS = 200
_MAX_UNPLACED = 4
# Past this many, a table that names its cells by address is a sheet.
_SHEET_COLUMNS = 256
_CELL_STATES = frozenset({State.SELECTED, State.EXPANDED, State.COLLAPSED, State.FOCUSED, State.CHECKED})


def cell_id(table: str, row: int, column: int) -> str:
    """Toolkits make a cell's element on demand and soon drop it, so a cell is known by its place."""
    return f"{table}#{row},{column}"


class Table:
    def __init__(self, peer: Peer, path: str, plane: Plane) -> None:
        self._peer = peer
        self._path = path
        self._id = peer.name + path
        self._plane = plane
        self._batch = Batch(peer)

    async def grid(self) -> Grid | None:
        """None for a grid of icons too, where the Table interface may not reach every cell."""
        asked = [get(self._path, TABLE, "NRows"), get(self._path, TABLE, "NColumns")]
        asked += [calls.count(self._path)] * self._peer.toolkit.drops_short_row
        rows, columns, *count = await self._peer.many(asked)
        if rows is None or columns is None:
            return None
        # A real table has a row of headers among its children, even if they are hidden.
        if count and columns > 1 and 0 <= (count[0] or 0) - rows * columns < columns:
            return None
        is_sheet = self._peer.toolkit.has_sheets and columns >= _SHEET_COLUMNS
        return Grid(rows, columns, sheet=is_sheet, addressed=is_sheet)

    async def visible(self, node: Node, grid: Grid) -> Node:
        """The table's node with the rows that show."""
        if not node.bounds or not grid.columns:
            return node._replace(grid=grid)
        every = range(min(grid.columns, MAX_COLUMNS))
        headers = await self.headers(every, node.bounds)
        top = max((header.bounds.bottom for header in headers.values() if header.bounds), default=node.bounds.y)
        area = Rect(node.bounds.x, top, node.bounds.width, max(1, node.bounds.bottom - top))
        columns = [column for column, header in headers.items() if header.bounds] or list(every)
        first, last = await self._rows_in(area, grid, columns[0])
        # A column that is hidden, or is only an icon, may have no rectangles.
        while last < first and grid.rows and columns[1:] and columns[0] < _MAX_UNPLACED:
            columns = columns[1:]
            first, last = await self._rows_in(area, grid, columns[0])
        cells = await self.cells(range(first, last + 1), columns, area)
        rows = [self._row(number, row, node.role) for number, row in enumerate(cells, first)]
        titles = [header for header in headers.values() if header.bounds]
        if any(header.name for header in titles):
            rows.insert(0, Node(f"{self._id}#header", Role.ROW, children=tuple(titles)))
        return node._replace(children=tuple(rows), grid=grid._replace(first=first))

    def _row(self, number: int, cells: list[Node], of: Role) -> Node:
        if of is not Role.TABLE and len(cells) == 1:
            return cells[0]._replace(role=Role.LISTITEM if of is Role.LIST else Role.TREEITEM)
        boxes = [cell.bounds for cell in cells if cell.bounds]
        bounds = boxes[0].union(boxes[-1]) if boxes else None
        return Node(f"{self._id}#{number}", Role.ROW, bounds=bounds, children=tuple(cells))

    async def headers(self, columns: range, clip: Rect | None = None) -> dict[int, Node]:
        if self._peer.toolkit.shares_headers and len(columns) > 1:
            each = [await self.headers(range(column, column + 1), clip) for column in columns]
            return {column: header for found in each for column, header in found.items()}
        found = await self._peer.many([Request(self._path, TABLE, "GetColumnHeader", "i", (n,)) for n in columns])
        items = {column: Item(ref[1]) for column, ref in zip(columns, found, strict=True) if path_of(ref)}
        for item in items.values():
            self._batch.add(calls.name(item.path), item, "name")
            self._batch.add(self._plane.extents(item.path), item, self._on_box)
        await self._batch.send()
        return {
            column: Node(
                f"{self._id}#header{column}",  # its element may be new each time
                Role.COLUMNHEADER,
                item.name or "",
                bounds=item.box.overlap(clip) if item.box and clip else None,
            )
            for column, item in items.items()
        }

    async def _rows_in(self, area: Rect, grid: Grid, column: int) -> tuple[int, int]:
        """The first and last rows that show."""
        start = 0
        if grid.rows > MAX_ROWS // 4:
            # A row that is out of view may have no position, which rules out a binary search.
            for down in (4, 12, 30, 60):
                hit = await self._peer.one(self._plane.at(self._path, Point(area.x + 20, area.y + down)))
                index = await self._peer.one(Request(hit[1], ACCESSIBLE, "GetIndexInParent")) if path_of(hit) else None
                if index is not None and index >= 0:
                    row = await self._peer.one(Request(self._path, TABLE, "GetRowAtIndex", "i", (index,)))
                    if row is not None and row >= 0:
                        start = max(0, row - 4)
                        break
        shown: list[int] = []
        for chunk in range(start, min(grid.rows, start + MAX_ROWS), 16):
            rows = range(chunk, min(grid.rows, chunk + 16))
            boxes = await self._boxes([(row, column) for row in rows])
            here = [row for row, box in zip(rows, boxes, strict=True) if _row_shows(box, area)]
            shown += here
            if shown and rows[-1] not in here:
                break
        return (shown[0], shown[-1]) if shown else (0, -1)

    async def _items(self, places: Sequence[tuple[int, int]]) -> list[Item]:
        found = await self._peer.many([calls.cell(self._path, *place) for place in places])
        return [Item(path_of(ref) or codes.NULL) for ref in found]

    async def _boxes(self, places: Sequence[tuple[int, int]]) -> list[Rect | None]:
        found = await self._peer.many([self._plane.extents(item.path) for item in await self._items(places)])
        return list(map(self._plane.rect, found))

    def _on_box(self, item: Item, extents: Any) -> None:
        item.box = self._plane.rect(extents)

    async def cells(self, rows: Sequence[int], columns: Sequence[int], clip: Rect | None = None) -> list[list[Node]]:
        places = [(row, column) for row in rows for column in columns]
        items = await self._items(places)
        for item in items:
            self._request_cell(item)
            if clip:
                self._batch.add(self._plane.extents(item.path), item, self._on_box)
        await self._batch.send()
        nodes = [self._cell(item, place, clip) for item, place in zip(items, places, strict=True)]
        return [nodes[start : start + len(columns)] for start in range(0, len(nodes), len(columns))]

    async def rows_holding(self, wanted: str, rows: range, columns: Sequence[int]) -> list[int]:
        """The rows in which a cell's name holds a text. AT-SPI has no way with fewer than two calls a cell."""
        places = [(row, column) for row in rows for column in columns]
        items = await self._items(places)
        for item in items:
            self._request_cell(item, with_state=False)
        await self._batch.send()
        return sorted({row for item, (row, _) in zip(items, places, strict=True) if fold(wanted) in fold(_words(item))})

    def _request_cell(self, item: Item, *, with_state: bool = True) -> None:
        if self._peer.toolkit.named_cells_have_parts:
            self._batch.add(calls.count(item.path), item, self._on_count)
        self._batch.add(calls.name(item.path), item, self._on_name)
        if with_state:
            self._batch.add(calls.state(item.path), item, Item.set_flags)

    def _on_count(self, item: Item, count: int | None) -> None:
        if count:
            self._on_name(item, "")

    def _on_name(self, item: Item, name: str | None) -> None:
        """A cell with no name is made of parts, such as an icon and a text, or is a checkbox."""
        if name == "" and item.paths is None and item.depth < 2:
            item.paths = []
            self._batch.add(calls.children(item.path), item, self._on_parts)
        item.name = name if item.paths is None else ""

    def _on_parts(self, item: Item, parts: Any) -> None:
        for _, path in parts or ():
            item.children.append(part := Item(path, depth=item.depth + 1))
            self._request_cell(part)
        if not parts:
            self._peer.toolkit.read_unnamed_cell(item, self._batch)

    def _cell(self, item: Item, place: tuple[int, int], clip: Rect | None) -> Node:
        parts = [item, *item.children]
        states = cell_states(item.flags or 0)
        bounds = item.box.overlap(clip) if item.box and clip else None
        role = Role.TREEITEM if states & {State.EXPANDED, State.COLLAPSED} else Role.CELL
        if box := next((part for part in parts if part.description == "toggle"), None):
            role = Role.CHECKBOX
            states |= {State.CHECKABLE, State.CHECKED} if box.has(codes.CHECKED) else {State.CHECKABLE}
        elif State.CHECKED in states or item.has(codes.CHECKABLE):
            role, states = Role.CHECKBOX, states | {State.CHECKABLE}
        return Node(cell_id(self._id, *place), role, _words(item), None, states, bounds, row=place[0])


def _words(cell: Item) -> str:
    return " ".join(dict.fromkeys(part.name.strip() for part in (cell, *cell.children) if part.name)).strip()


def cell_states(flags: int) -> frozenset[State]:
    return codes.states(0, Role.CELL, flags) & _CELL_STATES


def _row_shows(box: Rect | None, area: Rect) -> bool:
    return bool(box and box.height and box.bottom > area.y + 2 and box.y < area.bottom - 2)
