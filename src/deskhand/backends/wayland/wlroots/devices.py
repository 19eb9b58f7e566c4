"""A virtual pointer, and a virtual keyboard with a keymap of its own, so that the person's layout plays no part."""

import contextlib
import functools
import itertools
import os
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.devices import BUTTONS
from deskhand.backends.wayland.own_keymap import OwnKeymapDevice
from deskhand.backends.wayland.wlroots.interfaces import KEYBOARDS, POINTERS
from deskhand.backends.x11.connection import clock
from deskhand.model import Button, DeskhandError, Point, Rect, Window

_NOTCH = 15
# A point is given in parts of this size, and aimed a little into its pixel, so that rounding cannot leave it.
_FINE = 16


class Keystroke(NamedTuple):
    """A key of the person's, with all that gives it its meaning."""

    keymap: bytes
    # Depressed, latched, locked, and the group.
    modifiers: tuple[int, int, int, int]
    key: int


class VirtualDevices(OwnKeymapDevice):
    def __init__(self, compositor: Compositor, after_close: Callable[[], Awaitable[None]] | None) -> None:
        super().__init__()
        self._after_close = after_close
        self._compositor = compositor
        self._pointer: Any = None
        self._keyboard: Any = None
        self._sent_mask = 0

    async def begin(self, window: Window) -> None:
        await super().begin(window)
        self._compositor.check()
        if not self._pointer:
            self._create()
            await self._compositor.sync()
        # The compositor may have given this keyboard the person's layout meanwhile.
        self._lent = None

    def _create(self) -> None:
        """They are kept once made: an app takes a moment to notice a new device, and would miss its first events."""
        compositor = self._compositor
        self._pointer = compositor.bind(POINTERS).create(compositor.seat)
        self._keyboard = compositor.bind(KEYBOARDS).create(compositor.seat)
        self.upload({})

    def replay(self, keystrokes: Sequence[Keystroke]) -> None:
        """Each is pressed and released. The real release of one that is still down then goes nowhere."""
        if keystrokes and not self._pointer:
            self._create()
        for keymap, group in itertools.groupby(keystrokes, lambda each: each.keymap):
            self._set_keymap(keymap)
            self._lent = None
            for each in group:
                self._keyboard.modifiers(*each.modifiers)
                self._keyboard.key(clock(), each.key, True)
                self._keyboard.key(clock(), each.key, False)
                self._keyboard.modifiers(0, 0, *each.modifiers[2:])
        self._compositor.flush()

    async def move(self, point: Point, held: Held) -> None:
        whole = functools.reduce(Rect.union, [output.bounds for output in await self._compositor.screens()])
        x, y = (max(0, side) * _FINE + 1 for side in (point.x - whole.x, point.y - whole.y))
        self._pointer.motion_absolute(clock(), x, y, whole.width * _FINE, whole.height * _FINE)
        await self._frame()

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        self._pointer.button(clock(), BUTTONS[button], down)
        await self._frame()

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        for axis, notches in enumerate((dy, dx)):
            step = 1 if notches > 0 else -1
            for _ in range(abs(notches)):
                self._pointer.axis_discrete(clock(), axis, step * _NOTCH, step)
                await self._frame()

    async def _frame(self) -> None:
        self._pointer.frame()
        await self._compositor.sync()

    async def finish(self, held: Held, barrier: Barrier) -> None:
        # The seat keeps the keymap of the keyboard that was used last.
        if self._lent and not self._compositor.lost:
            await barrier()
            self.upload({})
            await self._compositor.sync()

    async def close(self) -> None:
        if self._keyboard and self._after_close and not self._compositor.lost:
            self._keyboard.destroy()
            with contextlib.suppress(DeskhandError):
                await self._compositor.sync()
                await self._after_close()

    async def flush(self) -> None:
        await self._compositor.sync()

    def send_key(self, key: int, down: bool, mask: int) -> None:
        self._keyboard.key(clock(), key, down)
        if mask != self._sent_mask:
            self._sent_mask = mask
            self._keyboard.modifiers(mask, 0, 0, 0)

    def send_keymap(self, source: str) -> None:
        self._set_keymap(source.encode() + b"\0")
        self._keyboard.modifiers(self._sent_mask, 0, 0, 0)

    def _set_keymap(self, keymap: bytes) -> None:
        with open(os.memfd_create("keymap"), "wb", buffering=0) as file:
            self._keyboard.keymap(1, file.fileno(), file.write(keymap))
