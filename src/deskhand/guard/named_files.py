"""The files and web sites that a call names, for prompts and the log."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from deskhand.model.text import shorten
from deskhand.registry import Command

_SCHEME = re.compile(r"[A-Za-z][\w+.-]+:")
MOST, LONGEST = 10, 400


class Named(NamedTuple):
    files: tuple[str, ...] = ()
    # Hosts alone, since the rest of an address may hold a token.
    sites: tuple[str, ...] = ()


def named_by(command: Command, arguments: Mapping[str, Any], folder: Path) -> Named:
    """What a call gives an app to open."""
    words = list(arguments.get("args", ())) if command.takes_paths else []
    if url := arguments.get("url"):
        words.append(url if "://" in url or url.lower().startswith(("file:", "about:")) else f"https://{url}")
    files, sites = [], []
    for word, is_bare in _operands(words):
        with contextlib.suppress(ValueError, OSError):  # an address or a path that cannot be one
            if not _SCHEME.match(word):
                files += _file(folder, word, may_be_new=is_bare)
            elif (address := urlsplit(word)).scheme == "file":
                files.append(url2pathname(address.path))
            elif address.hostname:
                sites.append(address.hostname)
    return Named(limited(files), limited(sites))


def limited(names: list[str]) -> tuple[str, ...]:
    """The end of a long path is the part that matters."""
    unique = list(dict.fromkeys(names))[:MOST]
    return tuple(name if len(name) <= LONGEST else shorten(name[::-1], LONGEST)[::-1] for name in unique)


def _operands(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Each argument that is no option, or an option's value, and whether it is surely not such a value."""
    for before, word in zip(["--", *words], words, strict=False):
        if not word.startswith("-"):
            yield word, before == "--" or not before.startswith("-")
        elif value := word.partition("=")[2]:
            yield value, False


def _file(folder: Path, word: str, *, may_be_new: bool) -> list[str]:
    """An option's value may be a password, so it counts only if there is such a file."""
    path = os.path.abspath(folder / os.path.expanduser(word))
    if not word or path.startswith("\\\\"):
        return [path] * bool(word)  # merely looking at another machine's file has Windows sign in to it
    return [path] * (os.path.lexists(path) or (may_be_new and os.path.isdir(os.path.dirname(path))))


def from_home(path: str) -> str:
    """A path as the person would write it."""
    with contextlib.suppress(ValueError, RuntimeError):
        return str("~" / Path(path).relative_to(Path.home()))
    return path
