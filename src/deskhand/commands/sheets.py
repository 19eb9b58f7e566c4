"""Writing the cells of sheets, and of tables in texts."""

from typing import Annotated

from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.operations.cells import Write
from deskhand.engine.windows import leave_dialog
from deskhand.model import too_much
from deskhand.model.cells import parse_block
from deskhand.model.entries import parse_entries
from deskhand.registry import About, Call, Kind, Result, Target, Text, command

_MAX_CELLS = 100_000


@command(Kind.INPUT, stdin="rows", typed="rows", as_json="rows")
async def write(
    call: Call,
    target: Target | None = None,
    rows: Annotated[Text, About("A JSON list of rows, or tab-separated lines. Default: standard input.")] = "-",
    *,
    range: Annotated[str | None, About("The first cell, as in A1, or Costs!A1 on another sheet or table.")] = None,
    formulas: Annotated[bool, About("Take a string that starts with = for a formula.")] = False,
) -> Result:
    """Put a block of cells into a sheet, or into a table in a text, exactly and as one step of Undo.

    Numbers are numbers, strings stay literal text, and null empties a cell. Each cell is read back.
    A formula has English names and commas, as in =SUM(A1:A9,Costs!B2). A table in a text gets the rows that it lacks.
    """
    entries = parse_entries("" if rows == "-" else rows, formulas=formulas)
    if len(entries) * max(map(len, entries)) > _MAX_CELLS:
        raise too_much(f"one call writes at most {_MAX_CELLS:,} cells", "Write them in parts.")
    plan = Plan(target, Write(entries, parse_block(range) if range else None), is_harmless=True)
    if target is None:
        await leave_dialog(call)
    return await perform(call, plan)
