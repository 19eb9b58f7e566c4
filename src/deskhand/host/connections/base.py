"""What both kinds of connection need from the host and from the socket."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Protocol

from deskhand import frames
from deskhand.host.callers import Agent
from deskhand.host.dispatch import HostContext
from deskhand.model.errors import too_much


class Owner(Protocol):
    build: str

    def context(self, agent: Agent) -> HostContext: ...

    def stop(self, *, graceful: bool = False) -> None: ...


async def receive(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    kind, size = frames.unpack(await reader.readexactly(frames.HEADER))
    if size > frames.LARGEST:
        raise too_much(f"the input is over {frames.LARGEST >> 20} MB", "Send less.")
    return kind, await reader.readexactly(size)


@contextlib.contextmanager
def heartbeat(writer: asyncio.StreamWriter) -> Iterator[None]:
    """Let a client tell a long call from a host that is stuck."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        if not writer.is_closing():
            writer.write(frames.pack(frames.ALIVE))
            timer = loop.call_later(frames.BEAT_SECONDS, beat)

    timer = loop.call_later(frames.BEAT_SECONDS, beat)
    try:
        yield
    finally:
        timer.cancel()
