"""One read of a window's tree."""

import time
from typing import NamedTuple

from deskhand.backends.protocols import Reach
from deskhand.backends.windows import api
from deskhand.backends.windows.handles import GA_ROOT
from deskhand.backends.windows.uia import codes, nodes
from deskhand.backends.windows.uia.client import Element
from deskhand.backends.windows.uia.codes import Control, Property
from deskhand.backends.windows.uia.tables import Table
from deskhand.model import Grid, Node, Rect, Role, State
from deskhand.model.node import MAX_DEPTH
from deskhand.model.roles import COLLECTIONS, ITEMS

_MAX_NODES, _MAX_ITEMS = 20_000, 2_000
# The time limit is for trees that are large. A small one is read whole, however slowly its app answers.
_SECONDS, _ALWAYS_READ = 20, 100
_CLIPPING = COLLECTIONS | {Role.SCROLLAREA, Role.DOCUMENT}
_OFFSCREEN = frozenset({State.OFFSCREEN})


class Entry(NamedTuple):
    """How to reach a node again."""

    element: Element
    window: int
    pid: int
    # The innermost web page round it.
    page: Element | None


class Placement(NamedTuple):
    path: str
    # The visible part of its container, if any.
    clip: Rect | None
    depth: int = 0
    page: Element | None = None


class Walk:
    def __init__(self, window: int, pid: int, reach: Reach, key_taker: int | None = None) -> None:
        self.known: dict[str, Entry] = {}
        self._window = window
        self._pid = pid
        self._reach = reach
        self._key_taker = key_taker
        self._limit = time.monotonic() + _SECONDS
        self._earlier: set[str] = set()

    def top(self, element: Element, where: Placement) -> Node | None:
        """A window. WPF lists an open menu's items both in its pop-up and below the item that opened it."""
        self._earlier = set(self.known)
        return self.node(element, where)

    def _over_limit(self, where: Placement) -> bool:
        most = _ALWAYS_READ if time.monotonic() > self._limit else _MAX_NODES
        return where.depth >= MAX_DEPTH or len(self.known) >= most

    def _identify(self, element: Element, where: Placement) -> str | None:
        name = element.runtime_id or where.path
        if name in self._earlier:
            return None
        name = where.path if name in self.known else name
        self.known[name] = Entry(element, self._window, self._pid, where.page)
        return name

    def node(self, element: Element, where: Placement, role: Role | None = None) -> Node | None:
        if not element.whole and element[Property.FrameworkId] in codes.BOUNDED_FRAMEWORKS:
            element = element.with_subtree()
        if nodes.is_page(element):
            where = where._replace(page=element)
        if not (name := self._identify(element, where)):
            return None
        node = nodes.describe(element, role or nodes.role_of(element))
        bounds = _visible(element, where.clip)
        states = node.states if bounds else node.states | _OFFSCREEN
        if self._key_taker and element.handle == self._key_taker:
            states |= {State.FOCUSED}
        # If its id is only a path, a later element at that path must not be mistaken for it.
        node = node._replace(id=name, bounds=bounds, states=states, context=node.name if name == where.path else "")
        clip = bounds if node.role in _CLIPPING else where.clip
        inner = where._replace(clip=clip, depth=where.depth + 1)
        if node.role in (Role.TABLE, Role.LIST) and not element.whole and (table := Table.of(element)):
            if bounds and table.grid.columns > (node.role is Role.LIST):
                return self._table(node, table, inner, bounds)
            if not bounds:
                return node._replace(grid=table.grid)
        if node.role is Role.SCROLLBAR:
            return node
        return self._refined(element, self._with_children(node, element, inner))

    def _with_children(self, node: Node, element: Element, where: Placement) -> Node:
        long = node.role in COLLECTIONS | {Role.TREEITEM} and not element.whole
        kept: list[Node] = []
        omitted, passed = 0, False
        for index, child in enumerate(element.one_by_one() if long else element.children()):
            if _is_separate(child):
                continue
            # A wrapper with no bounds may hold visible elements.
            hidden = not _visible(child, where.clip) and bool(child[Property.IsOffscreen] or child.box)
            if (hidden and not self._reach.offscreen) or self._over_limit(where):
                omitted += 1
                passed = any(each.role in ITEMS for each in kept)
            elif made := self.node(child, where._replace(path=f"{where.path}/{index}")):
                kept.append(made)
            if long and (index >= _MAX_ITEMS or self._over_limit(where) or (passed and omitted > _MAX_ITEMS // 10)):
                omitted += 1
                break
        return node._replace(children=tuple(kept), omitted=omitted)

    def _refined(self, element: Element, node: Node) -> Node:
        """Adjust a node by what its children show."""
        children = node.children
        if node.role is Role.COMBOBOX:
            field = next((each for each in children if each.role is Role.TEXTFIELD), None)
            if field and State.EDITABLE in field.states:  # text goes to the field
                self.known[f"{node.id}#field"] = self.known[field.id]
                node = node._replace(value=field.value, states=node.states | field.states - _OFFSCREEN)
            return node._replace(omitted=0)
        if node.role is Role.CELL and sum(each.role in (Role.CELL, Role.TEXT) for each in children) > 1:
            cells = (each._replace(role=Role.CELL) if each.role is Role.TEXT else each for each in children)
            return node._replace(role=Role.ROW, name="", children=tuple(cells))
        is_bare = not children and not node.omitted and State.CLICKABLE not in node.states
        if node.role is Role.GROUP and State.FOCUSABLE in node.states and is_bare:
            return node._replace(role=Role.CANVAS)  # it takes input and has no parts, so it draws them itself
        if node.role in (Role.LIST, Role.TABLE) and (rows := [each for each in children if each.role in ITEMS]):
            first = self.known[rows[0].id].element
            total = element[Property.GridRowCount] if node.role is Role.TABLE else first[Property.SizeOfSet]
            if total and total > len(rows):
                start = max(0, (first[Property.PositionInSet] or 1) - 1)
                return node._replace(grid=Grid(total, element[Property.GridColumnCount] or 1, start), omitted=0)
        return node

    def _table(self, node: Node, table: Table, where: Placement, bounds: Rect) -> Node:
        titles = [
            title
            for column, header in zip(table.columns, table.headers(), strict=False)
            if (title := self.node(header, where._replace(path=f"{node.id}#header{column}"), Role.COLUMNHEADER))
            if title.bounds
        ]
        top = max((title.bounds.bottom for title in titles if title.bounds), default=bounds.y)
        area = Rect(bounds.x, top, bounds.width, max(1, bounds.bottom - top))
        numbers = list(table.shown(area))
        rows = [self._row(node.id, table, number, where._replace(clip=area)) for number in numbers]
        if any(title.name for title in titles):
            rows.insert(0, Node(f"{node.id}#header", Role.ROW, children=tuple(titles)))
        return node._replace(role=Role.TABLE, children=tuple(rows), grid=table.grid._replace(first=min(numbers or [0])))

    def cell(self, holder: str, table: Table, row: int, column: int, where: Placement) -> Node | None:
        found = table.cell(row, column)
        made = found and self.node(found, where._replace(path=f"{holder}#{row},{column}"), Role.CELL)
        return made._replace(row=row) if made else None

    def _row(self, holder: str, table: Table, number: int, where: Placement) -> Node:
        found = [self.cell(holder, table, number, column, where) for column in table.columns]
        cells = [cell._replace(row=None) for cell in found if cell and cell.bounds]
        boxes = [cell.bounds for cell in cells if cell.bounds]
        row = Node(f"{holder}#{number}", Role.ROW, bounds=boxes[0].union(boxes[-1]) if boxes else None)
        if cells:
            first = self.known[row.id] = self.known[cells[0].id]
            # In a list view it is the row that is selected, and its cells are only text.
            owner = None if State.SELECTABLE in cells[0].states else first.element.parent()
            if owner and owner[Property.IsSelectionItemPatternAvailable]:
                chosen = {State.SELECTABLE} | ({State.SELECTED} if owner[Property.SelectionItemIsSelected] else set())
                cells = [cell._replace(states=cell.states | chosen) for cell in cells]
        return row._replace(children=tuple(cells))


def _visible(element: Element, clip: Rect | None) -> Rect | None:
    return box.overlap(clip) if clip and (box := element.box) and not element[Property.IsOffscreen] else None


def _is_separate(element: Element) -> bool:
    """The title bar, and the dialogs and pop-ups that UI Automation lists below their owner."""
    handle = element.handle
    is_top_level = bool(handle) and (api.GetAncestor(handle, GA_ROOT) or 0) & 0xFFFFFFFF == handle
    return is_top_level or element[Property.ControlType] == Control.TitleBar
