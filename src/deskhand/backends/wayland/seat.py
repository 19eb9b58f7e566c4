"""The person's keyboard, pointer and screen."""

import asyncio
import contextlib
import functools
import math
import time
from collections.abc import Awaitable, Callable

import psutil

from deskhand.backends.common.input.focus_keeper import FocusKeeper
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.held_back import HeldBackKeys
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.protocols import Disturbance, Undelivered
from deskhand.backends.wayland.parts import Parts, Shell
from deskhand.backends.wayland.windows import WaylandWindows, outline
from deskhand.model import DeskhandError, Point, Window, WindowKind

# How long after it was sent our own input may reach the seat's idle clock. Keep it short: what the person types
# in this time is taken for ours.
_OWN_LAG = 0.05
_MAX_NESTED_MENUS = 5
_CLOSING_SECONDS = 0.3
# How long after the person's last input the window that they chose may be seen to have the focus.
_SWITCH_SECONDS = 1
# A compositor may forget which processes to keep unfocused, in case the host was killed, so it is reminded.
_REMINDER_SECONDS = 30


class WaylandSeat(BaseSeat):
    def __init__(
        self,
        windows: WaylandWindows,
        shell: Shell,
        parts: Parts,
        locked: Callable[[], Awaitable[bool]],
        *,
        confines_x: bool,
    ) -> None:
        # Nothing need be saved: the compositor releases all that a client held when the client goes.
        super().__init__(windows, Held(Journal()))
        self._windows = windows
        self._shell = shell
        self._parts = parts
        self._locked = locked
        self._confines_x = confines_x
        self._known_pids: set[int] = set()
        # The processes that the compositor was last told to keep unfocused, and when.
        self._unfocused: set[int] = set()
        self._unfocused_at = 0.0
        self._blinks = 0
        self._held_back = parts.hold and HeldBackKeys(
            self,
            parts.hold,
            lambda windows, pids: any(self.menu_has_input(windows, pid) for pid in pids),
            self.close_menus,
        )
        if parts.notices:
            parts.notices.is_ours = lambda: self.is_sending

    @property
    def has_work(self) -> bool:
        return super().has_work or bool(self._held_back and self._held_back.menus)

    @property
    def _last_held_key(self) -> float:
        """It may have come while we were sending, when other input is taken for ours."""
        return (self._parts.hold and self._parts.hold.last_key) or -math.inf

    async def windows(self) -> list[Window]:
        """Less those that can take nothing from the person."""
        listed, relayed, of_x = await super().windows(), self._windows.relayed, self._windows.is_of_x
        if self._parts.blinks and self._blinks != self._parts.blinks():
            self._blinks = self._parts.blinks()
            for keeper in self.keepers:
                keeper.note(Disturbance.FOCUS)
        x_can_grab = not self._confines_x or any(each.focused and of_x(each.pid) for each in listed)
        return [
            each
            for each in listed
            if not (relayed.is_unseen(each) or relayed.is_harmless_menu(each))
            if x_can_grab or each.kind is not WindowKind.POPUP or not of_x(each.pid)
        ]

    async def person_chose(self, window: Window, *, is_new: bool) -> bool:
        """A relay drops its app's pleas for the focus. A compositor refuses those of others while the person works."""
        if twin := self._windows.relayed.twin(window):
            return not is_new or twin.was_held
        if is_new or (self._windows.is_of_x(window.pid) and not self._confines_x):
            return False
        if self._windows.is_of_x(window.pid) and self._parts.is_persons_choice:
            return self._parts.is_persons_choice(window)
        return await self.person_idle() < _SWITCH_SECONDS

    async def protect(self, window: Window | None) -> FocusKeeper:
        keeper = await super().protect(window)
        if window:
            await self._windows.relayed.before_action(window)
        return keeper

    def pointer_now(self) -> None:
        """Asking takes the pointer from the window under it for a moment, so that is left to a visit's two ends."""

    async def locate_pointer(self) -> Point | None:
        if not self._parts.notices:
            return await self._shell.pointer()
        with self.own_input():  # finding it moves it, by nothing
            found = await self._shell.pointer()
            await self.person_idle()
        return found

    async def warp(self, point: Point) -> None:
        if self._parts.devices:
            with contextlib.suppress(Undelivered):  # the person does not share that display
                await self._parts.devices.move(point, self.held)

    async def raise_window(self, window: Window) -> None:
        """No compositor raises a window without the focus. The person's gets that back last."""
        if any(each.id == window.id for each in await self._windows.shown()):
            await self.activate(window)

    async def clipboard_count(self) -> int:
        return await self._parts.copies() if self._parts.copies else 0

    def menu_has_input(self, windows: list[Window], pid: int) -> bool:
        """A menu gets no grab while its app lacks the focus."""
        return super().menu_has_input(windows, pid) and any(each.focused and each.pid == pid for each in windows)

    async def window_at(self, point: Point) -> Window | None:
        if self._parts.intercepts and await self._parts.intercepts(point):
            return None
        if not any(display.bounds.holds(point) for display in await self._windows.displays()):
            return None
        shown, relayed = await self._windows.shown(), self._windows.relayed
        found = next((each for each in shown if outline(each).holds(point)), None)
        # A real click would miss a menu that only its app knows of, and hit what lies under that.
        menus = [each for each in self._windows.latest if relayed.is_harmless_menu(each) and relayed.is_unseen(each)]
        return None if found and any(each.pid == found.pid and each.bounds.holds(point) for each in menus) else found

    async def person_idle(self) -> float:
        idle = await self._parts.idle() if self._parts.idle else math.inf
        idle = idle if self._parts.notices else self.unless_ours(idle, _OWN_LAG)
        return min(idle, time.monotonic() - self._last_held_key)

    def watching_person(self) -> contextlib.AbstractContextManager[None]:
        """With only an idle clock, our own input hides theirs. A visit still ends when they move the focus."""
        return self._parts.notices.listening_closely() if self._parts.notices else self.own_input()

    async def person_acted(self, since: float) -> bool:
        return self._last_held_key > since or bool(self._parts.notices and self._parts.notices.last_began > since)

    async def close_menus(self, pid: int) -> None:
        """A compositor may leave the keyboard with a menu though another window has got the focus."""
        devices = self._parts.devices

        async def popups() -> list[str]:
            windows = await self.windows()
            shown = [each.id for each in windows if each.kind is WindowKind.POPUP and each.pid == pid]
            return shown if self.menu_has_input(windows, pid) else []

        async def differ_from(earlier: list[str]) -> bool:
            return await popups() != earlier

        for _ in range(_MAX_NESTED_MENUS):
            if not devices or not (before := await popups()):
                return
            with self.own_input(), contextlib.suppress(Undelivered):
                await devices.prepare(["Escape"], lambda: asyncio.sleep(0))
                await devices.key("Escape", True, self.held)
                await devices.key("Escape", False, self.held)
            if not await self.wait("the menu to close", functools.partial(differ_from, before), _CLOSING_SECONDS):
                return

    async def guard_keys(self) -> None:
        if self._held_back:
            await self._held_back.update(self._windows.latest)
        if not self._parts.keep_unfocused:
            return
        keepers = [] if self.visit else [each for each in self.keepers if each.persons_window]
        if launches := [each for each in keepers if each.is_launch and each.acting]:
            # The process that will have the window may be any that the starter starts.
            pids = {each.pid for each in self._windows.latest} | set(psutil.pids()) - self._known_pids
            self._known_pids |= pids
            for keeper in launches:
                keeper.pids |= set(filter(keeper.owned, pids))
        else:
            self._known_pids = set()
        unfocused, now = (
            self._windows.relayed.with_relays({pid for each in keepers for pid in each.pids}),
            time.monotonic(),
        )
        if unfocused != self._unfocused or (unfocused and now - self._unfocused_at > _REMINDER_SECONDS):
            await self._parts.keep_unfocused(unfocused)
            self._unfocused, self._unfocused_at = unfocused, now

    async def person_holds(self, key: str) -> bool:
        with contextlib.suppress(DeskhandError):  # the compositor has gone, which the call itself will tell
            return bool(self._parts.is_down and await self._parts.is_down(key) and key not in self.held)
        return False

    async def obstacle(self) -> str | None:
        if await self._locked():
            return "the screen is locked"
        for check in self._parts.obstacles:
            if why := await check():
                return why
        return None
