"""Tables whose cells have addresses: what shows of a sheet, in all its panes, and of a table in a text.

The tree says where cells are. What they hold comes from the app's own API where it has one, since a tree gives an
error value as an empty cell, and is slow.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.cells import MAX_COLUMNS, MAX_ROWS, Table, cell_id, cell_states
from deskhand.backends.atspi.codes import Kind, bits
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Sheet
from deskhand.model import Grid, Node, Point, Rect, Role, State
from deskhand.model.cells import Place, address, parse_address

# Whether an area looks as it did at the last read.
LooksSame = Callable[[Rect], bool]
# No character of a cell is wider at the usual zoom, so a text of this many points a character shows whole.
_WIDEST_CHARACTER = 9
_LETTERS = 26


@dataclass(slots=True)
class SheetCache:
    """What showed of a sheet at the last read. It repaints all its cells for any change, and reading each is slow."""

    cells: dict[Place, Node] = field(default_factory=dict)
    # By pane and the cells in its corners, the rectangle of each row's first cell.
    rows: dict[tuple["Pane", Place, Place], dict[int, Rect]] = field(default_factory=dict)
    repainted: list[Rect] = field(default_factory=list)

    def cell(self, place: Place, box: Rect, looks_same: LooksSame) -> Node | None:
        old = self.cells.get(place)
        if not old or old.bounds != box:
            return None
        if not any(map(box.overlap, self.repainted)):
            return old
        return old if len(old.value or "") * _WIDEST_CHARACTER <= box.width and looks_same(box) else None

    def has_stayed(self, row: Rect) -> bool:
        """A row that moves is repainted somewhere at its height, if only in its number."""
        return not any(area.y < row.bottom and row.y < area.bottom for area in self.repainted)


class Pane(NamedTuple):
    """A part of a sheet that scrolls by itself, or is frozen. Each is a table of its own in the tree."""

    path: str
    area: Rect


class AtspiSheets:
    def __init__(self, bus: Bus, invalidate: Callable[[str, str, bool], None]) -> None:
        self._bus = bus
        self._invalidate = invalidate

    async def open(self, node: Node, name: str | None = None) -> Sheet | None:
        with contextlib.suppress(Undelivered):
            peer, element = self._bus.peer(node), await self._bus.element(node)
            # A write out of view changes the used range, with neither an event nor a repaint.
            return await peer.toolkit.sheet(element, name, lambda: self._invalidate(peer.name, element.path, False))
        return None


class AddressedTable(Table):
    async def api(self) -> Sheet | None:
        return await self._peer.toolkit.sheet(Element(self._peer, self._path), None, lambda: None)

    async def texts(self, places: Sequence[Place]) -> tuple[list[str], str | None]:
        """What a sheet's cells show, and its used range if the app says that."""
        with contextlib.suppress(Undelivered):
            if api := await self.api():
                texts, used = await api.shown(places)
                return texts, str(used or "")
        batch = [calls.text(item.path) for item in await self._items(places)]
        return [text or "" for text in await self._peer.many(batch)], None

    async def sheet_cell(self, place: Place, clip: Rect | None) -> Node | None:
        (item,) = await self._items([place])
        state, extents = await self._peer.many([calls.state(item.path), self._plane.extents(item.path)])
        if state is None:
            return None
        box, ((text,), _) = self._plane.rect(extents), await self.texts([place])
        bounds = box.overlap(clip) if box and clip else None
        states = cell_states(bits(state)) | (set() if bounds else {State.OFFSCREEN})
        return Node(cell_id(self._id, *place), Role.CELL, address(*place), text, states, bounds, row=place[0])

    async def far_cells(self, grid: Grid, texts: dict[Place, str]) -> list[Node]:
        """Nodes for cells that are known through the API."""
        # A table in a text has an element for each page that it is on, whose rows count from that page's first.
        last = None if grid.sheet else (await self._addresses([(grid.rows - 1, 0)]))[0]
        skipped, nodes = last[0] + 1 - grid.rows if last else 0, []
        for (row, column), text in texts.items():
            name, here = address(row, column), row - skipped
            node_id = cell_id(self._id, here, column) if 0 <= here < grid.rows else f"{self._id}#{name}"
            nodes.append(Node(node_id, Role.CELL, name, text, frozenset({State.OFFSCREEN}), row=here))
        return nodes

    async def _addresses(self, places: Sequence[Place]) -> list[Place | None]:
        names = await self._peer.many([calls.name(item.path) for item in await self._items(places)])
        return [parse_address(name or "") for name in names]

    async def visible_in_text(self, node: Node, grid: Grid) -> Node:
        """The table's node with the rows that show. It stays a plain table unless each cell has an address."""
        plain = await self.visible(node, grid)
        body = [row for row in plain.children if row.bounds]
        cells = [cell for row in body for cell in row.children]
        spots = [(cell.row or 0, column) for row in body for column, cell in enumerate(row.children)]
        places = await self._addresses(spots) if grid.columns <= _LETTERS else [None]
        if not plain.grid or not all(places) or not (api := await self.api()):
            return plain
        try:
            texts, used = await api.shown([place for place in places if place])
        except Undelivered:
            return plain
        rows: dict[int, dict[str, Node]] = {}
        for cell, place, text in zip(cells, filter(None, places), texts, strict=True):
            # A merged cell comes once for each place that it covers.
            named = cell._replace(role=Role.CELL, name=address(*place), value=text)
            rows.setdefault(place[0], {}).setdefault(named.name, named)
        built = (Node(f"{self._id}#{number}", Role.ROW, children=tuple(row.values())) for number, row in rows.items())
        return node._replace(children=tuple(built), grid=plain.grid._replace(addressed=True, used=str(used)))

    async def visible_sheet(
        self, node: Node, grid: Grid, panes: Sequence[Pane], cache: SheetCache, looks_same: LooksSame
    ) -> Node:
        """The sheet's node with the cells that show in any pane. The last pane is the one that scrolls both ways."""
        boxes: dict[Place, Rect] = {}
        now = SheetCache()
        for pane in panes:
            shown = await AddressedTable(self._peer, pane.path, self._plane)._cell_boxes(pane, cache, now)
            boxes |= shown
            grid = grid._replace(first=min(shown)[0]) if shown else grid
        now.cells = {place: old for place, box in boxes.items() if (old := cache.cell(place, box, looks_same))}
        missing = [place for place in boxes if place not in now.cells]
        texts, used = await self.texts(missing)
        for place, text in zip(missing, texts, strict=True):
            now.cells[place] = Node(cell_id(self._id, *place), Role.CELL, address(*place), text, bounds=boxes[place])
        cache.cells, cache.rows, cache.repainted = now.cells, now.rows, []
        rows: dict[int, list[Node]] = {}
        for place, cell in sorted(now.cells.items()):
            rows.setdefault(place[0], []).append(cell)
        built = tuple(Node(f"{self._id}#{number}", Role.ROW, children=tuple(row)) for number, row in rows.items())
        return node._replace(children=built, grid=grid._replace(used=used))

    async def _cell_boxes(self, pane: Pane, old: SheetCache, now: SheetCache) -> dict[Place, Rect]:
        area = pane.area
        corners = Point(area.x + 2, area.y + 2), Point(area.right - 3, area.bottom - 3)
        hits = await self._peer.many([self._plane.at(self._path, corner) for corner in corners])
        names = await self._peer.many([calls.name(hit[1]) for hit in hits if calls.path_of(hit)])
        places = [place for name in names if (place := parse_address((name or "").rpartition(" ")[2]))]
        if len(places) < 2:
            return {}
        (top, left), (bottom, right) = places
        rows, columns = await self._unhidden(range(top, bottom + 1)), range(left, min(right + 1, left + MAX_COLUMNS))
        key = pane, (top, left), (bottom, right)
        sides = now.rows[key] = {row: side for row, side in old.rows.get(key, {}).items() if old.has_stayed(side)}
        # One cell of each row and column gives the rectangles of all.
        asked = [row for row in rows if row not in sides]
        edges = await self._boxes([(row, left) for row in asked] + [(top, column) for column in columns])
        sides |= {row: side for row, side in zip(asked, edges, strict=False) if side and side.height}
        return {
            (row, column): bounds
            for row, side in sorted(sides.items())
            for column, head in zip(columns, edges[len(asked) :], strict=True)
            if head and (bounds := Rect(head.x, side.y, head.width, side.height).overlap(area))
        }

    async def _unhidden(self, rows: range) -> Sequence[int]:
        """A filter may hide thousands of rows between two that show."""
        with contextlib.suppress(Undelivered):
            if len(rows) > MAX_ROWS and (api := await self.api()):
                return (await api.visible_rows(rows))[:MAX_ROWS]
        return rows[:MAX_ROWS]


def is_in_text(item: Item) -> bool:
    at = item.parent
    while at and at.kind != Kind.TEXT_DOCUMENT:
        at = at.parent
    return at is not None


async def join_panes(peer: Peer, plane: Plane, sheets: list[Item]) -> dict[Item, list[Pane]]:
    """Leave one table in the tree for each sheet, as large as all its panes, and give those.

    Each pane is a document with a table, and the documents are siblings. A frozen one may say that it does not show.
    """
    joined: dict[Item, list[Pane]] = {}
    frames: dict[Item, list[Item]] = {}
    for table in sheets:
        frames.setdefault((table.parent and table.parent.parent) or table, []).append(table)
    for frame, tables in frames.items():
        main = max(tables, key=lambda each: (not each.offscreen, (each.box and (each.box.y, each.box.x)) or (0, 0)))
        joined[main] = [Pane(main.path, main.visible)] if main.visible and not main.offscreen else []
        if not main.parent or not joined[main]:
            continue
        siblings = [path for path in frame.paths or () if path != main.parent.path]
        kinds = await peer.many([calls.role(path) for path in siblings])
        others = [path for path, kind in zip(siblings, kinds, strict=True) if kind == Kind.SPREADSHEET]
        if not others:
            continue
        paths = [calls.path_of(each) for each in await peer.many([calls.child(path, 0) for path in others])]
        for path in filter(None, paths):
            box = plane.shifted(main.shift).rect(await peer.one(plane.extents(path)))
            if area := box and frame.visible and box.overlap(frame.visible):
                joined[main].insert(0, Pane(path, area))
        _absorb(frame, main, [each for each in frame.children if each.path in others], joined[main])
    return joined


def _absorb(frame: Item, main: Item, others: list[Item], panes: list[Pane]) -> None:
    document = main.parent
    assert document
    for other in others:
        frame.children.remove(other)
        # Each pane lists the charts, and one of them has the cell that is being edited.
        known = {(each.kind, each.name) for each in document.children}
        document.children += [each for each in other.children if (each.kind, each.name) not in known]
    whole = functools.reduce(Rect.union, (pane.area for pane in panes))
    main.box = main.clip = document.box = whole
    frame.omitted = 0
