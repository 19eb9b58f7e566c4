"""Pixels of the screen. The protocol knows outputs, and no windows."""

from PIL import Image

from deskhand.backends.common.pixel_formats import Masks, to_rgb
from deskhand.backends.wayland.compositor import Compositor, Output, add_handlers
from deskhand.backends.wayland.scaled import cut
from deskhand.backends.wayland.wlroots.interfaces import SCREENCOPY
from deskhand.model import DeskhandError, Rect, Window, failed
from deskhand.model.errors import not_on_this_platform

_RGB, _BGR = (0xFF0000, 0xFF00, 0xFF), (0xFF, 0xFF00, 0xFF0000)
_DEEP_RGB, _DEEP_BGR = (0x3FF00000, 0xFFC00, 0x3FF), (0x3FF, 0xFFC00, 0x3FF00000)
# By wl_shm's number, the bits of a pixel and its masks. All but the first two numbers spell a name.
_NAMED = {
    b"XB24 AB24": (32, _BGR),
    b"BG24": (24, _BGR),
    b"RG24": (24, _RGB),
    b"XR30 AR30": (32, _DEEP_RGB),
    b"XB30 AB30": (32, _DEEP_BGR),
    b"RG16": (16, (0xF800, 0x7E0, 0x1F)),
}
LAYOUTS: dict[int, tuple[int, Masks]] = {0: (32, _RGB), 1: (32, _RGB)}
LAYOUTS |= {int.from_bytes(name, "little"): layout for names, layout in _NAMED.items() for name in names.split()}
_UPSIDE_DOWN, _MIRRORED = 1, 4
_TIMEOUT_SECONDS = 5


class Screencopy:
    is_cheap = True

    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor

    async def window(self, window: Window) -> None:
        return None

    async def screen(self, area: Rect) -> Image.Image:
        outputs = [each for each in await self._compositor.screens() if each.bounds.overlap(area)]
        return cut(area, [(each.bounds, await self._copy(each)) for each in outputs])

    async def _copy(self, output: Output) -> Image.Image:
        compositor = self._compositor
        shapes: list[tuple[int, ...]] = []
        flags: list[int] = []
        ended: list[bool] = []
        frame = compositor.bind(SCREENCOPY).capture_output(0, output.proxy)
        add_handlers(frame, buffer=lambda *shape: shapes.append(shape), flags=flags.append)
        add_handlers(frame, ready=lambda *_: ended.append(True), failed=lambda: ended.append(False))
        try:
            await compositor.until(lambda: shapes or ended, _TIMEOUT_SECONDS)
            if not shapes:
                raise _no_picture(output)
            layout, width, height, stride = shapes[0]
            if layout not in LAYOUTS:
                message = f"output {output.name} has a format of pixels that cannot be read"
                raise not_on_this_platform(message, "Read windows with snapshot, or set the output to 8 bits.")
            with compositor.buffer(layout, width, height, stride) as (buffer, memory):
                frame.copy(buffer)
                if not await compositor.until(lambda: ended, _TIMEOUT_SECONDS) or not ended[0]:
                    raise _no_picture(output)
                direction = -1 if flags and flags[0] & _UPSIDE_DOWN else 1
                bits, masks = LAYOUTS[layout]
                image = to_rgb(memory[:], (width, height), bits, masks, stride, direction)
        finally:
            frame.destroy()
        if turns := output.transform % _MIRRORED:
            image = image.rotate(-90 * turns, expand=True)
        return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if output.transform & _MIRRORED else image


def _no_picture(output: Output) -> DeskhandError:
    return failed(f"the compositor gave no picture of {output.name}, which may be off", "Try again.")
