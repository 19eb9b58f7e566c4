"""A window's picture from the app's own buffers, whatever covers it."""

import contextlib
import os
from typing import Any

from PIL import Image

from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.relay.windows import Twin

# By wl_shm's number for a format, Pillow's mode and layout. Colours are already multiplied by their alpha.
_FORMATS = {0: ("RGBA", "BGRa"), 1: ("RGB", "BGRX"), 0x34324241: ("RGBA", "RGBa"), 0x34324258: ("RGB", "RGBX")}
_MAX_BYTES = 1 << 29


def _layer(facts: dict[str, Any], file: int, scale: int) -> Image.Image:
    offset, width, height, stride, number = facts["layout"]
    mode, layout = _FORMATS[number]
    # Read and not mapped, since the app may shrink the file.
    content = os.pread(file, min(stride * height, _MAX_BYTES), offset)
    image = Image.frombytes(mode, (width, height), content, "raw", layout, stride)
    x, y, across, down = facts["crop"] or (0, 0, width, height)
    size = facts["box"][2] * scale, facts["box"][3] * scale
    return image.resize(size, Image.Resampling.BOX, (x, y, x + across, y + down))


async def picture(twin: Twin) -> Image.Image | None:
    """None if the app draws on a GPU, or in a format that is not known here."""
    files: list[int] = []
    try:
        with contextlib.suppress(Undelivered, KeyError, ValueError, OSError):
            layers, files = await twin.relay.exchange("picture", window=twin.number)
            (left, top, _, _), scale = twin.facts["geometry"], twin.scale
            whole = Image.new("RGB", twin.window.bounds[2:], "gray")
            for facts, file in zip(layers, files, strict=True):
                image, (x, y) = _layer(facts, file, scale), facts["box"][:2]
                whole.paste(image, ((x - left) * scale, (y - top) * scale), image if image.mode == "RGBA" else None)
            return whole if layers else None
    finally:
        for file in files:
            os.close(file)
    return None
