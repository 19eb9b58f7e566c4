"""Saving a document: asking the app, completing the dialogs that it shows, and finding the file written.

Each dialog is completed by an action of its own, so the guard checks every step as if the agent had taken it.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from deskhand.backends.protocols import Disturbance, InputKind, Reach, Undelivered
from deskhand.engine.act.deliver import Step, chords, deliver
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Delivery, Plan, Scene
from deskhand.engine.act.reply import conclude
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, Evidence, Found, ReadBack, wrong
from deskhand.engine.call import Call
from deskhand.engine.documents.saving import admit_saving
from deskhand.engine.files import admit_hidden, admit_writing
from deskhand.engine.locate.sheets import open_sheet
from deskhand.engine.locate.targets import resolve
from deskhand.engine.observe.read import lines, read_window, renderer
from deskhand.engine.observe.report import read_new_window, report, sibling_windows
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.observe.settle import settle
from deskhand.engine.on_disk import Stamp, possible_files, small_text, stamp, with_endings
from deskhand.engine.operations.files import ChooseFile
from deskhand.engine.operations.keyboard import PressKeys
from deskhand.engine.operations.menus import ChooseItem
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.select import Select
from deskhand.engine.operations.text import end_editing, is_edited_shape, open_comment
from deskhand.engine.options import Route
from deskhand.engine.own import Own
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window, current, describe_window, main_window, top_windows, use
from deskhand.model import DeskhandError, Node, Role, State, Window, WindowKind, failed, invalid, unsupported
from deskhand.model.delimited import ENDINGS, respelled_numbers
from deskhand.model.dialogs import cancels, file_dialog
from deskhand.model.documents import outside_documents, shows_unsaved
from deskhand.model.saving import (
    SAVE,
    SAVE_AS,
    answer_for,
    back_to_types,
    buttons,
    endings_in,
    export_labels,
    file_menu_button,
    format_buttons,
    menu_item,
    other_format,
    type_for,
)
from deskhand.model.selector import parse_target
from deskhand.model.text import count, quote
from deskhand.waiting import retry

# How long an app may be idle, with no file written and no dialog shown, before it is taken to have done nothing.
_IDLE_SECONDS, _DIALOG_SECONDS = 1.5, 5.0
# An app may make the file first, and fill it later.
_EMPTY_SECONDS = 1.0
_MAX_DIALOGS = 6
_NAMING = (Role.BUTTON, Role.TOGGLEBUTTON, Role.TAB)


async def save(call: Call, file: Path | None) -> Result:
    if file and file.is_dir():
        raise invalid(f"{quote(str(file))} is a folder", "Give the path of a file in it.")
    return await _Saving(call, file).run()


async def _finish_cell_comment(scene: Scene) -> None:
    """A sheet is saved without what was typed into a comment that is still open."""
    documents = (node for node in scene.view.whole.walk() if node.role is Role.DOCUMENT)
    sheet = next((each for each in documents if any(node.grid and node.grid.sheet for node in each.walk())), None)
    if sheet and (any(map(is_edited_shape, sheet.walk())) or await open_comment(scene, None)):
        await end_editing(scene)


class _Saving:
    # The document's window before the first input, and the app's windows then.
    _before: View
    _earlier: list[Window]

    def __init__(self, call: Call, file: Path | None) -> None:
        self._call, self._file, self._options = call, file, call.options
        self._stamps: dict[Path, Stamp | None] = {}
        # The text before saving, if the document is a CSV or TSV file.
        self._old_text = ""
        self._seen = call.session.baselines()
        self._disturbed: set[Disturbance] = set()
        self._notes: list[str] = []
        self._has_named_file = self._has_exported = False
        # The endings that were on offer in a dialog that lacked the wanted one.
        self._formats: list[str] = []
        # What chooses the wanted format in the file dialog, for an app that does not go by the ending.
        self._choose_type: tuple[Plan, Window] | None = None

    async def run(self) -> Result:
        call = self._call
        await self._start()
        read_back = await self._follow()
        changes, window = [], await current(call, self._before.window.id)
        if window:
            # The steps between have moved the baseline, and the agent has seen none of their diffs.
            use(call, window)
            call.session.window_state(window).baseline = self._seen.get(window.id) or lines(call, self._before)
            changes = await report(call, self._before, await read_window(call, window), self._earlier)
        if read_back.found is Found.WRONG:
            message = "\n".join([f"it is not saved: {read_back.detail}", *changes])
            raise failed(message, "Answer the dialog, if there is one, or save it under another path.")
        if self._old_text and (written := self._written()) and written.suffix.lower() in ENDINGS:
            self._notes.append(await asyncio.to_thread(lambda: respelled_numbers(self._old_text, small_text(written))))
        note = "; ".join(filter(None, [read_back.detail, *dict.fromkeys(self._notes)]))
        response = "the file was written" if read_back.found is Found.INTENDED else ""
        evidence = Evidence(replace(read_back, detail=note), response=response)
        result = await conclude(call, evidence, changes, self._disturbed, **read_back.data)
        if read_back.data:
            head, _, rest = result.text.partition("\n")
            wrote = f"wrote {quote(read_back.data['path'])}, {count(read_back.data['bytes'], 'byte')}"
            result.text = "\n".join(filter(None, [head, wrote, rest]))
        if window and call.options.screenshot:
            await attach_screenshot(call, window, result)
        return result

    async def _start(self) -> None:
        """Ask the app to save, unless its Save dialog is open already."""
        call = self._call
        chosen = await choose_window(call)
        main = main_window(chosen, await top_windows(call))
        if chosen.id != main.id:
            view = (await resolve(call, None, to_act=True)).view
            dialog = file_dialog(view.window, view.tree)
            if dialog and dialog.saves is not False and self._file:
                self._earlier = [each for each in await sibling_windows(call, main) if each.id != chosen.id]
                await self._prepare(await read_window(call, main))
                return

        async def ask(scene: Scene) -> Delivery | Result:
            self._earlier = scene.app_windows
            await self._prepare(scene.view)
            await _finish_cell_comment(scene)
            if not self._file:
                return await self._ask(scene, SAVE, "mod+s")
            if button := file_menu_button(scene.view.tree):
                return await ChooseItem([button.name, "Save As"], depth=1)(scene)
            # Only in a browser does the key for Save always ask for a path. Elsewhere it would overwrite the old file.
            return await self._ask(scene, SAVE_AS, "mod+s" if scene.traits.web else "mod+shift+s")

        await self._perform(Plan(None, ask), main if chosen.id != main.id else None, is_traced=True)

    async def _prepare(self, view: View) -> None:
        call, self._before = self._call, view
        known = list(call.session.state(Own).files.paths)
        if self._file:
            await admit_hidden(call, [self._file])
            await admit_writing(call, self._file)
            files = with_endings(self._file)
        else:
            await admit_saving(call, view)
            files = await asyncio.to_thread(possible_files, view.window, known, call.folder, new_too=True)
            if not files:  # an app with several files in one window, such as Meld, names them on buttons or tabs
                names = " - ".join(node.name for node in outside_documents(view.tree) if node.role in _NAMING)
                files = await asyncio.to_thread(possible_files, replace(view.window, title=names), known, call.folder)
        self._stamps = {each: stamp(each) for each in files}
        if not view.withheld and any(ending in view.window.title.lower() for ending in ENDINGS):
            shown = await asyncio.to_thread(possible_files, view.window, known, call.folder)
            self._old_text = next((small_text(each) for each in shown if each.suffix.lower() in ENDINGS), "")
            await self._keep_spellings(view)

    async def _keep_spellings(self, view: View) -> None:
        """An app that has taken 00123 for a number would save 123, though nobody touched that cell."""
        table = next((node for node in view.tree.walk() if node.grid and node.grid.sheet), None)
        with contextlib.suppress(Undelivered):
            sheet = await open_sheet(self._call, table) if table else None
            if sheet and await sheet.lost_spellings():
                await self._call.guard.wait_until_clear()
                kept = await sheet.lost_spellings(restore=True)
                self._notes.append(f"{count(len(kept), 'number')} kept the spelling that the file had")

    async def _ask(self, scene: Scene, label: re.Pattern[str], keys: str | None) -> Delivery | Result:
        """By the item of a closed menu, which leaves the person's keyboard alone, or else by the usual keys."""
        call, item = self._call, None
        if call.options.allows(Route.ACCESSIBILITY) and not scene.view.no_tree:
            # A Mac's items are disabled while the app is behind, and there the usual keys for Save As duplicate.
            is_behind = scene.traits.menus_need_focus and label is not SAVE
            tree = (await read_window(call, scene.window, Reach(menus=True))).tree
            item = menu_item(tree, label, disabled_too=is_behind)
        if item and State.DISABLED in item.states:
            return await ChooseItem([item.name], depth=1, closed_item=item)(scene)

        async def check(after: View) -> ReadBack:
            return INTENDED if self._written() else NO_READ_BACK

        if item:
            step = Step(InputKind.CLICK, None, lambda: scene.accessibility.controls.press(item), needs_pixels=False)
            return (await deliver(scene, step)).expecting(check)
        if not keys:
            raise unsupported("only its menu can export, and that takes the accessibility route", "Leave out --tier.")
        return (await PressKeys(chords(call, keys))(scene)).expecting(check)

    async def _follow(self) -> ReadBack:
        """Complete dialogs until a file is written, or the app does nothing more."""
        answered, idle_since, was_busy = 0, time.monotonic(), False
        async for _ in retry("the file to be written", at_least=_IDLE_SECONDS):
            dialog = await self._dialog()
            if dialog and answered < _MAX_DIALOGS and await self._complete(dialog):
                answered, idle_since = answered + 1, time.monotonic()
                continue
            written = self._written()
            if written and not dialog and await self._is_finished(written):
                if self._file and (other := other_format(written, _first_bytes(written))):
                    return wrong(f"the app wrote {quote(str(written))}, but in the format of {other}")
                renamed = f"the app named it {quote(written.name)}" * bool(self._file and written != self._file)
                return ReadBack(Found.INTENDED, renamed, _facts(written))
            window = await current(self._call, self._before.window.id)
            shows_progress = dialog and any(node.role is Role.PROGRESSBAR for node in dialog.tree.walk())
            is_busy = bool(window and await self._call.backend.activity.busy(window))
            if shows_progress or (written and not dialog) or (is_busy and was_busy):
                idle_since = time.monotonic()
            elif time.monotonic() - idle_since > (_DIALOG_SECONDS if self._file and not dialog else _IDLE_SECONDS):
                # A dialog has had time to close, as one does that was answered just now.
                return _stopped_at(dialog.window, written) if dialog else self._nothing_written(window)
            was_busy = is_busy
        return ReadBack(Found.UNKNOWN, "the app was still at work when the time ran out")

    def _nothing_written(self, window: Window | None) -> ReadBack:
        if self._has_named_file:
            return wrong(f"the app did not write {quote(str(self._file))}")
        if self._file:
            return wrong("the app showed no Save dialog. Open that from its menus, and then save again")
        if window and shows_unsaved(window.title):
            return wrong("the app wrote no file, and still shows unsaved changes")
        if shows_unsaved(self._before.window.title):
            return ReadBack(Found.UNKNOWN, "the app shows it as saved, but its file could not be found")
        if any(self._stamps.values()):
            return ReadBack(Found.UNCHANGED, "the app shows no unsaved changes, and did not write the file")
        return ReadBack(Found.UNKNOWN, "the document's file could not be found. To be sure, give a path")

    def _written(self) -> Path | None:
        files = with_endings(self._file) if self._file else self._stamps
        return next((each for each in files if stamp(each) not in (None, self._stamps.get(each))), None)

    async def _is_finished(self, file: Path) -> bool:
        """Whether the app has come to rest, and has neither touched the file nor shown a dialog meanwhile."""
        first, window = stamp(file), await current(self._call, self._before.window.id)
        async for _ in retry("the app to finish", 0, at_least=0 if first and first[1] else _EMPTY_SECONDS):
            if window and not await settle(self._call, window, time.monotonic()):
                return False
            if stamp(file) != first or await self._dialog():
                return False
        return True

    async def _dialog(self) -> View | None:
        """The frontmost that has opened since the start."""
        known = {each.id for each in self._earlier}
        for window in await sibling_windows(self._call, self._before.window):
            if window.id not in known and (window.kind is WindowKind.DIALOG or window.modal or window.is_file_chooser):
                await settle(self._call, window, time.monotonic())
                view = await read_new_window(self._call, window)
                return view if await current(self._call, window.id) else None
        return None

    async def _complete(self, view: View) -> bool:
        """False for a dialog that is not for this command to answer."""
        choosers = self._call.backend.extras.choosers
        asks_for_path = file_dialog(view.window, view.tree) or (choosers and choosers.is_file_dialog(view.window))
        if self._choose_type and (back := back_to_types(view.tree)):
            await self._click(back, view)
            await self._perform(*self._choose_type)
            self._has_named_file = False
            return True
        is_early = self._file and not (self._has_named_file or asks_for_path)
        if self._file and is_early and (presses := format_buttons(view.tree, self._file)):
            for each in presses:
                await self._click(each, view)
            return True
        if self._has_named_file or not (asks_for_path or (view.is_empty and self._file)):
            named = self._file if self._has_named_file else None
            answer = (
                None if asks_for_path else answer_for(view.tree, named, replaces=bool(named and self._stamps[named]))
            )
            if answer:
                await self._click(answer.button, view)
                self._notes.append(answer.note)
            return answer is not None
        if not self._file:
            await self._cancel(view)
            raise invalid("the app asks where to save this document", "Give it a path: save PATH")
        if not await self._exports_instead(view, self._file):
            try:
                await self._perform(Plan(None, ChooseFile(self._file, is_admitted=True), names_file=True), view.window)
            except DeskhandError:
                await self._cancel(view)
                raise
            self._has_named_file = True
        return True

    async def _exports_instead(self, dialog: View, file: Path) -> bool:
        """An app that has an Export dialog too would add its own ending to a format that this one does not list."""
        call, window = self._call, self._before.window
        lists = [node for node in dialog.tree.walk() if node.role is Role.COMBOBOX]
        listed: list[str] = []
        self._choose_type = None
        for box in lists:
            types = [each.name for each in await call.backend.accessibility.controls.options(box)]
            listed += types
            if (wanted := type_for(file, types)) and wanted != box.value and not self._choose_type:
                ref = parse_target(renderer(call, dialog.window).ref(box))
                self._choose_type = Plan(ref, Select(wanted)), dialog.window
        offered, labels = endings_in(listed), export_labels(file, listed)
        if not labels or (self._has_exported and not offered):
            return False
        menus = (await read_window(call, window, Reach(menus=True))).tree
        label = next((each for each in labels if menu_item(menus, each)), None)
        if not label:
            return False
        await self._cancel(dialog)
        self._formats += offered
        if self._has_exported:
            formats = " ".join(dict.fromkeys(self._formats))
            raise unsupported(f"the app does not write this document as {file.suffix}", f"Use one of: {formats}")
        self._has_exported = True
        await self._perform(Plan(None, lambda scene: self._ask(scene, label, None)), window)
        return True

    async def _click(self, node: Node, dialog: View) -> None:
        await self._perform(Plan(parse_target(renderer(self._call, dialog.window).ref(node)), Click()), dialog.window)

    async def _cancel(self, dialog: View) -> None:
        call = self._call
        if button := next(filter(cancels, buttons(dialog.tree)), None):
            plan = Plan(parse_target(renderer(call, dialog.window).ref(button)), Click())
        else:
            plan = Plan(None, PressKeys(keys := chords(call, "Escape")), keys=keys)
        with contextlib.suppress(DeskhandError):
            await self._perform(plan, dialog.window)
        use(call, self._before.window)

    async def _perform(self, plan: Plan, window: Window | None, *, is_traced: bool = False) -> None:
        with self._as_step(window, is_traced=is_traced):
            self._disturbed.update(map(Disturbance, (await perform(self._call, plan)).data["disturbed"]))

    @contextlib.contextmanager
    def _as_step(self, window: Window | None, *, is_traced: bool) -> Iterator[None]:
        """What the caller expects, and wants a picture of, comes after the last step."""
        call, tracer = self._call, self._call.tracer
        call.options = replace(self._options, expect=None, screenshot=False)
        if window:
            call.options = replace(call.options, app=None, window=window.id)
            use(call, window)  # or a handle would follow a dialog that stays open beside it
        call.tracer = tracer if is_traced else None
        try:
            yield
        finally:
            call.options, call.tracer = self._options, tracer


def _stopped_at(dialog: Window, written: Path | None) -> ReadBack:
    if written and _facts(written)["bytes"]:
        return ReadBack(Found.UNKNOWN, "the file was written, but the app has a message", _facts(written))
    return wrong(f"the app shows {describe_window(dialog)}")


def _first_bytes(file: Path) -> bytes:
    with contextlib.suppress(OSError), file.open("rb") as opened:
        return opened.read(8)
    return b""


def _facts(file: Path) -> dict[str, str | int]:
    return {"path": str(file), "bytes": (stamp(file) or (0, 0))[1]}
