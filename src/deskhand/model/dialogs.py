"""Recognizing file dialogs, and the questions whose answer can lose somebody's work.

No platform marks these, so this goes by their shape and their words. The engine adds what needs no words: which window
a question belongs to, and which action led to it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from deskhand.model.documents import outside_documents
from deskhand.model.node import Node
from deskhand.model.roles import COLLECTIONS, Role, State
from deskhand.model.text import fold
from deskhand.model.window import Window, WindowKind

_NAME_FIELD = re.compile(r"name|location", re.IGNORECASE)
_SEARCH_FIELD = re.compile(r"search|filter|look in", re.IGNORECASE)
_SAVE = re.compile(r"^(save|export|enregistrer|guardar|salva|opslaan|zapisz|spara|сохран)|speichern|保存|儲存|저장")
_OPEN = re.compile(r"^(open|import|insert|attach|upload|ouvrir|abrir|apri|otwórz|öppna|откры|打开|開く|열기)|öffnen")
_FILE_TITLE = re.compile(r"(open|save|select|choose)( an?)?( file| folder| directory)?( as)?|öffnen|speichern( unter)?")
_ACCEPT = re.compile(r"ok|select|choose|replace")
_CANCEL = re.compile(
    r"cancel|stay( on( this)? page)?|keep editing|go back|help|abbrechen|annuler|cancelar|annulla|annuleren"
    r"|anuluj|avbryt|отмен(а|ить)|取消|キャンセル|취소"
)
_DECLINE = re.compile(r"no( to all)?|skip( all)?|keep both|rename|nein|non|não|nee|nie|nej|нет|否|いいえ|아니요")
_EXISTS = re.compile(r"already (exists|contains a (file|folder))|with (the same|that|this) name")
_REPLACE = re.compile(r"replac|overwrit")
_DISCARD = re.compile(
    r"^(don.?t|do not) save|without saving|^discard|^leave( page)?$|nicht speichern|ohne (zu )?speichern|verwerfen"
    r"|ne pas enregistrer|sans enregistrer|no guardar|sin guardar|descartar|non salvare|senza salvare|não salvar"
    r"|niet opslaan|не сохранять|без сохранения|不保存|保存しない|저장 안 함"
)
_UNSAVED = re.compile(
    r"\bsave\b.*\b(changes|before)\b|unsaved|not (be |been )?saved|changes.* lost|(modified|changed)\b.*\bsave\b"
    r"|\b(want to|really) (close|quit|exit|leave)\b|^(close|quit|exit|leave)\b[^.]*\?"
)
# An app asks this on saving, when another program has written the file.
_ON_DISK = re.compile(r"externally|on disk|another (program|application)|elsewhere")


def path_fields(tree: Node) -> list[Node]:
    return [node for node in _fields(tree) if not _SEARCH_FIELD.search(node.name)]


def name_field(tree: Node) -> Node | None:
    fields = sorted(path_fields(tree), key=_shows_folder)
    return next((node for node in fields if _NAME_FIELD.search(node.name)), fields[0] if fields else None)


def is_surely_for_name(field: Node) -> bool:
    """Any other may be one of the app's own options, in a dialog that shows a field for the path only when asked."""
    return State.FOCUSED in field.states or bool(_NAME_FIELD.search(field.name))


def folder_field(tree: Node) -> Node | None:
    """Where the folder is typed, in a dialog that has another field for the name."""
    name = name_field(tree)
    return next((each for each in _fields(tree) if each is not name and not each.name and _shows_folder(each)), None)


def _shows_folder(node: Node) -> bool:
    return node.role is Role.COMBOBOX and bool(re.match(r"/|[A-Za-z]:[\\/]", node.value or ""))


def _fields(tree: Node) -> list[Node]:
    return [n for n in tree.walk() if n.role in (Role.TEXTFIELD, Role.COMBOBOX) and State.EDITABLE in n.states]


def _buttons(tree: Node) -> list[Node]:
    return [node for node in tree.walk() if node.role is Role.BUTTON and node.name]


def cancels(button: Node) -> bool:
    return button.role is Role.BUTTON and bool(_CANCEL.fullmatch(fold(button.name)))


def declines(button: Node) -> bool:
    """No keeps a file from being replaced. To "Save changes?" it is the answer that loses them."""
    return cancels(button) or (button.role is Role.BUTTON and bool(_DECLINE.fullmatch(fold(button.name))))


def discards(button: Node) -> bool:
    return button.role is Role.BUTTON and bool(_DISCARD.search(fold(button.name)))


def says_saving(labels: Sequence[str]) -> bool | None:
    """False if they speak of opening, and None if of both or neither."""
    saving, opening = (any(kind.search(fold(label)) for label in labels) for kind in (_SAVE, _OPEN))
    return saving if saving != opening else None


def names_files(title: str) -> bool:
    """Whether a title is one that only a file dialog has."""
    return bool(_FILE_TITLE.fullmatch(fold(title)))


class FileDialog(NamedTuple):
    window: Window
    tree: Node

    @property
    def saves(self) -> bool | None:
        """None if neither its buttons nor its title say."""
        by_buttons = says_saving([button.name for button in _buttons(self.tree)])
        return says_saving([self.window.title]) if by_buttons is None else by_buttons

    def is_accepted_by(self, button: Node) -> bool:
        name = fold(button.name)
        is_named = _SAVE.search(name) or _OPEN.search(name) or _ACCEPT.fullmatch(name)
        is_last = button.id in [each.id for each in _buttons(self.tree)[-2:]]
        return button.role is Role.BUTTON and not cancels(button) and bool(is_named or (is_last and self.saves is None))

    @property
    def folder_names(self) -> Sequence[str]:
        """The folder that it shows: one whole path, or the names on a row of buttons that leads down to it."""
        field = name_field(self.tree)
        for node in self.tree.walk():
            if node is not field and _shows_folder(node):
                return [node.value or ""]
            steps = [child for child in node.children if child.role is Role.TOGGLEBUTTON]
            if pressed := [at for at, step in enumerate(steps) if State.CHECKED in step.states]:
                return [step.name for step in steps[: pressed[0] + 1]]
        return []

    def row_name(self, node: Node | None = None) -> str | None:
        """The name in the row of its list that holds an element, or else in the selected one."""
        lists = [each for each in self.tree.walk() if each.role in COLLECTIONS]
        for row in (row for each in reversed(lists) for row in each.children):
            if row.path_to(node.id) if node else any(State.SELECTED in each.states for each in row.walk()):
                return next(iter(row.words()), None)
        return None


def file_dialog(window: Window, tree: Node) -> FileDialog | None:
    found = FileDialog(window, tree)
    if window.is_file_chooser:
        return found
    lists = window.kind is WindowKind.DIALOG and any(node.role in COLLECTIONS for node in tree.walk())
    return found if lists and (found.saves is not None or (name_field(tree) and found.folder_names)) else None


class Question(NamedTuple):
    # A dialog's whole tree, or a dialog that is drawn inside a window.
    tree: Node

    @property
    def text(self) -> str:
        said = (node for node in self.tree.walk() if node.role in (Role.TEXT, Role.HEADING, Role.ALERT, Role.DIALOG))
        return " ".join(" ".join(dict.fromkeys(node.name or node.value or "" for node in said)).split())

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing to fill in."""
        return not _fields(self.tree)

    @property
    def is_about_replacing(self) -> bool:
        words = fold(" ".join(self.tree.words()))
        return bool(_EXISTS.search(words) and _REPLACE.search(words))

    @property
    def is_about_closing(self) -> bool:
        if any(map(discards, _buttons(self.tree))):
            return self.is_plain
        lines = [fold(line) for line in (self.text, *self.tree.words())]
        asks = self.is_plain and "?" in self.text and not _ON_DISK.search(lines[0])
        return asks and any(map(_UNSAVED.search, lines))


def questions_in(window: Window, tree: Node) -> list[Question]:
    """A notice with one button is no question."""
    inner = [node for node in outside_documents(tree) if node.role in (Role.DIALOG, Role.ALERT) and node is not tree]
    is_dialog = window.kind is WindowKind.DIALOG or window.modal or tree.role in (Role.DIALOG, Role.ALERT)
    return [Question(node) for node in ([tree] if is_dialog else inner) if len(_buttons(node)) > 1]
