"""The person's keyboard, pointer and screen."""

import math
import time
from typing import Any

import AppKit
import CoreFoundation as CF
import Quartz

from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.macos import ax, keyboard, processes, screens
from deskhand.backends.macos.devices import MARK, Events
from deskhand.backends.macos.grants import INPUT_MONITORING
from deskhand.backends.macos.threads import RunLoop, Threads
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
    def __init__(self, threads: Threads, windows: MacWindows, held: Held, tap: Tap) -> None:
        super().__init__(windows, held)
        self._windows = windows
        self._threads = threads
        self._tap = tap
        # By kind of event, when the person last made one.
        self._last_hardware = dict.fromkeys((Quartz.kCGAnyInputEventType, Quartz.kCGEventKeyDown), -math.inf)
        # The window that had the focus at the last listing, when that was, and when another last had it.
        self._focused: str | None = None
        self._listed = self._focus_moved = -math.inf

    async def windows(self) -> list[Window]:
        windows = self._windows.now()
        if (focused := next((each.id for each in windows if each.focused), None)) != self._focused:
            self._focused, self._focus_moved = focused, self._listed
        self._listed = time.monotonic()
        return windows

    async def typed_in_focused_window(self) -> bool:
        await self.windows()
        return await self.last_key() > self._focus_moved

    def menu_has_input(self, windows: list[Window], pid: int) -> bool:
        """Lists of suggestions lie on the same layer as menus, and take no keys from the app in front."""
        return super().menu_has_input(windows, pid) and processes.front_pid() == pid

    async def keys_are_diverted(self, pid: int) -> bool:
        """Spotlight and other launchers take the keyboard, while the app in front stays the same."""
        owner = await self._threads.call(0, "the app that has the keyboard", ax.keyboard_pid)
        return owner is not None and owner != pid and not self._windows.process(owner).is_panel_service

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

    def _idle(self, kind: int) -> float:
        last = time.monotonic() - Quartz.CGEventSourceSecondsSinceLastEventType(_HARDWARE, kind)
        # Our last key may lie long before our last event. The tap hears the person's keys between the two.
        if last > Events.last_sent + _ECHO or (kind != Quartz.kCGEventKeyDown and last < Events.last_sent - _ECHO):
            self._last_hardware[kind] = max(self._last_hardware[kind], last)
        return time.monotonic() - max(self._last_hardware[kind], self._tap.last_key)

    async def idle_times(self) -> tuple[float, float]:
        return await self.person_idle(), self._idle(Quartz.kCGEventKeyDown)

    async def person_idle(self) -> float:
        idle, held = self._idle(Quartz.kCGAnyInputEventType), self.held
        if time.monotonic() - Events.last_sent > _ECHO and not (held.buttons or held.modifiers):
            # An arrow key leaves fn's flag set.
            modifiers = Quartz.CGEventSourceFlagsState(_HARDWARE) & keyboard.flags_of(set(Modifier) - {Modifier.FN})
            if modifiers or any(Quartz.CGEventSourceButtonState(_HARDWARE, button) for button in range(3)):
                return 0.0
        return idle

    async def person_holds(self, key: str) -> bool:
        # The tap hears nothing under a password field or a terminal's Secure Keyboard Entry, so the keyboard decides.
        stroke = keyboard.stroke(key)
        if not stroke or not Quartz.CGEventSourceKeyState(_HARDWARE, stroke.code):
            return False
        return key not in self.held.keys or stroke.code in self._tap.down

    async def obstacle(self) -> str | None:
        return screens.obstacle()
