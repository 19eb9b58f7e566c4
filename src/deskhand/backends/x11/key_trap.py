"""Keeping the person's keys from a window that has just stolen the focus.

A window manager may focus an app's new dialog, and getting the focus back takes some milliseconds. So each window of
the app has a synchronous passive grab on all keys. It does nothing while the focus is elsewhere. A key that would reach
such a window freezes the keyboard instead, and the server replays it once the focus is back. The grabs end with our
connection, so a killed host leaves nothing frozen.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from xcffib import xproto

from deskhand.backends.x11.connection import Connection


class KeyTrap:
    def __init__(self, x: Connection, return_focus: Callable[[], Awaitable[None]]) -> None:
        self.windows: set[int] = set()
        self._x = x
        self._return_focus = return_focus
        self._tasks: set[asyncio.Task[None]] = set()
        x.listeners.append(self._on_event)

    def cover(self, windows: set[int]) -> None:
        """Trap the keys for just these windows."""
        if windows == self.windows or self._x.lost:
            return
        core, every = self._x.core, xproto.ModMask.Any
        for number in windows - self.windows:
            core.GrabKey(False, number, every, xproto.Grab.Any, xproto.GrabMode.Async, xproto.GrabMode.Sync)
        for number in self.windows - windows:
            core.UngrabKey(xproto.Grab.Any, number, every)
        self.windows = windows
        self._x.raw.flush()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.KeyPressEvent):  # we select no keys, so only a grab brings one
            self._tasks.add(task := asyncio.create_task(self._pass_on()))
            task.add_done_callback(self._tasks.discard)

    async def _pass_on(self) -> None:
        try:
            await self._return_focus()
        finally:
            if not self._x.lost:
                self._x.core.AllowEvents(xproto.Allow.ReplayKeyboard, xproto.Time.CurrentTime)
                self._x.raw.flush()
