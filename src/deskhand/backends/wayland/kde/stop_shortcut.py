"""The stop key on KDE: a global shortcut, which lasts as long as the script.

KWin tells of a key only by taking it from the person's apps, so it cannot be Escape alone. Its modifier is Shift, since
the keys that an agent is typing get it too, and any other would make commands of them. A hold cannot be told from a
tap: any key's release, also the agent's, counts as the shortcut's.
"""

import contextlib
import time

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.wayland.kde.script import Script
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.model import DeskhandError

_SHORTCUTS = "org.kde.kglobalaccel"


class KWinStopShortcut:
    prefix = "Shift+"

    def __init__(self, script: Script, bus: PortalBus) -> None:
        self.is_bound = True
        self._script = script
        self._bus = bus
        # Each key that was asked for, with the script that has it: one that is loaded anew has none.
        self._registered: set[tuple[str, str]] = set()
        self._pressed: dict[str, float] = {}
        script.on_stop = lambda key: self._pressed.update({key: time.monotonic()})

    async def last_press(self, key: str) -> float | None:
        if (wanted := (key, self._script.name)) not in self._registered:
            self.is_bound = await self._register(key)
            self._registered.add(wanted)
        return self._pressed.get(key)

    async def _register(self, key: str) -> bool:
        """KDE gives no keys to a shortcut if another has them already."""
        action = f"deskhand stop {key}"
        with contextlib.suppress(DeskhandError, CallFailed):
            await self._script("addStopShortcut", action=action, key=key, keys=self.prefix + key.replace("_", ""))
            ask = Request("/kglobalaccel", "org.kde.KGlobalAccel", "shortcutKeys", "as", (["kwin", action, "", ""],))
            return any(any(keys) for (keys,) in await self._bus.call(_SHORTCUTS, ask))
        return False
