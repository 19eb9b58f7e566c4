"""Two calls of the C library that xcffib wraps: one that it lacks, and one that is needed too often for its speed."""

import ctypes

import xcffib

_library = ctypes.CDLL(xcffib.soname)
_library.xcb_get_input_focus_reply.restype = ctypes.c_void_p


def _pointer(raw: xcffib.Connection) -> ctypes.c_void_p:
    return ctypes.c_void_p(int(xcffib.ffi.cast("uintptr_t", raw._conn)))


def round_trip(raw: xcffib.Connection) -> bool:
    """Wait until the server has done all that was asked. False if it has gone."""
    if not raw._conn:
        return False
    connection = _pointer(raw)
    answer = _library.xcb_get_input_focus_reply(connection, _library.xcb_get_input_focus(connection), None)
    xcffib.c_free(xcffib.ffi.cast("void *", answer or 0))
    return bool(answer)


def send_descriptor(raw: xcffib.Connection, descriptor: int) -> None:
    """It goes with the next request, and is then closed."""
    _library.xcb_send_fd(_pointer(raw), descriptor)
