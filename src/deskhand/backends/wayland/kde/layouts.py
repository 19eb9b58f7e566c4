"""Which keys make a keysym on the person's layouts, and switching between those layouts."""

import contextlib
import functools

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.wayland.kde.script import KWIN
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.backends.x11.xkb import first_levels, keysym, parse_layout
from deskhand.model import failed

# The kernel counts keys from 8 lower than XKB.
OFFSET = 8
# By its bit in a mask, the key of each modifier that selects a level.
_LEVEL_KEYS = {1: "Shift_L", 128: "ISO_Level3_Shift"}
_LAYOUTS = "/Layouts", "org.kde.KeyboardLayouts"

# By keysym, the kernel's numbers of the keys to hold down for it, in order.
Layout = dict[int, tuple[int, ...]]


@functools.lru_cache(2)
def layouts_of(keymap: str) -> list[Layout]:
    return [_layout(keymap, group) for group in range(len(first_levels(keymap)))] or [{}]


def _layout(keymap: str, group: int) -> Layout:
    strokes, found = parse_layout(keymap, group), {}
    plain = {symbol: way.keycode for symbol, ways in strokes.items() for way in reversed(ways) if not way.mask}
    levels = {bit: plain[keysym(name)] for bit, name in _LEVEL_KEYS.items() if keysym(name) in plain}
    for symbol, ways in strokes.items():
        if way := next((way for way in ways if not way.mask & ~sum(levels)), None):
            keycodes = (*(keycode for bit, keycode in levels.items() if way.mask & bit), way.keycode)
            found[symbol] = tuple(keycode - OFFSET for keycode in keycodes)
    return found


async def current(bus: PortalBus) -> int:
    with contextlib.suppress(CallFailed):  # KWin may not serve this while there is only one
        return int(await bus.call(KWIN, Request(*_LAYOUTS, "getLayout")))
    return 0


async def switch(bus: PortalBus, index: int) -> None:
    with contextlib.suppress(CallFailed):
        if await bus.call(KWIN, Request(*_LAYOUTS, "setLayout", "u", (index,))):
            return
    raise failed("KWin did not switch the keyboard layout", "Use set-value on the field.")
