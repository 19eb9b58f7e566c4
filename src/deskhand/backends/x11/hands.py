"""What the two routes share: turning chords, text and notches into single presses."""

import asyncio
import time
from abc import ABC, abstractmethod
from typing import ClassVar

from deskhand.backends.common.input import refusals
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.xkb import Stroke
from deskhand.model.geometry import Point
from deskhand.model.keys import Button, Chord, Modifier
from deskhand.model.window import Window

_BUTTONS = {Button.LEFT: 1, Button.MIDDLE: 2, Button.RIGHT: 3, Button.BACK: 8, Button.FORWARD: 9}
_UP, _DOWN, _LEFT, _RIGHT = 4, 5, 6, 7
# Keys sent before waiting for the app, so that a cancelled call stops soon and no queue overflows.
# A browser on a busy machine needs a twentieth of a second for each, and must be through them within the patience.
_BURST = 40
_PATIENCE = 10
# Two commands that click one spot are two clicks, so the second waits this long.
_DOUBLE_CLICK_SECONDS = 0.52


class X11Hands(ABC):
    _last_click: ClassVar[tuple[object, str, Point | None, float] | None] = None
    between_clicks_seconds: ClassVar[float] = 0

    def __init__(self, window: Window, keyboard: Keyboard, activity: X11Activity) -> None:
        self.window = window
        self.keyboard = keyboard
        self.written = 0
        self._activity = activity
        self.point: Point | None = None
        self._visit = object()
        self._layout_read = False
        self._down: list[Chord] = []

    @abstractmethod
    async def move(self, point: Point) -> None: ...

    @abstractmethod
    def click(self, button: int, down: bool) -> None: ...

    @abstractmethod
    def modify(self, modifier: Stroke, down: bool, *, alone: bool) -> None:
        """Press or release a modifier. It is `alone` when it is not part of a chord with another key."""

    @abstractmethod
    def strike(self, stroke: Stroke, down: bool) -> None: ...

    def ready_keys(self) -> None:
        self.keyboard.refresh()

    async def barrier(self) -> None:
        if not await self._activity.catch_up(self.window, _PATIENCE):
            raise refusals.stalled(self.window)

    async def button(self, button: Button, down: bool) -> None:
        earlier = X11Hands._last_click
        if down and earlier and earlier[1:3] == (self.window.id, self.point):
            gap = self.between_clicks_seconds if earlier[0] is self._visit else _DOUBLE_CLICK_SECONDS
            if gap:
                await asyncio.sleep(earlier[3] + gap - time.monotonic())
        self.click(_BUTTONS[button], down)
        X11Hands._last_click = self._visit, self.window.id, self.point, time.monotonic()

    async def wheel(self, dx: int, dy: int) -> None:
        for button, notches in ((_DOWN if dy > 0 else _UP, abs(dy)), (_RIGHT if dx > 0 else _LEFT, abs(dx))):
            for _ in range(notches):
                self.click(button, True)
                self.click(button, False)

    async def key(self, chord: Chord, down: bool) -> None:
        self._read_layout()
        modifiers = [self.keyboard.modifier(modifier) for modifier in chord.modifiers]
        strokes = await self.keyboard.strokes([chord.key], self, self.barrier) if chord.key else []
        if strokes and Modifier.SHIFT in chord.modifiers:
            strokes = [strokes[0]._replace(mask=0)]
        if down:
            self._down.append(chord)
            for modifier in modifiers:
                self.modify(modifier, True, alone=not strokes)
        for stroke in strokes:
            self.strike(stroke, down)
        if not down:
            self._down.remove(chord)
            for modifier in reversed(modifiers):
                self.modify(modifier, False, alone=not strokes)

    async def write(self, text: str) -> None:
        self._read_layout()
        while text:
            strokes = await self.keyboard.strokes(text[:_BURST], self, self.barrier)
            for stroke in strokes:
                self.strike(stroke, True)
                self.strike(stroke, False)
            self.written += len(strokes)
            if text := text[len(strokes) :]:
                await asyncio.sleep(0)  # an app that answers at once must not keep a pause from being noticed
                await self.barrier()

    async def finish(self) -> None:
        try:
            for chord in reversed(self._down.copy()):
                await self.key(chord, False)
        finally:
            await self.keyboard.give_back(self, self._settle)

    async def _settle(self) -> None:
        await self._activity.catch_up(self.window, _PATIENCE)

    def _read_layout(self) -> None:
        if not self._layout_read:
            self._layout_read = True
            self.ready_keys()
