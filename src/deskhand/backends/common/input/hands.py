"""Turning chords, text and clicks into a platform's single events."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Sequence
from typing import Protocol

from deskhand.backends.common.input import refusals
from deskhand.backends.common.input.held import Held, Pressed
from deskhand.backends.protocols import Activity, Undelivered
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.keys import Button, Chord, Modifier
from deskhand.model.window import Window

# Characters sent before waiting for the app, so that a cancelled call stops soon and no queue overflows.
_BURST = 200
_PATIENCE = 10
_PIECES = re.compile(rf"\r\n|[\r\n\t]|[^\r\n\t]{{1,{_BURST}}}")
_KEYS = {"\r\n": "Return", "\r": "Return", "\n": "Return", "\t": "Tab"}


class Device(Protocol):
    """Single events. `held` already includes a press when it is sent, and still includes a release.

    A method may raise `Undelivered` only while the device has sent no press.
    """

    async def move(self, point: Point, held: Held) -> None: ...

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        """`clicks` counts the presses in a row on one spot: 2 in the second half of a double click."""

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        """In notches. Positive is right and down."""

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None: ...

    async def key(self, key: str, down: bool, held: Held) -> None:
        """`key` is one character, or a name from `model.keys`."""

    async def text(self, text: str) -> None:
        """Any characters but line ends and tabs."""


async def let_go(device: Device, held: Held, buttons_at: Point | None) -> None:
    """Release the keys, and the buttons too if there is a point for them."""
    for key in held.keys[::-1]:
        await device.key(key, False, held)
        held.note(key, False)
    for button in held.buttons[::-1]:
        if buttons_at:
            await device.button(buttons_at, button, False, 1, held)
            held.note(button, False)
    for modifier in held.modifiers[::-1]:
        await device.modifier(modifier, False, held)
        held.note(modifier, False)


class DeviceHands:
    def __init__(self, window: Window, device: Device, held: Held, activity: Activity, point: Point) -> None:
        self.window = window
        self.device = device
        self.held = held
        self.point = point
        self.written = 0
        self.pressed_any = False
        self._activity = activity
        self._clicks: tuple[Point, Button, int] | None = None

    async def before_keys(self) -> None:
        """Raise if keys would no longer reach the window."""

    async def move(self, point: Point) -> None:
        self.point = point
        await self.device.move(point, self.held)

    async def button(self, button: Button, down: bool) -> None:
        clicks = self._clicks[2] if self._clicks and self._clicks[:2] == (self.point, button) else 0
        self._clicks = self.point, button, max(1, clicks + down)
        async with self._pressing(button, down):
            await self.device.button(self.point, button, down, self._clicks[2], self.held)

    async def wheel(self, dx: int, dy: int) -> None:
        await self.device.wheel(self.point, dx, dy, self.held)
        self.pressed_any = True

    async def key(self, chord: Chord, down: bool) -> None:
        if down:
            await self.before_keys()
            await self._modify(chord.modifiers, True)
        if chord.key:
            async with self._pressing(chord.key, down):
                await self.device.key(chord.key, down, self.held)
        if not down:
            await self._modify(chord.modifiers[::-1], False)

    async def _modify(self, modifiers: Sequence[Modifier], down: bool) -> None:
        for modifier in modifiers:
            async with self._pressing(modifier, down):
                await self.device.modifier(modifier, down, self.held)

    @contextlib.asynccontextmanager
    async def _pressing(self, pressed: Pressed, down: bool) -> AsyncIterator[None]:
        if down:
            self.held.note(pressed, True)
        try:
            yield
        except (Undelivered, DeskhandError):
            self.held.note(pressed, False)
            raise
        self.pressed_any = True
        if not down:
            self.held.note(pressed, False)

    async def write(self, text: str) -> None:
        unread = 0
        for piece in _PIECES.findall(text):
            if unread >= _BURST:
                unread = 0
                await self._barrier()
            if key := _KEYS.get(piece):
                await self.key(Chord(key), True)
                await self.key(Chord(key), False)
            else:
                await self.before_keys()
                await self.device.text(piece)
                self.pressed_any = True
            self.written += len(piece)
            unread += len(piece)

    async def _barrier(self) -> None:
        await asyncio.sleep(0)  # an app that answers at once must not keep a pause from being noticed
        if not await self._activity.catch_up(self.window, _PATIENCE):
            raise refusals.stalled(self.window)
