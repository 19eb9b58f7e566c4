"""Folders and named pipes for the thin CLI, on Windows."""

import _winapi
import errno
import os
import zlib

from deskhand.system import tokens

_BUSY_MS = 5000
# The host may learn who the client is, but not act in its name.
_IDENTIFY_ONLY = 0x00100000 | 0x00010000  # SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION


def run_folder(home: str | None) -> str:
    if home:
        return os.path.join(os.path.abspath(home), "run")
    # MCP clients may drop LOCALAPPDATA, and must still meet the CLI's host.
    return os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local"), "deskhand", "run")


def is_ours(folder: str) -> bool:
    """Whether a folder exists and belongs to this user."""
    return tokens.owner(folder) == tokens.user()


def screen_name() -> str:
    """An elevated caller gets a host of its own, which is the only kind that can reach elevated windows."""
    return f"session {tokens.session()} at level {tokens.integrity()}"


def address(folder: str, name: str) -> str:
    """Pipes have one namespace for the whole machine."""
    return rf"\\.\pipe\deskhand-{tokens.user()}-{zlib.crc32(os.fsencode(os.path.normcase(folder))):08x}-{name}"


def write(descriptor: int, content: bytes) -> None:
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(content)
    except OSError as error:
        if error.errno != errno.EINVAL:  # how the C library reports a pipe with no reader
            raise
        raise BrokenPipeError from error


def open_pipe(address: str) -> int:
    """Anybody may make a pipe of any name, so nothing is sent to one that this user does not own."""
    while True:
        try:
            access, flags = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
            handle = _winapi.CreateFile(address, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, flags, _winapi.NULL)
            break
        except OSError as error:
            if error.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        _winapi.WaitNamedPipe(address, _BUSY_MS)
    if tokens.owner(handle) != tokens.user():
        _winapi.CloseHandle(handle)
        raise PermissionError(f"{address} belongs to another user")
    return handle


def _finish(operation: "_winapi.Overlapped", timeout: float | None) -> int:
    limit = _winapi.INFINITE if timeout is None else round(timeout * 1000)
    try:
        # Unlike a blocking read, this wait ends at Ctrl+C.
        if _winapi.WaitForMultipleObjects([operation.event], False, limit) == _winapi.WAIT_TIMEOUT:
            raise TimeoutError
    except (KeyboardInterrupt, TimeoutError):
        operation.cancel()
        raise
    return operation.GetOverlappedResult(True)[0]


class Channel:
    """A blocking connection. Raises `OSError` if nothing of this user's listens."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        self._timeout = timeout
        self._handle = open_pipe(address)

    def send(self, content: bytes) -> None:
        _finish(_winapi.WriteFile(self._handle, content, overlapped=True)[0], self._timeout)

    def receive(self, size: int) -> bytes:
        """Fewer bytes only if the other end has gone."""
        received = bytearray()
        try:
            while len(received) < size:
                reading = _winapi.ReadFile(self._handle, size - len(received), overlapped=True)[0]
                _finish(reading, self._timeout)
                received += reading.getbuffer() or b""
        except TimeoutError:
            raise
        except OSError:
            pass
        return bytes(received)

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)
