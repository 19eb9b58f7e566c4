"""Listens in the compositor's place, for as long as the compositor runs.

Each connection gets a process of its own. So no app can hold up another, and the process that the compositor takes for
a window's stands for exactly one app. Its socket for the host is named after both.
"""

import contextlib
import gc
import json
import os
import resource
import select
import signal
import socket
import sys

from deskhand.relay.link import Protocols
from deskhand.relay.steering import Relay
from deskhand.relay.wire import peer_of

NAME = "deskhand-relay"


def _connect(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    return connection


def _relay(app: socket.socket, compositor: str, folder: str, protocols: Protocols) -> None:
    path = os.path.join(folder, f"{os.getpid()}-{peer_of(app)[0]}")
    door: socket.socket | None = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)
    try:
        assert door
        os.makedirs(folder, mode=0o700, exist_ok=True)
        door.bind(path)
        door.listen()
    except OSError:
        door = None
    try:
        Relay(app, _connect(compositor), protocols, door).run()
    finally:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _listen(path: str) -> socket.socket:
    """Take an earlier listener's place with no moment in which an app would find none, and wake that so it leaves."""
    listener, new, old = socket.socket(socket.AF_UNIX), f"{path}.{os.getpid()}", f"{path}.{os.getpid()}~"
    listener.bind(new)
    listener.listen(128)
    with contextlib.suppress(OSError):
        os.link(path, old)
    os.rename(new, path)
    with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        stack.callback(os.unlink, old)
        _connect(old).close()
    return listener


def _inode(path: str) -> int | None:
    with contextlib.suppress(OSError):
        return os.stat(path).st_ino
    return None


def main(compositor: str, path: str, folder: str) -> None:
    protocols = json.load(sys.stdin)
    # It is nobody's child, so that ending the host and all below it leaves the apps alone.
    if os.fork():
        return
    os.umask(0o077)
    with open("/proc/self/comm", "w") as name:
        name.write(NAME)
    # Each pool of pixels is a descriptor here.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    lifeline, listener = _connect(compositor), _listen(path)
    inode = _inode(path)
    print("ready", flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    while True:
        is_replaced = _inode(path) != inode
        ready = select.select([lifeline, listener], [], [], 0 if is_replaced else None)[0]
        if lifeline in ready or not ready:
            break
        with contextlib.suppress(OSError), listener.accept()[0] as app:
            if not os.fork():
                try:
                    lifeline.close()
                    listener.close()
                    _relay(app, compositor, folder, protocols)
                finally:
                    os._exit(0)
    if _inode(path) == inode:
        os.unlink(path)
