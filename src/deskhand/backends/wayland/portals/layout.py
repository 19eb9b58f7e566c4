"""Which keysyms a compositor can make from the seat's keymap."""

import ctypes
import functools

from deskhand.backends.x11.xkb import KEYCODES, library

_NO_INCLUDES = _TEXT = 1
# Mutter takes the first key that bears a keysym, and reaches only its plain, Shift and AltGr levels.
_LEVELS = 3


@functools.lru_cache(4)
def reachable(keymap: str) -> list[dict[int, int]]:
    """By group, the keysyms that arrive as themselves, with their levels. Any other is dropped without a word."""
    xkb = library()
    context = xkb.xkb_context_new(_NO_INCLUDES)
    compiled = xkb.xkb_keymap_new_from_string(context, keymap.encode(), _TEXT, 0)
    xkb.xkb_context_unref(context)
    if not compiled:
        return []
    groups, symbols = [], ctypes.POINTER(ctypes.c_uint32)()
    for group in range(max(xkb.xkb_keymap_num_layouts_for_key(compiled, keycode) for keycode in KEYCODES)):
        levels: dict[int, int] = {}
        for keycode in KEYCODES:
            for level in range(xkb.xkb_keymap_num_levels_for_key(compiled, keycode, group)):
                if xkb.xkb_keymap_key_get_syms_by_level(compiled, keycode, group, level, ctypes.byref(symbols)) == 1:
                    levels.setdefault(symbols[0], level)
        groups.append({symbol: level for symbol, level in levels.items() if level < _LEVELS})
    xkb.xkb_keymap_unref(compiled)
    return groups
