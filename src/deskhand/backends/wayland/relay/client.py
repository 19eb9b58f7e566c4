"""The host's connections to the relays."""

import asyncio
import contextlib
import itertools
import json
import os
import re
import socket
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.relay.starting import relayed_display, relays_folder
from deskhand.model import Code, DeskhandError
from deskhand.relay import orders
from deskhand.relay.steering import MAX_FDS, PACKET_BYTES, VERSION
from deskhand.relay.wire import peer_of

_TIMEOUT_SECONDS = 5
_REASONS = {orders.GONE: "the window has gone", orders.NO_DEVICE: "the app listens to no keyboard or pointer"}
_NOTHING: dict[str, Any] = {"windows": [], "copies": 0, "copied": None, "has_focus": False}


class Relay:
    """`pid` is the process that the compositor knows, and `app` the one that it stands for."""

    def __init__(self, connection: socket.socket, pid: int, app: int) -> None:
        self.pid, self.app = pid, app
        self.is_lost = False
        # While it owes an answer for too long, it must not hold up each list of windows.
        self.is_late = False
        self.state = _NOTHING
        # By topic, what writes a format's content to a descriptor, and closes that.
        self.providers: dict[str, Callable[[str, int], None]] = {}
        # The relay of the app whose drag has last come to this one.
        self.dragged_from: Relay | None = None
        self._socket = connection
        self._ids = itertools.count()
        self._replies: dict[int, asyncio.Future[tuple[dict[str, Any], list[int]]]] = {}
        self._last_pong, self._ponged = 0, asyncio.Event()
        asyncio.get_running_loop().add_reader(connection, self._read)

    def _read(self) -> None:
        try:
            packet, fds, _, _ = socket.recv_fds(self._socket, PACKET_BYTES, MAX_FDS)
        except BlockingIOError:
            return
        except OSError:
            packet = b""
        if not packet:
            self.close()
            return
        message, self.is_late = json.loads(packet), False
        if message.get("notice") == "pong":
            self._last_pong = message["serial"]
            self._ponged.set()
        elif message.get("notice") == "wanted" and (provide := self.providers.get(message["topic"])):
            provide(message["format"], fds.pop())
        elif message.get("notice") == "drag" and self.dragged_from:
            self.dragged_from.tell("tell_drag", fds, event=message["event"], value=message["value"])
        elif (waiting := self._replies.get(message.get("id"))) and not waiting.done():
            waiting.set_result((message, fds))
            return
        for each in fds:
            os.close(each)

    def tell(self, order: str, fds: Sequence[int] = (), **arguments: Any) -> int:
        """Without waiting for the reply."""
        number = next(self._ids)
        try:
            socket.send_fds(self._socket, [json.dumps([number, VERSION, order, arguments]).encode()], fds)
        except OSError:
            self.close()
        return number

    async def exchange(self, order: str, fds: Sequence[int] = (), **arguments: Any) -> tuple[Any, list[int]]:
        """The reply, and the descriptors that came with it. Raises `Undelivered` if the relay did nothing."""
        number = self.tell(order, fds, **arguments)
        if self.is_lost:
            raise Undelivered("the app has gone")
        waiting = self._replies[number] = asyncio.get_running_loop().create_future()
        try:
            reply, enclosed = await asyncio.wait_for(waiting, _TIMEOUT_SECONDS)
        except TimeoutError:
            advice = "Wait, then take a snapshot to see what arrived."
            raise DeskhandError(Code.APP_NOT_RESPONDING, "the app's relay does not answer", advice) from None
        finally:
            del self._replies[number]
        if reply.get("refused") == orders.PERSON:
            advice = "Wait for the person, then take a snapshot to see what arrived."
            raise DeskhandError(Code.PAUSED, "the person has turned to this app", advice)
        if why := reply.get("refused"):
            raise Undelivered(_REASONS.get(why, why))
        return reply["value"], enclosed

    async def ask(self, order: str, fds: Sequence[int] = (), **arguments: Any) -> Any:
        return (await self.exchange(order, fds, **arguments))[0]

    async def refresh(self) -> None:
        """A relay that cannot be steered has no windows, so its app is used as any other."""
        try:
            self.state = self.state if self.is_late else await self.ask("state")
        except Undelivered:
            self.state = _NOTHING
        except DeskhandError:
            self.is_late = True

    async def last_drawn(self, since: float) -> float:
        with contextlib.suppress(Undelivered):
            return float(await self.ask("last_drawn", since=since))
        return 0.0

    async def last_frame(self, since: float) -> float:
        with contextlib.suppress(Undelivered):
            return float(await self.ask("last_frame", since=since))
        return 0.0

    async def catch_up(self, seconds: float) -> None:
        """Wait until the app has read all that was sent."""
        with contextlib.suppress(TimeoutError, Undelivered):
            serial = await self.ask("ping")
            async with asyncio.timeout(seconds):
                while self._last_pong < serial and not self.is_lost:
                    self._ponged.clear()
                    await self._ponged.wait()

    def close(self) -> None:
        """The relay then hands the app back."""
        if not self.is_lost:
            self.is_lost, self.state = True, _NOTHING
            asyncio.get_running_loop().remove_reader(self._socket)
            self._socket.close()
            self._ponged.set()
            for waiting in self._replies.values():
                if not waiting.done():
                    waiting.set_result(({"refused": "the app has gone"}, []))


class Relays:
    def __init__(
        self, environment: Mapping[str, str], bus_sockets: Callable[[], list[int]], *, can_start: bool
    ) -> None:
        self.bus_sockets = bus_sockets
        self._environment = environment
        self._can_start = can_start
        self._folder = relays_folder(environment)
        self._has_started = False
        self._connected: dict[int, Relay] = {}

    async def display(self) -> str | None:
        """The `WAYLAND_DISPLAY` for an app that is launched."""
        if not self._can_start:
            return None
        anew, self._has_started = not self._has_started, True
        return await asyncio.to_thread(relayed_display, self._environment, anew=anew)

    def could_relay(self, app: int) -> bool:
        """Whether an app would gain by being started anew."""
        is_sandboxed = os.path.exists(f"/proc/{app}/root/.flatpak-info")
        return self._can_start and not is_sandboxed and app not in self.apps().values()

    def apps(self) -> dict[int, int]:
        """By each relay's pid, that of its app. A relay that was killed is still among them."""
        names = []
        with contextlib.suppress(OSError):
            names = os.listdir(self._folder) if self._folder else []
        return {int(found[1]): int(found[2]) for name in names if (found := re.fullmatch(r"(\d+)-(\d+)", name))}

    @property
    def connected(self) -> list[Relay]:
        return [each for each in self._connected.values() if not each.is_lost]

    def among(self, pids: set[int]) -> list[Relay]:
        """The relays among the processes that a compositor names."""
        self._connected = {each.pid: each for each in self.connected}
        for pid, app in self.apps().items() if pids - self._connected.keys() else ():
            if pid in pids and pid not in self._connected and (connection := self._connect(pid, app)):
                self._connected[pid] = Relay(connection, pid, app)
        return [each for each in self._connected.values() if each.pid in pids]

    def _connect(self, pid: int, app: int) -> socket.socket | None:
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
        with contextlib.suppress(OSError):
            connection.connect(f"{self._folder}/{pid}-{app}")
            if peer_of(connection) == (pid, os.getuid()):
                return connection
        connection.close()
        return None

    async def close(self) -> None:
        for each in self.connected:
            each.close()
