"""Reading documents and tables, beyond what shows."""

from typing import Annotated

from deskhand.engine.query.absence import resolve_to_read
from deskhand.engine.query.content import Wanted, read_content
from deskhand.engine.query.tables import read_by_api
from deskhand.engine.windows import leave_dialog
from deskhand.model import invalid
from deskhand.model.cells import ALL, Block, parse_block, parse_rows
from deskhand.registry import About, Call, Kind, Result, Target, command


@command(Kind.READ, returns=("rows", "text"))
async def read(
    call: Call,
    target: Target | None = None,
    *,
    rows: Annotated[str | None, About("A table's rows or a document's lines, as in 101-200.")] = None,
    range: Annotated[str | None, About("A block of cells: A1:D20, A:D, or Costs!A1:D20 on another sheet.")] = None,
    formulas: Annotated[bool, About("Give a cell's formula in place of its result.")] = False,
    pages: Annotated[str | None, About("Pages of a PDF file, or slides, as in 3-5.")] = None,
    whole: Annotated[
        bool, About("All of a text, and not only 20,000 characters. The default in scripts and the library.")
    ] = False,
) -> Result:
    """Read a document or a presentation as text, or a table, list or sheet as rows, out of view too.

    With no target, reads the largest in the window. A call reads at most 2,000 rows or 20,000 cells.
    `incomplete` lists what it left out.
    """
    if rows and range:
        raise invalid("--rows and --range were both given", "Give one of them.")
    if pages and (range or formulas):
        raise invalid("--pages is for a document's text, and not for cells", "Leave out --range and --formulas.")
    block = parse_block(range) if range else Block(parse_rows(rows) if rows else ALL, ALL)
    if formulas or block.sheet:
        if target is None:
            await leave_dialog(call)
        return await read_by_api(call, await resolve_to_read(call, target), block, formulas=formulas)
    wanted, columns = (None if part == ALL else part for part in (block.rows, block.columns))
    return await read_content(
        call, target, Wanted(wanted, columns, parse_rows(pages, "pages") if pages else None, whole)
    )
