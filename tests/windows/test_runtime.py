"""Capture and text recognition, which Wine lacks, with the Windows Runtime's classes faked.

The names and the arguments of these calls are checked by mypy, against the Runtime's stubs.
"""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest
from PIL import Image, ImageChops, ImageDraw

from deskhand.backends.protocols import PICTURE_NOTE
from deskhand.backends.windows import capture, devices, ocr
from deskhand.backends.windows.threads import Threads, prepare_process
from deskhand.model.geometry import Rect
from deskhand.model.window import Window


class Closable(SimpleNamespace, contextlib.AbstractContextManager):
    closed = False

    def __exit__(self, *_):
        self.closed = True


def done(result):
    return SimpleNamespace(get=lambda: result)


def test_a_window_is_its_first_frame_and_all_is_closed_again(monkeypatch):
    drawn, frames = Image.new("RGBA", (6, 4), (0, 102, 204, 255)), []
    drawn.putpixel((4, 2), (255, 0, 0, 255))

    def fill(buffer):
        buffer[:] = drawn.tobytes("raw", "BGRA")

    frame, bitmap = Closable(surface="surface"), Closable(pixel_width=6, pixel_height=4, copy_to_buffer=fill)
    session = Closable(start_capture=lambda: frames.extend([frame, None, None]))
    pool = Closable(create_capture_session=lambda item: session, try_get_next_frame=frames.pop)
    for name, fake in {
        "GraphicsCaptureSession": SimpleNamespace(is_supported=lambda: True),
        "create_for_window": {7: SimpleNamespace(size=(6, 4))}.__getitem__,
        "_device": lambda: "device",
        "Direct3D11CaptureFramePool": SimpleNamespace(create_free_threaded=lambda *_: pool),
        "SoftwareBitmap": SimpleNamespace(create_copy_from_surface_async={"surface": done(bitmap)}.__getitem__),
    }.items():
        monkeypatch.setattr(capture, name, fake)
    window = Window("w-7", "", "", 1, Rect(-900, -20, 5, 3))
    image = asyncio.run(capture.WindowsCapture(Threads(), None).window(window))
    assert (image.size, image.getpixel((0, 0)), image.getpixel((4, 2))) == ((5, 3), (0, 102, 204), (255, 0, 0))
    assert PICTURE_NOTE not in image.info and session.is_cursor_capture_enabled is False
    assert all(each.closed for each in (frame, bitmap, session, pool))


@pytest.mark.parametrize("size", [(300, 20), (3000, 200)])
def test_a_words_box_is_in_the_pixels_that_were_given(monkeypatch, size):
    def recognize(bitmap):
        assert all(40 <= side <= 2600 for side in bitmap.image.size)
        left, top, right, bottom = ImageChops.invert(bitmap.image.convert("L")).point(lambda v: v > 127).getbbox()
        box = SimpleNamespace(x=left, y=top, width=right - left, height=bottom - top)
        return done(SimpleNamespace(lines=[SimpleNamespace(words=[SimpleNamespace(text="ink", bounding_rect=box)])]))

    def copy(pixels, layout, *sides):
        return Closable(image=Image.frombytes("RGBA", sides, pixels, "raw", layout.name[:4]))

    monkeypatch.setattr(ocr, "OcrEngine", SimpleNamespace(max_image_dimension=2600))
    monkeypatch.setattr(ocr, "SoftwareBitmap", SimpleNamespace(create_copy_from_buffer=copy))
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((200, 4, 259, 15), "black")
    ((word,),) = asyncio.run(ocr.WindowsRecognizer(Threads(), SimpleNamespace(recognize_async=recognize)).read(image))
    assert word.text == "ink" and tuple(word.box) == pytest.approx((200, 4, 60, 12), abs=1)


@pytest.mark.native
def test_windows_reads_drawn_text():
    prepare_process()
    image = Image.new("RGB", (300, 30), "white")
    ImageDraw.Draw(image).text((10, 4), "Invoice overdue", "black", font_size=18)
    lines = asyncio.run(ocr.WindowsRecognizer(Threads(), ocr.engine()).read(image))
    assert [[word.text for word in line] for line in lines] == [["Invoice", "overdue"]]


def test_every_pixel_of_monitors_left_of_the_primary_one_can_be_pointed_at():
    left, width = -3840, 3840 + 2560
    assert all(left + (devices.share(x, left, width) * width >> 16) == x for x in range(left, left + width))
