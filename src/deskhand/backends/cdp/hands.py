"""Keys and the pointer in a tab. They go to its page alone, and move nothing of the person's."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.page import Halted, Page
from deskhand.backends.cdp.tab import Frame
from deskhand.model import Button, Chord, Modifier, Point, Window, unsupported
from deskhand.model.keys import PUNCTUATION

# Up to here text goes as keys, which some pages listen for. More goes in one piece, as an input method's does.
MAX_KEYS = 100
_BURST = 20
_NOTCH_PIXELS = 120
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4, "back": 8, "forward": 16}
# Each modifier's bit, and its key.
_MODIFIERS = {
    Modifier.ALT: (1, "Alt", 18),
    Modifier.CTRL: (2, "Control", 17),
    Modifier.SUPER: (4, "Meta", 91),
    Modifier.SHIFT: (8, "Shift", 16),
}
# By X11's name, a page's name for a key and its number.
_NAMED = {
    "Return": ("Enter", 13),
    "KP_Enter": ("Enter", 13),
    "Tab": ("Tab", 9),
    "BackSpace": ("Backspace", 8),
    "Escape": ("Escape", 27),
    "Delete": ("Delete", 46),
    "Insert": ("Insert", 45),
    "Menu": ("ContextMenu", 93),
    "Home": ("Home", 36),
    "End": ("End", 35),
    "Page_Up": ("PageUp", 33),
    "Page_Down": ("PageDown", 34),
    **{side: (f"Arrow{side}", number) for number, side in enumerate(("Left", "Up", "Right", "Down"), 37)},
    **{f"F{number}": (f"F{number}", 111 + number) for number in range(1, 25)},
}
# The other keys of an American keyboard, by their characters without Shift and with it.
_MARKS = {
    ";:": ("Semicolon", 186),
    "=+": ("Equal", 187),
    ",<": ("Comma", 188),
    "-_": ("Minus", 189),
    "  ": ("Space", 32),
    ".>": ("Period", 190),
    "/?": ("Slash", 191),
    "`~": ("Backquote", 192),
    "[{": ("BracketLeft", 219),
    "\\|": ("Backslash", 220),
    "]}": ("BracketRight", 221),
    "'\"": ("Quote", 222),
    **{f"{digit}{mark}": (f"Digit{digit}", 48 + digit) for digit, mark in enumerate(")!@#$%^&*(")},
    **{f"{chr(number + 32)}{chr(number)}": (f"Key{chr(number)}", number) for number in range(65, 91)},
}
_PLACES = {character: (pair, *place) for pair, place in _MARKS.items() for character in pair}
# On a Mac these belong to the browser's menu, which a sent key does not reach.
_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo", "Z": "redo"}


def key_event(name: str, modifiers: int) -> Json:
    """For a key that goes down."""
    name = {"\n": "Return", "\r": "Return", "\t": "Tab"}.get(name) or PUNCTUATION.get(name, name)
    if name in _NAMED:
        key, number = _NAMED[name]
        code, text = key, "\r" * (key == "Enter")
    elif len(name) == 1:
        pair, code, number = _PLACES.get(name, (name * 2, "", 0))
        key = text = pair[1] if modifiers & 8 else name
    else:
        raise unsupported(f"a page has no key {name}", "Press it in the browser's own window: list-windows")
    event: Json = {"key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers}
    if modifiers & 4 and key in _COMMANDS:
        event["commands"] = [_COMMANDS[key]]
    return event | ({"type": "keyDown", "text": text} if text and not modifiers & 7 else {"type": "rawKeyDown"})


def _released(event: Json) -> Json:
    return {name: value for name, value in event.items() if name not in ("text", "commands")} | {"type": "keyUp"}


class TabHands:
    has_focus = True

    def __init__(self, page: Page) -> None:
        # Where the page lies among the points that are given, and its zoom.
        self.corner, self.scale = Point(0, 0), 1.0
        self.before_press: Callable[[], Awaitable[None]] | None = None
        self.written = 0
        self.pressed_any = False
        self._page, self._pointer = page, page.tab.pointer
        self._modifiers = 0
        self._down: dict[str, Json] = {}
        self._clicks = 1

    @contextlib.contextmanager
    def _arriving(self) -> Iterator[None]:
        """Input that opens a dialog, or closes the tab, has arrived though it is never answered."""
        if self._page.tab.halted.is_set() and not self.pressed_any:
            raise self._page.halted_error()
        with contextlib.suppress(Halted, Refused):
            yield

    async def _frame_at(self, point: Point) -> Frame:
        """Sent to the tab, a point is routed by what was last drawn, which lags behind a scroll."""
        page = self._page
        frame = outermost = (page.tab.frames or await page.frames())[0]
        while page.tab.parents and (owner := await page.call(frame, "frameAt", *frame.inner(point))):
            if not (inner := next((it for it in page.tab.frames if (it.parent, it.owner) == (frame, owner)), None)):
                break
            frame, outermost = inner, outermost if inner.session == frame.session else inner
        return outermost

    async def _at_pointer(self, method: str, kind: str, **params: Any) -> None:
        frame = self._pointer.frame or await self._frame_at(self._pointer.at)
        x, y = frame.inner(self._pointer.at)
        await self._page.send(method, frame.session, type=kind, x=x, y=y, modifiers=self._modifiers, **params)

    async def _mouse(self, kind: str, **params: Any) -> None:
        buttons = sum(_BUTTON_BITS[each] for each in self._pointer.buttons)
        await self._at_pointer("Input.dispatchMouseEvent", kind, buttons=buttons, **params)

    async def _drag(self, kind: str) -> None:
        await self._at_pointer("Input.dispatchDragEvent", kind, data=self._pointer.carried)

    async def move(self, point: Point) -> None:
        pointer = self._pointer
        point = Point(*(round((at - start) / self.scale) for at, start in zip(point, self.corner, strict=True)))
        with self._arriving():
            pointer.at = point
            if pointer.carried or not pointer.buttons:
                frame, pointer.frame = pointer.frame, await self._frame_at(point)
                pointer.has_entered &= frame is pointer.frame
            if not pointer.carried:
                await self._mouse("mouseMoved", button=pointer.buttons[0] if pointer.buttons else "none")
                return
            if not pointer.has_entered:
                pointer.has_entered = True
                await self._drag("dragEnter")
            await self._drag("dragOver")

    async def carry_to(self, window: Window) -> None:
        raise unsupported("a drag in a tab stays in that tab", "Name the other window with --to-window.")

    async def button(self, button: Button, down: bool) -> None:
        pointer = self._pointer
        if down and (prepare := self.before_press):
            self.before_press = None
            await prepare()
        with self._arriving():
            self.pressed_any = True
            pointer.buttons = [each for each in pointer.buttons if each != button] + [str(button)] * down
            if down:
                # Or a drag would be the system's, and follow the person's pointer.
                self._page.post_to_all("Input.setInterceptDrags", enabled=True)
                await self._mouse("mousePressed", button=button, clickCount=self._clicks)
                return
            try:
                released = {"button": button, "clickCount": self._clicks}
                await (self._drag("drop") if pointer.carried else self._mouse("mouseReleased", **released))
            finally:
                pointer.carried = None
                self._page.post_to_all("Input.setInterceptDrags", enabled=False)

    async def click(self, button: Button, count: int) -> None:
        """A browser counts clicks by what it is told, or else within one request, and never by the time."""
        if count > 1 and self._page.browser.speaks_bidi:
            with self._arriving():
                self.pressed_any = True
                await self._mouse("clicks", button=button, clickCount=count)
            return
        for number in range(count):
            self._clicks = number + 1
            await self.button(button, True)
            await self.button(button, False)
        self._clicks = 1

    async def wheel(self, dx: int, dy: int) -> None:
        with self._arriving():
            self.pressed_any = True
            await self._mouse("mouseWheel", deltaX=dx * _NOTCH_PIXELS, deltaY=dy * _NOTCH_PIXELS)

    async def _keys(self, events: list[Json]) -> None:
        """All are queued at once, so that no key stays down if this is cancelled."""
        with self._arriving():
            self.pressed_any = True
            for event in events[:-1]:
                self._page.browser.connection.post("Input.dispatchKeyEvent", event, self._page.tab.session)
            await self._page.send("Input.dispatchKeyEvent", **events[-1])

    async def key(self, chord: Chord, down: bool) -> None:
        if chord.key == "Escape" and self._pointer.carried:
            with self._arriving():
                await self._drag("dragCancel")
            self._pointer.carried = None
            return
        events = []
        if chord.key and not down and chord.key in self._down:
            events.append(_released(self._down.pop(chord.key)))
        for bit, key, number in (_MODIFIERS[each] for each in chord.modifiers if each in _MODIFIERS):
            self._modifiers = self._modifiers | bit if down else self._modifiers & ~bit
            event = {"key": key, "code": f"{key}Left", "windowsVirtualKeyCode": number, "modifiers": self._modifiers}
            self._down[key] = event
            events.append(event | {"type": "rawKeyDown"} if down else _released(self._down.pop(key)))
        if chord.key and down:
            events.append(event := key_event(chord.key, self._modifiers))
            self._down[chord.key] = event
        if events:
            await self._keys(events)

    async def write(self, text: str) -> None:
        for piece in filter(None, re.split(r"([\n\t])", text.replace("\r\n", "\n"))):
            if self._page.tab.halted.is_set() and self.pressed_any:
                return
            if len(piece) > MAX_KEYS:
                with self._arriving():
                    self.pressed_any, self.written = True, self.written + len(piece)
                    await self._page.send("Input.insertText", text=piece)
                continue
            for start in range(0, len(piece), _BURST):
                pressed = [key_event(character, 0) for character in piece[start : start + _BURST]]
                self.written += len(pressed)
                await self._keys([event for each in pressed for event in (each, _released(each))])

    async def catch_up(self) -> None:
        """The browser answers each event only once the page has handled it."""

    def release_keys(self) -> None:
        for event in reversed(self._down.values()):
            self._page.browser.connection.post("Input.dispatchKeyEvent", _released(event), self._page.tab.session)
        self._down = {}
