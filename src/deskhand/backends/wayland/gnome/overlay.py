"""Pictures over all windows, which on GNOME only the extension can put there."""

from PIL.Image import Image

from deskhand.backends.wayland.gnome.extension_client import Extension
from deskhand.model import Rect


class ShellOverlay:
    def __init__(self, extension: Extension) -> None:
        self._extension = extension

    async def put(self, name: str, picture: Image, area: Rect) -> None:
        await self._extension.exchange("put", picture.tobytes(), name=name, area=area, size=picture.size)

    async def remove(self, name: str) -> None:
        await self._extension("remove", name=name)
