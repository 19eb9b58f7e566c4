"""Calls to apps while windows are listed. An app that hangs must not hold up the list."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import psutil

from deskhand.backends.atspi.endpoint import is_busy, status
from deskhand.backends.protocols import NoTree
from deskhand.model import DeskhandError
from deskhand.waiting import note, retry

_TIMEOUT, _BUSY_TIMEOUT = 0.4, 3
_SKIP_SECONDS = 3
Answer = TypeVar("Answer")


def _times_woken(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        return sum(psutil.Process(pid).num_ctx_switches())
    return 0


class AppCalls:
    def __init__(self) -> None:
        self._skipped: dict[int, float] = {}

    def answered(self, pid: int) -> None:
        self._skipped.pop(pid, None)

    async def call(self, pid: int, request: Callable[[], Awaitable[Answer]]) -> Answer | None:
        """None if the app has no tree or does not answer. One that did not is skipped for a while."""
        now = time.monotonic()
        self._skipped = {other: until for other, until in self._skipped.items() if until > now}
        if pid in self._skipped or status(pid) == psutil.STATUS_STOPPED:
            return None
        task = asyncio.ensure_future(request())

        async def wait(seconds: float) -> None:
            await asyncio.wait([task], timeout=seconds)

        try:
            await wait(_TIMEOUT)
            woken = None
            async for _ in retry(f"process {pid}", 0, at_least=_BUSY_TIMEOUT, interval=_TIMEOUT, sleep=wait):
                if task.done():
                    return task.result()
                # A request may be many calls. On a busy machine an app that answers each is mostly found asleep.
                earlier, woken = woken, _times_woken(pid)
                if not is_busy(pid) and woken == earlier:
                    break
            note(f"process {pid} does not answer, so its dialogs and menus may be missing")
            self._skipped[pid] = time.monotonic() + _SKIP_SECONDS
            return None
        except (NoTree, DeskhandError):
            return None
        finally:
            task.cancel()
