"""Judging what a hit test has found. A false cover refuses a click that would work, so doubt counts as none."""

from collections.abc import Sequence

from deskhand.model import Node, Point, Role
from deskhand.model.roles import CONTROLS, FIELDS

# A page draws a checkbox with an element that lies on it. A backdrop has no words either, and is far larger.
_BACKDROP_SIZE = 4


def cover_among(hit: Sequence[str], path: Sequence[Node], point: Point) -> Node | None:
    """`hit` has the ids of the element at the point and its ancestors. `path` leads from the window to the target."""
    target, nodes = path[-1], {node.id: node for node in path[0].walk()}
    if {target.label, *(each.id for each in target.walk())}.intersection(hit):
        return None
    around = {each.id for each in path}
    found = [nodes[name] for name in hit if name in nodes and name not in around]
    if not found or not (box := found[0].bounds) or not box.holds(point) or not target.bounds:
        return None
    words = " ".join(filter(None, found[-1].words()))
    if words and words == target.name:
        return None
    is_control = any(each.role in CONTROLS or each.role in FIELDS for each in found)
    # Outside a page, nothing says whether a view lets clicks through.
    if not any(each.role is Role.DOCUMENT for each in path):
        return found[0] if is_control else None
    is_backdrop = box.width * box.height >= _BACKDROP_SIZE * target.bounds.width * target.bounds.height
    return found[0] if is_control or words or is_backdrop else None
