"""Where and when windows draw.

An animation sends an event for each frame, and waking up for each would cost an idle host several percent of a core.
So these events have a connection of their own, which is read only when someone asks, and now and then to empty it.
Nothing is lost by that, since each event carries the time at which it was drawn.
"""

import asyncio
import contextlib
import struct
import time
from collections.abc import Callable

import xcffib
from xcffib import damage

from deskhand.backends.x11.connection import Connection, clock, take_events
from deskhand.model import DeskhandError, Rect

_READ_SECONDS = 0.5
# The server rounds its time down, and may take it from a coarse clock.
_ROUNDING_MS = 2
# An event that seems older comes from a server with another clock, as on another machine.
_OLDEST_MS = 5000
# DamageNotify's type, drawable, time and area, and the drawable's corner.
_EVENT = struct.Struct("=B3xI4xIhhHHhh")


class Repaints:
    def __init__(self, x: Connection, on_repaint: Callable[[int, float, Rect], None]) -> None:
        """`on_repaint` gets the window, the time on the monotonic clock, and the area."""
        self._x = x
        self._raw = raw = x.another()
        self._on_repaint = on_repaint
        self._damage = raw(damage.key)
        self._damage.QueryVersion(1, 1).reply()
        self._notify = raw.core.QueryExtension(len(damage.key.name), damage.key.name).reply().first_event
        self._watched: dict[int, int] = {}
        self._timer: asyncio.TimerHandle | None = None

    def watch(self, window: int) -> None:
        with contextlib.suppress(xcffib.ConnectionException):
            self._watched[window] = self._raw.generate_id()
            self._damage.Create(self._watched[window], window, damage.ReportLevel.RawRectangles)
        self.sync()

    def unwatch(self, window: int) -> None:
        with contextlib.suppress(xcffib.XcffibException, KeyError):
            self._damage.Destroy(self._watched.pop(window))
            self._raw.flush()

    def sync(self) -> None:
        """Report all that was drawn until now."""
        events = take_events(self._raw, _EVENT)
        if events:
            self._x.sync()  # an echo is known by the main connection's events
        now, server_now = time.monotonic(), clock()
        for kind, window, stamp, x, y, width, height, left, top in events:
            age = (server_now - stamp - _ROUNDING_MS) & 0xFFFFFFFF
            when = now - age / 1000 if age < _OLDEST_MS else now
            # Any other is an error about a window that has gone.
            if kind == self._notify and not self._x.is_echo(Rect(left + x, top + y, width, height), when):
                self._on_repaint(window, when, Rect(x, y, width, height))
        if self._watched and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_READ_SECONDS, self._empty)

    def _empty(self) -> None:
        self._timer = None
        with contextlib.suppress(DeskhandError):
            if not self._x.lost:
                self.sync()
