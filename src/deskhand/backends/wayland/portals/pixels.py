"""The screen's pixels, from the ScreenCast portal."""

import asyncio

from PIL import Image

from deskhand.backends.wayland.portals.pipewire import Remote
from deskhand.backends.wayland.portals.session import CAST, Grant, Session, withheld
from deskhand.backends.wayland.scaled import cut
from deskhand.model import DeskhandError, Rect, Window


class PortalPixels:
    # Each picture makes the compositor draw and copy a whole monitor.
    is_cheap = False

    def __init__(self, session: Session) -> None:
        self._session = session
        self._remote: tuple[Grant, Remote] | None = None
        self._lock = asyncio.Lock()

    async def window(self, window: Window) -> Image.Image | None:
        return None

    async def screen(self, area: Rect) -> Image.Image:
        grant = await self._session.grant()
        streams = [stream for stream in grant.streams if stream.area.overlap(area)]
        for display in grant.layout:
            if display.bounds.overlap(area) and not grant.stream_at(display.bounds.center):
                shared = ", ".join(str(each.area) for each in grant.streams) or "none"
                raise withheld(f"pictures of display {display.id} (regions that are shared: {shared})")
        remote = await self._connect(grant)
        try:
            frames = await asyncio.gather(*(remote.frame(stream.node) for stream in streams))
        except DeskhandError:
            self._remote = None
            remote.close()
            raise
        return cut(area, [(stream.area, frame) for stream, frame in zip(streams, frames, strict=True)])

    async def _connect(self, grant: Grant) -> Remote:
        async with self._lock:
            if not self._remote or self._remote[0] is not grant:
                self._remote = grant, Remote(await self._session.call(grant, CAST, "OpenPipeWireRemote", "a{sv}", {}))
                grant.on_end.append(self._remote[1].close)
            return self._remote[1]
