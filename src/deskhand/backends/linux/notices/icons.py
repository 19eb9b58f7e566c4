"""Tray icons that are StatusNotifierItems, with their menus."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from typing import Any

from dbus_fast import Message, Variant

from deskhand.backends.atspi.dbus import PROPERTIES, Request, get
from deskhand.backends.linux.notices.drawn import DrawnTrees
from deskhand.backends.linux.notices.notice import Notice, app_names, plain
from deskhand.backends.linux.notices.session import DAEMON, Answer, Session
from deskhand.backends.protocols import Reach, Undelivered
from deskhand.model import DeskhandError, Node, Role, State, Window, WindowKind

_WATCHER, _WATCHER_PATH = "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"
_ITEM, _ITEM_PATH = "org.kde.StatusNotifierItem", "/StatusNotifierItem"
_MENU = "com.canonical.dbusmenu"
_MEMBERS = """<method name="RegisterStatusNotifierItem"><arg type="s" direction="in"/></method>
<method name="RegisterStatusNotifierHost"><arg type="s" direction="in"/></method>
<property name="RegisteredStatusNotifierItems" type="as" access="read"/>
<property name="IsStatusNotifierHostRegistered" type="b" access="read"/>
<property name="ProtocolVersion" type="i" access="read"/>
<signal name="StatusNotifierItemRegistered"><arg type="s"/></signal>
<signal name="StatusNotifierItemUnregistered"><arg type="s"/></signal>"""
_FACTS = ("Id", "Title", "Status", "ToolTip", "Menu", "ItemIsMenu")
_ADDRESS = re.compile(r"([^/@]+)@?(/.*)?")
_MNEMONIC = re.compile(r"_(.)")
# A listing does not wait long for an app that hangs.
_LISTING_SECONDS = 0.5
_MAX_MENU_DEPTH = 10


def _typed(value: Any, kind: type) -> Any:
    value = value.value if isinstance(value, Variant) else value
    value = list(value) if isinstance(value, tuple) else value
    return value if isinstance(value, kind) else kind()


class Icon(Notice):
    def __init__(self, session: Session, drawn: DrawnTrees, peer: str, path: str, pid: int) -> None:
        super().__init__(WindowKind.TRAY, pid, app_names(pid))
        self.peer, self.shows, self.is_stale = peer, False, True
        self._session, self._drawn, self._path = session, drawn, path
        self._tip = self._menu = ""
        self._only_menu = self._is_named = False

    async def read_facts(self, seconds: float) -> None:
        self.is_stale, status = False, None
        try:
            name, title, status, tip, menu, only_menu = await self._session.many(
                self.peer, [get(self._path, _ITEM, each) for each in _FACTS], seconds
            )
        finally:  # an app may register its icon before it can answer for it, and sends no signal once it can
            self.is_stale |= status is None
        if not self._is_named and (name := _typed(name, str)):
            self.names, self._is_named = app_names(self.pid, name), True
            self.is_deskhands |= name.casefold() == "deskhand"
        tips = [plain(_typed(each, str)) for each in _typed(tip, list)[2:4]]
        self.title = _typed(title, str) or next(filter(None, tips), "") or self.names[0]
        self._tip = "\n".join(each for each in dict.fromkeys(tips) if each and each != self.title)
        self._menu = menu if _typed(menu, str) not in ("", "/", "/NO_DBUSMENU") else ""
        self._only_menu, self.shows = only_menu is True, status in ("Active", "NeedsAttention", "Passive")
        # An indicator hides its icon in this way, where other apps only have it moved among the rarely used.
        self.shows &= not (status == "Passive" and "ayatana" in self._path)

    async def content(self, popups: Sequence[Window], reach: Reach) -> list[Node]:
        await self.read_facts(2.5)
        items = await self._items() if self._menu else []
        return [
            *([] if self._only_menu and items else [self.node("icon", Role.BUTTON, self.title)]),
            *([self.node("tip", Role.TEXT, self._tip)] if self._tip else []),
            *([self.node("menu", Role.MENU, "", children=items)] if items else []),
            *await self._drawn.menus(popups),
        ]

    async def _items(self) -> list[Node]:
        """An app may fill a menu only when it hears that it is about to show."""
        told: set[int] = set()
        waiting, layout = [0], None
        for _ in range(_MAX_MENU_DEPTH):
            told.update(waiting)
            calls = [Request(self._menu, _MENU, "AboutToShow", "i", (number,)) for number in waiting]
            calls.append(Request(self._menu, _MENU, "GetLayout", "iias", (0, -1, [])))
            if not (reply := _typed((await self._session.many(self.peer, calls))[-1], list)):
                return []
            layout = reply[-1]
            if not (waiting := [number for number in _submenus(layout, _MAX_MENU_DEPTH) if number not in told]):
                break
        return self._nodes(layout, _MAX_MENU_DEPTH)

    def _nodes(self, menu: Any, depth: int) -> list[Node]:
        nodes = []
        for item in _children(menu) if depth else ():
            number, facts = item[0], {name: value.value for name, value in item[1].items()}
            if facts.get("type") == "separator" or facts.get("visible") is False:
                continue
            states = {
                State.DISABLED: facts.get("enabled") is False,
                State.CHECKABLE: bool(facts.get("toggle-type")),
                State.CHECKED: bool(facts.get("toggle-type")) and facts.get("toggle-state") == 1,
            }
            name = _MNEMONIC.sub(r"\1", _typed(facts.get("label"), str))
            on = [state for state, is_on in states.items() if is_on]
            nodes.append(self.node(str(number), Role.MENUITEM, name, *on, children=self._nodes(item, depth - 1)))
        return nodes

    async def press(self, key: str) -> None:
        if key == "icon":
            if not await self._session.command(self.peer, Request(self._path, _ITEM, "Activate", "ii", (0, 0))):
                raise Undelivered("a click on this icon only shows its menu, so choose an item of that")
        elif not key.lstrip("-").isdecimal():
            raise Undelivered("it takes no click")
        else:
            event = Request(self._menu, _MENU, "Event", "isvu", (int(key), "clicked", Variant("i", 0), 0))
            if not await self._session.command(self.peer, event):
                raise Undelivered("the app has taken that item out of its menu")

    async def show_menu(self) -> None:
        request = Request(self._path, _ITEM, "ContextMenu", "ii", (0, 0))
        if self._menu or not await self._session.command(self.peer, request):
            await super().show_menu()


def _children(item: Any) -> list[Any]:
    """An item is its number, its properties and its children."""
    inside = item[2] if isinstance(item, list | tuple) and len(item) == 3 else ()
    return [each.value for each in inside if isinstance(each, Variant) and each.signature == "(ia{sv}av)"]


def _submenus(menu: Any, depth: int) -> list[int]:
    found = [item for item in _children(menu) if depth and "children-display" in item[1]]
    return [number for item in found for number in (item[0], *_submenus(item, depth - 1))]


class Icons:
    """The desktop's watcher has the list of icons. Where there is no desktop but ours, this is the watcher."""

    def __init__(self, session: Session, drawn: DrawnTrees) -> None:
        self._session, self._drawn = session, drawn
        self._icons: dict[str, Icon] = {}
        self._registered: list[str] | None = None
        self._listed: list[str] = []
        self._is_stale = self._is_new = True
        self._lock = asyncio.Lock()
        session.listeners.append(self._on_signal)

    @property
    def notices(self) -> list[Notice]:
        return [icon for icon in self._icons.values() if icon.shows]

    async def serve(self) -> None:
        await self._listen()
        self._registered = []
        if not await self._session.serve(_WATCHER, _WATCHER_PATH, _MEMBERS, self._answer):
            self._registered = None

    async def _listen(self) -> None:
        if self._is_new:
            self._is_new = False
            for rule in (f"interface='{_WATCHER}'", f"interface='{_ITEM}'", "member='NameOwnerChanged',arg2=''"):
                await self._session.ask_daemon("AddMatch", f"type='signal',{rule}")
            await self._session.ask_daemon("AddMatch", f"type='signal',member='NameOwnerChanged',arg0='{_WATCHER}'")

    def _on_signal(self, message: Message) -> None:
        if message.interface == _ITEM:
            for icon in self._icons.values():
                icon.is_stale |= icon.peer == message.sender
        elif message.interface == _WATCHER:
            self._is_stale = True
        elif message.sender == DAEMON and message.member == "NameLost" and message.body == [_WATCHER]:
            self._registered, self._is_stale = None, True
        elif message.sender == DAEMON and message.member == "NameOwnerChanged":
            name, _, owner = message.body
            self._is_stale |= name == _WATCHER
            if not owner:
                self._forget(name)

    def _forget(self, name: str) -> None:
        for address in {*self._icons, *(self._registered or ())}:
            if _ADDRESS.findall(address)[0][0] == name:
                self._icons.pop(address, None)
                self._is_stale = True
                if self._registered and address in self._registered:
                    self._registered.remove(address)
                    self._session.emit(_WATCHER_PATH, _WATCHER, "StatusNotifierItemUnregistered", "s", [address])

    async def _answer(self, call: Message) -> Answer:
        facts = {
            "RegisteredStatusNotifierItems": Variant("as", self._registered or []),
            "IsStatusNotifierHostRegistered": Variant("b", True),
            "ProtocolVersion": Variant("i", 0),
        }
        if call.interface == PROPERTIES and call.member == "GetAll":
            return "a{sv}", [facts]
        if call.interface == PROPERTIES and call.member == "Get":
            return ("v", [facts[call.body[1]]]) if call.body[1] in facts else None
        if call.member == "RegisterStatusNotifierItem" and call.signature == "s" and self._registered is not None:
            # An app gives its name on the bus, or else the path of its icon.
            given = call.body[0]
            address = f"{call.sender}{given}" if given.startswith("/") else given + _ITEM_PATH * ("/" not in given)
            if address not in self._registered and _ADDRESS.fullmatch(address):
                self._registered.append(address)
                self._session.emit(_WATCHER_PATH, _WATCHER, "StatusNotifierItemRegistered", "s", [address])
            self._is_stale = True
            return "", []
        return ("", []) if call.member == "RegisterStatusNotifierHost" else None

    async def refresh(self) -> None:
        async with self._lock:
            await self._listen()
            if self._is_stale:
                self._is_stale = False
                self._listed = await self._addresses()
            self._icons = {address: icon for address, icon in self._icons.items() if address in self._listed}
            for address in self._listed:
                if address not in self._icons and (icon := await self._open(address)):
                    self._icons[address] = icon
            await asyncio.gather(*(self._read(icon) for icon in self._icons.values() if icon.is_stale))

    async def _addresses(self) -> list[str]:
        if self._registered is not None:
            return list(self._registered)
        # A call to a name that nobody owns would start its program.
        owner = await self._session.ask_daemon("GetNameOwner", _WATCHER)
        listed = owner and await self._session.ask(owner, get(_WATCHER_PATH, _WATCHER, "RegisteredStatusNotifierItems"))
        return [each for each in _typed(listed, list) if isinstance(each, str) and _ADDRESS.fullmatch(each)]

    async def _open(self, address: str) -> Icon | None:
        name, path = _ADDRESS.findall(address)[0]
        if not (peer := await self._session.ask_daemon("GetNameOwner", name)):
            return None
        return Icon(self._session, self._drawn, peer, path or _ITEM_PATH, await self._session.pid(peer))

    async def _read(self, icon: Icon) -> None:
        with contextlib.suppress(DeskhandError):
            await icon.read_facts(_LISTING_SECONDS)
