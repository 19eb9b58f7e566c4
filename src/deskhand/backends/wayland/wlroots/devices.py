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
from deskhand.backends.wayland.devices import BUTTONS, CHARACTER_KEYS, WaylandDevice
from deskhand.backends.wayland.wlroots.interfaces import KEYBOARDS, POINTERS
from deskhand.backends.x11.connection import clock
from deskhand.backends.x11.xkb import Stroke, keysym, parse_layout
from deskhand.model import Button, DeskhandError, Modifier, Point, Rect, Window

_MODIFIERS = {
    Modifier.SHIFT: Stroke(50, 1),
    Modifier.CTRL: Stroke(37, 4),
    Modifier.ALT: Stroke(64, 8),
    Modifier.SUPER: Stroke(133, 64),
}
_SHIFT = _MODIFIERS[Modifier.SHIFT]
_KEYMAP = """xkb_keymap {{
xkb_keycodes {{ include "evdev" }}; xkb_types {{ include "complete" }}; xkb_compat {{ include "complete" }};
xkb_symbols {{ include "pc+us+inet(evdev)" {} }}; }};"""
# Wayland counts keys from 8 lower than XKB.
_OFFSET = 8
# Other characters borrow the keys of letters and digits. Some toolkits drop a key that no real keyboard has.
_BORROWED = {number + _OFFSET: name for number, name in CHARACTER_KEYS.items()}
_NOTCH = 15
# A point is given in parts of this size, and aimed a little into its pixel, so that rounding cannot leave it.
_FINE = 16


class Keystroke(NamedTuple):
    """A key of the person's, with all that gives it its meaning."""

    keymap: bytes
    # Depressed, latched, locked, and the group.
    modifiers: tuple[int, int, int, int]
    key: int


@functools.cache
def _us() -> dict[int, Stroke]:
    plain = {
        symbol: [way for way in ways if way.mask in (0, _SHIFT.mask)]
        for symbol, ways in parse_layout(_KEYMAP.format("")).items()
    }
    return {symbol: ways[0] for symbol, ways in plain.items() if ways}


def _plan(symbols: Sequence[int]) -> tuple[list[Stroke], dict[int, int]]:
    """The strokes for as many keysyms as one keymap can hold, and the keys that it must lend for them."""
    us = _us()
    strokes: list[Stroke] = []
    lent: dict[int, int] = {}
    for symbol in symbols:
        stroke = us.get(symbol)
        if not stroke or stroke.keycode in lent.values():
            used = {each.keycode for each in strokes}
            keycode = lent.get(symbol) or next((each for each in _BORROWED if each not in used), None)
            if not keycode:
                break
            lent[symbol], stroke = keycode, Stroke(keycode)
        strokes.append(stroke)
    return strokes, lent


class VirtualDevices(WaylandDevice):
    def __init__(self, compositor: Compositor, after_close: Callable[[], Awaitable[None]] | None) -> None:
        self._after_close = after_close
        self._compositor = compositor
        self._pointer: Any = None
        self._keyboard: Any = None
        self._lent: dict[int, int] | None = None
        self._mask = 0
        # By keysym: its stroke in the current keymap, and the keys that went down for it.
        self._strokes: dict[int, Stroke] = {}
        self._down: dict[int, list[Stroke]] = {}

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
        self._upload({})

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

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        symbols = list(map(keysym, keys))
        strokes, lent = _plan(symbols)
        if self._lent is not None and lent != self._lent:
            await barrier()  # an X app looks a key up when it gets to it, in the keymap of that moment
        self._upload(lent)
        self._strokes = dict(zip(symbols, strokes, strict=False))
        return len(strokes)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        self._strike(_MODIFIERS[modifier], down)
        await self._compositor.sync()

    async def key(self, key: str, down: bool, held: Held) -> None:
        self._press(keysym(key), down)
        await self._compositor.sync()

    async def text(self, text: str, held: Held) -> None:
        for symbol in map(keysym, text):
            self._press(symbol, True)
            self._press(symbol, False)
        await self._compositor.sync()

    def _press(self, symbol: int, down: bool) -> None:
        if down:
            keycode, mask = self._strokes[symbol]
            self._down[symbol] = [_SHIFT, Stroke(keycode)] if mask & ~self._mask else [Stroke(keycode)]
        for stroke in self._down[symbol] if down else reversed(self._down.pop(symbol, [])):
            self._strike(stroke, down)

    async def finish(self, held: Held, barrier: Barrier) -> None:
        # The seat keeps the keymap of the keyboard that was used last.
        if self._lent and not self._compositor.lost:
            await barrier()
            self._upload({})
            await self._compositor.sync()

    async def close(self) -> None:
        if self._keyboard and self._after_close and not self._compositor.lost:
            self._keyboard.destroy()
            with contextlib.suppress(DeskhandError):
                await self._compositor.sync()
                await self._after_close()

    def _strike(self, stroke: Stroke, down: bool) -> None:
        self._keyboard.key(clock(), stroke.keycode - _OFFSET, down)
        if stroke.mask:
            self._mask = self._mask | stroke.mask if down else self._mask & ~stroke.mask
            self._keyboard.modifiers(self._mask, 0, 0, 0)

    def _upload(self, lent: dict[int, int]) -> None:
        if lent == self._lent:
            return
        keys = " ".join(
            f'replace key <{_BORROWED[keycode]}> {{ type="ONE_LEVEL", [ {symbol:#x} ] }};'
            for symbol, keycode in lent.items()
        )
        self._set_keymap(_KEYMAP.format(keys).encode() + b"\0")
        self._keyboard.modifiers(self._mask, 0, 0, 0)
        self._lent = lent

    def _set_keymap(self, keymap: bytes) -> None:
        with open(os.memfd_create("keymap"), "wb", buffering=0) as file:
            self._keyboard.keymap(1, file.fileno(), file.write(keymap))
