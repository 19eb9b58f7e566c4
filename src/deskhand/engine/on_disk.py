"""Finding the file that a window shows. Few apps say, so every file that it may be is watched."""

import contextlib
import html
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from deskhand.engine.files import file_in_address
from deskhand.model import Window
from deskhand.model.delimited import MAX_BYTES
from deskhand.model.documents import mentions, plain, unmarked
from deskhand.model.text import fold

# When a file was written, its size, and its inode, which is new if it was replaced in one step.
Stamp = tuple[int, int, int]
_TITLE_PARTS = re.compile(r" [—–-] |[()\[\]]")
# Where the desktop's apps list the files that they have opened.
_RECENT_FILES = ".local/share/recently-used.xbel"


def stamp(file: Path) -> Stamp | None:
    with contextlib.suppress(OSError, ValueError):
        if file.is_file():
            facts = file.stat()
            return facts.st_mtime_ns, facts.st_size, facts.st_ino
    return None


def small_text(file: Path) -> str:
    """Empty for a file that is large, or cannot be read."""
    with contextlib.suppress(OSError):
        if file.stat().st_size <= MAX_BYTES:
            return file.read_text("utf-8", errors="replace")
    return ""


def with_endings(file: Path) -> list[Path]:
    """A file, and those that an app would make of it by adding an ending."""
    if file.suffix:
        return [file]
    return [file, *(each for each in file.parent.iterdir() if each.stem == file.name and each.suffix)]


def possible_files(window: Window, known: Iterable[Path], folder: Path, *, new_too: bool = False) -> list[Path]:
    """The files that fit a window's title, among the `known` ones, those of its app, and those beside them.

    `new_too` adds those that do not exist yet, since an editor may be started with a name that its first save makes.
    """
    home, start, used = home_of(window), folder, list(known)
    with contextlib.suppress(psutil.Error, OSError, ValueError):
        process = psutil.Process(window.pid)
        start = Path(process.cwd())
        words = process.cmdline()[1:]
        if words and Path(words[0]).name == process.name():
            del words[0]  # the app's own script, whose name is in its title too
        used += [file_in_address(word) or start / word for word in words]
        used += [Path(each.path) for each in process.open_files()]
    used += _recent(home)
    parts = title_parts(window.title, home)
    folders = {folder, start, home, home / "Documents", home / "Desktop", *(each.parent for each in used)}
    folders |= {Path(part) for part in parts if os.path.isabs(part)}
    title = plain(window.title)
    # Some apps leave out the ending.
    first = next((part.strip() for part in _TITLE_PARTS.split(title) if part.strip()), "")
    named = [each for each in used if mentions(title, fold(each.name)) or first == fold(each.stem)]
    named += [each / part for each in folders for part in parts if part]
    kept = (each for each in named if stamp(each) or (new_too and each in used and not os.path.exists(each)))
    return list(dict.fromkeys(Path(os.path.realpath(each)) for each in kept))


def holds_open(window: Window, file: Path) -> bool:
    with contextlib.suppress(psutil.Error, OSError, ValueError):
        return os.path.realpath(file) in {each.path for each in psutil.Process(window.pid).open_files()}
    return False


def home_of(window: Window) -> Path:
    """A private desktop's apps have a HOME of their own."""
    with contextlib.suppress(psutil.Error, OSError, KeyError, ValueError):
        return Path(psutil.Process(window.pid).environ()["HOME"])
    return Path.home()


def title_parts(title: str, home: Path) -> list[str]:
    """A file's name may hold a dash or brackets itself, so each start of the title counts too."""
    title = unmarked(title)
    parts = [*_TITLE_PARTS.split(title), *(title[: each.start()] for each in _TITLE_PARTS.finditer(title)), title]
    return [re.sub(r"^~(?=/|$)", lambda _: str(home), each.strip()) for each in parts]


def _recent(home: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        addresses = re.findall(r'<bookmark href="([^"]+)"', (home / _RECENT_FILES).read_text(errors="replace"))
        yield from filter(None, (file_in_address(html.unescape(each)) for each in addresses))
