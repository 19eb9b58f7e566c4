"""The two ways of sending input: to a window where it lies, and for real in a visit to the foreground."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager

from deskhand.backends.common.input import errors
from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.focus_keeper import Visit, find, stack
from deskhand.backends.common.input.hands import Composes, DeviceHands, release_all
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.common.input.watchdog import Watchdog
from deskhand.backends.common.interrupting import until_stopped
from deskhand.backends.protocols import Activity, Hands, Rest, Undelivered
from deskhand.model import Button, Chord, Code, DeskhandError, Point, Window, failed, timed_out

_ACTIVATE_SECONDS = 3
# A key that closes a dialog leaves no window with the focus for a moment.
_REFOCUS_SECONDS = 1
# A window may be raised a moment after it got the focus, and the pointer arrives a moment after it was sent.
_ARRIVE_SECONDS = 0.3
_WATCH_SECONDS = 0.02
_WAIT_FOR_PERSON = "Wait for the person, then take a snapshot to see what arrived."

CheckKeys = Callable[[Sequence[Chord]], None]
# Gives the device for one visit to a window, within a timeout. It may raise `Undelivered`.
OpenDevice = Callable[[Window, float], AbstractAsyncContextManager[Device]]
# Where on the screen a point of a window with no known place is, given whether a button is down. Or `Undelivered`.
Locate = Callable[[Window, Point, bool], Awaitable[Point]]


class BackgroundInput:
    def __init__(
        self,
        activity: Activity,
        open_device: OpenDevice,
        check_keys: CheckKeys,
        journal: Journal | None = None,
        composes: Composes | None = None,
    ) -> None:
        self._composes = composes
        self._activity = activity
        self._open_device = open_device
        self.check_keys = check_keys
        self._journal = journal or Journal()
        # By process, since a button that went down in one window stays down in the app's others.
        self._held: dict[int, tuple[Window, Held]] = {}

    def _held_in(self, window: Window) -> Held:
        earlier, held = self._held.get(window.pid, (window, None))
        if not held or (earlier.id != window.id and not held.any()):
            held = Held(self._journal, f"{window.id} ")
            self._held[window.pid] = window, held
        return held

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        async with self._open_device(window, seconds) as device:
            hands = DeviceHands(window, device, self._held_in(window), self._activity, self._composes)
            try:
                yield hands
            finally:
                await hands.finish()

    async def release(self) -> None:
        for pid, (window, held) in list(self._held.items()):
            if held.any():
                del self._held[pid]
                with contextlib.suppress(Undelivered, DeskhandError):  # the window has gone
                    async with self._open_device(window, 0) as device:
                        await release_all(device, held, held.point or window.bounds.center)

    async def recover(self, windows: Sequence[Window]) -> None:
        """Release what a killed host left down in these windows."""
        for window in windows:
            self._held_in(window)
        await self.release()
        self._journal.clear()

    async def close(self) -> None:
        await self.release()


class ForegroundInput:
    """Call `release` once it is made, to undo what a killed host left down."""

    def __init__(
        self,
        seat: BaseSeat,
        activity: Activity,
        device: Device,
        check_keys: CheckKeys,
        composes: Composes | None = None,
        watchdog: Watchdog | None = None,
        locate: Locate | None = None,
    ) -> None:
        self._locate = locate
        self._watchdog = watchdog
        self._composes = composes
        self._seat = seat
        self._activity = activity
        self._device = device
        self.check_keys = check_keys
        self._lock = asyncio.Lock()
        seat.release = self.release

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[Hands]:
        async with self._lock:
            await self._device.begin(window)
            if self._watchdog:
                self._watchdog.start()
            if not await self._seat.wait_for_rest(Rest.FULL, seconds):
                why = "this needs the foreground, and the person did not pause; nothing was sent"
                raise timed_out(why, "Wait for the person, or give a longer --timeout.")
            visit = await self._seat.begin_visit(window)
            visit.sending = True
            try:
                await self._enter(window)
                if await self._seat.person_is_back(visit):
                    raise _taken_over()
                hands = _RealHands(
                    window, self._device, self._activity, self._composes, self._seat, visit, self._locate
                )
                with self._seat.watching_person():
                    try:
                        async with until_stopped(hands.taken_over, _WATCH_SECONDS):
                            yield hands
                    finally:
                        await hands.finish()
                        await self._activity.catch_up(window, seconds)
            finally:
                visit.sending = False

    async def _enter(self, window: Window) -> None:
        seat = self._seat

        def has_focus(windows: list[Window]) -> bool:
            focused = any(each.id == window.id and each.focused and not each.minimized for each in windows)
            return focused or seat.menu_has_input(windows, window.pid)

        if not seat.menu_has_input(await seat.windows(), window.pid):
            # Another app's menu would take the keys, and a click would only close it.
            for pid in seat.left_menus():
                with seat.own_input():
                    await seat.close_menus(pid)
        windows = await seat.windows()
        # An open menu has the keyboard and the pointer already, and activating would close it.
        if not seat.menu_has_input(windows, window.pid) and not (
            has_focus(windows) and find(stack(windows)[:1], window)
        ):
            try:
                await seat.activate(window)
            except DeskhandError as error:
                if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                    raise
                if not has_focus(windows):
                    raise Undelivered(f"the window lacks the focus, and {error.message}") from None
            if not await seat.wait_for_windows("the window to get the focus", has_focus, _ACTIVATE_SECONDS):
                raise Undelivered("the system did not give the window the focus")
            await seat.check_keepers()
        # The app must learn that it has the focus, and on Wayland that there are new devices.
        await self._activity.catch_up(window, _ACTIVATE_SECONDS)

    async def release(self) -> None:
        seat = self._seat
        if seat.held.any():
            with seat.own_input(), contextlib.suppress(DeskhandError):  # the screen is locked, or has gone
                await release_all(self._device, seat.held, seat.pointer_now() or Point(0, 0))
                seat.pointer_now()  # a round trip, after which the idle clock has counted the releases

    async def close(self) -> None:
        await self.release()
        if self._watchdog:
            await self._watchdog.close()


def _taken_over() -> DeskhandError:
    why = "the person used the keyboard or the pointer, which ends a visit to the foreground"
    return DeskhandError(Code.PAUSED, why, _WAIT_FOR_PERSON)


class _RealHands(DeviceHands):
    advice = "Take a snapshot to see what arrived, and try again."

    def __init__(
        self,
        window: Window,
        device: Device,
        activity: Activity,
        composes: Composes | None,
        seat: BaseSeat,
        visit: Visit,
        locate: Locate | None,
    ) -> None:
        super().__init__(window, device, seat.held, activity, composes)
        self.held.point = seat.pointer_now() or visit.moved_to
        self._seat = seat
        self._visit = visit
        self._locate = locate
        self._began = time.monotonic()
        # Where the last click was, if outside the window.
        self._clicked_outside: Point | None = None

    async def taken_over(self) -> DeskhandError | None:
        if not await self._seat.person_acted(self._began):
            return None
        self._seat.note_person()
        return _taken_over()

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        with self._seat.own_input(), super().sending():
            yield

    async def before_keys(self) -> None:
        seat, pid = self._seat, self.window.pid

        async def has_keyboard() -> bool:
            windows = await seat.windows()
            # Windows whose process is not known may be of any app, and a portal's may ask the person for consent.
            any_will_do = pid and not self.window.opener
            own = [each for each in windows if each.pid == pid and (any_will_do or each.id == self.window.id)]
            is_active = any(each.focused for each in own) or seat.menu_has_input(windows, pid)
            return is_active and not await seat.keys_are_diverted(pid)

        if error := await self.taken_over():
            raise error
        # The key before may have been the system's, such as alt+Tab, and have led to another app.
        if not await seat.wait("the focus to return to the app", has_keyboard, _REFOCUS_SECONDS):
            why = "the focus went to another app, so the rest was not typed"
            raise failed(why, _WAIT_FOR_PERSON)

    async def button(self, button: Button, down: bool) -> None:
        """A click may close a menu that reaches past its window, and the next would go to whatever lay under it."""
        seat, point = self._seat, self.held.point
        if down and point and self.window.placed:
            if point == self._clicked_outside:
                await self.catch_up()
                if not await seat.reaches(self.window, point):
                    why = "the first click closed the menu, and another window lies there"
                    raise errors.cannot_go_on(why, "Take a snapshot. One click is enough in a menu.", pressed_any=True)
            self._clicked_outside = None if self.window.bounds.holds(point) else point
        await super().button(button, down)

    async def move(self, point: Point) -> None:
        seat, window, dragging = self._seat, self.window, self.held.buttons
        if not window.placed:
            try:
                if not self._locate:
                    raise Undelivered("this desktop does not say where the window is")
                self._visit.moved_to = point = await self._locate(window, point, bool(dragging))
            except Undelivered as why:
                raise errors.cannot_go_on(str(why), "Use keys.", pressed_any=self.pressed_any) from None
            await super().move(point)
            return

        async def arrived() -> bool:
            return seat.pointer_now() in (point, None)

        if not dragging and not await seat.wait("the window", lambda: seat.reaches(window, point), _ARRIVE_SECONDS):
            raise errors.out_of_reach(pressed_any=self.pressed_any)
        self._visit.moved_to = point
        await super().move(point)
        if not await seat.wait("the pointer", arrived, _ARRIVE_SECONDS) and (now := seat.pointer_now()):
            # At some scales the pointer lands on a neighbouring point.
            if max(abs(now.x - point.x), abs(now.y - point.y)) <= 1:
                self._visit.moved_to = now
            elif not dragging:
                raise errors.out_of_reach(pressed_any=self.pressed_any)
