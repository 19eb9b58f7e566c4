"""without.py unshare,landlock COMMAND...: runs a command on a system that refuses those, as a container may."""

import ctypes
import errno
import os
import struct
import sys

NUMBERS = {"unshare": {"x86_64": 272, "aarch64": 97}[os.uname().machine], "landlock": 444}
LOAD_NUMBER, IF_EQUAL, RETURN = 0x20, 0x15, 0x06

steps = [(LOAD_NUMBER, 0, 0, 0)]
for name in filter(None, sys.argv[1].split(",")):
    steps += [(IF_EQUAL, 0, 1, NUMBERS[name]), (RETURN, 0, 0, 0x50000 | errno.EPERM)]
steps.append((RETURN, 0, 0, 0x7FFF0000))
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0  # no new privileges
assert prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execv(sys.argv[2], sys.argv[2:])
