"""Quartz's event functions, and where each event ends up."""

import time
from dataclasses import dataclass, field

from deskhand.model.geometry import Point
from tests.macos.fake.values import Pair

SHIFT, COMMAND = 1 << 17, 1 << 20
KEY_DOWN, KEY_UP, FLAGS_CHANGED, WHEEL = 10, 11, 12, 22
_POINTER = {1: "down", 3: "down", 25: "down", 2: "up", 4: "up", 26: "up", 5: "move", 6: "move", 7: "move", 27: "move"}
_SUBTYPE, _KEYCODE, _USER_DATA, _WINDOW = 7, 9, 42, 51
_NAMES = {0x24: "Return", 0x30: "Tab", 0x33: "BackSpace", 0x35: "Escape", 0x37: "Super_L", 0x38: "Shift_L"}
_NAMES |= {0x3F: "fn", 0x73: "Home", 0x75: "Delete", 0x7B: "Left"}
# By key code: plain, with Shift, and with Command.
_US = "asdfhgzxcv§bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `"
US = (_US, 'ASDFHGZXCV±BQWERYT!@#$^%+(&_*)}OU{IP\0LJ"K:|<?NM>\0 ~', _US)
FRENCH = tuple(row.translate(str.maketrans("aqzwAQZW", "qawzQAWZ")) for row in US)
RUSSIAN = ("фывапрячсм>ийцукне123465=97-80ъщгхшз\0доэлжёб/тью\0 ]",) * 2 + (_US,)
JAPANESE = tuple(
    row.replace("_", "=").ljust(0x5D, "\0") + more for row, more in zip(US, ("¥_", "|_", "¥_"), strict=True)
)


@dataclass
class Event:
    kind: int = 0
    point: tuple = (0, 0)
    button: int = 0
    flags: int = 0
    text: str | None = None
    wheel: tuple = ()
    in_window: tuple | None = None
    # The pid that SkyLight's authentication message names.
    authenticated: int | None = None
    fields: dict = field(default_factory=dict)


class Events:
    def CGEventSourceCreate(self, state):
        return {}

    def CGEventSourceSetUserData(self, source, data):
        source[_USER_DATA] = data

    def CGEventSourceSetLocalEventsSuppressionInterval(self, source, seconds):
        pass

    def CGEventCreate(self, source):
        return Event(point=self.pointer)

    def CGEventCreateMouseEvent(self, source, kind, point, button):
        return Event(kind, point, button, fields=dict(source))

    def CGEventCreateKeyboardEvent(self, source, code, down):
        return Event(KEY_DOWN if down else KEY_UP, fields={_KEYCODE: code, **(source or {})})

    def CGEventCreateScrollWheelEvent(self, source, unit, count, *wheels):
        assert len(wheels) == count
        return Event(WHEEL, wheel=wheels, fields=dict(source))

    def CGEventKeyboardSetUnicodeString(self, event, length, text):
        event.text = text.encode("utf-16-le")[: 2 * min(length, 20)].decode("utf-16-le", "replace")

    def CGEventSetType(self, event, kind):
        event.kind = kind

    def CGEventGetType(self, event):
        return event.kind

    def CGEventGetFlags(self, event):
        return event.flags

    def CGEventSetFlags(self, event, flags):
        event.flags = flags

    def CGEventSetLocation(self, event, point):
        event.point, event.in_window = point, None

    def CGEventGetLocation(self, event):
        return Pair(*event.point)

    def CGEventSetIntegerValueField(self, event, number, value):
        event.fields[number] = value

    def CGEventGetIntegerValueField(self, event, number):
        return event.fields.get(number, 0)

    def CGWarpMouseCursorPosition(self, point):
        self.pointer = Point(*point)

    def CGAssociateMouseAndMouseCursorPosition(self, connected):
        pass

    def CGEventSourceSecondsSinceLastEventType(self, state, kind):
        return time.monotonic() - (self.last_key if kind == KEY_DOWN else self.last_input)

    def CGEventSourceFlagsState(self, state):
        return 0

    def CGEventSourceButtonState(self, state, button):
        return False

    def CGEventSourceKeyState(self, state, code):
        return code in self.keys_down

    def CGEventTapCreate(self, location, place, options, mask, callback, info):
        assert options == 1, "the tap must only listen"
        return callback if self.request("input monitoring") else None

    def CGEventTapEnable(self, tap, on):
        pass

    def CFMachPortCreateRunLoopSource(self, allocator, port, order):
        self.taps.append(port)
        return port

    def CFMachPortInvalidate(self, port):
        self.taps.remove(port)

    def character(self, code, flags):
        row = self.layout[2 if flags & COMMAND else int(bool(flags & SHIFT))]
        return row[code] if code < len(row) else ""

    def _tapped(self, event):
        code = event.fields[_KEYCODE]
        (self.keys_down.add if event.kind == KEY_DOWN else self.keys_down.discard)(code)
        for tap in () if self.secure_input else self.taps:
            assert tap(None, event.kind, event, None) is None, "pyobjc would keep the keystroke for ever"

    def person_presses(self, code, down=True):
        self.last_input = self.last_key = time.monotonic()
        self._tapped(self.CGEventCreateKeyboardEvent(None, code, down))

    def CGEventPost(self, location, event):
        if "accessibility" not in self.grants:
            return
        self.real_events.append(event)
        if event.kind in (KEY_DOWN, KEY_UP):
            self._tapped(event)
        if event.kind in (KEY_DOWN, KEY_UP, FLAGS_CHANGED):
            self._keys(self.key_thief or getattr(self.front, "keys_to", None) or self.front, event)
            return
        self.pointer = Point(*event.point)
        if surface := self.surface_at(self.pointer):
            surface.app.pointer(_POINTER.get(event.kind, "wheel"), self.pointer, event)

    def CGEventPostToPid(self, pid, event, synthetic=False):
        app = self.apps[pid]
        if "accessibility" not in self.grants:
            return
        if event.kind in (KEY_DOWN, KEY_UP, FLAGS_CHANGED):
            # With nothing focused keys are dropped, as are a menu's shortcuts in an app that is not active.
            takes = app.active or not event.flags & COMMAND
            if app.is_chromium and self.front is not app and not event.flags & COMMAND:
                takes = app.active and synthetic and event.authenticated == pid
            if app.element["AXFocusedUIElement"] and takes:
                self._keys(app, event)
            return
        surface = next((each for each in self.surfaces if each.number == event.fields.get(_WINDOW)), None)
        trusted = synthetic and app.active and not event.authenticated
        if event.kind == WHEEL:
            takes = app.takes_posted_wheel or (trusted and app.is_chromium)
        else:
            takes = app.takes_posted_clicks or (trusted and event.fields.get(_SUBTYPE) == 3)
        if app.is_chromium:
            event.button = 0  # a page takes a posted right click for a left one
        if surface and event.in_window and takes:
            point = Point(surface.bounds.x + round(event.in_window[0]), surface.bounds.y + round(event.in_window[1]))
            app.pointer(_POINTER.get(event.kind, "wheel"), point, event)

    def _keys(self, app, event):
        code, command = event.fields[_KEYCODE], bool(event.flags & COMMAND)
        down = event.kind == KEY_DOWN or (event.kind == FLAGS_CHANGED and bool(event.flags))
        if code in _NAMES or command:
            app.key(_NAMES.get(code) or self.character(code, event.flags), down, command, bool(event.flags & SHIFT))
        elif event.kind == KEY_DOWN:
            app.text(self.character(code, event.flags) if event.text is None else event.text)
