"""The desktop session's own D-Bus: where the accessibility bus is, its switches, and the screen lock."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from dbus_fast import Variant

from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request, get, put
from deskhand.backends.linux import toolkits
from deskhand.backends.protocols import NoTree

_A11Y, _A11Y_PATH, _STATUS = "org.a11y.Bus", "/org/a11y/bus", "org.a11y.Status"
_LOCKERS = [f"org.{desktop}.ScreenSaver" for desktop in ("freedesktop", "gnome", "xfce", "mate", "cinnamon")]


def bus_address(environment: Mapping[str, str]) -> str:
    return environment.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={environment.get('XDG_RUNTIME_DIR')}/bus"


class SessionBus:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._address = bus_address(environment)
        self._given_address = environment.get("AT_SPI_BUS_ADDRESS")
        self._connection: Connection | None = None

    async def _call(self, peer: str, request: Request, timeout: float = 10) -> Any:
        with contextlib.suppress(Closed, NoReply):
            if not self._connection or self._connection.closed:
                self._connection = await Connection.open(self._address, bus=True)
            return await self._connection.one(peer, request, timeout)
        return None

    async def accessibility_address(self) -> str | None:
        return await self._call(_A11Y, Request(_A11Y_PATH, _A11Y, "GetAddress"))  # type: ignore[no-any-return]

    async def accessibility_bus(self, fallback: Callable[[], str | None] = lambda: None) -> Bus:
        async def address() -> str | None:
            return self._given_address or await self.accessibility_address() or fallback()

        bus = Bus(address, toolkits)
        with contextlib.suppress(NoTree):
            await bus.peers()  # starts the registry, without which some toolkits give up for good
        return bus

    async def switch(self, name: str) -> bool:
        return bool(await self._call(_A11Y, get(_A11Y_PATH, _STATUS, name)))

    async def keeps_switch(self) -> bool:
        """In AT-SPI 2.62, `IsEnabled` goes off whenever the last listener leaves. It lacks the other switch too."""
        return await self._call(_A11Y, get(_A11Y_PATH, _STATUS, "ScreenReaderEnabled")) is not None

    async def turn_on(self, name: str) -> None:
        await self._call(_A11Y, put(_A11Y_PATH, _STATUS, name, Variant("b", True)))

    async def call_if_running(self, name: str, request: Request) -> Any:
        """A call to a name that nobody owns would start its program."""
        daemon = "org.freedesktop.DBus"
        running = await self._call(daemon, Request("/org/freedesktop/DBus", daemon, "ListNames")) or ()
        return await self._call(name, request, 0.5) if name in running else None

    async def pid(self, connection: str) -> int:
        """0 if it has closed."""
        daemon = "org.freedesktop.DBus"
        ask = Request("/org/freedesktop/DBus", daemon, "GetConnectionUnixProcessID", "s", (connection,))
        return int(await self._call(daemon, ask) or 0)

    async def locked(self) -> bool:
        # Only those that run are called: a call to another name would start its program.
        daemon = "org.freedesktop.DBus"
        running = await self._call(daemon, Request("/org/freedesktop/DBus", daemon, "ListNames")) or ()
        for name in _LOCKERS:
            if name in running and await self._call(
                name, Request("/" + name.replace(".", "/"), name, "GetActive"), 0.5
            ):
                return True
        return False

    async def close(self) -> None:
        if self._connection:
            self._connection.close()
