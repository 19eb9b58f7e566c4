"""The general pasteboard."""

import asyncio
import contextlib
import io

import AppKit
import objc
from PIL import Image

from deskhand.backends.macos.vision import as_data
from deskhand.model import Code, DeskhandError, failed

# Older apps paste only TIFF.
_IMAGES = {"png": AppKit.NSPasteboardTypePNG, "tiff": AppKit.NSPasteboardTypeTIFF}


class MacClipboard:
    # The pasteboard's server keeps what was set.
    holding = False

    async def get(self) -> str | Image.Image | None:
        # An app may give its data only when asked, and hang then.
        return await asyncio.to_thread(_get)

    async def set(self, content: str | Image.Image) -> None:
        kinds = {} if isinstance(content, str) else await asyncio.to_thread(_encoded, content)
        with objc.autorelease_pool():
            board = AppKit.NSPasteboard.generalPasteboard()
            board.clearContents()
            done = [board.setData_forType_(data, kind) for kind, data in kinds.items()]
            done = done or [board.setString_forType_(content, AppKit.NSPasteboardTypeString)]
        if not all(done):
            raise failed("another program took the clipboard at once", "Try again.")


def _encoded(image: Image.Image) -> dict[str, object]:
    with objc.autorelease_pool():
        return {kind: as_data(image, name) for name, kind in _IMAGES.items()}


def _get() -> str | Image.Image | None:
    with objc.autorelease_pool():
        board = AppKit.NSPasteboard.generalPasteboard()
        if (text := board.stringForType_(AppKit.NSPasteboardTypeString)) is not None:
            return str(text.encode(errors="replace").decode())
        for kind in _IMAGES.values():
            if (data := board.dataForType_(kind)) is not None:
                with contextlib.suppress(OSError, Image.DecompressionBombError):
                    return Image.open(io.BytesIO(bytes(data))).convert("RGBA")
        # From macOS 15.4 on, the person can refuse a program the pasteboard.
        if hasattr(board, "accessBehavior") and board.accessBehavior() == AppKit.NSPasteboardAccessBehaviorAlwaysDeny:
            raise DeskhandError(
                Code.PERM_DENIED,
                "macOS does not let deskhand read the clipboard",
                "Ask the person to allow it in System Settings > Privacy & Security > Paste from Other Apps.",
            )
    return None
