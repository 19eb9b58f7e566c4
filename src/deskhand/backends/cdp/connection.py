"""One WebSocket to a browser: requests with their replies, and events."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from deskhand.backends.cdp.endpoints import Endpoint, http_get, not_devtools, unavailable

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

Json = dict[str, Any]
# Gets an event's name, its parameters, and the session that it came on.
OnEvent = Callable[[str, Json, str | None], None]
_MAX_MESSAGE_BYTES = 100 << 20


class Refused(Exception):
    """The browser answered with an error, most often since a frame has gone."""


class Connection:
    def __init__(self, socket: "ClientConnection", on_event: OnEvent) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}
        # One writer, so that messages leave in the order they were given.
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._reader = asyncio.create_task(self._read(on_event))

    @classmethod
    async def open(cls, endpoint: Endpoint, seconds: float, on_event: OnEvent) -> "Connection":
        import websockets  # slow to load, and most hosts never need it

        version = await asyncio.to_thread(http_get, endpoint, "/json/version", seconds)
        try:
            socket = await websockets.connect(
                f"ws://{endpoint}{urlsplit(version['webSocketDebuggerUrl']).path}",
                # Given a host and port, the library follows no redirect to another.
                host=endpoint.address,
                port=endpoint.port,
                proxy=None,
                compression=None,
                open_timeout=seconds,
                ping_interval=None,
                max_size=_MAX_MESSAGE_BYTES,
            )
        except (OSError, KeyError, TypeError, ValueError, websockets.WebSocketException):
            raise not_devtools(endpoint) from None
        return cls(socket, on_event)

    @property
    def alive(self) -> bool:
        return not self._reader.done()

    async def send(self, method: str, params: Json | None = None, session: str | None = None) -> Json:
        number = self.post(method, params, session)
        future = self._pending[number] = asyncio.get_running_loop().create_future()
        try:
            reply = await future if self.alive else {}
        finally:
            del self._pending[number]
        if not reply:
            raise unavailable("the browser has ended, or has closed the connection")
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        result: Json = reply["result"]
        return result

    def post(self, method: str, params: Json | None = None, session: str | None = None) -> int:
        """Send a request without waiting for its reply, and return its id."""
        request: Json = {"id": (number := next(self._ids)), "method": method, "params": params or {}}
        self._outbox.put_nowait(json.dumps(request | {"sessionId": session} if session else request))
        return number

    async def _write(self) -> None:
        with contextlib.suppress(Exception):  # the reader finds the socket closed too
            while True:
                await self._socket.send(await self._outbox.get())

    async def _read(self, on_event: OnEvent) -> None:
        import websockets

        writer = asyncio.create_task(self._write())
        try:
            with contextlib.suppress(websockets.ConnectionClosed):
                async for text in self._socket:
                    message = json.loads(text)
                    if "id" not in message:
                        on_event(message["method"], message.get("params", {}), message.get("sessionId"))
                    elif (future := self._pending.get(message["id"])) and not future.done():
                        future.set_result(message)
        finally:
            writer.cancel()
            # Left open and unread, the socket would keep the browser's requests paused for good.
            self._socket.transport.abort()
            for future in self._pending.values():
                if not future.done():
                    future.set_result({})
