"""Gaps: the parts of a window that a search or a read could not look at, each as a line for the agent."""

from collections.abc import Sequence

from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import is_plain_name
from deskhand.engine.observe.ocr import areas_without_tree
from deskhand.engine.observe.read import renderer
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model import Node, Role, State
from deskhand.model.cells import parse_address
from deskhand.model.render import describe, has_cells_out_of_view
from deskhand.model.roles import COLLECTIONS, ITEMS
from deskhand.model.selector import Selector, Step
from deskhand.model.text import count

_MAX_LISTED = 5
# The roles for which `Tables.search` is asked.
_SEARCHED_ROLES = (None, Role.CELL, Role.LISTITEM, Role.TREEITEM, Role.CHECKBOX)
# A toolkit that reuses a list's elements as it scrolls keeps more than this many.
_MIN_REUSED_ROWS = 100


def gap_lines(gaps: Sequence[str]) -> str:
    """To follow a reply's text or an error's message."""
    more = [f"and {count(len(gaps) - _MAX_LISTED, 'more part')}"] * (len(gaps) > _MAX_LISTED)
    return "".join(f"\n... incomplete: {gap}" for gap in [*gaps[:_MAX_LISTED], *more])


def with_gaps(result: Result, gaps: Sequence[str]) -> Result:
    result.data["incomplete"] = [*result.data.get("incomplete", ()), *gaps]
    result.text += gap_lines(gaps)
    return result


def label(call: Call, view: View, node: Node) -> str:
    return f"{renderer(call, view.window).ref(node)} {describe(node)}"


def window_gaps(view: View) -> list[str]:
    """For a window whose tree is missing, or whose pixels could not be read."""
    failure = view.ocr and view.ocr.failure
    gaps = [f"the text in the window's pixels was not read: {failure.message}"] if failure else []
    if view.is_empty:
        why = f"there is no tree: {view.no_tree}" if view.no_tree else "the tree says nothing of what the window holds"
        gaps.insert(0, why + ". OCR reads only the text that shows, and may miss some" * bool(view.ocr and not failure))
    return gaps


def tree_gaps(call: Call, view: View, root: Node, *, showing: bool = False) -> list[str]:
    """What the tree leaves out below `root`, but for rows. Unless it is `showing`, it was read out of view too."""
    gaps = []
    for node in root.walk():
        if node.omitted and not node.grid:
            name, number = label(call, view, node), count(node.omitted, "element")
            why = "out of view: use find" if showing else "past the limits on a tree's depth and size"
            gaps.append(f"{name} has {number} {why}")
        elif State.OPAQUE in node.states and node.role in COLLECTIONS:
            gaps.append(f"the app does not say what {label(call, view, node)} holds: use screenshot")
    return gaps + _unbuilt_rows(call, view, root)


def _unbuilt_rows(call: Call, view: View, root: Node) -> list[str]:
    """A page's long list or code editor has elements only for what is near its view."""
    path = view.whole.path_to(root.id)
    in_page = any(each.role is Role.DOCUMENT for each in path)
    pages = path[-1:] if in_page else [each for top in path[-1:] for each in top.walk() if each.role is Role.DOCUMENT]
    gaps = []
    for pane in (each for page in pages for each in page.walk() if State.VIRTUAL in each.states):
        if State.DRAWN in pane.states:
            gaps.append(f"{label(call, view, view.same(pane) or pane)} may have more lines than it draws: scroll it")
        elif kept := next(filter(None, map(view.same, (each for each in pane.walk() if each.bounds))), None):
            what = label(call, view, kept) if kept.id == pane.id else f"the list round {label(call, view, kept)}"
            ref = renderer(call, view.window).ref(kept)
            gaps.append(f"{what} has rows that are not built: scroll {ref} --until TEXT, or turn its page")
    return list(dict.fromkeys(gaps))


def canvas_gaps(call: Call, view: View) -> list[str]:
    """Drawn areas that OCR has not read."""
    drawn = [] if view.ocr or view.is_empty else areas_without_tree(view.tree)
    return [f"{label(call, view, node)} is only pixels: use ocr" for node in drawn if node.role is Role.CANVAS]


async def row_gaps(
    call: Call, view: View, root: Node, step: Step | None = None, *, by_value: bool = False
) -> list[str]:
    """Rows that the tree leaves out. With a `step`, those that could match it and that a search does not reach."""
    gaps = []
    for table in root.walk():
        if table.role not in COLLECTIONS or (step and not _may_match(table, step, by_value=by_value)):
            continue
        if table.grid and table.grid.used is not None:
            if has_cells_out_of_view(table) and not (by_value or (step and step.name)):
                gaps.append(f"{label(call, view, table)} has cells out of view: use read, or find --value")
            continue
        rows = [row for row in table.children if not any(cell.role is Role.COLUMNHEADER for cell in row.children)]
        seen, total = len(rows), await _total_rows(call, table)
        if step and step.name and step.role in _SEARCHED_ROLES and table.grid and not by_value:
            if table.grid.sheet:
                seen = total if parse_address(step.name) else seen
            elif not any(row.role is not Role.ROW and row.words()[bool(row.name) :] for row in rows):
                # A search goes by the names of cells and items, and not by those of their parts.
                seen = max(seen, call.backend.accessibility.tables.searched_rows(table))
        if seen < total:
            how = "--range" if table.grid and table.grid.sheet else "--rows"
            gaps.append(f"only {seen} of the {total} rows of {label(call, view, table)} were seen: use read {how}")
    return gaps


def _may_match(table: Node, step: Step, *, by_value: bool) -> bool:
    """Rows out of view are taken to be built like those in view."""
    inside = list(table.walk())[1:]
    if by_value and inside and all(node.value is None for node in inside):
        return False
    return step.role is None or step.role in ({node.role for node in inside} or {Role.CELL, *ITEMS})


async def _total_rows(call: Call, table: Node) -> int:
    """0 where the tree holds every row."""
    if table.grid:
        return table.grid.rows
    if len(table.children) < _MIN_REUSED_ROWS:
        return 0
    found = await call.backend.accessibility.tables.rows(table, range(0), None)
    return found.total if found else 0


async def search_gaps(call: Call, view: View, wanted: Selector, *, found: bool, by_value: bool = False) -> list[str]:
    """Where else a match could be, in a view that was read out of view too."""
    by_value |= wanted.steps[-1].value is not None
    scope = wanted._replace(steps=wanted.steps[:-1]).matches(view.tree) or [view.tree]
    gaps = window_gaps(view)
    for root in scope:
        gaps += tree_gaps(call, view, root) + await row_gaps(call, view, root, wanted.steps[-1], by_value=by_value)
    if not found:
        loading = (node for node in view.tree.walk() if node.role is Role.DOCUMENT and State.BUSY in node.states)
        gaps += [f"{label(call, view, page)} is still loading: try again" for page in loading]
    if not found and not by_value and is_plain_name(wanted):
        gaps += canvas_gaps(call, view)
    return list(dict.fromkeys(gaps))
