"""The real keyboard and pointer, as a device for a visit to the foreground."""

from collections.abc import Sequence

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.windows import api, handles, injecting, keys, processes
from deskhand.backends.windows.threads import Threads
from deskhand.model.errors import invalid
from deskhand.model.geometry import Point
from deskhand.model.keys import Button, Modifier
from deskhand.model.text import quote
from deskhand.model.window import Window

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


def notches(count: int) -> list[int]:
    return [WHEEL_DELTA if count > 0 else -WHEEL_DELTA] * abs(count)


class RealDevice(Device):
    def __init__(self, threads: Threads) -> None:
        self._threads = threads

    async def begin(self, window: Window) -> None:
        processes.require_reach(window.pid, window.app_name)

    async def _send(self, events: Sequence[api.INPUT]) -> None:
        def work() -> None:
            injecting.send(events)
            # Keys that are still queued when the focus goes back to the person would be lost.
            if front := api.GetForegroundWindow():
                handles.answers(front, 1, len(events))

        await self._threads.call("input", work, "Windows")

    async def move(self, point: Point, held: Held) -> None:
        await self._send([injecting.motion(point)])

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        # The events name the mouse's own buttons, which a left-handed person has swapped.
        flags, data = _BUTTONS[_SWAPPED.get(button, button) if api.GetSystemMetrics(SM_SWAPBUTTON) else button]
        await self._send([injecting.mouse(flags if down else flags << 1, data)])

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        across = [injecting.mouse(MOUSEEVENTF_HWHEEL, each) for each in notches(dx)]
        await self._send([*across, *(injecting.mouse(MOUSEEVENTF_WHEEL, each) for each in notches(-dy))])

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        await self._send([injecting.key(keys.MODIFIERS[modifier], down)])

    async def key(self, key: str, down: bool, held: Held) -> None:
        found = keys.find(key, handles.thread_and_pid(api.GetForegroundWindow())[0])
        character = keys.character(key)
        # A letter's key would give another under Caps Lock, or in a layout that lacks it.
        if character and not held.modifiers and not (found and (character == " " or character.isdecimal())):
            return await self.text(character, held) if down else None
        if not found:
            raise invalid(f"the keyboard's layout has no key for {quote(key)}", "Type it, or press another key.")
        shifts = [keys.MODIFIERS[each] for each in found.needs if each not in held.modifiers]
        return await self._send(
            [injecting.key(each, down) for each in ([*shifts, found] if down else [found, *shifts])]
        )

    async def text(self, text: str, held: Held) -> None:
        await self._send(injecting.characters(text))
