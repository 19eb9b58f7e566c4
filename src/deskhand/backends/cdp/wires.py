"""What carries a browser's messages: a WebSocket to its port, or the socket of the process that holds its pipe."""

import asyncio
import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from deskhand.backends.cdp.endpoints import Endpoint, http_get, not_devtools, unavailable
from deskhand.model import Code, DeskhandError

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

_MAX_MESSAGE_BYTES = 100 << 20


class Wire(Protocol):
    # The session on which the browser as a whole is addressed, if that takes one.
    session: str | None

    async def send(self, text: str) -> None: ...

    async def receive(self) -> str | bytes:
        """Empty once it is closed."""

    def abort(self) -> None: ...


class _WebSocket:
    session: str | None = None

    def __init__(self, socket: "ClientConnection") -> None:
        self._socket = socket

    async def send(self, text: str) -> None:
        await self._socket.send(text)

    async def receive(self) -> str | bytes:
        import websockets

        with contextlib.suppress(websockets.ConnectionClosed):
            return await self._socket.recv()
        return ""

    def abort(self) -> None:
        self._socket.transport.abort()


class _Pipe:
    session: str | None = None

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def send(self, text: str) -> None:
        self._writer.write(text.encode() + b"\0")
        await self._writer.drain()

    async def receive(self) -> str | bytes:
        with contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            return (await self._reader.readuntil(b"\0"))[:-1]
        return b""

    def abort(self) -> None:
        self._writer.transport.abort()


async def open_wire(endpoint: Endpoint | Path, seconds: float) -> Wire:
    return await (_open_pipe(endpoint) if isinstance(endpoint, Path) else _open_port(endpoint, seconds))


async def _open_pipe(door: Path) -> Wire:
    """The holder's first message may name a session that it has made for us, and ends when we go."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            pipe = _Pipe(*await asyncio.open_unix_connection(door, limit=_MAX_MESSAGE_BYTES))
            if greeting := await pipe.receive():
                pipe.session = json.loads(greeting)["result"].get("sessionId")
                return pipe
            pipe.abort()
    raise unavailable("the browser has ended, or has closed its pipe")


async def _open_port(endpoint: Endpoint, seconds: float) -> Wire:
    """A browser that asks the person keeps the handshake waiting until they answer, and serves no `/json`."""
    import websockets  # slow to load, and most hosts never need it

    try:
        version = {} if endpoint.asks_at else await asyncio.to_thread(http_get, endpoint, "/json/version", seconds)
        socket = await websockets.connect(
            f"ws://{endpoint}{endpoint.asks_at or urlsplit(version['webSocketDebuggerUrl']).path}",
            # Given a host and port, the library follows no redirect to another.
            host=endpoint.address,
            port=endpoint.port,
            proxy=None,
            compression=None,
            open_timeout=None if endpoint.asks_at else seconds,
            ping_interval=None,
            max_size=_MAX_MESSAGE_BYTES,
        )
    except (OSError, KeyError, TypeError, ValueError, websockets.WebSocketException) as error:
        if endpoint.asks_at and isinstance(error, websockets.InvalidStatus):
            message = "the person did not let deskhand connect to their browser"
            raise DeskhandError(Code.CONFIRM_DENIED, message, "Do not ask again. Use its window: snapshot") from None
        raise not_devtools(endpoint) from None
    return _WebSocket(socket)
