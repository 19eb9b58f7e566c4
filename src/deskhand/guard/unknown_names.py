"""Warning of names in a policy that match no app. A list may name what is not installed, so they are no error."""

import difflib
import shutil
from collections.abc import Iterable

import psutil

from deskhand import backends
from deskhand.guard.apps import key
from deskhand.model.text import bare


def unknown_names(names: Iterable[str]) -> dict[str, str]:
    """Maps each name that matches no app to a note that says so."""
    unknown = [name for name in names if not shutil.which(key(name)) and key(name) != "terminal"]
    if not unknown:
        return {}
    installed = {key(name) for app in backends.installed_apps() for name in (app.name, app.id, *app.aliases)}
    unknown = [name for name in unknown if key(name) not in installed]
    running = _running() if unknown else set()
    return {
        name: f"no installed or running app is named {bare(name)}"
        + "".join(f"; did you mean {bare(near)}?" for near in difflib.get_close_matches(key(name), installed, 1, 0.75))
        for name in unknown
        if key(name) not in running
    }


def _running() -> set[str]:
    """Programs, and the scripts that interpreters run. No window is read, since this must work with no desktop open."""
    processes = [process.info for process in psutil.process_iter(["name", "cmdline"])]
    return {key(name) for each in processes for name in (each["name"], *(each["cmdline"] or [])[:2]) if name}
