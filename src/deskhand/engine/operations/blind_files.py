"""Completing a file dialog that has no tree, by keys that are the same in every language."""

import asyncio
import contextlib
import os
from pathlib import Path

from deskhand.backends.common.transfer import BoardClipboard
from deskhand.backends.protocols import Selection
from deskhand.engine.act.deliver import Sender
from deskhand.engine.act.plan import Scene
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.observe.read import with_ocr
from deskhand.engine.windows import describe_window
from deskhand.model import Code, DeskhandError, Point, Window, WindowKind, failed
from deskhand.model.dialogs import FileDialog, names_files, says_saving
from deskhand.waiting import retry

# A question or a prompt for one line is smaller, and letters that are typed into it may press its buttons.
_SMALLEST = 380, 220
# How far from a dialog's top or bottom its buttons lie.
_BUTTON_BAND = 70
_ANSWER_SECONDS = 1.5
_TRIES = 3


def not_a_file_dialog(window: Window) -> DeskhandError:
    message = f"{describe_window(window)} is not an Open or Save dialog"
    return DeskhandError(Code.WINDOW_NOT_FOUND, message, 'Open one first, as with: menu "File > Save As"')


def may_be_file_dialog(window: Window) -> bool:
    is_large = window.bounds.width >= _SMALLEST[0] and window.bounds.height >= _SMALLEST[1]
    return window.is_file_chooser or (window.kind is WindowKind.DIALOG and is_large)


async def may_save(scene: Scene, file: Path) -> bool:
    """True unless the dialog is known to open files, since some apps overwrite without a question."""
    saves, box = FileDialog(scene.window, scene.view.tree).saves, scene.window.bounds
    if saves is None and file.is_file():
        inner = box.grown(0, 0, -_BUTTON_BAND, -_BUTTON_BAND)
        texts = (await with_ocr(scene.call, scene.view)).tree.children
        labels = [each.name for each in texts if each.bounds and not inner.holds(each.bounds.center)]
        saves = says_saving([label for label in labels if label.isalpha()])
    return saves is not False


async def type_path(sender: Sender, path: str) -> None:
    scene, keys = sender.scene, sender.scene.traits.file_dialog
    await sender.press(f"{keys.before_folder * os.path.isdir(path)} {keys.show_path} {keys.select_all}")
    await sender.settle()
    if not scene.window.is_file_chooser and not names_files(scene.window.title):
        await _require_completions(sender, Path(path).anchor)
        await sender.press(keys.select_all)
    await sender.hands.write(path)
    if not await _trim_to(sender, path):
        # A list of completions that opens or closes in the middle of the path may have cost a key.
        await sender.press(keys.select_all)
        await sender.hands.write(path)
        if not await _trim_to(sender, path):
            message = "the path did not arrive in the dialog's field for a name, so the dialog was not completed"
            raise failed(message, "Take a snapshot, click that field, and try again.")
    # The first try may only close a list of completions or enter a folder, or come before the button is enabled.
    for attempt in range(_TRIES):
        if attempt and not _is_path(await _field_text(sender, path), path):
            return
        if keys.accept_at and await _has_popup(scene):
            # The list of completions would take the click, and Escape closes the dialog along with it.
            await sender.click(Point(scene.window.bounds.x + 2, scene.window.bounds.y + 2))
            await sender.settle()
        await (sender.click(keys.accept_at) if keys.accept_at else sender.press("Return"))
        async for _ in retry("the dialog to close", 0, at_least=_ANSWER_SECONDS):
            if await windows_changed(scene):
                return
        await sender.settle()
        if await windows_changed(scene):
            return


async def _has_popup(scene: Scene) -> bool:
    windows = await scene.call.backend.windows.windows()
    return any(each.kind is WindowKind.POPUP and each.pid == scene.window.pid for each in windows)


async def _require_completions(sender: Sender, root: str) -> None:
    """Only a field for a path offers to complete the root folder."""
    scene = sender.scene
    await sender.hands.write(root)
    await sender.settle()
    async for _ in retry("the dialog to offer completions", 0, at_least=_ANSWER_SECONDS):
        if await _has_popup(scene):
            return
    await sender.press("mod+z")
    raise not_a_file_dialog(scene.window)


async def _trim_to(sender: Sender, path: str) -> bool:
    """Take off what the dialog has added to the path. False if the focused field holds anything else.

    The path is left selected, since a dialog may complete it anew if the caret came back to its end.
    """
    for _ in range(_TRIES):
        await _let_complete(sender)
        await sender.press("Delete")  # a completion is selected
        text = await _field_text(sender, path)
        if _is_path(text, path):
            return True
        if not text or not text.startswith(path):
            return False
        await sender.press("End")
        await _let_complete(sender)
        await sender.press("Delete" + " BackSpace" * (len(text) - len(path)))
    return False


async def _let_complete(sender: Sender) -> None:
    """A dialog lists the folder before it completes the name and enables its button, and gives no sign of that."""
    await sender.settle()
    await asyncio.sleep(sender.scene.traits.file_dialog.enable_seconds)


def _is_path(text: str | None, path: str) -> bool:
    """A field that cannot be read back is taken to hold what was typed."""
    return text in (None, path, path + os.sep)


async def _field_text(sender: Sender, wanted: str) -> str | None:
    """What is selected becomes the primary selection, tree or no tree. None on a desktop that has none."""
    scene, text = sender.scene, ""
    if not (board := scene.call.backend.boards.get(Selection.PRIMARY)):
        return None
    await sender.press(scene.traits.file_dialog.select_all)
    await sender.settle()
    async for _ in retry("the field's text", 0, at_least=_ANSWER_SECONDS):
        # Until the app has taken the selection it is the person's, which is not to be read.
        if (await board.version()).pid in (0, scene.window.pid):
            with contextlib.suppress(DeskhandError):
                text = found if isinstance(found := await BoardClipboard(board).get(), str) else ""
        if text.startswith(wanted):
            break
    return text
