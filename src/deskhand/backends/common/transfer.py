"""The clipboard's content as programs pass it: named by a media type, and on Wayland sent through a pipe."""

import asyncio
import contextlib
import io
import os

from PIL import Image

from deskhand.model import Code, DeskhandError, too_much

_TEXTS = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
IMAGES = ("image/png", "image/jpeg", "image/bmp")
# Those that can be read, best first.
KINDS = (*_TEXTS, *IMAGES)
_MAX_BYTES = 100_000_000
TIMEOUT_SECONDS = 2.5


def encoded(image: Image.Image, kind: str) -> bytes:
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def offers(content: str | Image.Image) -> dict[str, bytes]:
    if isinstance(content, str):
        return dict.fromkeys(_TEXTS, content.encode())
    return {"image/png": encoded(content, "PNG")}


def decoded(kind: str, content: bytes) -> str | Image.Image:
    return Image.open(io.BytesIO(content)) if kind in IMAGES else content.decode(errors="replace")


def check_size(content: bytearray) -> None:
    if len(content) > _MAX_BYTES:
        raise too_much("the clipboard holds over 100 MB", "Copy less.")


def no_answer() -> DeskhandError:
    message = "the app that holds the clipboard does not answer"
    return DeskhandError(Code.APP_NOT_RESPONDING, message, "Wait, and try again.")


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
        while piece := await asyncio.wait_for(reader.read(1 << 20), TIMEOUT_SECONDS):
            content += piece
            check_size(content)
        return bytes(content)
    raise no_answer()
