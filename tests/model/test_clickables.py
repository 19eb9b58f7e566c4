import pytest

from deskhand.model.geometry import Rect
from deskhand.model.hints import hint_from, is_lasting
from deskhand.model.node import Node
from deskhand.model.prune import interactive, prune
from deskhand.model.roles import Role, State
from deskhand.model.selector import parse_selector, parse_target
from tests.model.trees import lines

CLICKS = frozenset({State.CLICKABLE})


def text(name):
    return Node(name, Role.TEXT, name)


def plain(name, *children, role=Role.GROUP, **fields):
    return Node(name, role, states=CLICKS, bounds=Rect(0, 0, 9, len(name)), children=children, **fields)


def window(*children):
    return Node("0", Role.WINDOW, "W", children=children)


def found(selector, whole):
    return [node.id for node in parse_selector(selector).matches(prune(whole), whole)]


@pytest.mark.parametrize(
    ("identifier", "classes", "hint"),
    [
        ("", "fa fa-solid fa-trash-can", "trash can"),
        ("", "p-2 hover:bg-gray-100 rounded lucide lucide-pencil", "pencil"),
        ("", "p-tree-node-toggle-button p-component px-md mx-auto", "tree node toggle"),
        ("", "Toolbar_closeButton__x7Kp2 css-1q2w3e", "toolbar close"),
        (":r7:", "MuiButton-root", ""),
        ("square-4", "mark-x", "square 4 mark x"),
        ("row1", "icon-star active", "star row1 active"),
        ("(-1,2)", "dot", "(-1,2)"),
        ("QApplication.Editor.zoomInButton", "", "zoom in"),
    ],
)
def test_a_hint_keeps_the_words_that_say_something(identifier, classes, hint):
    assert hint_from(identifier, classes.split()) == hint


def test_ids_that_a_framework_made_up_do_not_last():
    assert all(map(is_lasting, ["save", "address2", "btn-add", "1148", "okButton", "feedback", "video-1"]))
    assert not any(map(is_lasting, ["", ":r1:", "ember412", "mat-input-0", "ui-id-3", "a3f9c2d1-77aa", "_NS:9"]))


def test_plain_elements_that_take_a_click_have_refs():
    card = plain("card", text("Ines"), text("Figures"), plain("bin", hint="trash"))
    wrapper = plain("wrapper", Node("go", Role.BUTTON, "Go"))
    row = Node("row", Role.ROW, children=(plain("td", role=Role.CELL, hint="a1"), Node("n", Role.CELL, "5")))
    tree = prune(
        window(card, plain("span", text("here"), role=Role.LINK), wrapper, Node("t", Role.TABLE, children=(row,)))
    )
    assert [str(line) for line in lines(tree)][1:] == [
        "  @ecard group",
        '    text "Ines"',
        '    text "Figures"',
        '    @ebin button hint="trash"',
        '  @espan link "here"',
        '  @ego button "Go"',
        "  @et table",
        '    @etd cell hint="a1" | 5',
    ]
    assert interactive(tree) == tree


def test_a_ref_in_a_reused_card_or_tile_is_another_ref():
    def keys(*names):
        cards = [plain(f"card{n}", Node(f"t{n}", Role.TEXT, name), plain(f"bin{n}")) for n, name in enumerate(names)]
        tiles = Node("grid", Role.TABLE, children=tuple(Node(f"c{n}", Role.CELL, name) for n, name in enumerate(names)))
        return {node.key for node in prune(window(*cards, tiles)).walk() if node.id in ("bin0", "c0")}

    assert keys("Ines", "Omar") == keys("Ines", "Priya")
    assert not keys("Ines", "Omar") & keys("Omar", "Priya")


def test_a_name_wins_over_a_hint_and_a_stated_role_over_a_guess():
    icons = plain("on", hint="star starred"), plain("span", text("More"), role=Role.LINK)
    assert found('button "star"', window(*icons)) == found("hint=star", window(*icons)) == ["on"]
    assert found('text "More"', window(*icons)) == ["span"]
    crowded = window(*icons, Node("real", Role.BUTTON, "Star"), Node("label", Role.TEXT, "More"))
    assert (found('button "star"', crowded), found('text "More"', crowded)) == (["real"], ["label"])
    assert parse_target('@e1 button hint="star"').agrees_with(prune(crowded).children[0])


def test_an_id_names_an_element_or_a_wrapper_that_is_pruned():
    def box(name):
        parts = Node(f"{name}-ok", Role.BUTTON, "OK", identifier=f"ok in {name}"), text(name)
        return Node(f"{name}-box", Role.GROUP, children=parts, identifier=name)

    whole = window(box("home"), box("work"), Node("p", Role.GROUP, children=(text("Kept"),), identifier="state"))
    assert found('id="work" > button "OK"', whole) == found('button id="ok in work"', whole) == ["work-ok"]
    assert found("id=state", whole) == ["Kept"]
    assert found("id=State", whole) == found("link id=state", whole) == []


def test_a_named_text_field_may_be_a_combo_box_that_takes_text():
    typed = Node("typed", Role.COMBOBOX, "Find", states=frozenset({State.EDITABLE}))
    window = Node("window", Role.WINDOW, children=(typed, Node("fixed", Role.COMBOBOX, "Format")))
    assert found('textfield "Find"', window) == ["typed"]
    assert found('textfield "Format"', window) == found("textfield", window) == []
    both = window._replace(children=(typed, Node("field", Role.TEXTFIELD, "Find")))
    assert found('textfield "Find"', both) == ["field"]
