"""Installed apps, from their desktop entries."""

import configparser
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from deskhand.model import InstalledApp

_FIELD_CODE = re.compile(r"%[a-zA-Z]|@@u?")
# The script that `setup --relay` puts before an entry's program.
RELAY_STARTER = "deskhand-relayed"


def folders(environment: Mapping[str, str]) -> list[Path]:
    """The user's own comes first."""
    own = environment.get("XDG_DATA_HOME") or os.path.join(environment.get("HOME", "/"), ".local/share")
    shared = (environment.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    return [Path(base, "applications") for base in (own, *shared)]


def files(environment: Mapping[str, str]) -> dict[str, Path]:
    """By id. The first folder wins, even with an entry that hides the app."""
    found: dict[str, Path] = {}
    for folder in folders(environment):
        for path in sorted(folder.rglob("*.desktop")):
            found.setdefault(str(path.relative_to(folder)).removesuffix(".desktop").replace("/", "-"), path)
    return found


def installed(environment: Mapping[str, str]) -> list[InstalledApp]:
    apps = (_read(name, path, environment.get("PATH")) for name, path in files(environment).items())
    return sorted(filter(None, apps), key=lambda app: app.name.casefold())


def _read(name: str, path: Path, search_path: str | None) -> InstalledApp | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters="=")
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig", errors="replace"))
        entry = parser["Desktop Entry"]
        words = [word.replace("%%", "%") for word in shlex.split(entry["Exec"]) if not _FIELD_CODE.fullmatch(word)]
    except (OSError, KeyError, ValueError, configparser.Error):
        return None  # another program's broken entry is no reason to list none
    words = words[1:] if words and os.path.basename(words[0]) == RELAY_STARTER else words
    unwanted = any(entry.get(key) == "true" for key in ("Hidden", "NoDisplay", "Terminal"))
    if unwanted or not words or not shutil.which(entry.get("TryExec") or words[0], path=search_path):
        return None
    # An entry that adds arguments is one use of its program, and does not answer to the program's name.
    program = os.path.basename(words[0]) if len(words) == 1 else ""
    aliases = (entry.get("StartupWMClass", ""), program, name.rpartition(".")[2])
    return InstalledApp(name, entry.get("Name", name), tuple(words), tuple(dict.fromkeys(filter(None, aliases))))
