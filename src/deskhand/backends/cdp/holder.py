"""The process that holds the way into a browser which deskhand has started, and lets in one host at a time.

For Chromium that is its DevTools pipe, which is our standard input. It ends when that closes. Firefox has a port with
room for one client ever, whose place we take. When a host goes, what it had switched on that would stall the browser
is switched off.
"""

import asyncio
import contextlib
import json
import os
import re
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from deskhand.relay.steering import is_host
from deskhand.waiting import retry

_MAX_MESSAGE_BYTES = 100 << 20
_START_SECONDS = 300
# Hosts count from 1.
_OURS = re.compile(rb'\{("type":"\w+",)?"id":0,')
_INTERCEPT = re.compile(rb'\{"type":"success","id":\d+,"result":\{"intercept":"([\w-]+)"')
# Or each prompt of a page would be dismissed as it opens.
_CAPABILITIES = {"alwaysMatch": {"unhandledPromptBehavior": {"default": "ignore"}}}


class Holder:
    def __init__(self, send: Callable[[bytes], None], lock: str, *, is_bidi: bool) -> None:
        self._send, self._is_bidi = send, is_bidi
        self._lock = re.compile(rf"/{re.escape(lock)}( \(deleted\))?$")
        self._turn = asyncio.Lock()
        self._host: asyncio.StreamWriter | None = None
        self._replies: asyncio.Queue[bytes] = asyncio.Queue()
        self._intercept = ""

    async def _ask(self, method: str, **params: str) -> bytes:
        self._send(json.dumps({"id": 0, "method": method, "params": params}).encode())
        return await self._replies.get()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """The first message names the session on which the host addresses the browser, if it needs one."""
        with contextlib.closing(writer):
            if not is_host(writer.get_extra_info("socket"), self._lock):
                return
            async with self._turn:
                greeting = b'{"result":{}}' if self._is_bidi else await self._ask("Target.attachToBrowserTarget")
                writer.write(greeting + b"\0")
                self._host = writer
                with contextlib.suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
                    while True:
                        self._send((await reader.readuntil(b"\0"))[:-1])
                self._host = None
                if self._is_bidi:
                    await self._ask("session.status")  # by which time all that the host asked is answered
                    await self._ask("network.removeIntercept", intercept=self._intercept)
                else:
                    await self._ask("Target.detachFromTarget", sessionId=json.loads(greeting)["result"]["sessionId"])

    def close(self, door: str) -> None:
        Path(door).unlink(missing_ok=True)
        if self._host:
            self._host.close()

    def pass_on(self, message: bytes) -> None:
        if found := _INTERCEPT.match(message):
            self._intercept = found[1].decode()
        if _OURS.match(message):
            self._replies.put_nowait(message)
        elif self._host and self._host.transport.get_write_buffer_size() > _MAX_MESSAGE_BYTES:
            self._host.transport.abort()  # it has stopped reading
        elif self._host:
            self._host.write(message + b"\0")


async def _open_door(holder: Holder, door: str) -> None:
    if sys.platform != "win32":
        await asyncio.start_unix_server(holder.serve, door, limit=_MAX_MESSAGE_BYTES)


async def _hold_pipe(door: str, lock: str) -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=0), limit=_MAX_MESSAGE_BYTES)
    await _open_door(holder := Holder(lambda message: writer.write(message + b"\0"), lock, is_bidi=False), door)
    while True:
        try:
            holder.pass_on((await reader.readuntil(b"\0"))[:-1])
        except asyncio.LimitOverrunError as overrun:
            # To end here would end the browser. The rest of the message is no JSON, and the host hangs up.
            await reader.readexactly(overrun.consumed)
        except (OSError, asyncio.IncompleteReadError):
            return holder.close(door)


async def _hold_ports(door: str, lock: str, profile: str) -> None:
    """A browser that restarts itself keeps its pid, and opens a new port."""
    import psutil
    import websockets  # noqa: F401 (it is slow to load, and must be ready before the port is)

    note, process = Path(profile, "WebDriverBiDiServer.json"), None
    while True:
        async for _ in retry("its port", _START_SECONDS, interval=0.02):
            if process and (not process.is_running() or process.status() == psutil.STATUS_ZOMBIE):
                return
            with contextlib.suppress(OSError, ValueError):
                port = int(json.loads(note.read_text())["ws_port"])
                process = psutil.Process(int(os.readlink(Path(profile, "lock")).rpartition("+")[2]))
                note.unlink()
                break
        else:
            return
        if not await _hold_port(door, lock, port):
            process.kill()  # its one session is another program's, or free for any
            return


async def _hold_port(door: str, lock: str, port: int) -> bool:
    """Until the browser hangs up. False if it gave us no session."""
    import websockets

    address, outbox, holder = f"ws://127.0.0.1:{port}/session", asyncio.Queue[bytes](), None
    try:
        async with websockets.connect(
            address, proxy=None, ping_interval=None, max_size=None, open_timeout=None
        ) as wire:
            await wire.send(json.dumps({"id": 0, "method": "session.new", "params": {"capabilities": _CAPABILITIES}}))
            if "error" in json.loads(await wire.recv()):
                return False
            await _open_door(holder := Holder(outbox.put_nowait, lock, is_bidi=True), door)

            async def write() -> None:
                while True:
                    await wire.send((await outbox.get()).decode())

            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(write())
                while True:
                    holder.pass_on(await wire.recv(decode=False))
    except* (OSError, websockets.WebSocketException):
        if holder:
            holder.close(door)
    return bool(holder)


async def main(door: str, lock: str, profile: str = "") -> None:
    """It ends with the browser, however that ends."""
    try:
        await (_hold_ports(door, lock, profile) if profile else _hold_pipe(door, lock))
    finally:
        os._exit(0)  # a host may still be waiting for its session


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
