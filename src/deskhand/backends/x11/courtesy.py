"""Watching over the person on X11, where events tell of losses that are too brief for a look to catch."""

import math
import time
from typing import Any

from xcffib import xfixes, xproto

from deskhand.backends.common.input.focus_keeper import RESTORE_SECONDS, Keeper, Visit, Watch
from deskhand.backends.protocols import Arrangement, Disturbance
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.journal import Journal
from deskhand.backends.x11.windows import PAGER, X11Windows, xid
from deskhand.model.geometry import Point
from deskhand.model.window import Window


class X11Courtesy(Keeper):
    # The list of windows is kept by events, so a look costs next to nothing.
    patrol_seconds = 0.005

    def __init__(self, x: Connection, windows: X11Windows, journal: Journal) -> None:
        super().__init__()
        self.x = x
        self.windows = windows
        self.last_warp = -math.inf
        self._journal = journal
        x.listeners.append(self._notice)
        if fixes := x.extension(xfixes, 2, 0):
            fixes.SelectSelectionInput(x.root, x.atom("CLIPBOARD"), xfixes.SelectionEventMask.SetSelectionOwner)

    def _notice(self, event: Any) -> None:
        for watch in self.watches:
            if isinstance(watch, _X11Watch):
                watch.notice(event)

    def _watch(self, window: Window | None) -> Watch:
        return _X11Watch(self, window)

    def windows_now(self) -> list[Window]:
        return self.windows.now()

    def pointer_now(self) -> Point:
        found = self.x.core.QueryPointer(self.x.root).reply()
        return Point(found.root_x, found.root_y)

    def warp(self, point: Point) -> None:
        self.x.core.WarpPointer(0, self.x.root, 0, 0, 0, 0, *point)
        self.x.sync()
        self.last_warp = time.monotonic()

    def buttons_held(self) -> bool:
        return bool(self._journal.entries("buttons"))

    def clipboard_count(self) -> int:
        """Never changes, as an event tells who took the clipboard."""
        return 0

    async def ask_to_activate(self, window: Window) -> None:
        await self.windows.activate(window)

    async def raise_window(self, window: Window) -> None:
        # Window managers honour one of these or the other.
        self.x.core.ConfigureWindow(xid(window), xproto.ConfigWindow.StackMode, [xproto.StackMode.Above])
        self.x.message(xid(window), "_NET_RESTACK_WINDOW", PAGER, 0, xproto.StackMode.Above)

    async def minimize(self, window: Window) -> None:
        await self.windows.arrange(window, Arrangement.MINIMIZE)

    async def _restore(self, person: Window, visit: Visit) -> None:
        """Give the person's window the focus, and put all the windows back in their order."""

        def in_order() -> bool:
            before, now = ([window.id for window in stack] for stack in (visit.before, self.stack()))
            return [name for name in now if name in before] == [name for name in before if name in now]

        if self.find(person):
            await self.ask_to_activate(person)
            await self.x.until(lambda: not (now := self.find(person)) or now.focused, RESTORE_SECONDS)
        if not in_order():
            for window in reversed(visit.before):
                if not window.minimized:
                    await self.raise_window(window)
            await self.x.until(in_order, RESTORE_SECONDS)

    async def close(self) -> None:
        if self.x.lost:
            self.visit = None
        await super().close()


class _X11Watch(Watch):
    def __init__(self, keeper: X11Courtesy, window: Window | None) -> None:
        super().__init__(keeper, window)
        self._x, self._windows = keeper.x, keeper.windows
        self._lost_focus = self._restacked = False

    def notice(self, event: Any) -> None:
        x = self._x
        if isinstance(event, xfixes.SelectionNotifyEvent):
            if event.owner and self._windows.pid(event.owner) in self.pids:
                self._seen.add(Disturbance.CLIPBOARD)
        elif isinstance(event, xproto.PropertyNotifyEvent):
            self._restacked |= event.atom == x.atom("_NET_CLIENT_LIST_STACKING")
        elif isinstance(event, xproto.CreateNotifyEvent):
            if self._person and not event.override_redirect and self._owned(self._windows.pid(event.window)):
                # Marked in time, a new window is one that the window manager does not give the focus to.
                x.set_property(event.window, x.atom("_NET_WM_USER_TIME"), xproto.Atom.CARDINAL, [0])
        elif isinstance(event, xproto.FocusOutEvent) and self._person and event.event == xid(self._person):
            if event.mode == xproto.NotifyMode.Grab:
                self._seen.add(Disturbance.KEYBOARD)
            elif event.mode != xproto.NotifyMode.Ungrab and event.detail != xproto.NotifyDetail.Inferior:
                self._lost_focus = True

    async def look(self) -> bool:
        person, unsettled = self._person, await super().look()
        if not person or self._person is not person:  # they have gone to another window by themselves
            self._lost_focus = False
            return unsettled
        if self._lost_focus and any(window.focused for window in self._keeper.stack()):
            self._seen.add(Disturbance.FOCUS)
        # A window that takes the focus is raised with it, perhaps for less time than lies between two looks.
        if self._restacked and (self.visited or Disturbance.FOCUS in self._seen):
            self._seen.add(Disturbance.STACKING)
        return unsettled
