"""Pixels of the screen, and of single windows whatever covers them."""

import math
from typing import NamedTuple

from PIL import Image
from xcffib import composite, xproto

from deskhand.backends.common.pixel_formats import Masks, to_rgb
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.connection import Connection, data, reply
from deskhand.backends.x11.shared_images import SharedImages
from deskhand.backends.x11.windows import xid
from deskhand.model import Rect, Window, WindowKind, failed, unsupported

_REPAINT_SECONDS = 1.5


class _Layout(NamedTuple):
    bits: int
    # A row is padded to a multiple of this many bits.
    row_unit: int
    masks: Masks


class X11Capture:
    def __init__(self, x: Connection, activity: X11Activity) -> None:
        self._x = x
        self._activity = activity
        self._composite = x.extension(composite, 0, 4)
        self._shared = SharedImages(x)
        self.sees_covered = bool(self._composite)
        formats = {each.depth: each for each in x.raw.get_setup().pixmap_formats}
        self._layouts = {
            visual.visual_id: _Layout(formats[depth.depth].bits_per_pixel, formats[depth.depth].scanline_pad, masks)
            for depth in x.screen.allowed_depths
            for visual in depth.visuals
            if all(masks := (visual.red_mask, visual.green_mask, visual.blue_mask))
        }

    async def window(self, window: Window, *, is_rootless: bool = False) -> Image.Image:
        """A rootless server, as XWayland is, has no screen to cut a menu from, but keeps each menu's pixels apart."""
        x, number = self._x, xid(window)
        attributes, size = map(reply, (x.core.GetWindowAttributes(number), x.core.GetGeometry(number)))
        if window.minimized or not attributes or not size or attributes.map_state != xproto.MapState.Viewable:
            raise failed(
                f"window {window.id} is {'minimized' if window.minimized else 'not on screen'}, so it has no pixels",
                f"Read it with snapshot, or bring it back: focus-window --window {window.id}",
            )
        is_popup = window.kind is WindowKind.POPUP
        if not self._composite or (is_popup and not is_rootless):
            return await self.screen(window.bounds)
        if not is_popup:
            await self._activity.follow(window)
            await self._activity.painted(window, _REPAINT_SECONDS)
        whole, pixmap = window.bounds if is_popup else window.outlines[0], x.raw.generate_id()
        self._composite.NameWindowPixmap(number, pixmap)
        try:
            # The pixmap holds the window's border too.
            area = window.bounds.moved(size.border_width - whole.x, size.border_width - whole.y)
            return self._read(pixmap, area, attributes.visual)
        finally:
            x.core.FreePixmap(pixmap)

    async def screen(self, area: Rect) -> Image.Image:
        size = self._x.core.GetGeometry(self._x.root).reply()
        image = Image.new("RGB", (area.width, area.height))
        if part := area.overlap(Rect(0, 0, size.width, size.height)):
            image.paste(self._read(self._x.root, part, self._x.screen.root_visual), (part.x - area.x, part.y - area.y))
        return image

    def _read(self, drawable: int, area: Rect, visual: int) -> Image.Image:
        if not (layout := self._layouts.get(visual)):
            raise unsupported("this screen takes its colours from a palette", "Start it 16 or more bits deep.")
        stride = math.ceil(area.width * layout.bits / layout.row_unit) * layout.row_unit // 8
        pixels = self._shared.read(drawable, area, stride * area.height) or data(
            self._x.core.GetImage(xproto.ImageFormat.ZPixmap, drawable, *area, 0xFFFFFFFF)
        )
        if len(pixels) < stride * area.height:
            raise failed("the X server gave no picture: the window changed size or closed", "Try again.")
        return to_rgb(pixels, (area.width, area.height), layout.bits, layout.masks, stride)
