"""Finding a row of a list, and following a path down a tree."""

import itertools
from dataclasses import replace

from deskhand.backends.protocols import Reach
from deskhand.engine.act.aim import aim
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.locate.targets import rows_out_of_view
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.states import SetExpanded
from deskhand.model import Node, Role, State, selector
from deskhand.model.options import is_named, pick
from deskhand.model.render import describe
from deskhand.model.text import quote
from deskhand.waiting import retry

OPTIONS = frozenset({Role.LISTITEM, Role.TREEITEM, Role.MENUITEM, Role.TAB, Role.CELL, Role.RADIOBUTTON})
_FILLING_SECONDS = 2.0


def at_node(scene: Scene, option: Node, holder: Node) -> Scene:
    return replace(
        scene, point=None, element=replace(scene.element, node=option, table=holder if holder.grid else None)
    )


async def rows_named(scene: Scene, holder: Node, wanted: str) -> list[Node]:
    """The options that the tree has, and if the wanted one is not among them, its matches out of view."""
    options = [node for node in holder.walk() if node.role in OPTIONS]
    return options if any(is_named(each, wanted) for each in options) else options + await _far(scene, holder, wanted)


async def _far(scene: Scene, holder: Node, wanted: str) -> list[Node]:
    far = await rows_out_of_view(scene.call, scene.view, selector.Step(name=wanted))
    return [element.node for element in far if element.table and element.table.id == holder.id]


async def follow_path(scene: Scene, names: list[str]) -> tuple[Scene, Node]:
    """Open each level on the way. Returns the row that the path ends at."""
    holder = scene.node
    whole = await _reread(scene, holder)
    rows = _rows(whole)
    found = [each for each in _outermost(rows) if is_named(each, names[0])]
    row = pick(found or await rows_named(scene, whole, names[0]), names[0], describe(holder))
    for name in names[1:]:
        scene = await aim(at_node(scene, row, holder), Aim.IN_VIEW)
        if State.COLLAPSED in scene.node.states:
            opened = await SetExpanded(True)(scene)
            assert isinstance(opened, Delivery)
            await opened.settle()
        parent = scene.node
        async for _ in retry("the level to be filled", 0, at_least=_FILLING_SECONDS):
            scene = scene.rebased(await read_window(scene.call, scene.window))
            whole = await _reread(scene, holder)
            parent = scene.view.same_or_rebuilt(parent) or parent
            children, may_go_on = _children(whole, parent)
            if may_go_on and not any(is_named(each, name) for each in children):
                later = [each for each in await _far(scene, holder, name) if (each.row or 0) > (parent.row or 0)]
                children += sorted(later, key=lambda each: each.row or 0)[:1]
            if any(is_named(each, name) for each in children):
                break
        row = pick(children or [parent._replace(name="(it holds nothing)")], name, quote(parent.name))
    return scene, row


async def _reread(scene: Scene, holder: Node) -> Node:
    view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    now = view.same(holder) or holder
    if not scene.window.is_tab:
        return now
    # A row's words have become its name, and only their place may tell its level.
    rows = (each for each in view.whole.walk() if each.role is Role.TREEITEM)
    return _set_in(now, {row.id: _indent(row) for row in rows})


def _set_in(node: Node, indents: dict[str, int]) -> Node:
    if (box := node.bounds) and box.x < (left := indents.get(node.id, 0)) < box.right:
        node = node._replace(bounds=box._replace(x=left, width=box.right - left))
    return node._replace(children=tuple(_set_in(each, indents) for each in node.children))


def _rows(holder: Node) -> list[Node]:
    """The first cell stands for a row of several."""
    options = [node for node in holder.walk() if node.role in OPTIONS and node is not holder]
    return [
        next(cells) for _, cells in itertools.groupby(options, lambda node: node.id if node.row is None else node.row)
    ]


def _indent(row: Node) -> int:
    """A page's row may be as wide as the tree, with its text set in."""
    inner = next((each for each in row.walk() if each.role is Role.TEXT and each.bounds), row)
    return inner.bounds.x if inner.bounds else 0


def _outermost(rows: list[Node]) -> list[Node]:
    nested = {inner.id for row in rows for inner in row.walk() if inner is not row}
    own = [row for row in rows if row.id not in nested]
    least = min((_indent(row) for row in own if row.bounds), default=0)
    return [row for row in own if _indent(row) <= least]


def _children(holder: Node, parent: Node) -> tuple[list[Node], bool]:
    """The rows one level below, and whether there may be more out of view. Most trees show levels only by indenting."""
    rows = _rows(holder)
    at = next((index for index, row in enumerate(rows) if row.id == parent.id), None)
    if at is None:
        return [], False
    if nested := _rows(rows[at]):
        return _outermost(nested), False
    later = rows[at + 1 :]
    if State.EXPANDED in rows[at].states and len({_indent(row) for row in rows if row.bounds}) == 1 and later:
        return later, True
    below = list(itertools.takewhile(lambda row: not row.bounds or _indent(row) > _indent(rows[at]), later))
    return _outermost(below), len(below) == len(later)
