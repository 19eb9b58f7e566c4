"""Pixels of the screen. The protocol knows outputs, and no windows."""

from PIL import Image

from deskhand.backends.wayland.compositor import Compositor, Output, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import SCREENCOPY
from deskhand.model import DeskhandError, Rect, Window, failed
from deskhand.model.errors import not_on_this_platform

# By wl_shm's number, the order of a pixel's bytes.
_LAYOUTS = {0: "BGRX", 1: "BGRX", 0x34324258: "RGBX", 0x34324241: "RGBX", 0x34324742: "RGB", 0x34324752: "BGR"}
_UPSIDE_DOWN, _MIRRORED = 1, 4
_TIMEOUT_SECONDS = 5


class Screencopy:
    is_cheap = True

    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor

    async def window(self, window: Window) -> None:
        return None

    async def screen(self, area: Rect) -> Image.Image:
        image = Image.new("RGB", (area.width, area.height))
        for output in await self._compositor.screens():
            bounds = output.bounds
            if part := area.overlap(bounds):
                whole = await self._copy(output)
                across, down = whole.width / bounds.width, whole.height / bounds.height
                left, top, right, bottom = part.moved(-bounds.x, -bounds.y).corners
                box = left * across, top * down, min(right * across, whole.width), min(bottom * down, whole.height)
                piece = whole.resize((part.width, part.height), Image.Resampling.BOX, box)
                image.paste(piece, (part.x - area.x, part.y - area.y))
        return image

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
            if layout not in _LAYOUTS:
                message = f"output {output.name} does not have 8 bits a colour, so its pixels cannot be read"
                raise not_on_this_platform(message, "Read windows with snapshot, or set the output to 8 bits.")
            with compositor.buffer(layout, width, height, stride) as (buffer, memory):
                frame.copy(buffer)
                if not await compositor.until(lambda: ended, _TIMEOUT_SECONDS) or not ended[0]:
                    raise _no_picture(output)
                direction = -1 if flags and flags[0] & _UPSIDE_DOWN else 1
                image = Image.frombytes("RGB", (width, height), memory[:], "raw", _LAYOUTS[layout], stride, direction)
        finally:
            frame.destroy()
        if turns := output.transform % _MIRRORED:
            image = image.rotate(-90 * turns, expand=True)
        return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if output.transform & _MIRRORED else image


def _no_picture(output: Output) -> DeskhandError:
    return failed(f"the compositor gave no picture of {output.name}, which may be off", "Try again.")
