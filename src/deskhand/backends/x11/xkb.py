"""The server's keyboard layout and the names of keys, from libxkbcommon."""

import ctypes
import functools
from collections.abc import Iterator
from typing import NamedTuple

import xcffib

from deskhand.backends.x11.connection import Connection
from deskhand.model import failed
from deskhand.model.errors import not_on_this_platform

_POINTER, _NUMBER = ctypes.c_void_p, ctypes.c_uint32
_SIGNATURES = {
    "xkb_context_new": (_POINTER, [_NUMBER]),
    "xkb_context_unref": (None, [_POINTER]),
    "xkb_keymap_unref": (None, [_POINTER]),
    "xkb_keymap_new_from_string": (_POINTER, [_POINTER, ctypes.c_char_p, _NUMBER, _NUMBER]),
    "xkb_keymap_get_as_string": (_POINTER, [_POINTER, _NUMBER]),
    "xkb_x11_get_core_keyboard_device_id": (ctypes.c_int32, [_POINTER]),
    "xkb_x11_keymap_new_from_device": (_POINTER, [_POINTER, _POINTER, ctypes.c_int32, _NUMBER]),
    "xkb_keymap_num_layouts_for_key": (_NUMBER, [_POINTER, _NUMBER]),
    "xkb_keymap_num_levels_for_key": (_NUMBER, [_POINTER, _NUMBER, _NUMBER]),
    "xkb_keymap_key_get_syms_by_level": (ctypes.c_int, [_POINTER, _NUMBER, _NUMBER, _NUMBER, _POINTER]),
    "xkb_keymap_key_get_mods_for_level": (_NUMBER, [_POINTER, _NUMBER, _NUMBER, _NUMBER, _POINTER, ctypes.c_size_t]),
    "xkb_keysym_from_name": (_NUMBER, [ctypes.c_char_p, _NUMBER]),
    "xkb_utf32_to_keysym": (_NUMBER, [_NUMBER]),
}
_NO_INCLUDES = _ANY_CASE = _TEXT = 1
_KEYCODES = range(8, 256)


class Stroke(NamedTuple):
    keycode: int
    # The modifier bits that select the keysym among those on the key.
    mask: int = 0


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL("libxkbcommon-x11.so.0")
    except OSError as error:
        message = "keys need libxkbcommon-x11, which is not installed"
        raise not_on_this_platform(message, "Run: deskhand setup") from error
    for name, (result, arguments) in _SIGNATURES.items():
        getattr(loaded, name).restype, getattr(loaded, name).argtypes = result, arguments
    return loaded


def keysym(key: str) -> int:
    """The keysym of a character or a key's name, or 0."""
    if len(key) == 1:
        return {"\n": 0xFF0D, "\t": 0xFF09}.get(key) or int(_library().xkb_utf32_to_keysym(ord(key)))
    name = key.encode(errors="replace")
    return int(_library().xkb_keysym_from_name(name, 0) or _library().xkb_keysym_from_name(name, _ANY_CASE))


def read_layout(x: Connection, group: int) -> tuple[dict[int, list[Stroke]], list[int]]:
    """The ways to make each keysym in one group, simplest first; and the keycodes that make none in any."""
    xkb = _library()
    connection = int(xcffib.ffi.cast("uintptr_t", x.raw._conn))
    context = xkb.xkb_context_new(_NO_INCLUDES)
    keymap = xkb.xkb_x11_keymap_new_from_device(
        context, connection, xkb.xkb_x11_get_core_keyboard_device_id(connection), 0
    )
    xkb.xkb_context_unref(context)
    return _strokes(keymap, group)


def _compile(text: str) -> int | None:
    xkb = _library()
    context = xkb.xkb_context_new(0)
    keymap: int | None = xkb.xkb_keymap_new_from_string(context, text.encode(), _TEXT, 0)
    xkb.xkb_context_unref(context)
    return keymap


def without_includes(text: str) -> bytes:
    """The same keymap, complete in itself."""
    xkb = _library()
    if not (keymap := _compile(text)):
        raise failed("the keyboard layout cannot be made", "Run: deskhand doctor")
    whole = ctypes.string_at(address := xkb.xkb_keymap_get_as_string(keymap, _TEXT))
    ctypes.CDLL(None).free(_POINTER(address))
    xkb.xkb_keymap_unref(keymap)
    return whole


def parse_layout(text: str, group: int = 0) -> dict[int, list[Stroke]]:
    """The ways to make each keysym in one group of a keymap, simplest first."""
    return _strokes(_compile(text), group)[0]


@functools.lru_cache(4)
def first_levels(text: str) -> list[dict[int, int]]:
    """For each group of a keymap, each keysym's level on the first key that bears it."""
    xkb = _library()
    if not (keymap := _compile(text)):
        return []
    groups = range(max(xkb.xkb_keymap_num_layouts_for_key(keymap, keycode) for keycode in _KEYCODES))
    found = [[pair for keycode in _KEYCODES for pair in _symbols(keymap, keycode, group)] for group in groups]
    xkb.xkb_keymap_unref(keymap)
    return [dict(reversed(pairs)) for pairs in found]


def _symbols(keymap: int, keycode: int, group: int) -> Iterator[tuple[int, int]]:
    """A key's keysyms, each with its level."""
    xkb, symbols = _library(), ctypes.POINTER(_NUMBER)()
    for level in range(xkb.xkb_keymap_num_levels_for_key(keymap, keycode, group)):
        if xkb.xkb_keymap_key_get_syms_by_level(keymap, keycode, group, level, ctypes.byref(symbols)) == 1:
            yield symbols[0], level


def _strokes(keymap: int | None, group: int) -> tuple[dict[int, list[Stroke]], list[int]]:
    xkb = _library()
    if not keymap:
        raise failed("the keyboard layout cannot be read", "Run: deskhand doctor")
    strokes: dict[int, list[Stroke]] = {}
    spare = []
    masks = (_NUMBER * 8)()
    for keycode in _KEYCODES:
        layouts = xkb.xkb_keymap_num_layouts_for_key(keymap, keycode)
        if not layouts:
            spare.append(keycode)
            continue
        layout = group % layouts
        for symbol, level in _symbols(keymap, keycode, layout):
            found = xkb.xkb_keymap_key_get_mods_for_level(keymap, keycode, layout, level, masks, len(masks))
            strokes.setdefault(symbol, []).extend(Stroke(keycode, mask) for mask in masks[:found])
    xkb.xkb_keymap_unref(keymap)
    for ways in strokes.values():
        # Keycodes past the main block are the keypad's and a laptop's extras, which toolkits treat unevenly.
        ways.sort(key=lambda way: (way.keycode > 61, way.mask.bit_count(), way.keycode))
    return strokes, spare
