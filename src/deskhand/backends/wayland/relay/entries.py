"""Taking the apps that the person starts through a relay, by desktop entries in their own folder."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from deskhand.backends.linux import entries, programs
from deskhand.model import InstalledApp, failed, unsupported

# It lies beside the entries and needs nothing of deskhand, so the apps still start once that is uninstalled.
_STARTER = """#!/bin/sh
# Starts an app through deskhand's relay if it can, and as usual if not. `deskhand setup --no-relay APP` undoes this.
display=$({python} -I -m {module} 2>/dev/null </dev/null) && export WAYLAND_DISPLAY="$display"
exec "$@"
"""
_COPIED = "# A copy that `deskhand setup --relay` made.\n"
# A desktop would have the bus start the app, and pass the starter by.
_BY_BUS, _NOT_BY_BUS = "\nDBusActivatable=true", "\n# Turned off by deskhand\nDBusActivatable=false"
_EXEC = re.compile(r"^Exec *= *", re.MULTILINE)
_THROUGH_STARTER = re.compile(rf'^Exec="[^"\n]*/{entries.RELAY_STARTER}" ', re.MULTILINE)


def _read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")


def _write(path: Path, text: str, mode: int = 0o644) -> None:
    """In one step, since a desktop reads the folder at each change."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_text(text, "utf-8", "surrogateescape")
    draft.chmod(mode)
    draft.replace(path)


def set_relayed(environment: Mapping[str, str], app: InstalledApp, *, relayed: bool) -> None:
    folder, current = entries.folders(environment)[0], entries.files(environment)[app.id]
    starter, is_own = folder / entries.RELAY_STARTER, current.is_relative_to(folder)
    if relayed and programs.find(app.command, environment, folder).bundle:
        raise unsupported(f"{app.name} runs in a sandbox, which a relay would hide", "Use it without the relay.")
    if re.search(r'["`$\\%\n]', str(starter)):
        raise unsupported(f"a desktop entry cannot name {starter}", "Start the app with: deskhand launch")
    try:
        plain = _THROUGH_STARTER.sub("Exec=", text := _read(current)).replace(_NOT_BY_BUS, _BY_BUS)
        if relayed:
            _write(starter, _STARTER.format(python=shlex.quote(sys.executable), module=__package__), 0o755)
            text = _EXEC.sub(lambda _: f'Exec="{starter}" ', plain).replace(_BY_BUS, _NOT_BY_BUS)
            if is_own:
                _write(current, text, current.stat().st_mode & 0o777)
            else:
                _write(folder / f"{app.id}.desktop", text.removesuffix("\n") + "\n" + _COPIED)
        elif is_own and _COPIED in text:
            current.unlink()
        elif is_own and plain != text:
            _write(current, plain, current.stat().st_mode & 0o777)
        if not any(_THROUGH_STARTER.search(_read(each)) for each in folder.rglob("*.desktop") if each.is_file()):
            starter.unlink(missing_ok=True)
    except OSError as error:
        raise failed(f"the entry of {app.name} was not changed: {error}", f"Check the folder {folder}") from error
