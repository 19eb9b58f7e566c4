"""Telling which hidden files a window shows, however it came to.

No platform says. A title that gives a path settles it. One that gives only a name may mean any file of that name, so a
hidden namesake counts only if the window holds its text, or has no text to compare and no other file fits.
"""

import asyncio
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from deskhand.engine.call import Call
from deskhand.engine.files import file_in_address, is_hidden
from deskhand.engine.on_disk import home_of, possible_files, title_parts
from deskhand.engine.own import Own
from deskhand.model import Node, Role, State, Window
from deskhand.model.documents import unmarked

# Besides HOME, the folders whose own folders are searched for a name.
_SEARCHED = (".config", ".local/share")
_MOST_BYTES = 1 << 20
# The share of a window's lines that a file must hold. The person may have edited the others.
_SAME_TEXT = 0.6


class _Candidates(NamedTuple):
    title: str
    certain: tuple[Path, ...] = ()
    # What has the name in the title: hidden files and folders, and ordinary files.
    hidden: tuple[Path, ...] = ()
    ordinary: tuple[Path, ...] = ()
    # The hidden ones that the app has used, or that only their owner may read.
    likely: tuple[Path, ...] = ()


class _CandidatesByWindow(dict[str, _Candidates]):
    """A session's state. The disk is searched only when a title changes."""


async def hidden_files_in(call: Call, window: Window, tree: Node, *, by_name: bool) -> tuple[Path, ...]:
    known, title = call.session.state(_CandidatesByWindow), unmarked(window.title)
    if not (found := known.get(window.id)) or found.title != title:
        own = list(call.session.state(Own).files.paths)
        found = known[window.id] = await asyncio.to_thread(_search, window, own, by_name)
    if found.hidden and not found.certain and (shown := _shown(found, tree)):
        found = known[window.id] = found._replace(certain=shown)
    # A terminal's title names its working folder.
    return () if found.certain and any(node.role is Role.TERMINAL for node in tree.walk()) else found.certain


def _search(window: Window, own: list[Path], by_name: bool) -> _Candidates:
    home, title = home_of(window), unmarked(window.title)
    parts = [part for part in dict.fromkeys(title_parts(window.title, home)) if part and "\0" not in part]
    paths = [path for part in parts if (path := file_in_address(part) or Path(part)).is_absolute()]
    names = [part for part in parts if os.path.basename(part) == part and part not in (".", "..", window.app_name)]
    # As in "config (~/.ssh)".
    joined = [folder / name for folder in paths for name in names if os.path.isfile(folder / name)]
    if named := joined or [path for path in paths if os.path.lexists(path)] or paths[:1]:
        return _Candidates(title, certain=tuple(filter(is_hidden, named)))
    names = [name for name in names if title.startswith(name)]
    if not by_name or not names:
        return _Candidates(title)
    used = [file for file in possible_files(window, own, home) if file.name in names]
    namesakes = [path for folder in _folders(home) for name in names if os.path.exists(path := Path(folder, name))]
    hidden = tuple(filter(is_hidden, dict.fromkeys([*used, *namesakes])))
    likely = tuple(file for file in hidden if file in used or _is_private_file(file))
    return _Candidates(title, (), hidden, tuple(file for file in used if file not in hidden), likely)


def _folders(home: Path) -> Iterator[str]:
    yield str(home)
    for parent in (home, *(home / each for each in _SEARCHED)):
        with contextlib.suppress(OSError), os.scandir(parent) as entries:
            yield from (each.path for each in entries if parent != home or each.name.startswith("."))


def _is_private_file(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return file.is_file() and not file.stat().st_mode & 0o077
    return False


def _shown(found: _Candidates, tree: Node) -> tuple[Path, ...]:
    texts = [node.value or "" for node in tree.walk() if node.role is Role.TEXTFIELD and State.MULTILINE in node.states]
    if not texts:
        folders = [each for each in found.hidden if os.path.isdir(each) and _has_path_to(tree, each)]
        return tuple(folders[:1]) or (() if found.ordinary else found.likely[:1])
    lines = {line.strip() for line in max(texts, key=len).splitlines()} - {""}
    shares = {file: _share(file, lines) for file in (*found.ordinary, *found.hidden)}
    # Of equals, the first wins, which is an ordinary file.
    best = max(shares, key=lambda file: shares[file])
    return (best,) if best in found.hidden and shares[best] >= _SAME_TEXT else ()


def _has_path_to(tree: Node, folder: Path) -> bool:
    """A file manager gives its folder's path in a field, or as a button for each part."""
    buttons = {node.name for node in tree.walk() if node.role in (Role.BUTTON, Role.TOGGLEBUTTON)}
    values = {(node.value or "").rstrip("/") for node in tree.walk()}
    return str(folder) in values or any(part.startswith(".") and part in buttons for part in folder.parts[-3:])


def _share(file: Path, lines: set[str]) -> float:
    if lines and os.path.isfile(file):
        with contextlib.suppress(OSError), file.open(encoding="utf-8", errors="replace") as stream:
            text = stream.read(_MOST_BYTES)
            return sum(line in text for line in lines) / len(lines)
    return 0
