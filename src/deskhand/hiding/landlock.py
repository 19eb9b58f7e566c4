"""Hiding by Landlock, which needs no namespace.

Landlock can only allow, and a rule covers all that is below its folder. So each neighbour of a hidden path gets a
rule, and HOME and the folders above it get none. Nothing can be made or removed directly in those, and what others
make there later is closed to an app that runs already. Listing is left open everywhere, or no dialog could show HOME.
"""

import contextlib
import os
import stat
import struct

from deskhand.hiding.kernel import call
from deskhand.hiding.paths import entries, hidden, is_hidden_name, is_within

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_WRITE, _READ, _REFER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 13, 1 << 14
# Removing a folder or a file, and making a folder, a file, a pipe or a link.
_CHANGE_FOLDER = 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 10 | 1 << 12


def restrict(homes: list[str], readable: list[str], writable: list[str]) -> None:
    version = call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    everything = _READ | _WRITE | _CHANGE_FOLDER | _REFER * (version >= 2) | _TRUNCATE * (version >= 3)
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", everything), 8, 0)

    def allow(path: str, rights: int) -> None:
        with contextlib.suppress(OSError):  # it has gone, or is closed to this user anyway
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            try:
                if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                    rights &= _READ | _WRITE | _TRUNCATE
                call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
            finally:
                os.close(descriptor)

    closed, folders = hidden(homes), ["/"]
    for folder in folders:
        for path in entries(folder):
            if path in closed or (folder in homes and is_hidden_name(os.path.basename(path))):
                continue
            if any(is_within(each, path) for each in (*homes, *closed)):
                folders.append(path)
            else:
                allow(path, everything)
    for path in readable:
        allow(path, _READ)
    for path in writable:
        allow(path, everything)
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
