"""What a Wayland session offers, what it lacks and why, and what the person can grant."""

import contextlib
from collections.abc import AsyncIterator, Mapping

from deskhand.backends.atspi.dbus import get
from deskhand.backends.protocols import Finding, Remedy
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.desktop import gather
from deskhand.backends.wayland.gnome import installing
from deskhand.backends.wayland.gnome.extension_client import NAME, SHELL, Extension
from deskhand.backends.wayland.kde import doctor as kde
from deskhand.backends.wayland.parts import USES, Parts
from deskhand.backends.wayland.portals import token
from deskhand.backends.wayland.portals.bus import CallFailed
from deskhand.backends.wayland.portals.session import Session, withheld
from deskhand.model import DeskhandError

_ELSEWHERE = "Work without it, or on a private desktop: --desktop default"


@contextlib.asynccontextmanager
async def _opened(environment: Mapping[str, str]) -> AsyncIterator[tuple[Parts, Session | None]]:
    async with contextlib.AsyncExitStack() as stack:
        compositor = await Compositor.open(environment)
        stack.push_async_callback(compositor.close)
        parts = await gather(environment, compositor)
        for part in reversed(parts.owned):
            stack.push_async_callback(part.close)
        yield parts, next((each for each in parts.owned if isinstance(each, Session)), None)


async def findings(environment: Mapping[str, str]) -> list[Finding]:
    try:
        async with _opened(environment) as (parts, session):
            extension = await _extension(environment, session) if session else None
            found = list(filter(None, [extension, _sharing(environment, session) if session else None]))
            found += await kde.findings(environment, parts, session.bus) if session else []
            for name, use in USES.items():
                if getattr(parts, name):
                    found.append(Finding(use, True, "offered"))
                else:
                    helps = extension and "extension" in parts.lacking.get(name, "")
                    fix = extension.fix if extension and helps else _ELSEWHERE
                    found.append(Finding(use, False, parts.missing()[use], fix))
            return found
    except DeskhandError as error:
        return [Finding("Wayland", False, error.message, error.suggestion)]


async def _extension(environment: Mapping[str, str], session: Session) -> Finding | None:
    part, bus = "GNOME Shell extension", session.bus
    try:
        version = await bus.runs(SHELL) and await bus.call(SHELL, get("/org/gnome/Shell", SHELL, "ShellVersion"))
    except CallFailed:
        version = None
    if not version:
        return None
    shell = int(version.partition(".")[0])
    if shell < installing.OLDEST:
        return Finding(part, False, f"it needs GNOME {installing.OLDEST} or newer, and this is {version}", _ELSEWHERE)
    runs, current = await bus.runs(NAME), installing.is_current(environment, shell)
    if runs and current:
        extension = Extension(bus, environment)
        await extension.connect()
        if faults := await extension.faults():
            detail = f"in GNOME {version} it fails at " + "; ".join(f"{what} ({why})" for what, why in faults.items())
            return Finding(part, False, detail, "Upgrade deskhand, and run: deskhand setup")
        if faults is not None:
            return Finding(part, True, f"running in GNOME {version}, and all that it does was tried")
    if current and installing.is_enabled(environment):
        if installing.all_are_off(environment):
            fix = "gsettings set org.gnome.shell disable-user-extensions false"
            return Finding(part, False, "installed, but all extensions are switched off", fix)
        return Finding(part, False, "installed; GNOME loads a new extension at login", "Log out, and log in again.")

    async def install() -> None:
        installing.install(environment, shell)

    offer = (
        f"Install and switch on a GNOME Shell extension in {installing.folder(environment)}. It lets deskhand list"
        " and arrange windows, show its cursor, hear the stop key and, while you share the screen, read windows' pixels"
        " and the clipboard"
    )
    detail = "from another version of deskhand" if runs else "switched off" if current else "not installed"
    return Finding(part, False, detail, "deskhand setup", Remedy(offer, install))


def _sharing(environment: Mapping[str, str], session: Session) -> Finding | None:
    part, versions = "screen sharing", session.versions
    if not versions.remote and not versions.cast:
        return None
    if not versions.remembers:
        return Finding(part, True, "this portal cannot remember a yes, so each host asks at its first picture or input")
    if token.read():
        return Finding(part, True, f"granted; to take that back, remove {token.path()} and run: deskhand stop")

    async def request() -> None:
        async with _opened(environment) as (_, fresh):
            if fresh and not (await fresh.grant()).devices and versions.remote:
                raise withheld("remote interaction")

    offer = "Show the desktop's dialog that shares the screen, keyboard, pointer and clipboard with deskhand"
    detail = "not granted for good: the desktop will ask at the first picture or input"
    return Finding(part, False, detail, "deskhand permissions --request", Remedy(offer, request))
