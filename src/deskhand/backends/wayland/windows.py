"""The compositor's windows, with what only their apps know: which are dialogs, and what menus are open."""

import time
import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple

from deskhand.backends.atspi.bus import Peer
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.menus import Menus
from deskhand.backends.wayland.parts import Shell
from deskhand.backends.wayland.placing import WaylandMatcher
from deskhand.backends.wayland.relay.windows import RelayedWindows
from deskhand.backends.wayland.unplaced import AppsOwnWindows, window_kind
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.model import Rect, Window, WindowKind

# A new window's tree comes a moment after the window. One that has none by then is checked again once it is read.
_NEW_SECONDS, _RETRY_INTERVAL = 3, 0.2


class ReportedMenu(NamedTuple):
    """An open menu: its element's id, and where on the screen its app reports it to be."""

    element: str
    bounds: Rect


@dataclass(slots=True)
class _Facts:
    since: float
    # The window of the same app that was in front when this one came.
    opener: str | None
    tried: float = 0.0
    known: bool = False
    dialog: bool = False
    modal: bool = False


class WaylandWindows:
    def __init__(
        self,
        shell: Shell,
        relayed: RelayedWindows,
        matcher: WaylandMatcher,
        menus: Menus,
        xwayland: XWayland,
        app_calls: AppCalls,
    ) -> None:
        self.activate, self.place, self.arrange = relayed.activate, relayed.place, relayed.arrange
        self.displays, self.spaces = shell.displays, shell.spaces
        self.relayed = relayed
        self._shell = shell
        self._matcher = matcher
        self._menus = menus
        self._xwayland = xwayland
        self._app_calls = app_calls
        self._facts: dict[str, _Facts] = {}
        # The latest list, and when a window last came or went.
        self.latest: list[Window] = []
        self.last_mapping = 0.0

    async def windows(self) -> list[Window]:
        shell = self._shell
        listed = await self.relayed.windows()
        self._xwayland.pair({window.id: number for window in listed if (number := shell.x11_id(window))})
        if isinstance(shell, AppsOwnWindows):
            for window, peer, path in shell.elements():
                self._matcher.assign(window, peer, path)
        # A compositor that knows which windows are dialogs does not know that of those which are held back.
        unknown = [each for each in listed if not shell.lists_popups or self.relayed.is_unseen(each)]
        if getattr(shell, "misses_modality", False):
            unknown += [each for each in listed if each.kind is WindowKind.DIALOG and not each.modal]
        self._track([each for each in unknown if each.kind is not WindowKind.POPUP])
        listed = [await self._with_kind(window, listed) for window in listed]
        if not shell.lists_popups:
            fronts = {window.pid: window for window in [*reversed(listed), *(each for each in listed if each.focused)]}
            menus = [
                popup
                for window in fronts.values()
                if not self.relayed.twin(window)
                for popup in await self._popups(window)
            ]
            listed = [*menus, *self._xwayland.popups(), *listed]
        if {window.id for window in listed} != {window.id for window in self.latest}:
            self.last_mapping = time.monotonic()
        self.latest = listed
        return listed

    def _track(self, listed: list[Window]) -> None:
        facts: dict[str, _Facts] = {}
        for window in reversed(listed):
            older = [each for each in listed if each.pid == window.pid and each.id in {*self._facts, *facts}]
            facts[window.id] = self._facts.get(window.id) or _Facts(time.monotonic(), older[0].id if older else None)
        self._facts = facts

    async def _with_kind(self, window: Window, listed: list[Window]) -> Window:
        if not (facts := self._facts.get(window.id)):
            return window
        if twin := self._xwayland.twin(window):
            owners = (each.id for each in listed if (other := self._xwayland.twin(each)) and other.id == twin.owner)
            return replace(window, kind=twin.kind, modal=twin.modal, owner=next(owners, None))
        now = time.monotonic()
        young = now - facts.since < _NEW_SECONDS and now - facts.tried > _RETRY_INTERVAL
        if not facts.known and (young or self._matcher.known_peer(window)):

            async def read_kind() -> None:
                match = await self._matcher.match(window)
                kind, facts.modal, _ = await window_kind(match.peer, match.path)
                facts.known, facts.dialog = True, kind is WindowKind.DIALOG

            await self._app_calls.call(window.pid, read_kind)
            facts.tried = time.monotonic()
        if not facts.dialog:
            return window
        owner = window.owner or (facts.opener if facts.opener in self._facts else None)
        return replace(window, kind=WindowKind.DIALOG, modal=facts.modal, owner=owner)

    def is_of_x(self, pid: int) -> bool:
        return any(each.pid == pid and self._xwayland.twin(each) for each in self.latest)

    async def reported_menus(self, window: Window) -> list[ReportedMenu]:
        """The open menus of a window's app, taken for that window's."""
        peer = self._matcher.known_peer(window)
        menus = await self._menus.of(peer) if peer and not self._xwayland.twin(window) else []
        match = await self._app_calls.call(window.pid, lambda: self._matcher.match(window)) if menus else None
        return [
            ReportedMenu(peer.name + menu.path, (match and match.plane.rect(menu.box)) or window.bounds)
            for menu in menus
            if peer
        ]

    async def _popups(self, window: Window) -> list[Window]:
        popups = []
        for menu in await self.reported_menus(window):
            placed = window.placed and await self._is_placed(self._matcher.known_peer(window), menu.bounds)
            popups.append(
                replace(
                    window,
                    id=f"w-{zlib.crc32(menu.element.encode())}",
                    title="",
                    bounds=menu.bounds if placed else window.bounds,
                    kind=WindowKind.POPUP,
                    owner=window.id,
                    focused=False,
                    modal=False,
                    placed=placed,
                    outlines=(),
                )
            )
        return popups

    async def _is_placed(self, peer: Peer | None, bounds: Rect) -> bool:
        """A compositor moves a menu from where its app wanted it only to fit on a monitor."""
        knows = peer and peer.toolkit.knows_menu_position
        return bool(knows and any(each.bounds.overlap(bounds) == bounds for each in await self.displays()))

    async def shown(self) -> list[Window]:
        """Those that are on the screen, front first."""
        space = next((each.index for each in await self.spaces() if each.current), None)
        windows = [each for each in await self.windows() if not self.relayed.is_unseen(each)]
        return [each for each in windows if not each.minimized and each.space in (None, space)]


def outline(window: Window) -> Rect:
    """What a window hides: itself, and the title bar that the compositor draws for it."""
    return window.outlines[-1] if len(window.outlines) > 1 else window.bounds
