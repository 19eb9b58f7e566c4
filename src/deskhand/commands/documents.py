"""Working on a document: selecting its text, and saving it."""

from typing import Annotated

from pydantic import Field

from deskhand.commands.files import file_for_app
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.operations import save as saving
from deskhand.engine.operations.select_text import SelectText
from deskhand.model import invalid
from deskhand.registry import About, Call, Kind, Result, Target, Text, command


@command(Kind.INPUT)
async def select_text(
    call: Call,
    target: Target | None = None,
    *,
    text: Annotated[str | None, Field(min_length=1), About("Select these words, out of view too.")] = None,
    nth: Annotated[int | None, Field(ge=1), About("Which of several matches of --text, from 1.")] = None,
    start: Annotated[int, Field(ge=0), About("The first character, counted from 0.")] = 0,
    end: Annotated[int | None, Field(ge=0), About("The character after the last. Default: the end.")] = None,
) -> Result:
    """Select text in a field or a document. With --start and --end equal, places the caret.

    With --text they count within those words, and with no target it searches the window's document.
    """
    if nth and text is None:
        raise invalid("--nth counts the matches of --text", "Give --text WORDS too.")
    return await perform(call, Plan(target, SelectText(start, end, text, nth), text=""))


@command(Kind.INPUT, timeout=30_000, paths_for_app=True, takes_paths=True)
async def save(
    call: Call,
    path: Annotated[Text | None, About("Save it as this file, in the format that its ending names.")] = None,
) -> Result:
    """Save the document, complete the dialogs on the way, and wait until the file is on disk.

    It keeps the file's format if the app asks, and exports a format that Save As lacks, such as PDF.
    """
    call.avoids_tabs = True
    if path is None:
        return await saving.save(call, None)
    return await file_for_app(call, path, lambda file: saving.save(call, file))
