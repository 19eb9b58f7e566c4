"""Asking about a window by its handle, and sending it messages."""

import ctypes
import time
from ctypes import byref
from ctypes.wintypes import DWORD, RECT

from deskhand.backends.windows import api, com
from deskhand.model import Rect, Window

WM_NULL, WM_COMMAND, SMTO_ABORTIFHUNG = 0x0, 0x111, 0x2
GWL_STYLE, GWL_EXSTYLE = -16, -20
_LONGEST_NAME = 1024


def id_of(handle: int) -> str:
    # Only 32 bits of a handle count, and Windows gives it with or without its sign extended.
    return f"w-{handle & 0xFFFFFFFF}"


def handle_of(window: Window) -> int:
    return int(window.id.removeprefix("w-"))


def _text(function: "ctypes._NamedFuncPointer", handle: int) -> str:
    buffer = ctypes.create_unicode_buffer(_LONGEST_NAME)
    length = function(handle, buffer, len(buffer))
    return com.from_utf16(ctypes.string_at(buffer, 2 * length))


def title(handle: int) -> str:
    """Unlike GetWindowText, this never waits for the window's thread."""
    return _text(api.InternalGetWindowText, handle)


def class_of(handle: int) -> str:
    return _text(api.GetClassName, handle)


def base_class(handle: int) -> str:
    """In lower case, the standard control that a window is built on, as those of Windows Forms and Delphi are."""
    name = _text(api.RealGetWindowClass, handle).lower()
    return name.split(".")[1] if name.startswith("windowsforms10.") else name


def style(handle: int, which: int = GWL_STYLE) -> int:
    return int(api.GetWindowLong(handle, which)) & 0xFFFFFFFF


def thread_and_pid(handle: int) -> tuple[int, int]:
    pid = DWORD()
    return api.GetWindowThreadProcessId(handle, byref(pid)), pid.value


def rect(box: RECT) -> Rect:
    return Rect(box.left, box.top, box.right - box.left, box.bottom - box.top)


def outline(handle: int) -> Rect:
    """With the invisible border by which it is resized."""
    box = RECT()
    api.GetWindowRect(handle, byref(box))
    return rect(box)


def showing(parent: int | None = None) -> list[int]:
    """The visible top-level windows, front first, or all that are visible within a window."""
    found: list[int] = []

    def add(handle: int, _: int) -> bool:
        if api.IsWindowVisible(handle):
            found.append(handle)
        return True

    if parent:
        api.EnumChildWindows(parent, api.EachWindow(add), 0)
    else:
        api.EnumWindows(api.EachWindow(add), 0)
    return found


def send(handle: int, message: int, first: int = 0, second: int = 0, seconds: float = 2.0) -> int | None:
    """The window's answer. None if there was none in time, though the message may yet be handled."""
    answer = ctypes.c_ssize_t()
    done = api.SendMessageTimeout(handle, message, first, second, SMTO_ABORTIFHUNG, int(seconds * 1000), byref(answer))
    return answer.value if done else None


def answers(handle: int, seconds: float, times: int = 1, gap: float = 0) -> bool:
    """Whether a window's thread takes messages, or the window has gone.

    Windows has no way to wait for a queue to empty, and a sent message overtakes the queue. But a thread takes
    the next queued message between two sent ones, provided that it gets to run in the `gap`.
    """
    limit = time.monotonic() + seconds
    for _ in range(times):
        while send(handle, WM_NULL, seconds=max(0.05, limit - time.monotonic())) is None:
            if not api.IsWindow(handle):
                return True
            if time.monotonic() > limit:
                return False
            time.sleep(0.05)  # one that Windows has found to hang is refused at once
        time.sleep(gap)
    return True
