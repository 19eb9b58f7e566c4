"""The process that holds a browser's DevTools pipe, which is its standard input. A browser ends when that closes.

It lets in one host at a time, and gives it a session of its own. When the host goes, that session is ended, and with it
all that the host had switched on, such as the screening of requests.
"""

import asyncio
import contextlib
import json
import os
import re
import socket
import sys

from deskhand.relay.steering import is_host

_MAX_MESSAGE_BYTES = 100 << 20
# Hosts count from 1.
_OURS = b'{"id":0,'


class Holder:
    def __init__(self, browser: asyncio.StreamWriter, lock: str) -> None:
        self._browser = browser
        self._lock = re.compile(rf"/{re.escape(lock)}( \(deleted\))?$")
        self._turn = asyncio.Lock()
        self._host: asyncio.StreamWriter | None = None
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()

    async def _ask(self, method: str, **params: str) -> bytes:
        self._browser.write(json.dumps({"id": 0, "method": method, "params": params}).encode() + b"\0")
        return await self._replies.get()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer):
            if not is_host(writer.get_extra_info("socket"), self._lock):
                return
            async with self._turn:
                writer.write(greeting := await self._ask("Target.attachToBrowserTarget"))
                self._host = writer
                with contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
                    while True:
                        self._browser.write(await reader.readuntil(b"\0"))
                self._host = None
                await self._ask("Target.detachFromTarget", sessionId=json.loads(greeting[:-1])["result"]["sessionId"])

    def pass_on(self, message: bytes) -> None:
        if message.startswith(_OURS):
            self._replies.put_nowait(message)
        elif self._host and self._host.transport.get_write_buffer_size() > _MAX_MESSAGE_BYTES:
            self._host.transport.abort()  # it has stopped reading
        elif self._host:
            self._host.write(message)


async def main(door: str, lock: str) -> None:
    if sys.platform == "linux":
        reader, writer = await asyncio.open_unix_connection(sock=socket.socket(fileno=0), limit=_MAX_MESSAGE_BYTES)
        holder = Holder(writer, lock)
        await asyncio.start_unix_server(holder.serve, door, limit=_MAX_MESSAGE_BYTES)
        with contextlib.suppress(OSError, asyncio.IncompleteReadError):
            while True:
                try:
                    holder.pass_on(await reader.readuntil(b"\0"))
                except asyncio.LimitOverrunError as overrun:
                    # To end here would end the browser. The rest of the message is no JSON, and the host hangs up.
                    await reader.readexactly(overrun.consumed)
        with contextlib.suppress(OSError):
            os.unlink(door)
        os._exit(0)  # a host may still be waiting for its session


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
