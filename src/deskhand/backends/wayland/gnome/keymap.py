"""A keyboard layout made for the keys at hand, as a file that GNOME's libxkbcommon finds."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from deskhand.backends.wayland.devices import CHARACTER_KEYS, US_KEYS
from deskhand.backends.x11.xkb import keysym

_SHIFTED = dict(zip("1234567890-=[];',./", '!@#$%^&*()_+{}:"<>?', strict=True))
_UNICODE = 0x1000000


def assign(keys: Iterable[str]) -> dict[str, int]:
    """Keycodes for as many of the first keys as fit. Shortcuts go by a key's place too, so each keeps its usual one."""
    chosen = list(dict.fromkeys(keys))[: len(CHARACTER_KEYS)]
    placed = {key: US_KEYS[key] for key in chosen if key in US_KEYS}
    free = (keycode for keycode in CHARACTER_KEYS if keycode not in placed.values())
    return placed | {key: next(free) for key in chosen if key not in placed}


def _symbol(key: str) -> str:
    # Toolkits disagree on the characters of some old keysyms, and on none of these.
    return f"{_UNICODE + ord(key) if len(key) == 1 and ord(key) > 0xFF else keysym(key):#x}"


def _levels(key: str) -> str:
    """Alone and with Shift, the same with AltGr, and with Caps Lock, which must change nothing."""
    shifted = _SHIFTED.get(key, key.upper()) if key in US_KEYS else key
    return ", ".join(map(_symbol, (key, shifted, key, shifted, key)))


class LayoutFile:
    def __init__(self, environment: Mapping[str, str]) -> None:
        config = environment.get("XDG_CONFIG_HOME") or Path(environment.get("HOME") or Path.home(), ".config")
        self.name = f"deskhand{os.getpid()}"
        self._path = Path(config, "xkb/symbols", self.name)

    def write(self, keycodes: Mapping[str, int]) -> None:
        lines = [
            f'key <{CHARACTER_KEYS[keycode]}> {{ type = "FOUR_LEVEL_PLUS_LOCK", [{_levels(key)}] }};'
            for key, keycode in keycodes.items()
        ]
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # It tells which characters are being typed.
        self._path.touch(0o600)
        self._path.write_text("\n".join(['default xkb_symbols "basic" {', 'include "us(basic)"', *lines, "};", ""]))

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
