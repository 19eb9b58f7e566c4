"""Calls to deskhand's shell extension."""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dbus_fast import Message

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.errors import not_on_this_platform

NAME, SHELL = "org.deskhand.Shell1", "org.gnome.Shell"


class Extension:
    def __init__(self, bus: PortalBus, environment: Mapping[str, str]) -> None:
        self._bus = bus
        self._run_folder = Path(environment.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}")
        self._key = ""
        self.runs = False
        # Whether it has started or ended since `connect`.
        self.changed = False

    async def connect(self) -> None:
        self._bus.listeners.append(self._on_signal)
        await self._bus.daemon("AddMatch", f"type='signal',member='NameOwnerChanged',arg0='{NAME}'")
        self.runs = await self._bus.runs(NAME)
        # The extension writes a new key each time that it starts. Without it, each call fails and says why.
        with contextlib.suppress(OSError):
            self._key = (self._run_folder / f"deskhand-shell-{await self._bus.daemon('GetId')}.key").read_text()

    def _on_signal(self, message: Message) -> None:
        self.changed |= message.member == "NameOwnerChanged" and message.body[0] == NAME

    async def faults(self) -> dict[str, str] | None:
        """Has it try all that it does, and gives the error of each part that fails. None for an older release's."""
        with contextlib.suppress(DeskhandError):
            return dict(await self("rehearse"))
        return None

    async def __call__(self, method: str, **arguments: Any) -> Any:
        return (await self.exchange(method, b"", **arguments))[0]

    async def exchange(self, method: str, content: bytes = b"", **arguments: Any) -> tuple[Any, bytes]:
        given = json.dumps(arguments | {"key": self._key})
        ask = Request("/org/deskhand/Shell", NAME, "Call", "ssay", (method, given, content))
        try:
            answer, data = await self._bus.call(NAME, ask)
        except CallFailed as error:
            if str(error) == "no such window":
                raise DeskhandError(Code.WINDOW_NOT_FOUND, "the window has closed", "Run: list-windows") from None
            if not await self._bus.runs(NAME):
                message, step = "deskhand's GNOME Shell extension was switched off", "Try again, to work without it."
                raise not_on_this_platform(message, step) from None
            message = f"deskhand's GNOME Shell extension failed at {method}: {error}"
            raise failed(message, "Run: deskhand doctor") from None
        return json.loads(answer), bytes(data)
