"""Refusing to make, rename or remove a hidden name in HOME.

No mount can cover a ~/.bash_profile that does not exist yet, and a read-only HOME would stop an app from saving
~/report.txt. So a seccomp filter holds each call that changes a folder until another process has looked at the name.
Reading and writing are not held. A hostile program could swap the name after the look; a mistaken agent cannot.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
from collections import namedtuple

from deskhand.hiding.kernel import call
from deskhand.hiding.paths import is_hidden_name

# For each system call, the positions of its paths, each with that of the folder that a relative one starts from.
_PLAIN, _AT = ((None, 0),), ((0, 1),)
_PATHS = {
    **dict.fromkeys(("open", "creat", "mkdir", "mknod", "unlink"), _PLAIN),
    **dict.fromkeys(("openat", "openat2", "mkdirat", "mknodat", "unlinkat"), _AT),
    **dict.fromkeys(("renameat", "renameat2"), ((0, 1), (2, 3))),
    **dict.fromkeys(("link", "symlink"), ((None, 1),)),
    "rename": ((None, 0), (None, 1)),
    "linkat": ((2, 3),),
    "symlinkat": ((1, 2),),
}
# These are held only if the argument at that position has O_CREAT.
_FLAGS = {"open": 1, "openat": 2}

_Processor = namedtuple("_Processor", "audit_arch seccomp calls")
_PROCESSORS = {
    "x86_64": _Processor(
        0xC000003E,
        317,
        {2: "open", 82: "rename", 83: "mkdir", 85: "creat", 86: "link", 87: "unlink", 88: "symlink", 133: "mknod"}
        | {257: "openat", 258: "mkdirat", 259: "mknodat", 263: "unlinkat", 264: "renameat", 265: "linkat"}
        | {266: "symlinkat", 316: "renameat2", 437: "openat2"},
    ),
    "aarch64": _Processor(
        0xC00000B7,
        277,
        {33: "mknodat", 34: "mkdirat", 35: "unlinkat", 36: "symlinkat", 37: "linkat", 38: "renameat", 56: "openat"}
        | {276: "renameat2", 437: "openat2"},
    ),
}
# From linux/filter.h and linux/seccomp.h.
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _ARCH_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _HOLD = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _KEEP_SPECULATION, _NEW_LISTENER, _CONTINUE = 1, 4, 8, 1
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_REQUEST, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_AT_WORKING_FOLDER = -100
_LONGEST_PATH = 4096


def _processor() -> _Processor:
    system = os.uname()
    # Only since 5.8 does a listener learn that the last of its processes has ended.
    version = [int(part) for part in system.release.replace("-", ".").split(".")[:2] if part.isdigit()]
    if system.machine not in _PROCESSORS or version < [5, 8]:
        raise OSError(errno.ENOSYS, "this needs Linux 5.8 on x86-64 or ARM64")
    return _PROCESSORS[system.machine]


def hold_calls() -> int:
    """Install the filter for this process and all that it starts. Returns the descriptor to `answer` on."""
    processor = _processor()
    allow, hold = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _HOLD)
    steps = [(_LOAD, 0, 0, _ARCH_AT), (_IF_EQUAL, 1, 0, processor.audit_arch), allow, (_LOAD, 0, 0, _NUMBER_AT)]
    for number, name in processor.calls.items():
        body = [hold]
        if name in _FLAGS:
            body = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * _FLAGS[name]), (_IF_ANY_BIT, 0, 1, os.O_CREAT), hold, allow]
        steps += [(_IF_EQUAL, 0, len(body), number), *body]
    steps.append(allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    return call("syscall", processor.seccomp, _SET_FILTER, _NEW_LISTENER | _KEEP_SPECULATION, program)


def answer(listener: int, homes: list[str]) -> None:
    """Let one held call go on, or fail it."""
    with contextlib.suppress(OSError):  # the caller has been killed, or will call again after a signal
        request = bytearray(_REQUEST.size)
        fcntl.ioctl(listener, _RECEIVE, request)
        identity, pid, _, number, _, _, *arguments = _REQUEST.unpack(request)
        error = _error(pid, _processor().calls[number], arguments, homes)
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(identity, 0, -error, 0 if error else _CONTINUE))


def _error(pid: int, name: str, arguments: list[int], homes: list[str]) -> int:
    for folder_at, path_at in _PATHS[name]:
        with contextlib.suppress(OSError, OverflowError):  # a bad address or path is for the kernel to refuse
            with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
                given = os.pread(memory.fileno(), _LONGEST_PATH, arguments[path_at]).partition(b"\0")[0]
            path = os.fsdecode(given).rstrip("/")
            if not is_hidden_name(os.path.basename(path)):
                continue
            folder = _AT_WORKING_FOLDER if folder_at is None else ctypes.c_int(arguments[folder_at]).value
            start = "root" if path.startswith("/") else "cwd" if folder == _AT_WORKING_FOLDER else f"fd/{folder}"
            path = f"/proc/{pid}/{start}/{path}"
            if any(os.path.samefile(os.path.dirname(path), home) for home in homes if os.path.isdir(home)):
                # `mkdir -p` of a folder in the desktop's own HOME passes through ~/.local.
                return errno.EEXIST if name.startswith("mkdir") and os.path.lexists(path) else errno.EACCES
    return 0
