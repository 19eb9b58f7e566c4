"""Whether an app is still reacting, told by its accessibility events."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Hashable

from deskhand.model import Window

_FOLLOW_SECONDS = 60
# What sends events this often within this many seconds is an animation, which never ends by waiting.
_ANIMATION_FRAMES, _MEMORY_SECONDS = 6, 1.5


class EventActivity(ABC):
    def __init__(self) -> None:
        self._events: dict[int, deque[tuple[float, Hashable]]] = {}
        self._expiries: dict[int, asyncio.TimerHandle] = {}

    @abstractmethod
    async def subscribe(self, window: Window) -> bool:
        """Have the events of the window's app go to `noticed`. False if that failed, and is to be tried again."""

    @abstractmethod
    def unsubscribe(self, pid: int) -> None:
        """This must not wait for the app."""

    def noticed(self, pid: int, source: Hashable) -> None:
        """May be called from any thread. `source` tells one element's events of one kind from all others."""
        if (events := self._events.get(pid)) is not None:
            events.append((time.monotonic(), source))

    async def follow(self, window: Window) -> None:
        pid = window.pid
        if pid not in self._events:
            self._events[pid], subscribed = deque(maxlen=512), False
            try:
                subscribed = await self.subscribe(window)
            finally:
                if not subscribed:
                    self._events.pop(pid, None)
        if pid in self._events:
            if earlier := self._expiries.get(pid):
                earlier.cancel()
            self._expiries[pid] = asyncio.get_running_loop().call_later(_FOLLOW_SECONDS, self._unfollow, pid)

    def _unfollow(self, pid: int) -> None:
        self._expiries.pop(pid).cancel()
        self._events.pop(pid, None)
        self.unsubscribe(pid)

    async def last_change(self, window: Window, since: float) -> float:
        events = self._events.get(window.pid, deque()).copy()
        before = [(when, source) for when, source in events if since - _MEMORY_SECONDS < when < since]
        frames = Counter(source for _, source in {(round(when * 100), source) for when, source in before})
        return max((when for when, source in events if frames[source] < _ANIMATION_FRAMES), default=0.0)

    async def busy(self, window: Window) -> bool:
        """Neither system says whether a process is on a processor. `catch_up` finds an app that is at work."""
        return False

    async def close(self) -> None:
        for pid in list(self._expiries):
            self._unfollow(pid)
