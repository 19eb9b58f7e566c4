"""Which key makes a character. One that the layout lacks is put on an unused keycode for as long as it is needed."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

from xcffib import xkb, xproto

from deskhand.backends.common.input import refusals
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.journal import Journal
from deskhand.backends.x11.xkb import Stroke, keysym, read_layout
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.keys import Chord, Modifier
from deskhand.model.text import quote

SHIFT, LOCK = 1, 2
_MODIFIER_KEYS = {
    Modifier.SHIFT: ("Shift_L", SHIFT),
    Modifier.CTRL: ("Control_L", 4),
    Modifier.ALT: ("Alt_L", 8),
    Modifier.SUPER: ("Super_L", 64),
}
_CORE_KEYBOARD = 0x100

Barrier = Callable[[], Awaitable[object]]


class Keyboard:
    def __init__(self, x: Connection, journal: Journal) -> None:
        self._x = x
        self._journal = journal
        self._xkb = x.extension(xkb)
        self._xkb.UseExtension(1, 0).reply()
        self._strokes: dict[int, list[Stroke]] = {}
        self._spare: list[int] = []
        self._borrowed: dict[int, Stroke] = {}
        # The spare keycodes are one set for the whole server, so one typist at a time may borrow them.
        self._lending = asyncio.Lock()
        self._borrower: object = None
        self.group = 0
        self._clear()

    def state(self) -> Any:
        return self._xkb.GetState(_CORE_KEYBOARD).reply()

    def lock(self, affected: int, locked: int) -> None:
        self._xkb.LatchLockState(_CORE_KEYBOARD, affected, locked, False, 0, 0, False, 0)

    def refresh(self) -> None:
        """Read the layout anew: the person may have switched it, and each keyboard may have its own."""
        self.group = self.state().group
        strokes, spare = read_layout(self._x, self.group)
        if not self._borrowed:
            self._strokes, self._spare = strokes, spare

    @staticmethod
    def check(chords: Sequence[Chord]) -> None:
        refusals.check_names(chords, keysym)

    def modifier(self, modifier: Modifier) -> Stroke:
        """A modifier's key, and the bit that it sets."""
        name, bit = _MODIFIER_KEYS[modifier]
        ways = self._strokes.get(keysym(name))
        if not ways:
            raise DeskhandError(Code.ACTION_FAILED, f"the layout has no {modifier} key", "Reach it through a menu.")
        return Stroke(min(ways, key=lambda way: way.mask).keycode, bit)

    def keycodes(self, key: str) -> list[int]:
        if not self._strokes:
            self.refresh()
        return [way.keycode for way in self._strokes.get(keysym(key), ())]

    def _own(self, symbol: int) -> Stroke | None:
        # Levels past Shift need a key that toolkits may take for a shortcut's Alt, so those are borrowed instead.
        return next((way for way in self._strokes.get(symbol, ()) if way.mask in (0, SHIFT)), None)

    async def strokes(self, keys: Sequence[str], borrower: object, barrier: Barrier) -> list[Stroke]:
        """The strokes for as many of the first keys as can be typed without changing the layout in between."""
        symbols = [keysym(key) for key in keys]
        if 0 in symbols:
            raise invalid(f"{quote(keys[symbols.index(0)])} cannot be typed", "Leave that character out.")
        lacking = list(dict.fromkeys(symbol for symbol in symbols if not self._own(symbol)))
        if lacking:
            if self._borrower is not borrower:
                await self._lending.acquire()
                self._borrower = borrower
            if lacking[0] not in self._borrowed:
                if self._borrowed:
                    await barrier()  # an app looks a key up when it gets to it, not when it was sent
                self._borrow(lacking)
                await barrier()
        found = (self._own(symbol) or self._borrowed.get(symbol) for symbol in symbols)
        return [stroke for stroke in itertools.takewhile(bool, found) if stroke]

    def _borrow(self, symbols: list[int]) -> None:
        # Each request stalls the window manager, so the longest runs of keycodes go first.
        keycodes = [code for run in sorted(_runs(self._spare), key=len, reverse=True) for code in run]
        if not keycodes:
            raise DeskhandError(
                Code.ACTION_FAILED, "the layout lacks a character, and has no unused key to put it on", "Use set-value."
            )
        pairs = {code: symbols[2 * n : 2 * n + 2] for n, code in enumerate(keycodes) if 2 * n < len(symbols)}
        self._borrowed = {
            symbol: Stroke(code, level * SHIFT) for code, pair in pairs.items() for level, symbol in enumerate(pair)
        }
        self._journal.add("keycodes", *pairs)
        self._map({code: [pair[0], pair[-1]] for code, pair in pairs.items()})

    async def give_back(self, borrower: object, barrier: Barrier) -> None:
        if self._borrower is borrower:
            try:
                await barrier()
            finally:
                self._borrower = None
                self._lending.release()
                self._clear()

    def _clear(self) -> None:
        keycodes = self._journal.entries("keycodes")
        self._map({code: [xproto.Atom._None] * 2 for code in keycodes})
        self._journal.remove("keycodes", *keycodes)
        self._borrowed = {}
        self._x.sync()

    def _map(self, symbols: dict[int, list[int]]) -> None:
        for run in _runs(symbols):
            self._x.core.ChangeKeyboardMapping(len(run), run[0], 2, [each for code in run for each in symbols[code]])


def _runs(keycodes: Iterable[int]) -> list[list[int]]:
    grouped = itertools.groupby(enumerate(sorted(keycodes)), lambda pair: pair[1] - pair[0])
    return [[code for _, code in run] for _, run in grouped]
