"""Linux."""

import asyncio
import os
import socket
import struct

from deskhand.system.facts import Showcase, Signature
from deskhand.system.posix import Listener, connect, detach, end_group, listen, make_private, on_termination, replace

__all__ = ["Listener", "connect", "detach", "end_group", "listen", "make_private", "on_termination", "replace"]

# Shells and launchers, and blocked apps by their kind, beyond those that are known on every system.
LAUNCHERS: frozenset[str] = frozenset()
BLOCKED: dict[str, str] = {}
SHOWCASE = Showcase("mousepad", private=True)


def client_pid(client: asyncio.StreamWriter) -> int | None:
    """As the kernel knows it. None if the client is another user's."""
    credentials = client.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, user, _ = struct.unpack("3i", credentials)
    return pid if user == os.getuid() else None


def signature(pid: int, path: str) -> Signature | None:
    """Linux programs carry none."""
    return None
