"""Mounts that cover the hidden paths: an empty folder over a folder, and a file that cannot be opened over a file."""

import contextlib
import os

from deskhand.hiding.kernel import call
from deskhand.hiding.paths import entries, hidden, is_within, outermost

_READ_ONLY, _NO_DEVICES, _REMOUNT, _BIND, _RECURSIVE = 1, 4, 32, 1 << 12, 1 << 14
_DETACH = 2


def _identity(path: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        status = os.lstat(path)
        return status.st_dev, status.st_ino
    return None


def _make_read_only(path: str) -> None:
    # A user namespace may not drop these flags. `statvfs` and `mount` give them the same numbers.
    locked = os.statvfs(path).f_flag & (os.ST_NOSUID | os.ST_NOEXEC)
    call("mount", None, path, None, _REMOUNT | _BIND | _READ_ONLY | _NO_DEVICES | locked, None)


class Covers:
    def __init__(self, homes: list[str], readable: list[str], writable: list[str]) -> None:
        self._homes, self._readable, self._writable = homes, readable, writable
        self._made: set[tuple[int, int] | None] = set()
        self._working_folder = os.getcwd()

    def apply(self) -> None:
        """Cover what is not covered yet."""
        wanted = hidden(self._homes)
        for path in wanted:
            if _identity(path) not in self._made and not any(is_within(path, each) for each in self._writable):
                with contextlib.suppress(FileNotFoundError):
                    self._cover(path)
                    self._made |= {_identity(path)} - {None}
        # A cover follows a rename, as when rsync gives its hidden temporary file the real name.
        for path in (path for home in self._homes for path in entries(home)):
            if path not in wanted and _identity(path) in self._made:
                with contextlib.suppress(OSError):
                    call("umount2", path, _DETACH)

    def _cover(self, path: str) -> None:
        if path in self._readable:
            call("mount", path, path, None, _BIND | _RECURSIVE, None)
        elif os.path.isdir(path):
            self._cover_folder(path)
        else:
            call("mount", os.devnull, path, None, _BIND, None)  # a device, on a mount that allows none
        _make_read_only(path)

    def _cover_folder(self, folder: str) -> None:
        writable = [each for each in self._writable if is_within(each, folder)]
        readable = [each for each in self._readable if not any(is_within(each, other) for other in writable)]
        original = os.open(folder, os.O_PATH)
        try:
            call("mount", "tmpfs", folder, "tmpfs", 0, "mode=0755")
            for path in outermost(each for each in readable if is_within(each, folder)) + writable:
                source = f"/proc/self/fd/{original}/{os.path.relpath(path, folder)}"
                if os.path.lexists(source):
                    _put_back(source, path, read_only=path not in writable)
            if is_within(self._working_folder, folder):  # so that a relative path means no other file
                os.makedirs(self._working_folder, exist_ok=True)
        finally:
            os.close(original)


def _put_back(source: str, path: str, *, read_only: bool) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.islink(source):
        os.symlink(os.readlink(source), path)
        return
    if os.path.isdir(source):
        os.makedirs(path, exist_ok=True)
    else:
        os.mknod(path)
    call("mount", source, path, None, _BIND | _RECURSIVE, None)
    if read_only:
        _make_read_only(path)
