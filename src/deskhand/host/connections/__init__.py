"""The two kinds of connection to a host, the CLI's and a lasting one, and what they share."""

import asyncio
import contextlib
from collections.abc import Iterator

from deskhand import frames
from deskhand.model import too_much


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
