"""When the person's keys are trapped or held back, so that none reaches an app that an agent is acting on."""

import contextlib
import functools
import time
from typing import Any

from xcffib import xproto

from deskhand.backends.common.input.focus_keeper import RESTORE_SECONDS, FocusKeeper, menu_open
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.key_hold import KeyHold
from deskhand.backends.x11.key_trap import KeyTrap
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.model import DeskhandError, Window, WindowKind

# How long an action that is under way may keep a key waiting.
_LONGEST_HOLD = 5.0
# A list of completions comes up as an agent types, and mostly goes again with its next key.
_PASSING_MENU_SECONDS = 1.5
_MAX_NESTED_MENUS = 5
_CLOSING_SECONDS = 0.3


class KeyGuard:
    def __init__(self, seat: BaseSeat, x: Connection, windows: X11Windows, keyboard: Keyboard) -> None:
        self.hold = KeyHold(x)
        # The processes in which an action has opened a menu that is still open.
        self.menus: set[int] = set()
        self._seat = seat
        self._x = x
        self._windows = windows
        self._keyboard = keyboard
        self._trap = KeyTrap(x, self._return_focus)
        # By process, its windows that are in no list yet: a dialog exists before it shows, and may be shown again.
        self._unlisted: dict[int, set[int]] = {}
        self._giving_back = False
        self._probe = x.raw.generate_id()
        x.core.CreateWindow(0, self._probe, x.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, 0, [])

    def _keepers(self) -> list[FocusKeeper]:
        return [] if self._seat.visit else [each for each in self._seat.keepers if each.persons_window]

    def on_event(self, event: Any) -> bool:
        """True if `update` is due."""
        if isinstance(event, xproto.CreateNotifyEvent) and not event.override_redirect and self._keepers():
            pid = self._windows.pid(event.window)
            if any(each.owned(pid) for each in self._keepers()):
                self._unlisted_of(pid).add(event.window)
                self._trap.cover(self._trap.windows | {event.window})
        return self.hold.first_key is not None

    def _unlisted_of(self, pid: int) -> set[int]:
        if pid not in self._unlisted:
            x = self._x
            children = list(x.core.QueryTree(x.root).reply().children)
            # The high bits of a window's number name the connection that made it.
            mask = ~x.raw.get_setup().resource_id_mask
            clients = {xid(each) & mask for each in self._windows.now() if each.pid == pid}
            self._unlisted[pid] = {child for child in children if child & mask in clients}
        return self._unlisted[pid]

    async def _return_focus(self) -> None:
        async def returned() -> bool:
            windows = self._windows.now()
            pending = any([await keeper.check(windows) for keeper in self._keepers()])
            return not pending and any(each.focused for each in windows)

        with contextlib.suppress(DeskhandError):
            await self._seat.wait("the person's focus", returned, RESTORE_SECONDS)

    async def update(self) -> None:
        windows = self._windows.now()
        self._update_trap(windows)
        self.hold.follow_releases()
        if self.hold.available and not self._giving_back:
            await self._update_hold(windows)

    def _update_trap(self, windows: list[Window]) -> None:
        keepers = self._keepers()
        pids = {pid for each in keepers for pid in each.pids}
        self._unlisted = {pid: self._unlisted_of(pid) for pid in pids}
        listed = {xid(each) for each in windows if each.pid in pids and each.kind is not WindowKind.POPUP}
        theirs = {xid(each.persons_window) for each in keepers if each.persons_window}
        self._trap.cover(listed.union(*self._unlisted.values()) - theirs)

    async def _update_hold(self, windows: list[Window]) -> None:
        seat, hold = self._seat, self.hold
        acting = [each for each in seat.keepers if each.acting]
        menus = {pid for pid in self.menus.union(*(each.pids for each in acting)) if menu_open(windows, pid)}
        for keeper in acting:
            if keeper.persons_window and keeper.pids & (self.menus - menus):  # it was borrowed for that menu
                keeper.borrows_keyboard = False
        self.menus = menus
        in_menu = bool(self.menus) and self._is_grabbed()
        needed = in_menu or bool(seat.visit) or any(each.borrows_keyboard for each in acting)
        if hold.first_key is None:
            if not needed:
                hold.end()
            elif (not acting and (in_menu or seat.held.buttons)) or await seat.is_attended():
                hold.begin()
            return
        waited = time.monotonic() - hold.first_key
        # A visit ends by itself at the first key. An action may be about to close its menu, or to end.
        is_passing = in_menu and bool(acting) and waited < _PASSING_MENU_SECONDS
        if seat.visit or is_passing or (any(each.borrows_keyboard for each in acting) and waited < _LONGEST_HOLD):
            if waited > _LONGEST_HOLD:
                hold.end()  # the app hangs, and the person needs their keyboard more than these keys
            return
        self._giving_back = True
        try:
            for keeper in acting:
                keeper.borrows_keyboard = False
            await self.close_menus(self.menus)
        finally:
            self._giving_back = False
            hold.end()

    def _is_grabbed(self) -> bool:
        """Some menus leave the keyboard alone. A grab on a window that does not show fails, and says why."""
        mode = xproto.GrabMode.Async
        status = self._x.core.GrabKeyboard(False, self._probe, xproto.Time.CurrentTime, mode, mode).reply().status
        return bool(status == xproto.GrabStatus.AlreadyGrabbed)

    async def close_menus(self, pids: set[int]) -> None:
        def popups() -> list[str]:
            return [each.id for pid in pids for each in self._windows.popups(pid)]

        def differ_from(earlier: list[str]) -> bool:
            return popups() != earlier

        for _ in range(_MAX_NESTED_MENUS):
            if not (before := popups()) or not self._is_grabbed() or not (escape := self._keyboard.stroke("Escape")):
                return
            with self.hold.letting_through():
                self.hold.fake(escape.keycode, True)
                self.hold.fake(escape.keycode, False)
            await self._x.until("the menu to close", functools.partial(differ_from, before), _CLOSING_SECONDS)
