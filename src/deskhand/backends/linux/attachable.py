"""Which launches can have their pages driven over the browser's own protocol, without having asked for that.

Only a profile that deskhand has begun is opened so. In one of the person's, it would get round the browser's consent,
and tell every site that a program is in control.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from deskhand.backends.cdp import profiles
from deskhand.backends.linux import programs
from deskhand.backends.protocols import Attachable
from deskhand.model import InstalledApp

# By the start of a program's name, where it keeps the person's profile, in the folder of settings or in HOME.
_USUAL = {
    "chromium": ("chromium/Local State",),
    "google-chrome": ("google-chrome*/Local State",),
    "microsoft-edge": ("microsoft-edge*/Local State",),
    "brave": ("BraveSoftware/*/Local State",),
    "firefox": ("mozilla/firefox*/profiles.ini", ".mozilla/firefox*/profiles.ini"),
}
_ELECTRON = ("app.asar", "app", "default_app.asar")
_OWN_WAY = re.compile(r"(?i)--?(remote-debugging-|headless|marionette|temp-profile|profilemanager|p$)")
_NAMED = re.compile(r"\0(?:--user-data-dir|--?profile)[=\0]([^\0]+)")


def attachable(
    environment: Mapping[str, str], app: InstalledApp, arguments: Sequence[str], folder: Path
) -> Attachable | None:
    command, environment = [*app.command, *arguments], {**environment, **dict(app.environment)}
    program = programs.find(command, environment, folder)
    # A sandbox may keep the app from the pipe, or from the profile.
    if program.bundle or program.position >= len(app.command) or any(map(_OWN_WAY.match, command)):
        return None
    if not program.keeps_descriptors:
        return None
    if any(map(_is_electron, program.folders)):
        return Attachable(None)
    name = os.path.basename(command[program.position])
    kind = next((each for each in _USUAL if name.startswith(each)), None)
    if not kind:
        return None
    home = Path(environment.get("HOME") or Path.home())
    settings = Path(environment.get("CHROME_CONFIG_HOME") or environment.get("XDG_CONFIG_HOME") or home / ".config")
    if named := _NAMED.search("\0".join(command)):
        profile = Path(os.path.realpath(folder / named[1]))
        return Attachable(profile, is_named=True) if profiles.is_ours(profile) else None
    if any(any(each.glob(usual)) for each in (settings, home) for usual in _USUAL[kind]):
        return None
    return Attachable(Path(os.path.realpath(settings / f"deskhand-{name}")))


def _is_electron(folder: Path) -> bool:
    return os.path.exists(folder / "resources.pak") and any(
        os.path.exists(folder / "resources" / it) for it in _ELECTRON
    )
