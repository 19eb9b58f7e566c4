"""Noticing whether the person comes into a browser's window while the page of a session's click may yet load."""

import asyncio
import contextlib
import contextvars
import time

from deskhand.backends.protocols import Backend
from deskhand.model import DeskhandError, Window

_SECONDS, _INTERVAL, _IDLE_INTERVAL = 60, 0.1, 2
# For a person who has rested this long, who needs longer than that to come into the window and leave it.
_RESTED_SECONDS, _RESTED_INTERVAL = 2, 0.5


class VisitWatch:
    """No platform says later where the person has been, so this looks until the window gets the focus."""

    def __init__(self, backend: Backend, window: Window) -> None:
        self._title = window.title
        # A context of its own, without the deadline of the call that started it.
        self._task = contextvars.Context().run(asyncio.create_task, self._watch(backend, window.id))

    async def _watch(self, backend: Backend, window_id: str) -> None:
        began = looked = time.monotonic()
        idle = 0.0
        with contextlib.suppress(DeskhandError):  # the desktop has gone
            while looked < began + _SECONDS:
                await asyncio.sleep(_RESTED_INTERVAL if idle > _RESTED_SECONDS else _INTERVAL)
                idle, now = await backend.input.seat.person_idle(), time.monotonic()
                # Listing the windows is slow on some platforms, and a person at rest goes nowhere.
                if idle > now - looked and now < looked + _IDLE_INTERVAL:
                    continue
                looked = now
                window = next((each for each in await backend.windows.windows() if each.id == window_id), None)
                if not window or (window.focused and idle < now - began):
                    return
                self._title = window.title

    def came_unvisited(self, window: Window) -> bool:
        """Whether the window got the title that it has now before the person came into it."""
        return window.title == self._title or not (self._task.done() or window.focused)

    def stop(self) -> None:
        self._task.cancel()


class VisitWatches(dict[str, VisitWatch]):
    """A session's state, by window."""
