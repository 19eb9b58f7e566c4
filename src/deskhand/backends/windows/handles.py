"""Asking about a window by its handle, and sending it messages."""

import ctypes
import time
from ctypes import byref
from ctypes.wintypes import DWORD, POINT, RECT

from deskhand.backends.windows import api, com
from deskhand.model import Point, Rect, Window

WM_NULL, WM_COMMAND, SMTO_ABORTIFHUNG = 0x0, 0x111, 0x2
WM_KEYDOWN, WM_KEYUP, WM_CHAR = 0x100, 0x101, 0x102
GWL_STYLE, GWL_EXSTYLE, GA_ROOT = -16, -20, 2
# The editor of Windows 11's Notepad.
NOTEPAD_EDITOR = "richeditd2dpt"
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


def is_from_forms(handle: int) -> bool:
    return class_of(handle).startswith("WindowsForms10.")


def control_at(point: Point) -> int:
    """What a real click would reach, Start and other windows that are in no list included. Zero if nothing."""
    return int(api.WindowFromPoint(POINT(*point)) or 0) & 0xFFFFFFFF


def top_at(point: Point) -> int:
    return int(api.GetAncestor(control_at(point), GA_ROOT) or 0) & 0xFFFFFFFF


def focus_in(window: int) -> int:
    """The control that has the focus in a window's thread. Zero while that thread is not the active one."""
    facts = api.GUITHREADINFO(ctypes.sizeof(api.GUITHREADINFO))
    api.GetGUIThreadInfo(thread_and_pid(window)[0], byref(facts))
    return int(facts.hwndFocus or 0)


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
