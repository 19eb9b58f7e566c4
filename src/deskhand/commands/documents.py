"""Working on a document: selecting its text, and saving it."""

from typing import Annotated

from pydantic import Field

from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.act.select_text import SelectText
from deskhand.registry import About, Call, Kind, Result, Target, command


@command(Kind.INPUT)
async def select_text(
    call: Call,
    target: Target,
    *,
    start: Annotated[int, Field(ge=0), About("The first character, counted from 0.")] = 0,
    end: Annotated[int | None, Field(ge=0), About("The character after the last. Default: the end.")] = None,
) -> Result:
    """Select part of a field's text. With --start and --end equal, places the caret."""
    return await perform(call, Plan(target, SelectText(start, end), text=""))
