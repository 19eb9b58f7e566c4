"""The clipboard. Windows keeps what is put there, so it outlasts the host."""

import contextlib
import ctypes
import io
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from PIL import Image

from deskhand.backends.common.transfer import encoded
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Version
from deskhand.backends.windows import api, com, handles
from deskhand.backends.windows.threads import Threads
from deskhand.model import failed
from deskhand.system.win32 import must
from deskhand.waiting import retry

T = TypeVar("T")
CF_DIB, CF_UNICODETEXT, GMEM_MOVEABLE, HWND_MESSAGE = 8, 13, 0x2, -3
_OPEN_TIMEOUT = 2
# These are handles to drawings or to the owner's objects, and no blocks of memory. Windows makes a bitmap from CF_DIB.
_HANDLES = frozenset({2, 3, 9, 14, 0x80, 0x82, 0x83, 0x8E, *range(0x200, 0x400)})
_OF_THE_OWNER = ("DataObject", "Ole Private Data")
# With this format, content goes neither into the clipboard's history nor to the person's other devices.
_UNRECORDED = "ExcludeClipboardContentFromMonitorProcessing"


@contextlib.contextmanager
def _opened() -> Iterator[None]:
    """Only a window may own the clipboard, and only one may have it open."""
    with contextlib.ExitStack() as stack:
        owner = must(api.CreateWindowEx(0, "Static", None, 0, 0, 0, 0, 0, HWND_MESSAGE, None, None, None))
        stack.callback(api.DestroyWindow, owner)
        if not api.OpenClipboard(owner):
            raise BlockingIOError
        stack.callback(api.CloseClipboard)
        yield


@contextlib.contextmanager
def _locked(block: int) -> Iterator[int]:
    address = must(api.GlobalLock(block))
    try:
        yield address
    finally:
        api.GlobalUnlock(block)


def _content(kind: int) -> bytes | None:
    if not (block := api.GetClipboardData(kind)):
        return None
    with _locked(block) as address:
        return ctypes.string_at(address, api.GlobalSize(block))


def _decoded(content: Callable[[int], bytes | None]) -> str | Image.Image | None:
    if (text := content(CF_UNICODETEXT)) is not None:
        return com.from_utf16(text).partition("\0")[0].replace("\r\n", "\n")
    picture = content(api.RegisterClipboardFormat("PNG")) or content(CF_DIB)
    return Image.open(io.BytesIO(picture), formats=("PNG", "DIB")) if picture else None


def _get() -> str | Image.Image | None:
    with _opened():
        return _decoded(_content)


def _formats() -> list[str]:
    found, kind, left_out = [], 0, _HANDLES | set(map(api.RegisterClipboardFormat, _OF_THE_OWNER))
    with _opened():
        while kind := api.EnumClipboardFormats(kind):
            found += [] if kind in left_out else [str(kind)]
    return found


def _as_text(text: str) -> bytes:
    return com.utf16(text.replace("\r\n", "\n").replace("\n", "\r\n") + "\0")


def text_formats(text: str) -> Formats:
    return {str(CF_UNICODETEXT): Data(_as_text(text))}


def _set(content: str | Image.Image) -> None:
    if isinstance(content, str):
        offers = {CF_UNICODETEXT: _as_text(content)}
    else:
        png = api.RegisterClipboardFormat("PNG")
        offers = {png: encoded(content, "PNG"), CF_DIB: encoded(content.convert("RGB"), "DIB")}
    _write(offers)


def _write(offers: Mapping[int, bytes]) -> None:
    with _opened():
        must(api.EmptyClipboard())
        for kind, offered in offers.items():
            block = must(api.GlobalAlloc(GMEM_MOVEABLE, len(offered)))
            with _locked(block) as address:
                ctypes.memmove(address, offered, len(offered))
            if not api.SetClipboardData(kind, block):
                api.GlobalFree(block)
                raise failed("Windows did not take it onto the clipboard", "Try again.")


class Win32Clipboard:
    """Also a `Board`, whose formats are named by their numbers."""

    holding = knows_readers = False
    reads_freely = True

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        # An owner may render a format only when it is read, which Windows counts as a change.
        self._rendered = 0

    async def _run(self, work: Callable[[], T]) -> T:
        async for _ in retry("the clipboard", _OPEN_TIMEOUT, at_least=_OPEN_TIMEOUT):
            with contextlib.suppress(BlockingIOError):
                return await self._threads.call("clipboard", work, "the clipboard's owner")
        raise failed("another app keeps the clipboard open", "Try again.")

    async def get(self) -> str | Image.Image | None:
        return await self._run(_get)

    async def set(self, content: str | Image.Image) -> None:
        await self._run(lambda: _set(content))

    async def version(self) -> Version:
        owner = api.GetClipboardOwner()
        return Version(
            int(api.GetClipboardSequenceNumber()) - self._rendered, handles.thread_and_pid(owner)[1] if owner else 0
        )

    async def formats(self) -> list[str]:
        return await self._run(_formats)

    async def read(self, name: str) -> Data | None:
        def work() -> bytes | None:
            with _opened(), contextlib.suppress(OSError):
                before = api.GetClipboardSequenceNumber()
                content = _content(int(name))
                self._rendered += api.GetClipboardSequenceNumber() - before
                return content
            return None

        return Data(content) if (content := await self._run(work)) else None

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        unrecorded = {str(api.RegisterClipboardFormat(_UNRECORDED)): Data(bytes(4))}
        offered = {**exclusive.formats, **unrecorded} if exclusive else formats
        await self._run(lambda: _write({int(name): each.content for name, each in offered.items()}))

    def decode(self, formats: Formats) -> str | Image.Image | None:
        return _decoded({int(name): each.content for name, each in formats.items()}.get)
