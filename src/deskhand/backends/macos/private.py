"""The calls that Apple does not document. Each is looked up when first used, and may be missing.

- `_AXUIElementGetWindow` matches a tree to its window. Without it, they are matched by place.
- `CGEventSetWindowLocation` aims a posted click. Without it, the click takes the foreground.
- `SLEventPostToPid` and `SLPSPostEventRecordTo` reach Chromium in the background. Without them it takes the foreground,
  and `--tier synthetic` is PLATFORM_NOT_SUPPORTED.
- `SLSEventAuthenticationMessage` gets keys into Chromium from macOS 15 on. Without it, they take the foreground.
- `SLSCopyManagedDisplaySpaces` and `SLSCopySpacesForWindows` serve `spaces`, which is otherwise PLATFORM_NOT_SUPPORTED.

helper.c has one more, `responsibility_spawnattrs_setdisclaim`. Without it the helper says so, and does not start.
"""

import ctypes
import functools
import struct
from typing import Any

import CoreFoundation as CF
import Foundation
import objc

from deskhand.model import Point

_SKYLIGHT = "/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight"
_SERVICES = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
_GRAPHICS = "/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics"
_RUNTIME = "/usr/lib/libobjc.A.dylib"


class _Point(ctypes.Structure):
    _fields_ = (("x", ctypes.c_double), ("y", ctypes.c_double))


_INT, _POINTER = ctypes.c_int32, ctypes.c_void_p
# By name: the library, the result and the arguments.
SYMBOLS: dict[str, tuple[str, Any, tuple[Any, ...]]] = {
    "_AXUIElementGetWindow": (_SERVICES, _INT, (_POINTER, _POINTER)),
    "GetProcessForPID": (_SERVICES, _INT, (_INT, _POINTER)),
    "CGEventSetWindowLocation": (_GRAPHICS, None, (_POINTER, _Point)),
    "SLEventPostToPid": (_SKYLIGHT, None, (_INT, _POINTER)),
    "SLPSPostEventRecordTo": (_SKYLIGHT, _INT, (_POINTER, _POINTER)),
    "SLEventRecordPointer": (_SKYLIGHT, _POINTER, (_POINTER,)),
    "SLEventSetAuthenticationMessage": (_SKYLIGHT, None, (_POINTER, _POINTER)),
    # These are public. pyobjc cannot call a method whose argument is a structure that it does not know.
    "objc_getClass": (_RUNTIME, _POINTER, (ctypes.c_char_p,)),
    "sel_registerName": (_RUNTIME, _POINTER, (ctypes.c_char_p,)),
    "class_getClassMethod": (_RUNTIME, _POINTER, (_POINTER, _POINTER)),
    "objc_msgSend": (_RUNTIME, _POINTER, (_POINTER, _POINTER, _POINTER, _INT, ctypes.c_uint32)),
    "SLSMainConnectionID": (_SKYLIGHT, _INT, ()),
    "SLSCopyManagedDisplaySpaces": (_SKYLIGHT, _POINTER, (_INT,)),
    "SLSCopySpacesForWindows": (_SKYLIGHT, _POINTER, (_INT, _INT, _POINTER)),
}
FOR_POINTER = ("CGEventSetWindowLocation",)
FOR_SYNTHETIC = (*FOR_POINTER, "GetProcessForPID", "SLEventPostToPid", "SLPSPostEventRecordTo")
_FOR_AUTHENTICATION = ("SLEventRecordPointer", "SLEventSetAuthenticationMessage")
FOR_SPACES = ("SLSMainConnectionID", "SLSCopyManagedDisplaySpaces", "SLSCopySpacesForWindows")
_ALL_SPACES = 7

# An event record says that it has 0xF8 bytes, and macOS 14.2 reads past them.
_RECORD_SIZE, _RECORD_ROOM = 0xF8, 0x100
_SIZE_AT, _TYPE_AT, _PLACE_AT, _FLAGS_AT, _WINDOW_AT, _ACTIVE_AT = 0x04, 0x08, 0x20, 0x3A, 0x3C, 0x8A
_MOUSE_DOWN, _ACTIVATION = 0x01, 0x0D
# Off every window. A point beside the frame grabs its corner, and NaN crashes Chromium's web apps.
_FAR_AWAY = 300_000.0, 300_000.0


@functools.cache
def symbol(name: str) -> Any:
    library, result, arguments = SYMBOLS[name]
    try:
        function = getattr(ctypes.CDLL(library), name)
    except (OSError, AttributeError):
        return None
    function.restype, function.argtypes = result, arguments
    return function


def lacking(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if symbol(name) is None]


def window_number(element: Any) -> int | None:
    """The window server's number for an AX window."""
    number, function = ctypes.c_uint32(), symbol("_AXUIElementGetWindow")
    failed = function is None or function(objc.pyobjc_id(element), ctypes.byref(number))
    return None if failed else number.value or None


def set_window_location(event: Any, point: Point) -> None:
    """From the window's top left. Setting the event's screen location afterwards would clear it."""
    symbol("CGEventSetWindowLocation")(objc.pyobjc_id(event), _Point(*point))


def post(pid: int, event: Any) -> None:
    symbol("SLEventPostToPid")(pid, objc.pyobjc_id(event))


def _message_factory() -> tuple[int, int] | None:
    """A class and its method. macOS 14 has the class without the method, and calling that would end the process."""
    if lacking(_FOR_AUTHENTICATION):  # this loads SkyLight, too
        return None
    kind = symbol("objc_getClass")(b"SLSEventAuthenticationMessage")
    selector = symbol("sel_registerName")(b"messageWithEventRecord:pid:version:")
    return (kind, selector) if kind and symbol("class_getClassMethod")(kind, selector) else None


def can_authenticate() -> bool:
    return _message_factory() is not None


def authenticate(pid: int, event: Any) -> None:
    """Without this Chromium drops a posted key. With it, it drops a pointer's event, and menus miss a shortcut."""
    if factory := _message_factory():
        with objc.autorelease_pool():
            record = symbol("SLEventRecordPointer")(objc.pyobjc_id(event))
            if record and (message := symbol("objc_msgSend")(*factory, record, pid, 0)):
                symbol("SLEventSetAuthenticationMessage")(objc.pyobjc_id(event), message)


def pretend_focus(pid: int, window: int, focused: bool) -> bool:
    """Tell an app that its window has gained or lost the focus. The real focus and the stacking stay."""
    process = (ctypes.c_uint32 * 2)()
    if symbol("GetProcessForPID")(pid, process):
        return False
    records = [_record(_ACTIVATION, window, {_ACTIVE_AT: 1 if focused else 2})]
    if focused:
        # A press makes it the key window. With no release it clicks nothing, wherever an app takes it to be.
        records.append(_record(_MOUSE_DOWN, window, {_FLAGS_AT: 0x10}))
        struct.pack_into("=dd", records[-1], _PLACE_AT, *_FAR_AWAY)
    return not any(symbol("SLPSPostEventRecordTo")(process, record) for record in records)


def _record(kind: int, window: int, fields: dict[int, int]) -> Any:
    record = (ctypes.c_uint8 * _RECORD_ROOM)()
    for offset, byte in ({_SIZE_AT: _RECORD_SIZE, _TYPE_AT: kind} | fields).items():
        record[offset] = byte
    struct.pack_into("=I", record, _WINDOW_AT, window)
    return record


def _owned(pointer: int | None) -> Any:
    """What a Copy function returned. The wrapper takes a reference of its own."""
    if not pointer:
        return []
    wrapped = objc.objc_object(c_void_p=pointer)
    CF.CFRelease(wrapped)
    return wrapped


def spaces() -> list[tuple[int, bool]]:
    """Each Space's id and whether it shows, display by display."""
    displays = _owned(symbol("SLSCopyManagedDisplaySpaces")(symbol("SLSMainConnectionID")()))
    return [
        (int(space["id64"]), space["id64"] == display["Current Space"]["id64"])
        for display in displays
        for space in display["Spaces"]
    ]


def spaces_of(window: int) -> list[int]:
    """Empty for a window that is ordered out."""
    if lacking(FOR_SPACES):
        return []
    numbers = Foundation.NSArray.arrayWithObject_(Foundation.NSNumber.numberWithUnsignedInt_(window))
    found = symbol("SLSCopySpacesForWindows")(symbol("SLSMainConnectionID")(), _ALL_SPACES, objc.pyobjc_id(numbers))
    return [int(space) for space in _owned(found)]
