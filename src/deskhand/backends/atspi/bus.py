"""The accessibility bus, and the apps on it. Dead and hung apps are told apart here, and nowhere else."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import psutil

from deskhand.backends.atspi.codes import ACCESSIBLE, APPLICATION, ROOT
from deskhand.backends.atspi.wire import PATIENCE, Ask, Closed, Silent, Wire, get
from deskhand.backends.linux import toolkits
from deskhand.backends.protocols import NoTree
from deskhand.model.errors import not_responding

REGISTRY = "org.a11y.atspi.Registry"
# An action that opens a modal dialog may be answered only when the dialog closes.
_ACTION_PATIENCE = 0.3
_BUSY_PATIENCE = 10


class Peer:
    """One app. Calls that it cannot answer, as for an element that has gone, give None."""

    def __init__(self, bus: Wire, name: str, pid: int) -> None:
        self.name = name
        self.pid = pid
        self.toolkit = toolkits.UNKNOWN
        self.label = f"process {pid}"
        self.introduced = False
        # Whether the bulk reply was worth its size at the last read.
        self.bulk_pays = True
        self._bus = bus
        self._address = ""
        self._direct: Wire | None = None

    async def introduce(self, patience: float = PATIENCE) -> None:
        if self.introduced:
            return
        asks = [get(ROOT, APPLICATION, "ToolkitName"), get(ROOT, APPLICATION, "Version"), get(ROOT, ACCESSIBLE, "Name")]
        toolkit, version, label = (str(answer or "") for answer in await self.many(asks, patience))
        self.toolkit, self.label = toolkits.by_name(toolkit, version, label), label or self.label
        if self.toolkit is not toolkits.QT:
            self._address = await self.one(Ask(ROOT, APPLICATION, "GetApplicationBusAddress")) or ""
        # The app's own socket skips the bus daemon, and opening it makes GTK 3 build its bulk reply.
        self._direct = self._direct or await self._connect()
        self.introduced = True

    async def _connect(self) -> Wire | None:
        if not self._address:
            return None
        # A sandboxed app's socket cannot be reached.
        with contextlib.suppress(Closed, Silent), contextlib.ExitStack() as unless_own:
            wire = await Wire.open(self._address, bus=False)
            unless_own.callback(wire.close)
            # The socket is named after the pid that the app sees, so one in another pid namespace can take it over.
            if wire.pid == self.pid or await self._answers_on(wire):
                unless_own.pop_all()
                return wire
        return None

    async def _answers_on(self, wire: Wire) -> bool:
        """Behind a proxy, the pid on the bus is not the app's."""
        app = await wire.one(self.name, Ask(ROOT, ACCESSIBLE, "GetApplication"))
        return bool(app and app[0] == self.name)

    async def one(self, ask: Ask) -> Any:
        return (await self.many([ask]))[0]

    async def many(self, asks: Sequence[Ask], patience: float = PATIENCE) -> list[Any]:
        return await self._over(self._direct if self._direct and not self._direct.closed else self._bus, asks, patience)

    async def _over(self, wire: Wire, asks: Sequence[Ask], patience: float) -> list[Any]:
        began = time.monotonic()

        def at_work() -> bool:
            """An app that is loading a file answers when it is done. One that is stopped or stuck does not run."""
            with contextlib.suppress(psutil.Error):
                running = psutil.Process(self.pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                return running and patience >= PATIENCE and time.monotonic() - began < _BUSY_PATIENCE
            return False

        try:
            return await wire.many(self.name, asks, patience, at_work)
        except Closed:
            return [None] * len(asks)
        except Silent:
            raise not_responding(f"{self.label} has not answered for {time.monotonic() - began:.1f} s") from None

    async def after_events(self, ask: Ask) -> Any:
        """Events come by the bus, so an answer by the bus comes after all that were sent before it."""
        return (await self._over(self._bus, [ask], PATIENCE))[0]

    async def tell(self, ask: Ask) -> None:
        """Make a call whose answer may never come, as for GTK 4's caret. The next answer proves it done."""
        if self._direct:
            await self.act(ask)
            return
        with contextlib.suppress(Closed):
            self._bus.tell(self.name, ask)
        await self.one(get(ROOT, ACCESSIBLE, "ChildCount"))

    async def act(self, ask: Ask) -> bool:
        """Make a call that may run the app's own code. False only if the app did nothing.

        That code may open a modal dialog and block the connection, so the call gets one of its own.
        """
        own = await self._connect()
        # An app that offers a socket would block its bus connection in the same way. A browser only queues the action.
        blocks = self._address or self.toolkit in (toolkits.GTK3, toolkits.LIBREOFFICE)
        if not own and blocks and not self.toolkit.web:
            return False
        try:
            return bool(await (own.last_call if own else self._bus.one)(self.name, ask, _ACTION_PATIENCE))
        except (Silent, Closed):
            return True

    def close(self) -> None:
        if self._direct:
            self._direct.close()


class Bus:
    def __init__(self, address: Callable[[], Awaitable[str | None]], detector: object = toolkits) -> None:
        self._address = address
        self._wire: Wire | None = None
        self._opening = asyncio.Lock()
        self.known: dict[str, Peer] = {}

    async def wire(self) -> Wire:
        async with self._opening:
            if not self._wire or self._wire.closed:
                await self.close()
                try:
                    self._wire = await Wire.open(await self._address() or "", bus=True)
                except (Closed, Silent):
                    raise NoTree(
                        "this desktop has no accessibility bus. `deskhand doctor` says how to get one"
                    ) from None
            return self._wire

    async def peers(self) -> list[Peer]:
        """The apps on the bus. Only the registry and the daemon are asked, so a hung app delays nothing."""
        wire = await self.wire()
        try:
            names = [name for name, _ in await wire.one(REGISTRY, Ask(ROOT, ACCESSIBLE, "GetChildren")) or ()]
            for name in names:
                if name not in self.known and (pid := await wire.ask_daemon("GetConnectionUnixProcessID", name)):
                    self.known.setdefault(name, Peer(wire, name, pid))
        except (Closed, Silent):
            raise NoTree("the accessibility bus does not answer. Run `deskhand doctor`") from None
        for name in self.known.keys() - set(names):
            self.known.pop(name).close()
        return list(self.known.values())

    async def close(self) -> None:
        for peer in self.known.values():
            peer.close()
        self.known = {}
        if self._wire:
            self._wire.close()
