"""Where hosts listen, and which host a caller means.

The thin CLI imports this on every call, so it uses only modules that Python has loaded anyway.
"""

import os
import zlib

from deskhand.system import thin
from deskhand.version import __version__

DEFAULT_DESKTOP = "default"


def run_folder() -> str:
    """The folder for sockets, locks and the records of private desktops."""
    return thin.run_folder(os.environ.get("DESKHAND_HOME"))


def private_name(asked: str | None) -> str | None:
    """The private desktop that a caller means, or None for the person's own."""
    named = asked or os.environ.get("DESKHAND_DESKTOP")
    if named:
        return named
    return None if thin.screen_name() else DEFAULT_DESKTOP


def host_key(private: str | None) -> str:
    """What the files of one desktop's host are named after."""
    if private is not None:
        return f"private-{private}"
    return f"screen-{zlib.crc32(os.fsencode(thin.screen_name())):08x}"


def host_socket(private: str | None) -> str:
    return thin.address(run_folder(), f"{host_key(private)}.sock")


def build_id() -> str:
    """Differs between two builds, and is the same for one wheel installed twice."""
    total, folders = 0, [os.path.dirname(__file__)]
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.name.endswith(".py"):
                total += zlib.crc32(f"{entry.name}:{entry.stat().st_size}".encode())
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    return f"{__version__}+{total & 0xFFFFFFFF:08x}"
