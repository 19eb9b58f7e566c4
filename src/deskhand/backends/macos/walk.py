"""Reading a tree, in at most two round trips for most elements."""

import contextlib
import time
from collections.abc import Iterable, Sequence
from typing import Any

import HIServices as AX

from deskhand.backends.macos import ax
from deskhand.backends.macos.elements import Elements, Placement
from deskhand.backends.macos.roles import BASICS, WEB_AREA, Basics
from deskhand.backends.protocols import Reach
from deskhand.model import Grid, Node, Point, Rect, Role, State, Window, WindowKind
from deskhand.model.hints import hint_from
from deskhand.model.node import MAX_DEPTH
from deskhand.model.render import LONGEST_VALUE
from deskhand.model.roles import CONTROLS, FIELDS

_MAX_NODES, _MAX_CHILDREN, _MAX_ROWS = 10_000, 2_000, 200
_SECONDS = 10

_VALUED = FIELDS | {Role.TEXT, Role.CHECKBOX, Role.RADIOBUTTON, Role.TOGGLEBUTTON, Role.TAB}
_LEAVES = (FIELDS | CONTROLS | {Role.TEXT, Role.IMAGE}) - {Role.LINK, Role.MENUITEM}
_TABLES = (AX.kAXTableRole, AX.kAXOutlineRole)
_ROW_STATES = frozenset({State.SELECTED, State.SELECTABLE})
_OPENNESS = frozenset({State.EXPANDED, State.COLLAPSED})


class Walk:
    def __init__(self, elements: Elements, reach: Reach, skipped: Iterable[ax.Element] = ()) -> None:
        self._elements = elements
        self._reach = reach
        # A tree may hold cycles, and an element under two parents.
        self._seen = set(skipped)
        self._limit = time.monotonic() + _SECONDS
        self._areas: list[tuple[Rect, ax.Element]] = []

    def window(self, element: ax.Element, window: Window, popups: Sequence[Window]) -> Node:
        app = ax.application(window.pid)
        self._seen.add(element)
        placement = Placement(window.bounds, AX.kAXWindowRole)
        listed = ax.children(element)
        # Open menus first, so that they are not taken for the closed ones of the menu bar.
        menus = [menu for popup in reversed(popups) if (menu := self._open_menu(app, popup))]
        bar = self._menu_bar(app) if window.kind is WindowKind.NORMAL else []
        children, omitted = self.children(listed, placement)
        self._elements.areas = self._areas
        return Node(
            self._elements.add(element, AX.kAXWindowRole, placement),
            Role.DIALOG if window.kind is WindowKind.DIALOG else Role.WINDOW,
            window.title,
            bounds=window.bounds,
            children=(*bar, *children, *menus),
            omitted=omitted,
        )

    def notice(self, notice: Window) -> Node:
        app = ax.application(notice.pid)
        children = self._menu_bar(app) if notice.kind is WindowKind.MENUBAR else self._status_items(app)
        name = self._elements.add(app, AX.kAXApplicationRole, Placement(None))
        return Node(name, Role.WINDOW, notice.title, bounds=notice.bounds, children=tuple(children))

    def _status_items(self, app: ax.Element) -> list[Node]:
        """Each is a button, with its menu's items after it. Many have no menu, and open a popover when pressed."""
        bar = ax.get(app, AX.kAXExtrasMenuBarAttribute)
        items, _ = self.children(ax.children(bar) if bar else [], Placement(None, AX.kAXMenuBarRole, in_bar=True))
        return [
            each
            for item in items
            for each in (item._replace(role=Role.BUTTON, children=()), *map(_in_view, item.children))
        ]

    def _open_menu(self, app: ax.Element, popup: Window) -> Node | None:
        """Apps hang an open menu from different parents, or from none."""
        with contextlib.suppress(ax.Gone):
            inside = Point(popup.bounds.center.x, popup.bounds.y + min(popup.bounds.height // 2, 16))
            if (menu := ax.ancestor(ax.at(app, inside), AX.kAXMenuRole)) and not self._is_apple_menu(app, menu):
                return self.menu(menu, popup.bounds)
        return None

    def _is_apple_menu(self, app: ax.Element, menu: ax.Element) -> bool:
        bar, title = ax.get(app, AX.kAXMenuBarAttribute), ax.ancestor(menu, AX.kAXMenuBarItemRole)
        return bool(bar and title and title in ax.children(bar)[:1])

    def menu(self, menu: ax.Element, bounds: Rect | None) -> Node:
        self._seen.add(menu)
        placement = Placement(bounds, AX.kAXMenuRole)
        items, omitted = self.children(ax.children(menu), placement)
        name = self._elements.add(menu, AX.kAXMenuRole, placement)
        return Node(name, Role.MENU, bounds=bounds, children=tuple(items), omitted=omitted)

    def _menu_bar(self, app: ax.Element) -> list[Node]:
        """It lies outside the window, and shows only while its app is in front. So its items have no place."""
        with contextlib.suppress(ax.Gone):
            if bar := ax.get(app, AX.kAXMenuBarAttribute):
                # The first is the Apple menu. It is the system's, and would log out or open any recent app.
                items, _ = self.children(ax.children(bar)[1:], Placement(None, AX.kAXMenuBarRole, in_bar=True))
                return [Node(self._elements.id_of(bar), Role.MENUBAR, children=tuple(items))]
        return []

    def children(self, elements: Sequence[ax.Element], placement: Placement) -> tuple[list[Node], int]:
        """The nodes, and how many were left out."""
        nodes, omitted = [], 0
        for element in elements:
            if element is None or element in self._seen:
                continue
            if placement.depth >= MAX_DEPTH - 5 or len(self._seen) > _MAX_NODES or time.monotonic() > self._limit:
                omitted += 1
                continue
            self._seen.add(element)
            with contextlib.suppress(ax.Gone):
                basics = Basics(*ax.several(element, *BASICS))
                if basics.kind is None or basics.skipped or self._is_closed_menu(basics, placement):
                    continue
                if node := self._node(element, basics, placement):
                    nodes.append(node)
                else:
                    omitted += 1
        return nodes, omitted

    def _is_closed_menu(self, basics: Basics, placement: Placement) -> bool:
        return basics.kind == AX.kAXMenuRole and not placement.web and not (placement.in_bar and self._reach.menus)

    def _node(self, element: ax.Element, basics: Basics, placement: Placement) -> Node | None:
        role, frame = basics.role(placement.parent), ax.rect(basics.position, basics.size)
        if basics.kind == AX.kAXPopoverRole:
            placement = placement._replace(clip=frame)
        # Chromium squeezes what is out of view into a line at the edge. A wrapper may have no size.
        sized = frame and min(frame.width, frame.height) > placement.web
        bounds = frame.overlap(placement.clip) if frame and sized and placement.clip else None
        away = not bounds and bool(sized or (frame and role in _LEAVES) or not placement.clip)
        if placement.in_bar:
            away = placement.parent != AX.kAXMenuBarRole
        elif away and not self._reach.offscreen and placement.parent != AX.kAXMenuRole:
            return None
        item = role is Role.ROW or (placement.parent in (AX.kAXListRole, AX.kAXGridRole) and not placement.web)
        placement = placement._replace(
            area=element if role is Role.SCROLLAREA else placement.area,
            row=element if item else placement.row,
            web=placement.web or basics.kind == WEB_AREA,
        )
        if role is Role.SCROLLAREA and bounds:
            self._areas.append((bounds, element))
        value, cut = self._value(element, basics) if role in _VALUED and not basics.secure else (None, 0)
        # A name in a list is a field only while it is being edited. To set it would relabel a file, and not rename it.
        if role is Role.TEXTFIELD and not basics.focused and (basics.filename or (placement.row and not placement.web)):
            role = Role.TEXTFIELD if basics.secure else Role.TEXT
        states = basics.states(role, value) | ({State.OFFSCREEN} if away else set())
        if role is Role.TEXTFIELD or basics.kind == AX.kAXComboBoxRole:
            states |= self._editing(element, basics)
        node = Node(
            self._elements.add(element, basics.kind, placement),
            role,
            self._name(role, basics, value),
            _shown(value) if role in FIELDS and not basics.secure else None,
            frozenset(states),
            bounds,
            label=self._elements.id_of(basics.label) if basics.label else None,
            cut=cut,
            identifier=basics.identifier,
        )
        if not node.name and (role in CONTROLS or role in FIELDS):
            node = node._replace(hint=hint_from(node.identifier, [str(each) for each in basics.classes or ()]))
        if role in _LEAVES:
            return _as_item(node) if item else node
        clip = bounds if role in (Role.SCROLLAREA, Role.DOCUMENT) and sized else placement.clip
        inner = placement._replace(clip=clip, parent=basics.kind, depth=placement.depth + 1)
        if basics.kind in _TABLES and not placement.web:
            return self._table(element, node, inner)
        if role is Role.MENUITEM and placement.parent == AX.kAXMenuBarRole and not self._reach.menus:
            return node
        node = self._with_children(element, node, inner)
        if role is Role.ROW and not placement.web:
            return _as_row(node, basics)
        # A view that draws itself has a name at best.
        if role is Role.GROUP and node.name and not (node.children or node.omitted or placement.web or item):
            return node._replace(role=Role.CANVAS)
        return _as_item(node) if item else node

    def _value(self, element: ax.Element, basics: Basics) -> tuple[Any, int]:
        length = basics.characters if isinstance(basics.characters, int) else 0
        if length > LONGEST_VALUE and (start := ax.string_for(element, 0, LONGEST_VALUE)) is not None:
            return start, length - LONGEST_VALUE
        value = ax.get(element, AX.kAXValueAttribute)
        return (value[:LONGEST_VALUE], max(0, len(value) - LONGEST_VALUE)) if isinstance(value, str) else (value, 0)

    def _name(self, role: Role, basics: Basics, value: Any) -> str:
        if role is Role.TEXT:
            return _shown(value) or basics.name
        # A pop-up button's title is its choice.
        name = basics.description if role is Role.COMBOBOX and basics.title == value else basics.name
        hint = basics.placeholder if role in FIELDS else basics.help if role is Role.BUTTON else None
        return str(name or (not basics.label and hint) or "")

    def _editing(self, element: ax.Element, basics: Basics) -> set[State]:
        if basics.secure or ax.settable(element, AX.kAXValueAttribute):
            return {State.EDITABLE}
        # Many editors take keys, and no value.
        return {State.READONLY} if basics.kind == AX.kAXTextFieldRole and not basics.focused else set()

    def _with_children(self, element: ax.Element, node: Node, inner: Placement) -> Node:
        only_visible = node.role is Role.LIST and not inner.web and not self._reach.offscreen
        listed = ax.get(element, AX.kAXVisibleChildrenAttribute) if only_visible else None
        whole = listed is None
        if listed is None:
            listed = ax.part(element, AX.kAXChildrenAttribute, 0, _MAX_CHILDREN)
        total = len(listed) if whole and len(listed) < _MAX_CHILDREN else ax.count(element, AX.kAXChildrenAttribute)
        children, omitted = self.children(listed, inner)
        if node.role is Role.LIST and inner.web:
            children = [each._replace(role=Role.LISTITEM) if each.role is Role.GROUP else each for each in children]
        return node._replace(children=tuple(children), omitted=omitted + max(0, total - len(listed)))

    def _table(self, element: ax.Element, node: Node, inner: Placement) -> Node:
        """Only the rows that show. Asking for all would make the app build each."""
        shown = ax.part(element, AX.kAXVisibleRowsAttribute, 0, _MAX_ROWS)
        first = ax.get(shown[0], AX.kAXIndexAttribute) if shown else 0
        titles = self.header(element, inner)
        rows, _ = self.children(shown, inner)
        columns = max([len(titles), *(len(row.children) for row in rows)])
        role = Role.TABLE if columns > 1 or titles else Role.LIST if node.role is Role.TABLE else Role.TREE
        rows = [as_list_item(row, role) for row in rows]
        if titles:
            rows.insert(0, Node(f"{node.id}#header", Role.ROW, children=tuple(titles)))
        grid = Grid(ax.count(element, AX.kAXRowsAttribute), columns, int(first or 0))
        return node._replace(role=role, children=tuple(rows), grid=grid)

    def header(self, table: ax.Element, inner: Placement) -> list[Node]:
        header = ax.get(table, AX.kAXHeaderAttribute)
        titles = self.children(ax.children(header), inner)[0] if header else []
        return [each._replace(role=Role.COLUMNHEADER) for each in titles if any(title.name for title in titles)]


def _in_view(node: Node) -> Node:
    """A status item's menu is all that there is to see of it, so it is listed while it is closed."""
    return node._replace(states=node.states - {State.OFFSCREEN}, children=tuple(map(_in_view, node.children)))


def _shown(value: Any) -> str | None:
    if isinstance(value, int | float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else None


def _as_item(node: Node) -> Node:
    if node.role not in (Role.GROUP, Role.TEXT, Role.IMAGE):
        return node
    return node._replace(role=Role.LISTITEM, states=node.states | {State.SELECTABLE})


def _as_row(row: Node, basics: Basics) -> Node:
    """Every child is a cell that shares the row's selection. The first opens and closes it, in its triangle's place."""
    cells, states = [], (row.states | {State.SELECTABLE}) & _ROW_STATES
    for child in row.children:
        plain = child.role in (Role.TEXT, Role.CELL, Role.GROUP)
        cell = child if plain else Node(f"{child.id}#cell", Role.CELL, bounds=child.bounds, children=(child,))
        triangles = [each for each in cell.children if each.states & _OPENNESS]
        openness = {State.EXPANDED if basics.disclosing else State.COLLAPSED} if triangles else set()
        inside = tuple(each for each in cell.children if each not in triangles)
        cells.append(cell._replace(role=Role.CELL, children=inside, states=cell.states | states | openness))
    return row._replace(children=tuple(cells), states=row.states | states, omitted=0)


def as_list_item(row: Node, collection: Role) -> Node:
    """In a list or tree of one column, a row is an item."""
    if collection is Role.TABLE or not row.children:
        return row
    cell, role = row.children[0], Role.TREEITEM if collection is Role.TREE else Role.LISTITEM
    return row._replace(role=role, name=cell.name or row.name, children=cell.children, states=row.states | cell.states)
