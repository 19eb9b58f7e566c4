"""The screen from the portal, and windows from KWin. Both only while the person shares the screen."""

from PIL import Image

from deskhand.backends.wayland.kde.shell import KWinShell
from deskhand.backends.wayland.kde.window_pictures import WindowPictures
from deskhand.backends.wayland.portals.pixels import PortalPixels
from deskhand.backends.wayland.portals.session import Session
from deskhand.model import Rect, Window
from deskhand.waiting import retry

_ANIMATION_SECONDS = 3


class KWinPixels(PortalPixels):
    def __init__(self, session: Session, shell: KWinShell, windows: WindowPictures) -> None:
        super().__init__(session)
        self._shell = shell
        self._windows = windows

    async def screen(self, area: Rect) -> Image.Image:
        await self._session.grant()
        # While a window flies in or out, it is drawn elsewhere than its bounds say, and a closed one still shows.
        async for _ in retry("KWin's animations to end", 0, at_least=_ANIMATION_SECONDS, interval=0.02):
            if not await self._shell.is_animating():
                break
        return await super().screen(area)

    async def window(self, window: Window) -> Image.Image | None:
        await self._session.grant()
        return await self._windows.take(self._shell.uuid(window))
