"""The Open and Save dialogs."""

import dataclasses
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

from deskhand.desktops import choosing
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Plan
from deskhand.engine.operations.files import ChooseFile
from deskhand.engine.windows import blocker, choose_window, top_windows
from deskhand.model import invalid
from deskhand.model.text import quote
from deskhand.registry import About, Call, Kind, Result, Text, command


@command(Kind.INPUT, paths_for_app=True, takes_paths=True, must_confirm=True)
async def choose_file(
    call: Call, path: Annotated[Text, About("The file. A relative path starts from your working folder.")]
) -> Result:
    """Complete the Open or Save dialog that is showing. If the app then asks a question, that is returned."""

    async def choose(file: Path) -> Result:
        # A server that is bound to a window means that window's dialog.
        if call.options.window and (showing := blocker(await choose_window(call), await top_windows(call))):
            call.options = dataclasses.replace(call.options, app=None, window=showing.id)
        return await perform(call, Plan(None, ChooseFile(file), names_file=True))

    return await file_for_app(call, path, choose)


async def file_for_app(call: Call, path: str, use: Callable[[Path], Awaitable[Result]]) -> Result:
    """Check a path that an app is to be given, and say afterwards where a private desktop keeps the file."""
    file = call.path(path)
    if not path or "\n" in path or "\t" in path or not file.parent.is_dir():
        raise invalid(f"{quote(str(file))} is not a file's path in a folder that exists", "Make the folder first.")
    private = call.host and call.host.facts()["desktop"]
    home = choosing.admit(private, file) if private else None
    result = await use(file)
    if home:
        result.data["kept_in"] = str(home)
        result.text += f"\nthe file is in this desktop's HOME, and stays there when the desktop stops: {home}"
    return result
