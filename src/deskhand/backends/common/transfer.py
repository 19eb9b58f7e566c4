"""The clipboard's content as programs pass it: named by a media type, and on Wayland sent through a pipe."""

import asyncio
import contextlib
import io
import os

from PIL import Image

from deskhand.backends.protocols.clipboard import Board, Data, Formats
from deskhand.model import Code, DeskhandError, too_much

_TEXTS = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")
IMAGES = ("image/png", "image/jpeg", "image/bmp")
# Those that can be read, best first.
KINDS = (*_TEXTS, *IMAGES)
# X11's oldest kind of text.
_LATIN_1 = "STRING"
_READABLE = (*_TEXTS, _LATIN_1, *IMAGES)
# GTK and XWayland offer these on Wayland too, though they are X11's requests and no content.
NOT_CONTENT = ("SAVE_TARGETS", "DELETE", "GTK_TEXT_BUFFER_CONTENTS", "TARGETS", "MULTIPLE", "TIMESTAMP")
_MAX_BYTES = 100_000_000
TIMEOUT_SECONDS = 2.5


def encoded(image: Image.Image, kind: str) -> bytes:
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def offers(content: str | Image.Image) -> dict[str, bytes]:
    if isinstance(content, str):
        return dict.fromkeys(_TEXTS, content.encode())
    return {"image/png": encoded(content, "PNG")}


def formats_of(content: str | Image.Image) -> Formats:
    latin = {_LATIN_1: content.encode("latin-1", "replace")} if isinstance(content, str) else {}
    return {kind: Data(each) for kind, each in (offers(content) | latin).items()}


def decoded(kind: str, content: bytes) -> str | Image.Image:
    return Image.open(io.BytesIO(content)) if kind in IMAGES else content.decode(errors="replace")


def decode(formats: Formats) -> str | Image.Image | None:
    kind = next((each for each in _READABLE if each in formats), None)
    if kind == _LATIN_1:
        return formats[kind].content.decode("latin-1")
    return decoded(kind, formats[kind].content) if kind else None


class BoardClipboard:
    """Text and images, on a selection whose formats are media types."""

    def __init__(self, board: Board) -> None:
        self._board = board

    @property
    def holding(self) -> bool:
        return self._board.holding

    async def get(self) -> str | Image.Image | None:
        offered = await self._board.formats()
        kind = next((each for each in _READABLE if each in offered), None)
        return decode({kind: await self._board.read(kind) or Data(b"")}) if kind else None

    async def set(self, content: str | Image.Image) -> None:
        await self._board.write(formats_of(content))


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
