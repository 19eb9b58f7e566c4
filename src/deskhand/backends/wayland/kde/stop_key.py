"""Whether the stop key is down, as XWayland knows.

A global shortcut would take the key from the person's apps, and KWin's keyboard monitor is for Orca alone. But unless
the person has turned off "Legacy X11 App Support", KWin tells XWayland of each key that types no character.
"""

import contextlib
import re
from collections.abc import Mapping

from xcffib import XcffibException

from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.model import DeskhandError

_TOLD = re.compile(r"^xwaylandEavesdrops: (?!0|None)", re.MULTILINE)


class XKeyState:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._open: tuple[Connection, Keyboard] | None = None

    @classmethod
    def offered(cls, environment: Mapping[str, str], support_information: str) -> "XKeyState | None":
        return cls(environment) if environment.get("DISPLAY") and _TOLD.search(support_information) else None

    async def is_down(self, key: str) -> bool:
        with contextlib.suppress(DeskhandError, XcffibException):
            if not self._open or self._open[0].lost:
                x = Connection(self._environment)
                self._open = x, Keyboard(x)
            x, keyboard = self._open
            down = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys), "little")
            x.pump()
            return bool(down) and any(down >> keycode & 1 for keycode in keyboard.keycodes(key))
        return False

    async def close(self) -> None:
        if self._open:
            await self._open[0].close()
