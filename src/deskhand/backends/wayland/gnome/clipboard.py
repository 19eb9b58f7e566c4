"""The clipboard through the extension, for a GNOME that has no Clipboard portal. The shell keeps what is set."""

from PIL import Image

from deskhand.backends.common import transfer
from deskhand.backends.wayland.gnome.extension_client import Extension
from deskhand.backends.wayland.portals.session import Session


class ShellClipboard:
    holding = False

    def __init__(self, session: Session, extension: Extension) -> None:
        self._session = session
        self._extension = extension

    async def get(self) -> str | Image.Image | None:
        await self._session.grant()
        offered = await self._extension("formats")
        for kind in transfer.KINDS:
            if kind in offered:
                return transfer.decoded(kind, (await self._extension.exchange("paste", format=kind))[1])
        return None

    async def set(self, content: str | Image.Image) -> None:
        await self._session.grant()
        kind, encoded = next(iter(transfer.offers(content).items()))
        await self._extension.exchange("copy", encoded, format=kind)
