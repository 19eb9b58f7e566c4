"""Hiding in a mount namespace.

This is what bubblewrap does, but its mounts are fixed at the start, and a mount is lost when its file is replaced from
outside, as most programs save their settings. So a watcher stays in the namespace for as long as the app does. It
covers each hidden name that appears, and answers the calls that `new_names` holds.
"""

import _socket
import contextlib
import fcntl
import os
import select
import signal
import struct

from deskhand.hiding import new_names
from deskhand.hiding.covers import Covers
from deskhand.hiding.kernel import call

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_RECURSIVE, _RECEIVE_ONLY = 1 << 14, 1 << 19
_PR_CAPBSET_DROP, _CAP_SYS_PTRACE, _CAP_SYS_ADMIN = 24, 19, 21
# For a HOME whose changes are not announced, as on NFS.
_RESCAN_MS = 2000


def restrict(homes: list[str], readable: list[str], writable: list[str]) -> None:
    _unshare()
    call("mount", None, "/", None, _RECURSIVE | _RECEIVE_ONLY, None)
    covers, folder = Covers(homes, readable, writable), os.getcwd()
    covers.apply()
    os.chdir(folder)  # or it would still be the folder under the cover
    ours, theirs = _socket.socketpair()
    # Forked twice, so that the app has no child that it does not know of.
    if not (child := os.fork()):
        try:
            if not os.fork():
                _watch(theirs, covers, homes)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    listener = new_names.hold_calls()
    ours.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])
    os.close(listener)
    # Root's apps could otherwise lift a cover, or go round it by /proc/1/root.
    for capability in (_CAP_SYS_PTRACE, _CAP_SYS_ADMIN):
        call("prctl", _PR_CAPBSET_DROP, capability, 0, 0, 0)
    if os.geteuid() == 0:
        with contextlib.suppress(OSError):  # the system allows no user namespace
            _nest_root()


def _nest_root() -> None:
    """Enter a user namespace in which every user and group is itself.

    An app's own sandbox, such as bubblewrap, makes no user namespace for root, and so needs CAP_SYS_ADMIN. In here root
    has that again, but not over the covers: they belong to the outer namespace, and the kernel locks any copy of them.
    Only a process outside can map more than one user. So a child makes the namespace, and this process joins it.
    """
    ours, theirs = _socket.socketpair()
    if not (child := os.fork()):
        try:
            ours.close()
            call("unshare", _NEW_USER)
            theirs.send(b".")
            theirs.recv(1)
        finally:
            os._exit(0)
    theirs.close()
    try:
        if not ours.recv(1):
            return
        for name in ("uid_map", "gid_map"):
            with open(f"/proc/self/{name}") as own, open(f"/proc/{child}/{name}", "w") as nested:
                nested.write("".join(f"{first} {first} {count}\n" for first, _, count in map(str.split, own)))
        with open(f"/proc/{child}/ns/user", "rb") as namespace:
            call("setns", namespace.fileno(), _NEW_USER)
    finally:
        ours.close()
        os.waitpid(child, 0)


def _unshare() -> None:
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", _NEW_MOUNTS)  # enough for root, who then stays root over other users' files
    except PermissionError:
        call("unshare", _NEW_USER | _NEW_MOUNTS)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)


def _watch(channel: _socket.socket, covers: Covers, homes: list[str]) -> None:
    os.setsid()
    os.chdir("/")
    # The app is still cleaning up when its desktop stops, and needs answers until it has ended.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.closerange(0, channel.fileno())
    os.closerange(channel.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
    (listener,) = struct.unpack("i", channel.recvmsg(1, _socket.CMSG_SPACE(4))[1][0][2])
    changed, waker = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGIO, lambda *_: None)
    for home in homes:
        # Not inotify, of which a user gets only 128.
        with contextlib.suppress(OSError):
            fcntl.fcntl(os.open(home, os.O_RDONLY), fcntl.F_NOTIFY, fcntl.DN_CREATE | fcntl.DN_MULTISHOT)
    waiting = select.poll()
    for each in (listener, changed):
        waiting.register(each, select.POLLIN)
    os.write(waker, b".")  # HOME may have changed since it was covered
    while True:
        events = dict(waiting.poll(_RESCAN_MS))
        if changed in events:
            os.read(changed, 4096)
        if changed in events or not events:
            with contextlib.suppress(OSError):
                covers.apply()
        if events.get(listener, 0) & select.POLLIN:
            new_names.answer(listener, homes)
        elif events.get(listener, 0) & select.POLLHUP:
            return
