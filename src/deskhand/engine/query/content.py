"""Reading documents and tables, beyond what shows."""

from collections.abc import Iterator

from deskhand.backends.protocols import Reach, Rows
from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.ocr import as_prose
from deskhand.engine.observe.read import read_window, renderer, with_ocr
from deskhand.engine.query.absence import resolve_to_read
from deskhand.engine.query.gaps import row_gaps, tree_gaps, window_gaps, with_gaps
from deskhand.engine.query.search import whole_values
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window
from deskhand.model import Code, Node, Role, State, invalid, too_much, unsupported
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.roles import COLLECTIONS
from deskhand.model.selector import Target
from deskhand.model.text import bare, count, printable

_PAGE = range(100)
_MAX_ROWS, _MAX_CELLS = 2_000, 20_000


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
    node = _content(element.node, anywhere=target is None, cells=bool(columns))
    if State.OPAQUE in node.states:
        raise unsupported(f"the app does not say what this {node.role} holds", "Use screenshot.")
    if node.role in COLLECTIONS:
        return await _table(call, view, node, wanted, columns)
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
        or (not cells and (each.role in (Role.DOCUMENT, Role.TERMINAL) or State.MULTILINE in each.states))
    ]
    return max(
        sheets or readable, key=lambda each: each.bounds.width * each.bounds.height if each.bounds else 0, default=node
    )


async def _table(call: Call, view: View, node: Node, wanted: range | None, columns: range | None) -> Result:
    span = wanted or _PAGE
    if len(span) > _MAX_ROWS or len(span) * len(columns or "1") > _MAX_CELLS:
        raise too_much(f"one read takes at most {_MAX_ROWS} rows or {_MAX_CELLS} cells", "Read it in parts.")
    found = await call.backend.accessibility.tables.rows(node, span, columns)
    gaps: list[str] = []
    if found is None:
        wide = await read_window(call, view.window, Reach(offscreen=True))
        node = wide.same(node) or node
        found, gaps = _rows_in_tree(node, span, columns), tree_gaps(call, wide, node)
    sheet, rows = bool(node.grid and node.grid.sheet), found.rows
    if span.start >= found.total > 0:
        raise invalid(f"there are only {count(found.total, 'row')}", f"Ask for rows within 1-{found.total}.")
    while sheet and wanted is None and rows and not any(rows[-1]):
        rows = rows[:-1]
    end = span.start + len(rows)
    text = [" | ".join(map(bare, row)) for row in ([found.header] if found.header else []) + rows]
    text.insert(0, f"rows {span.start + 1}-{end} of {found.total}" if rows else "no rows")
    more = []
    if wanted is None and end == span.stop < found.total:
        ref = renderer(call, view.window).ref(node)
        more.append(f"more rows: read {ref} --rows {end + 1}-{min(found.total, end + len(_PAGE))}")
    elif sheet and wanted is None:
        gaps.append(f"cells below row {span.stop}, or past a run of empty columns, were not read: use --range")
    width = max(map(len, rows), default=0)
    if node.grid and not sheet and columns is None and node.grid.columns > width > 0:
        gaps.append(f"only {width} of {node.grid.columns} columns were read: use --range")
    data = {"header": found.header, "rows": rows, "first_row": span.start + 1, "total": found.total, "incomplete": more}
    return with_gaps(Result(data, "\n".join(text + [f"... {line}" for line in more])), gaps)


def _rows_in_tree(table: Node, span: range, columns: range | None) -> Rows:
    def cells(row: Node) -> list[str]:
        parts = row.children if row.role is Role.ROW else [row]
        return [" ".join(part.words()) for part in parts][
            slice(columns.start, columns.stop) if columns else slice(None)
        ]

    rows = list(_rows_of(table))
    titled = bool(rows and rows[0].children and all(cell.role is Role.COLUMNHEADER for cell in rows[0].children))
    body = rows[titled:]
    return Rows(cells(rows[0]) if titled else [], [cells(row) for row in body[span.start : span.stop]], len(body))


def _rows_of(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.role in (Role.GROUP, Role.SCROLLAREA, Role.LIST):
            yield from _rows_of(child)
        elif child.role is not Role.TEXT or node.role is not Role.TABLE:  # a table's caption is no row
            yield child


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
