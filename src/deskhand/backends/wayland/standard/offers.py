"""The parts that are made where no source has a list of windows with their places."""

from deskhand.backends.atspi.bus import Bus
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.parts import Parts, Shell
from deskhand.backends.wayland.standard.pixels import StandardPixels
from deskhand.backends.wayland.standard.shell import StandardShell
from deskhand.backends.wayland.unplaced import AppsOwnWindows
from deskhand.backends.wayland.wlroots import image_copy
from deskhand.backends.wayland.wlroots.toplevels import Toplevels
from deskhand.backends.wayland.xwayland import XWayland


def complete(parts: Parts, bus: Bus, compositor: Compositor, xwayland: XWayland, app_calls: AppCalls) -> Shell:
    """The best list of windows that there is. What comes with it is added to the parts."""
    if not Toplevels.offered(compositor):
        return AppsOwnWindows(bus, compositor, xwayland, app_calls)
    shell = StandardShell(bus, compositor, xwayland, app_calls)
    parts.owned = [shell, *parts.owned]
    if image_copy.offered(compositor):
        pixels = StandardPixels(shell, parts.pixels)
        parts.pixels, parts.locate, parts.repaints = pixels, pixels.locate, pixels
    return shell
