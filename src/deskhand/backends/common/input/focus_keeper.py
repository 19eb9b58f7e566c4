"""Noticing what an action takes from the person, and getting their focus back from an app that steals it."""

import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from deskhand.backends.protocols import Disturbance, Rest
from deskhand.model import DeskhandError, Point, Window, WindowKind
from deskhand.model.window import related

RESTORE_SECONDS = 1
# A dialog may come up some time after the action that opened it has returned.
_LINGER_SECONDS = 1.5
# With a person there, a slow app's new windows are watched for this long. Its others may be theirs to focus by then.
_LATE_SECONDS = 10
_ACTIVATE_INTERVAL = 0.1


@dataclass(slots=True)
class Visit:
    window: Window
    # The windows and the pointer as they were before it.
    before: list[Window]
    pointer: Point | None
    moved_to: Point | None = None
    began: float = field(default_factory=time.monotonic)
    # Whether a route is sending input. It then ends the visit itself if the person comes back.
    sending: bool = False
    next_step_by: float = 0.0
    # Whether another app needs the foreground.
    displaced: bool = False


class _Seat(Protocol):
    visit: Visit | None

    def pointer_now(self) -> Point | None: ...
    async def windows(self) -> list[Window]: ...
    async def activate(self, window: Window) -> None: ...
    async def clipboard_count(self) -> int: ...

    async def wait_for_rest(self, rest: Rest, seconds: float) -> bool: ...
    async def is_attended(self) -> bool: ...
    async def person_chose(self, window: Window, *, is_new: bool) -> bool: ...
    async def guard_keys(self) -> None: ...
    async def after_action(self, keeper: "FocusKeeper") -> None: ...
    async def wait(self, what: str, probe: Callable[[], Awaitable[bool]], seconds: float) -> bool: ...


def stack(windows: list[Window]) -> list[Window]:
    return [each for each in windows if each.kind in (WindowKind.NORMAL, WindowKind.DIALOG)]


def find(windows: list[Window], window: Window) -> Window | None:
    return next((each for each in windows if each.id == window.id), None)


def menu_open(windows: list[Window], *pids: int) -> bool:
    return any(each.kind is WindowKind.POPUP and each.pid in pids for each in windows)


class FocusKeeper:
    """The `FocusWatch` of one action. The seat calls `check` often, until a little after the action."""

    def __init__(self, seat: _Seat, window: Window | None, windows: list[Window], clipboard_count: int) -> None:
        self.pids = {window.pid} if window else set()
        # It guards the focus until the first of these times, and looks out for new windows until the second.
        self.until = self.late_until = math.inf
        self.borrows_keyboard = self.is_launch = False
        self.visited = False
        self._seat = seat
        self._window = window
        self._seen: set[Disturbance] = set()
        self._before = seat.visit.before if seat.visit else stack(windows)
        self._known = {each.id for each in windows}
        self._pointer = seat.pointer_now()
        self._clipboard_count, self._person_may_have_copied = clipboard_count, False
        self._last_activation = -math.inf
        # Whether the focus has been taken from the person, and is yet to come back.
        self._is_away = False
        self._owns: Callable[[int], bool] = lambda _: False
        self._is_launched: Callable[[int], bool] = lambda _: False
        self._person = next((each for each in self._before if each.focused), None)
        # With the person in the very window that is acted on, the focus follows the action as it would their own.
        if window and self._person and related(self._person, window, self._before):
            self._person = None

    @property
    def acting(self) -> bool:
        return self.until == math.inf

    @property
    def guarding(self) -> bool:
        return time.monotonic() < self.until

    @property
    def persons_window(self) -> Window | None:
        """The window that is to keep the focus."""
        return self._person

    async def borrow_keyboard(self, *, borrows: bool = True) -> None:
        self.borrows_keyboard = borrows
        await self._seat.guard_keys()

    def note(self, lost: Disturbance) -> None:
        self._seen.add(lost)

    def include(self, owns: Callable[[int], bool]) -> None:
        self._owns = owns
        self.is_launch = True

    def exclude(self, is_launched: Callable[[int], bool]) -> None:
        self._is_launched = is_launched

    async def _may_keep(self, focused: Window, person: Window) -> bool:
        """An app takes the focus for an editor that it lays over a row, and closes that when it loses the focus."""
        is_taken = self._window and focused.id == self._window.id and not self.visited
        return bool(is_taken) and self._is_launched(person.pid) and not await self._seat.is_attended()

    def owned(self, pid: int) -> bool:
        if pid not in self.pids and self._owns(pid):
            self.pids.add(pid)
        return pid in self.pids

    def _is_ours(self, window: Window) -> bool:
        return self.owned(window.pid) or bool(self._window and window.owner == self._window.id)

    def _covers(self, person: Window, stacked: list[Window]) -> bool:
        """Whether a window of the app has come above the person's."""
        now, earlier = [each.id for each in stacked], [each.id for each in self._before]
        if person.id not in now or person.id not in earlier:
            return False
        above = earlier[: earlier.index(person.id)]
        ahead = stacked[: now.index(person.id)]
        return any(each.id not in above and not each.minimized and self._is_ours(each) for each in ahead)

    async def check(self, windows: list[Window]) -> bool:
        """Note what the person has lost, and ask for it back. True while that is still to come."""
        seat, person, stacked = self._seat, self._person, stack(windows)
        if seat.visit and seat.visit.moved_to and seat.visit.window.pid in self.pids:
            self._seen.add(Disturbance.POINTER)
        if not person:
            return False
        known, self._known = self._known, {each.id for each in stacked}
        if not self.guarding:
            if not any(self._is_ours(each) and each.id not in known for each in stacked):
                now = next((each for each in stacked if each.focused), person)
                self._before, self._person = stacked, None if self._is_ours(now) else now
                return False
            self.until = time.monotonic() + _LINGER_SECONDS
        focused = next((each for each in stacked if each.focused and each.id != person.id), None)
        is_back = any(each.focused and each.id == person.id for each in stacked)
        self._is_away = bool(seat.visit) or (self._is_away and not is_back)
        if focused and not seat.visit:
            # A window of ours that gets the focus as the pointer moves was clicked by the person.
            pointer = seat.pointer_now()
            chosen = pointer and pointer != self._pointer and focused.bounds.holds(pointer) and not self.visited
            if not chosen and not self._is_away and self._is_ours(focused):
                chosen = await seat.person_chose(focused, is_new=not find(self._before, focused))
            if chosen or await self._may_keep(focused, person):
                self._before, self._person, self._is_away = stacked, None, False
                return False
            if not self._is_ours(focused):
                self._before, self._person, self._is_away = stacked, focused, False
                return False
            self._is_away = True
        lost = {
            Disturbance.FOCUS: bool(focused and self._is_ours(focused)),
            Disturbance.STACKING: self._covers(person, stacked),
            Disturbance.KEYBOARD: menu_open(windows, *self.pids),
        }
        self._seen |= {what for what, gone in lost.items() if gone}
        if seat.visit or lost[Disturbance.KEYBOARD] or not any(lost.values()) or not find(windows, person):
            return False
        if time.monotonic() - self._last_activation > _ACTIVATE_INTERVAL:
            self._last_activation = time.monotonic()
            with contextlib.suppress(DeskhandError):
                await seat.activate(person)
        return True

    async def copied(self) -> bool:
        # A count does not say who wrote it, so it proves nothing if the person was active when it changed.
        if (count := await self._seat.clipboard_count()) != self._clipboard_count:
            self._clipboard_count = count
            self._person_may_have_copied = not await self._seat.wait_for_rest(Rest.MOMENT, 0)
            self._seen.add(Disturbance.CLIPBOARD)
        return Disturbance.CLIPBOARD in self._seen and not self._person_may_have_copied

    async def finish(self, *, put_back: bool = True) -> set[Disturbance]:
        seat = self._seat

        async def restored() -> bool:
            return not await self.check(await seat.windows())

        late = 0
        try:
            with contextlib.suppress(DeskhandError):  # the action's own result tells if the desktop has gone
                if put_back:
                    await seat.after_action(self)
                    await seat.wait("the person's focus", restored, RESTORE_SECONDS)
                    late = _LATE_SECONDS if self._person and await seat.is_attended() else 0
                # A count does not say who wrote it, so a copy by the person in this moment counts too.
                await self.copied()
        finally:
            self.until = time.monotonic() + (_LINGER_SECONDS if put_back else 0)
            self.late_until = self.until + late
        with contextlib.suppress(DeskhandError):
            await seat.guard_keys()
        return self._seen
