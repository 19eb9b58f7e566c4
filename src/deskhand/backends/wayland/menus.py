"""An app's open menus and drop-downs, found from its events. Their positions are only what the app reports."""

import asyncio
import functools
import itertools
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from dbus_fast import Message

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.events import Events
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.matching import top_paths, tops
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.model import Rect

_MAX_APPEARED = 400


class Menu(NamedTuple):
    # The element that holds the items, and one whose state shows that it is still open.
    path: str
    indicator: str
    # In the app's own coordinates.
    box: Rect


@dataclass(slots=True)
class _App:
    appeared: deque[str] = field(default_factory=lambda: deque(maxlen=_MAX_APPEARED))
    open: list[Menu] = field(default_factory=list)
    stale: bool = False
    # A menu may have closed while events were off, so it is checked at each listing.
    missed_events: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Menus:
    def __init__(self, events: Events, app_calls: AppCalls) -> None:
        self._app_calls = app_calls
        self._apps: dict[str, _App] = {}
        events.signal_listeners.append(self._on_signal)
        events.on_unsubscribe.append(self._on_unsubscribe)

    def _on_unsubscribe(self) -> None:
        self._apps = {name: _App(open=app.open, missed_events=True) for name, app in self._apps.items() if app.open}

    def _on_signal(self, signal: Message) -> None:
        detail, on, _, value = (*signal.body, None, None, None, None)[:4]
        app = self._apps.setdefault(signal.sender or "", _App())
        # Of a popover that opens for the first time, there may be no event but that of its size.
        if signal.member == "BoundsChanged" or (on and detail in ("showing", "expanded", "selected")):
            app.appeared.append(signal.path or "")
        elif signal.member == "ChildrenChanged" and detail == "add" and value and value.signature == "(so)":
            app.appeared.append(value.value[1])
        app.stale |= bool(app.appeared or app.open)

    async def of(self, peer: Peer) -> list[Menu]:
        """The newest first. The app is called only if it has sent an event since the last time."""
        app = self._apps.get(peer.name)
        if not app:
            return []
        async with app.lock:
            if app.stale or (app.missed_events and app.open):
                await self._app_calls.call(peer.pid, lambda: _refresh(peer, app))
        return app.open


async def _refresh(peer: Peer, app: _App) -> None:
    appeared, app.stale = list(dict.fromkeys(app.appeared)), False
    app.appeared.clear()
    try:
        still = [menu for menu in app.open if await peer.toolkit.is_menu_open(Element(peer, menu.indicator))]
        kinds = await peer.many([calls.role(path) for path in appeared])
        names = await peer.many([calls.name(path) for path in appeared if peer.toolkit.popovers])
        for path, kind, name in itertools.zip_longest(appeared, kinds, names):
            menu = await peer.toolkit.menu_for(Element(peer, path), kind or 0, name)
            if not menu or any(each.path == menu.path for each in still):
                continue
            indicator = Element(peer, path) if peer.toolkit.web else menu
            if await peer.toolkit.is_menu_open(indicator) and (box := await _box(peer, menu)):
                still.insert(0, Menu(menu.path, indicator.path, box))
            elif still and menu.path == path and await menu.flags() & codes.SELECTED:
                # GTK 3 opens a submenu a moment after its item is selected, and may send no event of that.
                app.appeared.append(path)
                app.stale = True
        app.open = still
    except BaseException:
        app.appeared.extendleft(reversed(appeared))
        app.stale = True
        raise


async def _box(peer: Peer, menu: Element) -> Rect | None:
    if peer.toolkit.menus_have_extents:
        return await menu.box()
    raw = Plane(peer.toolkit.coordinates)
    found = await peer.many([raw.extents(child.path) for child in await menu.children()])
    boxes = [box for box in map(raw.rect, found) if box and box.width > 1]
    if not boxes:
        return None
    items = functools.reduce(Rect.union, boxes)
    # A menu that is a top-level element of its own is found in the tree by that one's rectangle.
    around = [top.extents for top in await tops(peer, await top_paths(peer)) if not top.name]
    fitting = [box for box in around if box.overlap(items) == items and box.width < items.width + 100]
    return fitting[-1] if fitting else items
