"""A window's picture from the app's own buffers, whatever covers it."""

import contextlib
import os
from typing import Any

from PIL import Image

from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.relay.windows import Twin

# By wl_shm's number for a format, Pillow's mode and layout. Colours are already multiplied by their alpha.
_FORMATS = {0: ("RGBA", "BGRa"), 1: ("RGB", "BGRX"), 0x34324241: ("RGBA", "RGBa"), 0x34324258: ("RGB", "RGBX")}
_MAX_BYTES, _MAX_DENSITY = 1 << 29, 4


def _layer(facts: dict[str, Any], file: int, scale: float) -> Image.Image:
    offset, width, height, stride, number = facts["layout"]
    mode, layout = _FORMATS[number]
    # Read and not mapped, since the app may shrink the file.
    content = os.pread(file, min(stride * height, _MAX_BYTES), offset)
    image = Image.frombytes(mode, (width, height), content, "raw", layout, stride)
    x, y, across, down = facts["crop"] or (0, 0, width, height)
    size = round(facts["box"][2] * scale), round(facts["box"][3] * scale)
    return image.resize(size, Image.Resampling.BOX, (x, y, x + across, y + down))


def _density(facts: dict[str, Any]) -> float:
    """Pixels for each of the app's points."""
    across = facts["crop"][2] if facts["crop"] else facts["layout"][1]
    return min(_MAX_DENSITY, float(across) / max(1, int(facts["box"][2])))


async def picture(twin: Twin) -> Image.Image | None:
    """None if the app draws on a GPU, or in a format that is not known here."""
    files: list[int] = []
    try:
        with contextlib.suppress(Undelivered, KeyError, ValueError, OSError):
            layers, files = await twin.relay.exchange("picture", window=twin.number)
            (left, top, _, _), bounds = twin.facts["geometry"], twin.window.bounds
            scale = max([twin.scale, *map(_density, layers)])
            size = round(bounds.width * scale / twin.scale), round(bounds.height * scale / twin.scale)
            whole = Image.new("RGB", size, "gray")
            for facts, file in zip(layers, files, strict=True):
                image, (x, y) = _layer(facts, file, scale), facts["box"][:2]
                corner = round((x - left) * scale), round((y - top) * scale)
                whole.paste(image, corner, image if image.mode == "RGBA" else None)
            return whole if layers else None
    finally:
        for file in files:
            os.close(file)
    return None
