"""Which app and which top-level element belong to a window, and how its coordinates lie on the screen."""

import asyncio
import contextlib
import itertools
from typing import NamedTuple

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.codes import NULL, ROOT, SHOWING, VISIBLE, bits
from deskhand.backends.atspi.items import Plane
from deskhand.backends.protocols import NoTree, Windows
from deskhand.model import DeskhandError, Rect, Window, WindowKind

# For apps that are only asked whether a window is theirs.
_PROBE_TIMEOUT = 0.4


class Top(NamedTuple):
    path: str
    name: str
    extents: Rect


class Match(NamedTuple):
    peer: Peer
    path: str
    plane: Plane


async def top_paths(peer: Peer) -> list[str]:
    """An app's top-level elements, oldest first."""
    return [path for _, path in await peer.one(calls.children(ROOT)) or () if path != NULL]


async def _measured(peer: Peer, paths: list[str]) -> list[str]:
    """For each top-level element, the one whose rectangle says where the window is."""
    if not peer.toolkit.placed_by_content:
        return paths
    first = await peer.many([calls.child(path, 0) for path in paths])
    return [calls.path_of(child) or path for path, child in zip(paths, first, strict=True)]


async def tops(peer: Peer, paths: list[str]) -> list[Top]:
    plane = Plane(peer.toolkit.coordinates)
    pairs = zip(paths, await _measured(peer, paths), strict=True)
    batch = [call for path, box in pairs for call in (calls.name(path), plane.extents(box), calls.state(path))]
    replies = await peer.many(batch)
    return [
        Top(path, name or "", Rect(*(extents or (0, 0, 0, 0))))
        for path, name, extents, state in zip(paths, replies[::3], replies[1::3], replies[2::3], strict=True)
        if bits(state) & (SHOWING | VISIBLE) or name
    ]


def fit(top: Top, window: Window, system: int) -> tuple[float, Plane]:
    """How far an element is from lying on a window, and the plane in which it would."""
    box = top.extents
    if box.width < 1 or box.height < 1:
        return 10_000, Plane(system)
    if system:
        # In window coordinates there is the size inside the window's border, and no position.
        scale = max(1, round(window.bounds.width / box.width))
        across, down = window.bounds.width - box.width * scale, window.bounds.height - box.height * scale
        x, y = window.bounds.x + across // 2 - box.x * scale, window.bounds.y + down // 2 - box.y * scale
        return abs(across) + abs(down), Plane(system, x, y, scale)
    fits = []
    for outline in (window.bounds, *window.outlines):
        ratio = outline.width / box.width
        # A scale is set in steps of 5%, or else follows from the screen's dots per inch, such as 100 for the usual 96.
        by_dots = [round(ratio * 96) / 96] if ratio > 1.015 else []
        for factor in (round(ratio * 20) / 20 if ratio > 1.08 else 1, *by_dots):
            x_off, y_off = outline.x - box.x * factor, outline.y - box.y * factor
            size = abs(outline.width - box.width * factor) + abs(outline.height - box.height * factor)
            if factor not in by_dots or size <= 2 * factor or factor * 20 % 1 == 0:
                fits.append((size + min(200, abs(x_off) + abs(y_off)) / 4, size, Plane(system, x_off, y_off, factor)))
    distance, size, plane = min(fits)
    # In the middle of a resize no outline fits, and the app's own idea of the screen is the best there is.
    return distance, plane if size <= 4 * plane.scale else Plane(system)


class Matcher:
    def __init__(self, bus: Bus, windows: Windows) -> None:
        self._bus = bus
        self._windows = windows
        self._matched: dict[str, tuple[Peer, str]] = {}

    def distance(self, top: Top, window: Window, system: int) -> float:
        return fit(top, window, system)[0]

    def _cost(self, top: Top, window: Window, system: int) -> float:
        # An app may add to the name, and a dialog with no title is named after its kind.
        named = 0 if top.name == window.title else 20 if top.name.startswith(window.title) else 100
        return named + min(self.distance(top, window, system), 150)

    def known_peer(self, window: Window) -> Peer | None:
        found = self._matched.get(window.id)
        return found[0] if found else None

    async def match(self, window: Window) -> Match:
        """For a window that was matched before, all its app's events so far have arrived when this returns."""
        if known := self._matched.get(window.id):
            peer, path = known
            (measured,) = await _measured(peer, [path])
            if extents := await peer.after_events(Plane(peer.toolkit.coordinates).extents(measured)):
                return Match(peer, path, fit(Top(path, "", Rect(*extents)), window, peer.toolkit.coordinates)[1])
        everyone = [other for other in await self._windows.windows() if other.kind is not WindowKind.POPUP]
        present = {other.id for other in everyone} - {window.id}
        self._matched = {name: found for name, found in self._matched.items() if name in present}
        peers = await self._bus.peers()
        own = [peer for peer in peers if peer.pid == window.pid]
        for peer in own:
            await peer.identify(self._bus.detector)
        # A sandboxed app reaches the bus through a proxy, whose pid has no window.
        with_windows = {other.pid for other in everyone}
        others = [] if own else [peer for peer in peers if peer.pid not in with_windows]
        candidates = own or itertools.compress(others, await asyncio.gather(*map(self._responds, others)))
        family = [other for other in everyone if other.pid == window.pid]
        for peer in candidates:
            if found := self._assign(peer, await tops(peer, await top_paths(peer)), family, window, strict=not own):
                return found
        if not own:
            await self._bus.raise_if_hung(window.pid)
        raise NoTree(self._bus.detector.by_libraries(window.pid).why_no_tree(window))

    def _assign(
        self, peer: Peer, elements: list[Top], family: list[Window], wanted: Window, *, strict: bool
    ) -> Match | None:
        """Pair all of an app's windows at once, the best fits first, so that no two get one element."""
        system = peer.toolkit.coordinates
        taken = {path for other, path in self._matched.values() if other is peer}
        # Windows that cannot be told apart are paired in the order of creation.
        pairs = sorted(
            (self._cost(top, window, system), len(window.id), window.id, index)
            for window in family
            for index, top in enumerate(elements)
        )
        paired = set(self._matched)
        for cost, _, name, index in pairs:
            top = elements[index]
            if name not in paired and top.path not in taken and cost < (30 if strict else 200):
                if name == wanted.id:
                    self._matched[name] = peer, top.path
                    return Match(peer, top.path, fit(top, wanted, system)[1])
                paired.add(name)
                taken.add(top.path)
        return None

    async def _responds(self, peer: Peer) -> bool:
        with contextlib.suppress(DeskhandError):
            await peer.many([calls.count(ROOT)], _PROBE_TIMEOUT)
            await peer.identify(self._bus.detector)
            return True
        return False
