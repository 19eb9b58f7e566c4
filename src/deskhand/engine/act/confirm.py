"""Asking before an action overwrites a file, uses a hidden one, or answers a question about the person's unsaved work.

The question is asked of the action, and not of the command, so it holds for a click, a key and a point alike.
"""

import os
import re
from pathlib import Path

from deskhand.backends.protocols import Reach
from deskhand.engine.act.plan import Plan, Scene
from deskhand.engine.documents.lookup import documents_of
from deskhand.engine.files import admit_hidden, admit_writing, file_in_address
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.read import pending_focus, read_window
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.on_disk import home_of, title_parts
from deskhand.engine.own import Own
from deskhand.engine.view import Element
from deskhand.engine.windows import current, describe_window, main_window
from deskhand.model import Chord, Modifier, Node, Role, State, WindowKind
from deskhand.model.dialogs import FileDialog, Question, cancels, declines, file_dialog, name_field, questions_in
from deskhand.model.documents import is_line_field, mentions, outside_documents, plain
from deskhand.model.roles import COLLECTIONS, CONTROLS, ITEMS
from deskhand.model.text import fold, quote, shorten

_ENTER = ("Return", "KP_Enter", "\n")
_MOVES = ("Tab", "Left", "Right", "Up", "Down", "Escape", None)
_LEAVING_KEYS = re.compile(
    r"(ctrl|super)\+([wltno1-9\[]|bracketleft|F4|Page_Up|Page_Down|Prior|Next|(shift\+)?Tab)|alt\+([1-9]|Left|Home)|Escape"
)
_CLOSING_KEYS = {"w": (Modifier.CTRL, Modifier.SUPER), "q": (Modifier.CTRL, Modifier.SUPER), "F4": tuple(Modifier)}


async def confirm_action(scene: Scene, plan: Plan) -> Path | None:
    """Return only if the action may go ahead. If it would open a file through a dialog, that is given."""
    if plan.is_harmless:
        return None
    if dialog := file_dialog(scene.window, scene.view.tree):
        return None if plan.names_file else await _confirm_accepting(scene, plan, dialog)
    await admit_hidden(scene.call, _hidden_entries(scene), again=False)
    if plan.text or plan.keys:
        await _confirm_address(scene, plan)
    if plan.keys and all(chord.key in _MOVES for chord in plan.keys):
        return None
    is_blind = scene.view.is_empty and scene.window.kind is WindowKind.DIALOG
    for question in [Question(scene.view.tree)] if is_blind else questions_in(scene.window, scene.view.tree):
        if await _is_answered(scene, plan, question):
            await _confirm_answer(scene, plan, question)
    return None


async def note_answer(scene: Scene, plan: Plan, opening: Path | None) -> None:
    """After the action: the file that it opened is the session's, and a dialog that it brought up may be a question."""
    call, own = scene.call, scene.call.session.state(Own)
    known = {window.id for window in scene.app_windows}
    new = [window for window in await sibling_windows(call, scene.window) if window.id not in known]
    asks = [window.id for window in new if window.kind is WindowKind.DIALOG or window.modal]
    if opening and not asks and not await current(call, scene.window.id):
        own.files.add(opening)
    is_main = main_window(scene.window, scene.app_windows).id == scene.window.id
    if plan.closes or any(map(_closes, plan.keys)):
        own.closing |= dict.fromkeys(asks, plan.closes)
    elif scene.window.id in own.closing and not is_main:  # an app asks about one document after another
        own.closing |= dict.fromkeys(asks, own.closing[scene.window.id])


def leaves_content(plan: Plan, element: Element, *, web: bool) -> bool:
    """Whether an action only takes a window away from what it shows, or moves the window."""
    view, node = element.view, element.node
    if plan.ignores_dialog or plan.closes:
        return True
    if plan.keys and all(_LEAVING_KEYS.fullmatch(str(chord)) for chord in plan.keys):
        return True
    receiver = view.focused() if node is view.tree else node
    if plan.keys or plan.text is not None:
        # With the page withheld, a browser's only fields are its own, such as the address bar.
        return bool(web and receiver and is_line_field(receiver))
    is_button = node.role is Role.BUTTON and fold(node.name) in ("back", "go back", "close", "close tab", "new tab")
    return node.role is Role.TAB or is_button or (web and is_line_field(node))


def _closes(chord: Chord) -> bool:
    return any(modifier in _CLOSING_KEYS.get(chord.key or "", ()) for modifier in chord.modifiers)


def _receiver(scene: Scene) -> Node | None:
    return (
        scene.node
        if scene.node is not scene.view.tree
        else pending_focus(scene.call, scene.view) or scene.view.focused()
    )


def _pressed(scene: Scene, plan: Plan) -> Node | None:
    """The one element that the action is sure to press."""
    if scene.element.text and plan.text is None:  # only its pixels are known
        return scene.element.text.node._replace(role=Role.BUTTON)
    if plan.target is not None:
        return scene.node if plan.text is None else None
    is_press = len(plan.keys) == 1 and not plan.keys[0].modifiers and plan.keys[0].key in (*_ENTER, " ")
    return scene.view.focused() if is_press else None


async def _is_answered(scene: Scene, plan: Plan, question: Question) -> bool:
    tree, node = question.tree, _receiver(scene)
    if tree is not scene.view.tree and not (node and tree.path_to(node.id)):
        # A dialog that is drawn inside a window. Keys reach it if it is modal.
        return plan.target is None and (node is None or State.MODAL in tree.states)
    if plan.text is not None:
        return "\n" in plan.text or bool(plan.text and not (node and State.EDITABLE in node.states))
    return scene.node.role is not Role.CHECKBOX


async def _confirm_answer(scene: Scene, plan: Plan, question: Question) -> None:
    call, own, pressed = scene.call, scene.call.session.state(Own), _pressed(scene, plan)
    if pressed and cancels(pressed):
        return
    dialog = await _dialog_below(scene)
    detail = f"{scene.window.app_name} asks: {_asked(scene, question)} The agent would answer{_with(pressed)}."
    if question.is_about_replacing or (dialog and dialog.saves is not False and question.is_plain):
        if pressed and declines(pressed):
            return
        if dialog and (file := await _file_in_question(scene, dialog, question)):
            await admit_writing(call, file)
        else:
            await call.guard.confirm(Sensitive.OVERWRITE_FILE, detail)
    elif (scene.window.id in own.closing or question.is_about_closing) and not await _is_about_own(scene, question):
        title = quote(shorten(main_window(scene.window, scene.app_windows).title, 300))
        await call.guard.confirm(Sensitive.CLOSE_QUESTION, f"{detail} It did not open {title}.")


def _asked(scene: Scene, question: Question) -> str:
    return quote(shorten(question.text, 600)) if question.text else f"see {describe_window(scene.window)}."


def _with(pressed: Node | None) -> str:
    return f" {quote(shorten(pressed.name, 100))}" if pressed and pressed.role in CONTROLS else " it"


async def _is_about_own(scene: Scene, question: Question) -> bool:
    call, own, window = scene.call, scene.call.session.state(Own), scene.window
    if window.is_tab:
        return window.id in own.tabs
    owner = next((each for each in scene.app_windows if each.id == window.owner), None)
    if question.tree is not scene.view.tree:
        about = [window]
    elif owner and owner.kind is WindowKind.DIALOG and owner.id in own.windows and owner.id not in own.closing:
        return True
    elif owner:
        about = [main_window(owner, scene.app_windows)]
    else:
        about = [each for each in scene.app_windows if each.kind is WindowKind.NORMAL and each.id != window.id]
    for each in about:
        documents = await documents_of(call, await read_window(call, each))
        theirs = [document for document in documents.all if not own.opened(each, document)]
        if not documents.tabs and each.id in own.windows and each.id not in own.documents:
            continue
        if own.closing.get(window.id) and (theirs or each.id not in own.windows):
            return False
        # The question may be about a tab that does not show.
        named = [document for document in documents.all if mentions(plain(question.text), document.label)]
        if any(document in theirs for document in named or [documents.showing]):
            return False
    return bool(about) or window.id in own.windows


async def _dialog_below(scene: Scene) -> FileDialog | None:
    """The file dialog that a question belongs to."""
    window = scene.window
    for other in scene.app_windows:
        is_below = other.id == window.owner if window.owner else other.id != window.id
        is_dialog = is_below and other.kind is WindowKind.DIALOG and await scene.call.guard.shows(other)
        if is_dialog:
            tree = (await read_window(scene.call, other)).tree
            # Without a tree, it may be known only by the path that it was given.
            if file_dialog(other, tree) or other.id in scene.call.session.state(Own).files.chosen:
                return FileDialog(other, tree)
    return None


async def _file_in_question(scene: Scene, dialog: FileDialog, question: Question) -> Path | None:
    field = name_field(dialog.tree)
    file = await _path(scene, dialog, (field.value if field else None) or dialog.row_name() or "")
    file = file or scene.call.session.state(Own).files.chosen.get(dialog.window.id)
    if not file or not os.path.isdir(file.parent):
        return None
    # The app may have added an ending.
    found = [each for each in file.parent.iterdir() if each.name.startswith(file.name) and each.is_file()]
    named = [each for each in found if mentions(question.text, each.name)]
    return named[0] if len(named) == 1 else file if file in found and not question.text else None


async def _confirm_accepting(scene: Scene, plan: Plan, dialog: FileDialog) -> Path | None:
    """Some apps replace a file without a question, so this cannot wait for one."""
    name = await _accepted_name(scene, plan, dialog)
    file = await _path(scene, dialog, name) if name else None
    if not file:
        return None
    await admit_hidden(scene.call, [file], again=False)
    return await confirm_choice(scene, dialog.saves, file)


async def confirm_choice(scene: Scene, saves: bool | None, file: Path) -> Path | None:
    """For a file that a dialog is about to be given. Returns it if it is only opened, as far as one can tell."""
    if os.path.isdir(file):
        return None
    if saves or not os.path.exists(file):
        await admit_writing(scene.call, file)
        return None
    return file


async def _accepted_name(scene: Scene, plan: Plan, dialog: FileDialog) -> str | None:
    """What a file dialog would take for the file, if the action completes it."""
    field, node = name_field(dialog.tree), scene.node
    written = (field.value if field else None) or ""
    if plan.text is not None:
        typed, is_ended, _ = plan.text.partition("\n")
        if not is_ended:
            return None
        now = await scene.accessibility.texts.text(field) if field and not os.path.isabs(typed) else None
        return (now.text[: now.start] + typed + now.text[now.end :] if now else typed) or dialog.row_name()
    if (pressed := _pressed(scene, plan)) and pressed.role is Role.BUTTON:
        return (written or dialog.row_name()) if dialog.is_accepted_by(pressed) else None
    if plan.keys:
        # With alt, a letter may be the accept button's.
        accepts = any(
            chord.key in _ENTER or (Modifier.ALT in chord.modifiers and len(chord.key or "") == 1)
            for chord in plan.keys
        )
        return (written or dialog.row_name()) if accepts else None
    in_list = any(each.role in COLLECTIONS for each in dialog.tree.path_to(node.id)[:-1])
    return dialog.row_name(node) if in_list and plan.activates else None


async def _path(scene: Scene, dialog: FileDialog, name: str) -> Path | None:
    """None if the dialog's folder cannot be told."""
    if not name or "\0" in name:
        return None
    home = home_of(dialog.window)
    if (given := file_in_address(name) or Path(re.sub(r"^~(?=/|$)", lambda _: str(home), name))).is_absolute():
        return given
    folder = _folder(dialog, home)
    if not folder:  # the first of its path's buttons may be scrolled out of view
        wide = await read_window(scene.call, dialog.window, Reach(offscreen=True))
        folder = _folder(dialog._replace(tree=wide.tree), home)
    return folder / given if folder else None


def _folder(dialog: FileDialog, home: Path) -> Path | None:
    names = dialog.folder_names
    if not names:
        return None
    if os.path.isabs(names[0]):
        return Path(*names)
    # The first button stands for the home folder or the root, under a name that depends on the language.
    starts = [home, Path(os.sep)] if names[0] in (home.name, "Home") else [Path(os.sep), home / names[0], home]
    found = [path for start in starts if os.path.isdir(path := start.joinpath(*names[1:]))]
    return found[0] if found else None


async def _confirm_address(scene: Scene, plan: Plan) -> None:
    """A browser's address bar, or a file manager's, opens what it holds at Return."""
    node, (typed, is_ended, _) = _receiver(scene), (plan.text or "").partition("\n")
    is_entered = bool(node and is_line_field(node) and (is_ended or any(chord.key in _ENTER for chord in plan.keys)))
    # In a browser, a click on a suggestion loads it too.
    if not is_entered and not (typed and scene.traits.web):
        return
    if node and all(each.id != node.id for each in outside_documents(scene.view.whole)):
        return
    words = [typed]
    if node and (now := await scene.accessibility.texts.text(node)):
        # With nothing typed, a selected end is the app's completion, which Return accepts.
        words.append(now.text[: now.start] + typed + now.text[now.end :] if typed else now.text)
    files = (_file_named(word.strip()) for word in words if "\0" not in word)
    # Outside a browser, a path that does not exist is more likely a text to search for.
    meant = [file for file in files if file and (scene.traits.web or os.path.lexists(file))]
    await admit_hidden(scene.call, meant, again=bool(typed))


def _file_named(word: str) -> Path | None:
    return file_in_address(word) or (Path(os.path.expanduser(word)) if word.startswith(("/", "~/")) else None)


def _hidden_entries(scene: Scene) -> list[Path]:
    """Those that the action would open, move or delete, in a file manager that shows HOME with its hidden files."""
    home, node = Path.home(), scene.node
    if title_parts(scene.window.title, home)[0] not in (home.name, "Home", str(home)):
        return []
    # Keys and menus apply to what is selected. A click on another entry deselects it.
    is_entry = node.role in ITEMS or (node is not scene.view.tree and node.name and os.path.lexists(home / node.name))
    meant = [node] if is_entry else [each for each in scene.view.tree.walk() if State.SELECTED in each.states]
    names = {below.name for each in meant for below in each.walk() if below.name.startswith(".")}
    return [entry for entry in home.iterdir() if entry.name in names] if names else []
