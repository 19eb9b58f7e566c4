"""Asking an app what lies at a point. Where its answer cannot be trusted, nothing is said to be in the way."""

import contextlib
import functools
import itertools
from collections.abc import Sequence

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import ACCESSIBLE
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.protocols import Undelivered
from deskhand.model import Node, Point, Rect, Role, State, Window
from deskhand.model.node import MAX_DEPTH
from deskhand.model.roles import CONTROLS, FIELDS

_PLAIN_CONTAINERS = (Role.GROUP, Role.WINDOW, Role.DIALOG)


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
        if toolkit.stacks_in_order:
            return await self._later_sibling(path, point)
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
        found = await _as_read(hit, path) or found
        return found if kind is not None and toolkit.is_cover(found, path) else None

    async def _later_sibling(self, path: Sequence[Node], point: Point) -> Node | None:
        """The tree does not say which widgets let clicks through, so only a plain case counts as a cover."""
        target = path[-1]
        if (target.role not in CONTROLS and target.role not in FIELDS) or State.MULTILINE in target.states:
            return None
        for parent, own in itertools.pairwise(path):
            for other in parent.children if parent.role in _PLAIN_CONTAINERS else ():
                if other is not own and (cover := _solid_at(other, point)) and await self._is_above(parent, other, own):
                    return cover
        return None

    async def _is_above(self, parent: Node, upper: Node, lower: Node) -> bool:
        """A node's children have been sorted for reading, so ask for the app's own order."""
        holder, high, low = [await self._bus.element(node) for node in (parent, upper, lower)]
        order = await holder.children()
        # Windows inside a window are listed as they were opened.
        if high not in order or low not in order or codes.role(await high.kind()) in (Role.WINDOW, Role.DIALOG):
            return False
        return order.index(high) > order.index(low)


def _solid_at(node: Node, point: Point) -> Node | None:
    """A control or a text at the point, or a layer with a message in its middle.

    A layer whose words are at its edge may be a clear one that only holds a notice.
    """
    if not node.bounds or not node.bounds.holds(point):
        return None
    parts = [(each, each.bounds) for each in node.walk() if each.bounds and _is_solid(each)]
    if hit := next((each for each, box in parts if box.holds(point)), None):
        return hit
    message = functools.reduce(Rect.union, [box for _, box in parts]) if parts else None
    return node if message and message.holds(node.bounds.center) else None


def _is_solid(node: Node) -> bool:
    return node.role in CONTROLS or node.role in FIELDS or (node.role is Role.TEXT and bool(node.name.strip()))


async def _deepest(root: Element, plane: Plane, point: Point) -> Element | None:
    found: str | None = None
    for _ in range(MAX_DEPTH):
        below = calls.path_of(await root.peer.one(plane.at(found or root.path, point)))
        if not below or below == found:
            break
        found = below
    return Element(root.peer, found) if found else None


async def _as_read(hit: Element, path: Sequence[Node]) -> Node | None:
    """The node of the tree that is or holds the hit, unless that holds the target too."""
    nodes = {node.id: node for node in path[0].walk()}
    at: Element | None = hit
    for _ in range(MAX_DEPTH):
        if not at:
            break
        if node := nodes.get(at.peer.name + at.path):
            return None if any(each is node for each in path) else node
        at = await at.parent()
    return None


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
