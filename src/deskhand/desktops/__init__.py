"""Starting, finding and stopping private desktops."""

import contextlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from deskhand import places, processes
from deskhand.desktops import homes
from deskhand.folders import run_folder
from deskhand.hiding.launcher import Hiding
from deskhand.model import DeskhandError, invalid, timed_out, too_much
from deskhand.model.errors import no_display, not_on_this_platform

DEFAULT_SIZE = "1280x800"
# Each program, with the Debian package that brings it.
PROGRAMS = {"Xvfb": "xvfb", "dbus-daemon": "dbus-daemon", "openbox": "openbox"}
MOST = 1_000
_STOP_SECONDS = 20


@dataclass(frozen=True, slots=True)
class PrivateDesktop:
    name: str
    size: str
    folder: str
    pid: int
    started: float
    environment: dict[str, str]

    def keeper(self) -> psutil.Process | None:
        """The process that owns the desktop, unless it has ended, or its pid has passed to another."""
        return processes.find(self.pid, self.started)

    @property
    def home(self) -> Path:
        return Path(self.environment["HOME"])

    @property
    def hiding(self) -> Hiding:
        return Hiding.of(self.environment)

    def spawn(self, argv: Sequence[str], environment: dict[str, str], log: Path) -> int:
        """Start a program that ends with the desktop, as does all that it starts. Returns its pid."""
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rw") as stream:
            connection.settimeout(10)
            connection.connect(os.path.join(self.folder, "keeper"))
            print(json.dumps({"argv": argv, "env": environment, "log": str(log)}), file=stream, flush=True)
            return int(stream.readline())


def _unavailable(message: str, suggestion: str) -> DeskhandError:
    return no_display(message, suggestion)


def _record(name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}", name):
        raise invalid(f"{name!r} cannot name a desktop", "Use up to 32 letters, digits, - and _.")
    return run_folder() / f"{places.host_key(name)}.json"


def find(name: str) -> PrivateDesktop | None:
    """The running desktop of that name. What a killed one left behind is cleared away."""
    record = _record(name)
    try:
        desktop = PrivateDesktop(name=name, **json.loads(record.read_text()))
    except FileNotFoundError:
        return None
    if desktop.keeper():
        return desktop
    shutil.rmtree(desktop.folder, ignore_errors=True)
    record.unlink(missing_ok=True)
    return None


def require(name: str) -> PrivateDesktop:
    desktop = find(name)
    if desktop is None:
        names = ", ".join(other.name for other in running()) or "none"
        kept = "".join(f"; {each.tell()}" for each in homes.kept(name)[-1:])
        raise _unavailable(
            f"no private desktop is named {name} (running: {names}){kept}", f"Start it: deskhand desktop start {name}"
        )
    return desktop


def _names() -> list[str]:
    prefix = places.host_key("")
    return sorted(record.stem.removeprefix(prefix) for record in run_folder().glob(f"{prefix}*.json"))


def running() -> list[PrivateDesktop]:
    return [desktop for name in _names() if (desktop := find(name))]


def check_size(size: str) -> None:
    sides = re.fullmatch(r"([0-9]{3,4})x([0-9]{3,4})", size)
    if not sides or not all(200 <= int(side) <= 8192 for side in sides.groups()):
        raise invalid(f"{size!r} is not a desktop size", "Give WIDTHxHEIGHT, each from 200 to 8192, as in 1280x800.")


@contextlib.contextmanager
def throwaway(size: str) -> Iterator[PrivateDesktop]:
    """A new desktop that ends with the block, or with this process, however that ends."""
    owner_pipe, write_end = os.pipe()
    with contextlib.ExitStack() as ending:
        ending.callback(os.close, write_end)
        ending.callback(os.close, owner_pipe)
        desktop = start(f"tmp-{secrets.token_hex(4)}", size, owner_pipe)
        ending.callback(stop, desktop)
        yield desktop


def start(name: str, size: str = DEFAULT_SIZE, owner_pipe: int | None = None) -> PrivateDesktop:
    """Start a desktop, or return the one that runs under that name. It ends once `owner_pipe` has no writer."""
    record = _record(name)
    check_size(size)
    _check_programs()
    with FileLock(record.with_suffix(".starting")):
        if desktop := find(name):
            return desktop
        if len(_names()) >= MOST and len(running()) >= MOST:
            raise too_much(f"{MOST:,} private desktops are running", "Stop some: deskhand desktop stop NAME")
        folder = tempfile.mkdtemp(prefix="deskhand-desktop-", dir="/tmp")  # short: it holds sockets
        homes.tidy_abandoned()
        with open(os.path.join(folder, "desktop.log"), "a+", errors="replace") as log, homes.new(name) as (home, lock):
            plan = {"folder": folder, "home": str(home), "record": str(record), "size": size, "owner_pipe": owner_pipe}
            with subprocess.Popen(
                [sys.executable, "-m", "deskhand.desktops.keeper", json.dumps(plan)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd="/",
                start_new_session=True,
                pass_fds=[lock] if owner_pipe is None else [lock, owner_pipe],
            ) as keeper:
                assert keeper.stdout
                keeper.stdout.readline()
            if desktop := find(name):
                return desktop
            log.seek(0)
            output = log.read()[-600:].strip()
    raise _unavailable(f"the private desktop did not start: {output}", "Run: deskhand doctor")


def stop(desktop: PrivateDesktop) -> None:
    """End the desktop with its host and its apps, and remove all but the files saved in its HOME."""
    if keeper := desktop.keeper():
        keeper.terminate()
    limit = time.monotonic() + _STOP_SECONDS
    while desktop.keeper():
        if time.monotonic() > limit:
            message = f"desktop {desktop.name} is still stopping (pid {desktop.pid})"
            raise timed_out(message, "Check on it: deskhand desktop list")
        time.sleep(0.01)


def _check_programs() -> None:
    if sys.platform != "linux":
        raise not_on_this_platform("private desktops need Linux", "Leave out --desktop.")
    missing = {program: package for program, package in PROGRAMS.items() if not shutil.which(program)}
    if missing:
        raise _unavailable(
            f"a private desktop needs {', '.join(missing)}",
            f"Run `deskhand setup`, or install the packages: {' '.join(missing.values())}",
        )
