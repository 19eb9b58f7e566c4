"""The general pasteboard."""

import asyncio
import contextlib
import io
from typing import Any

import AppKit
import Foundation
import objc
from PIL import Image

from deskhand.backends.macos.vision import as_data
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Version
from deskhand.model import Code, DeskhandError, failed

# Older apps paste only TIFF.
_IMAGES = {"png": AppKit.NSPasteboardTypePNG, "tiff": AppKit.NSPasteboardTypeTIFF}
# By a convention that clipboard managers keep, what has this type is not added to their history.
_TRANSIENT = "org.nspasteboard.TransientType"


def _place(name: str) -> tuple[int, str]:
    """The item that a format's name means, and its type."""
    kind, _, index = name.partition("\n")
    return int(index or 0), kind


class MacClipboard:
    """Also a `Board`. Several copied files are an item each, and the formats of later items have their index added."""

    # The pasteboard's server keeps what was set.
    holding = knows_readers = False

    @property
    def reads_freely(self) -> bool:
        """From macOS 15.4 on, the person may be asked at each read."""
        board = AppKit.NSPasteboard.generalPasteboard()
        return not hasattr(board, "accessBehavior") or (
            board.accessBehavior() == AppKit.NSPasteboardAccessBehaviorAlwaysAllow
        )

    async def version(self) -> Version:
        return Version(int(AppKit.NSPasteboard.generalPasteboard().changeCount()))

    async def formats(self) -> list[str]:
        with objc.autorelease_pool():
            items = AppKit.NSPasteboard.generalPasteboard().pasteboardItems() or ()
            return [f"{kind}\n{at}" if at else str(kind) for at, item in enumerate(items) for kind in item.types()]

    async def read(self, name: str) -> Data | None:
        def work() -> Data | None:
            with objc.autorelease_pool():
                (index, kind), items = _place(name), AppKit.NSPasteboard.generalPasteboard().pasteboardItems() or ()
                data = items[index].dataForType_(kind) if index < len(items) else None
                return None if data is None else Data(bytes(data))

        return await asyncio.to_thread(work)

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        with objc.autorelease_pool():
            board, items = AppKit.NSPasteboard.generalPasteboard(), dict[int, Any]()
            for name, (content, *_) in ({**exclusive.formats, _TRANSIENT: Data(b"")} if exclusive else formats).items():
                index, kind = _place(name)
                item = items[index] = items.get(index) or AppKit.NSPasteboardItem.alloc().init()
                item.setData_forType_(Foundation.NSData.dataWithBytes_length_(content, len(content)), kind)
            board.clearContents()
            if items:
                board.writeObjects_([items[index] for index in sorted(items)])

    def decode(self, formats: Formats) -> str | Image.Image | None:
        if text := formats.get(AppKit.NSPasteboardTypeString):
            return text.content.decode(errors="replace")
        picture = next((formats[kind] for kind in _IMAGES.values() if kind in formats), None)
        return Image.open(io.BytesIO(picture.content)) if picture else None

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
