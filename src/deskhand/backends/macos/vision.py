"""Text recognition by the Vision framework, on this machine."""

import asyncio
import io
import re
from typing import Any

import Foundation
import objc
import Vision
from PIL import Image, ImageOps

from deskhand.backends.macos.editing import units
from deskhand.model import Rect, failed
from deskhand.model.phrases import Word

# Vision misses text that touches the edge, and reads a Retina screen's sizes best.
_MARGIN, _SCALE = 16, 2


def as_data(image: Image.Image, kind: str) -> Any:
    buffer = io.BytesIO()
    image.save(buffer, kind, compress_level=1)
    return Foundation.NSData.dataWithBytes_length_(buffer.getvalue(), buffer.tell())


class VisionRecognizer:
    async def read(self, image: Image.Image) -> list[list[Word]]:
        return await asyncio.to_thread(_read, image)


def _read(image: Image.Image) -> list[list[Word]]:
    padded = ImageOps.expand(image, _MARGIN, image.getpixel((0, 0)))  # type: ignore[arg-type]
    large = padded.resize((padded.width * _SCALE, padded.height * _SCALE), Image.Resampling.BICUBIC)
    with objc.autorelease_pool():
        request = Vision.VNRecognizeTextRequest.alloc().init()
        request.setRecognitionLevel_(Vision.VNRequestTextRecognitionLevelAccurate)
        request.setUsesLanguageCorrection_(False)  # it would turn names and codes into words
        request.setAutomaticallyDetectsLanguage_(True)
        # Apple's header gives 0 as the default, and its reference 1/32 of the picture, which is taller than most text.
        request.setMinimumTextHeight_(0.0)
        handler = Vision.VNImageRequestHandler.alloc().initWithData_options_(
            as_data(large, "png"), Foundation.NSDictionary.dictionary()
        )
        done, error = handler.performRequests_error_([request], None)
        if not done:
            raise failed(f"Vision could not read the picture: {error}", "Use screenshot.")
        lines = [_words(line, padded.size) for line in request.results() or ()]
    return [line for line in lines if line]


def _words(line: Any, size: tuple[int, int]) -> list[Word]:
    words = []
    for best in line.topCandidates_(1):
        text = str(best.string())
        for word in re.finditer(r"\S+", text):
            place, _ = best.boundingBoxForRange_error_((units(text[: word.start()]), units(word[0])), None)
            if place is None:
                return [Word(text, _box(line.boundingBox(), size))]
            words.append(Word(word[0], _box(place.boundingBox(), size)))
    return words


def _box(box: Any, size: tuple[int, int]) -> Rect:
    """Vision counts in fractions of the picture, from its bottom left."""
    width, height = size
    left, top = box.origin.x * width, (1 - box.origin.y - box.size.height) * height
    sides = (max(1, round(side)) for side in (box.size.width * width, box.size.height * height))
    return Rect(round(left) - _MARGIN, round(top) - _MARGIN, *sides)
