"""Recognizing the menu items that save a document, and the dialogs that an app shows on the way."""

import re
from pathlib import Path
from typing import NamedTuple

from deskhand.model.dialogs import Question, cancels, declines
from deskhand.model.documents import mentions, outside_documents
from deskhand.model.keys import Chord, Modifier
from deskhand.model.node import Node
from deskhand.model.roles import FIELDS, Role, State
from deskhand.model.text import fold

SAVE = re.compile(r"save( project)?|speichern|enregistrer|guardar|salvar?|opslaan|zapisz|spara|сохранить|保存|저장")
SAVE_AS = re.compile(
    r"save( (page|project|file|image))? as|speichern unter|enregistrer sous|(guardar|salvar) como|salva con nome"
    r"|opslaan als|zapisz jako|spara som|сохранить как|另存为|名前を付けて保存|다른 이름으로 저장"
)
EXPORT = re.compile(r"export( as)?|exportieren( nach| als)?|exporter( sous)?|exportar( como)?|esporta( come)?|экспорт")
_ENDING = re.compile(r"[(*\s;,]\.([a-z0-9]{1,8})(?=[)\s;,]|$)")
_KEEPS_FORMAT = re.compile(r"\b(keep|continue)\b.*\bformat")
_ONE_SHEET = re.compile(r"only the (active|current) sheet was saved")
_OTHER_TYPE = re.compile(r"extension.* not match.* (type|format)")
# How a list of file types may name a format without giving its ending.
_FORMAT_NAMES = {
    ".xlsx": r"excel\W* 20(07|10)",
    ".xls": r"excel\W* 97",
    ".docx": r"word\W* 20(07|10)",
    ".doc": r"word\W* 97",
}
# An app that has Export as well as Save As writes these only by the first, unless it lists them for the second.
_EXPORTED = frozenset({".pdf", ".svg", ".png", ".jpg", ".jpeg", ".eps"})
# How a file of each format begins, and the endings that such a file may have.
_SIGNATURES = {b"%PDF-": (".pdf",), b"\x89PNG": (".png",), b"\xff\xd8\xff": (".jpg", ".jpeg")}
_PLAIN = frozenset({".txt", ".csv", ".html", ".svg"})
_ACCEPTS = re.compile(r"ok|export|save")
_SETTINGS = FIELDS | {Role.CHECKBOX, Role.RADIOBUTTON}


class Answer(NamedTuple):
    button: Node
    # What the caller is told of it.
    note: str = ""


def menu_item(tree: Node, label: re.Pattern[str], *, disabled_too: bool = False) -> Node | None:
    """The first enabled item of the menu bar with such a label. One that opens a submenu does not count."""
    items = [item for bar in tree.walk() if bar.role is Role.MENUBAR for item in bar.walk()]
    above = {child.id: _label(item) for item in items for child in item.children}
    usable = [item for item in items if item.role is Role.MENUITEM and not item.children]
    # A label may begin in the submenu's name: Export As > Plain Text.
    labelled = [(_label(item), item) for item in usable] + [(f"{above[it.id]} {_label(it)}", it) for it in usable]
    found = next((item for words, item in labelled if label.fullmatch(words)), None)
    return found if found and (disabled_too or State.DISABLED not in found.states) else None


def _label(item: Node) -> str:
    return fold(item.name.partition("\t")[0])


def export_labels(file: Path, file_types: list[str]) -> list[re.Pattern[str]]:
    """Of the menu items to prefer to a Save As dialog with these options, the best first."""
    ending, offered = file.suffix.lower(), endings_in(file_types)
    if not ending or ending in offered:
        return []
    name = "(txt|(plain )?text)" if ending == ".txt" else re.escape(ending[1:])
    own = re.compile(rf"export( as| to)? {name}( file| document| image)?")
    if offered:
        return [EXPORT, own]
    if any(ending[1:] in each.lower().split() for each in file_types):
        return []
    return [own, EXPORT] if ending in _EXPORTED else [own]


def other_format(file: Path, start: bytes) -> str | None:
    """The ending that fits a file's first bytes, if its own promises another format."""
    ending = file.suffix.lower()
    fitting = next((endings for mark, endings in _SIGNATURES.items() if start.startswith(mark)), ())
    return fitting[0] if fitting and ending not in fitting and ending in {*_PLAIN, *_EXPORTED, *_FORMAT_NAMES} else None


def file_menu_button(tree: Node) -> Node | None:
    """What stands for the File menu in an app with no menu bar."""
    buttons = (node for node in outside_documents(tree) if node.role in (Role.BUTTON, Role.TOGGLEBUTTON))
    return next((node for node in buttons if fold(node.name) in ("file options", "file menu")), None)


def endings_in(file_types: list[str]) -> list[str]:
    """From the options of a file dialog, such as `Text (*.txt)`."""
    return list(dict.fromkeys(f".{each}" for name in file_types for each in _ENDING.findall(name.lower())))


def type_for(file: Path, file_types: list[str]) -> str | None:
    """The first of a file dialog's options that writes such a file."""
    ending = file.suffix.lower()
    listed = [name for name in file_types if ending in endings_in([name])]
    named = [name for name in file_types if ending in _FORMAT_NAMES and re.search(_FORMAT_NAMES[ending], name.lower())]
    return next(iter(listed or named), None)


def format_buttons(dialog: Node, file: Path) -> list[Node]:
    """What to press in a dialog that asks for the format before the path. Empty for any other dialog."""
    choices = {node.name: node for node in dialog.walk() if node.role is Role.RADIOBUTTON}
    accepting = [each for each in buttons(dialog) if _ACCEPTS.fullmatch(fold(each.name))]
    wanted = type_for(file, list(choices))
    if not wanted or len(accepting) != 1:
        return []
    return accepting if State.CHECKED in choices[wanted].states else [choices[wanted], *accepting]


def back_to_types(dialog: Node) -> Node | None:
    """If an app asks whether to write one format under another's ending, the button that says no."""
    is_asked = _OTHER_TYPE.search(fold(Question(dialog).text))
    return next(filter(declines, buttons(dialog)), None) if is_asked else None


def buttons(dialog: Node) -> list[Node]:
    return [node for node in dialog.walk() if node.role is Role.BUTTON and node.name]


def answer_for(dialog: Node, file: Path | None, *, replaces: bool) -> Answer | None:
    """The button that goes on with saving as it was asked for. None for a dialog that needs a decision.

    `file` was given to a file dialog just now, and `replaces` says that it existed.
    """
    question, offered = Question(dialog), [each for each in buttons(dialog) if not cancels(each)]
    text, agreeing = fold(question.text), [each for each in offered if not declines(each)]
    # The name of the Open Document Format is the same in every language.
    others = [each for each in offered if "ODF" not in each.name]
    if len(offered) == 2 and len(others) == 1 and question.is_plain:
        return Answer(others[0])
    if _KEEPS_FORMAT.search(text) and len(agreeing) == 1 < len(buttons(dialog)):
        return Answer(agreeing[0])
    if _ONE_SHEET.search(text) and len(offered) == 1:
        return Answer(offered[0], "this format holds one sheet, so only the one that shows was saved")
    # "Save changes?", where the only other answer is to cancel. One about closing would also offer to discard them.
    if question.is_about_closing and len(offered) == 1 < len(buttons(dialog)) and says_save(offered[0].name):
        return Answer(offered[0])
    if not file or question.is_about_closing:
        return None
    if replaces and question.is_plain and mentions(text, fold(file.name)) and len(agreeing) == 1 < len(buttons(dialog)):
        return Answer(agreeing[0])
    settings = [node for node in dialog.walk() if node.role in _SETTINGS]
    accepting = [each for each in offered if _ACCEPTS.fullmatch(fold(each.name))]
    if len(settings) > 1 and len(accepting) == 1 and not any(State.PASSWORD in node.states for node in settings):
        return Answer(accepting[0], "the format's options were left as the app had them")
    return None


def says_save(label: str) -> bool:
    """Whether a button or a menu item saves a document in its own file."""
    return bool(SAVE.fullmatch(fold(label.partition("\t")[0]))) or says_save_all(label)


def says_save_all(label: str) -> bool:
    return fold(label.partition("\t")[0]) in ("save all", "alle speichern", "tout enregistrer", "guardar todo")


def saves(chord: Chord) -> bool:
    return chord.key == "s" and set(chord.modifiers) in ({Modifier.CTRL}, {Modifier.SUPER})
