"""The platforms. This is the one place that chooses among them."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from deskhand.model.errors import not_on_this_platform

if TYPE_CHECKING:
    from deskhand.backends.protocols import Backend, Doctor, Finding, Helper
    from deskhand.model import InstalledApp


def _require_linux() -> None:
    if sys.platform != "linux":
        raise not_on_this_platform(f"deskhand has no back end for {sys.platform}", "Run it on Linux, Windows or macOS.")


async def open_backend(environment: Mapping[str, str], *, private: bool) -> "Backend":
    if sys.platform == "win32":
        from deskhand.backends.windows import desktop

        return await desktop.open_desktop(environment)
    if sys.platform == "darwin":
        from deskhand.backends.macos import desktop

        return await desktop.open_desktop(environment, private=private)
    _require_linux()
    if environment.get("WAYLAND_DISPLAY"):
        if not importlib.util.find_spec("pywayland"):
            raise not_on_this_platform(
                "a Wayland session needs pywayland, which has no wheel for this processor",
                "Install libwayland-dev and deskhand's `wayland` extra, or pass --desktop default.",
            )
        from deskhand.backends.wayland import desktop as wayland

        return await wayland.open_desktop(environment)
    from deskhand.backends.x11 import desktop as x11

    return await x11.open_desktop(environment, private=private)


def knows_key(name: str) -> bool:
    if sys.platform == "win32":
        from deskhand.backends.windows import keys

        return keys.knows(name)
    if sys.platform == "darwin":
        from deskhand.backends.macos import keyboard

        return keyboard.knows(name)
    if sys.platform != "linux":
        return True
    from deskhand.backends.x11.xkb import keysym

    return bool(keysym(name))


def installed_apps() -> "list[InstalledApp]":
    """For a process that has no back end open."""
    if sys.platform == "win32":
        from deskhand.backends.windows import entries, threads

        threads.prepare_process()
        return entries.installed()
    if sys.platform == "darwin":
        from deskhand.backends.macos import entries

        return entries.installed()
    if sys.platform != "linux":
        return []
    from deskhand.backends.linux.entries import installed

    return installed(os.environ)


def set_relayed(app: "InstalledApp", *, relayed: bool) -> None:
    """Whether the app runs through the Wayland relay when the person starts it."""
    if sys.platform != "linux" or not importlib.util.find_spec("pywayland"):
        raise not_on_this_platform("only Wayland apps have a relay", "See what this desktop offers: deskhand doctor")
    from deskhand.backends.wayland.relay import entries

    entries.set_relayed(os.environ, app, relayed=relayed)


def helper() -> "Helper":
    if sys.platform == "darwin":
        from deskhand.backends.macos.doctor import MacHelper

        return MacHelper()
    raise not_on_this_platform("only macOS has a helper bundle", "Run: deskhand doctor")


def granted_command(module: str) -> list[str] | None:
    """The command that runs a module with macOS's grants. None elsewhere."""
    if sys.platform == "darwin":
        from deskhand.backends.macos.helper import command

        return command(module)
    return None


@contextlib.contextmanager
def unlisted() -> Iterator[None]:
    """Start a toolkit within this, and the process stays out of the Dock."""
    if sys.platform == "darwin":
        from deskhand.backends.macos import dock_icon

        dock_icon.hide_before_appkit()
        yield
        dock_icon.become_accessory()
    else:
        yield


def follow_the_person() -> None:
    """Show this process's always-on-top windows on every Space."""
    if sys.platform == "darwin":
        from deskhand.backends.macos import dock_icon

        dock_icon.float_everywhere()


async def _wayland_findings(environment: Mapping[str, str]) -> "list[Finding]":
    from deskhand.backends.wayland.doctor import findings  # needs pywayland, which other sessions may lack

    return await findings(environment)


def doctor_checks() -> "Doctor":
    if sys.platform == "win32":
        from deskhand.backends.windows.doctor import WindowsDoctor

        return WindowsDoctor()
    if sys.platform == "darwin":
        from deskhand.backends.macos.doctor import MacDoctor

        return MacDoctor()
    _require_linux()
    from deskhand.backends.linux.doctor import LinuxDoctor

    return LinuxDoctor(_wayland_findings)
