"""Real input events, which Windows treats as the keyboard's and the mouse's."""

import ctypes
import struct
from collections.abc import Sequence

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.windows import api, com, handles, keys, processes
from deskhand.backends.windows.handles import NOTEPAD_EDITOR, WM_CHAR, WM_KEYDOWN, WM_KEYUP
from deskhand.backends.windows.threads import Threads
from deskhand.model import Button, Code, DeskhandError, Modifier, Point, Window, invalid
from deskhand.model.text import quote

INPUT_MOUSE, INPUT_KEYBOARD = 0, 1
KEYEVENTF_EXTENDEDKEY, KEYEVENTF_KEYUP, KEYEVENTF_UNICODE = 0x1, 0x2, 0x4
MOUSEEVENTF_MOVE, MOUSEEVENTF_VIRTUALDESK, MOUSEEVENTF_ABSOLUTE = 0x1, 0x4000, 0x8000
SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN = 76, 77, 78, 79
# On each of our events. Windows' own flag would not do: an on-screen keyboard's events are injected, and the person's.
MARK = int.from_bytes(b"dskh")
MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_MIDDLEDOWN, MOUSEEVENTF_XDOWN = 0x2, 0x8, 0x20, 0x80
MOUSEEVENTF_WHEEL, MOUSEEVENTF_HWHEEL, WHEEL_DELTA = 0x800, 0x1000, 120
XBUTTON1, XBUTTON2, SM_SWAPBUTTON = 1, 2, 23
# Each release is the next bit after its press.
_BUTTONS = {
    Button.LEFT: (MOUSEEVENTF_LEFTDOWN, 0),
    Button.RIGHT: (MOUSEEVENTF_RIGHTDOWN, 0),
    Button.MIDDLE: (MOUSEEVENTF_MIDDLEDOWN, 0),
    Button.BACK: (MOUSEEVENTF_XDOWN, XBUTTON1),
    Button.FORWARD: (MOUSEEVENTF_XDOWN, XBUTTON2),
}
_SWAPPED = {Button.LEFT: Button.RIGHT, Button.RIGHT: Button.LEFT}


def mouse_event(flags: int, data: int = 0, x: int = 0, y: int = 0) -> api.INPUT:
    event = api.INPUT(INPUT_MOUSE)
    event.Anonymous.mi = api.MOUSEINPUT(x, y, data & 0xFFFFFFFF, flags, 0, MARK)
    return event


def _keyboard_event(code: int, scan: int, flags: int) -> api.INPUT:
    event = api.INPUT(INPUT_KEYBOARD)
    event.Anonymous.ki = api.KEYBDINPUT(code, scan, flags, 0, MARK)
    return event


def _key_event(which: keys.Key, down: bool) -> api.INPUT:
    flags = KEYEVENTF_EXTENDEDKEY * which.extended | KEYEVENTF_KEYUP * (not down)
    return _keyboard_event(which.code, which.scan, flags)


def units(text: str) -> list[int]:
    return [unit for (unit,) in struct.iter_unpack("<H", com.utf16(text))]


def _text_events(text: str) -> list[api.INPUT]:
    return [_keyboard_event(0, unit, KEYEVENTF_UNICODE | up) for unit in units(text) for up in (0, KEYEVENTF_KEYUP)]


def share(position: int, start: int, size: int) -> int:
    """The middle of a pixel, in 65,536ths of the way across all monitors."""
    return ((position - start) * 0x10000 + 0x8000) // size


def _motion_event(point: Point) -> api.INPUT:
    metrics = SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN
    left, top, width, height = map(api.GetSystemMetrics, metrics)
    flags = MOUSEEVENTF_MOVE | MOUSEEVENTF_ABSOLUTE | MOUSEEVENTF_VIRTUALDESK
    return mouse_event(flags, 0, share(point.x, left, width), share(point.y, top, height))


def send(events: Sequence[api.INPUT]) -> None:
    if api.SendInput(len(events), (api.INPUT * len(events))(*events), ctypes.sizeof(api.INPUT)) != len(events):
        message = "Windows refused the input"
        raise DeskhandError(Code.PERM_DENIED, message, "Ask the person whether the screen is locked, or asks them.")


def notches(count: int) -> list[int]:
    return [WHEEL_DELTA if count > 0 else -WHEEL_DELTA] * abs(count)


def _notepads_editor() -> int:
    """Zero unless it has the focus. It garbles injected characters, even 20 ms apart, so it is posted them."""
    control = handles.focus_in(front) if (front := api.GetForegroundWindow()) else 0
    return control if control and handles.base_class(control) == NOTEPAD_EDITOR else 0


class RealDevice(Device):
    def __init__(self, threads: Threads | None = None) -> None:
        self._threads = threads or Threads()

    async def begin(self, window: Window) -> None:
        processes.require_reach(window.pid, window.app_name)
        self.single_click_gap = max(Device.single_click_gap, api.GetDoubleClickTime() / 1000 + 0.02)

    async def _post(self, control: int, messages: Sequence[tuple[int, int, int]]) -> None:
        def work() -> None:
            for message in messages:
                api.PostMessage(control, *message)
            handles.answers(control, 5, len(messages) + 1)

        await self._threads.call("input", work, "Notepad")

    async def _send(self, events: Sequence[api.INPUT]) -> None:
        def work() -> None:
            send(events)
            # Keys that are still queued when the focus goes back to the person would be lost.
            if front := api.GetForegroundWindow():
                handles.answers(front, 1, len(events))

        await self._threads.call("input", work, "Windows")

    async def move(self, point: Point, held: Held) -> None:
        await self._send([_motion_event(point)])

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        # The events name the mouse's own buttons, which a left-handed person has swapped.
        flags, data = _BUTTONS[_SWAPPED.get(button, button) if api.GetSystemMetrics(SM_SWAPBUTTON) else button]
        await self._send([mouse_event(flags if down else flags << 1, data)])

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        across = [mouse_event(MOUSEEVENTF_HWHEEL, each) for each in notches(dx)]
        await self._send([*across, *(mouse_event(MOUSEEVENTF_WHEEL, each) for each in notches(-dy))])

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        await self._send([_key_event(keys.MODIFIERS[modifier], down)])

    async def key(self, key: str, down: bool, held: Held) -> None:
        found = keys.find(key, handles.thread_and_pid(api.GetForegroundWindow())[0])
        character = keys.character(key)
        # A letter's key would give another under Caps Lock, or in a layout that lacks it.
        if character and not held.modifiers and not (found and (character == " " or character.isdecimal())):
            return await self.text(character, held) if down else None
        if not found:
            raise invalid(f"the keyboard's layout has no key for {quote(key)}", "Type it, or press another key.")
        # Posted text would overtake a line's end that came another way.
        if key in ("Return", "Tab") and not held.modifiers and (editor := _notepads_editor()):
            return await self._post(editor, [(WM_KEYDOWN if down else WM_KEYUP, found.code, found.details(down))])
        shifts = [keys.MODIFIERS[each] for each in found.needs if each not in held.modifiers]
        return await self._send([_key_event(each, down) for each in ([*shifts, found] if down else [found, *shifts])])

    async def text(self, text: str, held: Held) -> None:
        if editor := _notepads_editor():
            await self._post(editor, [(WM_CHAR, unit, 1) for unit in units(text)])
        else:
            await self._send(_text_events(text))
