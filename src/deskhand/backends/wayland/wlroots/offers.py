"""The parts that the wlroots protocols give."""

from collections.abc import Mapping
from typing import Any

from deskhand.backends.common.transfer import BoardClipboard
from deskhand.backends.protocols import Selection
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.parts import Parts
from deskhand.backends.wayland.wlroots import hyprland
from deskhand.backends.wayland.wlroots.clipboard import DataControl, protocol, selections
from deskhand.backends.wayland.wlroots.devices import VirtualDevices
from deskhand.backends.wayland.wlroots.idle import IdleNotices
from deskhand.backends.wayland.wlroots.interfaces import INPUT_METHODS, KEYBOARDS, POINTERS, SCREENCOPY
from deskhand.backends.wayland.wlroots.ipc import IpcShell, find_socket
from deskhand.backends.wayland.wlroots.key_hold import KeyHold
from deskhand.backends.wayland.wlroots.new_windows import NewWindows
from deskhand.backends.wayland.wlroots.screencopy import Screencopy


async def offers(environment: Mapping[str, str], compositor: Compositor) -> Parts:
    parts = Parts()

    def advertised(part: str, *interfaces: Any) -> bool:
        if missing := [each.name for each in interfaces if each.name not in compositor.globals]:
            parts.lacking[part] = f"the compositor does not advertise {' or '.join(missing)}"
        return not missing

    shell = None
    if path := find_socket(environment, compositor):
        parts.shell = shell = IpcShell(path, compositor)
        parts.obstacles, parts.keep_unfocused = [shell.obstacle], NewWindows(shell.run).keep_unfocused
    elif path := hyprland.find_socket(compositor.path, compositor.pid):
        parts.shell = of_hyprland = hyprland.HyprlandShell(path, compositor.displays)
        parts.obstacles = [of_hyprland.obstacle]
    else:
        parts.lacking["shell"] = "no standard protocol tells where a window is"
    if advertised("pixels", SCREENCOPY):
        parts.pixels = Screencopy(compositor)
    if compositor.seat and advertised("devices", POINTERS, KEYBOARDS):
        parts.devices = devices = VirtualDevices(compositor, shell.restore_keyboard if shell else None)
        parts.owned = [devices]
        parts.hold = KeyHold(compositor, devices) if INPUT_METHODS.name in compositor.globals else None
    if compositor.seat and advertised("clipboard", protocol(compositor)):
        parts.boards = boards = {each: DataControl(environment, compositor, each) for each in selections(compositor)}
        parts.clipboard = BoardClipboard(boards[Selection.CLIPBOARD])
        parts.copies = boards[Selection.CLIPBOARD].changes
        parts.owned = [*parts.owned, *boards.values()]
    if compositor.seat and IdleNotices.offered(compositor):
        parts.notices = notices = IdleNotices(compositor)
        parts.idle = notices.idle
    return parts
