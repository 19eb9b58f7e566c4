"""Finding the person's desktop, for a server that its client started with a bare environment."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping

import psutil

from deskhand.model.errors import no_display
from deskhand.system import thin

_DISPLAYS = ("WAYLAND_DISPLAY", "DISPLAY")
_SESSION = (
    *_DISPLAYS,
    *("XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS"),
    *("XDG_RUNTIME_DIR", "LANG"),
)
Environment = Mapping[str, str]


def _display(environment: Environment) -> str | None:
    return next((environment[name].removesuffix(".0") for name in _DISPLAYS if environment.get(name)), None)


def choose(ancestors: Iterable[Environment], others: Iterable[Environment]) -> Environment:
    """The environment of the desktop that this process was started from, or else of the user's only graphical login."""
    if inherited := next(filter(_display, ancestors), None):
        return inherited
    logins = {
        display: each
        for each in others
        if (display := _display(each))
        and each.get("XDG_SESSION_ID")
        and each.get("XDG_SESSION_TYPE") in ("x11", "wayland")
    }
    if len(logins) > 1:
        raise no_display(
            f"the server was started with no DISPLAY, and this user is logged in on {', '.join(sorted(logins))}",
            "Ask the person to set DISPLAY or WAYLAND_DISPLAY in this server's entry of the client's configuration.",
        )
    return next(iter(logins.values()), {})


def _environments(processes: Iterable[psutil.Process]) -> Iterator[Environment]:
    user = psutil.Process().username()
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            if process.username() == user:
                yield process.environ()


def adopt() -> None:
    """Take the session's addresses into this process's environment. With no session, the private desktop serves."""
    if not thin.screen_name() and not os.environ.get("DESKHAND_DESKTOP"):
        found = choose(_environments(psutil.Process().parents()), _environments(psutil.process_iter()))
        os.environ.update({name: found[name] for name in _SESSION if name in found and not os.environ.get(name)})
