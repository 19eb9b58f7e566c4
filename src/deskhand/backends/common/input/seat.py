"""The keyboard, pointer and focus that deskhand shares with the person: borrowing them, and giving them back.

A visit lasts from the first real input to an app until the person has their focus and pointer back. That is at the end
of the action, or at the person's first input. It spans several actions only while a menu is open or a button is down,
and between the steps of a script on a desktop that nobody attends.
"""

import asyncio
import contextlib
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import ContextVar

from deskhand.backends.common.input.focus_keeper import RESTORE_SECONDS, FocusKeeper, Visit, find, menu_open, stack
from deskhand.backends.common.input.held import Held
from deskhand.backends.protocols import Arrangement, Rest, Windows, need
from deskhand.model import DeskhandError, Point, Window, WindowKind
from deskhand.model.window import related
from deskhand.waiting import retry

# Longer than the gap between two words of someone who is typing.
_MOMENT_SECONDS = 0.5
_POINTER_REST_SECONDS = 1.0
# Someone who writes stops for a second or two to think, and then goes on without looking up.
TYPING_REST_SECONDS = 3.0
# How long a visit waits for a script's next step.
_NEXT_STEP_SECONDS = 1.0
_INTERVAL, _IDLE_INTERVAL = 0.02, 0.2
_IN_SERIES = ContextVar("in a series", default=False)


class BaseSeat(ABC):
    # Seconds between checks while an action runs.
    interval = _INTERVAL
    keeper_class = FocusKeeper
    # Whether `guard_keys` can hold the person's keys back, and pass them on later.
    holds_keys = False

    def __init__(self, windows: Windows, held: Held, *, private: bool = False) -> None:
        self.held = held
        self.keepers: list[FocusKeeper] = []
        self.visit: Visit | None = None
        self.last_own_input = -math.inf
        # Releases the keys and buttons that the foreground route holds down.
        self.release: Callable[[], Awaitable[None]] | None = None
        # When the person last did anything, and last typed. These are kept since our own input hides theirs.
        self._last_input = self._last_key = -math.inf
        self._own_inputs = 0
        self._private = private
        self._manager = windows
        self._monitor: asyncio.Task[None] | None = None
        self._wake = asyncio.Event()
        self._leaving = asyncio.Lock()

    @abstractmethod
    def pointer_now(self) -> Point | None:
        """None if that is too costly to ask often. Override `locate_pointer` then."""

    @abstractmethod
    async def warp(self, point: Point) -> None: ...

    @abstractmethod
    async def raise_window(self, window: Window) -> None:
        """Without giving it the focus."""

    @abstractmethod
    async def person_idle(self) -> float:
        """Seconds since the person's last input, not counting ours. 0 while they hold a key or a button."""

    async def idle_times(self) -> tuple[float, float]:
        """`person_idle`, and the same for the keyboard alone. Override this if the platform tells them apart."""
        idle = await self.person_idle()
        return idle, idle

    async def composing(self) -> bool:
        """Whether an input method may hold a half-typed word, which it drops when the focus moves."""
        return False

    async def typed_in_focused_window(self) -> bool:
        return False

    async def person_chose(self, window: Window, *, is_new: bool) -> bool:
        """Whether a window that is acted on has just got the focus from the person, and did not take it."""
        return False

    async def guard_keys(self) -> None:  # noqa: B027
        """Keep the person's keys from the apps that are acted on. Called often, and at each change."""

    async def close_menus(self, pid: int) -> None:  # noqa: B027
        """For a platform on which an open menu keeps the keyboard though the focus moves."""

    def left_menus(self) -> set[int]:
        """The processes in which an action has left a menu open that takes every real click, wherever it lands."""
        return set()

    @property
    def has_work(self) -> bool:
        """Whether the monitor must go on."""
        return bool(self.keepers or self.visit)

    @property
    def is_urgent(self) -> bool:
        """Whether `guard_keys` must be called often, though no action is being watched."""
        return False

    async def windows(self) -> list[Window]:
        """Front first, pop-ups included. It is called often, so it must not wait for an app. Titles may be missing."""
        return await self._manager.windows()

    async def activate(self, window: Window) -> None:
        await self._manager.activate(window)

    async def minimize(self, window: Window) -> None:
        await self._manager.arrange(window, Arrangement.MINIMIZE)

    async def locate_pointer(self) -> Point | None:
        return self.pointer_now()

    async def clipboard_count(self) -> int:
        """A number that changes whenever the clipboard does."""
        return 0

    def menu_has_input(self, windows: list[Window], pid: int) -> bool:
        """Whether an open menu gets the keys, whichever window has the focus. Only X11's grab makes that so of all."""
        return menu_open(windows, pid)

    async def keys_are_diverted(self, pid: int) -> bool:
        """Whether something else would get the keys, though a window of this app has the focus."""
        return False

    async def reaches(self, window: Window, point: Point) -> bool:
        """Whether a real click at a point would go to a window, or to a menu of its app."""
        top = await self.window_at(point)
        return bool(top and (top.id == window.id or (top.kind is WindowKind.POPUP and top.pid == window.pid)))

    async def window_at(self, point: Point) -> Window | None:
        return next((each for each in await self.windows() if not each.minimized and each.bounds.holds(point)), None)

    def watching_person(self) -> contextlib.AbstractContextManager[None]:
        """Surrounds the time in which `person_acted` is asked."""
        return contextlib.nullcontext()

    async def person_acted(self, since: float) -> bool:
        return time.monotonic() - since > await self.person_idle()

    @property
    def is_sending(self) -> bool:
        return self._own_inputs > 0

    @contextlib.contextmanager
    def own_input(self) -> Iterator[None]:
        self._own_inputs += 1
        try:
            yield
        finally:
            self._own_inputs -= 1
            self.last_own_input = time.monotonic()

    def unless_ours(self, idle: float, lag: float) -> float:
        """For an idle clock that our own input resets too, up to `lag` seconds after it was sent."""
        return math.inf if self.is_sending or time.monotonic() - idle <= self.last_own_input + lag else idle

    async def _read_clocks(self) -> None:
        anything, keys = await self.idle_times()
        now = time.monotonic()
        self._last_input, self._last_key = max(self._last_input, now - anything), max(self._last_key, now - keys)

    def note_person(self, *, typed: bool = False) -> None:
        """They have just done something that the idle clock will not show."""
        self._last_input = time.monotonic()
        self._last_key = self._last_input if typed else self._last_key

    async def last_key(self) -> float:
        await self._read_clocks()
        return self._last_key

    async def is_attended(self) -> bool:
        if self._private and self._last_input == -math.inf:
            await self._read_clocks()
        return not self._private or self._last_input > -math.inf

    async def person_is_back(self, visit: Visit) -> bool:
        await self._read_clocks()
        return self._last_input > visit.began

    async def wait(self, what: str, probe: Callable[[], Awaitable[bool]], seconds: float) -> bool:
        """The call's deadline does not cut this short, as the system needs its time."""
        async for _ in retry(what, 0, at_least=seconds, interval=self.interval / 2):
            if await probe():
                return True
        return False

    async def wait_for_windows(self, what: str, holds: Callable[[list[Window]], bool], seconds: float) -> bool:
        async def probe() -> bool:
            return holds(await self.windows())

        return await self.wait(what, probe, seconds)

    async def wait_for_rest(self, rest: Rest, seconds: float) -> bool:
        async def rests() -> bool:
            await self._read_clocks()
            idle, since_key = (time.monotonic() - last for last in (self._last_input, self._last_key))
            if rest is Rest.MOMENT:
                return idle >= _MOMENT_SECONDS
            if rest is Rest.TYPING:
                return since_key >= TYPING_REST_SECONDS
            # A key that comes while a menu is open for a moment is only late, if it can be held back.
            keys_are_safe = since_key >= TYPING_REST_SECONDS or (rest is Rest.MENU and self.holds_keys)
            return idle >= _POINTER_REST_SECONDS and keys_are_safe and not await self.composing()

        return await self.wait("the person to pause", rests, seconds)

    async def pointer(self) -> Point:
        return need(await self.locate_pointer(), "the pointer's position")

    async def protect(self, window: Window | None) -> FocusKeeper:
        windows = await self.windows()
        keeper = self.keeper_class(self, window, windows, await self.clipboard_count())
        self.keepers = [*(each for each in self.keepers if each.acting), keeper]
        self._start_monitor()
        await keeper.check(windows)  # a menu that is open now may be closed by the action
        await self.guard_keys()
        return keeper

    async def check_keepers(self) -> None:
        windows = await self.windows()
        for keeper in self.keepers:
            await keeper.check(windows)

    def _start_monitor(self) -> None:
        self._wake.set()
        if not self._monitor or self._monitor.done():
            self._monitor = asyncio.create_task(self._run_monitor())

    async def _run_monitor(self) -> None:
        while self.has_work:
            if any(each.guarding for each in self.keepers) or self.visit or self.is_urgent:
                await asyncio.sleep(self.interval if any(each.acting for each in self.keepers) else _INTERVAL)
            else:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), _IDLE_INTERVAL)
            self._wake.clear()
            self.keepers = [each for each in self.keepers if each.guarding or each.late_until > time.monotonic()]
            with contextlib.suppress(DeskhandError):  # a window that has gone, or an app that does not answer
                await self.check_keepers()
                await self._end_visit_if_over()
            with contextlib.suppress(DeskhandError):
                await self.guard_keys()

    async def _end_visit_if_over(self) -> None:
        def in_use(visit: Visit) -> bool:
            return any(each.acting and visit.window.pid in each.pids for each in self.keepers)

        if not (visit := self.visit) or visit.sending:
            return
        if await self.person_is_back(visit):
            if not visit.sending:
                await self.yield_to_person()
        elif not in_use(visit):
            over = visit.displaced or (time.monotonic() > visit.next_step_by and not await self._must_stay(visit))
            if over and visit is self.visit and not in_use(visit):  # an action may have begun meanwhile
                await self._end_visit()

    async def yield_to_person(self) -> None:
        """End the visit, though that spoils a drag or closes a menu."""
        if visit := self.visit:
            with contextlib.suppress(DeskhandError):
                if self.release:
                    await self.release()
                await self.close_menus(visit.window.pid)
            await self._end_visit()

    async def _must_stay(self, visit: Visit) -> bool:
        return bool(self.held.buttons) or menu_open(await self.windows(), visit.window.pid)

    @contextlib.asynccontextmanager
    async def series(self) -> AsyncIterator[None]:
        token = _IN_SERIES.set(True)
        try:
            yield
        finally:
            _IN_SERIES.reset(token)
            if self.visit:
                self.visit.next_step_by = 0
                await self._end_visit_if_over()

    async def begin_visit(self, window: Window) -> Visit:
        async for _ in retry("another app's visit to end", at_least=math.inf, interval=_INTERVAL):
            if self.visit and self.visit.window.pid != window.pid:
                self.visit.displaced = True
                self._wake.set()
            elif not self._leaving.locked():
                break
        visit = self.visit = self.visit or Visit(window, stack(await self.windows()), await self.locate_pointer())
        for keeper in self.keepers:
            keeper.visited |= window.pid in keeper.pids
        self._start_monitor()
        await self.guard_keys()
        return visit

    async def after_action(self, keeper: FocusKeeper) -> None:
        """End the action's visit, unless more is to come."""
        if not (visit := self.visit):
            return
        await keeper.check(await self.windows())
        if keeper.visited and _IN_SERIES.get() and not await self.is_attended():
            visit.next_step_by = time.monotonic() + _NEXT_STEP_SECONDS
        elif visit.window.pid in keeper.pids and not await self._must_stay(visit):
            await self._end_visit()

    async def _end_visit(self) -> None:
        async with self._leaving:
            if not (visit := self.visit):
                return
            try:
                with contextlib.suppress(DeskhandError):
                    # If the pointer is not where we left it, the person has it again.
                    if visit.pointer and visit.moved_to and await self.locate_pointer() in (visit.moved_to, None):
                        await self._read_clocks()
                        with self.own_input():
                            await self.warp(visit.pointer)
                with contextlib.suppress(DeskhandError):
                    if visit.window.minimized and find(await self.windows(), visit.window):
                        await self.minimize(visit.window)
                with contextlib.suppress(DeskhandError):
                    person = next((window for window in visit.before if window.focused), None)
                    if person and not related(person, visit.window, stack(await self.windows())):
                        await self.restore(person, visit)
            finally:
                self.visit = None

    async def restore(self, person: Window, visit: Visit) -> None:
        """Raise all that lay above the visited window, and give the person's window the focus."""
        names = [window.id for window in visit.before]
        covering = visit.before[: names.index(visit.window.id)] if visit.window.id in names else []
        for window in reversed(covering):
            if window.id != person.id and not window.minimized and window.bounds.overlap(visit.window.bounds):
                with contextlib.suppress(DeskhandError):
                    await self.raise_window(window)
        await self.refocus(person)

    async def refocus(self, person: Window) -> None:
        if find(await self.windows(), person):
            await self.activate(person)
            await self.wait_for_windows(
                "the person's focus", lambda windows: not (now := find(windows, person)) or now.focused, RESTORE_SECONDS
            )

    async def close(self) -> None:
        if self._monitor:
            self._monitor.cancel()
        await self._end_visit()
        self.keepers = []
        with contextlib.suppress(DeskhandError):
            await self.guard_keys()
