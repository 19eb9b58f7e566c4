"""The Open and Save dialogs."""

import asyncio
import dataclasses
import re
from typing import Annotated

from deskhand.backends.protocols import Hands, InputKind
from deskhand.commands.registry import Kind, Text, command
from deskhand.engine.act import text as editing
from deskhand.engine.act.action import Action, Wrong, acting
from deskhand.engine.act.keyboard import tap
from deskhand.engine.act.reply import Effect
from deskhand.engine.call import Call
from deskhand.engine.observe.report import family
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import blocker, choose_window, describe_window, top_windows
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.node import Node
from deskhand.model.roles import COLLECTIONS, Role, State
from deskhand.model.text import quote
from deskhand.model.window import WindowKind
from deskhand.waiting import retry

_NAME_FIELD = re.compile(r"name|location", re.IGNORECASE)
_SEARCH_FIELD = re.compile(r"search|filter|look in", re.IGNORECASE)
# A dialog checks the path, and an app may load or write the file, before the dialog goes.
_CLOSING_SECONDS = 3
_ENABLING_SECONDS = 0.5


@command(Kind.INPUT, paths_for_app=True)
async def choose_file(
    call: Call, path: Annotated[Text, About("The file. A relative path starts from your working folder.")]
) -> Result:
    """Complete the Open or Save dialog that is showing. If the app then asks a question, that is returned."""
    file = call.path(path)
    if not path or "\n" in path or "\t" in path or not file.parent.is_dir():
        raise invalid(f"{quote(str(file))} is not a file's path in a folder that exists", "Make the folder first.")
    # A handle or a server that is bound to a window means that window's dialog.
    if call.options.window and (showing := blocker(await choose_window(call), await top_windows(call))):
        call.options = dataclasses.replace(call.options, app=None, window=showing.id)
    async with acting(call, None) as action:
        dialog, choosing = action.before, call.backend.extras.choosers
        lists = dialog.window.kind is WindowKind.DIALOG and any(node.role in COLLECTIONS for node in dialog.tree.walk())
        blind = bool(dialog.problem and dialog.window.is_file_chooser)
        if not (choosing.is_file_dialog(dialog.window) if choosing else lists or blind):
            raise DeskhandError(
                Code.WINDOW_NOT_FOUND,
                f"{describe_window(dialog.window)} is not an Open or Save dialog",
                'Open one first, as with: menu "File > Save As"',
            )
        if choosing:
            await action.deliver(None, lambda hands: choosing.file(dialog.window, file, hands), InputKind.KEYS)
        elif blind:
            await action.deliver(None, lambda hands: _type_path(action, hands, str(file)), InputKind.KEYS)
        else:
            field = _name_field(dialog) or await _ask_for_field(action)
            await editing.replace(action, field, str(file), commit=False)
            await _until_accepted(action)
            await editing.submit(action, field, str(file))

        async def check(after: View) -> Effect | Wrong:
            now = {window.id for window in await family(call, action.window)}
            if action.window.id not in now:
                return Effect.CONFIRMED
            if now - {window.id for window in action.earlier}:
                return Effect.UNCONFIRMED
            return Wrong("the dialog stayed open" + ("" if file.exists() else f"; {quote(str(file))} does not exist"))

        action.read_back_seconds = max(action.read_back_seconds, _CLOSING_SECONDS)
        action.may_end_app = True
        action.provable = not blind  # that it closed does not say which path it held
        return await action.finish(check)


async def _type_path(action: Action, hands: Hands, path: str) -> None:
    await tap(action, hands, "ctrl+l ctrl+a")
    await action.settle()
    await hands.write(path)
    await action.settle()
    await tap(action, hands, "Delete")  # drops what the dialog offers to complete the name with
    await action.settle()
    await asyncio.sleep(_ENABLING_SECONDS)
    await tap(action, hands, "Right")  # closes a list of completions, which would take the next key
    await action.settle()
    # Return would press Chromium's default button, which is Cancel.
    await tap(action, hands, "alt+s" if "save" in action.window.title.casefold() else "alt+o")


async def _until_accepted(action: Action) -> None:
    """GTK enables its Open button a moment after the path changes, and ignores Return until then."""
    await action.settle()
    waiting = [node for node in action.before.tree.walk() if node.role is Role.BUTTON and State.DISABLED in node.states]
    async for _ in retry("WHAT", at_least=_ENABLING_SECONDS if waiting else 0):
        view = await action.look()
        if not view or any((now := view.same(node)) and State.DISABLED not in now.states for node in waiting):
            return


def _name_field(view: View) -> Node | None:
    fields = [
        node
        for node in view.tree.walk()
        if node.role in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE in node.states
        if not _SEARCH_FIELD.search(node.name)
    ]
    return next((node for node in fields if _NAME_FIELD.search(node.name)), fields[0] if fields else None)


async def _ask_for_field(action: Action) -> Node:
    """GTK's Open dialog has no field for a path until it is asked for one."""
    await action.deliver(None, lambda hands: tap(action, hands, "ctrl+l"), InputKind.KEYS)
    async for _ in retry("WHAT", at_least=action.traits.lag + 1):
        await action.settle()
        if (view := await action.look()) and (field := _name_field(view)):
            return field
    raise DeskhandError(Code.ACTION_NOT_SUPPORTED, "this dialog has no field for a path", "Click the file in its list.")
