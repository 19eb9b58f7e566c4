"""The stop key. Held for a second, it pauses all input as `pause` does, and the person is shown that it did."""

import asyncio
import contextlib
import time
from collections.abc import Collection

from deskhand.backends.protocols import Seat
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
        self._watched: tuple[Seat, Collection[str], float] | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._notice: asyncio.Task[None] | None = None

    async def check(self, seat: Seat, keys: Collection[str]) -> tuple[str, float] | None:
        """A stop key that the person has down, and for how long. Once that is long enough, input is paused."""
        for key in keys:
            if await seat.person_holds(key):
                now = time.monotonic()
                first, last = self._down.get(key, (now, now))
                first = first if now - last < _SAME_HOLD_SECONDS else now
                self._down[key] = first, now
                if now - first >= HOLD_SECONDS and not self._pause.on:
                    self._pause.begin()
                    note_choice("stop key", key, "Pause")
                    self._notice = asyncio.create_task(self._show(key))
                return key, now - first
            self._down.pop(key, None)
        return None

    async def _show(self, key: str) -> None:
        with contextlib.suppress(CouldNotAsk):
            async with self._ui.connection() as connection:
                connection.send(stopped_by=key)
                await connection.receive()

    def keep_watching(self, seat: Seat, keys: Collection[str]) -> None:
        self._watched = seat, keys, time.monotonic() + _WATCH_SECONDS
        if keys and (not self._watcher or self._watcher.done()):
            self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        with contextlib.suppress(DeskhandError, OSError):  # the desktop has gone
            while self._watched and time.monotonic() < self._watched[2]:
                await asyncio.sleep(_POLL if await self.check(*self._watched[:2]) else _SLOW_POLL)

    def close(self) -> None:
        for task in filter(None, (self._watcher, self._notice)):
            task.cancel()
