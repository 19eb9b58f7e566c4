"""Keys by name, as macOS's virtual key codes, which stand for places on the keyboard."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import AppKit
import objc
import Quartz

from deskhand.backends.common.input import errors
from deskhand.model import Chord, Modifier, invalid
from deskhand.model.keys import PUNCTUATION, parse_keys
from deskhand.model.text import quote

# The codes are those of kVK_* in HIToolbox's Events.h.
MODIFIERS = {
    Modifier.SUPER: (0x37, Quartz.kCGEventFlagMaskCommand),
    Modifier.SHIFT: (0x38, Quartz.kCGEventFlagMaskShift),
    Modifier.ALT: (0x3A, Quartz.kCGEventFlagMaskAlternate),
    Modifier.CTRL: (0x3B, Quartz.kCGEventFlagMaskControl),
    Modifier.FN: (0x3F, Quartz.kCGEventFlagMaskSecondaryFn),
}
_PLAIN = {"Return": 0x24, "Tab": 0x30, " ": 0x31, "BackSpace": 0x33, "Escape": 0x35, "Caps_Lock": 0x39, "Menu": 0x6E}
_ARROWS = {"Left": 0x7B, "Right": 0x7C, "Down": 0x7D, "Up": 0x7E}
_MOVING = {"Insert": 0x72, "Home": 0x73, "Page_Up": 0x74, "Delete": 0x75, "End": 0x77, "Page_Down": 0x79}
_FUNCTIONS = bytes.fromhex("7A 78 63 76 60 61 62 64 65 6D 67 6F 69 6B 71 6A 40 4F 50 5A")
# The keys that give characters, which the layout decides.
_TYPING = [code for code in range(0x33) if code not in _PLAIN.values()]
# Yen and underscore, which only a Japanese keyboard has. They are tried last.
_JIS = [0x5D, 0x5E]


class Stroke(NamedTuple):
    code: int
    # What a real keyboard would add to the modifiers that are held.
    flags: int = 0


_FUNCTION, _KEYPAD = Quartz.kCGEventFlagMaskSecondaryFn, Quartz.kCGEventFlagMaskNumericPad
_NAMED = {
    **{name: Stroke(code) for name, code in _PLAIN.items()},
    **{name: Stroke(code, _FUNCTION | _KEYPAD) for name, code in _ARROWS.items()},
    **{name: Stroke(code, _FUNCTION) for name, code in _MOVING.items()},
    **{f"F{number}": Stroke(code, _FUNCTION) for number, code in enumerate(_FUNCTIONS, 1)},
    "KP_Enter": Stroke(0x4C, _KEYPAD),
}


# The keyboard's driver makes these of fn and another key, before there is any event.
_WITH_FN = {
    "Left": "Home", "Right": "End", "Up": "Page_Up", "Down": "Page_Down", "BackSpace": "Delete", "Return": "KP_Enter"
}  # fmt: skip
# They move the keyboard to the menu bar, the Dock or another app, log out, or record the screen.
_SYSTEM_KEYS = {
    (chord.key, frozenset(chord.modifiers))
    for chord in parse_keys(
        "ctrl+F2 ctrl+F3 ctrl+F4 ctrl+F8 cmd+shift+q cmd+alt+shift+q cmd+shift+3 cmd+shift+4 cmd+shift+5 cmd+alt+d"
    )
}


def is_system_key(chord: Chord) -> bool:
    """fn by itself starts dictation, and with a letter it opens the Dock, Launchpad, Control Center and the like."""
    held = frozenset(chord.modifiers)
    return (chord.key, held - {Modifier.FN}) in _SYSTEM_KEYS or (Modifier.FN in held and chord.key not in _NAMED)


def knows(key: str) -> bool:
    return len(key) == 1 or key in _NAMED or key.lower() in PUNCTUATION


def character(key: str) -> str:
    return PUNCTUATION.get(key.lower(), key)


def flags_of(modifiers: Iterable[Modifier]) -> int:
    return sum({MODIFIERS[modifier][1] for modifier in modifiers})


def stroke(key: str, modifiers: Sequence[Modifier] = ()) -> Stroke | None:
    """None for a character that the person's layout does not have."""
    if key in _NAMED:
        return _NAMED[_WITH_FN.get(key, key) if Modifier.FN in modifiers else key]
    command, shift = MODIFIERS[Modifier.SUPER][1], MODIFIERS[Modifier.SHIFT][1]
    # Under Command, a layout such as the Russian one gives Latin letters. AppKit's and CG's flags are the same.
    layers = [command, 0] if Modifier.SUPER in modifiers else [0, command] if modifiers else [0]
    with objc.autorelease_pool():
        for codes, layer, added in itertools.product((_TYPING, _JIS), layers, (0, shift)):
            for code in codes:
                event = AppKit.NSEvent.eventWithCGEvent_(Quartz.CGEventCreateKeyboardEvent(None, code, True))
                if event.charactersByApplyingModifiers_(layer | added) == character(key):
                    return Stroke(code, added)
    return None


def check(chords: Sequence[Chord]) -> None:
    errors.check_names(chords, knows)
    for key, modifiers in dict.fromkeys(chords):
        if key and modifiers and not stroke(key, modifiers):
            raise invalid(f"the keyboard's layout has no key for {quote(key)}", "Choose the item with menu instead.")
