"""Choosing the OCR engine."""

import asyncio
import functools

from deskhand.backends.protocols import Backend, Recognizer
from deskhand.model.errors import not_on_this_platform


@functools.cache
def _rapid() -> Recognizer:
    from deskhand.backends.ocr.rapid import RapidRecognizer

    return RapidRecognizer()


async def recognizer(backend: Backend) -> Recognizer:
    """The system's own, or else RapidOCR, which is loaded now if this is its first use."""
    try:
        return backend.pixels.recognizer or await asyncio.to_thread(_rapid)
    except ImportError as error:
        raise not_on_this_platform(
            f"OCR is not installed ({error})",
            "In deskhand's clone, install it again with the extra: pipx install --force '.[ocr]' (or with uv or pip)",
        ) from None
