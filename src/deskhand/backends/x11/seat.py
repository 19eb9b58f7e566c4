"""The person's keyboard, pointer and screen."""

import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from xcffib import XcffibException, dpms, screensaver, xfixes, xproto

from deskhand.backends.common.input.focus_keeper import RESTORE_SECONDS, FocusKeeper, Visit, stack
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.protocols import Disturbance
from deskhand.backends.x11.composition import Composition
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.idle import IdleClocks
from deskhand.backends.x11.key_guard import KeyGuard
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.raw_input import RawInput
from deskhand.backends.x11.windows import PAGER, X11Windows, xid
from deskhand.model import Point, Window

# How long after it was sent our own input may reach the server's idle clock.
_OWN_LAG = 0.01
# People switch windows with these keys or a button, and the focus has moved this long after they let go.
_SWITCH_KEYS, _SWITCH_SECONDS = ("Alt_L", "Alt_R", "Super_L", "Super_R"), 0.5
_MOVES, _INFERIOR = (xproto.NotifyMode.Normal, xproto.NotifyMode.WhileGrabbed), xproto.NotifyDetail.Inferior


class _EventKeeper(FocusKeeper):
    """Events tell of losses that are too brief for a check to catch."""

    _lost_focus = _restacked = False

    def on_event(self, event: Any, x: Connection, windows: X11Windows) -> None:
        if isinstance(event, xfixes.SelectionNotifyEvent):
            if event.owner and windows.pid(event.owner) in self.pids:
                self._seen.add(Disturbance.CLIPBOARD)
        elif isinstance(event, xproto.PropertyNotifyEvent):
            self._restacked |= event.atom == x.atom("_NET_CLIENT_LIST_STACKING")
        elif isinstance(event, xproto.CreateNotifyEvent):
            if self._person and not event.override_redirect and self.owned(windows.pid(event.window)):
                # If this is set in time, the window manager does not give the new window the focus.
                x.set_property(event.window, x.atom("_NET_WM_USER_TIME"), xproto.Atom.CARDINAL, [0])
        elif isinstance(event, xproto.FocusOutEvent) and self._person and event.event == xid(self._person):
            if event.mode == xproto.NotifyMode.Grab:
                self._seen.add(Disturbance.KEYBOARD)
            elif event.mode != xproto.NotifyMode.Ungrab and event.detail != xproto.NotifyDetail.Inferior:
                self._lost_focus = True

    async def check(self, windows: list[Window]) -> bool:
        person, pending = self._person, await super().check(windows)
        if not person or self._person is not person:  # they have gone to another window by themselves
            self._lost_focus = False
            return pending
        if self._lost_focus and any(window.focused for window in stack(windows)):
            self._seen.add(Disturbance.FOCUS)
        # A window that takes the focus is raised with it, perhaps for less time than lies between two checks.
        if self._restacked and (self.visited or Disturbance.FOCUS in self._seen):
            self._seen.add(Disturbance.STACKING)
        return pending


class X11Seat(BaseSeat):
    # Events keep the list of windows, so a check costs next to nothing.
    interval = 0.005
    keeper_class = _EventKeeper

    def __init__(
        self,
        x: Connection,
        windows: X11Windows,
        keyboard: Keyboard,
        composition: Composition,
        locked: Callable[[], Awaitable[bool]],
        *,
        private: bool,
    ) -> None:
        super().__init__(windows, Held(x.journal("HELD")), private=private)
        self.raw_input = RawInput(x)
        self.key_guard = KeyGuard(self, x, windows, keyboard)
        self.holds_keys = self.key_guard.hold.available
        self._composition = composition
        self._clocks = IdleClocks(x)
        self._focus_moved, self._active_window = -math.inf, x.atom("_NET_ACTIVE_WINDOW")
        self._last_switch = -math.inf
        self._x = x
        self._windows = windows
        self._keyboard = keyboard
        self._locked = locked
        self._saver = x.extension(screensaver)
        self._power = x.extension(dpms)
        x.listeners.append(self._on_event)
        if fixes := x.extension(xfixes, 2, 0):
            fixes.SelectSelectionInput(x.root, x.atom("CLIPBOARD"), xfixes.SelectionEventMask.SetSelectionOwner)

    def _on_event(self, event: Any) -> None:
        for keeper in self.keepers:
            if isinstance(keeper, _EventKeeper):
                keeper.on_event(event, self._x, self._windows)
        # A new window has the focus before we listen to it, and then only the window manager tells.
        if (isinstance(event, xproto.FocusInEvent) and event.mode in _MOVES and event.detail != _INFERIOR) or (
            isinstance(event, xproto.PropertyNotifyEvent) and event.atom == self._active_window
        ):
            self._focus_moved = time.monotonic()
        elif self.key_guard.on_event(event):
            self._start_monitor()

    @property
    def has_work(self) -> bool:
        return super().has_work or self.is_urgent or bool(self.key_guard.held_back.menus)

    @property
    def is_urgent(self) -> bool:
        return bool(self.key_guard.hold.still_down or self.key_guard.hold.first_key)

    async def check_keepers(self) -> None:
        if not self.visit and not self._x.lost and any(each.guarding and each.persons_window for each in self.keepers):
            down = self._keys_down()
            keys = (keycode for key in _SWITCH_KEYS for keycode in self._keyboard.keycodes(key))
            if (down and any(down >> keycode & 1 for keycode in keys)) or self._x.buttons_down():
                self._last_switch = time.monotonic()
        await super().check_keepers()

    async def person_chose(self, window: Window, *, is_new: bool) -> bool:
        return not is_new and time.monotonic() < self._last_switch + _SWITCH_SECONDS

    async def guard_keys(self) -> None:
        await self.key_guard.update()

    async def close_menus(self, pid: int) -> None:
        await self.key_guard.close_menus(pid)

    def left_menus(self) -> set[int]:
        return self.key_guard.held_back.menus.difference(*(each.pids for each in self.keepers if each.acting))

    async def may_compose(self) -> bool:
        """Whether a person is there, with an input method that composes."""
        return await self.is_attended() and await self._composition.is_possible()

    async def composing(self) -> bool:
        return await self.is_attended() and await self._composition.is_likely(time.monotonic() - await self.last_key())

    async def typed_in_focused_window(self) -> bool:
        return await self.last_key() > self._focus_moved

    def pointer_now(self) -> Point:
        return self._x.pointer()

    async def warp(self, point: Point) -> None:
        self._x.core.WarpPointer(0, self._x.root, 0, 0, 0, 0, *point)
        self._x.sync()

    async def raise_window(self, window: Window) -> None:
        # Window managers honour one of these or the other.
        self._x.core.ConfigureWindow(xid(window), xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
        self._x.message(xid(window), "_NET_RESTACK_WINDOW", PAGER, 0, xproto.StackMode.Above)

    async def restore(self, person: Window, visit: Visit) -> None:
        """Restacking is cheap here, so all the windows go back in their order."""

        def in_order(windows: list[Window]) -> bool:
            before, now = ([window.id for window in each] for each in (visit.before, windows))
            return [name for name in now if name in before] == [name for name in before if name in now]

        await self.refocus(person)
        if not in_order(await self.windows()):
            for window in reversed(visit.before):
                if not window.minimized:
                    await self.raise_window(window)
            await self.wait_for_windows("the windows to be restacked", in_order, RESTORE_SECONDS)

    async def reaches(self, window: Window, point: Point) -> bool:
        """Only the server knows of shaped windows, and of those that are in no list."""
        x, windows = self._x, self._windows
        top = x.core.TranslateCoordinates(x.root, x.root, *point).reply().child
        return any(top in windows.ancestry(xid(each)) for each in (window, *windows.popups(window.pid)))

    @contextlib.contextmanager
    def watching_person(self) -> Iterator[None]:
        """Raw events tell of the person meanwhile, and the idle clocks count as ours."""
        with self.own_input(), self.raw_input.watching():
            try:
                yield
            finally:
                if not self._x.lost and self.raw_input.person_acted():
                    self.note_person(typed=self.raw_input.typed)

    async def person_acted(self, since: float) -> bool:
        return not self._x.lost and (self.raw_input.person_acted() or self.key_guard.hold.last_key > since)

    def _keys_down(self) -> int:
        return int.from_bytes(bytes(self._x.core.QueryKeymap().reply().keys), "little")

    async def person_idle(self) -> float:
        return (await self.idle_times())[0]

    async def idle_times(self) -> tuple[float, float]:
        self._x.refresh()
        pointer, keys = (self.unless_ours(idle, _OWN_LAG) for idle in self._clocks.read())
        if not self.is_sending and not self.held.any():
            keys = 0 if self._keys_down() else keys
            pointer = 0 if self._x.buttons_down() else pointer
        if held_back := self.key_guard.hold.last_key:
            keys = min(keys, time.monotonic() - held_back)
        return min(pointer, keys), keys

    async def person_holds(self, key: str) -> bool:
        try:
            down = self._keys_down()
        except XcffibException:  # the server has gone, which the call itself will tell
            return False
        keyboard = self._keyboard
        theirs = keyboard.keycodes(key) - keyboard.keycodes_of(self.held) if down else set()
        self._x.pump()
        return any(down >> keycode & 1 for keycode in theirs)

    async def obstacle(self) -> str | None:
        self._x.sync()
        if await self._locked():
            return "the screen is locked"
        if self._saver and self._saver.QueryInfo(self._x.root).reply().state == screensaver.State.On:
            return "the screen saver is on"
        with contextlib.suppress(AttributeError):
            power = self._power.Info().reply()
            if power.state and power.power_level != dpms.DPMSMode.On:
                return "the screen is asleep"
        return None
