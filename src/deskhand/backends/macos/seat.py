"""The person's keyboard, pointer and screen."""

import math
import time
from typing import Any

import AppKit
import CoreFoundation as CF
import Quartz

from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.macos import keyboard, screens
from deskhand.backends.macos.devices import MARK, RealEvents
from deskhand.backends.macos.grants import INPUT_MONITORING
from deskhand.backends.macos.threads import RunLoop
from deskhand.backends.macos.windows import MacWindows, number_of
from deskhand.model import Modifier, Point, Window, WindowKind

_HARDWARE = Quartz.kCGEventSourceStateHIDSystemState
# Input within this of our own is taken for ours, in case the system counts that as hardware's.
_ECHO = 0.03
_KEYS = 1 << Quartz.kCGEventKeyDown | 1 << Quartz.kCGEventKeyUp


class Tap:
    """Which keys the person has down, from an event tap that only listens. It keeps nothing of a key that is up."""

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


class MacSeat(BaseSeat):
    def __init__(self, windows: MacWindows, events: RealEvents, held: Held, tap: Tap) -> None:
        super().__init__(windows, held)
        self._windows = windows
        self._events = events
        self._tap = tap
        self._last_hardware = -math.inf

    async def windows(self) -> list[Window]:
        return self._windows.now()

    def pointer_now(self) -> Point:
        place = Quartz.CGEventGetLocation(Quartz.CGEventCreate(None))
        return Point(round(place.x), round(place.y))

    async def warp(self, point: Point) -> None:
        Quartz.CGWarpMouseCursorPosition((point.x, point.y))
        Quartz.CGAssociateMouseAndMouseCursorPosition(True)  # or the mouse stays dead for a quarter of a second

    async def raise_window(self, window: Window) -> None:
        await self._windows.raise_window(window)

    async def clipboard_count(self) -> int:
        return int(AppKit.NSPasteboard.generalPasteboard().changeCount())

    async def minimize(self, window: Window) -> None:
        await self._windows.put_away(window)

    async def reaches(self, window: Window, point: Point) -> bool:
        hit = screens.hit(point)
        # A menu or a popover is a window of its own.
        beside = (each for each in self._windows.now() if each.kind in (WindowKind.POPUP, WindowKind.SHELL))
        return hit in self._windows.layers_of(window) or any(
            (number_of(each), each.pid) == (hit, window.pid) for each in beside
        )

    async def person_idle(self) -> float:
        now, held = time.monotonic(), self.held
        last = now - Quartz.CGEventSourceSecondsSinceLastEventType(_HARDWARE, Quartz.kCGAnyInputEventType)
        if abs(last - self._events.last_sent) > _ECHO:
            self._last_hardware = max(self._last_hardware, last)
        if now - self._events.last_sent > _ECHO and not (held.buttons or held.modifiers):
            # An arrow key leaves fn's flag set.
            modifiers = Quartz.CGEventSourceFlagsState(_HARDWARE) & keyboard.flags_of(set(Modifier) - {Modifier.FN})
            if modifiers or any(Quartz.CGEventSourceButtonState(_HARDWARE, button) for button in range(3)):
                return 0.0
        return now - max(self._last_hardware, self._tap.last_key)

    async def person_holds(self, key: str) -> bool:
        # The tap hears nothing under a password field or a terminal's Secure Keyboard Entry, so the keyboard decides.
        stroke = keyboard.stroke(key)
        if not stroke or not Quartz.CGEventSourceKeyState(_HARDWARE, stroke.code):
            return False
        return key not in self.held.keys or stroke.code in self._tap.down

    async def obstacle(self) -> str | None:
        return screens.obstacle()
