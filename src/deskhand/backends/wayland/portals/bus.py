"""The session bus, with what the portals need of it: file descriptors, signals and the names of errors."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, InvalidAddressError

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.linux.session import bus_address

_DAEMON = "org.freedesktop.DBus"
# A portal that is not running yet takes seconds to start.
_TIMEOUT_SECONDS = 30.0


class CallFailed(Exception):
    """A call was answered with an error, or not at all. The text says which."""


class PortalBus:
    def __init__(self, bus: MessageBus) -> None:
        self._bus = bus
        self.listeners: list[Callable[[Message], None]] = []
        bus.add_message_handler(self._on_signal)

    @classmethod
    async def open(cls, environment: Mapping[str, str]) -> "PortalBus":
        try:
            return cls(await MessageBus(bus_address(environment), negotiate_unix_fd=True).connect())
        except (OSError, EOFError, AuthError, InvalidAddressError) as error:
            raise CallFailed("the session has no D-Bus") from error

    @property
    def name(self) -> str:
        return self._bus.unique_name or ""

    def _on_signal(self, message: Message) -> None:
        if message.message_type is MessageType.SIGNAL:
            for listener in self.listeners:
                listener(message)

    def serve(self, interface: str, take: Callable[[Message], bool]) -> None:
        """A call that is taken must get a `reply`, now or later. Any other gets an error."""
        self._bus.add_message_handler(
            lambda call: call.message_type is MessageType.METHOD_CALL and call.interface == interface and take(call)
        )

    def reply(self, call: Message, text: str) -> None:
        if self._bus.connected:
            self._bus.send(Message.new_method_return(call, "s", [text]))

    async def call(self, peer: str, ask: Request, timeout: float = _TIMEOUT_SECONDS) -> Any:
        """The reply's only value (a property unwrapped, a descriptor open), or a list of them."""
        message = Message(peer, ask.path, ask.interface, ask.member, signature=ask.signature, body=list(ask.body))
        try:
            async with asyncio.timeout(timeout):
                reply = await self._bus.call(message)
        except TimeoutError:
            raise CallFailed(f"{peer} does not answer") from None
        except (OSError, EOFError) as error:
            raise CallFailed("the session's D-Bus has gone") from error
        if reply.message_type is MessageType.ERROR:
            raise CallFailed(reply.body[0] if reply.body else reply.error_name)
        if reply.signature == "h":
            return reply.unix_fds[reply.body[0]]
        return reply.body[0].value if reply.signature == "v" else reply.body[0] if len(reply.body) == 1 else reply.body

    async def daemon(self, member: str, *words: str) -> Any:
        return await self.call(_DAEMON, Request("/org/freedesktop/DBus", _DAEMON, member, "s" * len(words), words))

    async def runs(self, peer: str) -> bool:
        with contextlib.suppress(CallFailed):
            return bool(await self.daemon("NameHasOwner", peer))
        return False

    async def close(self) -> None:
        self._bus.disconnect()
        with contextlib.suppress(OSError, EOFError):
            await self._bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
