"""Toolkits list children as they were added, or backwards. A person reads them in rows.

A field goes by the label before it, so a wrong order gives it its neighbour's name.
"""

import itertools

from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.items import Item
from deskhand.model import Node, Rect, Role, State


def in_reading_order(parent: Item, children: list[Node]) -> list[Node]:
    away = {node.id for node in children if State.OFFSCREEN in node.states}
    if not away:
        placed = _in_rows([(node.bounds, node) for node in children if node.bounds])
        return placed + [node for node in children if not node.bounds]
    boxes = {item.built.id: item.box for item in parent.children if item.built and item.box}
    placed = _in_rows([(boxes[node.id], node) for node in children if node.id in boxes])
    if away <= boxes.keys():
        return placed + [node for node in children if node.id not in boxes]
    # GTK gives no place for what is scrolled away, so those keep their places in the list.
    listed = children[::-1] if _is_backwards(parent, children, placed) else children
    in_view = iter(placed)
    return [next(in_view) if node.id in boxes else node for node in listed]


def _in_rows(placed: list[tuple[Rect, Node]]) -> list[Node]:
    rows: list[tuple[int, list[tuple[Rect, Node]]]] = []
    for box, node in sorted(placed, key=lambda pair: pair[0].y):
        if rows and box.y + min(box.height // 2, 12) < rows[-1][0]:
            rows[-1] = min(rows[-1][0], box.bottom), [*rows[-1][1], (box, node)]
        else:
            rows.append((box.bottom, [(box, node)]))
    return [node for _, row in rows for _, node in sorted(row, key=lambda pair: pair[0].x)]


def _is_backwards(parent: Item, listed: list[Node], placed: list[Node]) -> bool:
    """Those in view tell. With none, a grid does that starts with a control and ends with a label."""
    places = {node.id: place for place, node in enumerate(listed)}
    steps = [places[after.id] - places[before.id] for before, after in itertools.pairwise(placed)]
    if lead := steps.count(-1) - steps.count(1):
        return lead > 0
    return parent.kind == Kind.PANEL and listed[-1].role is Role.TEXT and listed[0].role is not Role.TEXT
