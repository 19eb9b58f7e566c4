"""The clipboard through its portal. What was set lives in this process, which hands it to whoever pastes."""

import asyncio
import contextlib

from dbus_fast import Message, Variant
from PIL import Image

from deskhand.backends.common import transfer
from deskhand.backends.wayland.portals.session import CLIPBOARD, Grant, Session, withheld
from deskhand.model import DeskhandError, failed

_TIMEOUT_SECONDS = 10


class PortalClipboard:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._offers: dict[str, bytes] = {}
        # The session whose selection is the clipboard's.
        self._owner: str | None = None
        self._owned = asyncio.Event()
        self._serving: set[asyncio.Task[None]] = set()
        session.bus.listeners.append(self._on_signal)

    @property
    def holding(self) -> bool:
        grant = self._session.current
        return bool(grant and grant.handle == self._owner)

    def _on_signal(self, message: Message) -> None:
        grant = self._session.current
        if message.interface != CLIPBOARD or not grant or message.body[0] != grant.handle:
            return
        if message.member == "SelectionOwnerChanged":
            ours = message.body[1].get("session_is_owner")
            self._owner = grant.handle if ours and ours.value else None
            if self._owner:
                self._owned.set()
        elif message.member == "SelectionTransfer":
            task = asyncio.create_task(self._serve(grant, *message.body[1:]))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)

    async def _serve(self, grant: Grant, kind: str, serial: int) -> None:
        content, sent = self._offers.get(kind), False
        with contextlib.suppress(DeskhandError, OSError):
            if content is not None:
                descriptor = await self._session.call(grant, CLIPBOARD, "SelectionWrite", "u", serial)
                sent = await transfer.write(descriptor, content)
        # Whoever pastes waits for this, after a failure too.
        with contextlib.suppress(DeskhandError):
            await self._session.call(grant, CLIPBOARD, "SelectionWriteDone", "ub", serial, sent)

    async def _grant(self) -> Grant:
        grant = await self._session.grant(lambda grant: grant.clipboard)
        if not grant.clipboard:
            raise withheld("the clipboard")
        return grant

    async def set(self, content: str | Image.Image) -> None:
        grant = await self._grant()
        self._offers = transfer.offers(content)
        self._owned.clear()
        kinds = {"mime_types": Variant("as", list(self._offers))}
        await self._session.call(grant, CLIPBOARD, "SetSelection", "a{sv}", kinds)
        try:
            await asyncio.wait_for(self._owned.wait(), _TIMEOUT_SECONDS)
        except TimeoutError:
            raise failed("the desktop did not take the clipboard", "Try again.") from None

    async def get(self) -> str | Image.Image | None:
        grant = await self._grant()
        # The portal refuses to read a session's own selection, and lists none that is older than the session.
        for kind in transfer.KINDS:
            content = self._offers.get(kind) if self.holding else await self._read(grant, kind)
            if content:
                return transfer.decoded(kind, content)
        return None

    async def _read(self, grant: Grant, kind: str) -> bytes | None:
        try:
            descriptor = await self._session.call(grant, CLIPBOARD, "SelectionRead", "s", kind)
        except DeskhandError:
            if grant.ended:
                raise
            return None  # there is nothing of that kind
        return await transfer.read(descriptor)
