"""Which parts of a window its tree accounts for."""

import difflib
import heapq
from collections.abc import Iterator, Sequence

from deskhand.model.geometry import Rect
from deskhand.model.node import Node
from deskhand.model.phrases import squeezed
from deskhand.model.roles import COLLECTIONS, ITEMS, Role, State

# Their rectangles say where other elements may lie, and nothing of what shows there.
_CONTAINERS = COLLECTIONS | {
    *(Role.WINDOW, Role.DIALOG, Role.GROUP, Role.SCROLLAREA, Role.DOCUMENT),
    *(Role.TABLIST, Role.TOOLBAR, Role.ALERT),
}
_SELF_CONTAINED = frozenset({State.OPAQUE, State.VIRTUAL, State.EDITABLE})
# A narrower strip is a margin, however long.
_MIN_SIDE = 60
_MAX_AREAS = 3
_SAME_TEXT = 0.8


def covering(node: Node, in_document: bool = False) -> Iterator[Node]:
    """The elements that stand for all that shows in their rectangles."""
    # A document's named parts with no elements, such as a PDF's pages, give their text to `read`.
    is_part = in_document and node.name and not node.children
    if node.bounds and (node.role not in _CONTAINERS or is_part or node.grid or node.states & _SELF_CONTAINED):
        yield node
    # What a tab or a link holds may lie outside it.
    if not node.grid and node.role not in ITEMS:
        for child in node.children:
            yield from covering(child, in_document or node.role is Role.DOCUMENT)


def uncovered(window: Rect, boxes: Sequence[Rect], least: float) -> list[Rect]:
    """The largest rectangles of at least that area that touch no box, nor each other."""
    found: list[Rect] = []
    waiting, seen = [(0, window, list(boxes))], {window}
    while waiting and len(found) < _MAX_AREAS:
        _, area, candidates = heapq.heappop(waiting)
        left, top, right, bottom = area.corners
        inside = [
            box
            for box in (*candidates, *found)
            if box[0] < right and box[1] < bottom and box[0] + box[2] > left and box[1] + box[3] > top
        ]
        if not inside:
            found.append(area)
            continue
        # An empty rectangle lies wholly to one side of any box. One near the middle leaves the least to search.
        x, y = area.center
        box = min(inside, key=lambda box: abs(box[0] + box[2] / 2 - x) + abs(box[1] + box[3] / 2 - y))
        for part in (
            Rect(left, top, box.x - left, area.height),
            Rect(box.right, top, right - box.right, area.height),
            Rect(left, top, area.width, box.y - top),
            Rect(left, box.bottom, area.width, bottom - box.bottom),
        ):
            if min(part.width, part.height) >= _MIN_SIDE and part.width * part.height >= least and part not in seen:
                seen.add(part)
                heapq.heappush(waiting, (-part.width * part.height, part, inside))
    return found


def without_named(texts: Sequence[Node], tree: Node) -> list[Node]:
    """The texts read from pixels that the tree does not give at the same place."""
    nodes = [node for node in covering(tree) if _speaks(node)]
    nodes = [part for node in nodes for part in (node.walk() if node.grid or node.role in ITEMS else [node])]

    def is_named(text: Node) -> bool:
        there = [node for node in nodes if node.bounds and text.bounds and node.bounds.overlap(text.bounds)]
        # Only a part of a long value is at hand.
        if any(node.cut for node in there):
            return True
        read, words = (
            squeezed(text.name),
            [squeezed(word) for node in there for word in (node.name, node.value) if word],
        )
        # One line of pixels may run across several elements.
        return read in "".join(words) or bool(difflib.get_close_matches(read, [*words, "".join(words)], 1, _SAME_TEXT))

    return [text for text in texts if not is_named(text)]


def _speaks(node: Node) -> bool:
    return node.role is not Role.CANVAS and not node.states & {State.RECOGNIZED, State.OPAQUE}


def with_node(tree: Node, node: Node) -> Node:
    """A tree with one more node, in the innermost container that lies round it."""
    for index, child in reversed(list(enumerate(tree.children))):
        if _holds(child, node):
            return tree._replace(children=(*tree.children[:index], with_node(child, node), *tree.children[index + 1 :]))
    return tree._replace(children=(*tree.children, node))


def _holds(container: Node, node: Node) -> bool:
    if container.role is Role.TAB:
        return any(_holds(child, node) for child in container.children)
    is_open = container.role in _CONTAINERS and not container.grid
    return bool(is_open and container.bounds and node.bounds and container.bounds.holds(node.bounds.center))
