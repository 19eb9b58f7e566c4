import re

import pytest
from hypothesis import given

from deskhand.model.diff import diff
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.node import Grid, Node
from deskhand.model.prune import prune
from deskhand.model.render import MAX_CHARACTERS, limit
from deskhand.model.roles import FIELDS, Role, State
from deskhand.model.selector import parse_selector, parse_target
from deskhand.model.text import quote, unquote
from tests.model.trees import lines, ref, texts, trees


def window(*children):
    return Node("0", Role.WINDOW, "W", children=children)


def shown(tree):
    return [str(line) for line in lines(prune(tree))][1:]


@given(texts)
def test_quoted_text_is_one_encodable_line_that_reads_back(text):
    assert len(quote(text).encode().decode().splitlines()) == 1
    assert unquote(quote(text)) == text


@given(trees)
def test_screen_text_never_adds_a_line(tree):
    printed = lines(prune(tree))
    assert len("\n".join(map(str, printed)).splitlines()) == len(printed)


@given(trees)
def test_every_printed_line_is_a_selector_that_finds_its_element(tree):
    pruned = prune(tree)
    for line in lines(pruned):
        if line.node and line.node.role is not Role.MENUBAR:
            assert line.node in parse_selector(re.sub(r"^@e\d+ ", "", line.text)).matches(pruned)


@given(trees)
def test_pruning_keeps_every_field_outside_another_control_and_invents_nothing(tree):
    kept = {node.id for node in prune(tree).walk()}
    assert kept <= {node.id for node in tree.walk()}
    assert {node.id for node in tree.children if node.role in FIELDS} <= kept


@given(trees)
def test_a_tree_does_not_differ_from_itself(tree):
    assert diff(lines(prune(tree)), lines(prune(tree))) == []


@given(trees, trees)
def test_a_diff_holds_every_new_line_and_marks_each_of_its_own(old, new):
    before, after = lines(prune(old)), lines(prune(new))
    changes = diff(before, after)
    assert all(change[:2] in ("+ ", "~ ", "- ") for change in changes)
    known = {re.sub(r" \(focused\)|focused, ", "", line.text) for line in before} | {line.text for line in before}
    for line in after:
        rebuilt = line.node and any(line.node._replace(id=old.node.id) == old.node for old in before if old.node)
        is_told = any(line.text in change for change in changes)
        in_toolbar = line.node and any(each.role is Role.TOOLBAR for each in after[0].node.path_to(line.node.id))
        is_summed_up = in_toolbar and changes and changes[-1].startswith("~ toolbar buttons")
        assert line.text in known or rebuilt or not line.node or is_told or is_summed_up


@given(texts)
def test_any_text_is_a_target_or_a_clear_error(text):
    try:
        assert parse_target(text) is not None
    except DeskhandError as error:
        assert (error.code, bool(error.suggestion)) == ("INVALID_ARGS", True)


def test_a_label_is_not_repeated_and_names_its_unnamed_field():
    label = Node("1", Role.TEXT, "Customer:", bounds=Rect(0, 0, 60, 20))
    field = Node("2", Role.TEXTFIELD, value="Acme", states=frozenset({State.FOCUSED}), bounds=Rect(70, 0, 90, 20))
    wrapper = Node("3", Role.GROUP, children=(Node("4", Role.GROUP), label, field))
    assert shown(window(wrapper)) == ['  @e2 textfield "Customer" value="Acme" (focused)']


def test_a_table_shows_its_rows_and_counts_the_rest():
    def row(name, role, *cells):
        return Node(name, Role.ROW, children=tuple(Node(f"{name}.{cell}", role, cell) for cell in cells))

    rows = (
        row("h", Role.COLUMNHEADER, "Item", "Qty"),
        row("a", Role.CELL, "Bolt", "40"),
        row("b", Role.CELL, "a | b", ""),
    )
    assert shown(window(Node("9", Role.TABLE, "Lines", children=rows, grid=Grid(4000, 2)))) == [
        '  @e9 table "Lines" rows 1-2 of 4000',
        "    Item | Qty",
        "    Bolt | 40",
        '    "a | b" | ',
        "    ... 3998 more rows: read @e9 --rows 3-100",
    ]


def test_a_diff_names_the_row_that_went_though_the_rest_moved_up():
    def table(*rows):
        made = (
            Node(f"r{n}", Role.ROW, children=tuple(Node(f"c{n}{c}", Role.CELL, c) for c in row.split()))
            for n, row in enumerate(rows)
        )
        return lines(window(Node("t", Role.TABLE, children=tuple(made))))

    assert diff(table("a 1", "b 2", "c 3"), table("b 2", "c 4")) == ["~ c | 4", "- a | 1"]


def test_a_huge_tree_is_cut_to_size_and_says_how_to_get_the_rest():
    tree = window(*(Node(str(number), Role.BUTTON, f"Button {number}") for number in range(1, 5000)))
    kept, truncated = limit(lines(tree), ref)
    assert truncated
    assert len("\n".join(map(str, kept))) < MAX_CHARACTERS
    assert kept[-1].text.startswith(f"... {5001 - len(kept)} more lines: snapshot --max-nodes 5000")


@pytest.mark.parametrize(
    ("selector", "ids"),
    [
        ('button "save as"', ["1", "4"]),
        ("SAVE AS", ["1", "4"]),
        ('dialog "Café" > button', ["4"]),
        ('"Cafe\u0301"', ["3"]),
        ('~"ave" #2', ["4"]),
        ("textfield", ["2"]),
        ("button #3", []),
    ],
)
def test_selectors(selector, ids):
    dialog = Node("3", Role.DIALOG, "Café", children=(Node("4", Role.BUTTON, "Save &As..."),))
    tree = window(Node("1", Role.BUTTON, "Save _As…"), Node("2", Role.TEXTFIELD, "Name:"), dialog)
    assert [node.id for node in parse_selector(selector).matches(tree)] == ids


@pytest.mark.parametrize("text", ['button "Save', "", "a >", 'buton "Save"', "@x1", "button #0", '"a" "b"'])
def test_malformed_targets_are_refused(text):
    with pytest.raises(DeskhandError, match="INVALID_ARGS"):
        parse_target(text)


def test_a_property_with_no_value_has_a_ref():
    def row(name, value):
        cells = (Node(name, Role.CELL, name), Node("7", Role.CELL, value, row=0))
        return lines(Node("t", Role.TABLE, children=(Node("r", Role.ROW, children=cells),)))[1].text

    assert (row("Title", ""), row("Title", "Rain")) == ("Title | @e7 cell", "Title | Rain")
