"""What all sessions of one host share."""

import asyncio
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskhand.backends.cdp.browser import Browser
from deskhand.backends.protocols import Backend
from deskhand.waiting import Deadline


class Desktop:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        # The browsers that the browser commands have used, by pid.
        self.browsers: dict[int, Browser] = {}
        self._locks: weakref.WeakValueDictionary[int, asyncio.Lock] = weakref.WeakValueDictionary()

    @asynccontextmanager
    async def input_turn(self, pid: int, deadline: Deadline) -> AsyncIterator[None]:
        """Input to one app happens in the order of asking. Other apps do not wait for it."""
        lock = self._locks.setdefault(pid, asyncio.Lock())
        if lock.locked():
            deadline.note("queued behind other input to this app")
        async with lock:
            deadline.restart()  # time in the queue is not time spent waiting for the target
            yield
