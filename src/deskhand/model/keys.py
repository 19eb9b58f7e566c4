"""Key names, as xdotool, browsers and macOS write them. The names used inside deskhand are X11's."""

import re
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from deskhand.model.errors import DeskhandError, invalid, too_much
from deskhand.model.text import quote, shorten

_NAVIGATION_KEYS = frozenset(
    {
        *("Return", "KP_Enter", "Tab", "Escape", "BackSpace", "Delete", "Home", "End", "Page_Up", "Page_Down"),
        *("Left", "Right", "Up", "Down", *(f"F{number}" for number in range(1, 25))),
    }
)


class Modifier(StrEnum):
    SHIFT = auto()
    CTRL = auto()
    ALT = auto()
    SUPER = auto()
    # A Mac's. Other keyboards keep theirs to themselves.
    FN = auto()


class Button(StrEnum):
    LEFT = auto()
    RIGHT = auto()
    MIDDLE = auto()
    BACK = auto()
    FORWARD = auto()


class Chord(NamedTuple):
    # One character, the name of a key, or None where only modifiers are pressed.
    key: str | None
    modifiers: tuple[Modifier, ...] = ()

    def __str__(self) -> str:
        return "+".join([*self.modifiers, *filter(None, [self.key])])


_MODIFIERS = {
    alias: modifier
    for modifier, aliases in {
        Modifier.SHIFT: "shift",
        Modifier.CTRL: "ctrl control ctl",
        Modifier.ALT: "alt option opt",
        Modifier.SUPER: "super meta cmd command win windows",
        Modifier.FN: "fn globe",
    }.items()
    for alias in aliases.split()
}
_KEYS = {
    alias: key
    for key, aliases in {
        "Return": "enter",
        "Escape": "esc",
        "BackSpace": "",
        "Tab": "",
        "Delete": "del forwarddelete",
        "Insert": "ins",
        "Home": "",
        "End": "",
        "Page_Up": "pgup prior",
        "Page_Down": "pgdn pgdown next",
        "Left": "arrowleft leftarrow",
        "Right": "arrowright rightarrow",
        "Up": "arrowup uparrow",
        "Down": "arrowdown downarrow",
        "Menu": "contextmenu apps",
        "Print": "printscreen",
        "Caps_Lock": "",
        "Num_Lock": "",
        "KP_Enter": "numpadenter",
        " ": "space spacebar",
        "+": "plus",
        "-": "minus",
    }.items()
    for alias in [key.lower().replace("_", ""), *aliases.split()]
}
_MAX_CHORDS = 1_000
# The characters that X11 has names for, for systems that do not.
PUNCTUATION = {
    "comma": ",",
    "period": ".",
    "slash": "/",
    "backslash": "\\",
    "semicolon": ";",
    "apostrophe": "'",
    "grave": "`",
    "equal": "=",
    "bracketleft": "[",
    "bracketright": "]",
}


def parse_keys(text: str, primary: Modifier = Modifier.CTRL) -> list[Chord]:
    """`ctrl+a BackSpace` as two chords. `primary` is what `mod` means on this platform."""
    words = [" "] if text == " " else re.sub(r"(?<=\w) \+ (?=\S)", "+", text).split()
    if not words:
        raise invalid("there is no key", 'Write keys as ctrl+s, Return or "ctrl+a BackSpace".')
    check_count(len(words))
    return [_parse_chord(word, primary) for word in words]


def check_count(chords: int) -> None:
    if chords > _MAX_CHORDS:
        raise too_much(f"one call presses at most {_MAX_CHORDS:,} keys", "Use type for text.")


def parse_modifiers(text: str, primary: Modifier = Modifier.CTRL) -> tuple[Modifier, ...]:
    words = [word for word in re.split(r"[+,\s]+", text) if word]
    for word in words:
        if not _modifier(word, primary):
            raise invalid(f"{quote(shorten(word, 40))} is not a modifier", "Use shift, ctrl, alt, super or mod.")
    return tuple(dict.fromkeys(modifier for word in words if (modifier := _modifier(word, primary))))


def _modifier(word: str, primary: Modifier) -> Modifier | None:
    name = re.sub(r"(_[lr]|left|right)$", "", word.lower())
    if _MODIFIERS.get(name) is Modifier.FN and primary is not Modifier.SUPER:
        raise invalid("only a Mac has an fn key that can be pressed", "Name the key that it would give, such as Home.")
    return primary if name in ("mod", "controlormeta", "cmdorctrl") else _MODIFIERS.get(name)


def _parse_chord(word: str, primary: Modifier) -> Chord:
    held, _, key = (word[:-2], "", "+") if word == "+" or word.endswith("++") else word.rpartition("+")
    if not key:
        raise invalid(f"{quote(shorten(word, 40))} ends without a key", "Write it as ctrl+s. The plus key is `plus`.")
    if _modifier(key, primary):
        return Chord(None, parse_modifiers(word, primary))
    modifiers = parse_modifiers(held, primary)
    if coded := re.fullmatch(r"Key([A-Z])|Digit([0-9])", key):
        key = (coded[1] or coded[2]).lower()
    elif re.fullmatch(r"[fF][0-9]{1,2}", key):
        key = key.upper()
    if len(key) == 1:
        # People write ctrl+S for the key that bears an S, and do not mean Shift.
        return Chord(key.lower() if modifiers and len(key.lower()) == 1 else key, modifiers)
    return Chord(_KEYS.get(key.lower().replace("_", "").replace("-", ""), key), modifiers)


def is_modifier(key: str) -> bool:
    try:
        return bool(parse_modifiers(key))
    except DeskhandError:
        return False


def together(keys: Sequence[str]) -> str:
    """Keys that are listed as pressed together, as `press` takes them. A lone A is that key, not a capital."""
    modifiers = [key for key in keys if is_modifier(key) or _MODIFIERS.get(key.lower()) is Modifier.FN]
    others = [{"+": "plus", " ": "space"}.get(key, key) for key in keys if key not in modifiers]
    chords = ["+".join([*modifiers, key.lower() if len(key) == 1 else key]) for key in others]
    return " ".join(chords) or "+".join(modifiers)


def writes_text(keys: str) -> bool:
    """Whether keys may write characters, as shortcuts and the keys that move do not."""
    try:
        chords = parse_keys(keys)
    except DeskhandError:
        return True
    return any(
        chord.key and not set(chord.modifiers) - {Modifier.SHIFT} and chord.key not in _NAVIGATION_KEYS
        for chord in chords
    )
