"""The clipboard. Windows keeps what is put there, so it outlasts the host."""

import contextlib
import ctypes
import io
from collections.abc import Callable, Iterator
from typing import TypeVar

from PIL import Image

from deskhand.backends.common.transfer import encoded
from deskhand.backends.windows import api, com
from deskhand.backends.windows.threads import Threads
from deskhand.model import failed
from deskhand.system.win32 import must
from deskhand.waiting import retry

T = TypeVar("T")
CF_DIB, CF_UNICODETEXT, GMEM_MOVEABLE, HWND_MESSAGE = 8, 13, 0x2, -3
_OPEN_TIMEOUT = 2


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


def _get() -> str | Image.Image | None:
    with _opened():
        if (text := _content(CF_UNICODETEXT)) is not None:
            return com.from_utf16(text).partition("\0")[0].replace("\r\n", "\n")
        picture = _content(api.RegisterClipboardFormat("PNG")) or _content(CF_DIB)
    return Image.open(io.BytesIO(picture), formats=("PNG", "DIB")) if picture else None


def _set(content: str | Image.Image) -> None:
    if isinstance(content, str):
        offers = {CF_UNICODETEXT: com.utf16(content.replace("\r\n", "\n").replace("\n", "\r\n") + "\0")}
    else:
        png = api.RegisterClipboardFormat("PNG")
        offers = {png: encoded(content, "PNG"), CF_DIB: encoded(content.convert("RGB"), "DIB")}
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
    holding = False

    def __init__(self, threads: Threads) -> None:
        self._threads = threads

    async def _run(self, work: Callable[[], T]) -> T:
        async for _ in retry("the clipboard", _OPEN_TIMEOUT, at_least=_OPEN_TIMEOUT):
            with contextlib.suppress(BlockingIOError):
                return await self._threads.call("clipboard", work, "the clipboard's owner")
        raise failed("another app keeps the clipboard open", "Try again.")

    async def get(self) -> str | Image.Image | None:
        return await self._run(_get)

    async def set(self, content: str | Image.Image) -> None:
        await self._run(lambda: _set(content))
