"""Collecting garbage between calls. In the middle of one, that would take as long as a snapshot."""

import asyncio
import contextlib
import gc
from collections.abc import Iterator

_REST_SECONDS = 0.3
# Counts of new objects: from which a collection is of use, and at which it cannot wait.
_WORTH_IT, _OVERDUE = 20_000, 100_000


class Collector:
    def __init__(self) -> None:
        self._calls = 0
        self._timer: asyncio.TimerHandle | None = None

    @staticmethod
    def begin() -> None:
        """What has been imported and opened so far stays for good, and need never be looked at."""
        gc.freeze()
        gc.set_threshold(_OVERDUE)

    @contextlib.contextmanager
    def put_off(self) -> Iterator[None]:
        if self._timer:
            self._timer.cancel()
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls and gc.get_count()[0] > _WORTH_IT:
                self._timer = asyncio.get_running_loop().call_later(_REST_SECONDS, gc.collect)
