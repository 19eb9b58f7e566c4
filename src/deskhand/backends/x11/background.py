"""Input that the person does not notice: events sent straight to a window, which is told that it has the focus."""

import asyncio
import struct
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from xcffib import xproto

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.hands import Composes
from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.routes import BackgroundInput
from deskhand.backends.linux import toolkits
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.connection import Connection, clock, reply
from deskhand.backends.x11.devices import BUTTON_PRESS, BUTTON_RELEASE, BUTTONS, KEY_PRESS, MOTION, X11Device
from deskhand.backends.x11.keyboard import MASKS, Keyboard, check_keys
from deskhand.backends.x11.seat import X11Seat
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.backends.x11.xkb import Stroke
from deskhand.model import Modifier, Point, Window, timed_out
from deskhand.waiting import retry

_ENTER, _LEAVE, _FOCUS_IN, _FOCUS_OUT = range(7, 11)
_CATCH_UP_SECONDS = 2
_SAME_SCREEN, _SAME_SCREEN_CROSSING = b"\1\0", b"\0\2"


def _button_bit(button: int) -> int:
    return 0x80 << button if button <= 5 else 0


class SentEvents:
    """What the background route remembers between visits."""

    def __init__(
        self,
        x: Connection,
        windows: X11Windows,
        activity: X11Activity,
        keyboard: Keyboard,
        composes: Composes,
        seat: X11Seat | None = None,
    ) -> None:
        self.x = x
        self.windows = windows
        self.route = BackgroundInput(activity, self._open_device, check_keys, x.journal("SENT"), composes)
        self._seat = seat
        self._activity = activity
        self._keyboard = keyboard
        # By process, the window that was told it has the focus. Losing that closes menus and commits half-done edits,
        # so no timer ends it: the window keeps it for as long as a session uses the window.
        self._fake_focus: dict[int, int] = {}
        # By process, the X window that the pointer was last sent to.
        self.receivers: dict[int, int] = {}
        self._last_time = 0
        self._translated: dict[tuple[int, Point], Any] = {}
        x.listeners.append(self._on_event)

    def _on_event(self, event: Any) -> None:
        # The real focus has come or gone, and has overruled ours.
        if isinstance(event, xproto.FocusInEvent | xproto.FocusOutEvent) and event.mode == xproto.NotifyMode.Normal:
            self._fake_focus = {pid: number for pid, number in self._fake_focus.items() if number != event.event}

    @asynccontextmanager
    async def _open_device(self, window: Window, seconds: float) -> AsyncIterator[Device]:
        number, composes = xid(window), bool(self._seat and await self._seat.may_compose())
        tells_focus = not composes or await self._may_tell_focus(window, seconds)
        focused = next((other for other in self.windows.now() if other.focused), None)
        # An app has one idea of where the focus is. If the person is in another of its windows, they get it back.
        persons = xid(focused) if focused and focused.pid == window.pid and focused.id != window.id else None
        if not tells_focus:
            persons = None
            self._blur(window.pid)
        elif not focused or focused.id != window.id:
            if self._fake_focus.get(window.pid) != number:
                self._blur(window.pid)
            self._fake_focus[window.pid] = number
            # Sent at each visit, since a menu's grab can undo it. But it would close an open menu.
            if not self.windows.popups(window.pid):
                if persons:
                    self._send_focus(persons, _FOCUS_OUT)
                self._send_focus(number, _FOCUS_IN)
                await self._activity.catch_up(window, seconds)
        try:
            device = _SentDevice(self, window, self._keyboard)
            device.has_focus = tells_focus
            yield device
        finally:
            if persons and not self.windows.popups(window.pid):
                await self._activity.catch_up(window, seconds)
                self._blur(window.pid)
                self._send_focus(persons, _FOCUS_IN)
            self.x.sync()

    async def _may_tell_focus(self, window: Window, seconds: float) -> bool:
        """A FocusIn would cost the person a word that they are composing. So do without it, or wait for the word."""
        async for _ in retry("the person to finish a word", 0, at_least=seconds):
            is_focused = any(each.focused and each.id == window.id for each in self.windows.now())
            if is_focused or self.windows.popups(window.pid) or not (self._seat and await self._seat.composing()):
                return True
            if not toolkits.by_libraries(window.pid).needs_sent_focus:
                return False
        why = "the person may be half-way through a word in their input method, which would drop it; nothing was sent"
        raise timed_out(why, "Wait for the person, or give a longer --timeout.")

    @asynccontextmanager
    async def unfocused(self, window: Window) -> AsyncIterator[None]:
        self._send_focus(xid(window), _FOCUS_OUT)
        try:
            await self._activity.catch_up(window, _CATCH_UP_SECONDS)
            yield
        finally:
            self._send_focus(xid(window), _FOCUS_IN)
            self.x.raw.flush()
        await self._activity.catch_up(window, _CATCH_UP_SECONDS)

    def _send_focus(self, number: int, kind: int) -> None:
        self.x.send(number, struct.pack("=BBxxIB", kind, xproto.NotifyDetail.Nonlinear, number, 0))

    def _blur(self, pid: int) -> None:
        if (number := self._fake_focus.pop(pid, None)) and not self.x.lost:
            self._send_focus(number, _FOCUS_OUT)
            self.x.raw.flush()

    def send_pointer(self, kind: int, detail: int, number: int, point: Point, state: int) -> None:
        """Events sent with no wait between them leave in one write, so that no real one gets into a double click.

        Some apps grab the pointer at a press, hear where the real one is, and would then count clicks anew.
        """
        x = self.x
        if not self._translated:
            asyncio.get_running_loop().call_soon(self._translated.clear)
        if (number, point) not in self._translated:
            self._translated[number, point] = reply(x.core.TranslateCoordinates(x.root, number, *point))
        if inside := self._translated[number, point]:
            # Each press gets a time of its own, or some toolkits take it for a copy of the last. The counter is not
            # cut to 32 bits, since the server's clock wraps after 49 days.
            self._last_time = max(int(time.monotonic() * 1000), self._last_time + (kind == BUTTON_PRESS))
            head = struct.pack("=BBxxIIII", kind, detail, self._last_time & 0xFFFFFFFF, x.root, number, 0)
            place = struct.pack("=hhhhH", *point, inside.dst_x, inside.dst_y, state)
            x.send(number, head + place + (_SAME_SCREEN_CROSSING if kind in (_ENTER, _LEAVE) else _SAME_SCREEN))
        x.flush_soon()

    async def release_unused(self, in_use: set[str]) -> None:
        for pid, number in list(self._fake_focus.items()):
            if f"w-{number}" not in in_use:
                self._blur(pid)

    async def close(self) -> None:
        await self.route.close()
        await self.release_unused(set())


class _SentDevice(X11Device):
    modifiers_are_flags = True

    def __init__(self, events: SentEvents, window: Window, keyboard: Keyboard) -> None:
        super().__init__(events.x, keyboard)
        self._events = events
        self._window, self._pid = window, window.pid
        self._last_time = 0

    def _state(self, held: Held) -> int:
        buttons = sum(_button_bit(BUTTONS[button]) for button in held.buttons)
        return sum(MASKS[modifier] for modifier in held.modifiers) | self._keyboard.group << 13 | buttons

    def _receiver(self, point: Point) -> int:
        """The innermost X window of the app at a point. Some toolkits have one for each widget."""
        x, windows, pid = self._x, self._events.windows, self._pid
        number = xid(next((popup for popup in windows.popups(pid) if popup.bounds.holds(point)), self._window))
        while (inside := reply(x.core.TranslateCoordinates(x.root, number, *point))) and inside.child:
            # A browser's GPU process draws in a child window of its own, which takes no input.
            if windows.pid(inside.child) not in (0, pid):
                break
            number = inside.child
        return number

    async def move(self, point: Point, held: Held) -> None:
        events, pid, state = self._events, self._pid, self._state(held)
        # While a button is down, the window that got the press gets all motion.
        if not held.buttons:
            last, events.receivers[pid] = events.receivers.get(pid), self._receiver(point)
            if last and last != events.receivers[pid]:
                events.send_pointer(_LEAVE, xproto.NotifyDetail.Nonlinear, last, point, state)
            events.send_pointer(_ENTER, xproto.NotifyDetail.Nonlinear, events.receivers[pid], point, state)
        events.send_pointer(MOTION, 0, events.receivers[pid], point, state)

    def _click(self, point: Point, number: int, down: bool, held: Held) -> None:
        receivers, pid = self._events.receivers, self._pid
        if not held.point or pid not in receivers:
            receivers[pid] = self._receiver(point)
        # An event carries the state from just before it.
        state = self._state(held) & ~_button_bit(number) if down else self._state(held) | _button_bit(number)
        self._events.send_pointer(BUTTON_PRESS if down else BUTTON_RELEASE, number, receivers[pid], point, state)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        self._send_key(self._keyboard.modifier(modifier), down, self._state(held) & ~(MASKS[modifier] * down))

    def _strike(self, stroke: Stroke, down: bool, held: Held) -> None:
        self._send_key(stroke.keycode, down, self._state(held) | stroke.mask)

    def _send_key(self, keycode: int, down: bool, state: int) -> None:
        x, number = self._x, xid(self._window)
        # A release and a press of one key at one time are how X spells auto-repeat, and toolkits merge them.
        self._last_time = max(clock(), self._last_time + 1) & 0xFFFFFFFF
        head = struct.pack("=BBxxIIII", KEY_PRESS + (not down), keycode, self._last_time, x.root, number, 0)
        x.send(number, head + struct.pack("=8xH", state) + _SAME_SCREEN)
        x.raw.flush()

    async def text(self, text: str, held: Held) -> None:
        for character in text:
            await self.key(character, True, held)
            await self.key(character, False, held)
