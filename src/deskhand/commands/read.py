"""Reading documents and tables, beyond what shows."""

from typing import Annotated

from deskhand.engine.query.content import read_content
from deskhand.model import invalid
from deskhand.model.cells import parse_range, parse_rows
from deskhand.registry import About, Call, Kind, Result, Target, command


@command(Kind.READ, returns=("rows", "text"))
async def read(
    call: Call,
    target: Target | None = None,
    *,
    rows: Annotated[str | None, About("A table's rows or a document's lines, as in 101-200.")] = None,
    range: Annotated[str | None, About("A block of cells, as in A1:D20.")] = None,
) -> Result:
    """Read a document as text, or a table, list or sheet as rows, out of view too.

    With no target, reads the largest in the window. A call reads at most 2,000 rows or 20,000 cells.
    `incomplete` lists what it left out.
    """
    if rows and range:
        raise invalid("--rows and --range were both given", "Give one of them.")
    wanted, columns = parse_range(range) if range else (parse_rows(rows) if rows else None, None)
    return await read_content(call, target, wanted, columns)
