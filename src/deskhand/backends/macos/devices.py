"""Quartz events for keys, buttons and the wheel. A subclass says where they are sent."""

import asyncio
import time
from abc import abstractmethod
from typing import Any

import Quartz

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.macos import keyboard
from deskhand.backends.macos.editing import units
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.scrolling import NOTCH_POINTS
from deskhand.backends.protocols import Undelivered
from deskhand.model import Button, Modifier, Point, Window

# Every event of ours carries this, so that the tap can tell them from the person's.
MARK = 0x6465736B
# An event holds no more UTF-16 units than this. The rest is silently dropped.
_MAX_UNITS = 20
# A control that starts to track the pointer at the press may miss a release that is there already.
_PRESS_SECONDS = 0.03
_NUMBERS = {Button.LEFT: 0, Button.RIGHT: 1, Button.MIDDLE: 2, Button.BACK: 3, Button.FORWARD: 4}
_OTHER = (Quartz.kCGEventOtherMouseDown, Quartz.kCGEventOtherMouseUp, Quartz.kCGEventOtherMouseDragged)
_KINDS = {
    Button.LEFT: (Quartz.kCGEventLeftMouseDown, Quartz.kCGEventLeftMouseUp, Quartz.kCGEventLeftMouseDragged),
    Button.RIGHT: (Quartz.kCGEventRightMouseDown, Quartz.kCGEventRightMouseUp, Quartz.kCGEventRightMouseDragged),
}


def _pieces(text: str) -> list[str]:
    pieces = [""]
    for character in text:
        if units(pieces[-1] + character) > _MAX_UNITS:
            pieces.append("")
        pieces[-1] += character
    return pieces


class Events(Device):
    # When any route last sent an event that the system may count as the person's.
    last_sent = float("-inf")

    def __init__(self) -> None:
        # With a state of its own, a source takes up no modifier that the person holds, nor their Caps Lock.
        self._source = Quartz.CGEventSourceCreate(Quartz.kCGEventSourceStatePrivate)
        Quartz.CGEventSourceSetUserData(self._source, MARK)
        # Or the system would ignore the person's own input for a quarter of a second after each event.
        Quartz.CGEventSourceSetLocalEventsSuppressionInterval(self._source, 0)

    @abstractmethod
    def send(self, event: Any, point: Point | None) -> None:
        """A pointer's event has a point."""

    def _post(self, event: Any, flags: int, point: Point | None = None) -> None:
        Quartz.CGEventSetFlags(event, flags)
        self.send(event, point)

    def _mouse(self, kind: int, point: Point, button: Button, clicks: int, held: Held) -> None:
        event = Quartz.CGEventCreateMouseEvent(self._source, kind, (point.x, point.y), _NUMBERS[button])
        Quartz.CGEventSetIntegerValueField(event, Quartz.kCGMouseEventClickState, clicks)
        self._post(event, keyboard.flags_of(held.modifiers), point)

    async def move(self, point: Point, held: Held) -> None:
        if held.buttons:
            self._mouse(_KINDS.get(held.buttons[0], _OTHER)[2], point, held.buttons[0], 1, held)
        else:
            self._mouse(Quartz.kCGEventMouseMoved, point, Button.LEFT, 0, held)

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        self._mouse(_KINDS.get(button, _OTHER)[not down], point, button, clicks, held)
        if down:
            await asyncio.sleep(_PRESS_SECONDS)

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        # An event a notch, as apps misread large steps. Positive is up and left.
        for notch in range(max(abs(dx), abs(dy))):
            up, left = (NOTCH_POINTS * (notch < abs(way)) * (-1 if way > 0 else 1) for way in (dy, dx))
            event = Quartz.CGEventCreateScrollWheelEvent(self._source, Quartz.kCGScrollEventUnitPixel, 2, up, left)
            Quartz.CGEventSetLocation(event, (point.x, point.y))
            self._post(event, keyboard.flags_of(held.modifiers), point)

    async def modifier(self, modifier: Modifier, down: bool, held: Held) -> None:
        event = Quartz.CGEventCreateKeyboardEvent(self._source, keyboard.MODIFIERS[modifier][0], down)
        Quartz.CGEventSetType(event, Quartz.kCGEventFlagsChanged)
        self._post(event, keyboard.flags_of(each for each in held.modifiers if down or each is not modifier))

    async def key(self, key: str, down: bool, held: Held) -> None:
        stroke = keyboard.stroke(key, held.modifiers)
        event = Quartz.CGEventCreateKeyboardEvent(self._source, stroke.code if stroke else 0, down)
        if len(text := keyboard.character(key)) == 1 and (not stroke or not held.modifiers):
            Quartz.CGEventKeyboardSetUnicodeString(event, units(text), text)
        self._post(event, keyboard.flags_of(held.modifiers) | (stroke.flags if stroke else 0))

    async def text(self, text: str, held: Held) -> None:
        for piece in _pieces(text):
            for down in (True, False):
                event = Quartz.CGEventCreateKeyboardEvent(self._source, 0, down)
                Quartz.CGEventKeyboardSetUnicodeString(event, units(piece), piece)
                self._post(event, 0)


class RealEvents(Events):
    """They enter the session as a device's do, and move the person's pointer."""

    async def begin(self, window: Window) -> None:
        ACCESSIBILITY.require()
        if window.is_notice:
            raise Undelivered("there is no window to take it, so choose with menu")

    def send(self, event: Any, point: Point | None) -> None:
        Quartz.CGEventPost(Quartz.kCGSessionEventTap, event)
        Events.last_sent = time.monotonic()
