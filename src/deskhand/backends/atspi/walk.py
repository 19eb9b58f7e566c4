"""Reading what shows of a tree, a level at a time, with every call of a level in flight at once.

The app's bulk reply, where there is one, replaces most of those calls.
"""

import marshal
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.items import Batch, Item, Plane
from deskhand.backends.atspi.untouched import Untouched
from deskhand.backends.protocols import Reach
from deskhand.model import Rect, Role
from deskhand.model.node import MAX_DEPTH
from deskhand.model.roles import COLLECTIONS, ITEMS

# With more children than this, those that show are searched for rather than listed.
LONG_LIST = 400
_MAX_POOL = 2_000
_MAX_PROBED = 16
# How many elements with no box may lie one inside the other.
_MAX_BOXLESS = 2
_SLIVER, _SCROLL_BAR, _LINE = 4, 16, 48
_SWITCH_PARTS = 4
_SWITCHES = frozenset({Role.CHECKBOX, Role.RADIOBUTTON, Role.TOGGLEBUTTON})
MAX_NODES = 20_000
_NAMELESS = frozenset({Kind.FILLER, Kind.VIEWPORT, 48, 50})
_LEAVES = frozenset({Role.SCROLLBAR, Role.SEPARATOR, Role.SLIDER, Role.PROGRESSBAR, Role.TERMINAL, Role.IMAGE})
_NATIVE_LEAVES = frozenset({Role.TEXT, Role.TEXTFIELD, Role.INCREMENTOR})
_MENUS = frozenset({Role.MENU, Role.MENUITEM})
# What does not show inside these is closed, rather than scrolled away.
_CLOSING = _MENUS | {Role.MENUBAR, Role.COMBOBOX, Role.TAB, Role.TABLIST, Role.TOOLBAR}
_CLIPPING = COLLECTIONS | {Role.SCROLLAREA, Role.DOCUMENT}


@dataclass(slots=True)
class Bulk:
    """An app's whole tree, as it gives it in one reply."""

    # By path: the number of children, the name, the role, the description and the states.
    entries: dict[str, tuple[int, str, int, str, int]] = field(default_factory=dict)
    children: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    pages: set[str] = field(default_factory=set)
    # Of a browser's entries as they came, so that a later reply can be compared with them.
    digest: int = 0

    @classmethod
    async def fetch(cls, peer: Peer) -> "Bulk":
        bulk = cls()
        for entry in await peer.one(Request("/org/a11y/atspi/cache", "org.a11y.atspi.Cache", "GetItems")) or ():
            if len(entry) == 10:  # before 2.18 an entry had another shape
                # The rest takes most of the reply's memory.
                (_, path), _, (_, parent), index, count, _, name, kind, description, state = entry
                bulk.entries[path] = count, name, kind, description, codes.bits(state)
                bulk.children.setdefault(parent, []).append((index, path))
                if kind == Kind.WEB_DOCUMENT:
                    bulk.pages.add(path)
        if peer.toolkit.web:
            bulk.digest = hash(marshal.dumps((bulk.entries, bulk.children), 2))
        return bulk


def _closes(parent: Item) -> bool:
    """A page's open drop-down may hold its list in a layer that does not show itself."""
    is_open = parent.in_page and parent.role is Role.COMBOBOX and parent.has(codes.EXPANDED)
    return parent.role in _CLOSING and not is_open


def _is_in_native_pane(item: Item) -> bool:
    parent = item.parent
    return bool(parent and parent.kind == Kind.SCROLL_PANE and not item.in_page and not parent.offscreen)


def _shows_without_size(item: Item) -> bool:
    role, box = codes.role(item.kind), item.box
    if item.has(codes.SHOWING) or not item.parent:
        return False
    thickness = min(box.width, box.height) if box else 0
    parent, is_near = item.parent, not thickness or bool(item.visible)
    if role in _SWITCHES:
        in_label = parent.kind == Kind.LABEL and parent.has(codes.SHOWING)
        if thickness <= _SLIVER and (in_label or bool(thickness and item.visible)):
            return True
        return is_near and _is_drawn_switch(parent)
    if role is Role.TEXTFIELD and item.has(codes.MULTILINE):  # a code editor's, in a wrapper that clips it away
        return is_near and len(parent.paths or ()) == 1 and (not parent.box or parent.box == box)
    return role is Role.GROUP and not thickness


def _is_drawn_switch(holder: Item) -> bool:
    is_plain = holder.role is Role.GROUP or holder.kind == Kind.LABEL
    box = holder.visible if holder.has(codes.SHOWING) and is_plain else None
    return bool(box and box == holder.box and box.height <= _LINE and len(holder.paths or ()) <= _SWITCH_PARTS)


def _takes_parents_place(switch: Item, parent: Item) -> bool:
    return parent.kind == Kind.LABEL or _is_drawn_switch(parent)


def _is_under_scroll_bar(item: Item) -> bool:
    """A page's closed drawer waits just past its right edge, and the page's rectangle includes the bar there."""
    box, clip = item.box, item.clip
    return bool(box and clip and clip.right - _SCROLL_BAR <= box.x < clip.right < box.right - _SCROLL_BAR)


def _page_clip(item: Item) -> Rect | None:
    """The page's area, if an item lies in it."""
    page = item.parent
    while page and page.kind != Kind.WEB_DOCUMENT:
        page = page.parent
    area = page.visible if page else None
    return area if area and item.box and item.box.overlap(area) else None


def _is_closed_in(item: Item, parent: Item) -> bool:
    """Whether a list is that of a closed combo box. A page's box may show its choices as a plain list in its area."""
    if parent.role is not Role.COMBOBOX or parent.has(codes.EXPANDED):
        return False
    is_inside = item.box and parent.box and parent.box.holds(item.box.center)
    return not (item.in_page and item.kind == Kind.LIST and is_inside)


class Walk:
    def __init__(self, peer: Peer, plane: Plane, reach: Reach, popups: Iterable[Rect] = ()) -> None:
        self.peer = peer
        self._toolkit = peer.toolkit
        self.plane = plane
        self.reach = reach
        self.batch = Batch(peer)
        self.items: list[Item] = []
        # Tables and long lists, whose children are not listed.
        self.large: list[Item] = []
        # What may hold another process's tree.
        self.sockets: list[Item] = []
        self._popups = list(popups)
        self._seen: set[str] = set()
        self._title: str | None = None
        self.bulk = Bulk()
        # What may be taken from the last walk, and the items that were. They are not among `items`.
        self.untouched: Untouched | None = None
        self.taken: list[Item] = []
        self._showing = peer.toolkit.showing

    def ignore_showing(self, title: str) -> None:
        """Go by rectangles alone. A browser that is hidden says that nothing shows."""
        self._showing, self._title = codes.VISIBLE, title

    def bulk_paid(self) -> bool:
        """An entry of the bulk reply costs about half a call, and saves about four for each element that is read."""
        return 0 < len(self.bulk.entries) < 8 * len(self._seen)

    def missed_page(self) -> bool:
        """Whether the app has a page, and none was found to show."""
        shown = any(item.in_page and not item.offscreen for item in self.items)
        return not shown and bool(self.bulk.pages)

    def item(self, path: str, parent: Item | None) -> Item:
        self._seen.add(path)
        item = Item(path, parent)
        if parent:
            item.depth, item.shift, item.in_page = parent.depth + 1, parent.shift, parent.in_page
            item.density = parent.density
            clips = parent.role in _CLIPPING or parent.kind == Kind.VIEWPORT
            item.clip = (parent.visible or parent.clip) if clips else parent.clip
            item.scrolls, item.offscreen = parent.scrolls or clips, parent.offscreen
        if entry := self.bulk.entries.get(path):
            item.count, item.name, item.kind, item.description, item.flags = entry
        return item

    async def descend(self, level: list[Item]) -> None:
        """Read these items, and all that shows below them."""
        batch = self.batch
        while level:
            for item in level:
                if item.flags is None:
                    batch.add(calls.state(item.path), item, Item.set_flags)
            await batch.send()
            sizeless = await self._sizeless(level)
            level = [item for item in level if item.built or item in sizeless or self._may_show(item)]
            for item in level:
                if item.kind is None:
                    batch.add(calls.role(item.path), item, "kind")
                if not item.built:
                    batch.add(self.plane.extents(item.path), item, self._on_box)
            await batch.send()
            level = [item for item in level if item.kind is not None and self._place(item)]
            for item in level:
                self._request_shape(item)
            await batch.send()
            self.items += level
            level = [child for item in level for child in self._children(item)]

    async def _sizeless(self, level: list[Item]) -> set[Item]:
        """A page says that what has no size does not show, wherever it is. Some matter all the same.

        They are the wrapper of a dialog or a menu that floats, and a control for which a drawing stands in.
        To ask every row of a long page would be slow, and such a wrapper is nearly always among the last.
        """
        hidden: dict[Item, list[Item]] = {}
        for item in level:
            unseen = item.in_page and item.has(codes.VISIBLE) and not item.has(self._showing | codes.DEFUNCT)
            if unseen and item.parent and not item.offscreen and not _closes(item.parent):
                hidden.setdefault(item.parent, []).append(item)
        asked = [item for parent, items in hidden.items() for item in self._worth_asking(parent, items)]
        for item in asked:
            if item.kind is None:
                self.batch.add(calls.role(item.path), item, "kind")
            self.batch.add(self.plane.extents(item.path), item, self._on_box)
        await self.batch.send()
        found = {item for item in asked if _shows_without_size(item)}
        if self._toolkit.boxless_is_hidden:
            for item in await self._holding_what_shows([item for item in asked if item not in found and item.visible]):
                item.flags = (item.flags or 0) | self._showing
        return found

    def _worth_asking(self, parent: Item, hidden: list[Item]) -> list[Item]:
        if not self._toolkit.boxless_is_hidden:
            return hidden[-_MAX_PROBED:]
        are_all = len(hidden) == len(parent.paths or ()) <= LONG_LIST
        return hidden if are_all or len(hidden) <= 2 * _MAX_PROBED else hidden[:_MAX_PROBED] + hidden[-_MAX_PROBED:]

    async def _holding_what_shows(self, items: list[Item]) -> set[Item]:
        """A rectangle in view is no proof, since a pane that scrolls may have no role, and so clips nothing here."""
        found: set[Item] = set()
        level = [(item, item.path) for item in items]
        for _ in range(_MAX_BOXLESS):
            listed = await self.peer.many([calls.children(path) for _, path in level])
            level = [
                (item, path)
                for (item, _), children in zip(level, listed, strict=True)
                for _, path in (children or ())[:_MAX_PROBED]
            ]
            states = await self.peer.many([calls.state(path) for _, path in level])
            found |= {item for (item, _), state in zip(level, states, strict=True) if codes.bits(state) & self._showing}
            level = [(item, path) for item, path in level if item not in found]
        return found

    def _on_box(self, item: Item, extents: Any) -> None:
        item.box = self.plane_of(item).rect(extents)

    def plane_of(self, item: Item) -> Plane:
        in_page = self.plane.scale != 1 and (item.in_page or item.kind == Kind.WEB_DOCUMENT)
        return self.plane._replace(scale=1) if in_page and self._toolkit.unscaled_pages else self.plane

    def _in_closed_menu(self, item: Item) -> bool:
        return bool(self.reach.menus and item.parent and item.parent.role in _MENUS)

    def _may_show(self, item: Item) -> bool:
        parent = item.parent
        if item.has(codes.DEFUNCT):
            return False
        if not parent or item.has(self._showing):
            return True
        if item.in_page and self._toolkit.shows_unmarked(item, parent):
            return True
        if not item.flags and not item.in_page and not item.offscreen and parent.role is Role.GROUP:
            self.sockets.append(item)
        if self._in_closed_menu(item):
            item.offscreen = True
            return item.has(codes.VISIBLE) or not self._toolkit.closed_items_visible
        if not item.has(codes.VISIBLE) or not item.scrolls or _closes(parent):
            return False
        if _is_in_native_pane(item):  # a bar that is not needed, unless it is the content, which comes first
            return item.path in (parent.paths or ())[:1]
        # A page's element that is itself out of view, or has no size, can hold one that floats into view.
        return (item.in_page and self._shows_below(item.path, 0)) or self._scrolled_away(item)

    def _shows_below(self, path: str, depth: int) -> bool:
        return depth < MAX_DEPTH and any(
            (child in self.bulk.entries and self.bulk.entries[child][4] & codes.SHOWING)
            or self._shows_below(child, depth + 1)
            for _, child in self.bulk.children.get(path, ())
        )

    def _scrolled_away(self, item: Item) -> bool:
        if item.parent and not self.reach.offscreen:
            item.parent.omitted += 1
        item.offscreen = True
        return self.reach.offscreen

    def _place(self, item: Item) -> bool:
        """Add an item to the tree if its role and rectangle say that it shows. Whether it is to be read further."""
        if item.built and item.parent:
            item.parent.children.append(item)
            return False
        role = item.role = codes.ROLES.get(item.kind or 0, Role.GROUP)
        item.in_page |= item.kind == Kind.WEB_DOCUMENT
        parent, box = item.parent, item.box
        if not parent:
            return True
        if _is_in_native_pane(item) and not item.has(self._showing):
            # Once it is scrolled by more than its own size, GTK 3's viewport says that it is out of view itself.
            if item.kind != Kind.VIEWPORT:
                return False
            box = item.box = parent.box
        elif item.in_page and role in _SWITCHES and _shows_without_size(item) and _takes_parents_place(item, parent):
            item.box = parent.box
        elif box:
            box = self._toolkit.fix_box(item, parent, box, self.plane, self._popups)
            box = item.box = box if item.shift == (0, 0) else box.moved(*item.shift)
        if item.in_page and self._title is None and item.has(codes.SHOWING) and box and not item.visible:
            item.clip = _page_clip(item) or item.clip  # a submenu floats outside the list that holds it
        if role is Role.MENU or parent.role in _MENUS or parent.role is Role.COMBOBOX:
            popup = next((area for area in self._popups if box and area.holds(box.center)), None)
            if popup:
                item.clip = popup
            elif role in (Role.LIST, Role.MENU) and _is_closed_in(item, parent):
                return False  # a closed drop-down may say that it shows
        if self._title is not None and not box and role in (Role.TOOLBAR, Role.MENU, Role.TOOLTIP):
            return False
        if box and not item.offscreen and (not item.in_page or (self._title is not None and box.width and box.height)):
            if not box.width or not box.height:
                if role in ITEMS and item.scrolls:
                    if not self._scrolled_away(item):
                        return False
                elif not (role is Role.GROUP and self._toolkit.sizeless_groups_show) and not self._in_closed_menu(item):
                    return False
                item.box = None
            elif not item.visible and not (item.scrolls and self._scrolled_away(item)):
                return False
        if item.in_page and not item.offscreen and _is_under_scroll_bar(item) and not self._scrolled_away(item):
            return False
        if item.offscreen and role in (Role.SCROLLBAR, Role.SEPARATOR):
            return False
        parent.children.append(item)
        return True

    def _request_shape(self, item: Item) -> None:
        batch, role = self.batch, item.role
        if item.count is not None and item.count >= 0:
            listed = sorted(self.bulk.children.get(item.path, ()))
            if [index for index, _ in listed] == list(range(min(item.count, len(listed) + 1))):
                item.paths = [child for _, child in listed]
        scrolled = item.parent and item.parent.kind == Kind.SCROLL_PANE and item.kind == Kind.FILLER
        if item.name is None and (scrolled or item.kind not in _NAMELESS):
            batch.add(calls.name(item.path), item, "name")
        leaf = role in _LEAVES or item.kind == Kind.PASSWORD or (role in _NATIVE_LEAVES and not item.in_page)
        in_bar = role is Role.MENU and item.parent and item.parent.role is Role.MENUBAR and not item.in_page
        if in_bar and not self._popups and not self.reach.menus:
            item.paths = []  # closed
            return
        if leaf and not (self._popups and self._toolkit.popovers):
            item.paths = []
        elif item.has(codes.MANAGES_DESCENDANTS) and role in COLLECTIONS and not item.in_page:
            item.paths = []
            self.large.append(item)  # never list these: a sheet has two thousand million
        elif item.count is not None:
            self._on_count(item, item.count)
        elif not item.in_page and (item.scrolls or role in COLLECTIONS or item.has(codes.MANAGES_DESCENDANTS)):
            batch.add(calls.count(item.path), item, self._on_count)
        else:
            batch.add(calls.children(item.path), item, self._on_children)

    def _on_count(self, item: Item, count: int | None) -> None:
        item.count = count or 0
        native_table = item.role is Role.TABLE and self._toolkit.has_tables
        # A grid without the Table interface has a pool of cells, which their positions do not put in order.
        is_long = item.count > LONG_LIST and not (item.role is Role.TABLE and item.count <= _MAX_POOL)
        if not item.in_page and (native_table or is_long):
            item.paths = []
            self.large.append(item)
        elif item.paths is None and item.count:
            self.batch.add(calls.children(item.path), item, self._on_children)

    def _on_children(self, item: Item, children: Any) -> None:
        if item.in_page and item.count is None:
            item.count = len(children or ())
        item.lost = item.role is Role.MENU and any(path == codes.NULL for _, path in children or ())
        item.paths = [path for name, path in children or () if name == self.peer.name and path != codes.NULL]
        if len(item.paths) < max(len(children or ()), item.count or 0) and item.role is Role.GROUP:
            self.sockets.append(item)

    def _children(self, item: Item) -> list[Item]:
        title = self._title
        another_tab = title is not None and item.kind == Kind.WEB_DOCUMENT and (item.name or "") not in title
        if another_tab and item.parent and not item.parent.in_page:
            item.parent.children.remove(item)
            return []
        paths = [path for path in dict.fromkeys(item.paths or ()) if path not in self._seen]
        if item.depth >= MAX_DEPTH - 2 or len(self.items) + len(self.taken) > MAX_NODES:
            item.omitted += len(paths)
            return []
        item.setting = item.kind, item.role, item.flags, item.box, item.clip, item.shift, item.scrolls, item.offscreen
        old = self.untouched.children_of(item) if self.untouched and paths else {}
        return [self._take(old[path], item) if path in old else self.item(path, item) for path in paths]

    def _take(self, top: Item, parent: Item) -> Item:
        assert self.untouched
        top.parent, part = parent, self.untouched.part(top)
        self.taken += part
        self._seen.update([item.path for item in part])
        return top
