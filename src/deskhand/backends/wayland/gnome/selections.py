"""The selections in all their formats, by way of XWayland, which GNOME keeps in step with Wayland apps.

The portal has no primary selection and asks the person first. The shell can offer only one format at a time.
"""

from collections.abc import Mapping

from PIL import Image

from deskhand.backends.common import transfer
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Selection, Version
from deskhand.backends.x11.clipboard import X11Selection


class BridgedSelection:
    knows_readers, reads_freely = False, True

    def __init__(self, environment: Mapping[str, str], selection: Selection) -> None:
        self._environment = environment
        self._selection = selection
        self._connected: X11Selection | None = None

    @property
    def _x(self) -> X11Selection:
        """Connecting starts the server, so that waits for the first action."""
        if not self._connected or self._connected.lost:
            self._connected = X11Selection(self._environment, self._selection, knows_programs=False)
        return self._connected

    @property
    def holding(self) -> bool:
        return bool(self._connected and self._connected.holding)

    async def version(self) -> Version:
        return await self._x.version()

    async def formats(self) -> list[str]:
        return await self._x.formats()

    async def read(self, name: str) -> Data | None:
        return await self._x.read(name)

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        await self._x.write(formats, exclusive)

    def decode(self, formats: Formats) -> str | Image.Image | None:
        return transfer.decode(formats)

    async def close(self) -> None:
        if self._connected:
            await self._connected.close()
