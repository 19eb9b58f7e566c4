"""Typing no faster than a page handles it. A browser reads keys at once, and queues them for another process."""

import contextlib
import glob
from pathlib import Path

from deskhand.backends.atspi.endpoint import is_busy
from deskhand.backends.linux import toolkits
from deskhand.waiting import retry

_IDLE_CHECKS = 2


def _descendants(pid: int) -> list[int]:
    children: list[int] = []
    for listing in glob.glob(f"/proc/{pid}/task/*/children"):
        with contextlib.suppress(OSError):
            children += map(int, Path(listing).read_bytes().split())
    return [*children, *(each for child in children for each in _descendants(child))]


class Pacer:
    """For one visit to an app."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._pages: set[int] | None = None

    async def wait(self, seconds: float) -> None:
        if self._pages is None:
            self._pages = set(_descendants(self._pid) if toolkits.by_libraries(self._pid).queues_keys else ())
        if not self._pages:
            return
        idle_checks, restless = 0, set(self._pages)
        async for _ in retry("the page to handle its keys", 0, at_least=seconds, interval=0.001):
            busy = set(filter(is_busy, self._pages))
            restless &= busy
            idle_checks = 0 if busy or is_busy(self._pid) else idle_checks + 1
            if idle_checks == _IDLE_CHECKS:
                return
        # A page that never rests says nothing of its keys, and is waited for only once.
        self._pages -= restless or self._pages
