"""A window's own pixels, which the extension gives only while the person shares the screen."""

import io

from PIL import Image

from deskhand.backends.wayland.gnome.extension_client import Extension
from deskhand.backends.wayland.gnome.shell import number
from deskhand.backends.wayland.portals.pixels import PortalPixels
from deskhand.backends.wayland.portals.session import Session
from deskhand.backends.wayland.scaled import cut
from deskhand.model import Rect, Window
from deskhand.waiting import retry

_QUIET_MS, _REPAINT_SECONDS = 120, 0.6


class GnomePixels(PortalPixels):
    def __init__(self, session: Session, extension: Extension) -> None:
        super().__init__(session)
        self._extension = extension

    async def _ready(self) -> None:
        await self._session.grant()
        await self._extension("still")

    async def screen(self, area: Rect) -> Image.Image:
        await self._ready()
        return await super().screen(area)

    async def window(self, window: Window) -> Image.Image:
        await self._ready()
        # A window that was covered has drawn nothing since, and catches up once it is woken.
        async for _ in retry("the window to repaint", 0, at_least=_REPAINT_SECONDS, interval=0.02):
            if await self._extension("wake", id=number(window)) >= _QUIET_MS:
                break
        reply, content = await self._extension.exchange("picture", id=number(window))
        return cut(window.bounds, [(Rect(*reply["area"]), Image.open(io.BytesIO(content)).convert("RGB"))])
