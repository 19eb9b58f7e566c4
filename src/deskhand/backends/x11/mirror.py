"""A whole X screen for a person on another: its pixels as they change, and their keys and pointer."""

import asyncio
import functools
from collections.abc import AsyncIterator, Mapping

from xcffib import XcffibException, damage, xproto, xtest

from deskhand.backends.common.input.held import Held
from deskhand.backends.x11.connection import Connection, data
from deskhand.backends.x11.devices import BUTTON_PRESS, BUTTONS, KEY_PRESS, MOTION
from deskhand.backends.x11.keyboard import SHIFT, Keyboard
from deskhand.model import DeskhandError, Modifier, Point, Rect

_BUTTONS_BY_NUMBER = {number: button for button, number in BUTTONS.items()}
_FRAME_SECONDS = 1 / 30
# A connection that is lost announces nothing.
_ALIVE_SECONDS = 0.5
# An app looks a key up when it gets to it, so the layout must stand for a moment on either side of a change.
_LAYOUT_SECONDS = 0.05


class Mirror:
    def __init__(self, environment: Mapping[str, str]) -> None:
        x = self._x = Connection(environment)
        self._whole = Rect(0, 0, x.screen.width_in_pixels, x.screen.height_in_pixels)
        self._damage, self._xtest = x.extension(damage, 1, 1), x.extension(xtest)
        self._watch = x.raw.generate_id()
        self._damage.Create(self._watch, x.root, damage.ReportLevel.BoundingBox)
        self._dirty = [self._whole]
        self._drawn = asyncio.Event()
        self._input: tuple[Held, Keyboard] | None = None
        x.listeners.append(self._on_event)

    def _on_event(self, event: object) -> None:
        if isinstance(event, damage.NotifyEvent):
            self._dirty.append(Rect(event.area.x, event.area.y, event.area.width, event.area.height))
            self._drawn.set()

    async def changes(self) -> AsyncIterator[tuple[Rect, bytes]]:
        """The whole screen, then each part that is drawn, as BGRX. Ends when the X server does."""
        x = self._x
        try:
            while not x.lost:
                if self._dirty:
                    self._damage.Subtract(self._watch, 0, 0)
                    x.sync()
                    parts, self._dirty = self._dirty, []
                    self._drawn.clear()
                    if area := functools.reduce(Rect.union, parts).overlap(self._whole):
                        pixels = data(x.core.GetImage(xproto.ImageFormat.ZPixmap, x.root, *area, 0xFFFFFFFF))
                        yield area, pixels
                    await asyncio.sleep(_FRAME_SECONDS)
                    x.pump()
                try:
                    await asyncio.wait_for(self._drawn.wait(), _ALIVE_SECONDS)
                except TimeoutError:
                    x.pump()
        except (XcffibException, DeskhandError):
            return

    def _open_input(self) -> tuple[Held, Keyboard]:
        """Made only once the agent is held off, as this clears the keys that its host has borrowed."""
        if not self._input:
            keyboard = Keyboard(self._x)
            keyboard.recover()
            self._input = Held(self._x.journal("HELD")), keyboard
        return self._input

    def _fake(self, press: int, detail: int, down: bool) -> None:
        self._xtest.FakeInput(press + (not down), detail, 0, 0, 0, 0, 0)
        self._x.flush_soon()

    async def move(self, point: Point) -> None:
        self._xtest.FakeInput(MOTION, 0, 0, self._x.root, *point, 0)
        self._x.raw.flush()

    async def button(self, number: int, down: bool) -> None:
        """By its X11 number, in which 4 to 7 are the wheel."""
        if button := _BUTTONS_BY_NUMBER.get(number):
            self._open_input()[0].note(button, down)
        self._fake(BUTTON_PRESS, number, down)

    async def hold(self, modifiers: frozenset[Modifier]) -> None:
        held, keyboard = self._open_input()
        for modifier in modifiers.symmetric_difference(held.modifiers):
            held.note(modifier, modifier in modifiers)
            self._fake(KEY_PRESS, keyboard.modifier(modifier), modifier in modifiers)

    async def tap(self, key: str, modifiers: frozenset[Modifier]) -> None:
        """A character or a keysym's name. The two layouts may differ, so Shift is added if this one needs it."""
        keyboard = self._open_input()[1]
        await keyboard.prepare([key], self, self._let_apps_read)
        if stroke := keyboard.stroke(key):
            await self.hold(modifiers | {Modifier.SHIFT} if stroke.mask & SHIFT else modifiers)
            for down in (True, False):
                self._fake(KEY_PRESS, stroke.keycode, down)

    async def _let_apps_read(self) -> None:
        self._x.sync()
        await asyncio.sleep(_LAYOUT_SECONDS)

    async def let_go(self) -> None:
        """Release all that is down, and give the layout back."""
        if self._input:
            held, keyboard = self._input
            await self.hold(frozenset())
            for button in held.buttons.copy():
                await self.button(BUTTONS[button], False)
            await keyboard.give_back(self, self._let_apps_read)
            self._x.sync()
            self._input = None
