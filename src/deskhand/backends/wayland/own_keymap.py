"""A keyboard with a keymap of its own, so that the person's layout plays no part."""

import functools
from abc import abstractmethod
from collections.abc import Sequence

from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.wayland.devices import CHARACTER_KEYS, WaylandDevice
from deskhand.backends.x11.xkb import Stroke, keysym, parse_layout
from deskhand.model import Modifier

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


class OwnKeymapDevice(WaylandDevice):
    def __init__(self) -> None:
        self._lent: dict[int, int] | None = None
        self._mask = 0
        # By keysym: its stroke in the current keymap, and the keys that went down for it.
        self._strokes: dict[int, Stroke] = {}
        self._down: dict[int, list[Stroke]] = {}

    @abstractmethod
    def send_keymap(self, source: str) -> None: ...

    @abstractmethod
    def send_key(self, key: int, down: bool, mask: int) -> None:
        """`mask` has the modifiers that are down after it."""

    @abstractmethod
    async def flush(self) -> None: ...

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        symbols = list(map(keysym, keys))
        strokes, lent = _plan(symbols)
        if self._lent is not None and lent != self._lent:
            await barrier()  # an X app looks a key up when it gets to it, in the keymap of that moment
        self.upload(lent)
        self._strokes = dict(zip(symbols, strokes, strict=False))
        return len(strokes)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        self._strike(_MODIFIERS[modifier], down)
        await self.flush()

    async def key(self, key: str, down: bool, held: Held) -> None:
        self._press(keysym(key), down)
        await self.flush()

    async def text(self, text: str, held: Held) -> None:
        for symbol in map(keysym, text):
            self._press(symbol, True)
            self._press(symbol, False)
        await self.flush()

    def _press(self, symbol: int, down: bool) -> None:
        if down:
            keycode, mask = self._strokes[symbol]
            self._down[symbol] = [_SHIFT, Stroke(keycode)] if mask & ~self._mask else [Stroke(keycode)]
        for stroke in self._down[symbol] if down else reversed(self._down.pop(symbol, [])):
            self._strike(stroke, down)

    def _strike(self, stroke: Stroke, down: bool) -> None:
        self._mask = self._mask | stroke.mask if down else self._mask & ~stroke.mask
        self.send_key(stroke.keycode - _OFFSET, down, self._mask)

    def upload(self, lent: dict[int, int]) -> None:
        """`lent` maps each keysym that the US layout lacks to the key that bears it for now."""
        if lent != self._lent:
            keys = " ".join(
                f'replace key <{_BORROWED[keycode]}> {{ type="ONE_LEVEL", [ {symbol:#x} ] }};'
                for symbol, keycode in lent.items()
            )
            self.send_keymap(_KEYMAP.format(keys))
            self._lent = lent
