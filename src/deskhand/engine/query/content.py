"""Reading documents and tables, beyond what shows."""

from collections.abc import Iterator

from deskhand.backends.protocols import Reach
from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.ocr import as_prose
from deskhand.engine.observe.read import read_window, with_ocr
from deskhand.engine.query.absence import resolve_to_read
from deskhand.engine.query.gaps import row_gaps, tree_gaps, window_gaps, with_gaps
from deskhand.engine.query.search import whole_values
from deskhand.engine.query.tables import read_table
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window
from deskhand.model import Code, Node, Role, State, invalid, unsupported
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.roles import COLLECTIONS
from deskhand.model.selector import Target
from deskhand.model.text import count, printable


async def read_content(call: Call, target: Target | None, wanted: range | None, columns: range | None) -> Result:
    element = await resolve_to_read(call, target)
    window, unnamed = element.view.window, target is None and call.options.window is None
    # A dialog that stays open beside a document, such as a tip, is seldom what is meant.
    empty = _content(element.node, anywhere=True, cells=bool(columns)) is element.node
    if unnamed and empty and window.owner and not window.modal and wanted:
        await choose_window(call, window.owner)
        element = await resolve(call, None)
    view = element.view
    if (view.is_empty or element.text) and not columns:
        view = require_text(await with_ocr(call, view), Code.ACTION_NOT_SUPPORTED)
        page = _page(as_prose([element.node] if element.text else view.tree.children), wanted)
        return with_gaps(page, [] if element.text else window_gaps(view))
    view = await with_ocr(call, view, large=element.node.role is not Role.CANVAS)
    node = _content(
        (view.ocr and view.same(element.node)) or element.node, anywhere=target is None, cells=bool(columns)
    )
    if State.OPAQUE in node.states:
        raise unsupported(f"the app does not say what this {node.role} holds", "Use screenshot.")
    if node.role in COLLECTIONS:
        return await read_table(call, view, node, wanted, columns)
    if columns:
        raise invalid("there is no table here to take a range of", "Name a table, or use --rows for lines of text.")
    text, gaps = await _document(call, view, node)
    return with_gaps(_page(text, wanted), gaps)


def _content(node: Node, *, anywhere: bool, cells: bool) -> Node:
    inside = list(node.walk())
    if (
        node.role in (Role.DOCUMENT, Role.SCROLLAREA)
        and len(node.children) == 1
        and node.children[0].role in COLLECTIONS
    ):
        return node.children[0]
    if not anywhere:
        return node
    sheets = [each for each in inside if each.grid and each.grid.sheet]
    readable = [
        each
        for each in inside
        if State.BLOCKED not in each.states
        if each.role in COLLECTIONS
        or (not cells and each.role is Role.CANVAS and any(State.RECOGNIZED in text.states for text in each.children))
        or (not cells and (each.role in (Role.DOCUMENT, Role.TERMINAL) or State.MULTILINE in each.states))
    ]
    return max(
        sheets or readable, key=lambda each: each.bounds.width * each.bounds.height if each.bounds else 0, default=node
    )


async def _document(call: Call, view: View, node: Node) -> tuple[str, list[str]]:
    """The text, and its gaps."""
    accessibility = call.backend.accessibility
    require_no_terminal(view.window, node)
    if State.PASSWORD in node.states:
        raise unsupported("a password is never read", "Go on without its value.")
    if node.role in (Role.TEXTFIELD, Role.TERMINAL) and (state := await accessibility.texts.text(node)):
        return state.text, []
    if node.role is Role.DOCUMENT and (whole := await accessibility.texts.document(node)) is not None:
        return whole, []
    wide = await read_window(call, view.window, Reach(offscreen=True))
    node = wide.same(node) or node
    values, gaps = await whole_values(call, wide, list(node.walk()))
    gaps += window_gaps(wide) + tree_gaps(call, wide, node) + await row_gaps(call, wide, node)
    return "\n".join(_prose(node, values)), gaps


def _prose(node: Node, values: dict[str, str]) -> Iterator[str]:
    if node.grid and node.grid.addressed:
        yield from (" | ".join(cell.value or "" for cell in row.children) for row in node.children)
        return
    if node.role is Role.ROW:
        yield " | ".join(_words(cell, values) for cell in node.children)
        return
    own = ": ".join(filter(None, [node.name, values[node.id]]))
    if own and not (node.children and node.role in COLLECTIONS | {Role.DOCUMENT, Role.GROUP, Role.WINDOW}):
        yield own
    for child in node.children:
        yield from _prose(child, values)


def _words(cell: Node, values: dict[str, str]) -> str:
    return " ".join(text for node in cell.walk() for text in (node.name, values[node.id]) if text)


def _page(text: str, wanted: range | None) -> Result:
    lines = text.split("\n")
    span = wanted or range(len(lines))
    if span.start >= len(lines):
        raise invalid(f"there are only {count(len(lines), 'line')}", f"Ask for lines within 1-{len(lines)}.")
    taken: list[str] = []
    size = 0
    for line in lines[span.start : span.stop]:
        size += len(line) + 1
        if taken and wanted is None and size > MAX_CHARACTERS:
            break
        taken.append(line)
    end, shown = span.start + len(taken), "\n".join(taken)
    more = [f"{count(len(lines) - end, 'more line')}: add --rows {end + 1}-{len(lines)}"] * (end < len(lines))
    data = {"text": shown, "first_row": span.start + 1, "total": len(lines), "incomplete": [] if wanted else more}
    return Result(data, "\n... ".join([printable(shown), *more]))
