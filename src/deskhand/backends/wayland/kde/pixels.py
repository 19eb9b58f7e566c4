"""The portal's pictures, taken once KWin's animations have ended."""

from PIL import Image

from deskhand.backends.wayland.kde.script import Script
from deskhand.backends.wayland.portals.pixels import PortalPixels
from deskhand.backends.wayland.portals.session import Session
from deskhand.model import Rect
from deskhand.waiting import retry

_ANIMATION_SECONDS = 3


class KWinPixels(PortalPixels):
    def __init__(self, session: Session, script: Script) -> None:
        super().__init__(session)
        self._script = script

    async def screen(self, area: Rect) -> Image.Image:
        await self._session.grant()
        # While a window flies in or out, it is drawn elsewhere than its bounds say, and a closed one still shows.
        async for _ in retry("KWin's animations to end", 0, at_least=_ANIMATION_SECONDS, interval=0.02):
            if not await self._script("animating"):
                break
        return await super().screen(area)
