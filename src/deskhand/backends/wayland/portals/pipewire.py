"""Single frames of a PipeWire video stream, from libpipewire.

A stream rests between pictures, since a compositor copies the whole screen for every frame of one that runs. It
draws a frame when the stream wakes, so a picture is never older than the request for it.
"""

import asyncio
import contextlib
import ctypes
import functools
import struct
from collections.abc import Iterator
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint32
from ctypes import c_void_p as pointer

from PIL import Image

from deskhand.model import DeskhandError, failed
from deskhand.model.errors import not_on_this_platform

LIBRARY = "libpipewire-0.3.so.0"
_TIMEOUT_SECONDS = 15
# The numbers below are those of SPA's headers, where they are macros and enums that no library exports.
_ID, _OBJECT, _CHOICE, _ENUM = 3, 15, 19, 3
_FORMAT_OBJECT, _OFFERED_FORMATS, _AGREED_FORMAT = 0x40003, 3, 4
_MEDIA_TYPE, _MEDIA_SUBTYPE, _VIDEO_FORMAT, _VIDEO_SIZE = 1, 2, 0x20001, 0x20003
_VIDEO, _RAW = 2, 1
_LAYOUTS = {8: "BGRX", 12: "BGRX", 7: "RGBX", 11: "RGBX"}
_INPUT, _ERROR, _CORRUPTED = 0, -1, 1
_AUTOCONNECT, _MAP_BUFFERS, _DONT_RECONNECT = 0x1, 0x4, 0x80


class _Chunk(Structure):
    _fields_ = (("offset", c_uint32), ("size", c_uint32), ("stride", c_int32), ("flags", c_int32))


class _Data(Structure):
    _fields_ = (
        *(("type", c_uint32), ("flags", c_uint32), ("fd", c_int64), ("mapoffset", c_uint32), ("maxsize", c_uint32)),
        *(("data", pointer), ("chunk", POINTER(_Chunk))),
    )


class _Buffer(Structure):
    _fields_ = (("n_metas", c_uint32), ("n_datas", c_uint32), ("metas", pointer), ("datas", POINTER(_Data)))


_OnState = CFUNCTYPE(None, pointer, c_int, c_int, c_char_p)
_OnParam = CFUNCTYPE(None, pointer, c_uint32, pointer)
_OnProcess = CFUNCTYPE(None, pointer)


class _Events(Structure):
    _fields_ = (
        *(("version", c_uint32), ("destroy", pointer), ("state_changed", _OnState), ("control_info", pointer)),
        *(("io_changed", pointer), ("param_changed", _OnParam), ("add_buffer", pointer), ("remove_buffer", pointer)),
        *(("process", _OnProcess), ("drained", pointer)),
    )


_SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "pw_init": (None, [pointer, pointer]),
    "pw_thread_loop_new": (pointer, [c_char_p, pointer]),
    "pw_thread_loop_get_loop": (pointer, [pointer]),
    **{f"pw_thread_loop_{verb}": (None, [pointer]) for verb in ("start", "stop", "lock", "unlock", "destroy")},
    "pw_context_new": (pointer, [pointer, pointer, c_size_t]),
    "pw_context_connect_fd": (pointer, [pointer, c_int, pointer, c_size_t]),
    "pw_context_destroy": (None, [pointer]),
    "pw_properties_new_string": (pointer, [c_char_p]),
    "pw_stream_new": (pointer, [pointer, c_char_p, pointer]),
    "pw_stream_add_listener": (None, [pointer, pointer, pointer, pointer]),
    "pw_stream_connect": (c_int, [pointer, c_int, c_uint32, c_int, pointer, c_uint32]),
    "pw_stream_set_active": (c_int, [pointer, c_bool]),
    "pw_stream_dequeue_buffer": (POINTER(POINTER(_Buffer)), [pointer]),
    "pw_stream_queue_buffer": (c_int, [pointer, pointer]),
    "pw_stream_destroy": (None, [pointer]),
}


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(LIBRARY)
    except OSError as error:
        message = "pictures of the screen need libpipewire, which is not installed"
        raise not_on_this_platform(message, "Install pipewire.") from error
    for name, (result, arguments) in _SIGNATURES.items():
        getattr(loaded, name).restype, getattr(loaded, name).argtypes = result, arguments
    loaded.pw_init(None, None)
    return loaded


def _words(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}I", *numbers)


def _pod(kind: int, body: bytes) -> bytes:
    return _words(len(body), kind) + body + bytes(-len(body) % 8)


def _offer() -> bytes:
    """Raw video of any size. Naming no modifier gets it in shared memory rather than on the GPU."""
    properties = {
        _MEDIA_TYPE: _pod(_ID, _words(_VIDEO)),
        _MEDIA_SUBTYPE: _pod(_ID, _words(_RAW)),
        _VIDEO_FORMAT: _pod(_CHOICE, _words(_ENUM, 0, 4, _ID, next(iter(_LAYOUTS)), *_LAYOUTS)),
    }
    body = b"".join(_words(key, 0) + value for key, value in properties.items())
    return _pod(_OBJECT, _words(_FORMAT_OBJECT, _OFFERED_FORMATS) + body)


def _properties(address: int) -> dict[int, bytes]:
    """Where each value of an object starts. A choice counts as its first."""
    (size,) = struct.unpack("I", ctypes.string_at(address, 4))
    rest, found = ctypes.string_at(address + 16, size - 8), {}
    while rest:
        key, _, size, kind = struct.unpack_from("4I", rest)
        found[key] = rest[32 if kind == _CHOICE else 16 : 16 + size]
        rest = rest[16 + size + -size % 8 :]
    return found


def _failure(why: str) -> DeskhandError:
    return failed(f"PipeWire gave no picture: {why}", "Try again, or run: deskhand doctor")


class _Stream:
    """Its callbacks run on PipeWire's thread, with the loop's lock held."""

    def __init__(self, core: int, node: int) -> None:
        pw = self._pw = _library()
        self._loop = asyncio.get_running_loop()
        self.turn = asyncio.Lock()
        self.wanted: asyncio.Future[Image.Image | str] | None = None
        self._format = ("", (0, 0))
        self._events = _Events(
            state_changed=_OnState(self._changed), param_changed=_OnParam(self._agreed), process=_OnProcess(self._take)
        )
        self._hook = (pointer * 6)()
        about = pw.pw_properties_new_string(b"media.type=Video media.category=Capture media.role=Screen")
        self.handle = pw.pw_stream_new(core, b"deskhand", about)
        pw.pw_stream_add_listener(self.handle, self._hook, ctypes.byref(self._events), None)
        flags = _AUTOCONNECT | _MAP_BUFFERS | _DONT_RECONNECT
        pw.pw_stream_connect(self.handle, _INPUT, node, flags, (c_char_p * 1)(_offer()), 1)

    def give(self, answer: Image.Image | str) -> None:
        if wanted := self.wanted:
            self.wanted = None
            self._loop.call_soon_threadsafe(lambda: None if wanted.done() else wanted.set_result(answer))

    def _changed(self, _: int, old: int, state: int, error: bytes | None) -> None:
        if state == _ERROR:
            self.give((error or b"the stream failed").decode(errors="replace"))

    def _agreed(self, _: int, kind: int, address: int | None) -> None:
        if kind == _AGREED_FORMAT and address:
            found = _properties(address)
            (layout,) = struct.unpack_from("I", found[_VIDEO_FORMAT])
            self._format = _LAYOUTS[layout], struct.unpack_from("2I", found[_VIDEO_SIZE])

    def _take(self, _: int | None = None) -> None:
        while buffer := self._pw.pw_stream_dequeue_buffer(self.handle):
            data = buffer[0][0].datas[0]
            chunk, (layout, size) = data.chunk[0], self._format
            stride = chunk.stride or size[0] * 4
            # A frame that only moves the cursor is empty.
            whole = data.data and chunk.size and chunk.offset + stride * size[1] <= data.maxsize
            if self.wanted and whole and not chunk.flags & _CORRUPTED:
                pixels = (ctypes.c_char * (stride * size[1])).from_address(data.data + chunk.offset)
                self.give(Image.frombytes("RGB", size, memoryview(pixels), "raw", layout, stride))
            self._pw.pw_stream_queue_buffer(self.handle, buffer)

    def wake(self) -> "asyncio.Future[Image.Image | str]":
        self._take()  # those that came late for the last picture
        self.wanted = self._loop.create_future()
        self._pw.pw_stream_set_active(self.handle, True)
        return self.wanted

    def rest(self) -> None:
        self.wanted = None
        self._pw.pw_stream_set_active(self.handle, False)


class Remote:
    """A connection that the portal has opened, and its streams."""

    def __init__(self, descriptor: int) -> None:
        pw = self._pw = _library()
        self._streams: dict[int, _Stream] = {}
        self._thread = pw.pw_thread_loop_new(b"deskhand-pipewire", None)
        self._context = self._thread and pw.pw_context_new(pw.pw_thread_loop_get_loop(self._thread), None, 0)
        self._core = self._context and pw.pw_context_connect_fd(self._context, descriptor, None, 0)
        if not self._core:
            self.close()
            raise _failure("its library could not connect")
        pw.pw_thread_loop_start(self._thread)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        if not self._thread:
            raise _failure("the screen is no longer shared")
        self._pw.pw_thread_loop_lock(self._thread)
        try:
            yield
        finally:
            self._pw.pw_thread_loop_unlock(self._thread)

    async def frame(self, node: int) -> Image.Image:
        with self._locked():
            stream = self._streams[node] = self._streams.get(node) or _Stream(self._core, node)
        async with stream.turn:
            with self._locked():
                wanted = stream.wake()
            try:
                await asyncio.wait([wanted], timeout=_TIMEOUT_SECONDS)
            finally:
                with self._locked():
                    stream.rest()
        answer = wanted.result() if wanted.done() else "no frame came"
        if isinstance(answer, str):
            raise _failure(answer)
        return answer

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if not thread:
            return
        self._pw.pw_thread_loop_stop(thread)
        for stream in self._streams.values():
            stream.give("the screen is no longer shared")
            self._pw.pw_stream_destroy(stream.handle)
        if self._context:
            self._pw.pw_context_destroy(self._context)
        self._pw.pw_thread_loop_destroy(thread)
