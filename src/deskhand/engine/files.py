"""Asking before a file of the person's is overwritten, or a hidden one is used."""

import contextlib
import os
import re
import stat
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from deskhand.desktops import homes
from deskhand.engine.call import Call
from deskhand.engine.guard import Sensitive
from deskhand.engine.own import Own
from deskhand.model.text import quote, shorten

# macOS keeps the documents of cloud drives in its hidden Library.
_DOCUMENTS = ("Library/Mobile Documents", "Library/CloudStorage")


async def admit_writing(call: Call, file: Path) -> None:
    """Return only if a file may be written. From then on it is the session's own."""
    own = call.session.state(Own).files if call.own_session else None
    if os.path.isfile(file) and not (own and (file in own or _is_in_session_folder(call, file))):
        real = Path(os.path.realpath(file))
        detail = f"What {_named(real)} holds would be lost. The agent has neither opened nor made that file."
        await call.guard.confirm(Sensitive.OVERWRITE_FILE, detail, file=real)
    if own:
        own.add(file)


async def admit_hidden(call: Call, files: Iterable[Path], *, again: bool = True) -> None:
    """Return only if the session may use these files. Not `again`, it is not asked about one that it was allowed."""
    allowed = call.session.state(Own).files.hidden
    for file in dict.fromkeys(files):
        if needs_yes(call, file, again=again):
            real = Path(os.path.realpath(file))
            link = f", by way of {_named(file)}" * (Path(os.path.abspath(file)) != real)
            detail = f"It would use {_named(real)}{link}. Your hidden files hold keys, passwords and settings."
            await call.guard.confirm(Sensitive.HIDDEN_FILE, detail, file=real)
            allowed.add(real)


def needs_yes(call: Call, file: Path, *, again: bool = False) -> bool:
    is_allowed = not again and Path(os.path.realpath(file)) in call.session.state(Own).files.hidden
    return not is_allowed and is_hidden(file) and not _is_in_session_folder(call, file)


def _named(file: Path) -> str:
    return quote(shorten(str(file), 1000))


def _is_in_session_folder(call: Call, file: Path) -> bool:
    return Path(os.path.realpath(file)).is_relative_to(os.path.realpath(call.session.folder))


def is_hidden(file: Path) -> bool:
    """Whether a path is, or lies in, a hidden entry of the user's HOME: as it is written, or with links followed."""
    home, real = Path.home(), Path(os.path.realpath(file))
    if homes.holds(real) and not homes.holds(home.resolve()):
        return False
    for path in (Path(os.path.abspath(file)), real):
        entry = next((each for each in (path, *path.parents) if _is_same(each.parent, home)), None)
        if entry and _is_hidden_entry(entry):
            # Windows keeps temporary files in the hidden AppData.
            harmless = (Path(os.path.realpath(home / each)) for each in (tempfile.gettempdir(), *_DOCUMENTS))
            if not any(real.is_relative_to(each) and each.is_relative_to(entry) for each in harmless):
                return True
    # Many people keep such files elsewhere, and link to them.
    targets = (Path(os.path.realpath(each)) for each in home.glob(".*") if each.is_symlink())
    return any(real.is_relative_to(each) and not home.resolve().is_relative_to(each) for each in targets)


def _is_same(one: Path, other: Path) -> bool:
    """By the file system, since that may ignore letter case."""
    with contextlib.suppress(OSError):
        return one.samefile(other)
    return False


def _is_hidden_entry(entry: Path) -> bool:
    with contextlib.suppress(OSError):
        facts = entry.lstat()
        by_flag = getattr(facts, "st_flags", 0) & stat.UF_HIDDEN
        if by_flag or getattr(facts, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            return True
    return entry.name.startswith(".")


def file_in_address(url: str) -> Path | None:
    """The file that a `file:` address names, also behind a prefix such as `view-source:`."""
    found = re.match(r"(?:[a-z][\w+.-]+:)*?(file:.*)", url.strip(), re.IGNORECASE | re.DOTALL)
    with contextlib.suppress(ValueError):
        # A browser reads a backslash as a slash, and file:a/b as file:///a/b.
        if found and "\0" not in (path := url2pathname(urlsplit(found[1].replace("\\", "/")).path)):
            return Path(os.sep, path)
    return None


def files_in_arguments(folder: Path, arguments: Iterable[str]) -> Iterator[Path]:
    """Every path that an app may take its arguments for, options' values included."""
    for argument in arguments:
        is_option = argument.startswith("-")
        values = [argument.partition("=")[2], *([argument[2:]] if re.match(r"-\w[/~.]", argument) else [])]
        for word in [*values, *[argument] * (not is_option)]:
            if file := file_in_address(word):
                yield file
            elif word and "\0" not in word and not re.match(r"[A-Za-z][\w+.-]+://|mailto:|about:", word):
                path = folder / os.path.expanduser(word)
                if word == argument or re.search(r"^[~.]|[/\\]", word) or os.path.lexists(path):
                    yield path
