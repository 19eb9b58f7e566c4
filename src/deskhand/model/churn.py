"""Changes that come in crowds and say little: a toolbar's buttons, and rows that scroll. Each kind takes one line."""

from collections.abc import Sequence
from typing import NamedTuple

from deskhand.model.node import Node
from deskhand.model.render import Line
from deskhand.model.roles import Role, State
from deskhand.model.text import bare, count, quote, shorten

# Fewer than these are listed as they are.
_MANY_BUTTONS, _MANY_ROWS = 3, 7
# Of a document's reworded paragraphs.
_SAMPLES = 3
_LONGEST_LIST, _LONGEST_ROW = 100, 40
_BUTTONS = (Role.BUTTON, Role.TOGGLEBUTTON)
_PARAGRAPHS = (Role.TEXT, Role.HEADING)
_IN_USE = frozenset({State.FOCUSED, State.SELECTED})


class Side(NamedTuple):
    """One of two snapshots, and those of its lines that the other lacks."""

    lines: Sequence[Line]
    own: list[Line]

    def within(self, holders: Sequence[Node]) -> list[Line]:
        inside = {node.id for holder in holders for node in holder.walk()}
        return [line for line in self.own if line.node and line.node.id in inside]

    def drop(self, lines: Sequence[Line]) -> None:
        dropped = set(map(id, lines))
        self.own[:] = [line for line in self.own if id(line) not in dropped]


def sum_up(before: Side, after: Side, *, keep_scrolled: bool) -> list[str]:
    """Take the churn out of both sides' own lines, and return the lines that stand for it."""
    if len(before.own) + len(after.own) < _MANY_BUTTONS:
        return []
    earlier = {line.node.id: line.node for line in before.lines if line.node and _scrolls(line.node)}
    summary = []
    for line in after.lines:
        if line.node and _scrolls(line.node) and (was := earlier.get(line.node.id)):
            summary += _scrolled(was, line, before, after, keep_new=keep_scrolled)
            summary += _reworded(line, before, after) if not line.node.grid else []
    return summary + _toolbars(before, after)


def _scrolls(node: Node) -> bool:
    """A table, or a word processor's document. Either has in its tree only the rows that show."""
    return bool(node.grid) or (node.role is Role.DOCUMENT and State.EDITABLE in node.states)


def _scrolled(was: Node, holder: Line, before: Side, after: Side, *, keep_new: bool) -> list[str]:
    now = holder.node
    assert now
    old, new = was.grid, now.grid
    if old and new and not new.sheet and (old.rows != new.rows or old.first == new.first):
        return []  # rows came, went or were sorted
    old_ids, new_ids = ({child.id for child in each.children} for each in (was, now))
    went = before.within([child for child in was.children if child.id not in new_ids and _is_row(was, child)])
    came = after.within([child for child in now.children if child.id not in old_ids and _is_row(now, child)])
    came = [] if keep_new else [line for line in came if line.node and not _is_in_use(line.node)]
    if max(len(went), len(came)) < _MANY_ROWS:
        return []
    before.drop(went)
    after.drop(came)
    ref, noun = holder.text.partition(" ")[0], "row" if now.grid else "line"
    said = [f"{count(len(went), noun)} went"] * bool(went)
    if came:
        first, last = (
            quote(shorten(line.text if now.grid or not line.node else line.node.name, _LONGEST_ROW))
            for line in (came[0], came[-1])
        )
        said.append(f"{len(came)} came, from {first} to {last}: snapshot {ref}")
    return [f"~ in view of {ref}: {', '.join(said)}"]


def _is_row(holder: Node, child: Node) -> bool:
    return bool(holder.grid or child.grid) or child.role in _PARAGRAPHS


def _is_in_use(row: Node) -> bool:
    return any(node.states & _IN_USE for node in row.walk())


def _reworded(holder: Line, before: Side, after: Side) -> list[str]:
    """As after Replace All."""
    assert holder.node
    paragraphs = {node.id for node in holder.node.walk() if node.role in _PARAGRAPHS}
    old = {line.node.id: line for line in before.own if line.node and line.node.id in paragraphs}
    pairs = [(old[line.node.id], line) for line in after.own if line.node and line.node.id in old]
    if len(pairs) < _MANY_ROWS:
        return []
    before.drop([was for was, _ in pairs[_SAMPLES:]])
    after.drop([now for _, now in pairs[_SAMPLES:]])
    return [f"~ {len(pairs) - _SAMPLES} more lines changed: read {holder.text.partition(' ')[0]}"]


def _toolbars(before: Side, after: Side) -> list[str]:
    """Buttons that came, went, or were enabled or disabled. One that was turned on or off keeps its line."""
    old, new = (
        [line for line in side.within(_bars(side)) if line.node and line.node.role in _BUTTONS]
        for side in (before, after)
    )
    unpaired, dropped = list(old), []
    names: dict[str, list[str]] = {"came": [], "enabled": [], "disabled": []}
    for line in new:
        now = line.node
        assert now
        was = next((each for each in unpaired if each.node and _is_same_button(each.node, now)), None)
        if was and was.node:
            unpaired.remove(was)
            if was.node.name != now.name or (was.node.states ^ now.states) - {State.DISABLED}:
                continue
            dropped.append(was)
            if State.DISABLED in was.node.states ^ now.states:
                names["disabled" if State.DISABLED in now.states else "enabled"].append(now.name)
        else:
            names["came"].append(now.name)
        dropped.append(line)
    if len(unpaired) + sum(map(len, names.values())) < _MANY_BUTTONS:
        return []
    for side in (before, after):
        side.drop([*dropped, *unpaired])
        left = side.within(_bars(side))
        side.drop([line for line in left if line.node and line.node.role is Role.TOOLBAR and _is_bare(line, left)])
    said = [f"{len(each)} {what} ({_listed(each)})" for what, each in names.items() if each]
    return [f"~ toolbar buttons: {', '.join(said + [f'{len(unpaired)} went'] * bool(unpaired))}"]


def _bars(side: Side) -> list[Node]:
    """Not those of a page that has come or gone, which are its content."""
    pages = (line.node for line in side.own if line.node and line.node.role is Role.DOCUMENT)
    content = {node.id for page in pages for node in page.walk() if node.role is Role.TOOLBAR}
    bars = (line.node for line in side.lines if line.node and line.node.role is Role.TOOLBAR)
    return [bar for bar in bars if bar.id not in content]


def _is_same_button(was: Node, now: Node) -> bool:
    return was.id == now.id or (was.role, was.name) == (now.role, now.name)


def _is_bare(bar: Line, lines: list[Line]) -> bool:
    assert bar.node
    return not any(line is not bar and line.node and bar.node.path_to(line.node.id) for line in lines)


def _listed(names: list[str]) -> str:
    return shorten(", ".join(bare(name, ",") for name in names if name) or "unnamed", _LONGEST_LIST)
