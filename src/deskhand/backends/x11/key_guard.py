"""Keeping the person's keys from an app that an agent is acting on: its new windows, and its menus."""

import contextlib
import functools
from typing import Any

from xcffib import xproto

from deskhand.backends.common.input.focus_keeper import RESTORE_SECONDS, FocusKeeper
from deskhand.backends.common.input.held_back import HeldBackKeys
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.key_hold import KeyHold
from deskhand.backends.x11.key_trap import KeyTrap
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.model import DeskhandError, Window, WindowKind

_MAX_NESTED_MENUS = 5
_CLOSING_SECONDS = 0.3


class KeyGuard:
    def __init__(self, seat: BaseSeat, x: Connection, windows: X11Windows, keyboard: Keyboard) -> None:
        self.hold = KeyHold(x)
        keyboard.with_xtest_attached = self.hold.letting_through
        self.held_back = HeldBackKeys(seat, self.hold, lambda windows, pids: self._is_grabbed(), self.close_menus)
        self._seat = seat
        self._x = x
        self._windows = windows
        self._keyboard = keyboard
        self._trap = KeyTrap(x, self._return_focus)
        # By process, its windows that are in no list yet: a dialog exists before it shows, and may be shown again.
        self._unlisted: dict[int, set[int]] = {}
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
        if self.hold.available:
            await self.held_back.update(windows)

    def _update_trap(self, windows: list[Window]) -> None:
        keepers = self._keepers()
        pids = {pid for each in keepers for pid in each.pids}
        self._unlisted = {pid: self._unlisted_of(pid) for pid in pids}
        listed = {xid(each) for each in windows if each.pid in pids and each.kind is not WindowKind.POPUP}
        theirs = {xid(each.persons_window) for each in keepers if each.persons_window}
        self._trap.cover(listed.union(*self._unlisted.values()) - theirs)

    def _is_grabbed(self) -> bool:
        """Some menus leave the keyboard alone. A grab on a window that does not show fails, and says why."""
        mode = xproto.GrabMode.Async
        status = self._x.core.GrabKeyboard(False, self._probe, xproto.Time.CurrentTime, mode, mode).reply().status
        return bool(status == xproto.GrabStatus.AlreadyGrabbed)

    async def close_menus(self, pid: int) -> None:
        def popups() -> list[str]:
            return [each.id for each in self._windows.popups(pid)]

        def differ_from(earlier: list[str]) -> bool:
            return popups() != earlier

        for _ in range(_MAX_NESTED_MENUS):
            if not (before := popups()) or not self._is_grabbed() or not (escape := self._keyboard.stroke("Escape")):
                return
            with self.hold.letting_through():
                self.hold.fake(escape.keycode, True)
                self.hold.fake(escape.keycode, False)
            await self._x.until("the menu to close", functools.partial(differ_from, before), _CLOSING_SECONDS)
