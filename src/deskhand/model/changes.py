"""What differs between two reads of a window, and in which parts of it."""

from typing import NamedTuple

from deskhand.model.diff import changed_ids, differing
from deskhand.model.node import Node
from deskhand.model.roles import COLLECTIONS, Role

_CHILDREN = " children"


class Change(NamedTuple):
    # One is None for an element that came or went. Both are a container whose children have a new order.
    was: Node | None
    now: Node | None
    # The parts of the window that it counts for: the element or its container's children, and the list round it.
    parts: frozenset[str]


def element_of(part: str) -> str:
    return part.removesuffix(_CHILDREN)


def parts_at(whole: Node, element: str) -> frozenset[str]:
    """The parts that an event from an element may be about."""
    path = whole.path_to(element)
    lists = {node.id for node in path if node.role in COLLECTIONS}
    # A run of text sends no events. The element round it does.
    runs = {child.id for node in path[-1:] for child in node.children if _is_run_of(element, child)}
    return frozenset({element, element + _CHILDREN, *lists, *runs})


def find_changes(before: Node, after: Node, whole_before: Node, whole_after: Node) -> list[Change]:
    """The pruned trees say what changed. The whole ones still have the containers that tell a log from the rest."""
    if before == after:
        return []
    old, new = ({node.id: node for node in differing(*pair)} for pair in ((before, after), (after, before)))
    old_parents, new_parents = _parents(before, whole_before), _parents(after, whole_after)
    changes = []
    for name in changed_ids(before, after):
        was, now = old.get(name), new.get(name)
        around = _ancestors(name, new_parents if now else old_parents)
        if was and now:
            # A run of text is replaced when it changes, so the next read may as well catch it gone.
            holders = {each.id + _CHILDREN for each in around[:1] if now.role is Role.TEXT and _is_run_of(each.id, now)}
            changes.append(Change(was, now, _parts(name, [now, *around]) | holders))
        elif (node := was or now) and node.role is not Role.SCROLLAREA:  # it shows once its content overflows
            lasting = [each for each in around if each.id in old_parents and each.id in new_parents] or [after]
            changes.append(Change(was, now, _parts(lasting[0].id + _CHILDREN, lasting)))
    for name, now in new.items():
        if now.children and (was := old.get(name)) and (moved := _first_moved(was, now)):
            around = _ancestors(moved, new_parents)
            changes.append(Change(was, now, _parts(around[0].id + _CHILDREN, around)))
    return changes


def _is_run_of(element: str, node: Node) -> bool:
    return node.id.startswith(f"{element}~")


def _parents(pruned: Node, whole: Node) -> dict[str, Node]:
    return {child.id: node for tree in (pruned, whole) for node in tree.walk() for child in node.children}


def _ancestors(name: str, parents: dict[str, Node]) -> list[Node]:
    """Innermost first."""
    found: dict[str, Node] = {}
    while (parent := parents.get(name)) and parent.id not in found:
        found[name := parent.id] = parent
    return list(found.values())


def _parts(own: str, around: list[Node]) -> frozenset[str]:
    # A list reuses its rows, so it moves as a whole.
    return frozenset({own, *(node.id for node in around if node.role in COLLECTIONS)})


def _first_moved(was: Node, now: Node) -> str | None:
    old, new = ([child.id for child in node.children] for node in (was, now))
    lasting = set(old) & set(new) if old != new else set()
    pairs = zip((name for name in old if name in lasting), (name for name in new if name in lasting), strict=False)
    return next((second for first, second in pairs if first != second), None)
