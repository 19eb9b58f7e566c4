"""The apps of a private desktop that had to start with the hidden files in reach.

Linux gives an unprivileged process no way to restrict itself that leaves set-user-ID programs working. A browser needs
one for its sandbox where the system refuses it user namespaces, and every snap needs one. That sandbox stands against
hostile pages, and the hiding only against mistakes, which the guard refuses too. So it is the hiding that gives way.
"""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

import psutil

from deskhand import processes

# What those helpers, or their callers, say when they lack their privileges.
_COMPLAINTS = re.compile(
    rb"setuid sandbox is not running as root|SUID sandbox helper binary was found"
    rb"|snap-confine|need to run as root or suid"
)
NOTICE = (
    "the app's own sandbox needs a set-user-ID helper, which cannot run where the hidden files of HOME are closed."
    " So it was started with them in reach. Using one is still refused"
)


def lacked_helper(stderr: bytes) -> bool:
    return bool(_COMPLAINTS.search(stderr))


def _folder(environment: Mapping[str, str]) -> Path:
    return Path(environment["XDG_RUNTIME_DIR"], "deskhand-unhidden")


def note(environment: Mapping[str, str], pid: int) -> None:
    with contextlib.suppress(psutil.Error, OSError):
        _folder(environment).mkdir(exist_ok=True)
        processes.write_pid_file(_folder(environment) / str(pid), pid)


def running(environment: Mapping[str, str]) -> list[str]:
    """Their programs' names."""
    names = set()
    for process in filter(None, map(processes.from_pid_file, _folder(environment).glob("*"))):
        with contextlib.suppress(psutil.Error):
            names.add(process.name())
    return sorted(names)
