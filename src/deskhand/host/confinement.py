"""The commands, files and programs that a confined client (MCP, `serve`, a script) may reach."""

import copy
import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import platformdirs

from deskhand.backends.protocols import Apps, Launched, Traits
from deskhand.desktops import homes
from deskhand.engine.desktop import Desktop
from deskhand.engine.windows import app_names
from deskhand.folders import run_folder, state_folder
from deskhand.guard.policy import denied
from deskhand.model import InstalledApp, Window, invalid
from deskhand.model.text import fold, quote, shorten
from deskhand.registry import Command

# Whoever starts a confined front fixes these.
FIXED = ("desktop", "policy", "files")
# Other schemes can run code in the app that gets them, as `macro:` does in LibreOffice.
_SCHEMES = ("http", "https", "mailto")


def admit(command: Command, arguments: Mapping[str, Any], *, confined: bool) -> None:
    if command.cli_only or any(map(arguments.get, command.cli_only_flags)):
        raise denied(f"{command.name} is for the command line alone", f"Ask the person to run deskhand {command.name}")
    for name in command.unconfined_flags if confined else ():
        if arguments.get(name):
            raise denied(f"`{name}` is not for a confined client, as it could run any code", f"Leave out `{name}`.")
    for name in FIXED if confined else FIXED[:1]:
        if arguments.get(name) is not None:
            raise denied(f"`{name}` was fixed when this connection opened", f"Leave out `{name}`.")


def _real(base: Path, given: str) -> Path:
    if "\0" in given:
        raise invalid("a path cannot hold a NUL character", "Leave it out.")
    path = base / os.path.expanduser(given)
    # Merely resolving such a path has Windows sign in to that server.
    if path.drive.startswith("\\\\") and path.drive != base.drive:
        raise denied(f"{quote(shorten(given, 200))} is on another machine, or is a device", "Use a local file.")
    return Path(os.path.realpath(path))


def path_for_app(base: Path, given: str) -> Path:
    """A file that an app is to open or save: any but deskhand's own."""
    path = _real(base, given)
    if homes.holds(path):
        return path
    own = (run_folder(), state_folder(), platformdirs.user_config_path("deskhand"), os.environ.get("DESKHAND_HOME"))
    if any(path.is_relative_to(os.path.realpath(folder)) for folder in own if folder):
        raise denied(f"{quote(shorten(given, 200))} is in one of deskhand's own folders", "Use another folder.")
    return path


def path_for_deskhand(session: Path, files: Path | None, given: str) -> Path:
    """A file that deskhand itself is to read or write."""
    path, session = _real(files or session, given), session.resolve()
    if path.is_relative_to(session) and path != session / "refs":
        session.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path
    if files and path.is_relative_to(files.resolve()):
        return path_for_app(files, str(path))
    raise denied(
        f"{quote(shorten(given, 200))} is outside the folder where deskhand may read and write, {files or session}",
        "Give a bare file name. The person can open another folder with --files DIR.",
    )


def file_or_address(folder: Path, argument: str) -> str:
    scheme = found[1].lower() if (found := re.match(r"([A-Za-z][\w+.-]+):(?=\S)", argument)) else None
    if scheme in _SCHEMES:
        return argument
    if argument.startswith("-") or scheme not in (None, "file"):
        raise denied(
            f"an app may be given only files and web addresses here, not {quote(shorten(argument, 100))}",
            "Leave it out. If it is a file, put ./ before it.",
        )
    return str(path_for_app(folder, url2pathname(urlsplit(argument).path) if scheme else argument))


@dataclasses.dataclass(frozen=True, slots=True)
class _InstalledOnly:
    apps: Apps

    async def installed(self) -> list[InstalledApp]:
        return await self.apps.installed()

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        listed = any(fold(name) in app_names(entry) for entry in await self.installed())
        if not listed and await self.apps.program(name, folder):
            raise denied(
                f"{quote(name)} is a program, and only installed apps may be launched here",
                "See them: list-apps --installed",
            )
        return None

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        return await self.apps.launch(app, [file_or_address(folder, each) for each in arguments], folder)

    async def traits(self, window: Window) -> Traits:
        return await self.apps.traits(window)


def installed_only(desktop: Desktop) -> Desktop:
    """The same desktop, on which only installed apps start, with files and web addresses as their arguments."""
    confined = copy.copy(desktop)
    confined.backend = dataclasses.replace(desktop.backend, apps=_InstalledOnly(desktop.backend.apps))
    return confined
