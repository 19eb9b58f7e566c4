"""The list of windows where the compositor gives none: what the apps say of themselves. None has a place."""

import asyncio
import contextlib
import zlib
from typing import NoReturn

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.matching import top_paths, tops
from deskhand.backends.common.launching import program_name
from deskhand.backends.protocols import Arrangement, NoTree
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.model import Point, Rect, Role, Space, Window, WindowKind
from deskhand.model.errors import not_on_this_platform

_ACTIVE, _ICONIFIED, _MODAL = 1 << 1, 1 << 15, 1 << 16
_KINDS = {Role.WINDOW: WindowKind.NORMAL, Role.DIALOG: WindowKind.DIALOG, Role.ALERT: WindowKind.DIALOG}


async def window_kind(peer: Peer, path: str) -> tuple[WindowKind | None, bool, int]:
    """A top-level element's kind, whether it is modal, and its states."""
    role, state = await peer.many([calls.role(path), calls.state(path)])
    flags = codes.bits(state)
    kind = _KINDS.get(codes.role(role))
    return WindowKind.DIALOG if kind and flags & _MODAL else kind, bool(flags & _MODAL), flags


class AppsOwnWindows:
    lists_popups = False

    def __init__(self, bus: Bus, compositor: Compositor, xwayland: XWayland, app_calls: AppCalls) -> None:
        self._bus = bus
        self._compositor = compositor
        self.displays = compositor.displays
        self._xwayland = xwayland
        self._app_calls = app_calls
        self._last: dict[Peer, list[tuple[Window, str]]] = {}
        self._of_x: set[str] = set()

    def elements(self) -> list[tuple[Window, Peer, str]]:
        return [(window, peer, path) for peer, listed in self._last.items() for window, path in listed]

    async def windows(self) -> list[Window]:
        self._compositor.check()
        of_x = [each for each in self._xwayland.running_windows() if each.kind is not WindowKind.POPUP]
        self._of_x = {each.id for each in of_x}
        peers: list[Peer] = []
        with contextlib.suppress(NoTree):
            peers = [peer for peer in await self._bus.peers() if all(peer.pid != each.pid for each in of_x)]

        async def of(peer: Peer) -> list[tuple[Window, str]]:
            found = await self._app_calls.call(peer.pid, lambda: _windows_of(self._bus, peer))
            return self._last.get(peer, []) if found is None else found

        self._last = dict(zip(peers, await asyncio.gather(*map(of, peers)), strict=True))
        # The order of windows is not known, beyond the one with the focus, and that newer ones tend to lie on top.
        windows = [*of_x, *(window for window, _, _ in reversed(self.elements()))]
        return sorted(windows, key=lambda window: not window.focused)

    def x11_id(self, window: Window) -> int | None:
        return int(window.id.removeprefix("w-")) if window.id in self._of_x else None

    async def pointer(self) -> Point | None:
        return None

    async def activate(self, window: Window) -> None:
        _refuse("focused")

    async def place(self, window: Window, bounds: Rect) -> None:
        _refuse("moved or resized")

    async def arrange(self, window: Window, how: Arrangement) -> None:
        _refuse(f"{how}d")

    async def spaces(self) -> list[Space]:
        return [Space(0, "", True)]


def _refuse(done: str) -> NoReturn:
    raise not_on_this_platform(
        f"this compositor gives no way for a window to be {done}",
        "Use the app's own menus, or ask the person. See what would help: deskhand doctor",
    )


async def _windows_of(bus: Bus, peer: Peer) -> list[tuple[Window, str]]:
    await peer.identify(bus.detector)
    program = program_name(peer.pid)
    found = []
    for top in await tops(peer, await top_paths(peer)):
        kind, modal, flags = await window_kind(peer, top.path)
        shows = flags & (peer.toolkit.showing | _ICONIFIED)
        # A browser's pop-ups are frames without a name.
        if kind and shows and (top.name or not peer.toolkit.web):
            window = Window(
                id=f"w-{zlib.crc32((peer.name + top.path).encode())}",
                title=top.name,
                app_name=peer.label,
                pid=peer.pid,
                bounds=Rect(0, 0, max(1, top.extents.width), max(1, top.extents.height)),
                kind=kind,
                aliases=(program,) if program else (),
                focused=bool(flags & _ACTIVE),
                modal=modal,
                placed=False,
            )
            found.append((window, top.path))
    return found
