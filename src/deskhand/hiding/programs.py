"""The parts of hidden folders that installed programs need in order to start.

A tool's folder often holds its logins too, as ~/.cargo does. So only the parts that hold programs are named.
"""

import contextlib
import os
import re
import sys
from collections.abc import Mapping

from deskhand.hiding.paths import entries, is_within

_COMMAND_FOLDERS = ("bin", "sbin", "libexec", "shims")
# What lies beside such a folder: in any prefix, in a virtual environment, and in pyenv, asdf and their like.
_BESIDE_COMMANDS = (
    *_COMMAND_FOLDERS,
    *("lib", "lib32", "lib64", "share", "pyvenv.cfg"),
    *("versions", "version", "plugins", "installs", "pyenv.d", "rbenv.d"),
)
_IN_DATA_FOLDERS = ("applications", "dbus-1", "fonts", "glib-2.0", "icons", "mime", "themes")
# Many apps keep their data in these, so they are never one program's own.
_COMMON = re.compile(r"\.(cache|config(/[^/]+)?|gnupg|local(/share|/state)?|ssh|var(/app)?)")
_ABSOLUTE_PATH = re.compile(rb"""(?<![\w}/])/[^\s"'`;:$()\0]+""")
_SCRIPT_BYTES = 4096
_MOST_LINKS = 40


def needed(program: str, environment: Mapping[str, str], homes: list[str]) -> list[str]:
    """What this program, those on the PATH and deskhand itself need: real paths, and the links that lead to them."""
    search = _Search(homes)
    for folder in filter(os.path.isabs, environment.get("PATH", "").split(":")):
        real = search.resolve(folder)
        if search.in_home(real):
            search.add(real)
            search.add_prefix(real)
            for command in entries(real):
                search.add_program(command)
    for folder in filter(os.path.isabs, environment.get("XDG_DATA_DIRS", "").split(":")):
        for name in _IN_DATA_FOLDERS:
            search.add(os.path.join(folder, name))
    search.add_program(program)
    search.add_program(sys.executable)
    search.add(os.path.dirname(os.path.dirname(__file__)))
    return sorted(search.found)


class _Search:
    def __init__(self, homes: list[str]) -> None:
        self.found: set[str] = set()
        self._homes = homes
        self._seen: set[str] = set()

    def in_home(self, path: str) -> bool:
        return any(is_within(path, home) for home in self._homes)

    def resolve(self, path: str, depth: int = 0) -> str:
        """As `realpath`, and notes each link on the way."""
        real = "/"
        for name in path.split("/"):
            real = os.path.normpath(os.path.join(real, name))
            if depth < _MOST_LINKS and os.path.islink(real):
                self.found.add(real)
                real = self.resolve(os.path.join(os.path.dirname(real), os.readlink(real)), depth + 1)
        return real

    def add(self, path: str) -> None:
        if not os.path.exists(path):
            return
        real = self.resolve(path)
        if not any(is_within(home, real) or _COMMON.fullmatch(os.path.relpath(real, home)) for home in self._homes):
            self.found.add(real)

    def add_prefix(self, folder: str) -> None:
        if os.path.basename(folder) in _COMMAND_FOLDERS:
            for name in _BESIDE_COMMANDS:
                self.add(os.path.join(os.path.dirname(folder), name))

    def add_program(self, path: str) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        # The mode alone does not tell: on some disks every file is executable.
        if not (top := _top_of_executable(path)).startswith((b"#!", b"\x7fELF")):
            return
        real = self.resolve(path)
        self.found.add(real)
        # A virtual environment's Python is a link, and needs what lies around both of its ends.
        for folder in {os.path.dirname(path), os.path.dirname(real)} - self._seen:
            self._seen.add(folder)
            if os.path.basename(folder) in _COMMAND_FOLDERS:
                self.add_prefix(folder)
            elif self._is_unpacked_app(os.path.realpath(folder)):
                self.add(folder)
        # A script names its interpreter, and may name the program that it stands for.
        for named in _ABSOLUTE_PATH.findall(top) if top.startswith(b"#!") else ():
            self.add_program(os.fsdecode(named))

    def _is_unpacked_app(self, folder: str) -> bool:
        """As ~/.local/opt/app is. A folder such as ~/.aws is not, just because a script lies in it."""
        return os.path.dirname(folder) not in self._homes or any(each.endswith(".so") for each in entries(folder))


def _top_of_executable(path: str) -> bytes:
    if os.path.isfile(path) and os.access(path, os.X_OK):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return file.read(_SCRIPT_BYTES)
    return b""
