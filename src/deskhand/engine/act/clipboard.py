"""A session's own clipboard, which is in place only for its own paste. `saved_clipboard.py` keeps the person's."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextvars import ContextVar
from typing import NamedTuple

import psutil

from deskhand.backends.protocols import Disturbance, Rest, Selection, TextState, Undelivered
from deskhand.backends.protocols.clipboard import Formats
from deskhand.engine.call import Call
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.read import read_window
from deskhand.engine.saved_clipboard import Borrower, SavedSelection
from deskhand.engine.view import View
from deskhand.engine.windows import current
from deskhand.model import DeskhandError, Node, Role, State, Window
from deskhand.model.editing import may_paste, says_copy, says_paste
from deskhand.model.selector import Ref, Selector, Target
from deskhand.waiting import retry

_TURN_SECONDS = 15
# How long after an app has settled its copy may take to show, where that passes through a compositor.
_COPY_SECONDS = 0.3
_MAX_FIELDS = 40
_OWN_COPY = "the copy is on this session's own clipboard. For the person's, use clipboard-set"
_FORMULAS = (
    "the clipboard was used since these cells were copied, so references in pasted formulas may not be adjusted."
    " Check them, or copy and paste in one call"
)
_WITHHELD = (
    "the app asked for the person's clipboard, and got nothing."
    " If it was meant to paste that, do the same again, which is a sensitive action"
)
_DETAILS = {
    Selection.CLIPBOARD: "It would paste what you copied last into {}, and could read it there.",
    Selection.PRIMARY: "It would paste the text that you selected last into {}, and could read it there.",
}


class OwnContent(dict[Selection, Formats]):
    """A session's state: what it copied and selected last."""

    # What `clipboard-set` put on the person's clipboard, as opposed to a copy that is the session's alone.
    shared: Formats | None = None
    # The latest copy from a spreadsheet.
    from_sheet: Formats | None = None

    @property
    def has_copied(self) -> bool:
        return self.get(Selection.CLIPBOARD, self.shared) is not self.shared


class _LearnedPastes(set[tuple[int, str]]):
    """A session's state: by an app's pid, the keys and buttons at which it asked for the clipboard."""


class _Deselected(NamedTuple):
    field: Node
    before: TextState
    after: TextState
    # Shift and an arrow go on from the caret's end of the selection.
    is_backward: bool


class _DeselectedByWindow(dict[str, _Deselected]):
    """A session's state: text that an app deselected when the person got the primary selection back."""


def is_private(call: Call) -> bool:
    return bool(call.host and call.host.facts()["desktop"])


class ClipboardUse:
    """One action's use of the selections."""

    def __init__(self, call: Call, window: Window | None, others: set[int], *, deselects: bool) -> None:
        self.disturbed: set[Disturbance] = set()
        self.has_pasted = False
        self.in_password = False
        self.view: View | None = None
        # A launch has no window at first, and knows its app by the processes that it has started.
        self.window = window
        self.started: Callable[[int], bool] = lambda pid: False
        self._call, self._others = call, others
        self._selections = call.desktop.selections
        self._own = call.session.state(OwnContent)
        self._allowed: set[Selection] = set()
        self._has_turn = False
        self._learned = call.session.state(_LearnedPastes)
        # The latest input that might paste, and whether the app has asked for the content that is withheld.
        self._unfamiliar, self._was_refused = "", False
        self._borrower = Borrower(
            self._own,
            self._is_app,
            self._person_is_active,
            self._person_is_in_app,
            lambda text: self.in_password or call.desktop.passwords.shows(text),
            lambda: is_private(call),
            deselects,
            self._has_sheet,
        )

    @property
    def _window(self) -> Window:
        assert self.window
        return self.window

    def _is_app(self, pid: int) -> bool:
        """An app may leave the clipboard to a helper, but an app that it started is another app."""
        if not self.window:
            return self.started(pid)
        if pid == self._window.pid or pid in self._others or not pid:
            return pid == self._window.pid
        with contextlib.suppress(psutil.Error):
            parents = (each.pid for each in psutil.Process(pid).parents())
            return next((each for each in parents if each in self._others | {self._window.pid}), 0) == self._window.pid
        return False

    def _has_sheet(self) -> bool:
        return bool(self.view and any(node.grid and node.grid.sheet for node in self.view.tree.walk()))

    async def _person_is_active(self) -> bool:
        return not await self._call.backend.input.seat.wait_for_rest(Rest.MOMENT, 0)

    async def _person_is_in_app(self) -> bool:
        windows = await self._call.backend.windows.windows()
        return any(each.focused and self._is_app(each.pid) for each in windows)

    async def _take_turn(self) -> None:
        """There is one real clipboard, so two sessions cannot copy or paste at once."""
        if not self._has_turn:
            with contextlib.suppress(TimeoutError), self._call.deadline.paused():
                self._has_turn = await asyncio.wait_for(self._call.desktop.clipboard_turn.acquire(), _TURN_SECONDS)

    def may_copy(self) -> None:
        self._borrower.may_copy = True

    async def before_copy(self) -> None:
        await self._take_turn()
        if saved := self._selections.get(Selection.CLIPBOARD):
            with self._call.deadline.paused():
                await saved.save_in_full()
        self._borrower.may_copy = self._borrower.means_to_copy = True

    async def _collect(self, saved: SavedSelection) -> Borrower | None:
        earlier = self._own.get(saved.selection)
        waits = self._borrower.means_to_copy and saved.selection is Selection.CLIPBOARD
        async for _ in retry("the copy", 0, at_least=_COPY_SECONDS * waits):
            if (author := await saved.collect()) or self._own.get(saved.selection) is not earlier:
                break
        self._borrower.means_to_copy &= not waits
        return author

    async def must_ask(self, selection: Selection = Selection.CLIPBOARD) -> bool:
        """Whether a paste now would be of someone else's content, and has not been allowed yet."""
        if selection in self._allowed or (selection is Selection.PRIMARY and selection not in self._selections):
            return False
        if not (saved := self._selections.get(selection)):
            return self._own.shared is None
        await self._collect(saved)
        return selection not in self._own and not await saved.is_empty()

    async def before_paste(self, selection: Selection = Selection.CLIPBOARD) -> None:
        if await self.must_ask(selection):
            detail = _DETAILS[selection].format(self._window.app_name)
            await self._call.guard.confirm(Sensitive.CLIPBOARD_PASTE, detail)
            self._allowed.add(selection)
        await self._take_turn()
        if selection in self._own:
            await self.lend(selection)
        elif saved := self._selections.get(selection):
            await saved.put_back()

    def has_pasted_at(self, name: str) -> bool:
        return bool(self.window and (self.window.pid, name) in self._learned)

    async def before_unfamiliar(self, name: str) -> None:
        """For a key or a button that might paste. The app gets the session's content, or else nothing.

        If it asks for the person's, that input counts as a paste from then on. It cannot be sent again by itself,
        since it may have done something else as well.
        """
        saved, self._unfamiliar = self._selections.get(Selection.CLIPBOARD), name
        if not saved or not saved.board.knows_readers:
            return
        with contextlib.suppress(DeskhandError), self._call.deadline.paused():
            if self._call.guard.would_ask(Sensitive.CLIPBOARD_PASTE) and await self.must_ask():
                await self._take_turn()
                if await saved.withhold(self._borrower, self._note_refused):
                    self.has_pasted = True
                    self.disturbed.add(Disturbance.CLIPBOARD)
                    await self._call.backend.activity.catch_up(self._window, _COPY_SECONDS)
            else:
                await self.lend()

    def _note_refused(self) -> None:
        self._was_refused = True
        self._learned.add((self._window.pid, self._unfamiliar))

    async def before_choosing(self, labels: Sequence[str]) -> None:
        self.may_copy()
        name = " > ".join(labels)
        if any(map(says_paste, labels)) or (labels and self.has_pasted_at(name)):
            await self.before_paste()
        elif any(map(says_copy, labels)):
            await self.before_copy()
        elif self.window and any(map(may_paste, labels)):
            # A web page has many buttons without a label, and needs the browser's permission to read the clipboard.
            is_web = (await self._call.backend.apps.traits(self.window)).web
            if not is_web or all(labels):
                await self.before_unfamiliar(name)

    async def before_menu(self) -> None:
        """An app disables Paste in a menu that opens while the clipboard holds no text."""
        saved = self._selections.get(Selection.CLIPBOARD)
        if saved and Selection.CLIPBOARD in self._own and not saved.has_text:
            await self.lend()

    async def lend(self, selection: Selection = Selection.CLIPBOARD) -> None:
        """Put the session's own content in place, if it has any."""
        if selection in self._own and selection in self._selections:
            await self._take_turn()
            await self._lend(selection)

    async def _lend(self, selection: Selection) -> None:
        saved = self._selections[selection]
        if await saved.lend(self._borrower, self._window.pid):
            self.has_pasted = True
            if selection is Selection.CLIPBOARD and not saved.was_bypassed:
                self.disturbed.add(Disturbance.CLIPBOARD)
            await self._call.backend.activity.catch_up(self._window, _COPY_SECONDS)

    async def lend_text(self, text: str) -> bool:
        """Put a text in place for this action's paste, if that can be done. The session keeps what it copied."""
        formats_of = self._call.backend.extras.text_formats
        if not formats_of or Selection.CLIPBOARD not in self._selections:
            return False
        await self._take_turn()
        await self._selections[Selection.CLIPBOARD].put_back()  # or an earlier loan would pass for this one
        self._borrower.own = {Selection.CLIPBOARD: formats_of(text)}
        await self._lend(Selection.CLIPBOARD)
        return True

    async def begin(self, target: Target | None) -> None:
        for saved in self._selections.values():
            await saved.begin(self._borrower, self.window.pid if self.window else 0)
        if not self.window:
            return
        await self._select_again()
        known = self._call.session.refs.get(target.number) if isinstance(target, Ref) else None
        name = known.node.name if known else target.steps[-1].name if isinstance(target, Selector) else None
        if name and says_paste(name):
            await self.lend()

    async def notes(self) -> list[str]:
        saved, own = self._selections.get(Selection.CLIPBOARD), self._own
        if saved and await self._collect(saved) is self._borrower:
            own.from_sheet = own.get(Selection.CLIPBOARD) if self._has_sheet() else None
            return [] if is_private(self._call) else [_OWN_COPY]
        if self._was_refused:
            return [_WITHHELD]
        is_stale = self.disturbed and own.from_sheet and own.from_sheet is own.get(Selection.CLIPBOARD)
        return [_FORMULAS] if is_stale and self._has_sheet() else []

    async def end(self) -> None:
        try:
            for saved in self._selections.values():
                if await self._collect(saved) is not self._borrower:
                    await saved.end_loan(self._borrower)
                elif saved.selection is Selection.PRIMARY and self._borrower.deselects:
                    await self._put_back_if_selectable(saved)
                elif saved.selection is Selection.PRIMARY:
                    await saved.put_back()
                else:
                    await saved.after_copy()
        finally:
            self._borrower.ended = time.monotonic()
            if self._has_turn:
                self._call.desktop.clipboard_turn.release()

    async def _put_back_if_selectable(self, saved: SavedSelection) -> None:
        """The app will deselect its text, which the next action may be about. So note where to select it again."""
        call = self._call
        with contextlib.suppress(DeskhandError, Undelivered):
            if not self.window or not (found := await self._selected_field()):
                if saved.is_vacant:
                    await saved.put_back()
                return
            window, field, before = found
            carets = call.backend.accessibility.carets
            # An app that misplaces the caret of a backward selection also offers that selection as empty.
            is_backward = saved.is_vacant or bool(carets and await carets.is_backward(field))
            await saved.put_back()
            await call.backend.activity.catch_up(window, _COPY_SECONDS)
            async for _ in retry("the app to deselect", 0, at_least=_COPY_SECONDS):
                if (after := await call.backend.accessibility.texts.text(field)) != before:
                    break
            if after and after != before:
                call.session.state(_DeselectedByWindow)[window.id] = _Deselected(field, before, after, is_backward)

    async def _selected_field(self) -> tuple[Window, Node, TextState] | None:
        call = self._call
        for name in dict.fromkeys(each.id for each in (call.session.last_window, self._window) if each):
            if (window := await current(call, name)) and window.pid == self._window.pid:
                nodes = (await read_window(call, window)).whole.walk()
                fields = [node for node in nodes if node.role in (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX)]
                for field in sorted(fields, key=lambda node: State.FOCUSED not in node.states)[:_MAX_FIELDS]:
                    if (state := await call.backend.accessibility.texts.text(field)) and state.start != state.end:
                        return window, field, state
        return None

    async def _select_again(self) -> None:
        texts = self._call.backend.accessibility.texts
        if not (lost := self._call.session.state(_DeselectedByWindow).pop(self._window.id, None)):
            return
        await self._call.guard.admit(self._window)
        with contextlib.suppress(Undelivered):
            if await texts.text(lost.field) == lost.after:
                start, end = lost.before.start, lost.before.end
                await texts.select_text(lost.field, *((end, start) if lost.is_backward else (start, end)))
                async for _ in retry("the selection", 0, at_least=_COPY_SECONDS):
                    if await texts.text(lost.field) == lost.before:
                        break
                await self._call.backend.activity.catch_up(self._window, _COPY_SECONDS)


@contextlib.asynccontextmanager
async def replacing_clipboard(call: Call) -> AsyncIterator[None]:
    """Surrounds setting the person's clipboard for good. The session's next paste is of that content too."""
    own, saved = call.session.state(OwnContent), call.desktop.selections.get(Selection.CLIPBOARD)
    if not saved:
        yield
        own.shared = {}
        return
    async with saved.replacing(own, on_private_desktop=is_private(call)):
        yield
    own.shared = own[Selection.CLIPBOARD]


_USE: ContextVar[ClipboardUse] = ContextVar("clipboard use")


def clipboard_use() -> ClipboardUse:
    """That of the action which is running."""
    return _USE.get()


@contextlib.asynccontextmanager
async def own_clipboard(call: Call, window: Window | None, target: Target | None = None) -> AsyncIterator[ClipboardUse]:
    """Surrounds an action on a window, or a launch: an app may select a field's text as it starts."""
    others = {each.pid for each in await call.backend.windows.windows()}
    use = ClipboardUse(call, window, others, deselects=not window or (await call.backend.apps.traits(window)).deselects)
    token = _USE.set(use)
    try:
        await use.begin(target)
        yield use
    finally:
        _USE.reset(token)
        await use.end()
