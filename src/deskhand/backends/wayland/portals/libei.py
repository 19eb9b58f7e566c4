"""A keyboard and a pointer through libei, on the socket that the RemoteDesktop portal gives.

The compositor makes the devices, and replaces them whenever the keymap or the monitors change.
"""

import asyncio
import ctypes
import functools
import itertools
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_int32, c_size_t, c_uint32, c_uint64
from ctypes import c_void_p as pointer

from deskhand.model import Point, failed
from deskhand.model.errors import not_on_this_platform
from deskhand.waiting import retry

_TIMEOUT_SECONDS = 10
# The numbers of libei.h's enums.
ABSOLUTE, KEYBOARD, _SCROLL, _BUTTON = 2, 4, 16, 32
_DISCONNECT, _SEAT_ADDED, _DEVICE_REMOVED, _DEVICE_PAUSED, _DEVICE_RESUMED, _MODIFIERS = 2, 3, 6, 7, 8, 9
_NOTCH = 120

_SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "ei_new_sender": (pointer, [pointer]),
    "ei_configure_name": (None, [pointer, c_char_p]),
    "ei_setup_backend_fd": (c_int, [pointer, c_int]),
    "ei_now": (c_uint64, [pointer]),
    **dict.fromkeys(("ei_dispatch", "ei_unref", "ei_event_unref", "ei_device_unref"), (None, [pointer])),
    **dict.fromkeys(("ei_get_fd", "ei_event_get_type", "ei_keymap_get_fd"), (c_int, [pointer])),
    **dict.fromkeys(("ei_get_event", "ei_event_get_seat", "ei_event_get_device"), (pointer, [pointer])),
    **dict.fromkeys(("ei_device_ref", "ei_device_keyboard_get_keymap"), (pointer, [pointer])),
    "ei_keymap_get_size": (c_size_t, [pointer]),
    "ei_event_keyboard_get_xkb_mods_locked": (c_uint32, [pointer]),
    "ei_seat_bind_capabilities": (None, [pointer]),  # and a list that ends in NULL
    "ei_device_has_capability": (c_bool, [pointer, c_int]),
    "ei_device_start_emulating": (None, [pointer, c_uint32]),
    "ei_device_frame": (None, [pointer, c_uint64]),
    "ei_device_pointer_motion_absolute": (None, [pointer, c_double, c_double]),
    "ei_device_button_button": (None, [pointer, c_uint32, c_bool]),
    "ei_device_scroll_discrete": (None, [pointer, c_int32, c_int32]),
    "ei_device_keyboard_key": (None, [pointer, c_uint32, c_bool]),
}


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL("libei.so.1")
    except OSError as error:
        raise not_on_this_platform("real input needs libei, which is not installed", "Install libei.") from error
    for name, (result, arguments) in _SIGNATURES.items():
        getattr(loaded, name).restype, getattr(loaded, name).argtypes = result, arguments
    return loaded


class Sender:
    def __init__(self, descriptor: int) -> None:
        ei = self._ei = library()
        self._devices: dict[int, int] = {}
        self._sequence = itertools.count(1)
        self.keymap = ""
        # The mask of the locked modifiers. None until the compositor says, which KWin does only when modifiers change.
        self.locked: int | None = None
        self._context = ei.ei_new_sender(None)
        ei.ei_configure_name(self._context, b"deskhand")
        if error := ei.ei_setup_backend_fd(self._context, descriptor):
            ei.ei_unref(self._context)
            raise failed(f"libei could not connect: {os.strerror(-error)}", "Run: deskhand doctor")
        asyncio.get_running_loop().add_reader(ei.ei_get_fd(self._context), self.dispatch)

    @property
    def connected(self) -> bool:
        return bool(self._context)

    async def wait_for_devices(self) -> None:
        async for _ in retry("the keyboard and the pointer", 0, at_least=_TIMEOUT_SECONDS, interval=0.005):
            self.dispatch()
            if {ABSOLUTE, KEYBOARD} <= self._devices.keys():
                return
            if not self.connected:
                break
        raise failed("the desktop gave no keyboard and pointer", "Try again, or run: deskhand doctor")

    def dispatch(self) -> None:
        """Handle all that the compositor has sent."""
        ei = self._ei
        if self._context:
            ei.ei_dispatch(self._context)
        while self._context and (event := ei.ei_get_event(self._context)):
            kind = ei.ei_event_get_type(event)
            if kind == _SEAT_ADDED:
                ei.ei_seat_bind_capabilities(ei.ei_event_get_seat(event), ABSOLUTE, KEYBOARD, _SCROLL, _BUTTON, None)
            elif kind == _DEVICE_RESUMED:
                self._adopt(ei.ei_event_get_device(event))
            elif kind in (_DEVICE_PAUSED, _DEVICE_REMOVED):
                self._drop(ei.ei_event_get_device(event))
            elif kind == _MODIFIERS:
                self.locked = ei.ei_event_keyboard_get_xkb_mods_locked(event)
            ei.ei_event_unref(event)
            if kind == _DISCONNECT:
                self.close()

    def _adopt(self, device: int) -> None:
        ei = self._ei
        ei.ei_device_start_emulating(device, next(self._sequence))
        for capability in (ABSOLUTE, KEYBOARD):
            if ei.ei_device_has_capability(device, capability):
                if earlier := self._devices.get(capability):
                    ei.ei_device_unref(earlier)
                self._devices[capability] = ei.ei_device_ref(device)
        if self._devices.get(KEYBOARD) == device and (keymap := ei.ei_device_keyboard_get_keymap(device)):
            text = os.pread(ei.ei_keymap_get_fd(keymap), ei.ei_keymap_get_size(keymap), 0)
            self.keymap, self.locked = text.rstrip(b"\0").decode(errors="replace"), None

    def _drop(self, device: int) -> None:
        for capability in [each for each, own in self._devices.items() if own == device]:
            self._ei.ei_device_unref(self._devices.pop(capability))

    def _send(self, capability: int, event: str, *words: float) -> None:
        if not (device := self._devices.get(capability)):
            message = "the desktop took the keyboard and the pointer back"
            raise failed(message, "Wait for the person, then take a snapshot.")
        getattr(self._ei, f"ei_device_{event}")(device, *words)
        self._ei.ei_device_frame(device, self._ei.ei_now(self._context))

    def move(self, point: Point) -> None:
        self._send(ABSOLUTE, "pointer_motion_absolute", *point)

    def button(self, code: int, down: bool) -> None:
        self._send(ABSOLUTE, "button_button", code, down)

    def wheel(self, dx: int, dy: int) -> None:
        self._send(ABSOLUTE, "scroll_discrete", dx * _NOTCH, dy * _NOTCH)

    def key(self, code: int, down: bool) -> None:
        """By the kernel's number."""
        self._send(KEYBOARD, "keyboard_key", code, down)

    def close(self) -> None:
        """The compositor then releases all that was held."""
        context, self._context = self._context, None
        if context:
            asyncio.get_running_loop().remove_reader(self._ei.ei_get_fd(context))
            while self._devices:
                self._ei.ei_device_unref(self._devices.popitem()[1])
            self._ei.ei_unref(context)
