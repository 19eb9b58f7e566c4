"""One connection to a browser: requests with their replies, and events."""

import asyncio
import contextlib
import itertools
import json
import secrets
from collections.abc import Callable
from typing import Any

from deskhand.backends.cdp.endpoints import unavailable
from deskhand.backends.cdp.wires import Wire

Json = dict[str, Any]
# Gets an event's name, its parameters, and the session that it came on.
OnEvent = Callable[[str, Json, str | None], None]


class Refused(Exception):
    """The browser answered with an error, most often since a frame has gone."""


def _parsed(text: str | bytes) -> Json | None:
    with contextlib.suppress(ValueError):
        return dict(json.loads(text))
    return None


class Connection:
    def __init__(self, wire: Wire, on_event: OnEvent, on_close: Callable[[], None] = lambda: None) -> None:
        self._wire = wire
        # A pipe outlasts its host, and may still bring a reply that was meant for the one before.
        self._ids = itertools.count(1 + secrets.randbelow(1 << 30))
        self._pending: dict[int, asyncio.Future[Json]] = {}
        # One writer, so that messages leave in the order they were given.
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._reader = asyncio.create_task(self._read(on_event))
        self._reader.add_done_callback(lambda _: on_close())

    @property
    def alive(self) -> bool:
        return not self._reader.done()

    def abort(self) -> None:
        self._wire.abort()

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
            # WebDriver BiDi has the message beside the error.
            raise Refused(
                reply.get("message") or (reply["error"]["message"] if "type" not in reply else reply["error"])
            )
        result: Json = reply["result"]
        return result

    def post(self, method: str, params: Json | None = None, session: str | None = None) -> int:
        """Send a request without waiting for its reply, and return its id."""
        request: Json = {"id": (number := next(self._ids)), "method": method, "params": params or {}}
        session = session or self._wire.session
        self._outbox.put_nowait(json.dumps(request | {"sessionId": session} if session else request))
        return number

    async def _write(self) -> None:
        with contextlib.suppress(Exception):  # the reader finds the socket closed too
            while True:
                await self._wire.send(await self._outbox.get())

    async def _read(self, on_event: OnEvent) -> None:
        writer = asyncio.create_task(self._write())
        try:
            while message := _parsed(await self._wire.receive()):
                if "id" not in message:
                    session = None if message.get("sessionId") == self._wire.session else message.get("sessionId")
                    on_event(message["method"], message.get("params", {}), session)
                elif (future := self._pending.get(message["id"])) and not future.done():
                    future.set_result(message)
        finally:
            writer.cancel()
            # Left open and unread, the socket would keep the browser's requests paused for good.
            self._wire.abort()
            for future in self._pending.values():
                if not future.done():
                    future.set_result({})
