"""Reading again only what changed, with the real models."""

import asyncio

import pytest
from PIL import Image, ImageDraw, ImageFont

from deskhand.backends.ocr.rapid import RapidRecognizer
from deskhand.engine.ocr.cache import OcrCache
from deskhand.model.geometry import Rect
from deskhand.model.phrases import reveals, squeezed

WHOLE = Rect(0, 0, 320, 200)
FONT = ImageFont.truetype("DejaVuSans.ttf", 13)
LINES = ["January", "Paul", "Acme", "Total: 41", "File     Edit"]


class Counting(RapidRecognizer):
    pixels = 0

    async def read(self, image):
        self.pixels += image.width * image.height
        return await super().read(image)


@pytest.fixture(scope="module")
def recognizer():
    return Counting()


def drawn(lines, caret=None):
    image = Image.new("RGB", WHOLE[2:], "white")
    draw = ImageDraw.Draw(image)
    for row, text in enumerate(lines):
        draw.text((20, 20 + 32 * row), text, "black", FONT)
        if row == caret:
            x = 20 + round(FONT.getlength(text))
            draw.line((x, 20 + 32 * row, x, 35 + 32 * row), "black")
    return image


def test_only_what_changed_is_read_again(recognizer):
    cache = OcrCache()

    def read(image, **options):
        recognizer.pixels = 0
        seen = asyncio.run(cache.update(recognizer, image, [WHOLE], **options))
        return {each.phrase.text: each.version for each in seen}, recognizer.pixels / (WHOLE.width * WHOLE.height)

    first, share = read(drawn(LINES, caret=2))
    assert (first.keys(), share) == ({*LINES[:4], "File", "Edit"}, 1)
    assert read(drawn(LINES))[0] == first
    assert read(drawn(LINES)) == read(drawn(LINES, caret=0)) == (first, 0)

    later, share = read(drawn([*LINES[:2], "Acmel", "Total: 47", LINES[4]]))
    assert 0 < share < 0.2
    assert {text for text, _ in later.items() ^ first.items()} == {"Acme", "Acmel", "Total: 41", "Total: 47"}
    assert read(drawn([*LINES[:2], "Acmel", "Total: 47", LINES[4]]), force=True) == (later, 1)
    assert read(drawn(LINES[:1]))[0] == {"January": first["January"]}


@pytest.mark.slow
@pytest.mark.parametrize("size", [13, 26])
@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf"])
def test_a_label_is_not_cut_at_its_spaces(recognizer, font, size):
    labels = ["Save As", "Do Not Save", "Open In New Window", "It is in a file", "Yes, all of it", "Total: 11 items"]
    image = Image.new("RGB", (size * 16, size * 14), "white")
    for row, label in enumerate(labels):
        ImageDraw.Draw(image).text((size, size * (1 + 2 * row)), label, "black", ImageFont.truetype(font, size))
    seen = asyncio.run(OcrCache().update(recognizer, image, [Rect(0, 0, *image.size)]))
    assert {squeezed(each.phrase.text) for each in seen} == set(map(squeezed, labels))


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Key: c0rrect-horse-9", True),
        ("correct-h0rse-9", True),
        ("C0rrect - horse -9", True),
        ("c0rrect-ho", True),
        ("The horse is in the correct field", False),
        ("Dispatch", False),
    ],
)
def test_a_misread_or_cut_secret_is_still_known(text, hidden):
    assert reveals(text, "c0rrect-horse-9") == hidden
