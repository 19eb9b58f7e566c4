"""What a Linux machine needs installed and switched on, and how to get it so."""

import ctypes
import os
import shutil
import subprocess
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from deskhand.backends.linux.session import SessionBus
from deskhand.backends.protocols import Finding, Remedy
from deskhand.desktops import PROGRAMS
from deskhand.system.files import write_whole

_LIBRARIES = {"libxcb.so.1": "libxcb1", "libxkbcommon-x11.so.0": "libxkbcommon-x11-0"}
# What Qt loads to show a prompt, which a private desktop never does.
_FOR_PROMPTS = {
    f"lib{name}.so.{version}": f"lib{name.lower()}{version}"
    for name, version in {
        "EGL": 1,
        "GL": 1,
        "xcb-cursor": 0,
        "xcb-icccm": 4,
        "xcb-image": 0,
        "xcb-keysyms": 1,
        "xcb-render-util": 0,
        "xcb-shape": 0,
        "xcb-xkb": 1,
    }.items()
}
_SERVICE = "dbus-1/services/org.a11y.Bus.service"
_OFF = "off: Qt apps and browsers show a tree only if deskhand launches them"
# For Qt, Chromium and Firefox.
_VARIABLES = ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _missing(private: bool) -> list[str]:
    """Debian's names for what is not installed."""
    libraries = _LIBRARIES if private else _LIBRARIES | _FOR_PROMPTS
    packages = [package for library, package in libraries.items() if not _loads(library)]
    folders = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    if not any(Path(folder, _SERVICE).exists() for folder in folders):
        packages.append("at-spi2-core")
    return packages + [package for program, package in PROGRAMS.items() if private and not shutil.which(program)]


def _by_variables(environment: Mapping[str, str]) -> Finding:
    """Where the desktop's own switch does not stay on, each toolkit is told at login."""
    if all(environment.get(name) == "1" for name in _VARIABLES):
        return Finding("accessibility", True, "on for all apps")
    config = environment.get("XDG_CONFIG_HOME") or Path(environment.get("HOME") or Path.home(), ".config")
    file = Path(config, "environment.d/60-deskhand.conf")
    if file.exists():
        fix = f"Log out, and log in again. If systemd does not start your session, export what {file} sets."
        return Finding("accessibility", False, "on from the next login", fix)

    async def write() -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, "".join(f"{name}=1\n" for name in _VARIABLES).encode())

    remedy = Remedy(f"Write {file}, which turns on toolkit accessibility at login (it starts no screen reader)", write)
    return Finding("accessibility", False, _OFF, "deskhand setup, then log in again", remedy)


class LinuxDoctor:
    def __init__(self, wayland_findings: Callable[[Mapping[str, str]], Awaitable[list[Finding]]] | None = None) -> None:
        self._wayland_findings = wayland_findings

    def installed(self, *, private: bool) -> Finding:
        packages = _missing(private)
        if not packages:
            return Finding("system packages", True, "installed")
        names = " ".join(packages)
        if not shutil.which("apt-get"):
            return Finding("system packages", False, f"missing: {names}", f"Install your system's builds of: {names}")
        if os.getuid() and not shutil.which("sudo"):
            return Finding("system packages", False, f"missing: {names}", f"As root: apt-get install {names}")
        apt = [*(["sudo"] if os.getuid() else []), "apt-get"]

        async def install() -> None:
            for words in (["update"], ["install", "-y", "--no-install-recommends", *packages]):
                subprocess.run([*apt, *words], stdout=2, check=False)

        fix = f"{' '.join(apt)} install {names}"
        return Finding("system packages", False, f"missing: {names}", fix, Remedy(f"Install {names}", install))

    async def permissions(self, environment: Mapping[str, str]) -> list[Finding]:
        found = await self._accessibility(environment)
        if self._wayland_findings and environment.get("WAYLAND_DISPLAY"):
            found += await self._wayland_findings(environment)
        return found

    async def _accessibility(self, environment: Mapping[str, str]) -> list[Finding]:
        session = SessionBus(environment)
        try:
            reachable, enabled = await session.accessibility_address(), await session.switch("IsEnabled")
            keeps_switch = await session.keeps_switch()
        finally:
            await session.close()

        async def enable() -> None:
            await session.turn_on("IsEnabled")
            await session.close()

        if not reachable:
            fix = "Install at-spi2-core, and run deskhand inside the desktop's session (DBUS_SESSION_BUS_ADDRESS)."
            return [Finding("accessibility", False, "the session has no accessibility bus", fix)]
        if not keeps_switch:
            return [_by_variables(environment)]
        if enabled:
            return [Finding("accessibility", True, "on for all apps")]
        remedy = Remedy("Turn on toolkit accessibility for this desktop (it starts no screen reader)", enable)
        return [Finding("accessibility", False, _OFF, "deskhand setup, then restart those apps", remedy)]
