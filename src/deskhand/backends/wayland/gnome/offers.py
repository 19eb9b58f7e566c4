"""The parts that the portals give, and those that GNOME and the extension add to them."""

import contextlib
from collections.abc import Mapping

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.protocols import Selection
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.gnome.clipboard import ShellClipboard
from deskhand.backends.wayland.gnome.devices import GnomeDevices
from deskhand.backends.wayland.gnome.extension_client import SHELL, Extension
from deskhand.backends.wayland.gnome.overlay import ShellOverlay
from deskhand.backends.wayland.gnome.pixels import GnomePixels
from deskhand.backends.wayland.gnome.selections import BridgedSelection
from deskhand.backends.wayland.gnome.shell import GnomeShell
from deskhand.backends.wayland.parts import Parts
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.backends.wayland.portals.clipboard import PortalClipboard
from deskhand.backends.wayland.portals.devices import PortalDevices
from deskhand.backends.wayland.portals.pixels import PortalPixels
from deskhand.backends.wayland.portals.session import Session, Versions
from deskhand.backends.x11.xkb import keysym
from deskhand.model import DeskhandError

_SHIELD, _IDLE = "org.gnome.Shell.ScreenShield", "org.gnome.Mutter.IdleMonitor"
_NO_KEY = 0xFFFFFF  # VoidSymbol
_NO_EXTENSION = "deskhand's GNOME Shell extension is not running (deskhand setup installs it)"


async def _idle(bus: PortalBus) -> float:
    with contextlib.suppress(CallFailed):
        return int(await bus.call(_IDLE, Request("/org/gnome/Mutter/IdleMonitor/Core", _IDLE, "GetIdletime"))) / 1000
    return 0


async def _locked(bus: PortalBus) -> str | None:
    # org.gnome.ScreenSaver only passes this on, and may not be running.
    with contextlib.suppress(CallFailed):
        if await bus.call(_SHIELD, Request("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver", "GetActive")):
            return "the screen is locked"
    return None


async def offers(environment: Mapping[str, str], compositor: Compositor) -> Parts:
    try:
        bus = await PortalBus.open(environment)
    except CallFailed as why:
        return Parts(lacking=dict.fromkeys(("pixels", "devices", "clipboard"), f"{why}, and so no portals"))
    versions = await Versions.of(bus)
    session = Session(bus, versions, compositor.displays)
    link = Extension(bus, environment)
    await link.connect()
    parts = Parts(owned=(session, bus), alive=lambda: not link.changed)
    gnome, extension = await bus.runs(SHELL), link if link.runs else None
    if await bus.runs(_IDLE):
        session.obstacle = lambda: _locked(bus)
        parts.idle, parts.obstacles = lambda: _idle(bus), [session.obstacle]
        parts.menus_need_input = True
    if extension:
        parts.shell = shell = GnomeShell(extension, compositor)
        parts.drawn, parts.intercepts, parts.copies = shell.drawn, shell.intercepts, lambda: link("copies")
        # A copy of the extension from an older release has none of these.
        with contextlib.suppress(DeskhandError):
            await link("isDown", symbol=_NO_KEY)
            parts.is_down, parts.layer = lambda key: link("isDown", symbol=keysym(key)), ShellOverlay(link)
            await link("keepUnfocused", pids=[])
            parts.keep_unfocused, parts.is_persons_choice = shell.keep_unfocused, shell.is_persons_choice
            parts.blinks = lambda: shell.blinks
    elif gnome:
        parts.lacking["shell"] = _NO_EXTENSION
    if versions.cast:
        parts.pixels = GnomePixels(session, extension) if extension else PortalPixels(session)
    else:
        parts.lacking["pixels"] = "the desktop has no ScreenCast portal"
    if versions.remote and extension:
        parts.devices = GnomeDevices(session, compositor, extension, environment)
    elif versions.remote:
        advice = "Use set-value on the field, or an element in place of a point."
        advice += " Or have the person run: deskhand setup" if gnome else ""
        parts.devices = PortalDevices(session, compositor, advice=advice)
    else:
        parts.lacking["devices"] = "the desktop has no RemoteDesktop portal"
    if versions.remote and versions.clipboard:
        parts.clipboard = PortalClipboard(session)
    elif extension and (versions.remote or versions.cast):
        parts.clipboard = ShellClipboard(session, extension)
    else:
        parts.lacking["clipboard"] = "the desktop has no Clipboard portal" + f", and {_NO_EXTENSION}" * gnome
    if gnome and environment.get("DISPLAY"):
        parts.boards = boards = {each: BridgedSelection(environment, each) for each in Selection}
        parts.owned = [*boards.values(), *parts.owned]
    return parts
