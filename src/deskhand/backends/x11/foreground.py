"""Real input through XTEST, in a short visit that waits for the person to pause."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from xcffib import xtest

from deskhand.backends.common.input import refusals
from deskhand.backends.common.interrupting import until_stopped
from deskhand.backends.protocols import Hands, Undelivered
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.hands import X11Hands
from deskhand.backends.x11.journal import Journal
from deskhand.backends.x11.keyboard import LOCK, Keyboard
from deskhand.backends.x11.seat import X11Seat
from deskhand.backends.x11.watchfulness import Watchfulness
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.backends.x11.xkb import Stroke
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.keys import Chord, Modifier
from deskhand.model.window import Window

_KEY_PRESS, _KEY_RELEASE, _BUTTON_PRESS, _BUTTON_RELEASE, _MOTION = range(2, 7)
_RELATIVE = 1
_ACTIVATE_SECONDS = 2
_HELD_SECONDS = 5
_WATCH_SECONDS = 0.02


class ForegroundInput:
    def __init__(
        self,
        x: Connection,
        windows: X11Windows,
        activity: X11Activity,
        keyboard: Keyboard,
        journal: Journal,
        seat: X11Seat,
    ) -> None:
        self.x = x
        self.windows = windows
        self.journal = journal
        self.seat = seat
        self.watchfulness = Watchfulness(x)
        self._activity = activity
        self._keyboard = keyboard
        self._xtest = x.extension(xtest)
        self._turn = asyncio.Lock()
        self.clicked = False
        self._release("keys", "buttons")

    def check_keys(self, chords: Sequence[Chord]) -> None:
        self._keyboard.check(chords)

    @asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        if not self._xtest:
            raise Undelivered("the X server has no XTEST extension")
        async with self._turn:
            if not await self.seat.wait_for_rest(seconds):
                raise refusals.no_pause()
            await self.seat.begin_visit(window)
            await self._enter(window)
            hands = _RealHands(self, window, self._keyboard, self._activity)
            try:
                with self.watchfulness.watching():
                    async with until_stopped(self.person_took_over, _WATCH_SECONDS):
                        yield hands
            finally:
                try:
                    await hands.finish()
                    if not self.journal.entries("buttons"):  # or else the pointer stays where it is
                        await self.clicks_passed()
                    await self._activity.catch_up(window, seconds)
                finally:
                    self._release("keys")

    async def person_took_over(self) -> DeskhandError | None:
        return refusals.taken_over() if not self.x.lost and self.watchfulness.stirred() else None

    async def clicks_passed(self) -> bool:
        """Wait before moving on: a window manager holds the pointer from a press until it has dealt with it.

        The server gives a held click the place to which the pointer has gone since, and a held move would arrive
        late, like one of the person's.
        """
        if not self.clicked:
            return True
        if self.journal.entries("buttons"):  # there is no release to wait for, so a motion of no length stands in
            passed = await self.watchfulness.passes(lambda: self.fake(_MOTION, _RELATIVE), _HELD_SECONDS)
        else:
            passed = await self.x.until(lambda: not self.seat.buttons_down(), _HELD_SECONDS)
        self.clicked = False
        return passed

    async def _enter(self, window: Window) -> None:
        if self.windows.popups(window.pid):
            return  # an open menu has the keyboard and the pointer already, and would close

        def in_front() -> bool:
            now = self.windows.find(xid(window))
            return bool(now and now.focused and not now.minimized)

        self.windows.ask_to_activate(xid(window))
        if not await self.x.until(in_front, _ACTIVATE_SECONDS):
            raise Undelivered("the window manager did not give the window the focus")
        await self._activity.catch_up(window, _ACTIVATE_SECONDS)

    def fake(self, kind: int, detail: int, point: Point = Point(0, 0)) -> None:  # noqa: B008
        self._xtest.FakeInput(kind, detail, 0, self.x.root if kind == _MOTION else 0, *point, 0)
        self.x.raw.flush()
        self.seat.last_own_input = time.monotonic()

    async def release(self) -> None:
        self._release("keys", "buttons")

    def _release(self, *topics: str) -> None:
        for topic in topics:
            for detail in self.journal.entries(topic):
                self.fake(_KEY_RELEASE if topic == "keys" else _BUTTON_RELEASE, detail)
                self.journal.remove(topic, detail)
        for lock in self.journal.entries("locks"):
            self._keyboard.lock(lock, lock)
            self.journal.remove("locks", lock)
        self.x.sync()

    async def close(self) -> None:
        if not self.x.lost:
            await self.release()


class _RealHands(X11Hands):
    # The server stamps these, and Chromium takes two presses in one millisecond for copies of one.
    between_clicks_seconds = 0.01

    def __init__(self, route: ForegroundInput, window: Window, keyboard: Keyboard, activity: X11Activity) -> None:
        super().__init__(window, keyboard, activity)
        self._route = route
        self._pressed_any = False

    def ready_keys(self) -> None:
        # The server switches to the XTEST keyboard, with that one's layout, at its first key.
        super().ready_keys()
        if self.keyboard.state().lockedMods & LOCK:
            self._route.journal.add("locks", LOCK)
            self.keyboard.lock(LOCK, 0)

    async def barrier(self) -> None:
        await super().barrier()
        if error := await self._route.person_took_over():
            raise error
        self._require_focus()

    async def key(self, chord: Chord, down: bool) -> None:
        # The key before may have been the window manager's, such as alt+Tab, and have led to another app.
        if down and self._pressed_any:
            self._require_focus()
        await super().key(chord, down)

    def _require_focus(self) -> None:
        focused = next((window for window in self._route.windows.now() if window.focused), None)
        if focused and focused.pid != self.window.pid and not self._route.windows.popups(self.window.pid):
            raise refusals.focus_lost()

    async def move(self, point: Point) -> None:
        route, self.point = self._route, point
        if not await route.clicks_passed():
            why, advice = "another program holds the pointer", "Take a snapshot to see what arrived, and try again."
            raise refusals.cannot_go_on(why, advice, pressed_any=self._pressed_any)
        route.seat.moving_pointer(point)
        with route.watchfulness.moving():
            route.fake(_MOTION, 0, point)
        # The window manager may take a moment to raise the window after it has given it the focus.
        if not route.journal.entries("buttons") and not await route.x.until(self._reaches, 0.3):
            raise refusals.out_of_reach(pressed_any=self._pressed_any)

    def _reaches(self) -> bool:
        route = self._route
        pointer = route.x.core.QueryPointer(route.x.root).reply()
        own = [self.window, *route.windows.popups(self.window.pid)]
        arrived = Point(pointer.root_x, pointer.root_y) == route.seat.own_pointer
        return arrived and any(pointer.child in route.windows.ancestry(xid(window)) for window in own)

    @functools.cached_property
    def _physical(self) -> dict[int, int]:
        """XTEST presses physical buttons, which a left-handed person has swapped."""
        return {logical: n for n, logical in enumerate(self._route.x.core.GetPointerMapping().reply().map, 1)}

    def click(self, button: int, down: bool) -> None:
        button = self._physical.get(button, button)
        self._route.clicked = True
        self._press("buttons", _BUTTON_PRESS if down else _BUTTON_RELEASE, button, down)

    def modify(self, modifier: Stroke, down: bool, *, alone: bool) -> None:
        self._press("keys", _KEY_PRESS if down else _KEY_RELEASE, modifier.keycode, down)

    def strike(self, stroke: Stroke, down: bool) -> None:
        keycodes = [self.keyboard.modifier(Modifier.SHIFT).keycode] * bool(stroke.mask) + [stroke.keycode]
        for keycode in keycodes if down else reversed(keycodes):
            self._press("keys", _KEY_PRESS if down else _KEY_RELEASE, keycode, down)

    def _press(self, topic: str, kind: int, detail: int, down: bool) -> None:
        self._pressed_any = True
        if down:
            self._route.journal.add(topic, detail)
            self._route.watchfulness.pressing(detail, key=topic == "keys")
        self._route.fake(kind, detail)
        if not down:
            self._route.journal.remove(topic, detail)
