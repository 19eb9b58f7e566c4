"""Which program a command really starts, and where that keeps its files. Its name says little of what it is."""

import contextlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

# These run the program that is among their arguments.
_STARTERS = frozenset({"exec", "env", "nice", "nohup", "setsid"})
# A distribution puts a small starter on the search path, and the app into a folder of the same name in one of these.
_PACKAGE_FOLDERS = ("lib", "lib64", "share")
# The ways in which a script asks for its own folder.
_OWN_FOLDER = re.compile(r"\$\((?=.*dirname).*(?:\$0|BASH_SOURCE).*\)|`dirname .*\$0.*`|\$\{0%/\*\}")
_BY_NODE = re.compile(r"\A.*\bnode|ELECTRON_RUN_AS_NODE=1")
_MAX_SCRIPT, _MAX_HOPS = 1 << 16, 4
# How deep a Flatpak or a Snap may keep its program, as in extra/usr/share/NAME.
_BUNDLE_DEPTH = 4
_BULKY = frozenset({"icons", "locale", "locales", "doc", "man", "fonts", "themes", "node_modules", "site-packages"})


class Program(NamedTuple):
    # The index of the command's word after which the program's own arguments begin.
    position: int
    # The folders that may hold its files.
    folders: tuple[Path, ...] = ()
    # The id of a Flatpak or the name of a Snap. Such an app does not see the system's files.
    bundle: str = ""
    # False where Node starts it, which hands on only the three standard ones.
    keeps_descriptors: bool = True


def find(command: Sequence[str], environment: Mapping[str, str], folder: Path, hops: int = _MAX_HOPS) -> Program:
    for position, word in enumerate(command):
        name = os.path.basename(word)
        if name in _STARTERS or word.startswith("-") or re.match(r"\w+=|\d+$", word):
            continue
        rest = [(index, each) for index, each in enumerate(command) if index > position and not each.startswith("-")]
        if name in ("flatpak", "snap") and len(rest) > 1 and rest[0][1] == "run":
            position, bundle = rest[1][0], rest[1][1].removeprefix("app/").partition("/")[0]
            return Program(position, _bundle_folders(name, bundle, environment), bundle)
        if found := shutil.which(folder / word if "/" in word else word, path=environment.get("PATH")):
            return _from_file(Path(found), environment, hops)._replace(position=position)
        # A word that is no program may be the value of a starter's option.
        if not position:
            break
    return Program(0)


def _from_file(path: Path, environment: Mapping[str, str], hops: int) -> Program:
    real = path.resolve()
    if real.name == "snap" and path.name != "snap":
        bundle = path.name.partition(".")[0]
        return Program(0, _bundle_folders("snap", bundle, environment), bundle)
    folders, bundle = [real.parent, *(real.parent.parent / each / real.name for each in _PACKAGE_FOLDERS)], ""
    script = _script(real)
    keeps_descriptors = not _BY_NODE.search(script)
    if script:
        # An editor keeps its starter in bin/, and npm's electron has the program in dist/.
        folders += [real.parent.parent] if real.parent.name == "bin" else [real.parent / "dist"]
        # A script that chooses among many programs, as one that opens a file does, is none of them.
        inner = {find(words, environment, real.parent, hops - 1)[1:] for words in _handovers(script, real) if hops}
        if len(inner := inner - {Program(0)[1:]}) == 1:
            more, bundle, keeps = inner.pop()
            folders, keeps_descriptors = [*folders, *more], keeps_descriptors and keeps
    return Program(0, tuple(dict.fromkeys(folders)), bundle, keeps_descriptors)


def _script(path: Path) -> str:
    with contextlib.suppress(OSError), path.open("rb") as file:
        if file.read(2) == b"#!":
            return file.read(_MAX_SCRIPT).decode(errors="replace")
    return ""


def _handovers(script: str, path: Path) -> Iterator[list[str]]:
    """The commands to which a shell script passes its arguments, as far as reading it tells."""
    known = {"HERE": str(path.parent)}
    for line in script.replace("\\\n", " ").splitlines():
        line = _OWN_FOLDER.sub("${HERE}", line)
        with contextlib.suppress(ValueError):
            words = [Template(word).safe_substitute(known) for word in shlex.split(line, comments=True)]
            if len(words) == 1 and (setting := re.fullmatch(r"(\w+)=(.*)", words[0])):
                known[setting[1]] = setting[2]
            elif {"$@", "${@}", "$*"} & set(words):
                yield words


def _bundle_folders(kind: str, name: str, environment: Mapping[str, str]) -> tuple[Path, ...]:
    if kind == "snap":
        roots = [Path(base, name, "current") for base in ("/snap", "/var/lib/snapd/snap")]
    else:
        own = environment.get("XDG_DATA_HOME") or os.path.join(environment.get("HOME", "/"), ".local/share")
        # Each installation puts its exports/share among the data folders.
        shared = [Path(each) for each in environment.get("XDG_DATA_DIRS", "").split(":")]
        bases = [
            environment.get("FLATPAK_USER_DIR") or Path(own, "flatpak"),
            environment.get("FLATPAK_SYSTEM_DIR") or "/var/lib/flatpak",
            *(each.parents[1] for each in shared if each.parts[-2:] == ("exports", "share")),
        ]
        roots = [Path(base, "app", name, "current/active/files") for base in bases]
    folders = []
    for root in [root for root in roots if root.is_dir()][:1]:
        for each, below, _ in os.walk(root):
            folders.append(Path(each))
            deep = len(folders[-1].parts) - len(root.parts) >= _BUNDLE_DEPTH
            below[:] = [] if deep else [part for part in below if part not in _BULKY]
    return tuple(folders)
