"""A connection to the session bus that also answers calls."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

from dbus_fast import Message, MessageType

from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request
from deskhand.model.errors import not_responding

DAEMON = "org.freedesktop.DBus"
DAEMON_PATH = "/org/freedesktop/DBus"
_ALLOW_REPLACEMENT, _DO_NOT_QUEUE, _PRIMARY_OWNER = 1, 4, 1

# A reply's signature and values. None if there is no such method.
Answer = tuple[str, Sequence[Any]] | None


class Session:
    def __init__(self, connection: Connection) -> None:
        self.listeners: list[Callable[[Message], None]] = []
        self._connection = connection
        self._served: dict[str, tuple[str, Callable[[Message], Awaitable[Answer]]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        connection.on_signal = self._on_signal
        connection.on_other = self._on_call

    def _on_signal(self, message: Message) -> None:
        for listener in self.listeners:
            listener(message)

    def _on_call(self, message: Message) -> None:
        if message.message_type is MessageType.METHOD_CALL:
            self.start(self._answer(message))

    async def _answer(self, call: Message) -> None:
        answer: Answer = None
        if call.path in self._served:
            description, handler = self._served[call.path]
            with contextlib.suppress(ValueError, TypeError, IndexError):  # its arguments are not those of the method
                answer = ("s", [description]) if call.member == "Introspect" else await handler(call)
        self._connection.post(
            Message.new_method_return(call, answer[0], list(answer[1]))
            if answer
            else Message.new_error(call, f"{DAEMON}.Error.UnknownMethod", "no such method")
        )

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def serve(self, name: str, path: str, members: str, handler: Callable[[Message], Awaitable[Answer]]) -> bool:
        """Take a name that nobody has, for an interface of the same name. A real tray or daemon may take it over."""
        self._served[path] = f'<node><interface name="{name}">{members}</interface></node>', handler
        request = Request(DAEMON_PATH, DAEMON, "RequestName", "su", (name, _ALLOW_REPLACEMENT | _DO_NOT_QUEUE))
        return bool(await self.ask(DAEMON, request) == _PRIMARY_OWNER)

    def emit(self, path: str, interface: str, member: str, signature: str = "", body: Sequence[Any] = ()) -> None:
        self._connection.post(Message.new_signal(path, interface, member, signature, list(body)))

    async def many(self, peer: str, requests: Sequence[Request], timeout: float = 2.5) -> list[Any]:
        """None for each call that fails. A peer that has gone fails them all."""
        try:
            return await self._connection.many(peer, requests, timeout)
        except Closed:
            return [None] * len(requests)
        except NoReply:
            raise not_responding("the app did not answer on the session bus") from None

    async def ask(self, peer: str, request: Request, timeout: float = 2.5) -> Any:
        """None also if there is no answer in time."""
        with contextlib.suppress(Closed, NoReply):
            return await self._connection.one(peer, request, timeout)
        return None

    async def command(self, peer: str, request: Request) -> bool:
        """False if it was refused. An app may answer only once the dialog that this opens has closed."""
        try:
            return await self._connection.one(peer, request, 0.5) is not None
        except (Closed, NoReply):
            return not self._connection.closed

    async def ask_daemon(self, member: str, word: str) -> Any:
        return await self.ask(DAEMON, Request(DAEMON_PATH, DAEMON, member, "s", (word,)))

    async def pid(self, name: str) -> int:
        return int(await self.ask_daemon("GetConnectionUnixProcessID", name) or 0)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._connection.close()
