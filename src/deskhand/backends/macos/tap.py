"""Which keys the person has down, from an event tap that only listens. It keeps nothing of a key that is up."""

import math
import time
from typing import Any

import CoreFoundation as CF
import Quartz

from deskhand.backends.macos.devices import MARK
from deskhand.backends.macos.grants import INPUT_MONITORING
from deskhand.backends.macos.threads import RunLoop

_KEYS = 1 << Quartz.kCGEventKeyDown | 1 << Quartz.kCGEventKeyUp


class Tap:
    def __init__(self, loop: RunLoop) -> None:
        self.down: set[int] = set()
        self.last_key = -math.inf
        self._port: Any = None
        # Without the grant, making a tap would show the system's prompt.
        if INPUT_MONITORING.held():
            self._port = Quartz.CGEventTapCreate(
                Quartz.kCGSessionEventTap,
                Quartz.kCGHeadInsertEventTap,
                Quartz.kCGEventTapOptionListenOnly,
                _KEYS,
                self._on_event,
                None,
            )
        if self._port:
            loop.add(CF.CFMachPortCreateRunLoopSource(None, self._port, 0))

    def _on_event(self, proxy: Any, kind: int, event: Any, info: None) -> None:
        """pyobjc never frees an event that is returned, so every keystroke would stay. A listener need return none."""
        if kind in (Quartz.kCGEventTapDisabledByTimeout, Quartz.kCGEventTapDisabledByUserInput):
            self.down.clear()
            if self._port:
                Quartz.CGEventTapEnable(self._port, True)
        elif Quartz.CGEventGetIntegerValueField(event, Quartz.kCGEventSourceUserData) != MARK:
            self.last_key = time.monotonic()
            code = Quartz.CGEventGetIntegerValueField(event, Quartz.kCGKeyboardEventKeycode)
            (self.down.add if kind == Quartz.kCGEventKeyDown else self.down.discard)(code)

    async def close(self) -> None:
        port, self._port = self._port, None
        if port:
            CF.CFMachPortInvalidate(port)
