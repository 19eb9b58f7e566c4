"""Reading a table, a list or a sheet as rows."""

import contextlib
from collections.abc import Iterator

from deskhand.backends.protocols import Reach, Rows, Undelivered
from deskhand.engine.call import Call
from deskhand.engine.locate.sheets import holder_of_cells, is_addressed, open_sheet
from deskhand.engine.observe.read import read_window, renderer
from deskhand.engine.query.cells import PAGE, numbered, read_sheet, require_readable
from deskhand.engine.query.gaps import tree_gaps, with_gaps
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.model import Node, Role, invalid, unsupported
from deskhand.model.cells import ALL, Block
from deskhand.model.prune import said_once
from deskhand.model.roles import FIELDS
from deskhand.model.text import bare, count


async def read_by_api(call: Call, element: Element, wanted: Block, *, formulas: bool = False) -> Result:
    """Cells of the element's sheet, or of its document's table, which may be out of view."""
    holder, why = holder_of_cells(element), "it has no API for them"
    try:
        if holder and (sheet := await open_sheet(call, holder, wanted.sheet)):
            return await read_sheet(call, element.view, holder, sheet, wanted, formulas=formulas)
    except Undelivered as error:
        why = str(error)
    raise unsupported(f"the app does not give these cells: {why}", "Name a table, and leave out --formulas.")


async def read_table(call: Call, view: View, node: Node, wanted: range | None, columns: range | None) -> Result:
    with contextlib.suppress(Undelivered):
        if is_addressed(node) and (api := await open_sheet(call, node)):
            return await read_sheet(call, view, node, api, Block(wanted or ALL, columns or ALL), formulas=False)
    span = wanted or range(PAGE)
    require_readable(span, columns)
    found = await call.backend.accessibility.tables.rows(node, span, columns)
    gaps: list[str] = []
    if found is None:
        wide = await read_window(call, view.window, Reach(offscreen=True))
        node = wide.same(node) or node
        found, gaps = _rows_in_tree(said_once(node), span, columns), tree_gaps(call, wide, node)
    sheet, rows = bool(node.grid and node.grid.sheet), found.rows
    if span.start >= found.total > 0:
        raise invalid(f"there are only {count(found.total, 'row')}", f"Ask for rows within 1-{found.total}.")
    while sheet and wanted is None and rows and not any(rows[-1]):
        rows = rows[:-1]
    end = span.start + len(rows)
    text = [" | ".join(map(bare, row)) for row in ([found.header] if found.header else []) + rows]
    if sheet:
        text = numbered(Block(span, columns or range(max(map(len, rows), default=0))), rows, set())
    text.insert(0, f"rows {span.start + 1}-{end} of {found.total}" if rows else "no rows")
    more = []
    if wanted is None and end == span.stop < found.total:
        ref = renderer(call, view.window).ref(node)
        more.append(f"more rows: read {ref} --rows {end + 1}-{min(found.total, end + PAGE)}")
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
    if any(row.role is Role.ROW for row in rows):  # a grid keeps its cells' editors beside them
        rows = [row for row in rows if row.role not in FIELDS]
    titled = bool(rows and rows[0].children and all(cell.role is Role.COLUMNHEADER for cell in rows[0].children))
    body = rows[titled:]
    return Rows(cells(rows[0]) if titled else [], [cells(row) for row in body[span.start : span.stop]], len(body))


def _rows_of(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.role in (Role.GROUP, Role.SCROLLAREA, Role.LIST):
            yield from _rows_of(child)
        elif child.role is not Role.TEXT or node.role is not Role.TABLE:  # a table's caption is no row
            yield child
