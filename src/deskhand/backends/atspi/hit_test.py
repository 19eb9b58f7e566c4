"""Asking an app what lies at a point. Where its answer cannot be trusted, nothing is said to be in the way."""

import contextlib
from collections.abc import Sequence

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import ACCESSIBLE
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.protocols import Undelivered
from deskhand.model import Node, Point, Window
from deskhand.model.node import MAX_DEPTH


class AtspiHitTest:
    def __init__(self, bus: Bus, matcher: Matcher) -> None:
        self._bus = bus
        self._matcher = matcher

    async def cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        with contextlib.suppress(Undelivered):
            return await self._cover(window, path, point)
        return None

    async def _cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        peer = self._bus.peer(path[-1])
        toolkit = peer.toolkit
        if not (start := toolkit.hit_test_root(path)):
            return None
        root, target = await self._bus.element(start), await self._bus.element(path[-1])
        plane = (await self._matcher.match(window)).plane
        plane = plane._replace(scale=1) if toolkit.unscaled_pages else plane
        # If the target is not there in the app's own coordinates, the point would mean another place to it.
        box = plane.rect(await peer.one(plane.extents(target.path)))
        if not box or not box.holds(point):
            return None
        await toolkit.prepare_hit_test(peer, plane.at(root.path, point))
        if not (hit := await _deepest(root, plane, point)) or await _is_part_of(hit, target):
            return None
        kind, name, extents = await peer.many([calls.role(hit.path), calls.name(hit.path), plane.extents(hit.path)])
        found = Node(peer.name + hit.path, codes.role(kind), name or "", bounds=plane.rect(extents))
        return found if kind is not None and toolkit.is_cover(found, path) else None


async def _deepest(root: Element, plane: Plane, point: Point) -> Element | None:
    found: str | None = None
    for _ in range(MAX_DEPTH):
        below = calls.path_of(await root.peer.one(plane.at(found or root.path, point)))
        if not below or below == found:
            break
        found = below
    return Element(root.peer, found) if found else None


async def _is_part_of(hit: Element, target: Element) -> bool:
    """A click on an element's label counts as one on the element."""
    if hit == target:
        return True
    own = target.path, codes.related(await target.call(ACCESSIBLE, "GetRelationSet"), codes.LABELLED_BY)
    at: Element | None = hit
    for _ in range(MAX_DEPTH):
        if not at or at.path in own:
            break
        at = await at.parent()
    return bool(at)
