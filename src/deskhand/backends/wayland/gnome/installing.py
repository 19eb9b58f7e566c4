"""Putting the shell extension where GNOME looks for it, and switching it on."""

import ast
import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from deskhand.model import failed

UUID = "deskhand@deskhand"
OLDEST, _FIRST_WITH_MODULES = 43, 45
_SOURCES = Path(__file__).with_name("extension")
_PARTS = ("body.js", "keymap.js", "stop_key.js", "overlay.js", "focus.js")


def folder(environment: Mapping[str, str]) -> Path:
    data = environment.get("XDG_DATA_HOME") or Path(environment.get("HOME") or Path.home(), ".local/share")
    return Path(data, "gnome-shell/extensions", UUID)


def _files(shell: int) -> dict[str, bytes]:
    head = f"head{_FIRST_WITH_MODULES if shell >= _FIRST_WITH_MODULES else OLDEST}.js"
    metadata = {
        "uuid": UUID,
        "name": "deskhand",
        "description": "Lets deskhand list and arrange windows, and type characters that the layout lacks.",
        "shell-version": [str(shell)],
        # Windows can still be read while the screen is locked.
        "session-modes": ["user", "unlock-dialog"],
    }
    return {
        "extension.js": b"\n".join((_SOURCES / name).read_bytes() for name in (head, *_PARTS)),
        "metadata.json": json.dumps(metadata, indent=1).encode(),
    }


def _setting(environment: Mapping[str, str], verb: str, *words: str) -> str:
    try:
        done = subprocess.run(
            ["gsettings", verb, "org.gnome.shell", *words], env=environment, capture_output=True, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        raise failed(
            f"gsettings could not {verb} GNOME's {words[0]}",
            f"Install libglib2.0-bin, or switch the extension on yourself: gnome-extensions enable {UUID}",
        ) from error
    return done.stdout.strip()


def _listed(environment: Mapping[str, str], key: str) -> list[str]:
    return list(ast.literal_eval(_setting(environment, "get", key).removeprefix("@as ")))


def is_current(environment: Mapping[str, str], shell: int) -> bool:
    paths = {folder(environment) / name: content for name, content in _files(shell).items()}
    return all(path.is_file() and path.read_bytes() == content for path, content in paths.items())


def is_enabled(environment: Mapping[str, str]) -> bool:
    return UUID in set(_listed(environment, "enabled-extensions")) - set(_listed(environment, "disabled-extensions"))


def all_are_off(environment: Mapping[str, str]) -> bool:
    return _setting(environment, "get", "disable-user-extensions") == "true"


def install(environment: Mapping[str, str], shell: int) -> None:
    folder(environment).mkdir(parents=True, exist_ok=True)
    for name, content in _files(shell).items():
        (folder(environment) / name).write_bytes(content)
    # `gnome-extensions enable` refuses an extension that the running shell did not find at its start.
    for key, ours in (("enabled-extensions", [UUID]), ("disabled-extensions", [])):
        others = [each for each in _listed(environment, key) if each != UUID]
        _setting(environment, "set", key, repr(others + ours))
