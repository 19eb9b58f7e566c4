"""The two ways of sending input: to a window where it lies, and for real in a visit to the foreground."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any

from deskhand.backends.common.input import refusals
from deskhand.backends.common.input.focus_keeper import Visit
from deskhand.backends.common.input.hands import Device, DeviceHands, let_go
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.common.interrupting import until_stopped
from deskhand.backends.common.polling import until
from deskhand.backends.protocols import Activity, Hands, Undelivered
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.keys import Chord
from deskhand.model.window import Window

_ACTIVATE_SECONDS = 2
_RAISE_SECONDS = 0.3
_WATCH_SECONDS = 0.02

CheckKeys = Callable[[Sequence[Chord]], None]


class BackgroundInput:
    """`device_for` gives the events for one visit to one window. It may raise `Undelivered`."""

    def __init__(
        self,
        activity: Activity,
        device_for: Callable[[Window], AbstractAsyncContextManager[Device]],
        check_keys: CheckKeys,
    ) -> None:
        self._activity = activity
        self._device_for = device_for
        self._check_keys = check_keys
        # By window, the last visit that left a button down.
        self._holding: dict[str, DeviceHands] = {}

    def check_keys(self, chords: Sequence[Chord]) -> None:
        self._check_keys(chords)

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        async with self._device_for(window) as device:
            earlier = self._holding.pop(window.id, None)
            held, point = (earlier.held, earlier.point) if earlier else (Held(), window.bounds.center)
            hands = DeviceHands(window, device, held, self._activity, point)
            try:
                yield hands
            finally:
                if held.buttons:
                    self._holding[window.id] = hands
                await let_go(device, held, None)

    async def release(self) -> None:
        while self._holding:
            _, hands = self._holding.popitem()
            with contextlib.suppress(Undelivered, DeskhandError):  # the window has gone
                async with self._device_for(hands.window) as device:
                    await let_go(device, hands.held, hands.point)

    async def close(self) -> None:
        await self.release()


class ForegroundInput:
    """Call `release` once it is made, to undo what a killed host left down. `admit` may refuse a window by raising."""

    def __init__(
        self,
        seat: BaseSeat[Any],
        activity: Activity,
        device: Device,
        check_keys: CheckKeys,
        held: Held,
        admit: Callable[[Window], None] = lambda _: None,
    ) -> None:
        self._seat = seat
        self._activity = activity
        self._device = device
        self._check_keys = check_keys
        self._held = held
        self._admit = admit
        self._turn = asyncio.Lock()

    def check_keys(self, chords: Sequence[Chord]) -> None:
        self._check_keys(chords)

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        self._admit(window)
        async with self._turn:
            if not await self._seat.wait_for_rest(seconds):
                raise refusals.no_pause()
            visit = await self._seat.begin_visit(window)
            hands = _RealHands(window, self._device, self._held, self._activity, self._seat, visit)
            await self._enter(window)
            try:
                async with until_stopped(hands.person_took_over, _WATCH_SECONDS):
                    yield hands
            finally:
                await let_go(self._device, self._held, None)
                await self._activity.catch_up(window, seconds)

    async def _enter(self, window: Window) -> None:
        seat = self._seat

        def in_front() -> bool:
            return bool((now := seat.find(window)) and now.focused and not now.minimized)

        if in_front() or seat.menu_open(window.pid):
            return  # an open menu has the keyboard and the pointer already, and would close
        await seat.ask_to_activate(window)
        if not await until(in_front, _ACTIVATE_SECONDS):
            raise Undelivered("the system did not give the window the focus")
        await self._activity.catch_up(window, _ACTIVATE_SECONDS)

    async def release(self) -> None:
        await let_go(self._device, self._held, self._seat.pointer_now())

    async def close(self) -> None:
        await self.release()


class _RealHands(DeviceHands):
    def __init__(
        self, window: Window, device: Device, held: Held, activity: Activity, seat: BaseSeat[Any], visit: Visit
    ) -> None:
        super().__init__(window, device, held, activity, seat.pointer_now())
        self._seat = seat
        self._visit = visit
        self._began = time.monotonic()

    async def person_took_over(self) -> DeskhandError | None:
        return refusals.taken_over() if time.monotonic() - self._began > self._seat.person_idle() else None

    async def before_keys(self) -> None:
        if error := await self.person_took_over():
            raise error
        # The key before may have been the system's, such as alt+Tab, and have led to another app.
        window = self.window
        focused = next((each for each in self._seat.windows_now() if each.focused), None)
        if focused and focused.pid != window.pid and not self._seat.menu_open(window.pid):
            raise refusals.focus_lost()

    async def move(self, point: Point) -> None:
        seat = self._seat
        if not self.held.buttons and not await until(lambda: seat.reaches(self.window, point), _RAISE_SECONDS):
            raise refusals.out_of_reach(pressed_any=self.pressed_any)
        self._visit.moved_to = point
        await super().move(point)
        # The system moves the pointer a moment later, and at some scales to a neighbouring point.
        if not await until(lambda: seat.pointer_now() == point, _RAISE_SECONDS):
            now = seat.pointer_now()
            if max(abs(now.x - point.x), abs(now.y - point.y)) <= 1:
                self._visit.moved_to = now
