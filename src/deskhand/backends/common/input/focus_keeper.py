"""Keeping the person's focus, stacking and pointer theirs, by looking at the list of windows often."""

import asyncio
import contextlib
import math
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from dataclasses import dataclass

from deskhand.backends.common.polling import until
from deskhand.backends.protocols import Disturbance
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.window import Window, WindowKind, related

# Longer than the gap between two words of someone who is typing.
PAUSE_SECONDS = 0.5
_PATROL = 0.02
# A dialog may come up some time after the action that opened it has been answered.
_AFTERMATH = 1.5
# A visit stays while a menu is open or a button is down, since leaving would end those. But not for ever.
_LONGEST_STAY = 30
RESTORE_SECONDS = 1
_NEXT_STEP = 1.0
_PLEA_GAP = 0.1
_IN_SERIES = ContextVar("in a series", default=False)


@dataclass(slots=True)
class Visit:
    """How things stood before the foreground was taken."""

    window: Window
    before: list[Window]
    pointer: Point
    stay_until: float = 0.0
    next_step_by: float = 0.0
    moved_to: Point | None = None


class Keeper(ABC):
    """A platform gives the abstract methods. Those that are not coroutines must never wait for an app."""

    # How often it looks while an action runs.
    patrol_seconds = _PATROL

    def __init__(self) -> None:
        self.watches: list[Watch] = []
        self.visit: Visit | None = None
        self._patrol: asyncio.Task[None] | None = None
        self._leaving = asyncio.Lock()

    @abstractmethod
    def windows_now(self) -> list[Window]:
        """Front first, pop-ups included. Titles may be missing."""

    @abstractmethod
    def pointer_now(self) -> Point: ...

    @abstractmethod
    def warp(self, point: Point) -> None: ...

    @abstractmethod
    def buttons_held(self) -> bool:
        """Whether a button is down by our doing."""

    @abstractmethod
    def clipboard_count(self) -> int:
        """A number that changes whenever the clipboard does."""

    @abstractmethod
    async def ask_to_activate(self, window: Window) -> None: ...

    @abstractmethod
    async def raise_window(self, window: Window) -> None:
        """Without giving it the focus."""

    @abstractmethod
    async def minimize(self, window: Window) -> None: ...

    def stack(self) -> list[Window]:
        return [each for each in self.windows_now() if each.kind in (WindowKind.NORMAL, WindowKind.DIALOG)]

    def find(self, window: Window) -> Window | None:
        return next((each for each in self.windows_now() if each.id == window.id), None)

    def menu_open(self, *pids: int) -> bool:
        return any(each.kind is WindowKind.POPUP and each.pid in pids for each in self.windows_now())

    def _watch(self, window: Window | None) -> "Watch":
        return Watch(self, window)

    async def protect(self, window: Window | None) -> "Watch":
        watch = self._watch(window)
        self.watches = [*(each for each in self.watches if each.acting), watch]
        self._start_patrol()
        return watch

    def _start_patrol(self) -> None:
        if not self._patrol or self._patrol.done():
            self._patrol = asyncio.create_task(self._keep_watch())

    async def _keep_watch(self) -> None:
        while self.watches or self.visit:
            await asyncio.sleep(self.patrol_seconds if any(watch.acting for watch in self.watches) else _PATROL)
            self.watches = [watch for watch in self.watches if watch.until > time.monotonic()]
            with contextlib.suppress(DeskhandError):  # a window that has gone, or an app that does not answer
                for watch in self.watches:
                    await watch.look()
                if self.visit and self._is_over(self.visit):
                    await self.end_visit()

    def _is_over(self, visit: Visit) -> bool:
        if any(watch.acting and visit.window.pid in watch.pids for watch in self.watches):
            return False
        now = time.monotonic()
        return now > visit.stay_until or (now > visit.next_step_by and not self.must_stay())

    def must_stay(self) -> bool:
        return bool(self.visit and (self.buttons_held() or self.menu_open(self.visit.window.pid)))

    @contextlib.asynccontextmanager
    async def series(self) -> AsyncIterator[None]:
        token = _IN_SERIES.set(True)
        try:
            yield
        finally:
            _IN_SERIES.reset(token)
            if visit := self.visit:
                visit.next_step_by = 0
                if self._is_over(visit):
                    await self.end_visit()

    async def begin_visit(self, window: Window) -> Visit:
        while self._leaving.locked() or (self.visit and self.visit.window.pid != window.pid):
            if self.visit:
                self.visit.stay_until = 0
            await asyncio.sleep(_PATROL)
        visit = self.visit = self.visit or Visit(window, self.stack(), self.pointer_now())
        visit.stay_until = time.monotonic() + _LONGEST_STAY
        for watch in self.watches:
            watch.visited |= window.pid in watch.pids
        self._start_patrol()
        return visit

    async def end_visit(self) -> None:
        async with self._leaving:
            if not (visit := self.visit):
                return
            try:
                # If the pointer is not where we left it, the person has it again.
                if visit.moved_to == self.pointer_now():
                    self.warp(visit.pointer)
                with contextlib.suppress(DeskhandError):
                    if visit.window.minimized and self.find(visit.window):
                        await self.minimize(visit.window)
                person = next((window for window in visit.before if window.focused), None)
                if person and not related(person, visit.window, self.stack()):
                    with contextlib.suppress(DeskhandError):
                        await self._restore(person, visit)
            finally:
                self.visit = None

    async def _restore(self, person: Window, visit: Visit) -> None:
        """Put back above the visited window all that lay above it, and give the person's window the focus."""
        names = [window.id for window in visit.before]
        covering = visit.before[: names.index(visit.window.id)] if visit.window.id in names else []
        for window in reversed(covering):
            if window.id != person.id and not window.minimized and window.bounds.overlap(visit.window.bounds):
                with contextlib.suppress(DeskhandError):
                    await self.raise_window(window)
        if self.find(person):
            await self.ask_to_activate(person)
            await until(lambda: not (now := self.find(person)) or now.focused, RESTORE_SECONDS)

    async def close(self) -> None:
        if self._patrol:
            self._patrol.cancel()
        await self.end_visit()


class Watch:
    """One action's watch."""

    def __init__(self, keeper: Keeper, window: Window | None) -> None:
        self.pids = {window.pid} if window else set()
        self.until = math.inf
        self.visited = False
        self._keeper = keeper
        self._window = window
        self._seen: set[Disturbance] = set()
        self._before = keeper.visit.before if keeper.visit else keeper.stack()
        self._pointer = keeper.pointer_now()
        self._clipboard = keeper.clipboard_count()
        self._last_plea = -math.inf
        self._owns: Callable[[int], bool] = lambda _: False
        self._person = next((each for each in self._before if each.focused), None)
        # With the person in the very window that is acted on, the focus follows the action as it would their own.
        if window and self._person and related(self._person, window, self._before):
            self._person = None

    @property
    def acting(self) -> bool:
        return self.until == math.inf

    def include(self, owns: Callable[[int], bool]) -> None:
        self._owns = owns

    def _owned(self, pid: int) -> bool:
        if pid not in self.pids and self._owns(pid):
            self.pids.add(pid)
        return pid in self.pids

    def _is_ours(self, window: Window) -> bool:
        return self._owned(window.pid) or bool(self._window and window.owner == self._window.id)

    def _intruded(self, person: Window, stack: list[Window]) -> bool:
        """Whether a window of the app has come above the person's."""
        now, earlier = [each.id for each in stack], [each.id for each in self._before]
        if person.id not in now or person.id not in earlier:
            return False
        above = earlier[: earlier.index(person.id)]
        ahead = stack[: now.index(person.id)]
        return any(each.id not in above and not each.minimized and self._is_ours(each) for each in ahead)

    async def look(self) -> bool:
        """Note what the person has lost, and ask for it back. True while something is still not theirs."""
        keeper, person = self._keeper, self._person
        if keeper.visit and keeper.visit.moved_to and keeper.visit.window.pid in self.pids:
            self._seen.add(Disturbance.POINTER)
        if not person:
            return False
        stack = keeper.stack()
        focused = next((each for each in stack if each.focused and each.id != person.id), None)
        if focused and not keeper.visit:
            # A window of ours that gets the focus as the pointer moves was clicked by the person.
            pointer = keeper.pointer_now()
            clicked = pointer != self._pointer and focused.bounds.holds(pointer) and not self.visited
            if clicked or not self._is_ours(focused):
                self._before, self._person = stack, None if clicked else focused
                return False
        lost = {
            Disturbance.FOCUS: bool(focused and self._is_ours(focused)),
            Disturbance.STACKING: self._intruded(person, stack),
            Disturbance.KEYBOARD: keeper.menu_open(*self.pids),
        }
        self._seen |= {what for what, gone in lost.items() if gone}
        if keeper.visit or lost[Disturbance.KEYBOARD] or not any(lost.values()) or not keeper.find(person):
            return False
        if time.monotonic() - self._last_plea > _PLEA_GAP:
            self._last_plea = time.monotonic()
            with contextlib.suppress(DeskhandError):
                await keeper.ask_to_activate(person)
        return True

    async def finish(self, *, put_back: bool = True) -> set[Disturbance]:
        keeper = self._keeper
        try:
            if put_back:
                await self.look()
                if keeper.visit and self.visited and _IN_SERIES.get():
                    keeper.visit.next_step_by = time.monotonic() + _NEXT_STEP
                elif keeper.visit and keeper.visit.window.pid in self.pids and not keeper.must_stay():
                    await keeper.end_visit()
                limit = time.monotonic() + RESTORE_SECONDS
                while await self.look() and time.monotonic() < limit:
                    await asyncio.sleep(keeper.patrol_seconds)
            # A count does not say who wrote it, so a copy by the person in this moment counts too.
            if keeper.clipboard_count() != self._clipboard:
                self._seen.add(Disturbance.CLIPBOARD)
        finally:
            self.until = time.monotonic() + (_AFTERMATH if put_back else 0)
        return self._seen
