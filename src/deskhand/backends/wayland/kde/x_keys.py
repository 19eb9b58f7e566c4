"""Characters that no layout has, for an X app: on unused keys of XWayland's own keymap.

An X app looks a key up when it gets to it. By then KWin would have taken back the keymap that it made for that key.
"""

from collections.abc import Mapping, Sequence

from deskhand.backends.common.input.device import Barrier
from deskhand.backends.wayland.kde.layouts import OFFSET, Layout
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.xkb import keysym
from deskhand.model import Modifier


class XKeys:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._open: tuple[Connection, Keyboard] | None = None
        self.borrowed: Layout = {}

    async def borrow(self, keys: Sequence[str], barrier: Barrier) -> None:
        """For as many of the first keys as fit."""
        if not self._open:
            x = Connection(self._environment)
            self._open = x, Keyboard(x)
        keyboard = self._open[1]
        await keyboard.prepare(keys, self, barrier)
        shift = keyboard.modifier(Modifier.SHIFT) - OFFSET
        self.borrowed = {
            keysym(key): (*[shift] * bool(stroke.mask), stroke.keycode - OFFSET)
            for key in keys
            if (stroke := keyboard.stroke(key))
        }

    async def give_back(self, barrier: Barrier) -> None:
        opened, self._open, self.borrowed = self._open, None, {}
        if opened:
            try:
                await opened[1].give_back(self, barrier)
            finally:
                await opened[0].close()
