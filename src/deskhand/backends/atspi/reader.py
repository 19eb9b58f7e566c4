"""A window's tree, from the walk, its details and its tables."""

import asyncio
import functools
import time
import weakref
from collections.abc import Sequence
from typing import Protocol

from deskhand.backends.atspi import calls, codes, plugs
from deskhand.backends.atspi.branches import uncounted_children
from deskhand.backends.atspi.build import build
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.cells import Table
from deskhand.backends.atspi.details import Details
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.events import Events
from deskhand.backends.atspi.hooks import Damage, DamageFilter
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.atspi.live import LiveTree
from deskhand.backends.atspi.matching import Match, top_paths, tops
from deskhand.backends.atspi.shared_items import claim_for_menu_bar, fill_gaps
from deskhand.backends.atspi.sheets import AddressedTable, SheetCache, is_in_text, join_panes
from deskhand.backends.atspi.walk import LONG_LIST, Bulk, Walk
from deskhand.backends.protocols import Capture, NoTree, Reach
from deskhand.model import Code, DeskhandError, Grid, Node, Rect, Role, Window, WindowKind
from deskhand.model.roles import COLLECTIONS, ITEMS
from deskhand.waiting import retry

_WAKE_SECONDS = 0.5
_MAX_LIVE, _MAX_PLUGGED = 16, 256
_RESIZE_SECONDS = 1


class Drawing(Protocol):
    def drawn(self, window: Window) -> Damage | None:
        """Where and when a window drew since this was last asked. None if some of its drawing went unseen."""


class Reader:
    def __init__(self, bus: Bus, events: Events, drawing: Drawing, capture: Capture) -> None:
        self._bus = bus
        self._capture = capture
        self._events = events
        self._drawing = drawing
        self._live: dict[str, LiveTree] = {}
        self._locks: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()
        # By id, the plane in which each table was last read. Reading more of it later needs that.
        self.planes: dict[str, Plane] = {}
        # For the windows that have any, their plugs by the id of the socket.
        self._plugs: dict[str, dict[str, list[plugs.Plug]]] = {}
        events.listeners.append(self.on_event)
        events.on_unsubscribe.append(self._live.clear)

    def on_event(self, sender: str, path: str, reshaped: bool) -> None:
        for live in self._live.values():
            if live.peer.name == sender:
                live.on_event(path, reshaped, time.monotonic())

    async def window(self, match: Match, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        peer = match.peer
        # Menus draw in windows of their own, and what is out of view draws nothing.
        plain = reach == Reach() and not popups and await self._events.follow(window)
        node = await self._cached(match, window) if plain else None
        if not node:
            node, asleep = await self._read(match, window, popups, reach, unseen=window.minimized and peer.toolkit.web)
            # A browser that was covered takes a moment to notice that it now draws into pixels of its own.
            if asleep and not window.minimized:
                async for last in retry("the browser to show its page", 0, at_least=_WAKE_SECONDS, interval=0.05):
                    node, asleep = await self._read(match, window, popups, reach, unseen=last)
                    if not asleep:
                        break
        if window.id in self._plugs:
            node = await self._with_plugs(node, match, window, reach)
        role = Role.DIALOG if window.kind is WindowKind.DIALOG else Role.WINDOW
        return node._replace(role=role, name=window.title, bounds=window.bounds, states=frozenset())

    async def _with_plugs(self, node: Node, match: Match, window: Window, reach: Reach) -> Node:
        for socket, found in self._plugs[window.id].items():
            if not (path := node.path_to(socket)):
                continue
            read = [each for plug in found if (each := await self._read_plug(plug, match, window, reach))]
            if read:
                node = path[-1]._replace(role=Role.GROUP, children=(*path[-1].children, *read))
                for parent in reversed(path[:-1]):
                    node = parent._replace(
                        children=tuple(node if each.id == node.id else each for each in parent.children)
                    )
        return node

    async def _read_plug(self, plug: plugs.Plug, match: Match, window: Window, reach: Reach) -> Node | None:
        """A page that hangs leaves the rest of its window usable."""
        try:
            peer = await self._bus.guest(plug.bus_name, plug.path)
            if not peer or not (content := await plugs.content(peer, plug, match.plane.scale)):
                return None
            match.peer.guest = peer.toolkit
            await self._events.follow(window, peer)
            walk = Walk(peer, content[1], reach)
            root = walk.item(content[0], None)
            root.clip = plug.visible
            await walk.descend([root])
            return await self._finish(walk, root, None) if root.kind is not None else None
        except DeskhandError as error:
            if error.code is not Code.APP_NOT_RESPONDING:
                raise
            return None

    async def _cached(self, match: Match, window: Window) -> Node | None:
        async with self._locks.setdefault(window.id, asyncio.Lock()):
            drawn, key = self._drawing.drawn(window), (match, window.bounds)
            live = self._live.pop(window.id, None)
            if window.minimized:
                return None
            if not live or drawn is None or live.key != key:
                earlier, live = live, LiveTree(match.peer, key)
                if earlier and earlier.key != key:
                    # A window that is resized is laid out at once, and drawn only when its manager is ready.
                    live.on_repaint([(window.bounds, time.monotonic() + _RESIZE_SECONDS)])
                # Whatever was drawn just before now went unseen, and the tree may yet follow it.
                drawn = {window.bounds: time.monotonic()} if match.peer.toolkit.web else {}
            if len(self._live) >= _MAX_LIVE:
                del self._live[next(iter(self._live))]
            self._live[window.id] = live
            is_new, capture = live.node is None, functools.partial(self._capture.window, window)
            drawn = drawn if is_new else await live.damage_filter.narrow(drawn, window.bounds, capture)
            live.on_repaint(drawn.items())
            try:
                if live.is_stale:
                    shifts = live.shifts
                    await live.invalidate(window.bounds)
                    if not live.node:
                        _, asleep = await self._read(match, window, (), Reach(), unseen=False, live=live)
                        if asleep or (shifts and shifts != live.shifts):
                            live.node = None
                # A window needs a moment before its first picture, and the read has taken as long. What it has drawn
                # meanwhile is in that picture, and perhaps not in the tree.
                if is_new and live.node and await live.damage_filter.begin(window.bounds, capture):
                    drawn = self._drawing.drawn(window)
                    live.on_repaint([(window.bounds, time.monotonic())] if drawn is None else drawn.items())
            finally:
                if not live.node:
                    self._live.pop(window.id, None)
            return live.node

    async def _read(
        self,
        match: Match,
        window: Window,
        popups: Sequence[Window],
        reach: Reach,
        unseen: bool,
        live: LiveTree | None = None,
    ) -> tuple[Node, bool]:
        """The tree, and whether it is that of a browser that thinks it is hidden."""
        peer = match.peer
        walk = Walk(live.peer if live else peer, match.plane, reach, [popup.bounds for popup in popups])
        if unseen:
            walk.ignore_showing(window.title)
        fetching = peer.toolkit.bulk and (peer.bulk_pays or peer.toolkit.web) and not (live and live.bulk)
        walk.bulk = await Bulk.fetch(peer) if fetching else (live and live.bulk) or Bulk()
        if live and not fetching and window.id not in self._plugs:
            walk.untouched = live.untouched
        root = walk.item(match.path, None)
        root.clip = window.bounds
        if shares_items := popups and peer.toolkit.shares_menu_items:
            await claim_for_menu_bar(peer, match.path)
        await walk.descend([root])
        if root.kind is None:
            raise NoTree("the window closed while it was being read")
        if popups:
            await self._add_popups(walk, root, popups)
        if shares_items:
            await fill_gaps(walk, [popup.bounds for popup in popups])
        await peer.toolkit.drop_hidden(walk.peer, walk.plane, walk.items, reach)
        if walk.sockets and (found := await plugs.find(walk)):
            self._plugs[window.id] = found
            if len(self._plugs) > _MAX_PLUGGED:
                del self._plugs[next(iter(self._plugs))]
        if fetching:
            peer.bulk_pays = walk.bulk_paid()
        node = await self._finish(walk, root, live)
        await peer.toolkit.wake(peer, [*walk.items, *walk.taken])
        if live:
            live.bulk = walk.bulk
            live.store(node, walk.items, walk.taken)
        return node, peer.toolkit.web and window.kind is WindowKind.NORMAL and walk.missed_page()

    def event_sources(self, peer: Peer) -> list[str]:
        return self._events.sources(peer.pid)

    async def subtrees(self, peer: Peer, paths: Sequence[str], reach: Reach) -> list[Node]:
        """Elements on their own, whether or not they show. Their rectangles mean nothing."""
        walk = Walk(peer, Plane(0), reach)
        roots = [walk.item(path, None) for path in paths]
        for root in roots:
            root.in_page, root.scrolls, root.offscreen = peer.toolkit.web, True, reach.offscreen
        await walk.descend(roots)
        await Details(walk).fill(walk.items)
        return [build(root, peer) for root in roots if root.kind is not None]

    async def _add_popups(self, walk: Walk, root: Item, popups: Sequence[Window]) -> None:
        """Context menus are top-level elements of their own."""
        found = []
        peer, paths = walk.peer, await top_paths(walk.peer)
        if peer.toolkit.detached_menus:
            senders = self._events.sources(popups[0].pid)
            kinds = await peer.many([calls.role(path) for path in senders])
            paths += [path for path, kind in zip(senders, kinds, strict=True) if kind == codes.Kind.POPUP_MENU]
        for top in await tops(peer, paths):
            box = walk.plane.rect(top.extents)
            popup = next((each for each in popups if box and _alike(box, each.bounds)), None)
            if popup and all(item.path != top.path for item in walk.items):
                found.append(item := walk.item(top.path, root))
                item.clip = popup.bounds
        await walk.descend(found)

    async def _finish(self, walk: Walk, root: Item, live: LiveTree | None) -> Node:
        tables, lists = [], []
        while walk.large:
            item = walk.large.pop()
            table = Table(walk.peer, item.path, walk.plane.shifted(item.shift))
            is_options = item.parent and item.parent.role is Role.COMBOBOX
            uncounted = await uncounted_children(Element(walk.peer, item.path)) if is_options else 0
            grid = await table.grid() if item.role in COLLECTIONS and not uncounted else None
            # A view of icons that do not fill its first row may say that it has no rows, as Dolphin 22.12's does.
            if grid and (grid.rows or not 0 < (item.count or 0) < grid.columns):
                tables.append((item, grid))
            else:
                lists.append((item, await self._visible_children(walk, item, uncounted)))
        await Details(walk).fill(walk.items)
        panes = await join_panes(walk.peer, walk.plane, [item for item, grid in tables if grid.sheet])
        for item, grid in tables:
            if grid.sheet and item not in panes:
                continue
            bare = build(item, walk.peer)._replace(grid=grid)
            earlier, item.ready = live.tables.get(item.path, (None, None)) if live else (None, None)
            if not item.ready or earlier != bare:
                cells = AddressedTable(live.peer.real if live else walk.peer, item.path, walk.plane.shifted(item.shift))
                if grid.sheet:
                    cache = live.sheets.setdefault(item.path, SheetCache()) if live else SheetCache()
                    pixels = live.damage_filter if live else DamageFilter()
                    item.ready = await cells.visible_sheet(bare, grid, panes[item], cache, pixels.looks_as_before)
                else:
                    item.ready = await (cells.visible_in_text if is_in_text(item) else cells.visible)(bare, grid)
            if live:
                live.tables[item.path] = bare, item.ready
            self.planes[item.ready.id] = walk.plane.shifted(item.shift)
        for item, first in reversed(lists):
            node = build(item, walk.peer)
            if (item.count or 0) > LONG_LIST:
                rows = [row if row.role in ITEMS else row._replace(role=Role.LISTITEM) for row in node.children]
                grid = Grid(item.count or 0, 1, first)
                node = node._replace(role=Role.LIST, children=tuple(rows), grid=grid, omitted=0)
            item.ready = node
        return build(root, walk.peer)

    async def _visible_children(self, walk: Walk, item: Item, uncounted: int) -> int:
        """Read those children of a long list that show, and return the index of the first."""
        peer, area = walk.peer, item.visible
        item.count = (await peer.one(calls.count(item.path)) or 0) + uncounted
        low, high = 0, item.count
        while area and low < high and item.count > LONG_LIST:
            middle = (low + high) // 2
            child = await peer.one(calls.child(item.path, middle))
            box = walk.plane.rect(await peer.one(walk.plane.extents(child[1]))) if child else None
            low, high = (middle + 1, high) if box and box.bottom <= area.y else (low, middle)
        for start in range(low, min(item.count, low + LONG_LIST), 32) if area else ():
            found = await peer.many(
                [calls.child(item.path, index) for index in range(start, min(item.count, start + 32))]
            )
            children = [walk.item(child[1], item) for child in found if calls.path_of(child)]
            for child in children:
                child.scrolls = True
            await walk.descend(children)
            if item.count > LONG_LIST and (not children or children[-1] not in item.children or children[-1].offscreen):
                break
        if item.count > LONG_LIST:
            item.children = [child for child in item.children if not child.offscreen]
        return low


def _alike(box: Rect, popup: Rect) -> bool:
    shared = box.overlap(popup)
    return bool(shared and shared.width * shared.height > 0.5 * max(box.width * box.height, popup.width * popup.height))
