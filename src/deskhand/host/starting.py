"""Starting a desktop's host, once however many clients ask at the same time."""

import errno
import os
import time

import psutil
from filelock import FileLock

from deskhand import backends, desktops, frames, places
from deskhand.folders import run_folder
from deskhand.model import Code, DeskhandError, timed_out
from deskhand.system import thin
from deskhand.system.starting import module_command, start_module, with_home

_HOST = "deskhand.host"
# A first start compiles every module, and on Windows a virus scanner reads each as well.
_START_SECONDS = 120
_FORBIDDEN = (errno.EPERM, errno.EACCES, errno.EROFS)
_LOOK_FIRST = "Take a snapshot to see what happened, before you act again."


def host_lock(private: str | None) -> FileLock:
    return FileLock(run_folder() / f"{places.host_key(private)}.alive", timeout=_START_SECONDS)


def _listens(private: str | None) -> bool:
    try:
        thin.Channel(places.host_socket(private)).close()
    except OSError as error:
        # With no host, the socket is missing or refuses. Only a rule about this process says "not permitted".
        if error.errno in _FORBIDDEN:
            raise _sandboxed(f"connect to {places.host_socket(private)}") from None
        return False
    return True


def require_no_sandbox(private: str | None) -> None:
    """Agents often run their shell's commands in a sandbox, and their MCP servers outside it."""
    try:
        run_folder()
    except OSError as error:
        if error.errno not in _FORBIDDEN:
            raise
        raise _sandboxed(f"make {places.run_folder()}") from None
    _listens(private)


def _sandboxed(what: str) -> DeskhandError:
    return DeskhandError(
        Code.PERM_DENIED,
        f"this process may not {what}, so it cannot reach deskhand's host. A sandbox is the usual cause",
        "Use deskhand's MCP tools, whose server runs outside the shell's sandbox. "
        "If you have none, ask the person to run in their own terminal: deskhand connect CLIENT",
    )


def ensure_host(private: str | None) -> None:
    """Return once the host of a private desktop, or of the person's, takes calls."""
    require_no_sandbox(private)
    if not os.access(run_folder(), os.W_OK) and not _listens(private):
        raise _sandboxed(f"write in {places.run_folder()}")
    desktop = None
    if private is not None:
        desktop = desktops.start(private) if private == places.DEFAULT_DESKTOP else desktops.require(private)
    key = places.host_key(private)
    with FileLock(run_folder() / f"{key}.launching"):
        if _listens(private):
            return
        log = run_folder() / f"{key}.log"
        if desktop:
            log.write_bytes(b"")
            pid = desktop.spawn(module_command(_HOST, ["--desktop", desktop.name]), with_home(os.environ), log)
        else:
            pid = start_module(_HOST, [], os.environ, log, backends.granted_command(_HOST)).pid
        limit = time.monotonic() + _START_SECONDS
        while not _listens(private):
            if not _runs(pid) or time.monotonic() > limit:
                output = log.read_text(errors="replace").strip().rpartition("\n")[2]
                if output.startswith(f"PermissionError: [Errno {errno.EPERM}]"):  # it has inherited the sandbox
                    raise _sandboxed("start a host that listens on a socket")
                message = f"the host did not start: {output}"
                raise DeskhandError(Code.INTERNAL, message, f"Read {log}, and run: deskhand doctor")
            time.sleep(0.005)


def host_ended() -> DeskhandError:
    return DeskhandError(Code.INTERNAL, "the host ended before it answered", _LOOK_FIRST)


def build_conflict() -> DeskhandError:
    message = "another build of deskhand keeps replacing the host"
    return DeskhandError(Code.INTERNAL, message, "Use one build at a time.")


def host_is_silent() -> DeskhandError:
    message = f"the host has been silent for {frames.SILENCE_SECONDS} s: it is stopped, or the display server is"
    return timed_out(message, f"Wait for it. {_LOOK_FIRST}")


def _runs(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
