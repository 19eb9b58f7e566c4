"""Text recognition by Windows.Media.Ocr."""

import contextlib
from typing import Any

from PIL import Image, ImageOps
from winrt.windows.graphics.imaging import BitmapPixelFormat, SoftwareBitmap
from winrt.windows.media.ocr import OcrEngine

from deskhand.backends.windows.threads import Threads
from deskhand.model import Rect
from deskhand.model.phrases import Word

# It finds nothing in an image that is under 40 pixels a side, and misses text as small as a screen's.
_MARGIN, _ENLARGED = 20, 2.0


def engine() -> OcrEngine | None:
    """None unless one of the person's languages has its recognizer installed."""
    with contextlib.suppress(OSError):
        return OcrEngine.try_create_from_user_profile_languages()
    return None


class WindowsRecognizer:
    def __init__(self, threads: Threads, reader: OcrEngine) -> None:
        self._threads = threads
        self._reader = reader

    async def read(self, image: Image.Image) -> list[list[Word]]:
        return await self._threads.call("ocr", lambda: self._read(image), "Windows' text recognition", 30)

    def _read(self, image: Image.Image) -> list[list[Word]]:
        scale = min(_ENLARGED, (OcrEngine.max_image_dimension - 2 * _MARGIN) / max(image.size))
        scaled = image.resize((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
        padded = ImageOps.expand(scaled, _MARGIN, scaled.getpixel((0, 0))).convert("RGBA")  # type: ignore[arg-type]
        pixels = padded.tobytes("raw", "BGRA")
        with SoftwareBitmap.create_copy_from_buffer(pixels, BitmapPixelFormat.BGRA8, *padded.size) as bitmap:
            lines = self._reader.recognize_async(bitmap).get().lines

        def placed(box: Any) -> Rect:
            return Rect(*(round(each / scale) for each in (box.x - _MARGIN, box.y - _MARGIN, box.width, box.height)))

        return [[Word(word.text, placed(word.bounding_rect)) for word in line.words] for line in lines]
