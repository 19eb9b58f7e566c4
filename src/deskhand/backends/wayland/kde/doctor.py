"""Whether KWin runs deskhand's script, and gives pictures of covered windows."""

from collections.abc import Mapping

from deskhand.backends.protocols import Finding, Remedy
from deskhand.backends.wayland.kde.offers import KWin
from deskhand.backends.wayland.kde.shell import KWinShell
from deskhand.backends.wayland.kde.window_pictures import WindowPictures
from deskhand.backends.wayland.parts import Parts
from deskhand.backends.wayland.portals.bus import PortalBus
from deskhand.model import DeskhandError


async def findings(environment: Mapping[str, str], parts: Parts, bus: PortalBus) -> list[Finding]:
    """Empty on another desktop."""
    if not isinstance(parts.shell, KWinShell):
        return []
    return [await _script(parts.shell, bus), *([_pictures(WindowPictures(environment))] if parts.pixels else [])]


async def _script(shell: KWinShell, bus: PortalBus) -> Finding:
    part, plasma = "KWin script", "KDE Plasma " + ".".join(map(str, (await KWin.of(bus)).version))
    try:
        await shell.windows()
    except DeskhandError as error:
        return Finding(part, False, f"{error.message} ({plasma})", "See why: journalctl --user -t kwin_wayland")
    return Finding(part, True, f"running in {plasma}")


def _pictures(pictures: WindowPictures) -> Finding:
    part, without = "pictures of covered windows", "a window's picture is refused while another lies over it"
    if pictures.is_installed:
        return Finding(part, True, f"allowed; to take that back, remove {pictures.entry}")
    if not pictures.original:
        return Finding(part, False, without, "Install gdbus (Debian has it in libglib2.0-bin), then: deskhand setup")

    async def install() -> None:
        pictures.install()

    offer = (
        f"Write {pictures.entry}, which has KWin give pictures to {pictures.program}, a copy of gdbus, with no dialog."
        " deskhand runs it only while you share the screen"
    )
    return Finding(part, False, without, "deskhand setup", Remedy(offer, install))
