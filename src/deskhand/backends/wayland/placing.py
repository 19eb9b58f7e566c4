"""Where an app's coordinates lie on the screen. A Wayland app counts from its own corner, often with its shadow."""

import functools

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.matching import Match, Matcher, Top
from deskhand.backends.protocols import Windows
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.model import Point, Rect, Window

_WIDEST_SHADOWS = 200
# How deep, and among how many elements of a level, the window's own outline is looked for.
_LEVELS, _MAX_ELEMENTS = 4, 24


class WaylandMatcher(Matcher):
    def __init__(self, bus: Bus, windows: Windows, xwayland: XWayland) -> None:
        super().__init__(bus, windows)
        self._xwayland = xwayland

    def assign(self, window: Window, peer: Peer, path: str) -> None:
        self._matched[window.id] = peer, path

    def distance(self, top: Top, window: Window, system: int) -> float:
        if self._xwayland.twin(window):
            return super().distance(top, window, system)
        return (abs(top.extents.width - window.bounds.width) + abs(top.extents.height - window.bounds.height)) / 8

    async def match(self, window: Window) -> Match:
        found = await super().match(window)
        if self._xwayland.twin(window):
            return found
        box = await Element(found.peer, found.path).box() or window.bounds
        scale = _own_scale(box, window.bounds)
        corner = await _corner(found, box, window) if scale == 1 else Point(box.x, box.y)
        x, y = window.bounds.x - corner.x * scale, window.bounds.y - corner.y * scale
        return found._replace(plane=Plane(found.plane.system, x, y, scale))


def _own_scale(box: Rect, bounds: Rect) -> float:
    """An app that scales itself is smaller by one factor both ways. In the middle of a resize it is not."""
    factor = round(bounds.width / max(1, box.width) * 20) / 20
    alike = max(abs(box.width * factor - bounds.width), abs(box.height * factor - bounds.height)) <= 2 * factor
    return factor if factor > 1.2 and alike else 1


async def _corner(match: Match, box: Rect, window: Window) -> Point:
    """The top left of the window's bounds, as the app counts."""
    bounds = window.bounds
    if corner := match.peer.toolkit.window_corner(box, bounds):
        return corner
    across, down = box.width - bounds.width, box.height - bounds.height
    if min(across, down) <= 0 or max(across, down) > _WIDEST_SHADOWS:
        return Point(box.x, box.y)  # a window that is too large for its tile is cut at the right and the bottom
    surface = window.outlines[0] if window.outlines else bounds
    if surface[2:] == box[2:]:
        return Point(box.x + bounds.x - surface.x, box.y + bounds.y - surface.y)
    return await _inside_shadow(match, box, bounds)


async def _inside_shadow(match: Match, box: Rect, bounds: Rect) -> Point:
    """Some element, or some level of them together, fills the window less its shadow."""
    peer, raw, paths = match.peer, Plane(match.peer.toolkit.coordinates), [match.path]
    first: Rect | None = None
    for _ in range(_LEVELS):
        listed = await peer.many([calls.children(path) for path in paths])
        paths = [path for children in listed for _, path in children or ()][:_MAX_ELEMENTS]
        boxes = [each for each in map(raw.rect, await peer.many(list(map(raw.extents, paths)))) if each and each.width]
        if not boxes:
            break
        together = functools.reduce(Rect.union, boxes)
        first = first or together
        if found := next((each for each in (together, *boxes) if each[2:] == bounds[2:]), None):
            return Point(found.x, found.y)
    # A dialog keeps a margin round its parts. Shadows are even at the sides, and 3 points lower than the window.
    across, down = box.width - bounds.width, box.height - bounds.height
    if first and first.x == box.x and peer.toolkit.shadowless_dialogs:
        return Point(box.x, box.y)
    return Point(box.x + across // 2, box.y + max(0, down // 2 - 3))
