"""The live tree: a cache of an app's replies, so that reading a window again costs only what has changed.

What is cached. Not nodes, but the reply to each D-Bus call, by element. Every read runs the same walk as a full one,
through `CachingPeer`, which sends only the calls that miss. So there is no code that patches a node.

Why two sources invalidate it. AT-SPI events are incomplete: a widget that moves, resizes or scrolls often sends none.
Repaints (X damage) catch those, but miss what changes no pixel, such as a label relation. So both are recorded as they
arrive, and applied at the next read. Where repaints cannot be seen (most Wayland apps without a relay, an open menu,
a minimized window, content out of view), the reader uses no cache. It also starts a new one when the window moves or
events have lapsed.

What is invalidated.
- An event invalidates its element. One that adds, hides or scrolls children counts as a repaint of the whole parent.
- A repaint invalidates the elements that it overlaps, except their role, relations and description. Repaints inside a
  spinner or a progress bar are ignored, or the cache would never be valid.
- Hidden children have no rectangle, so they are invalidated with their parent. If there are many, that happens only
  for a repaint at the parent's edge, where one would scroll into view, and only once a sibling that shows has moved.
  The first and the last few do not wait for that, since a drawer or a notice that slides in is among them.
- Replies about elements outside the walk, such as a combo box's chosen option, are invalidated by any change.
- A table is cached whole, since its cells' elements come and go. A sheet's cells are cached by place.

An app may update its tree later than its pixels. So a change goes on invalidating for the toolkit's `tree_lag`.

What a read then does. With no change recorded, it returns the last tree. Otherwise it repeats the invalidated calls
in one batch. If no reply differs, as when a caret blinks, the last tree stands. If one does, the walk runs again,
and takes over the parts in which none does: see `untouched.py`.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.codes import SHOWING, Kind
from deskhand.backends.atspi.dbus import TIMEOUT, Request
from deskhand.backends.atspi.items import Item
from deskhand.backends.atspi.sheets import SheetCache
from deskhand.backends.atspi.untouched import Untouched
from deskhand.backends.atspi.walk import Bulk
from deskhand.model import Node, Rect, Role

# Worth repeating in one batch before the walk. Other calls depend on replies that may have changed.
_PREFETCHED = frozenset({"GetState", "GetExtents", "Get", "GetRelationSet", "GetAttributes", "GetName"})
# What is drawn inside these is all animation, such as a spinner. A progress bar announces its value.
_ANIMATED, _ANIMATION_HEIGHT, _MARGIN = frozenset({Role.IMAGE, Role.PROGRESSBAR}), 48, 6
# Of this many hidden children, one comes into view without an event only at an edge of its parent.
_MANY_CHILDREN, _EDGE = 32, 40
_AT_EACH_END = _MANY_CHILDREN // 2
_MAX_AREAS = 200


class CachingPeer(Peer):
    def __init__(self, peer: Peer) -> None:
        self.name, self.pid, self.toolkit, self.label = peer.name, peer.pid, peer.toolkit, peer.label
        self.real = peer
        self.replies: dict[str, dict[Request, Any]] = {}
        self.used: set[str] = set()

    async def many(self, batch: Sequence[Request], timeout: float = TIMEOUT) -> list[Any]:
        replies = self.replies
        missing = [call for call in batch if call not in replies.get(call.path, ())]
        if missing:
            for call, reply in zip(missing, await self.real.many(missing, timeout), strict=True):
                replies.setdefault(call.path, {})[call] = reply
        self.used.update([call.path for call in batch])
        return [replies[call.path][call] for call in batch]


class LiveTree:
    def __init__(self, peer: Peer, key: object) -> None:
        # All that the replies rest on besides the app, such as where the window is.
        self.key = key
        self.peer = CachingPeer(peer)
        self.bulk: Bulk | None = None
        # A page that a browser has left out of its bulk reply stays out, so a change in it is no reason to fetch that.
        self._bulk_lacks_page = False
        self.node: Node | None = None
        self.untouched: Untouched | None = None
        self.sheets: dict[str, SheetCache] = {}
        self.damage_filter = peer.toolkit.damage_filter()
        # By path, each valid table: its node without rows, and with them.
        self.tables: dict[str, tuple[Node, Node]] = {}
        self._items: dict[str, Item] = {}
        self._hidden: dict[str, Item] = {}
        self._places: dict[str, Rect | None] = {}
        self._animations: list[Rect] = []
        self._areas: dict[Rect, float] = {}
        self._senders: dict[str, float] = {}
        self._scrolled_at = 0.0
        # The corrections to the app's coordinates. If they change, old and new replies do not fit together.
        self.shifts: set[tuple[int, int]] = set()

    def on_repaint(self, drawn: Iterable[tuple[Rect, float]]) -> None:
        for area, when in drawn:
            if not any(box.overlap(area) == area for box in self._animations):
                self._areas[area] = when

    def on_event(self, path: str, reshaped: bool, when: float) -> None:
        item = self._items.get(path)
        # A child that came, went or scrolled may have moved its siblings.
        parent = self._hidden.get(path) or (item.parent if item and item.role is Role.SCROLLBAR else None)
        parent = parent or (item if reshaped else None)
        if parent and (area := _repaint_area(parent)):
            self._areas[area] = when
        # Only the bulk reply finds what floats into view from inside a part of a page that does not show.
        if reshaped and self.peer.toolkit.web and (not item or (self._bulk_lacks_page and not item.in_page)):
            self.bulk, self._senders[path] = None, when
        if item or parent or self.node is None:
            self._senders[path] = when

    @property
    def is_stale(self) -> bool:
        return self.node is None or bool(self._areas or self._senders)

    async def invalidate(self, window: Rect) -> None:
        areas = [area for area in self._areas if not any(area.overlap(other) == area != other for other in self._areas)]
        senders, horizon = set(self._senders), time.monotonic() - self.peer.toolkit.tree_lag
        self._areas = {area: when for area, when in self._areas.items() if when > horizon}
        self._senders = {path: when for path, when in self._senders.items() if when > horizon}
        node, self.node = self.node, None
        stale, if_scrolled = self._touched(areas, senders, window, has_scrolled=self._scrolled_at > horizon)
        for sheet in self.sheets.values():
            sheet.repainted = [*{*sheet.repainted, *areas}]
        self.sheets = {path: sheet for path, sheet in self.sheets.items() if len(sheet.repainted) < _MAX_AREAS}
        tables, self.tables = self.tables, {path: kept for path, kept in self.tables.items() if path not in stale}
        replies = self.peer.replies
        outside = self._outside()
        stale |= outside
        # What came from the bulk reply cannot be compared with what is asked now.
        bulk, changed = self.bulk, stale & self.bulk.entries.keys() if self.bulk else set()
        sized = (item for path, item in self._items.items() if item.in_page and item.box and path in stale)
        floating = not self._bulk_lacks_page and any(not item.has(SHOWING) for item in sized)
        # Unless the bulk reply or a table had a part in it, the tree follows from the replies alone.
        web = self.peer.toolkit.web
        bulk_is_stale = bulk and (floating or len(changed if self._bulk_lacks_page else stale) > len(bulk.entries) // 2)
        bulk_had_part = bool(changed) or floating if self.bulk else web
        # A browser's stale bulk reply is fetched again in any case, and so can be compared as well.
        comparable = node and len(tables) == len(self.tables) and (not bulk_had_part or (web and bulk_is_stale))
        prefetch, rest = self._take_replies(stale, senders)
        differing = await self._differing(prefetch)
        if differing or not comparable:  # then only those are of use that may show a part to be untouched
            rest = {call: old for call, old in rest.items() if call.path not in differing and not self._in_page(call)}
        differing |= await self._differing(rest)
        if comparable and not differing:
            self.node = node if not bulk_had_part or await self._bulk_unchanged() else None
        elif bulk_is_stale:
            self.bulk = None
        moved = {
            call.path
            for call, old in prefetch.items()
            if call.member == "GetExtents" and replies[call.path][call] != old
        }
        for item, hidden in if_scrolled.items():
            if any(each.path in moved for each in (item, *item.children)):
                self._scrolled_at = time.monotonic()
                self._forget(set(hidden) - stale)
                changed.add(item.path)
        changed |= differing
        # Nothing says for which element a reply from outside the walk was needed.
        is_known = self.node is None and self.bulk is bulk and outside.isdisjoint(changed)
        owners = filter(None, map(self._owner, changed))
        self.untouched = Untouched(self._items, owners) if is_known and self._items else None
        self.peer.used = set()

    def _touched(
        self, areas: list[Rect], senders: set[str], window: Rect, *, has_scrolled: bool
    ) -> tuple[set[str], dict[Item, list[str]]]:
        """The elements that may have changed. And by their parent, the hidden ones that may have if it has scrolled."""
        stale = set(senders)
        # A repaint inside a field that sent an event has brought nothing else into view.
        fields = [
            _repaint_area(item) for path in senders if (item := self._items.get(path)) and item.role is Role.TEXTFIELD
        ]
        unexplained = [area for area in areas if not any(box and box.overlap(area) == area for box in fields)]
        if_scrolled: dict[Item, list[str]] = {}
        for item in self._items.values():
            if item.path not in self._places:
                self._places[item.path] = _repaint_area(item)
            place = self._places[item.path] or window
            if item.path in stale or any(map(place.overlap, areas)):
                stale.add(item.path)
                stale.update(child.path for child in item.children if child.role is Role.COMBOBOX)
                inner = place.grown(0, 0, -_EDGE, -_EDGE)
                hidden = [path for path in item.paths or () if path not in self._items]
                if len(hidden) < _MANY_CHILDREN:
                    stale.update(hidden)
                elif any(place.overlap(area) not in (None, inner.overlap(area)) for area in unexplained):
                    is_sure = has_scrolled or not item.children
                    stale.update(hidden if is_sure else hidden[:_AT_EACH_END] + hidden[-_AT_EACH_END:])
                    if_scrolled[item] = hidden
        if self.peer.toolkit.origin_moves:  # only an element's ancestors show whether it has
            stale.update(each.path for path in senders for each in _ancestors(self._items.get(path)))
        return stale, if_scrolled

    def _take_replies(self, stale: set[str], senders: set[str]) -> tuple[dict[Request, Any], dict[Request, Any]]:
        """Remove the replies about stale elements. Gives those that are to be asked for first, and the rest."""
        replies = self.peer.replies
        prefetch: dict[Request, Any] = {}
        rest: dict[Request, Any] = {}
        for path in stale:
            if self.bulk:
                self.bulk.entries.pop(path, None)
            old, placed = replies.pop(path, {}), path in self._items or path in self._hidden
            for call, reply in old.items():
                early = call.member in _PREFETCHED or (call.member == "GetChildren" and len(reply or ()) < 50)
                (prefetch if placed and early else rest)[call] = reply
            if placed and path not in senders:
                replies[path] = {call: reply for call, reply in old.items() if _survives_repaint(call)}
        return prefetch, rest

    def _forget(self, paths: set[str]) -> None:
        for path in paths:
            self.peer.replies.pop(path, None)
            if self.bulk:
                self.bulk.entries.pop(path, None)

    def _outside(self) -> set[str]:
        """The elements that there are replies about, and that the last walk did not come to."""
        return self.peer.replies.keys() - self._items.keys() - self._hidden.keys()

    def _owner(self, path: str) -> Item | None:
        """An element's item or, for one that is hidden, its parent's."""
        return self._items.get(path) or self._hidden.get(path)

    def _in_page(self, call: Request) -> bool:
        owner = self._owner(call.path)
        return bool(owner and owner.in_page)

    async def _differing(self, replies: dict[Request, Any]) -> set[str]:
        """Ask again, and give the elements for which a reply is another."""
        now = await self.peer.many([*replies])
        return {call.path for (call, old), new in zip(replies.items(), now, strict=True) if old != new}

    async def _bulk_unchanged(self) -> bool:
        old, self.bulk = self.bulk, await Bulk.fetch(self.peer.real)
        if is_same := bool(old and old.digest == self.bulk.digest):
            self._trim_bulk()
        return is_same

    def _trim_bulk(self) -> None:
        """Nothing would invalidate the other entries."""
        if self.bulk:
            known = self._items.keys() | self._hidden.keys()
            self.bulk.entries = {path: entry for path, entry in self.bulk.entries.items() if path in known}

    def store(self, node: Node, read: list[Item], taken: list[Item]) -> None:
        replies, items = self.peer.replies, [*read, *taken]
        outside = self._outside() if taken else set()
        kept = {item.path: self._places[item.path] for item in taken if item.path in self._places}
        self.node, self.untouched = node, None
        self._items, self._places = {item.path: item for item in items}, kept
        self.shifts = {item.shift for item in items}
        self.tables = {path: kept for path, kept in self.tables.items() if path in self._items}
        self.sheets = {path: kept for path, kept in self.sheets.items() if path in self._items}
        self._hidden = {path: item for item in items for path in item.paths or () if path not in self._items}
        self._animations = [
            item.box.grown(*[_MARGIN] * 4)
            for item in items
            if item.role in _ANIMATED and item.box and min(item.box[2:]) <= _ANIMATION_HEIGHT
        ]
        pages = {item.path for item in items if item.kind == Kind.WEB_DOCUMENT}
        self.damage_filter.mark()
        self._bulk_lacks_page = bool(pages and self.bulk and pages.isdisjoint(self.bulk.pages))
        self._trim_bulk()
        for path in self._outside() - self.peer.used - outside:
            del replies[path]


def _survives_repaint(call: Request) -> bool:
    return call.member in ("GetRole", "GetRelationSet") or "Description" in call.body or "AccessibleId" in call.body


def _ancestors(item: Item | None) -> Iterator[Item]:
    while item and (item := item.parent):
        yield item


def _repaint_area(item: Item) -> Rect | None:
    """Where drawing would show a change to an element. Its frame and focus ring may lie outside its box."""
    at: Item | None = item
    while at and not at.visible:
        at = at.parent
    return at.visible.grown(2, 2, 2, 2) if at and at.visible else None
