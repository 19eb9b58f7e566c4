"""The clipboard's content as Wayland passes it: named by a media type, and sent through a pipe."""

import asyncio
import contextlib
import io
import os

from PIL import Image

from deskhand.model.errors import Code, DeskhandError

_TEXTS = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
_IMAGES = ("image/png", "image/jpeg", "image/bmp")
# Those that can be read, best first.
KINDS = (*_TEXTS, *_IMAGES)
_MAX_BYTES = 100_000_000
_TIMEOUT_SECONDS = 2.5


def offers(content: str | Image.Image) -> dict[str, bytes]:
    if isinstance(content, str):
        return dict.fromkeys(_TEXTS, content.encode())
    content.save(buffer := io.BytesIO(), "PNG")
    return {"image/png": buffer.getvalue()}


def decoded(kind: str, content: bytes) -> str | Image.Image:
    return Image.open(io.BytesIO(content)) if kind in _IMAGES else content.decode(errors="replace")


class _Sending(asyncio.Protocol):
    def __init__(self) -> None:
        self.ended = asyncio.Event()
        self.whole = False

    def connection_lost(self, exc: Exception | None) -> None:
        self.whole = exc is None
        self.ended.set()


async def write(descriptor: int, content: bytes) -> bool:
    """Send all of it, and close the descriptor. False if the reader left first."""
    pipe, sending = await asyncio.get_running_loop().connect_write_pipe(_Sending, os.fdopen(descriptor, "wb"))
    pipe.write(content)
    pipe.close()  # once all is written
    await sending.ended.wait()
    return sending.whole


async def read(descriptor: int) -> bytes:
    """Read to the end, and close the descriptor."""
    reader, content = asyncio.StreamReader(), bytearray()
    protocol = asyncio.StreamReaderProtocol(reader)
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, os.fdopen(descriptor, "rb"))
    with contextlib.closing(pipe), contextlib.suppress(TimeoutError):
        while piece := await asyncio.wait_for(reader.read(1 << 20), _TIMEOUT_SECONDS):
            content += piece
            if len(content) > _MAX_BYTES:
                raise DeskhandError(Code.LIMIT_EXCEEDED, "the clipboard holds over 100 MB", "Copy less.")
        return bytes(content)
    raise DeskhandError(
        Code.APP_NOT_RESPONDING, "the app that holds the clipboard does not answer", "Wait, and try again."
    )
