"""When the keyboard and the pointer were last used, by the server's own clocks. Nothing has to listen for that."""

import math
import struct
import time

from xcffib import screensaver, sync

from deskhand.backends.x11.connection import Connection, data

# The numbers of the master pointer and keyboard are fixed.
_COUNTERS = (b"DEVICEIDLETIME 2", b"DEVICEIDLETIME 3")
_SAME_MOMENT = 0.002


def _system_counters(listed: bytes) -> dict[bytes, int]:
    """xcffib's own parser gets the padding of this reply wrong."""
    counters, at = {}, 0
    while at + 14 <= len(listed):
        number, length = struct.unpack_from("=I8xH", listed, at)
        counters[listed[at + 14 : at + 14 + length]] = number
        at += (14 + length + 3) // 4 * 4
    return counters


class IdleClocks:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._saver = x.extension(screensaver)
        self._sync = x.extension(sync)
        self._counters: list[int] = []
        if self._sync:
            self._sync.Initialize(3, 1).reply()
            known = _system_counters(data(self._sync.ListSystemCounters()))
            self._counters = [known[name] for name in _COUNTERS if name in known]
        # When both clocks were last set at once. The server does that as it starts, and for a player that keeps the
        # screen awake, so it is nobody's input.
        self._reset = -math.inf

    def read(self) -> tuple[float, float]:
        """Seconds since the pointer was used, and since the keyboard was. Our own real input counts too."""
        if len(self._counters) < len(_COUNTERS):
            idle = self._saver.QueryInfo(self._x.root).reply().ms_since_user_input / 1000 if self._saver else math.inf
            return idle, idle
        cookies = [self._sync.QueryCounter(counter) for counter in self._counters]
        values = [cookie.reply().counter_value for cookie in cookies]
        pointer, keys = ((value.hi << 32 | value.lo) / 1000 for value in values)
        now = time.monotonic()
        if abs(pointer - keys) <= _SAME_MOMENT:
            self._reset = now - min(pointer, keys)
        pointer, keys = (math.inf if now - idle < self._reset + 0.05 else idle for idle in (pointer, keys))
        return pointer, keys
