"""Wayland's wire format, and one end of a connection."""

import array
import os
import socket
import struct
import time
from collections.abc import Iterator, Sequence
from typing import Any

HEAD = struct.Struct("=IHH")
_UNSIGNED, _SIGNED = struct.Struct("=I"), struct.Struct("=i")
# libwayland has room for this many descriptors in one read, and the kernel sends at most the second number.
_FDS_PER_WRITE, _FDS_PER_READ = 28, 253
_ANCILLARY_BYTES = socket.CMSG_SPACE(_FDS_PER_READ * 4)
_READ_BYTES = 1 << 16
# Past this much that an end has not read, nothing more is taken from the other.
_BACKLOG_BYTES = 1 << 22
_RETRY_SECONDS = 0.01
# Stands for a descriptor that was passed on without being known as this message's.
NO_FD = -1


class Malformed(ValueError):
    pass


def unpack(signature: str, body: bytes, fds: Sequence[int]) -> list[Any]:
    """A signature has libwayland's letters. A string comes as bytes without its end mark, or as None."""
    values: list[Any] = []
    offset, descriptors = 0, iter(fds)
    for kind in signature:
        if kind == "h":
            values.append(next(descriptors, NO_FD))
            continue
        if offset + 4 > len(body):
            raise Malformed("the message is too short")
        (word,) = (_SIGNED if kind in "if" else _UNSIGNED).unpack_from(body, offset)
        offset += 4
        if kind in "sa":
            content = body[offset : offset + word]
            values.append(content if kind == "a" else content[:-1] if word else None)
            offset += word + -word % 4
        else:
            values.append(word / 256 if kind == "f" else word)
    if offset != len(body):
        raise Malformed("the message's length does not fit its arguments")
    return values


def pack(target: int, opcode: int, signature: str, values: Sequence[Any]) -> tuple[bytes, list[int]]:
    body, fds = b"", []
    for kind, value in zip(signature, values, strict=True):
        if kind == "h":
            fds.append(value)
        elif kind in "sa":
            content = b"" if value is None else value + b"\0" * (kind == "s")
            body += _UNSIGNED.pack(len(content)) + content + bytes(-len(content) % 4)
        else:
            body += (_SIGNED if kind in "if" else _UNSIGNED).pack(round(value * 256) if kind == "f" else value)
    return HEAD.pack(target, opcode, HEAD.size + len(body)) + body, fds


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The pid and the user at the other end."""
    pid, user, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return pid, user


class File:
    """A copy of a descriptor, closed when nothing refers to it any more."""

    def __init__(self, descriptor: int) -> None:
        self.fd = NO_FD
        if descriptor != NO_FD:
            self.fd = os.dup(descriptor)

    def __del__(self) -> None:
        if self.fd != NO_FD:
            os.close(self.fd)


class End:
    """A socket that never blocks. It owns the descriptors in both of its queues."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.socket = connection
        self.is_open = True
        self.inbox, self.outbox = bytearray(), bytearray()
        self.fds_in: list[int] = []
        self._fds_out: list[int] = []
        # True after a header that no message can have. Nothing tells then where the next one starts.
        self.is_garbled = False

    @property
    def is_full(self) -> bool:
        return len(self.outbox) > _BACKLOG_BYTES

    def read(self) -> None:
        try:
            data, ancillary, _, _ = self.socket.recvmsg(_READ_BYTES, _ANCILLARY_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data, ancillary = b"", []
        for _, kind, content in ancillary:
            if kind == socket.SCM_RIGHTS:
                self.fds_in += array.array("i", content)
        self.inbox += data
        self.is_open = bool(data)

    def messages(self) -> Iterator[tuple[int, int, bytes]]:
        """Takes each whole message from the inbox: its object, its opcode, and all its bytes."""
        inbox = self.inbox
        while len(inbox) >= HEAD.size and not self.is_garbled:
            target, opcode, size = HEAD.unpack_from(inbox)
            if size < HEAD.size:
                self.is_garbled = True
            elif size > len(inbox):
                return
            else:
                message = bytes(inbox[:size])
                del inbox[:size]
                yield target, opcode, message

    def send(self, data: bytes | bytearray, fds: Sequence[int] = ()) -> None:
        self.outbox += data
        self._fds_out += fds

    def flush(self) -> None:
        """A descriptor may arrive before its message, but never after it."""
        while self.outbox:
            fds = self._fds_out[:_FDS_PER_WRITE]
            data = self.outbox[: 1 if len(self._fds_out) > len(fds) else _READ_BYTES]
            rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", fds))] if fds else []
            try:
                sent = self.socket.sendmsg([data], rights, socket.MSG_NOSIGNAL)
            except BlockingIOError:
                return
            except (BrokenPipeError, ConnectionResetError):
                sent = len(self.outbox)  # its last words may still be there to read
            except OSError:  # the system is short of memory or descriptors, which may pass
                time.sleep(_RETRY_SECONDS)
                return
            del self.outbox[:sent], self._fds_out[: len(fds)]
            for each in fds:
                os.close(each)
