"""Completing an Open or Save dialog."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.confirm import confirm_choice
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Expectation, Found, ReadBack, wrong
from deskhand.engine.files import admit_hidden
from deskhand.engine.observe.read import read_window
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.observe.settle import settle
from deskhand.engine.on_disk import home_of
from deskhand.engine.operations.blind_files import may_be_file_dialog, may_save, not_a_file_dialog, type_path
from deskhand.engine.operations.replace import replace_text, retype
from deskhand.engine.operations.ticked_files import has_ticks, tick
from deskhand.engine.own import Own
from deskhand.engine.view import View
from deskhand.engine.windows import current
from deskhand.model import Node, Role, State, Window, WindowKind, failed, unsupported
from deskhand.model.dialogs import FileDialog, folder_field, is_surely_for_name, name_field, path_fields
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS
from deskhand.model.text import quote
from deskhand.waiting import retry

# A dialog checks the path, and an app may load or write the file, before the dialog goes.
_CLOSING_SECONDS = 3
_MAX_COMPLETIONS = 3


@dataclass(frozen=True, slots=True)
class ChooseFile:
    file: Path
    # Whether this call has asked about a hidden file already.
    is_admitted: bool = False

    async def __call__(self, scene: Scene) -> Delivery:
        dialog, file, choosers = scene.window, self.file, scene.call.backend.extras.choosers
        if dialog.is_tab:
            return await _give_to_page(scene, file)
        lists = dialog.kind is WindowKind.DIALOG and any(node.role in COLLECTIONS for node in scene.view.tree.walk())
        is_blind = scene.view.is_empty and may_be_file_dialog(dialog)
        if not (choosers.is_file_dialog(dialog) if choosers else lists or is_blind):
            raise not_a_file_dialog(dialog)
        own = scene.call.session.state(Own).files
        await admit_hidden(scene.call, [file], again=not self.is_admitted)
        saves = await may_save(scene, file) if is_blind else FileDialog(dialog, scene.view.tree).saves
        opening = await confirm_choice(scene, saves, file)
        own.chosen[dialog.id] = file
        if has_ticks(scene):
            step = await tick(scene, file)
        elif choosers:
            step = Step(InputKind.KEYS, lambda sender: choosers.file(dialog, file, sender.hands))
        elif is_blind:
            step = Step(InputKind.KEYS, lambda sender: type_path(sender, str(file)))
        elif scene.traits.file_dialog.show_name:
            step = await _go_and_name(scene, file)
        elif (place := folder_field(scene.view.tree)) and (field := name_field(scene.view.tree)):
            step = await _fill_folder_and_name(scene, place, field, file)
        else:
            field = await _path_field(scene, file)
            await (await replace_text(scene, field, str(file), commit=False)).settle()
            await _wait_until_enabled(scene)
            step = _submit(scene, field, str(file))
            if file.is_dir() and not saves and step.by_input:
                step = replace(step, by_input=_then_accept_folder(scene, field, step.by_input))

        async def check(after: View) -> ReadBack:
            if not await current(scene.call, dialog.id):
                return await check_closed()
            asks = any(node.role in (Role.DIALOG, Role.ALERT) for each in after.tree.children for node in each.walk())
            if asks or await _new_windows(scene):
                return UNKNOWN
            return wrong("the dialog stayed open" + ("" if file.exists() else f"; {quote(str(file))} does not exist"))

        async def check_closed() -> ReadBack:
            """A dialog closes on Cancel too, and an app may then fail to read or write the file."""
            async for _ in retry("the file to be written or shown", _CLOSING_SECONDS):
                now = await _traces(scene, file)
                if (now.written and now.written != earlier.written) or now.mentions > earlier.mentions:
                    if opening:
                        own.add(opening)
                    return INTENDED
                if any(each.kind is WindowKind.DIALOG for each in await _new_windows(scene)):
                    break
            unwritten = "the file was not written and " * (saves is not False and not file.is_dir())
            return ReadBack(Found.UNKNOWN, f"the dialog closed, but {unwritten}the app does not name it")

        earlier = await _traces(scene, file)
        return replace(await deliver(scene, step), expected=Expectation(check, check_closed, seconds=_CLOSING_SECONDS))


async def _fill_folder_and_name(scene: Scene, place: Node, field: Node, file: Path) -> Step:
    """Such a dialog would put its folder before a whole path too."""
    folder, name = (file, "") if file.is_dir() else (file.parent, file.name)
    if not folder.is_dir():
        raise failed(f"the folder {quote(str(folder))} does not exist", "Choose one that does.")

    async def go(sender: Sender) -> None:
        await give_focus(sender, place)
        await retype(sender, str(folder))
        await sender.press("Return")

    if Path(place.value or "") != folder:
        await (await deliver(scene, Step(InputKind.KEYS, go, is_preparation=True))).settle()
        view = await read_again(scene)
        if not view or not (now := view.same(place)) or Path(now.value or "") != folder or await _new_windows(scene):
            raise failed(f"the dialog did not go to {quote(str(folder))}, so it was not completed", "Take a snapshot.")
    await (await replace_text(scene, field, name, commit=False)).settle()
    return _submit(scene, field, name)


async def _give_to_page(scene: Scene, file: Path) -> Delivery:
    tabs = scene.call.desktop.tabs
    if not tabs.wants_file(scene.window):
        raise unsupported("the page has not asked for a file", "Click its button for that first.")
    await admit_hidden(scene.call, [file])
    if not file.exists():
        raise failed(f"{quote(str(file))} does not exist", "Choose a file that does.")

    def mentions(view: View) -> int:
        return sum(words.count(file.name) for words in view.tree.words())

    async def check(after: View) -> ReadBack:
        return INTENDED if mentions(after) > mentions(scene.view) else NO_READ_BACK

    return (await deliver(scene, Step(InputKind.KEYS, lambda _: tabs.give_file(scene.window, file)))).expecting(check)


async def _new_windows(scene: Scene) -> list[Window]:
    known = {window.id for window in scene.app_windows}
    return [window for window in await sibling_windows(scene.call, scene.window) if window.id not in known]


class _Traces(NamedTuple):
    # When the file was last written, or something was put into the folder.
    written: int | None
    # How often the titles of the app's main windows, and the window that owns the dialog, hold the file's name.
    mentions: int


async def _traces(scene: Scene, file: Path) -> _Traces:
    call, texts = scene.call, []
    for window in await sibling_windows(call, scene.window):
        if (window.kind is WindowKind.NORMAL or window.id == scene.window.owner) and window.id != scene.window.id:
            is_owner = window.id == scene.window.owner and await call.guard.shows(window)
            texts += [window.title, *((await read_window(call, window)).tree.words()[1:] if is_owner else ())]
    name = re.compile(rf"(?<!\w){re.escape(file.stem)}(?!\w)")
    return _Traces(file.stat().st_mtime_ns if file.exists() else None, sum(len(name.findall(each)) for each in texts))


async def _path_field(scene: Scene, file: Path) -> Node:
    shown = name_field(scene.view.tree)
    if shown and is_surely_for_name(shown):
        return shown
    if keys := scene.traits.file_dialog.show_path:
        keys = f"{scene.traits.file_dialog.before_folder * file.is_dir()} {keys}"
        asked = await deliver(scene, Step(InputKind.KEYS, lambda sender: sender.press(keys), is_preparation=True))
        async for _ in retry("a field for the path", scene.traits.lag + 1):
            await asked.settle()
            view = await read_again(scene)
            fields = path_fields(view.tree) if view else []
            new = (each for each in fields if not scene.view.same(each) or State.FOCUSED in each.states)
            if field := next(new, None):
                return field
    if shown:
        return shown
    raise unsupported("this dialog has no field for a path", "Click the file in its list.")


async def _go_and_name(scene: Scene, file: Path) -> Step:
    """For a dialog that takes the folder and the name apart."""
    keys, earlier, controls = scene.traits.file_dialog, name_field(scene.view.tree), scene.accessibility.controls
    folder = file if file.is_dir() else file.parent
    place = str(file if file.exists() else folder)

    async def seen(what: str, find: Callable[[View], Node | None]) -> Node:
        async for _ in retry(what, scene.traits.lag + _CLOSING_SECONDS):
            if (view := await read_again(scene)) and (found := find(view)):
                return found
        raise failed(f"the dialog did not show {what}, so it was not completed", "Take a snapshot.")

    def path_field(view: View) -> Node | None:
        node = view.focused()
        return node if node and State.EDITABLE in node.states and not (earlier and node.id == earlier.id) else None

    def folder_button(view: View) -> Node | None:
        names = (folder.name, "Home") if folder == home_of(scene.window) else (folder.name,)
        shown = (each for each in view.tree.walk() if each.role is Role.BUTTON and each.name in names)
        return None if view.same(location) else next(shown, None)

    def listing(view: View) -> Node | None:
        return next((each for each in view.tree.walk() if each.role in COLLECTIONS and row_in(each)), None)

    def row_in(holder: Node) -> Node | None:
        return next((each for each in holder.children if _is_entry(next(iter(each.words()), ""), file.name)), None)

    def selected_row(view: View) -> Node | None:
        row = (holder := listing(view)) and row_in(holder)
        return row if row and State.SELECTED in row.states else None

    await deliver(scene, Step(InputKind.KEYS, lambda sender: sender.press(keys.show_path), is_preparation=True))
    location = await seen("a field for the path", path_field)
    await (await replace_text(scene, location, place, commit=False)).settle()
    await deliver(scene, replace(_submit(scene, location, place), by_accessibility=None, is_preparation=True))
    await seen(f"the folder {quote(folder.name)}", folder_button)
    await controls.perform(scene.view.tree, keys.show_name)
    await settle(scene.call, scene.window, time.monotonic())
    if (view := await read_again(scene)) and (field := name_field(view.tree)):
        await (await replace_text(scene, field, file.name, commit=False)).settle()
    elif not file.exists():
        raise failed(f"{quote(str(file))} does not exist", "Choose a file that does.")
    elif file != folder:
        holder = await seen(f"{quote(file.name)} in its list", listing)
        if (row := row_in(holder)) and State.SELECTED not in row.states:
            await controls.choose(holder, row)
        await seen(f"{quote(file.name)} as selected", selected_row)
    return Step(InputKind.KEYS, None, lambda: controls.accept(scene.view.tree))


def _is_entry(label: str, name: str) -> bool:
    """A row may add the kind of file, as in "notes.txt. File"."""
    return label == name or label.startswith(f"{name}. ")


async def _wait_until_enabled(scene: Scene) -> None:
    """A dialog ignores Return until it has enabled its accept button."""
    disabled = [node for node in scene.view.tree.walk() if node.role is Role.BUTTON and State.DISABLED in node.states]
    async for _ in retry("the accept button", 0, at_least=scene.traits.file_dialog.enable_seconds if disabled else 0):
        view = await read_again(scene)
        if not view or any((now := view.same(node)) and State.DISABLED not in now.states for node in disabled):
            return


def _then_accept_folder(scene: Scene, field: Node, submit: ByInput) -> ByInput:
    """At Return, KDE's dialog only goes into a folder and empties its field. Its button takes the folder shown."""

    async def by_input(sender: Sender) -> None:
        await submit(sender)
        await sender.settle()
        view = await read_again(scene)
        now = await scene.accessibility.texts.text(field) if view and view.same(field) else None
        if view and now and not now.text and not await _new_windows(scene):
            buttons = [*filter(FileDialog(view.window, view.tree).is_accepted_by, view.tree.walk())]
            if buttons and State.DISABLED not in buttons[-1].states and sender.can(InputKind.CLICK):
                await sender.click(await require_free_point(scene, view, buttons[-1]))

    return by_input


def _submit(scene: Scene, field: Node, path: str) -> Step:
    """Accept the dialog, but only while its field holds the path."""
    texts, since = scene.accessibility.texts, time.monotonic()

    async def holds_path() -> bool:
        """A dialog may complete the path to the name of another file. It does not do so again after a deletion."""
        for _ in range(_MAX_COMPLETIONS):
            await settle(scene.call, scene.window, since)
            now = await texts.text(field)
            if not now or not now.text.startswith(path):
                return False
            if now.text in (path, path + os.sep):
                return True
            await texts.replace_text(field, len(path), -1, "")
        return False

    async def by_accessibility() -> None:
        if not await holds_path():
            raise Undelivered("the dialog changed the field")
        await scene.accessibility.controls.accept(scene.view.tree)

    async def by_input(sender: Sender) -> None:
        await give_focus(sender, field)
        # A dialog may take a selected file over a new name, and drop the selection only at an edit with the focus.
        if not Path(path).exists() and any(State.SELECTED in node.states for node in scene.view.tree.walk()):
            await texts.replace_text(field, 0, -1, "")
        # A dialog may rewrite a field that lacks the focus from the files that are selected.
        if not await holds_path():
            await texts.replace_text(field, 0, -1, path)
        if not await holds_path():
            raise failed(f"the dialog changed {describe(field)}, so it was not completed", "Take a snapshot.")
        # Return would take the slash that the dialog offers, and with it the name of the folder's only subfolder.
        if (now := await texts.text(field)) and now.start == len(path) < now.end:
            await sender.press("Delete")
        await sender.press("Return")

    return Step(InputKind.KEYS, by_input, by_accessibility)
