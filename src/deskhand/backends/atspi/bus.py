"""The accessibility bus, and the apps on it."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

import psutil

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import ACCESSIBLE, APPLICATION, ROOT
from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request, get
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.hooks import UNKNOWN, Toolkit
from deskhand.backends.protocols import NoTree, Undelivered
from deskhand.model import Node, Role

REGISTRY = "org.a11y.atspi.Registry"
# Seconds after which the registry takes an app that does not answer it for hung.
_REGISTRY_PATIENCE = 10
_NO_ELEMENT = "it has no accessibility element of its own"


class Detector(Protocol):
    def by_name(self, name: str, version: str, app: str) -> Toolkit: ...

    def by_libraries(self, pid: int) -> Toolkit: ...


class Peer(Endpoint):
    """An app on the bus, with its toolkit's hooks."""

    toolkit: Toolkit = UNKNOWN
    # Whether the bulk reply was worth its size at the last read.
    bulk_pays = True
    # The windows whose menu bar has been listed.
    listed_bars: frozenset[str] = frozenset()
    # The toolkit of the last plug that was read in its windows.
    guest: Toolkit | None = None
    _identified = False

    async def identify(self, detector: Detector) -> None:
        if self._identified:
            return
        batch = [get(ROOT, APPLICATION, "ToolkitName"), get(ROOT, APPLICATION, "Version"), calls.name(ROOT)]
        name, version, label = (str(reply or "") for reply in await self.many(batch))
        version = version or str(await self.one(get(ROOT, APPLICATION, "ToolkitVersion")) or "")
        self.toolkit, self.label = detector.by_name(name, version, label), label or self.label
        if self.toolkit.has_socket:
            self._address = await self.one(Request(ROOT, APPLICATION, "GetApplicationBusAddress")) or ""
        # The app's own socket skips the bus daemon, and an app may build its bulk reply only once that is open.
        self._direct = self._direct or await self._connect()
        self._identified = True


class Bus:
    def __init__(self, address: Callable[[], Awaitable[str | None]], detector: Detector) -> None:
        self.detector = detector
        self._address = address
        self._connection: Connection | None = None
        self._opening = asyncio.Lock()
        self._peers: dict[str, Peer] = {}
        # Processes that only fill a part of another's window. The registry does not list them.
        self._guests: dict[str, Peer] = {}

    async def connection(self) -> Connection:
        async with self._opening:
            if not self._connection or self._connection.closed:
                await self.close()
                try:
                    self._connection = await Connection.open(await self._address() or "", bus=True)
                except (Closed, NoReply):
                    advice = "`deskhand doctor` says how to get one"
                    raise NoTree(f"this desktop has no accessibility bus. {advice}") from None
            return self._connection

    def sockets(self) -> list[int]:
        """The descriptor of the connection by which apps know us, if that is open."""
        return [self._connection.fileno()] if self._connection and not self._connection.closed else []

    async def peers(self) -> list[Peer]:
        """The apps on the bus. Only the registry and the daemon are called, so a hung app delays nothing."""
        bus = await self.connection()
        try:
            names = [name for name, _ in await bus.one(REGISTRY, calls.children(ROOT)) or ()]
            for name in names:
                if name not in self._peers and (pid := await bus.call_daemon("GetConnectionUnixProcessID", name)):
                    self._peers.setdefault(name, Peer(bus, name, pid))
            # From at-spi2-core 2.60.1 the registry leaves out an app that hangs, which is still on the bus.
            for name in self._peers.keys() - set(names):
                if not await bus.call_daemon("NameHasOwner", name) and (gone := self._peers.pop(name, None)):
                    gone.close()
        except (Closed, NoReply):
            raise NoTree("the accessibility bus does not answer. Run `deskhand doctor`") from None
        return list(self._peers.values())

    async def raise_if_hung(self, pid: int) -> None:
        """For a process that is not among the peers. It may have hung before we first asked the registry."""
        with contextlib.suppress(Closed, NoReply, psutil.Error):
            # A younger one is still starting.
            if time.time() - psutil.Process(pid).create_time() < _REGISTRY_PATIENCE:
                return
            bus = await self.connection()
            for name in await bus.call_daemon("ListNames") or ():
                if name.startswith(":") and await bus.call_daemon("GetConnectionUnixProcessID", name) == pid:
                    await Endpoint(bus, name, pid).one(calls.count(ROOT))

    async def guest(self, name: str, path: str) -> Peer | None:
        """The process that holds a plug, unless it has gone."""
        bus = await self.connection()
        try:
            owner = name if name.startswith(":") else await bus.call_daemon("GetNameOwner", name)
            if peer := self._guests.get(owner):
                return peer
            if not owner or not (pid := await bus.call_daemon("GetConnectionUnixProcessID", owner)):
                return None
        except (Closed, NoReply):
            return None
        peer = Peer(bus, owner, pid)
        # It need not have an application's element, which would name its toolkit.
        attributes = await peer.one(Request(path, ACCESSIBLE, "GetAttributes")) or {}
        peer.toolkit = self.detector.by_name(attributes.get("toolkit", ""), "", "")
        if not peer.toolkit.web:
            await peer.identify(self.detector)
        for gone in [each for each in self._guests.values() if not psutil.pid_exists(each.pid)]:
            self._guests.pop(gone.name).close()
        return self._guests.setdefault(owner, peer)

    def peer(self, node: Node) -> Peer:
        name = node.id.partition("/")[0]
        if peer := self._peers.get(name) or self._guests.get(name):
            return peer
        raise Undelivered(_NO_ELEMENT)

    async def element(self, node: Node) -> Element:
        """An id is the app's bus name and a path, then `~index` for a run of text or `#row,column` for a cell."""
        peer = self.peer(node)
        path, _, place = node.id.removeprefix(peer.name).partition("~")[0].partition("#")
        if not place:
            return Element(peer, path)
        if "," in place and (cell := calls.path_of(await peer.one(calls.cell(path, *map(int, place.split(",")))))):
            return Element(peer, cell)
        raise Undelivered(_NO_ELEMENT)

    async def field(self, node: Node) -> Element:
        """The element that holds a node's text. An editable combo box keeps that in a field of its own."""
        element = await self.element(node)
        toolkit = element.peer.toolkit
        has_field = node.role is Role.COMBOBOX or (node.role is Role.INCREMENTOR and not toolkit.sets_numbers)
        queue = await element.children() if has_field and not toolkit.web else []
        for child in queue:
            if (role := await child.role()) is Role.TEXTFIELD:
                return child
            if role is Role.GROUP:
                queue += await child.children()
        return element

    async def close(self) -> None:
        for peers in (self._peers, self._guests):
            while peers:
                peers.popitem()[1].close()
        if self._connection:
            self._connection.close()
