"""Where to let go of something so that it lands before, after or on an element."""

from enum import StrEnum, auto
from typing import NamedTuple

from deskhand.model.geometry import Point, Rect
from deskhand.model.node import Node
from deskhand.model.roles import COLLECTIONS, ITEMS, Role, State

# A row's edge is its outer 2 to 12 pixels in one toolkit, a quarter in another, and in most pages a half.
_MAX_INSET = 8


class Drop(StrEnum):
    ON = auto()
    BEFORE = auto()
    AFTER = auto()


class Slot(NamedTuple):
    """An item among its like: a row, a card, a tab or an icon."""

    items: tuple[Node, ...]
    at: int

    @property
    def item(self) -> Node:
        return self.items[self.at]

    @property
    def direction(self) -> Point:
        """The way in which the items follow each other, as a step of one pixel."""
        for first in (self.at, self.at - 1):
            boxes = [each.bounds for each in self.items[max(first, 0) : first + 2] if each.bounds]
            if len(boxes) == 2 and _side_by_side(*boxes):
                return Point(1 if boxes[1].x > boxes[0].x else -1, 0)
        return Point(0, 1)

    def index_of(self, node: Node) -> int | None:
        return next((at for at, each in enumerate(self.items) if each.path_to(node.id)), None)


def _side_by_side(one: Rect, other: Rect) -> bool:
    return one.y <= other.center.y < one.bottom and not one.x <= other.center.x < one.right


def slot_of(whole: Node, node: Node, dragged: Node | None = None) -> Slot:
    """The item that an element stands for, such as the row or the card round a label."""
    path = whole.path_to(node.id)
    shared = {each.id for each in whole.path_to(dragged.id)} if dragged else set[str]()
    # What holds the dragged element too is the list, or lies round it.
    first = max(1, sum(each.id in shared for each in path))
    if first >= len(path):
        return Slot((node,), 0)
    depths = range(len(path) - 1, first - 1, -1)
    depth = next((at for at in depths if path[at].role in ITEMS or path[at - 1].role in COLLECTIONS), None)
    depth = depth or next((at for at in depths if State.DRAGGABLE in path[at].states), None)
    if depth is None:
        depth = min(at for at in depths if path[at].words() == path[-1].words())
        # Cards lie one above the other. Branches that lie side by side may be the columns of a board.
        boxes = [each.bounds for each in path[first - 1].children if each.bounds and each.id in shared]
        if boxes and (box := path[first].bounds) and not _side_by_side(boxes[0], box):
            depth = first
    items = tuple(each for each in path[depth - 1].children if each.role is path[depth].role)
    return Slot(items, [each.id for each in items].index(path[depth].id))


def nearer_side(slot: Slot, drop: Drop, source: int) -> tuple[Slot, Drop]:
    """The same gap, named by the item that the dragged one passes last on its way there.

    Many sortable lists move an item past whichever one it touches, at whatever edge.
    """
    if slot.item.role is not Role.TREEITEM:
        if drop is Drop.BEFORE and source < slot.at - 1 and slot.items[slot.at - 1].bounds:
            return slot._replace(at=slot.at - 1), Drop.AFTER
        if drop is Drop.AFTER and source > slot.at + 1 and slot.items[slot.at + 1].bounds:
            return slot._replace(at=slot.at + 1), Drop.BEFORE
    return slot, drop


def edge(slot: Slot, drop: Drop, point: Point) -> Point:
    """From a point on the item, go to just inside its leading or trailing edge."""
    box, (across, down) = slot.item.bounds, slot.direction
    if not box:
        return point
    inset = max(1, min(_MAX_INSET, (box.width if across else box.height) // 8))
    is_far = (drop is Drop.AFTER) == (across + down > 0)
    if across:
        return Point(box.right - 1 - inset if is_far else box.x + inset, box.center.y)
    return Point(point.x, box.bottom - 1 - inset if is_far else box.y + inset)


def past_middle(slot: Slot, point: Point, source: int | None) -> Point:
    """A point that is still on the item, and at which a sortable list gives the dragged one its place.

    Such a list compares the pointer with the item's middle, and may do nothing at the middle itself.
    """
    box, (across, down) = slot.item.bounds, slot.direction
    if not box:
        return point
    sign = 1 if source is not None and source < slot.at else -1
    step = sign * max(2, min(_MAX_INSET, (box.width if across else box.height) // 8))
    return Point(box.center.x + across * step, point.y) if across else Point(point.x, box.center.y + down * step)
