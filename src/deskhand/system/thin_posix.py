"""Folders and Unix sockets for the thin CLI, on Linux and macOS."""

import _socket
import os
import sys
import zlib

# A Unix socket's path holds about 104 bytes, and the longest file name here takes 50.
_LONGEST_FOLDER = 52
# A relayed app's Wayland display is the compositor's with this at its end. An agent may run in such an app.
RELAY_SUFFIX = "-deskhand"


def run_folder(home: str | None) -> str:
    fallback = f"/tmp/deskhand-{os.getuid()}"
    if home:
        folder = os.path.join(os.path.abspath(home), "run")
    else:
        # MCP clients often drop XDG_RUNTIME_DIR, and must still meet the CLI's host.
        base = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        folder = os.path.join(base, "deskhand") if is_ours(base) else fallback
    encoded = os.fsencode(folder)
    return folder if len(encoded) <= _LONGEST_FOLDER else f"{fallback}-{zlib.crc32(encoded):08x}"


def is_ours(folder: str) -> bool:
    """Whether a folder exists, belongs to this user and is closed to all others."""
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def screen_name() -> str:
    """Identifies the person's screen. Empty if this process has none."""
    if sys.platform == "darwin":
        return "console"
    wayland = os.environ.get("WAYLAND_DISPLAY", "").removesuffix(RELAY_SUFFIX)
    return wayland or os.environ.get("DISPLAY", "").removesuffix(".0")


def address(folder: str, name: str) -> str:
    return os.path.join(folder, name)


def write(descriptor: int, content: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(content)


class Channel:
    """A blocking connection. Raises `OSError` if nothing of this user's listens."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        """A send or a receive that makes no progress for `timeout` seconds raises `TimeoutError`."""
        if not is_ours(os.path.dirname(address)):
            raise PermissionError(address)
        self._socket = _socket.socket(_socket.AF_UNIX)
        try:
            self._socket.connect(address)
        except OSError:
            self._socket.close()
            raise
        self._socket.settimeout(timeout)

    def send(self, content: bytes) -> None:
        self._socket.sendall(content)

    def receive(self, size: int) -> bytes:
        """Fewer bytes only if the other end has gone. `ConnectionResetError` if it left without reading all."""
        received = bytearray()
        while len(received) < size and (more := self._socket.recv(size - len(received))):
            received += more
        return bytes(received)

    def close(self) -> None:
        self._socket.close()
