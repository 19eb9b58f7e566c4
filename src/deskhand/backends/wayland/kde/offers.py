"""The parts that KWin's script and KDE's portal give."""

import contextlib
import re
from collections.abc import Mapping
from typing import NamedTuple

from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.kde.devices import KWinDevices
from deskhand.backends.wayland.kde.pixels import KWinPixels
from deskhand.backends.wayland.kde.script import KWIN, Script
from deskhand.backends.wayland.kde.shell import KWinShell
from deskhand.backends.wayland.kde.stop_shortcut import KWinStopShortcut
from deskhand.backends.wayland.kde.window_pictures import WindowPictures
from deskhand.backends.wayland.kde.x_keys import XKeys
from deskhand.backends.wayland.parts import USES, Parts
from deskhand.backends.wayland.portals import libei
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.backends.wayland.portals.clipboard import PortalClipboard
from deskhand.backends.wayland.portals.session import Session, Versions
from deskhand.model import DeskhandError

_OLDEST, _WITH_LIBEI, _WITH_ANY_KEYSYM = (6, 0), (6, 1), (6, 5)
_NO_PORTAL = "KDE's {} portal is not running (the package is xdg-desktop-portal-kde)"
_SCREEN_SAVER = "org.freedesktop.ScreenSaver"


class KWin(NamedTuple):
    version: tuple[int, ...]
    has_opengl: bool

    @classmethod
    async def of(cls, bus: PortalBus) -> "KWin":
        about = await bus.call(KWIN, Request("/KWin", KWIN, "supportInformation"))
        drawing = await bus.call(KWIN, get("/Compositor", "org.kde.kwin.Compositing", "compositingType"))
        found = re.search(r"^KWin version: (\d+)\.(\d+)", about, re.MULTILINE)
        return cls(tuple(map(int, found.groups())) if found else _WITH_ANY_KEYSYM, drawing.startswith("gl"))


def is_kwin(compositor: Compositor) -> bool:
    return "org_kde_plasma_shell" in compositor.globals


async def _locked(bus: PortalBus) -> str | None:
    with contextlib.suppress(CallFailed):
        if await bus.runs(_SCREEN_SAVER) and await bus.call(
            _SCREEN_SAVER, Request("/ScreenSaver", _SCREEN_SAVER, "GetActive")
        ):
            return "the screen is locked"
    return None


async def offers(environment: Mapping[str, str], compositor: Compositor, *, has_clipboard: bool) -> Parts:
    """The person is not asked for the clipboard if KWin's own protocol gives that."""
    parts = Parts()
    try:
        bus = await PortalBus.open(environment)
        parts.owned = [bus]
        kwin = await KWin.of(bus)
    except CallFailed as why:
        parts.lacking = dict.fromkeys(USES, f"KWin cannot be reached over D-Bus: {why}")
        return parts
    if kwin.version < _OLDEST:
        parts.lacking = dict.fromkeys(USES, "it needs KDE Plasma 6")
        return parts

    # Without OpenGL KWin makes no stream, and a session that asks for one fails as a whole.
    offered = await Versions.of(bus)
    versions = offered._replace(cast=offered.cast * kwin.has_opengl, clipboard=offered.clipboard * (not has_clipboard))
    session, for_keysyms = (Session(bus, versions, compositor.displays) for _ in range(2))
    script = Script(bus, environment)
    parts.owned = [session, for_keysyms, script, bus]
    session.obstacle = lambda: _locked(bus)
    parts.obstacles = [session.obstacle]
    parts.shell = shell = KWinShell(script, compositor, environment)
    parts.drawn, parts.keep_unfocused = shell.drawn, shell.keep_unfocused
    parts.stop_shortcut = KWinStopShortcut(script, bus)
    if versions.cast:
        parts.pixels = KWinPixels(session, shell, WindowPictures(environment))
    elif kwin.has_opengl:
        parts.lacking["pixels"] = _NO_PORTAL.format("ScreenCast")
    else:
        parts.lacking["pixels"] = "KWin draws without OpenGL here, and then gives no pictures"
    if why_not := _without_input(kwin, versions):
        parts.lacking["devices"] = why_not
    else:
        second = for_keysyms if kwin.version >= _WITH_ANY_KEYSYM else None
        parts.devices = KWinDevices(session, second, compositor, shell, XKeys(environment))
    if versions.remote and versions.clipboard:
        parts.clipboard = PortalClipboard(session)
    else:
        parts.lacking["clipboard"] = _NO_PORTAL.format("Clipboard")
    return parts


def _without_input(kwin: KWin, versions: Versions) -> str | None:
    if not versions.remote:
        return _NO_PORTAL.format("RemoteDesktop")
    if kwin.version < _WITH_LIBEI or versions.remote < 2:
        return "it needs KDE Plasma 6.1 and xdg-desktop-portal 1.18"
    try:
        libei.library()
    except DeskhandError as error:
        return error.message
    return None
