"""What all sessions of one host share."""

import asyncio
import weakref

from deskhand.backends.cdp.browser import Browser
from deskhand.backends.protocols import Backend


class Desktop:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        # The browsers that the browser commands have used, by pid.
        self.browsers: dict[int, Browser] = {}
        self._locks: weakref.WeakValueDictionary[int, asyncio.Lock] = weakref.WeakValueDictionary()

    def input_lock(self, pid: int) -> asyncio.Lock:
        """Input to one app happens in the order of asking. Other apps do not wait for it."""
        return self._locks.setdefault(pid, asyncio.Lock())
