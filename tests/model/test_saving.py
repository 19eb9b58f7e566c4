"""Finding the way to a format that Save As does not write by itself."""

from pathlib import Path

import pytest

from deskhand.model import Node, Role, State
from deskhand.model.saving import answer_for, export_labels, format_buttons, menu_item, other_format


@pytest.mark.parametrize(
    ("name", "types", "found"),
    [
        ("a.PDF", ["Notes"], "Export as PDF…"),
        ("a.svg", ["Notes"], "Export…"),
        ("a.svg", ["Notes", "SVG files"], None),
        ("a.note", ["Notes"], None),
        ("a.pdf", ["Notes (*.note)"], "Export…"),
        ("a.pdf", ["Portable (*.pdf)"], None),
    ],
)
def test_the_item_that_exports_a_format(name, types, found):
    labels = ["Annotate PDF", "Export…", "Export as PDF…", "Export SVG Settings"]
    bar = Node("bar", Role.MENUBAR, children=tuple(Node(each, Role.MENUITEM, each) for each in labels))
    items = filter(None, (menu_item(bar, label) for label in export_labels(Path(name), types)))
    assert next((item.name for item in items), None) == found


@pytest.mark.parametrize(("name", "pressed"), [("a.ctb", ["OK"]), ("a.ctd", ["XML (.ctd)", "OK"]), ("a.txt", [])])
def test_a_dialog_that_asks_for_the_format_first(name, pressed):
    parts = (
        Node("1", Role.RADIOBUTTON, "SQLite (.ctb)", states=frozenset({State.CHECKED})),
        Node("2", Role.RADIOBUTTON, "XML (.ctd)"),
        Node("3", Role.BUTTON, "Cancel"),
        Node("4", Role.BUTTON, "OK"),
    )
    assert [each.name for each in format_buttons(Node("0", Role.DIALOG, children=parts), Path(name))] == pressed


def test_a_format_in_the_submenu_for_exports():
    text = Node("2", Role.MENUITEM, "Plain Text...")
    menus = Node("h", Role.MENUITEM, "Highlighting", children=(text._replace(id="1"),))
    bar = Node("bar", Role.MENUBAR, children=(menus, Node("e", Role.MENUITEM, "Export As", children=(text,))))
    assert [menu_item(bar, label) for label in export_labels(Path("a.txt"), ["PDF (*.pdf)"])] == [None, text]


@pytest.mark.parametrize(("name", "other"), [("a.txt", ".pdf"), ("a.png", ".pdf"), ("a.PDF", None), ("a.ai", None)])
def test_a_file_in_another_format_than_its_ending_says(name, other):
    assert other_format(Path(name), b"%PDF-1.6") == other


@pytest.mark.parametrize(
    ("text", "labels", "pressed"),
    [
        ("Save changes in 'a.gsb' file?", ["Cancel", "Save"], "Save"),
        ("Save changes before closing?", ["Discard", "Cancel", "Save"], None),
        ("The file has changed on disk. Save your changes over it?", ["Cancel", "Save"], None),
    ],
)
def test_only_a_plain_question_whether_to_save_is_answered(text, labels, pressed):
    parts = Node("text", Role.TEXT, text), *(Node(each, Role.BUTTON, each) for each in labels)
    answer = answer_for(Node("dialog", Role.DIALOG, children=parts), None, replaces=False)
    assert (answer and answer.button.name) == pressed
