"""The real keyboard and pointer through XTEST, and what that shares with sent events."""

import functools
from abc import abstractmethod
from collections.abc import Sequence

from xcffib import xtest

from deskhand.backends.common.input.device import Barrier, Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.linux.pacing import Pacer
from deskhand.backends.protocols import Undelivered
from deskhand.backends.x11.activity import wait_for_input_method
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.key_hold import KeyHold
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.raw_input import RawInput
from deskhand.backends.x11.xkb import Stroke
from deskhand.model import Button, Modifier, Point, Window

KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION = range(2, 7)
BUTTONS = {Button.LEFT: 1, Button.MIDDLE: 2, Button.RIGHT: 3, Button.BACK: 8, Button.FORWARD: 9}
_UP, _DOWN, _LEFT, _RIGHT = 4, 5, 6, 7
_RELATIVE = 1
_GRAB_SECONDS = 5


class X11Device(Device):
    """On X11 the wheel is four more buttons, and a key is a keycode of the current layout."""

    def __init__(self, x: Connection, keyboard: Keyboard) -> None:
        self._x = x
        self._keyboard = keyboard
        self._pid = 0
        self._pacer: Pacer | None = None
        self._layout_read = False
        # The layout may change while a key is down, and its release must name the same keycode.
        self._down: dict[str, Stroke | None] = {}

    @abstractmethod
    def _click(self, point: Point, number: int, down: bool, held: Held) -> None: ...

    @abstractmethod
    def _strike(self, stroke: Stroke, down: bool, held: Held) -> None: ...

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        self._click(point, BUTTONS[button], down, held)

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        for number in [_DOWN if dy > 0 else _UP] * abs(dy) + [_RIGHT if dx > 0 else _LEFT] * abs(dx):
            self._click(point, number, True, held)
            self._click(point, number, False, held)

    def _read_layout(self) -> None:
        self._keyboard.refresh()

    async def prepare(self, keys: Sequence[str], barrier: Barrier) -> int:
        if not self._layout_read:
            self._layout_read = True
            self._read_layout()
        return await self._keyboard.prepare(keys, self, barrier)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        self._strike(Stroke(self._keyboard.modifier(modifier)), down, held)

    async def key(self, key: str, down: bool, held: Held) -> None:
        if down:
            self._down[key] = self._keyboard.stroke(key)
        if stroke := self._down[key] if down else self._down.pop(key, None) or self._keyboard.stroke(key):
            self._strike(stroke._replace(mask=0) if Modifier.SHIFT in held else stroke, down, held)

    async def drain(self, seconds: float) -> None:
        if self._keyboard.borrower is self:
            await wait_for_input_method(self._x, self._pid)

    async def pace(self, seconds: float) -> None:
        self._pacer = self._pacer or Pacer(self._pid)
        await self._pacer.wait(seconds)

    async def finish(self, held: Held, barrier: Barrier) -> None:
        await self._keyboard.give_back(self, barrier)


class XTestDevice(X11Device):
    # The server stamps these, and some toolkits take two presses in one millisecond for copies of one.
    double_click_gap = 0.01

    def __init__(self, x: Connection, keyboard: Keyboard, raw_input: RawInput, hold: KeyHold) -> None:
        super().__init__(x, keyboard)
        self._raw_input = raw_input
        self._hold = hold
        self._xtest = x.extension(xtest)
        self._clicked = False

    async def begin(self, window: Window) -> None:
        if not self._xtest:
            raise Undelivered("the X server has no XTEST extension")
        self._pid, self._layout_read, self._pacer = window.pid, False, None
        vars(self).pop("_physical", None)

    def _read_layout(self) -> None:
        super()._read_layout()
        self._keyboard.suspend_caps_lock()

    def _fake(self, kind: int, detail: int, x: int = 0, y: int = 0) -> None:
        self._xtest.FakeInput(kind, detail, 0, self._x.root if kind == MOTION else 0, x, y, 0)
        self._x.raw.flush()

    async def move(self, point: Point, held: Held) -> None:
        if not await self._wait_for_grab(held):
            raise Undelivered("another program holds the pointer")
        with self._raw_input.own_motion():
            self._fake(MOTION, 0, *point)

    async def _wait_for_grab(self, held: Held) -> bool:
        """A window manager freezes the pointer from a press until it has dealt with it.

        The server gives a queued click the place to which the pointer has gone since, and a queued move would arrive
        late, like one of the person's.
        """
        if not self._clicked:
            return True
        if held.buttons:  # there is no release to wait for, so a motion of no length stands in
            passed = await self._raw_input.passes(lambda: self._fake(MOTION, _RELATIVE), _GRAB_SECONDS)
        else:
            passed = await self._x.until("the click to pass", lambda: not self._x.buttons_down(), _GRAB_SECONDS)
        self._clicked = False
        return passed

    @functools.cached_property
    def _physical(self) -> dict[int, int]:
        """XTEST presses physical buttons, which a left-handed person has swapped."""
        return {logical: n for n, logical in enumerate(self._x.core.GetPointerMapping().reply().map, 1)}

    def _click(self, point: Point, number: int, down: bool, held: Held) -> None:
        self._clicked = True
        self._press(self._physical.get(number, number), down, key=False)

    def _strike(self, stroke: Stroke, down: bool, held: Held) -> None:
        keycodes = [self._keyboard.modifier(Modifier.SHIFT), stroke.keycode] if stroke.mask else [stroke.keycode]
        with self._hold.letting_through():
            for keycode in keycodes if down else reversed(keycodes):
                self._press(keycode, down, key=True)

    def _press(self, detail: int, down: bool, *, key: bool) -> None:
        if down:
            self._raw_input.own_press(detail, key=key)
        self._fake((KEY_PRESS if key else BUTTON_PRESS) + (not down), detail)

    async def text(self, text: str, held: Held) -> None:
        for character in text:
            held.note(character, True)  # a key that a killed host left down would repeat for ever
            await self.key(character, True, held)
            await self.key(character, False, held)
            held.note(character, False)

    async def finish(self, held: Held, barrier: Barrier) -> None:
        try:
            await super().finish(held, barrier)
            if not held.buttons:  # or else the pointer stays where it is
                await self._wait_for_grab(held)
            if self._keyboard.caps_lock_suspended:
                await barrier()
        finally:
            self._keyboard.restore_caps_lock()
