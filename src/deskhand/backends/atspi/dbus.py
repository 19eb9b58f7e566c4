"""A D-Bus connection built for pipelining.

dbus-fast's own bus always says Hello, which an app's direct socket does not take, makes a future for each
call, and hangs up when its socket buffer fills. So only its marshalling is used here.
"""

import asyncio
import contextlib
import functools
import os
import socket
import struct
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType
from dbus_fast._private.address import parse_address
from dbus_fast._private.unmarshaller import Unmarshaller

# How long a peer may go without answering anything. A long batch is fine as long as replies keep coming.
TIMEOUT = 2.5
# Calls go out in small batches, so that the peer works on one while the next is being made.
_BATCH, _IN_FLIGHT = 32, 16
_PEER = "org.freedesktop.DBus.Peer"
# The signatures of the calls that a read makes by the thousand. None of them carries a person's text.
_READING = frozenset({"", "u", "i", "ii", "ss"})
# A header's serial, and the length of its fields. Then the field for a path, and that path's length.
_NUMBERS, _PATH_FIELD = struct.Struct("<II"), struct.Struct("<4sI")
PROPERTIES = "org.freedesktop.DBus.Properties"


class Request(NamedTuple):
    path: str
    interface: str
    member: str
    signature: str = ""
    body: Sequence[Any] = ()


def get(path: str, interface: str, name: str) -> Request:
    # Never GetAll: it crashes some apps.
    return Request(path, PROPERTIES, "Get", "ss", (interface, name))


def put(path: str, interface: str, name: str, value: Any) -> Request:
    return Request(path, PROPERTIES, "Set", "ssv", (interface, name, value))


@functools.lru_cache(maxsize=256)
def _form(peer: str, interface: str, member: str, signature: str, body: tuple[Any, ...]) -> tuple[bytes, bytes, bytes]:
    """A call with no serial and no path: the start of its header, its fields and its body."""
    call = Message(peer, None, interface, member, signature=signature, body=list(body), validate=False)
    whole = bytes(call._marshall(False))
    end = len(whole) - struct.unpack_from("<I", whole, 4)[0]
    return whole[:8], whole[16:end], whole[end:]


def _marshalled(peer: str, request: Request, serial: int, descriptors: list[int]) -> bytes:
    """A read's calls differ mostly in their paths, and filling in a form takes a quarter of the time."""
    path, interface, member, signature, body = request
    if descriptors or signature not in _READING:
        call = Message(peer, path, interface, member, signature=signature, body=list(body), validate=False)
        call.serial, call.unix_fds = serial, descriptors
        return bytes(call._marshall(bool(descriptors)))
    start, fields, rest = _form(peer, interface, member, signature, tuple(body))
    size = len(name := path.encode())
    numbers = _NUMBERS.pack(serial, len(fields) + _PATH_FIELD.size + size + 1)
    return b"".join((start, numbers, fields, _PATH_FIELD.pack(b"\1\1o", size), name, bytes(8 - size % 8), rest))


class NoReply(Exception):
    """The peer has stopped answering."""


class Closed(Exception):
    """The connection could not be made, or has ended."""


@dataclass(slots=True)
class _Batch:
    results: list[Any]
    left: int
    serials: range
    waiter: asyncio.Future[None] | None = None

    def wake(self) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(None)


class Connection:
    def __init__(self, connection: socket.socket) -> None:
        self.on_signal: Callable[[Message], None] | None = None
        # For calls, and for the replies that a monitor overhears.
        self.on_other: Callable[[Message], None] | None = None
        self.closed = False
        self._socket = connection
        self._loop = asyncio.get_running_loop()
        self._reader = Unmarshaller(sock=connection, negotiate_unix_fd=False)
        self._serial = 0
        self._pending: dict[int, _Batch] = {}
        self._unsent, self._was_full = bytearray(), False
        # File descriptors that go with the next message.
        self._attached: list[int] = []
        self._loop.add_reader(connection, self._receive)

    @classmethod
    async def open(cls, address: str, *, bus: bool) -> "Connection":
        """Connect to a bus daemon, or straight to an app. An app must accept file descriptors: see `last_call`."""
        loop = asyncio.get_running_loop()
        connection = socket.socket(socket.AF_UNIX)
        connection.setblocking(False)
        try:
            async with asyncio.timeout(TIMEOUT):
                options = next(options for kind, options in parse_address(address) if kind == "unix")
                await loop.sock_connect(connection, options.get("path") or "\0" + options["abstract"])
                user = str(os.getuid()).encode().hex()
                await loop.sock_sendall(connection, f"\0AUTH EXTERNAL {user}\r\nNEGOTIATE_UNIX_FD\r\n".encode())
                answers = b""
                while answers.count(b"\n") < 2 and (more := await loop.sock_recv(connection, 256)):
                    answers += more
                if not answers.startswith(b"OK") or not (bus or b"AGREE_UNIX_FD" in answers):
                    raise ConnectionRefusedError("not admitted")
                await loop.sock_sendall(connection, b"BEGIN\r\n")
        except BaseException as error:
            connection.close()
            if isinstance(error, TimeoutError):
                raise NoReply from error
            if isinstance(error, OSError | ValueError | KeyError | StopIteration):
                raise Closed(f"{address}: {error}") from error
            raise
        opened = cls(connection)
        try:
            # libdbus drops file descriptors that it reads together with BEGIN, so wait until it is past that.
            await (opened.call_daemon("Hello") if bus else opened.one(_PEER, Request("/", _PEER, "Ping")))
        except BaseException:
            opened.close()
            raise
        return opened

    @property
    def pid(self) -> int:
        """Of the process at the other end."""
        return int(struct.unpack("3i", self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])

    async def call_daemon(self, member: str, *words: str) -> Any:
        request = Request("/org/freedesktop/DBus", "org.freedesktop.DBus", member, "s" * len(words), words)
        return await self.one("org.freedesktop.DBus", request)

    async def one(self, peer: str, request: Request, timeout: float = TIMEOUT) -> Any:
        return (await self.many(peer, [request], timeout))[0]

    async def many(
        self, peer: str, requests: Sequence[Request], timeout: float = TIMEOUT, keep_waiting: Callable[[], bool] = bool
    ) -> list[Any]:
        """Send the calls without waiting between them.

        Each result is the reply's only value (a property unwrapped), a list if it has several,
        True if it has none, and None if the peer answered with an error.
        A peer that is silent for `timeout` seconds gets as long again while `keep_waiting` is true.
        """
        results: list[Any] = []
        sent: deque[_Batch] = deque()
        try:
            for start in range(0, len(requests), _BATCH):
                sent.append(self._send(peer, requests[start : start + _BATCH]))
                while sent and (len(sent) == _IN_FLIGHT or start + _BATCH >= len(requests)):
                    await self._wait(sent[0], timeout, keep_waiting)
                    results += sent.popleft().results
        finally:
            for serial in (serial for batch in sent for serial in batch.serials):
                self._pending.pop(serial, None)
        return results

    def send(self, peer: str, request: Request) -> None:
        del self._pending[self._send(peer, [request]).serials.start]

    def post(self, message: Message) -> None:
        """Send a reply or a signal."""
        if not self.closed:
            message.serial = self._serial = self._serial % 0x7FFFFFFF + 1
            self._unsent += message._marshall(False)
            self._flush()

    async def last_call(self, peer: str, request: Request, timeout: float) -> Any:
        """Make one call and close this end, while the app keeps the connection open until its handler has returned.

        An app may run a modal dialog inside the D-Bus handler that opened it, and libdbus holds that
        connection's dispatch lock until the dialog closes. At each key press the app's accessibility bridge dispatches
        all its connections again. If anything is waiting on the locked one, even the news that we hung up, the app
        deadlocks for good (at-spi2-core 2.46). So the connection must stay open and silent for as long as the
        dialog does, and this process may be killed long before that.

        The call therefore carries a copy of our own socket as an attached file descriptor. libdbus keeps a
        message's descriptors until the message is freed, which is just after its handler returns. Until then the
        app itself holds our end open. The same keeps a busy app from dropping a call that it has yet to read.
        """
        self._attached = [self._socket.fileno()]
        try:
            return await self.one(peer, request, timeout)
        finally:
            self.close()

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        for batch in self._pending.values():
            batch.wake()

    def _send(self, peer: str, requests: Sequence[Request]) -> _Batch:
        if self.closed:
            raise Closed("the connection has ended")
        serials = range(self._serial + 1, self._serial + 1 + len(requests))
        self._serial = serials[-1] % 0x7FFFFFFF
        batch = _Batch([None] * len(requests), len(requests), serials)
        for serial, request in zip(serials, requests, strict=True):
            self._unsent += _marshalled(peer, request, serial, self._attached)
            self._pending[serial] = batch
        self._flush()
        return batch

    async def _wait(self, batch: _Batch, timeout: float, keep_waiting: Callable[[], bool]) -> None:
        while batch.left:
            if self.closed:
                raise Closed("the connection has ended")
            left, batch.waiter = batch.left, self._loop.create_future()
            timer = self._loop.call_later(timeout, batch.wake)
            try:
                await batch.waiter
            finally:
                timer.cancel()
            if batch.left == left and not self.closed and not keep_waiting():
                raise NoReply

    def _flush(self) -> None:
        try:
            with contextlib.suppress(BlockingIOError):
                if self._attached:
                    sent, self._attached = socket.send_fds(self._socket, [self._unsent], self._attached), []
                else:
                    sent = self._socket.send(self._unsent)
                del self._unsent[:sent]
        except OSError:
            self.close()
            return
        if self._unsent:
            self._loop.add_writer(self._socket, self._flush)
        elif self._was_full:
            self._loop.remove_writer(self._socket)
        self._was_full = bool(self._unsent)

    def _receive(self) -> None:
        try:
            while message := self._reader.unmarshall():
                batch = self._pending.pop(message.reply_serial, None)
                if batch is not None:
                    self._on_reply(batch, message)
                elif self.on_signal and message.message_type is MessageType.SIGNAL:
                    self.on_signal(message)
                elif self.on_other:
                    self.on_other(message)
        except (EOFError, OSError, ValueError, IndexError):
            self.close()

    @staticmethod
    def _on_reply(batch: _Batch, message: Message) -> None:
        if message.message_type is MessageType.METHOD_RETURN:
            body = message.body
            value = body[0] if len(body) == 1 else body or True
            batch.results[message.reply_serial - batch.serials.start] = (
                value.value if message.signature == "v" else value  # type: ignore[union-attr]
            )
        batch.left -= 1
        if not batch.left:
            batch.wake()
