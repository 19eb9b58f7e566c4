"""Reading documents and tables, beyond what shows."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from deskhand.backends.protocols import Reach, Undelivered
from deskhand.backends.protocols.documents import Pages, Paragraph
from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.passages import EVERY_PAGE, as_lines
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.drop_downs import with_drawn_values
from deskhand.engine.observe.ocr import as_prose
from deskhand.engine.observe.read import read_window, renderer, with_ocr
from deskhand.engine.query.absence import resolve_to_read
from deskhand.engine.query.gaps import row_gaps, tree_gaps, window_gaps, with_gaps
from deskhand.engine.query.pages import page_gaps, page_text, require_pages
from deskhand.engine.query.search import whole_values
from deskhand.engine.query.tables import read_table
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import leave_dialog
from deskhand.model import Code, Node, Role, State, invalid, unsupported
from deskhand.model.prune import said_once
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.roles import COLLECTIONS
from deskhand.model.selector import Target
from deskhand.model.text import count, printable, quote

# What a script can be given.
_MAX_WHOLE = 1_000_000


class Wanted(NamedTuple):
    """All count from 0."""

    rows: range | None = None
    columns: range | None = None
    pages: range | None = None
    whole: bool = False


async def read_content(call: Call, target: Target | None, wanted: Wanted) -> Result:
    element, (rows, columns, pages, _) = await resolve_to_read(call, target), wanted
    window = element.view.window
    # A dialog that stays open beside a document, such as a tip, is seldom what is meant.
    empty = _content(element.node, anywhere=True, cells=bool(columns)) is element.node
    if target is None and empty and window.owner and (columns or ((rows or pages) and not window.modal)):
        await leave_dialog(call)
        element = await resolve(call, None)
    view = element.view
    if (view.is_empty or element.text) and not columns and not pages:
        view = require_text(await with_ocr(call, view), Code.ACTION_NOT_SUPPORTED)
        result = _lines(call, as_prose([element.node] if element.text else view.tree.children), wanted)
        return with_gaps(result, [] if element.text else window_gaps(view))
    node = _content(element.node, anywhere=target is None, cells=bool(columns))
    paged, gaps = await _pages(call, node, pages) if not columns else (None, [])
    if paged:
        text = "\n".join(page_text(paged, page) for page in paged.pages)
        return with_gaps(_lines(call, text + await _form_values(call, view, node, paged), wanted), page_gaps(paged))
    if pages:
        why = gaps[0] if gaps else f"the app does not give this {node.role} by pages"
        raise unsupported(why, "Leave out --pages. If the app only draws its pages, turn to the page first.")
    view = await with_ocr(call, view, large=element.node.role is not Role.CANVAS)
    node = (view.ocr and view.same(node)) or node
    if target is None and view.ocr:  # what OCR has read only now may be the largest
        node = _content(view.tree, anywhere=True, cells=bool(columns))
    if node.role is Role.CANVAS and view.ocr and not columns:
        gaps.append("the app only draws this, so it was read by OCR, and only the part that shows")
        return with_gaps(_lines(call, as_prose(node.children), wanted), gaps)
    if State.OPAQUE in node.states:
        raise unsupported(f"the app does not say what this {node.role} holds", "Use screenshot.")
    if node.role in COLLECTIONS:
        return await read_table(call, view, node, rows, columns)
    if columns:
        raise invalid("there is no table here to take a range of", "Name a table, or use --rows for lines of text.")
    text, more_gaps = await _document(call, view, node)
    return with_gaps(_lines(call, text, wanted), gaps + more_gaps)


async def _pages(call: Call, node: Node, wanted: range | None) -> tuple[Pages | None, list[str]]:
    """A document's pages, or a gap if it has some that cannot be read."""
    documents = call.backend.accessibility.documents
    if not documents or node.role is not Role.DOCUMENT:
        return None, []
    try:
        found = await documents.pages(node, wanted or EVERY_PAGE)
    except Undelivered as why:
        return None, [f"only the slide that shows can be read: {why}"]
    if found and wanted:
        require_pages(found, wanted)
    return found and await documents.laid_out(node, found), []


async def _form_values(call: Call, view: View, document: Node, paged: Pages) -> str:
    """Lines for the filled form fields that show."""
    if not any(page.fields for page in paged.pages):
        return ""
    drawn, ref = await with_drawn_values(call, view, document), renderer(call, view.window).ref
    fields = [each for each in drawn.walk() if each.role is Role.TEXTFIELD and each.value]
    lines = "".join(f"\n{ref(each)} textfield value={quote(each.value or '')}" for each in fields)
    return lines and f"\n--- form fields in view, by OCR{lines}"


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
    documents = accessibility.documents if node.role is Role.DOCUMENT else None
    if documents and (paragraphs := await documents.paragraphs(node)) is not None:
        return "\n".join(map(_line_of, as_lines(paragraphs))), []
    if node.role is Role.DOCUMENT and (whole := await accessibility.texts.document(node)) is not None:
        return whole, []
    wide = await read_window(call, view.window, Reach(offscreen=True))
    node = said_once(wide.same(node) or node)
    values, gaps = await whole_values(call, wide, list(node.walk()))
    gaps += window_gaps(wide) + tree_gaps(call, wide, node) + await row_gaps(call, wide, node)
    return "\n".join(_prose(node, values)), gaps


def _line_of(paragraphs: list[Paragraph]) -> str:
    marked = ((each, each.marked or each.text) for each in paragraphs)
    texts = (" | " * each.covered + text.replace("\n", " ") if each.row else text for each, text in marked)
    return " ".join(filter(None, [paragraphs[0].label, " | ".join(texts)]))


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


def _lines(call: Call, text: str, wanted: Wanted) -> Result:
    lines = text.split("\n")
    span = wanted.rows or range(len(lines))
    if span.start >= len(lines):
        raise invalid(f"there are only {count(len(lines), 'line')}", f"Ask for lines within 1-{len(lines)}.")

    def cut(most: float) -> tuple[str, list[str]]:
        chosen = lines[span.start : span.stop]
        fitting = max(1, bisect_right(list(accumulate(len(line) + 1 for line in chosen)), most))
        end = span.start + fitting
        more = [f"{count(len(lines) - end, 'more line')}: add --rows {end + 1}-{len(lines)}"] * (end < len(lines))
        return "\n".join(chosen[:fitting]), more

    given, more = shown, told = cut(math.inf if wanted.rows else _MAX_WHOLE if wanted.whole else MAX_CHARACTERS)
    if wanted.whole and not wanted.rows and call.deadline.is_nested:  # the script gets all, and its caller the start
        shown, told = cut(MAX_CHARACTERS)
    data = {"text": given, "first_row": span.start + 1, "total": len(lines), "incomplete": [] if wanted.rows else more}
    return Result(data, "\n... ".join([printable(shown), *told]))
