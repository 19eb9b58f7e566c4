"""The person's keyboard, pointer and screen."""

import asyncio
import ctypes
import math
import time
from collections.abc import Callable
from ctypes import byref
from ctypes.wintypes import POINT
from typing import Any

from deskhand.backends.common.input.focus_keeper import stack
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.windows import api, devices, handles, keys, processes
from deskhand.backends.windows.background import WM_MOUSEMOVE
from deskhand.backends.windows.threads import Pump
from deskhand.backends.windows.windows import Win32Windows
from deskhand.model import Point, Window, WindowKind

WH_KEYBOARD_LL, WH_MOUSE_LL, HC_ACTION = 13, 14, 0
WM_SYSKEYUP = 0x105
VK_LBUTTON, VK_RBUTTON, VK_MBUTTON = 1, 2, 4
DESKTOP_READOBJECTS, UOI_NAME = 0x1, 2
# Each of the person's events waits for a hook, so there is one only while it is of use.
_HOOKED_SECONDS = 5
_TICK_SECONDS = 0.02
_HOLDABLE = (VK_LBUTTON, VK_RBUTTON, VK_MBUTTON, *(key.code for key in keys.MODIFIERS.values()))


def _is_down(code: int) -> bool:
    return bool(api.GetAsyncKeyState(code) < 0)


def _point(point: POINT) -> Point:
    return Point(point.x, point.y)


def _pointer() -> Point:
    point = POINT()
    api.GetCursorPos(byref(point))
    return _point(point)


def _desktop_name(desktop: int) -> str:
    name = ctypes.create_unicode_buffer(256)
    api.GetUserObjectInformation(desktop, UOI_NAME, name, ctypes.sizeof(name), None)
    return name.value


def obstacle() -> str | None:
    """The sign-in screen and an elevation prompt are on a desktop of their own, which no ordinary process may open."""
    shown = api.OpenInputDesktop(0, False, DESKTOP_READOBJECTS)
    try:
        if not shown or _desktop_name(shown) != _desktop_name(api.GetThreadDesktop(api.GetCurrentThreadId())):
            return "the screen is locked or disconnected, or shows the secure desktop"
    finally:
        if shown:
            api.CloseDesktop(shown)
    front = api.GetForegroundWindow()
    return "the screen is locked" if front and "LockApp" in processes.names(handles.thread_and_pid(front)[1]) else None


class _Listener:
    """Notes when the person last pointed and typed, and in which window they typed. Nothing of what it was."""

    def __init__(self, pump: Pump, is_visiting: Callable[[], bool]) -> None:
        self._pump = pump
        self._is_visiting = is_visiting
        self._last = self.last_key = self._unhooked = -math.inf
        self.typed_in: int | None = None
        self._hooks: list[int] = []
        self._expiry: asyncio.TimerHandle | None = None
        self._callbacks = {
            WH_KEYBOARD_LL: self._callback(api.KBDLLHOOKSTRUCT),
            WH_MOUSE_LL: self._callback(api.MSLLHOOKSTRUCT),
        }

    def _callback(self, kind: type[ctypes.Structure]) -> Any:
        def on_input(code: int, message: int, event: int) -> int:
            details = kind.from_address(event) if code == HC_ACTION else None
            # A visit begins with no key down. Wine releases ours by itself when the focus moves.
            is_stray = message in (handles.WM_KEYUP, WM_SYSKEYUP) and self._is_visiting()
            # Some drivers and remote desktops report the pointer where it is already.
            if (
                details
                and not is_stray
                and details.dwExtraInfo != devices.MARK
                and (message != WM_MOUSEMOVE or _point(details.pt) != _pointer())
            ):
                self._note(time.monotonic(), typed=kind is api.KBDLLHOOKSTRUCT)
            return int(api.CallNextHookEx(None, code, message, event))

        return api.OnInput(on_input)

    def _note(self, when: float, *, typed: bool) -> None:
        self._last = when
        if typed:
            self.last_key, self.typed_in = when, api.GetForegroundWindow()

    def _hook(self) -> None:
        module = api.GetModuleHandle(None)
        self._hooks = [api.SetWindowsHookEx(kind, call, module, 0) for kind, call in self._callbacks.items()]
        last = api.LASTINPUTINFO(ctypes.sizeof(api.LASTINPUTINFO))
        api.GetLastInputInfo(byref(last))
        when = time.monotonic() - (api.GetTickCount() - last.dwTime) % 2**32 / 1000
        # Nothing has been sent since the hooks were taken off, so later input was the person's. It may have been a key.
        if when > self._unhooked - _TICK_SECONDS:
            self._note(when, typed=True)

    def _unhook(self) -> None:
        if self._is_visiting():  # keys sent with no hook would later pass for the person's
            self.idle()
            return
        self._expiry, self._unhooked, hooks = None, time.monotonic(), self._hooks
        self._pump.start(lambda: [api.UnhookWindowsHookEx(each) for each in hooks])

    def idle(self) -> float:
        if self._expiry:
            self._expiry.cancel()
        else:
            self._pump.start(self._hook).result()
        self._expiry = asyncio.get_running_loop().call_later(_HOOKED_SECONDS, self._unhook)
        return time.monotonic() - self._last


class Win32Seat(BaseSeat):
    def __init__(self, windows: Win32Windows, pump: Pump, held: Held) -> None:
        super().__init__(windows, held)
        self._windows = windows
        self._listener = _Listener(pump, lambda: bool(self.visit))

    def pointer_now(self) -> Point:
        return _pointer()

    async def warp(self, point: Point) -> None:
        api.SetCursorPos(*point)

    async def raise_window(self, window: Window) -> None:
        await self._windows.raise_window(window)

    async def clipboard_count(self) -> int:
        return int(api.GetClipboardSequenceNumber())

    def menu_has_input(self, windows: list[Window], pid: int) -> bool:
        """Keys go to the foreground window whatever is open. For a menu of its own, an app may have an unlisted one."""
        front = api.GetForegroundWindow()
        is_in_front = bool(front) and handles.thread_and_pid(front)[1] == pid
        return is_in_front and not any(each.focused for each in stack(windows)) and super().menu_has_input(windows, pid)

    async def reaches(self, window: Window, point: Point) -> bool:
        top = handles.top_at(point)
        if handles.id_of(top) == window.id:
            return True
        menus = (each for each in self._windows.now() if each.kind is WindowKind.POPUP and each.pid == window.pid)
        return any(each.id == handles.id_of(top) for each in menus)

    async def typed_in_focused_window(self) -> bool:
        self._listener.idle()
        return bool(self._listener.typed_in == api.GetForegroundWindow())

    async def idle_times(self) -> tuple[float, float]:
        return await self.person_idle(), time.monotonic() - self._listener.last_key

    async def person_idle(self) -> float:
        idle = self._listener.idle()
        # In a visit, what is down is ours: a press of the person's has ended it.
        return 0 if not self.visit and any(map(_is_down, _HOLDABLE)) else idle

    async def person_holds(self, key: str) -> bool:
        found = keys.find(key, 0) if keys.knows(key) and key not in self.held.keys else None
        return bool(found and _is_down(found.code))

    async def obstacle(self) -> str | None:
        return obstacle()
