"""From the names of keys to Windows' virtual keys."""

from collections.abc import Sequence
from typing import NamedTuple

from deskhand.backends.common.input import errors
from deskhand.backends.windows import api
from deskhand.model import Chord, Modifier
from deskhand.model.keys import PUNCTUATION

VK_BACK, VK_TAB, VK_RETURN, VK_SHIFT, VK_CONTROL, VK_MENU, VK_PAUSE = 0x08, 0x09, 0x0D, 0x10, 0x11, 0x12, 0x13
VK_CAPITAL, VK_ESCAPE, VK_SPACE, VK_PRIOR, VK_NEXT, VK_END, VK_HOME = 0x14, 0x1B, 0x20, 0x21, 0x22, 0x23, 0x24
VK_LEFT, VK_UP, VK_RIGHT, VK_DOWN, VK_SNAPSHOT, VK_INSERT, VK_DELETE = 0x25, 0x26, 0x27, 0x28, 0x2C, 0x2D, 0x2E
VK_LWIN, VK_APPS, VK_NUMPAD0, VK_F1, VK_NUMLOCK, VK_SCROLL = 0x5B, 0x5D, 0x60, 0x70, 0x90, 0x91
VK_MULTIPLY, VK_ADD, VK_SUBTRACT, VK_DECIMAL, VK_DIVIDE = 0x6A, 0x6B, 0x6D, 0x6E, 0x6F
MAPVK_VK_TO_VSC = 0


class Key(NamedTuple):
    code: int
    # Tells the arrows and their neighbours from the number pad's.
    extended: bool = False
    # What must be down for it to give the character that was asked for.
    needs: tuple[Modifier, ...] = ()

    @property
    def scan(self) -> int:
        return int(api.MapVirtualKey(self.code, MAPVK_VK_TO_VSC))

    def details(self, down: bool) -> int:
        """The second parameter of its message."""
        return 1 | self.scan << 16 | self.extended << 24 | (0 if down else 3 << 30)


MODIFIERS = {
    Modifier.SHIFT: Key(VK_SHIFT),
    Modifier.CTRL: Key(VK_CONTROL),
    Modifier.ALT: Key(VK_MENU),
    Modifier.SUPER: Key(VK_LWIN, True),
}
_PLAIN = {
    "BackSpace": VK_BACK,
    "Tab": VK_TAB,
    "Return": VK_RETURN,
    "Escape": VK_ESCAPE,
    " ": VK_SPACE,
    "Pause": VK_PAUSE,
    "Caps_Lock": VK_CAPITAL,
    "Scroll_Lock": VK_SCROLL,
    "KP_Decimal": VK_DECIMAL,
    "KP_Multiply": VK_MULTIPLY,
    "KP_Add": VK_ADD,
    "KP_Subtract": VK_SUBTRACT,
    **{f"KP_{digit}": VK_NUMPAD0 + digit for digit in range(10)},
    **{f"F{index + 1}": VK_F1 + index for index in range(24)},
}
_EXTENDED = {
    "Page_Up": VK_PRIOR,
    "Page_Down": VK_NEXT,
    "End": VK_END,
    "Home": VK_HOME,
    "Insert": VK_INSERT,
    "Left": VK_LEFT,
    "Up": VK_UP,
    "Right": VK_RIGHT,
    "Down": VK_DOWN,
    "Delete": VK_DELETE,
    "Print": VK_SNAPSHOT,
    "Menu": VK_APPS,
    "Num_Lock": VK_NUMLOCK,
    "KP_Enter": VK_RETURN,
    "KP_Divide": VK_DIVIDE,
}
_NAMED = {name.lower(): Key(code, name in _EXTENDED) for name, code in (_PLAIN | _EXTENDED).items()}


def character(name: str) -> str | None:
    return name if len(name) == 1 else PUNCTUATION.get(name.lower())


def knows(name: str) -> bool:
    return name.lower() in _NAMED or character(name) is not None


def is_system_key(chord: Chord) -> bool:
    """ctrl+Escape opens Start, and with Shift, Task Manager."""
    return chord.key == "Escape" and Modifier.CTRL in chord.modifiers


def check_keys(chords: Sequence[Chord]) -> None:
    errors.check_names(chords, knows)


def find(name: str, thread: int) -> Key | None:
    """In the layout of a window's thread. None for a character that has no key there."""
    if not (wanted := character(name)) or name == " ":
        return _NAMED[name.lower()]
    found = api.VkKeyScanEx(wanted, api.GetKeyboardLayout(thread)) if ord(wanted) <= 0xFFFF else -1
    if found == -1:
        # Under a Russian layout ctrl+s still saves, by the key that would bear an S.
        return Key(ord(wanted.upper())) if wanted.isascii() and wanted.isalnum() else None
    shifts = (Modifier.SHIFT, Modifier.CTRL, Modifier.ALT)
    return Key(found & 0xFF, needs=tuple(each for bit, each in enumerate(shifts, 8) if found >> bit & 1))
