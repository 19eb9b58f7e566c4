"""One app's relay: its loop, and the socket by which a host steers it."""

import contextlib
import json
import os
import re
import select
import socket
import time
from collections.abc import Sequence
from typing import Any

from deskhand.relay.link import Link, Protocols
from deskhand.relay.orders import Orders, Refused
from deskhand.relay.wire import NO_FD, End, File, peer_of

# A relay outlives an upgrade. Raise this when an order changes, and a host leaves older relays unsteered.
VERSION = 2
PACKET_BYTES, MAX_FDS = 1 << 18, 64
_HOST_LOCK = re.compile(r"/screen-[0-9a-f]{8}\.alive( \(deleted\))?$")
# How long an app gets to read the last words of a compositor that has closed.
_PARTING_SECONDS = 2
# GTK 3 tells the accessibility bus of each key, and reads from that meanwhile. If it hears then that its last client
# has left, it frees the listener that it is in, and crashes (seen on Debian testing). A host's end is just when keys
# are released. So its connection to that bus is kept open for this long after it.
_OUTLAST_SECONDS = 10


def is_host(connection: socket.socket, lock: re.Pattern[str] = _HOST_LOCK) -> bool:
    """A host holds its lock file open. A sandboxed app can reach neither that nor this socket."""
    pid, user = peer_of(connection)
    with contextlib.suppress(OSError):
        for entry in os.scandir(f"/proc/{pid}/fd") if user == os.getuid() else ():
            with contextlib.suppress(OSError):
                if lock.search(os.readlink(entry.path)):
                    return True
    return False


class Relay:
    def __init__(
        self, app: socket.socket, compositor: socket.socket, protocols: Protocols, door: socket.socket | None
    ) -> None:
        self.link = Link(app, compositor, protocols)
        self.orders = Orders(self.link, self._send)
        self.link.on_failure = self._on_failure
        self._door = door
        self._host: socket.socket | None = None
        self._outlasting: list[File] = []
        self._outlasts_until: float | None = None
        # Once anything has gone wrong, what we know of the app may be false. It is then only relayed.
        self.failure: str | None = None

    def _on_failure(self, error: Exception) -> None:
        if not self.failure:
            self.failure = repr(error)
            self._hand_back()

    def _hand_back(self) -> None:
        try:
            self.orders.hand_back()
        except Exception as error:
            self.failure = self.failure or repr(error)

    def _send(self, message: dict[str, Any], fds: Sequence[int]) -> None:
        """A host that does not read is dropped, so that it cannot hold the app up."""
        if self._host and NO_FD not in fds:
            try:
                socket.send_fds(self._host, [json.dumps(message).encode()], fds, socket.MSG_NOSIGNAL)
            except OSError:
                with contextlib.suppress(OSError):
                    self._host.shutdown(socket.SHUT_RDWR)

    def _admit(self, door: socket.socket) -> None:
        with contextlib.suppress(OSError):
            connection, _ = door.accept()
            # One host at a time, or a second would end each action of the first.
            if self._host or not is_host(connection):
                connection.close()
                return
            connection.setblocking(False)
            self._host = connection

    def _part(self) -> None:
        """However the host has ended, the person gets the app back."""
        if self._host:
            self._host.close()
            self._host, self._outlasts_until = None, time.monotonic() + _OUTLAST_SECONDS
            self._outlasting = self.orders.bus_sockets or self._outlasting
            self.orders.bus_sockets = []
            self._hand_back()

    def _serve(self, host: socket.socket) -> None:
        try:
            packet, fds, _, _ = socket.recv_fds(host, PACKET_BYTES, MAX_FDS)
        except BlockingIOError:
            return
        except OSError:
            packet, fds = b"", []
        if packet:
            reply = self.obey(packet, fds)
            # The app has the input before the host hears so, and looks whether it is busy.
            self.link.app.flush()
            self._send(reply, self.orders.enclosed)
        else:
            self._part()
        for each in fds:
            os.close(each)

    def obey(self, packet: bytes, fds: list[int]) -> dict[str, Any]:
        orders, reply = self.orders, dict[str, Any]()
        orders.received, orders.enclosed = fds, []
        try:
            reply["id"], version, name, arguments = json.loads(packet)
            if self.failure or version != VERSION or name.startswith("_") or not hasattr(Orders, name):
                raise Refused(f"the relay has stopped at {self.failure}" if self.failure else "another version")
            reply["value"] = getattr(orders, name)(**arguments)
        except Refused as why:
            reply["refused"] = str(why)
        except Exception as error:
            reply["refused"] = repr(error)
            self._hand_back()
        return reply

    def run(self) -> None:
        """Until the app or the compositor closes the connection."""
        app, compositor = self.link.app, self.link.compositor
        while app.is_open and compositor.is_open:
            due = self.orders.surfaces.frames_due or self._outlasts_until
            self.step(due and max(0, due - time.monotonic()))
        _finish(app if app.is_open else compositor)

    def step(self, seconds: float | None) -> None:
        link, surfaces, poll = self.link, self.orders.surfaces, select.poll()
        app, compositor = link.app, link.compositor
        for end, other in ((app, compositor), (compositor, app)):
            poll.register(end.socket, select.POLLIN * (not other.is_full) | select.POLLOUT * bool(end.outbox))
        for each in filter(None, (self._door, self._host)):
            poll.register(each, select.POLLIN)
        ready = {number for number, events in poll.poll(seconds and seconds * 1000) if events != select.POLLOUT}
        # The compositor comes first, so that the person's input is known before the agent's is sent.
        if compositor.socket.fileno() in ready:
            compositor.read()
            link.pass_events()
        if app.socket.fileno() in ready:
            app.read()
            link.pass_requests()
        if self._host and self._host.fileno() in ready:
            self._serve(self._host)
        if self._door and self._door.fileno() in ready:
            self._admit(self._door)
        if surfaces.frames_due and surfaces.frames_due <= time.monotonic():
            surfaces.send_frames()
        if self._outlasts_until and self._outlasts_until <= time.monotonic():
            self._outlasts_until, self._outlasting = None, []
        app.flush()
        compositor.flush()


def _finish(end: End) -> None:
    poll = select.poll()
    poll.register(end.socket, select.POLLOUT)
    while end.outbox and poll.poll(_PARTING_SECONDS * 1000):
        end.flush()
