"""The stop key. Held for a second, it pauses all input as `pause` does, and the person is shown that it did."""

import asyncio
import contextlib
import time
from collections.abc import Collection

from deskhand.backends.protocols import Routes, StopShortcut
from deskhand.guard.audit import note_choice
from deskhand.guard.pause import Pause
from deskhand.guard.ui_client import CouldNotAsk, UiClient
from deskhand.model import DeskhandError

HOLD_SECONDS = 1.0
# A model thinks between its calls, and the person cannot tell. So the key is watched for this long after each.
_WATCH_SECONDS = 300
_SLOW_POLL, _POLL = 0.2, 0.02
# A host that was held up may have missed a release.
_SAME_HOLD_SECONDS = 2.0


class StopKey:
    def __init__(self, pause: Pause, ui: UiClient) -> None:
        self._pause = pause
        self._ui = ui
        # By key, when it was first and last seen down.
        self._down: dict[str, tuple[float, float]] = {}
        # By key, its shortcut's latest press and when that was noticed.
        self._presses: dict[str, tuple[float, float]] = {}
        self._watched: tuple[Routes, Collection[str], float] | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._notice: asyncio.Task[None] | None = None

    async def check(self, routes: Routes, keys: Collection[str]) -> tuple[str, float] | None:
        """What the person does, such as "held Escape", and for how long. Once that is long enough, input is paused."""
        for key in keys:
            if routes.stop_shortcut and await self._was_just_pressed(routes.stop_shortcut, key):
                return f"pressed {routes.stop_shortcut.prefix}{key}", HOLD_SECONDS
            if await routes.seat.person_holds(key):
                now = time.monotonic()
                first, last = self._down.get(key, (now, now))
                first = first if now - last < _SAME_HOLD_SECONDS else now
                self._down[key] = first, now
                if now - first >= HOLD_SECONDS:
                    self._begin_pause("held", key)
                return f"held {key}", now - first
            self._down.pop(key, None)
        return None

    async def _was_just_pressed(self, shortcut: StopShortcut, key: str) -> bool:
        """A press pauses once, and then counts as held for a moment, so that each running call sees it."""
        if (press := await shortcut.last_press(key)) is None:
            return False
        if key not in self._presses or self._presses[key][0] != press:
            self._presses[key] = press, time.monotonic()
            self._begin_pause("pressed", shortcut.prefix + key)
        return self._pause.on and time.monotonic() - self._presses[key][1] < HOLD_SECONDS

    def _begin_pause(self, how: str, key: str) -> None:
        if not self._pause.on:
            self._pause.begin()
            note_choice("stop key", key, "Pause")
            self._notice = asyncio.create_task(self._show(f"{how} {key}"))

    async def _show(self, deed: str) -> None:
        with contextlib.suppress(CouldNotAsk):
            async with self._ui.connection() as connection:
                connection.send(stopped_by=deed)
                await connection.receive()

    def keep_watching(self, routes: Routes, keys: Collection[str]) -> None:
        self._watched = routes, keys, time.monotonic() + _WATCH_SECONDS
        if keys and (not self._watcher or self._watcher.done()):
            self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        with contextlib.suppress(DeskhandError, OSError):  # the desktop has gone
            while self._watched and time.monotonic() < self._watched[2]:
                await asyncio.sleep(_POLL if await self.check(*self._watched[:2]) else _SLOW_POLL)

    def close(self) -> None:
        for task in filter(None, (self._watcher, self._notice)):
            task.cancel()
