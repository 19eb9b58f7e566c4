"""Diffs sum up what comes in crowds, and the refs of a toolbar outlast its being built anew."""

from deskhand.engine.refs import Refs
from deskhand.model.diff import changed_ids, diff
from deskhand.model.node import Grid, Node
from deskhand.model.render import Renderer
from deskhand.model.roles import Role, State
from tests.model.trees import lines

DISABLED, CHECKED = frozenset({State.DISABLED}), frozenset({State.CHECKED})


def window(*children):
    return Node("0", Role.WINDOW, "W", children=children)


def bar(name, *children):
    return Node(name, Role.TOOLBAR, name, children=children)


def button(name, states=frozenset(), build=""):
    return Node(build + name, Role.BUTTON, name, states=states)


def table(first, total=500):
    rows = (
        Node(f"t#{n}", Role.ROW, children=(Node(f"t#{n},0", Role.CELL, f"r{n}"),)) for n in range(first, first + 20)
    )
    return window(Node("t", Role.TABLE, "T", children=tuple(rows), grid=Grid(total, 1, first)))


def letter(numbers, word="cat", focused=None):
    states = {focused: frozenset({State.FOCUSED})}
    texts = tuple(Node(f"p{n}", Role.TEXT, f"{word} {n}", states=states.get(n, frozenset())) for n in numbers)
    return window(Node("d", Role.DOCUMENT, "D", states=frozenset({State.EDITABLE}), children=texts))


def test_toolbar_buttons_take_one_line_but_a_switch_and_a_field_keep_theirs():
    before = window(
        bar("Main", button("Cut", DISABLED), button("Copy", DISABLED), button("Bold")), bar("Old", button("X"))
    )
    field = Node("f", Role.TEXTFIELD, "Width")
    after = window(
        bar("Main", button("Cut"), button("Copy"), button("Bold", CHECKED)),
        bar("Table", button("Rows Above"), button("Merge")),
        bar("Size", field),
    )
    *kept, summary = diff(lines(before), lines(after))
    assert summary == "~ toolbar buttons: 2 came (Rows Above, Merge), 2 enabled (Cut, Copy), 1 went"
    assert [line[0] for line in kept] == ["~", "+", "+"] and '"Bold" (checked)' in kept[0] and '"Width"' in kept[2]
    assert changed_ids(before, after) >= {"Cut", "Copy", "Merge", "X"}  # which is what verdicts go by


def test_one_button_keeps_its_line():
    (line,) = diff(lines(window(bar("Main", button("Undo", DISABLED)))), lines(window(bar("Main", button("Undo")))))
    assert line.endswith('button "Undo"')


def test_scrolled_rows_take_one_line_unless_the_agent_scrolled():
    heading, summary = diff(lines(table(0)), lines(table(100)))
    assert "rows 101-120 of 500" in heading and '20 rows went, 20 came, from "r100" to "r119"' in summary
    asked = diff(lines(table(0)), lines(table(100)), keep_scrolled=True)
    assert [line for line in asked if line[0] != "~"] == [f"+ r{n}" for n in range(100, 120)]


def test_rows_that_were_added_are_listed():
    assert "+ r119" in diff(lines(table(0)), lines(table(100, total=520)))


def test_a_document_keeps_the_line_with_the_caret_and_samples_of_reworded_ones():
    caret, summary = diff(lines(letter(range(30))), lines(letter(range(90, 120), focused=119)))
    assert caret == '+ text "cat 119" (focused)' and "30 lines went, 29 came" in summary
    *samples, summary = diff(lines(letter(range(30))), lines(letter(range(30), "dog")))
    assert samples[0] == '~ text "dog 0" (was "cat 0")' and f"{30 - len(samples)} more lines changed" in summary


def test_only_the_controls_of_a_windows_own_toolbar_keep_their_refs(tmp_path):
    refs = Refs(tmp_path / "refs")

    def shown(build):
        page = Node("d", Role.DOCUMENT, "D", children=(bar("Mail", button("Delete", build=build)),))
        tree = window(bar("Main", button("Bold", build=build)), button("Next", build=build), page)
        refs.keep_steady("w", tree)
        found = Renderer(lambda node: refs.name("w", node)).lines(tree)
        return {line.node.name: line.text.split()[0] for line in found}

    first, second = shown("a"), shown("b")
    assert [name for name in ("Bold", "Next", "Delete") if first[name] == second[name]] == ["Bold"]
    assert refs.get(int(first["Bold"][2:])).node.id == "bBold"
    assert shown("a")["Bold"] == first["Bold"]


def test_the_toolbar_of_a_new_page_is_listed():
    page = Node("d", Role.DOCUMENT, "D", children=(bar("Editor", *map(button, ("Bold", "Italic", "Link"))),))
    assert sum(" button " in line for line in diff(lines(window()), lines(window(page)))) == 3
