"""Pictures through memory that is shared with the X server, which is several times as fast as through its socket."""

import mmap
import os
import socket
from typing import Any

import xcffib
from xcffib import shm, xproto

from deskhand.backends.x11 import libxcb
from deskhand.backends.x11.connection import Connection, reply
from deskhand.model import Rect

_EVERY_PLANE = 0xFFFFFFFF


class SharedImages:
    def __init__(self, x: Connection) -> None:
        self._x = x
        with socket.socket(fileno=os.dup(x.raw.get_file_descriptor())) as connection:
            self._shm: Any = x.extension(shm) if connection.family is socket.AF_UNIX else None
        version = self._shm and self._shm.QueryVersion().reply()
        if version and (version.major_version, version.minor_version) < (1, 2):
            self._shm = None
        self._segment, self._memory = 0, memoryview(b"")

    def read(self, drawable: int, area: Rect, size: int) -> memoryview | None:
        """The bytes hold until the next call. None if the server cannot give them this way."""
        if self._shm and len(self._memory) < size:
            self._attach(size)
        if not self._shm:
            return None
        found = reply(self._shm.GetImage(drawable, *area, _EVERY_PLANE, xproto.ImageFormat.ZPixmap, self._segment, 0))
        return self._memory[: found.size] if found else None

    def _attach(self, size: int) -> None:
        if self._segment:
            self._shm.Detach(self._segment)
        descriptor = os.memfd_create("deskhand-picture")
        os.ftruncate(descriptor, size)
        self._segment, self._memory = self._x.raw.generate_id(), memoryview(mmap.mmap(descriptor, size))
        libxcb.send_descriptor(self._x.raw, descriptor)
        try:
            self._shm.AttachFdChecked(self._segment, False).check()
        except xcffib.Error:  # a proxy has not passed it on
            self._shm, self._memory = None, memoryview(b"")
