"""The process that owns a private desktop.

It adopts every orphan below it, and starts the desktop's host on request. So all that runs on the desktop
is its descendant, and stopping the desktop needs no guess about which processes are ours.
"""

import contextlib
import ctypes
import json
import os
import secrets
import select
import selectors
import shutil
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

from deskhand.desktops import homes
from deskhand.hiding.launcher import METHODS, Hiding, Popen, Unavailable, users_homes

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_ANY_ADDRESS = 0xFFFF
_START_SECONDS = 20

_GTK_SETTINGS = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n"
# Without a default keyring, the first app that stores a password waits for somebody to choose one for the keyring.
# This one has none, and goes when the desktop does.
_KEYRING = "[keyring]\ndisplay-name=Private desktop\nlock-on-idle=false\nlock-after=false\n"
_PORTAL = "org.freedesktop.portal.Desktop"
# openbox's own defaults bind keys to running programs and show a root menu that starts a terminal.
_OPENBOX = """<openbox_config xmlns="http://openbox.org/3.4/rc">
<theme><animateIconify>no</animateIconify></theme>
<desktops><number>2</number></desktops>
<mouse>
<context name="Client"><mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
</context>
<context name="Titlebar"><mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/>
</mousebind><mousebind button="Left" action="Drag"><action name="Move"/></mousebind></context>
<context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
</mouse>
</openbox_config>
"""


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _spawn(
    argv: list[str], environment: dict[str, str], *fds: int, popen: Popen = subprocess.Popen
) -> "subprocess.Popen[bytes]":
    return popen(
        argv,
        env=environment,
        stdout=sys.stderr,
        pass_fds=fds,
        preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
    )


def _spawn_until_ready(
    argv: list[str], environment: dict[str, str], popen: Popen = subprocess.Popen
) -> tuple[int, str]:
    """Start a program that writes a line to the descriptor `{fd}` once it serves."""
    reading, writing = os.pipe()
    with open(reading) as pipe:
        try:
            process = _spawn([word.replace("{fd}", str(writing)) for word in argv], environment, writing, popen=popen)
        finally:
            os.close(writing)
        line = pipe.readline().strip() if select.select([pipe], [], [], _START_SECONDS)[0] else ""
    if not line:
        raise SystemExit(f"{argv[0]} did not start")
    return process.pid, line


def _prepare(folder: Path, home: Path) -> dict[str, str]:
    """Make the desktop's folders, and return an environment that holds nothing of the person's session."""
    for name in (".config/gtk-3.0", ".config/gtk-4.0"):
        (home / name).mkdir(parents=True)
        (home / name / "settings.ini").write_text(_GTK_SETTINGS)
    (keyrings := home / ".local/share/keyrings").mkdir(mode=0o700, parents=True)
    (keyrings / "desktop.keyring").write_text(_KEYRING)
    (keyrings / "default").write_text("desktop")
    for name in ("run", "tmp"):
        (folder / name).mkdir(mode=0o700)
    (folder / "openbox.xml").write_text(_OPENBOX)
    # Where a portal is installed, Chromium leaves its file dialogs to it, and a portal takes no input from an agent.
    (services := folder / "run" / "dbus-1" / "services").mkdir(parents=True)
    (services / f"{_PORTAL}.service").write_text(f"[D-BUS Service]\nName={_PORTAL}\nExec=/bin/false\n")
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    cookie = struct.pack(">H", _ANY_ADDRESS) + b"".join(struct.pack(">H", len(field)) + field for field in fields)
    (folder / "Xauthority").write_bytes(cookie)
    kept = ("PATH", "LANG", "LANGUAGE", "LC_", "TZ", "USER", "LOGNAME", "SHELL", "XDG_DATA_DIRS")
    return {
        "LANG": "C.UTF-8",
        **{name: value for name, value in os.environ.items() if name.startswith(kept)},
        "HOME": str(home),
        "TMPDIR": str(folder / "tmp"),
        "XDG_RUNTIME_DIR": str(folder / "run"),
        "XAUTHORITY": str(folder / "Xauthority"),
        "XDG_SESSION_TYPE": "x11",
        # A FUSE mount would keep the folder from being removed, and there is no GPU to render with.
        "GIO_USE_VFS": "local",
        "GVFS_DISABLE_FUSE": "1",
        "GSK_RENDERER": "cairo",
    }


def _start_bus(folder: Path, home: Path, environment: dict[str, str]) -> tuple[str, Hiding]:
    """Its address, and the first method of hiding that works here. The services that the bus starts inherit that."""
    bus = ["dbus-daemon", "--session", "--nofork", "--print-address={fd}", f"--address=unix:path={folder}/run/bus"]
    # The HOMEs of earlier desktops are among these, so that an app can open what was kept.
    writable, reasons = [str(home.parents[1]), str(folder.resolve())], []
    for method in METHODS:
        hiding = Hiding(method, users_homes(), writable)
        try:
            return _spawn_until_ready(bus, environment, hiding.popen)[1], hiding
        except Unavailable as error:
            reasons.append(str(error))
    return _spawn_until_ready(bus, environment)[1], Hiding(None, users_homes(), writable, "; ".join(reasons))


def _start(folder: Path, home: Path, size: str) -> tuple[int, dict[str, str]]:
    environment = _prepare(folder, home)
    server = ["Xvfb", "-displayfd", "{fd}", "-screen", "0", f"{size}x24", "-noreset", "-nolisten", "tcp", "-s", "0"]
    server_pid, number = _spawn_until_ready([*server, "-auth", environment["XAUTHORITY"]], environment)
    environment["DISPLAY"] = f":{number}"
    # openbox closes inherited descriptors, so it says through a file that it is managing windows.
    manager = ["openbox", "--sm-disable", "--config-file", f"{folder}/openbox.xml", "--startup", f"touch {folder}/up"]
    process, limit = _spawn(manager, environment), time.monotonic() + _START_SECONDS
    environment["DBUS_SESSION_BUS_ADDRESS"], hiding = _start_bus(folder, home, environment)
    environment |= hiding.as_environment()
    while not (folder / "up").exists():
        if process.poll() is not None or time.monotonic() > limit:
            raise SystemExit("openbox did not start")
        time.sleep(0.005)
    return server_pid, environment


def _start_child(connection: socket.socket) -> None:
    with connection, connection.makefile("rw") as stream, contextlib.suppress(OSError, ValueError):
        connection.settimeout(5)
        asked = json.loads(stream.readline())
        with open(asked["log"], "ab") as log:
            child = subprocess.Popen(asked["argv"], env=asked["env"], stdout=log, stderr=log, start_new_session=True)
        print(child.pid, file=stream, flush=True)


def _serve(listener: socket.socket, server_pid: int, owner_pipe: int | None) -> None:
    """Reap children and take requests, until the X server ends or the owner closes its pipe."""
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    waiting = selectors.DefaultSelector()
    for each in (listener, woken) if owner_pipe is None else (listener, woken, owner_pipe):
        waiting.register(each, selectors.EVENT_READ)
    while True:
        _reap()
        if not psutil.pid_exists(server_pid):
            return
        # Not `select`, which fails on a descriptor past 1,023. The pipe keeps its owner's number.
        for key, _ in waiting.select():
            if key.fileobj == owner_pipe:
                return
            if key.fileobj is listener:
                _start_child(listener.accept()[0])
            else:
                woken.recv(4096)


def _reap() -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _end_descendants() -> None:
    me = psutil.Process()
    sockets: set[str] = set()
    asked: set[int] = set()
    kill_at = time.monotonic() + 3
    while descendants := me.children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                if process.pid not in asked:
                    asked.add(process.pid)
                    sockets.update(str(held.laddr) for held in process.net_connections("unix"))
                    process.terminate()
                    process.resume()
                elif time.monotonic() > kill_at:
                    process.kill()
        time.sleep(0.01)
        _reap()
    # Some apps (LibreOffice) listen in /tmp whatever TMPDIR says, and a signal makes them leave the socket there.
    for path in sockets:
        if path.startswith("/") and Path(path).is_socket():
            with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
                if probe.connect_ex(path):
                    os.unlink(path)


def main(plan: dict[str, Any]) -> None:
    folder, home, record = Path(plan["folder"]), Path(plan["home"]), Path(plan["record"])
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        server_pid, environment = _start(folder, home, plan["size"])
        listener = socket.create_server(str(folder / "keeper"), family=socket.AF_UNIX)
        facts = {"pid": os.getpid(), "started": psutil.Process().create_time(), "environment": environment}
        draft = record.with_suffix(".draft")
        draft.write_text(json.dumps({"folder": str(folder), "size": plan["size"], **facts}))
        draft.replace(record)
        print("ready", flush=True)
        _serve(listener, server_pid, plan["owner_pipe"])
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_descendants()
        shutil.rmtree(folder, ignore_errors=True)
        homes.tidy(home)
        for leftover in record.parent.glob(f"{record.stem}.*"):
            leftover.unlink(missing_ok=True)


if __name__ == "__main__":
    # The starter reaps only this first process, so a long-lived starter collects no zombie.
    if os.fork() == 0:
        main(json.loads(sys.argv[1]))
