"""Lines that two snapshots share, but in other places: what a sort or a drag leaves."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from deskhand.model.node import Node
from deskhand.model.render import Line
from deskhand.model.roles import Role
from deskhand.model.text import bare, shorten

# More than these in one holder are a new order.
_FEW = 2
_LONGEST_LINE, _LONGEST_ITEM, _LONGEST_LIST = 80, 40, 240


class _Places:
    """Which line holds which, by their numbers."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.held: dict[int, list[int]] = {}
        self.holder: dict[int, int] = {}
        above: list[int] = []
        for at, line in enumerate(lines):
            while above and lines[above[-1]].depth >= line.depth:
                above.pop()
            if above and line.node:
                self.holder[at] = above[-1]
                self.held.setdefault(above[-1], []).append(at)
            above.append(at)


def moves(before: Sequence[Line], after: Sequence[Line]) -> list[str]:
    pairs = _pair(before, after)
    earlier = list(pairs.values())
    if earlier == sorted(earlier) and not _may_have_crossed(before, after, pairs):
        return []
    old, new = _Places(before), _Places(after)
    still_there = set(earlier)
    said = []
    for holder, items in new.held.items():
        if holder not in pairs:
            continue
        origins = {at: old.holder.get(pairs[at]) for at in items if at in pairs}
        stayed = [at for at, origin in origins.items() if origin == pairs[holder]]
        # A holder that has gone was only dropped from the snapshot, around lines that kept their places.
        moved = [at for at, origin in origins.items() if origin != pairs[holder] and origin in still_there]
        # A few words that two pages share were not sorted.
        if 2 * len(stayed) >= len(items):
            moved += _out_of_order(stayed, pairs)
        moved = [at for at in moved if not _was_only_raised(before[pairs[at]], after[at])]
        if len(moved) > _FEW:
            listed = shorten(", ".join(_word(after[at]) for at in items), _LONGEST_LIST)
            said.append(f"~ new order in {_brief(after[holder])}: {listed}")
        else:
            said += [f"~ moved: {_brief(after[at])}, now {_place(at, new)}" for at in sorted(moved)]
    return said


def _pair(before: Sequence[Line], after: Sequence[Line]) -> dict[int, int]:
    """For each later line that can be told from all others, the number that it had."""
    pairs: dict[int, int] = {}
    # A browser may build anew what a page moves, so that only its words are left to know it by.
    for name in (_identity, _words):
        old, new = _numbered(before, name), _numbered(after, name)
        taken = set(pairs.values())
        pairs = {at: old[each] for each, at in new.items() if each in old and old[each] not in taken} | pairs
    return dict(sorted(pairs.items()))


def _numbered(lines: Sequence[Line], name: Callable[[Node], Hashable]) -> dict[Hashable, int]:
    names = [line.node and name(line.node) for line in lines]
    uses = Counter(names)
    return {each: at for at, each in enumerate(names) if each and uses[each] == 1}


def _identity(node: Node) -> Hashable:
    """The id of a row or a text may be only its position."""
    return None if node.role in (Role.ROW, Role.TEXT) else node.key


def _words(node: Node) -> Hashable:
    return tuple(node.words()) if node.role is Role.ROW else node.name and (node.role, node.name)


def _may_have_crossed(before: Sequence[Line], after: Sequence[Line], pairs: dict[int, int]) -> bool:
    """A line that is indented under its neighbour, or no longer is, keeps its turn."""
    return any(after[at].depth != before[was].depth for at, was in pairs.items())


def _out_of_order(items: list[int], pairs: dict[int, int]) -> list[int]:
    earlier = sorted(items, key=pairs.__getitem__)
    runs = SequenceMatcher(None, earlier, items, autojunk=False).get_matching_blocks()
    kept = {at for run in runs for at in items[run.b : run.b + run.size]}
    return [at for at in items if at not in kept]


def _was_only_raised(was: Line, now: Line) -> bool:
    """A toolkit may list its widgets from the bottom one to the top."""
    assert was.node and now.node
    return bool(now.node.bounds) and was.node.bounds == now.node.bounds


def _place(at: int, places: _Places) -> str:
    holder = places.holder[at]
    items = places.held[holder]
    turn = items.index(at)
    beside = [f"after {_word(places.lines[other])}" for other in items[:turn][-1:]]
    beside += [f"before {_word(places.lines[other])}" for other in items[turn + 1 :][:1]]
    return " ".join([" and ".join(beside), f"in {_brief(places.lines[holder])}"]).lstrip()


def _brief(line: Line) -> str:
    return shorten(line.text, _LONGEST_LINE)


def _word(line: Line) -> str:
    assert line.node
    return bare(shorten(next(iter(line.node.words()), line.text), _LONGEST_ITEM), ",")
