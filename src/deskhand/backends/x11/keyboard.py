"""Which key makes a character. One that the layout lacks is put on an unused keycode for as long as it is needed."""

import asyncio
import itertools
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

from xcffib import xkb, xproto

from deskhand.backends.common.input import errors
from deskhand.backends.common.input.device import Barrier
from deskhand.backends.common.input.held import Held
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.xkb import Stroke, keysym, read_layout
from deskhand.model import Chord, Modifier, failed, invalid
from deskhand.model.text import quote

SHIFT, _LOCK = 1, 2
MASKS = {Modifier.SHIFT: SHIFT, Modifier.CTRL: 4, Modifier.ALT: 8, Modifier.SUPER: 64}
MODIFIER_KEYS = {
    Modifier.SHIFT: "Shift_L",
    Modifier.CTRL: "Control_L",
    Modifier.ALT: "Alt_L",
    Modifier.SUPER: "Super_L",
}
_CORE_KEYBOARD = 0x100
# The second keysyms of Latin letters, which are sent only while an input method composes.
_PAST_INPUT_METHOD = range(0x1000020, 0x1000100)
# Nothing tells when an input method has returned a key.
_INPUT_METHOD_SECONDS = 0.06


def check_keys(chords: Sequence[Chord]) -> None:
    errors.check_names(chords, keysym)


class Keyboard:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._journal = x.journal("KEYBOARD")
        self._xkb = x.extension(xkb)
        self._xkb.UseExtension(1, 0).reply()
        self._strokes: dict[int, list[Stroke]] = {}
        self._spare: list[int] = []
        self._borrowed: dict[int, Stroke] = {}
        # The spare keycodes are one set for the whole server, so one device at a time may borrow them.
        self._lending = asyncio.Lock()
        self.borrower: object = None
        self.group = 0
        # A change to the layout reaches only the keyboards that are attached, and XTEST's is not while keys are held
        # back. Its first key would then bring its own, unchanged layout back.
        self.with_xtest_attached: Callable[[], AbstractContextManager[None]] = nullcontext

    def recover(self) -> None:
        """Undo a killed host's changes. Release its keys first, as they may be on borrowed keycodes."""
        self.restore_caps_lock()
        self._clear()

    @property
    def caps_lock_suspended(self) -> bool:
        return bool(self._journal.get("locks"))

    def suspend_caps_lock(self) -> None:
        if self._xkb.GetState(_CORE_KEYBOARD).reply().lockedMods & _LOCK:
            self._journal.update({"locks": [_LOCK]})
            self._xkb.LatchLockState(_CORE_KEYBOARD, _LOCK, 0, False, 0, 0, False, 0)

    def restore_caps_lock(self) -> None:
        if self.caps_lock_suspended:
            self._xkb.LatchLockState(_CORE_KEYBOARD, _LOCK, _LOCK, False, 0, 0, False, 0)
            self._journal.update({"locks": []})

    def refresh(self) -> None:
        """Read the layout anew: the person may have switched it, and each keyboard may have its own."""
        self.group = self._xkb.GetState(_CORE_KEYBOARD).reply().group
        strokes, spare = read_layout(self._x, self.group)
        if not self._borrowed:
            self._strokes, self._spare = strokes, spare

    def _ways(self, symbol: int) -> list[Stroke]:
        if not self._strokes:
            self.refresh()
        return self._strokes.get(symbol, [])

    def modifier(self, modifier: Modifier) -> int:
        if not (ways := self._ways(keysym(MODIFIER_KEYS[modifier]))):
            raise failed(f"the layout has no {modifier} key", "Reach it through a menu.")
        return min(ways, key=lambda way: way.mask).keycode

    def keycodes(self, key: str) -> set[int]:
        return {way.keycode for way in self._ways(keysym(key))}

    def keycodes_of(self, held: Held) -> set[int]:
        return set().union(*map(self.keycodes, [*held.keys, *(MODIFIER_KEYS[each] for each in held.modifiers)]))

    def stroke(self, key: str) -> Stroke | None:
        return self._own(symbol := keysym(key)) or self._borrowed.get(symbol)

    def _own(self, symbol: int) -> Stroke | None:
        # Levels past Shift need a key that toolkits may take for a shortcut's Alt, so those are borrowed instead.
        return next((way for way in self._ways(symbol) if way.mask in (0, SHIFT)), None)

    async def prepare(self, keys: Sequence[str], borrower: object, barrier: Barrier) -> int:
        """Give a `stroke` to as many of the first keys as one layout can hold, and return how many that is."""
        symbols = [keysym(key) for key in keys]
        if 0 in symbols:
            raise invalid(f"{quote(keys[symbols.index(0)])} cannot be typed", "Leave that character out.")
        lacking = list(dict.fromkeys(symbol for symbol in symbols if not self._own(symbol)))
        if lacking:
            if self.borrower is not borrower:
                await self._lending.acquire()
                self.borrower = borrower
            if lacking[0] not in self._borrowed:
                if self._borrowed:
                    await self._until_looked_up(barrier)
                self._borrow(lacking)
                await barrier()
        missing = (n for n, symbol in enumerate(symbols) if symbol in lacking and symbol not in self._borrowed)
        return next(missing, len(symbols))

    def _borrow(self, symbols: list[int]) -> None:
        # Each request stalls the window manager, so the longest runs of keycodes go first.
        keycodes = [code for run in sorted(_runs(self._spare), key=len, reverse=True) for code in run]
        if not keycodes:
            raise failed("the layout lacks a character, and has no unused key to put it on", "Use set-value.")
        pairs = {code: symbols[2 * n : 2 * n + 2] for n, code in enumerate(keycodes) if 2 * n < len(symbols)}
        self._borrowed = {
            symbol: Stroke(code, level * SHIFT) for code, pair in pairs.items() for level, symbol in enumerate(pair)
        }
        self._journal.update({"keycodes": sorted({*self._journal.get("keycodes"), *pairs})})
        self._map({code: [pair[0], pair[-1]] for code, pair in pairs.items()})

    async def give_back(self, borrower: object, barrier: Barrier) -> None:
        if self.borrower is borrower:
            try:
                await self._until_looked_up(barrier)
            finally:
                self.borrower = None
                self._lending.release()
                self._clear()

    async def _until_looked_up(self, barrier: Barrier) -> None:
        """An app looks a key up when it gets to it, not when it was sent, and again once an input method returns it."""
        await barrier()
        if any(symbol in _PAST_INPUT_METHOD for symbol in self._borrowed):
            await asyncio.sleep(_INPUT_METHOD_SECONDS)
            await barrier()

    def _clear(self) -> None:
        self._map({code: [xproto.Atom._None] * 2 for code in self._journal.get("keycodes")})
        self._journal.update({"keycodes": []})
        self._borrowed = {}
        self._x.sync()

    def _map(self, symbols: dict[int, list[int]]) -> None:
        with self.with_xtest_attached():
            for run in _runs(symbols):
                keysyms = [each for code in run for each in symbols[code]]
                self._x.core.ChangeKeyboardMapping(len(run), run[0], 2, keysyms)


def _runs(keycodes: Iterable[int]) -> list[list[int]]:
    grouped = itertools.groupby(enumerate(sorted(keycodes)), lambda pair: pair[1] - pair[0])
    return [[code for _, code in run] for _, run in grouped]
