"""Private desktops' HOMEs, and the files that stay in them once a desktop has ended.

A HOME lies in the state folder from the start. So a saved file never moves, and nothing has to run for it to outlast
a killed keeper or a power cut. What a desktop's end removes is the apps' settings, and a HOME that holds nothing else.
"""

import contextlib
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from deskhand.folders import homes_folder
from deskhand.model.text import count, quote

if sys.platform != "win32":
    import fcntl

# These files lie beside a HOME. The first is locked for as long as the desktop runs, and stays if that is killed.
_RUNNING = "running"
# The paths that were given to `choose-file`, which are no settings even in a hidden folder.
_CHOSEN = "chosen"
# Exists until somebody has been told where the files are.
_UNTOLD = "untold"
_MOST_NAMED = 5


@dataclass(frozen=True, slots=True)
class Kept:
    """The HOME of a desktop that has ended."""

    home: Path

    @property
    def desktop(self) -> str:
        return self.home.parent.name.partition(".")[0]

    def tell(self) -> str:
        """Where the files are, in words. After this, `untold` leaves them out."""
        (self.home.parent / _UNTOLD).unlink(missing_ok=True)
        files = sorted(str(file.relative_to(self.home)) for file in _files(self.home))
        names = ", ".join(map(quote, files[:_MOST_NAMED])) + ", ..." * (len(files) > _MOST_NAMED)
        return f"kept {count(len(files), 'file')} from the HOME of {self.desktop} in {self.home}: {names}"


@contextlib.contextmanager
def new(desktop: str) -> Iterator[tuple[Path, int]]:
    """A new HOME, and a descriptor. The HOME counts as in use while any process has that open."""
    folder = homes_folder() / f"{desktop}.{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    (folder / "home").mkdir(mode=0o700, parents=True)
    draft = folder / "draft"
    with draft.open("w") as lock:
        _try_lock(lock.fileno())
        draft.rename(folder / _RUNNING)  # only now, or `tidy_abandoned` might come first
        yield folder / "home", lock.fileno()


def _try_lock(descriptor: int) -> None:
    if sys.platform != "win32":
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def holds(real: Path) -> bool:
    """Whether a path is in a private desktop's HOME. Those lie in a hidden folder, but hold nothing of the person's."""
    return real.is_relative_to(folder := homes_folder()) and real.relative_to(folder).parts[1:2] == ("home",)


def note_chosen(home: Path, file: Path) -> None:
    with open(home.parent / _CHOSEN, "ab") as chosen:
        chosen.write(os.fsencode(file) + b"\0")


def _files(folder: Path) -> list[Path]:
    """Links are listed, and not followed."""
    return [
        path
        for parent, folders, files in os.walk(folder)
        for path in (Path(parent, name) for name in folders + files)
        if path.is_symlink() or path.is_file()
    ]


def tidy(home: Path) -> None:
    """Delete the hidden folders, in which apps keep settings and caches, and the whole HOME if no file is left."""
    chosen: set[Path] = set()
    with contextlib.suppress(FileNotFoundError):
        chosen = {Path(os.fsdecode(path)) for path in (home.parent / _CHOSEN).read_bytes().split(b"\0")}
    for lock_file in home.glob(".~lock.*#"):  # LibreOffice's, which would have it say that the file is in use
        lock_file.unlink(missing_ok=True)
    for folder in [each for each in home.glob(".*") if each.is_dir() and not each.is_symlink()]:
        if not any(path.is_relative_to(folder) for path in chosen):
            shutil.rmtree(folder, ignore_errors=True)
        for file in _files(folder):
            if chosen.isdisjoint((file, *file.parents)):
                with contextlib.suppress(OSError):
                    file.unlink()
    if _files(home):
        with contextlib.suppress(FileNotFoundError):
            (home.parent / _RUNNING).rename(home.parent / _UNTOLD)
    else:
        shutil.rmtree(home.parent, ignore_errors=True)


def tidy_abandoned() -> None:
    """Tidy the HOMEs of desktops that were killed."""
    for path in homes_folder().glob(f"*/{_RUNNING}"):
        with contextlib.suppress(OSError), path.open("r+") as lock:
            _try_lock(lock.fileno())
            tidy(path.with_name("home"))


def kept(desktop: str = "*") -> list[Kept]:
    """The latest comes last."""
    tidy_abandoned()
    found = [home for home in homes_folder().glob(f"{desktop}.*/home") if not home.with_name(_RUNNING).exists()]
    return [Kept(home) for home in sorted(found, key=lambda home: home.parent.name.partition(".")[2])]


def left_in(home: Path) -> Path | None:
    """The HOME of a desktop that has ended, however it did, if files are kept in it."""
    tidy_abandoned()
    return home if home.exists() else None


def untold(desktop: str) -> list[Kept]:
    return [each for each in kept(desktop) if each.home.with_name(_UNTOLD).exists()]
