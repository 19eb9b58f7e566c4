"""What changed between two snapshots of one window."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import TypeVar

from deskhand.model.churn import Side, sum_up
from deskhand.model.node import Key, Node
from deskhand.model.order import moves
from deskhand.model.render import MAX_CHARACTERS, Line
from deskhand.model.roles import CONTROLS, Role, State
from deskhand.model.text import count, quote, shorten

T = TypeVar("T")
_TEXT = attrgetter("text")
# What is gone can no longer be acted on, so a few lines of it are enough.
_MAX_REMOVED = 8
_FOCUSED = frozenset({State.FOCUSED})
_COUNT = re.compile(r"\.\.\. [0-9]+ more")
_FOCUS = re.compile(r" \(focused\)$|(?<=\()focused, (?=[a-z, ]+\)$)")


def diff(before: Sequence[Line], after: Sequence[Line], *, keep_scrolled: bool = False) -> list[str]:
    """Lines that begin with `+` (new), `~` (changed) or `-` (gone).

    With `keep_scrolled`, the rows that have come into view are listed, however many they are.
    """
    if before == after:
        return []
    gone, new = unmatched(before, after, _TEXT), unmatched(after, before, _TEXT)
    # An app may recreate an element that looks the same. That is no change.
    old_looks, new_looks = ({_appearance(line.node) for line in lines if line.node} for lines in (gone, new))
    twins = old_looks & new_looks - {None}
    gone, new = (
        [line for line in lines if not line.node or _appearance(line.node) not in twins] for lines in (gone, new)
    )
    churn = sum_up(Side(before, gone), Side(after, new), keep_scrolled=keep_scrolled)
    earlier: dict[Key, Line] = {}
    for line in gone:
        if line.node:
            earlier[line.node.key if _identity(line.node) in earlier else _identity(line.node)] = line
    changes: list[str] = []
    added: list[int] = []
    for line in new:
        old = earlier.pop(_identity(line.node), None) if line.node else None
        if not line.node and _COUNT.match(line.text):
            continue
        if old is None:
            while added and added[-1] >= line.depth:
                added.pop()
            changes.append(f"+ {'  ' * len(added)}{line.text}")
            added.append(line.depth)
        elif _FOCUS.sub("", old.text) != line.text:  # where the focus went is said once, where it arrived
            reworded = old.node and line.node and old.node.role is Role.TEXT and old.node.name != line.node.name
            was = f" (was {quote(shorten(old.node.name, 80))})" if old.node and reworded else ""
            changes.append(f"~ {line.text}{was}")
    removed = _outermost(list(earlier.values()))
    changes += [
        f"- {shorten(line.text, 200) if line.node and line.node.role is Role.ROW else _brief(line)}"
        for line in removed[:_MAX_REMOVED]
    ]
    if len(removed) > _MAX_REMOVED:
        changes.append(f"- ... and {len(removed) - _MAX_REMOVED} more")
    return changes + churn + moves(before, after)


def clip(changes: list[str]) -> list[str]:
    room = MAX_CHARACTERS - 100
    for index, change in enumerate(changes):
        room -= len(change) + 1
        if room < 0:
            return [*changes[:index], f"~ ... {count(len(changes) - index, 'more change')}: snapshot"]
    return changes


def _brief(line: Line) -> str:
    """A line without its value, which may be long."""
    return line.text.split(' value="')[0] if line.node and line.node.value and '"' not in line.node.name else line.text


def _identity(node: Node) -> Key:
    if node.role is Role.WINDOW:
        return "", node.role, ""
    # These print no ref, so they can stay the same line while their words change. A row's id may be only its position.
    if node.role is Role.ROW:
        return "", node.role, next(iter(node.words()), node.id)
    return (node.id, node.role, "") if node.role is Role.TEXT else node.key


def _appearance(node: Node) -> tuple[object, ...] | None:
    """Everything by which a person tells one control from another."""
    plain = node.role in CONTROLS and node.bounds and not node.context and not node.children
    return (node.role, node.name or node.hint, node.value, node.states, node.bounds) if plain else None


def unmatched(items: Sequence[T], others: Sequence[T], key: Callable[[T], Hashable]) -> list[T]:
    """The items left over when each is paired with one of the others."""
    spare, found = Counter(map(key, others)), []
    for item in items:
        spare[name := key(item)] -= 1
        if spare[name] < 0:
            found.append(item)
    return found


def _outermost(lines: list[Line]) -> list[Line]:
    inside: set[str] = set()
    outermost = []
    for line in lines:
        if line.node and line.node.id not in inside:
            outermost.append(line)
            inside.update(node.id for node in line.node.walk())
    return outermost


def differing(tree: Node, other: Node | None) -> Iterator[Node]:
    """A tree's nodes, less the parts that are just the same in the other."""
    if other is None:
        yield from tree.walk()
    elif tree != other:
        yield tree
        others = {child.id: child for child in other.children}
        for child in tree.children:
            if child is not (twin := others.get(child.id)):
                yield from differing(child, twin)


def changed_ids(before: Node, after: Node) -> set[str]:
    """The elements that came, went or changed. Focus moves on any click, and so proves nothing."""
    old, new = ([(node, _appearance(node)) for node in differing(*pair)] for pair in ((before, after), (after, before)))
    twins = {looks for _, looks in old} & {looks for _, looks in new} - {None}

    def facts(nodes: list[tuple[Node, tuple[object, ...] | None]]) -> set[tuple[object, ...]]:
        return {
            (n.id, n.name or n.hint, n.value, n.states - _FOCUSED, n.grid, n.cut)
            for n, looks in nodes
            if looks not in twins
        }

    return {str(fact[0]) for fact in facts(old) ^ facts(new)}
