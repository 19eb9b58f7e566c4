"""What the real input devices of all compositors share. See wlroots/, portals/ and gnome/ for each."""

from deskhand.backends.common.input.device import Device
from deskhand.backends.linux import toolkits
from deskhand.backends.linux.pacing import Pacer
from deskhand.backends.wayland.processes import process_idle
from deskhand.model import Button, Window

# The kernel's numbers.
BUTTONS = {Button.LEFT: 0x110, Button.RIGHT: 0x111, Button.MIDDLE: 0x112, Button.BACK: 0x113, Button.FORWARD: 0x114}
# The keys that bear characters, by their names in XKB, with the kernel's number and what a US keyboard has there.
_ROWS = (("AE", 2, "1234567890-="), ("AD", 16, "qwertyuiop[]"), ("AC", 30, "asdfghjkl;'"), ("AB", 44, "zxcvbnm,./"))
CHARACTER_KEYS = {first + index: f"{row}{index + 1:02}" for row, first, keys in _ROWS for index in range(len(keys))}
US_KEYS = {key: first + index for _, first, keys in _ROWS for index, key in enumerate(keys)}


class WaylandDevice(Device):
    _pid = 0
    _pacer = Pacer(0)

    async def begin(self, window: Window) -> None:
        self._pid, self._pacer = window.pid, Pacer(window.pid)

    def needs_unicode_entry(self) -> bool:
        return toolkits.by_libraries(self._pid).needs_unicode_entry

    async def drain(self, seconds: float) -> None:
        """No client can ping another, and a compositor disconnects an app that falls too far behind in reading."""
        await process_idle(self._pid, seconds)

    async def pace(self, seconds: float) -> None:
        await self._pacer.wait(seconds)
