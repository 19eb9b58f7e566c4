"""Checking what a key or a click would reach: a password field, a terminal, or the clipboard."""

import functools
import itertools
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace

from deskhand.backends.protocols import Selection
from deskhand.engine.act.clipboard import clipboard_use
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import key_receiver, set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.polling import may_poll_keys
from deskhand.engine.documents.saving import admit_saving, theirs_to_save
from deskhand.engine.guard import Sensitive
from deskhand.engine.locate.passages import PROSE
from deskhand.engine.observe.conceal import require_no_terminal, terminal_refused
from deskhand.engine.observe.read import pending_focus, read_window
from deskhand.engine.view import View
from deskhand.model import Button, Chord, Node, Point, Role, State, WindowKind
from deskhand.model.editing import (
    copies,
    is_shortcut,
    is_unfamiliar,
    may_paste,
    pastes,
    pastes_selection,
    says_copy,
    says_paste,
)
from deskhand.model.render import describe
from deskhand.model.saving import saves, says_save, says_save_all
from deskhand.waiting import retry

_TAB, _RETURN = ("Tab", "ISO_Left_Tab"), ("Return", "KP_Enter")
_EDITING = ("BackSpace", "Delete", "Home", "End", "Left", "Right")
_IN_DOCUMENT = (Role.CELL, Role.TEXT, Role.HEADING, Role.DOCUMENT)
_BUTTONS = (Role.BUTTON, Role.TOGGLEBUTTON, Role.MENUITEM)
_GUARDED = frozenset({State.PASSWORD, State.BLOCKED})
# Stands for a run of text.
_TEXT = Chord("a")


class _Filled(set[str]):
    """A session's state: the ids of the password fields that it was allowed to fill."""


class _FocusBeforeMenu(dict[str, Node]):
    """A session's state, by window. After a menu, an app may name nothing as focused until the focus moves."""


async def confirm_if_password(scene: Scene, node: Node, what: str = "type text of its own into") -> None:
    if scene.call.tracer:
        scene.call.tracer.fills(node)
    if State.PASSWORD in node.states:
        where = f"{describe(node)} in {scene.window.app_name}"
        await scene.call.guard.confirm(Sensitive.PASSWORD_FIELD, f"It would {what} {where}.")


def note_filled(scene: Scene, node: Node) -> None:
    if State.PASSWORD in node.states:
        scene.call.session.state(_Filled).add(node.id)


def _guarded(view: View) -> list[Node]:
    return [node for node in view.tree.walk() if node.states & _GUARDED]


def _in_paste_dialog(view: View) -> bool:
    """Paste Special shows a dialog, and fetches the content only once that is answered."""
    return view.window.kind is WindowKind.DIALOG and says_paste(view.window.title)


class _MustAsk(Exception):
    """Ends a visit, since a prompt cannot be answered while the person's keyboard and pointer are borrowed."""

    def __init__(self, ask: Callable[[], Awaitable[None]]) -> None:
        self.ask = ask


class CheckedKeys:
    """Sends keys in runs, and finds out anew where they go after each key that may have moved the focus."""

    def __init__(self, scene: Scene, receiver: Node | None, *, is_confirmed: bool = False) -> None:
        self._scene, self._view, self._receiver = scene, scene.view, receiver
        self._confirmed = {receiver.id} if receiver and is_confirmed else set[str]()
        self._clipboard = clipboard_use()
        self._windows = {each.id for each in (*scene.app_windows, *scene.view.popups)}
        # How many keys or characters have gone out, and the last key. A step that has asked goes on from there.
        self._sent, self._last = 0, Chord(None)
        self._has_looked = self._may_save = False

    async def deliver(self, step: Step, keys: Sequence[Chord] = ()) -> Delivery:
        """`keys` are those that the step presses, if it does not write text."""
        if any(map(copies, keys)):
            await self._clipboard.before_copy()
        try:
            if keys and self._receiver:
                await self._check(keys[0])
        except _MustAsk as first:
            await first.ask()
        while True:
            try:
                return await deliver(self._scene, step)
            except _MustAsk as pause:
                await pause.ask()
                step = replace(step, prepare=None, by_accessibility=None) if self._sent else step

    @property
    def has_begun(self) -> bool:
        return self._sent > 0

    async def press(self, sender: Sender, keys: Sequence[Chord]) -> None:
        while self._sent < len(keys):
            await self._before(sender, keys[self._sent])
            run = list(self._run(keys))
            await sender.press(run, slowly=may_poll_keys(self._view, self._receiver, run))
            self._sent, self._last, self._has_looked = self._sent + len(run), run[-1], False

    async def before_holding(self, sender: Sender, keys: Sequence[Chord]) -> None:
        await self._before(sender, keys[0])
        for earlier, key in itertools.pairwise(keys):
            self._receiver = self._receiver if self._stays(earlier) or not earlier.key else None
            await self._check(key)

    async def write(self, sender: Sender, text: str) -> None:
        while rest := text[self._sent :]:
            await self._before(sender, _TEXT)
            moving = [each for each in "\t\n\r" if not self._stays(_key_for(each))]
            end = min((at + 1 for each in moving if (at := rest.find(each)) >= 0), default=len(rest))
            end += rest[end - 1 : end + 1] == "\r\n"
            await sender.hands.write(rest[:end])
            self._sent, self._last, self._has_looked = self._sent + end, _key_for(rest[end - 1]), False

    def _run(self, keys: Sequence[Chord]) -> Iterator[Chord]:
        """The next key, and those after it that need no check of their own."""
        yield (last := keys[self._sent])
        is_plain = not self._view.popups and not _guarded(self._view)
        for key in keys[self._sent + 1 :]:
            repeats = key == last and is_plain and key.key not in _TAB
            if not repeats and (
                not is_plain or not self._stays(last) or is_shortcut(key) or pastes(key) or copies(key)
            ):
                return
            yield (last := key)

    def _stays(self, key: Chord) -> bool:
        """Whether the focus is sure to stay in the same text, or nothing could tell that it has not."""
        node, name = self._receiver, key.key or ""
        if self._view.no_tree or copies(key) or pastes(key) or str(key) in ("ctrl+a", "super+a"):
            return True
        if not node or is_shortcut(key) or self._view.popups:
            return False
        if node.role in _IN_DOCUMENT and not self._scene.traits.web:
            return True
        in_lines = State.MULTILINE in node.states and name in (*_RETURN, "Up", "Down")
        return State.EDITABLE in node.states and (len(name) == 1 or name in _EDITING or in_lines)

    async def _before(self, sender: Sender, key: Chord) -> None:
        if not self._has_looked:
            if self._sent:
                await sender.settle()
            if not self._view.no_tree and not (self._sent and self._stays(self._last)):
                await self._look()
            self._has_looked = True
        await self._check(key)

    async def _look(self) -> None:
        """Find the element that has the focus. While that is still the same one, the window need not be read."""
        scene, call, trees = self._scene, self._scene.call, self._scene.accessibility.trees
        is_guarded = bool(_guarded(self._view))
        # A page's tree follows by a moment, and nothing says whether there is anything to follow.
        lags = scene.traits.web and self._sent and (is_guarded or self._last.key in (*_TAB, *_RETURN))
        async for _ in retry("the focus to move", 0, at_least=scene.traits.lag if lags else 0):
            if not (stayed := bool(self._receiver and await trees.is_focused(self._receiver))):
                break
        own = [each for each in await call.backend.windows.windows() if each.pid == scene.window.pid]
        opened = [each for each in own if each.id not in self._windows]
        if stayed and not opened and not is_guarded and not self._view.popups:
            return
        window = next((each for each in opened if each.kind is not WindowKind.POPUP), scene.window)
        if all(each.id != window.id for each in own):
            return
        async for _ in retry("the app to say what has the focus", 0, at_least=scene.traits.lag):
            self._view = await read_window(call, window)
            guarded = _guarded(self._view)
            self._receiver = next((node for node in guarded if State.FOCUSED in node.states), self._view.focused())
            earlier = call.session.state(_FocusBeforeMenu)
            if self._receiver:
                earlier.pop(window.id, None)
            elif window.id in earlier and not self._view.popups:
                self._receiver = self._view.same(earlier[window.id])
            if self._receiver or self._view.popups or not (guarded or lags):
                break
        for node in () if self._receiver else call.desktop.passwords.in_app(window.pid):
            if not self._view.same(node) and await trees.is_focused(node):  # it was scrolled out of view
                self._receiver = node

    async def _check(self, key: Chord) -> None:
        self._check_receiver(key)
        label = self._chosen_by(key)
        if (saves(key) or says_save(label)) and not self._may_save:
            all_tabs = says_save_all(label)
            if await theirs_to_save(self._scene.call, self._view, all_tabs=all_tabs):
                raise _MustAsk(functools.partial(self._confirm_saving, all_tabs=all_tabs))
        if copies(key) or says_copy(label):
            await self._clipboard.before_copy()
        elif key is not _TEXT:
            self._clipboard.may_copy()
        is_paste = pastes(key, self._scene.window.app_name) or says_paste(label)
        is_paste |= _in_paste_dialog(self._view) and key.key in (*_RETURN, " ")
        if is_paste or self._clipboard.has_pasted_at(label or str(key)):
            for selection in [Selection.CLIPBOARD, *[Selection.PRIMARY] * pastes_selection(key)]:
                if await self._clipboard.must_ask(selection):
                    raise _MustAsk(functools.partial(self._clipboard.before_paste, selection))
                await self._clipboard.before_paste(selection)
        elif (may_paste(label) and not says_copy(label)) if label else is_unfamiliar(key):
            await self._clipboard.before_unfamiliar(label or str(key))

    async def _confirm_saving(self, *, all_tabs: bool) -> None:
        await admit_saving(self._scene.call, self._view, all_tabs=all_tabs)
        self._may_save = True

    def _check_receiver(self, key: Chord) -> None:
        """Where the app does not say what has the focus, it may be any terminal or password field in the window."""
        node, window = self._receiver, self._view.window
        if not node and self._menu_items():
            return
        writes = pastes(key) or key.key in ("BackSpace", "Delete") or (len(key.key or "") == 1 and not is_shortcut(key))
        for each in [node] if node else _guarded(self._view):
            if State.BLOCKED in each.states and each.role is Role.DOCUMENT:
                require_no_terminal(window, each)
            if State.BLOCKED in each.states:
                raise terminal_refused(window, f"keys {'would' if node else 'might'} reach a terminal")
            self._clipboard.in_password = State.PASSWORD in each.states
            # Leaving or submitting a field is part of filling it in.
            is_leaving = key.key in (*_TAB, *_RETURN, "Escape") and each.id in self._scene.call.session.state(_Filled)
            if State.PASSWORD in each.states and (node or writes) and not is_leaving and each.id not in self._confirmed:
                raise _MustAsk(functools.partial(self._confirm, each, is_text=key is _TEXT))

    async def _confirm(self, node: Node, *, is_text: bool) -> None:
        await confirm_if_password(self._scene, node, "type text of its own into" if is_text else "press keys in")
        self._confirmed.add(node.id)
        if is_text:
            note_filled(self._scene, node)

    def _menu_items(self) -> list[Node]:
        """Those of the menus that are open."""
        popups = self._view.popups
        items = [each for each in self._view.tree.walk() if each.role is Role.MENUITEM] if popups else []
        return [each for each in items if not each.bounds or any(up.bounds.overlap(each.bounds) for up in popups)]

    def _chosen_by(self, key: Chord) -> str:
        """The label of the button or menu item that a key would choose, if any."""
        node, name = self._receiver, key.key or ""
        items = self._menu_items()
        if name in (*_RETURN, " "):
            marked = [each for each in items if each.states & {State.SELECTED, State.FOCUSED}]
            return next((each.name for each in [*marked[-1:], node] if each and each.role in _BUTTONS), "")
        # Which letter chooses an item is not in the tree. For Paste it is mostly the first.
        fits = (each.name for each in items if len(name) == 1 and each.name.lower().startswith(name.lower()))
        return " ".join(fits) if key is not _TEXT else ""


def _key_for(character: str) -> Chord:
    return Chord("Tab") if character == "\t" else Chord("Return") if character in "\r\n" else _TEXT


async def before_choosing(scene: Scene, labels: Sequence[str]) -> None:
    """For a button, or an item of a menu and the items that lead to it."""
    if (focused := scene.view.focused()) and focused.role not in (Role.MENU, Role.MENUITEM):
        scene.call.session.state(_FocusBeforeMenu)[scene.window.id] = focused
    if (pending := pending_focus(scene.call, scene.view)) and pending.role in PROSE and not scene.traits.web:
        # The paragraph has the document's own caret, which the command may move into a new comment, note or table.
        set_pending_focus(scene, None)
    if any(map(says_paste, labels)) and _guarded(scene.view):
        node = scene.node if scene.node.states & _GUARDED else await key_receiver(scene) or scene.node
        require_no_terminal(scene.window, node)
        await confirm_if_password(scene, node, "paste into")
    if labels and says_save(labels[-1]):
        await admit_saving(scene.call, scene.view, all_tabs=says_save_all(labels[-1]))
    await clipboard_use().before_choosing(labels)


async def before_click(scene: Scene, button: Button = Button.LEFT) -> None:
    node, path = scene.node, scene.view.tree.path_to(scene.node.id) or [scene.node]
    if button is Button.MIDDLE:
        # Any other button may paste: a browser's New Tab loads the selection as an address.
        if not any(each.role is Role.LINK or (each.role is Role.TAB and each is path[-1]) for each in path):
            if Selection.PRIMARY in scene.call.desktop.selections:
                await confirm_if_password(scene, node, "paste into")
            await clipboard_use().before_paste(Selection.PRIMARY)
        return
    # In a menu bar, the word for Paste may be that for Insert.
    in_bar = {each.id for above in path if above.role is Role.MENUBAR for each in above.children}
    labels = [each.name for each in path if each.role in _BUTTONS and each.id not in in_bar]
    labels += [scene.element.text.node.name] if scene.element.text else []
    if _in_paste_dialog(scene.view) and node.role is Role.BUTTON:
        labels += [scene.window.title] * (node.name.lower() not in ("cancel", "help", "close"))
    if button is Button.RIGHT or node.id in in_bar:
        await clipboard_use().before_menu()
    else:
        await before_choosing(scene, labels)


def before_drop(scene: Scene, point: Point) -> None:
    for node in _guarded(scene.view):
        if node.bounds and node.bounds.holds(point):
            require_no_terminal(scene.window, node)
