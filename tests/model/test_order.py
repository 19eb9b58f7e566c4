"""A diff tells of what is still there, but in another place."""

from deskhand.model.diff import diff
from deskhand.model.geometry import Rect
from deskhand.model.node import Grid, Node
from deskhand.model.roles import Role
from tests.model.trees import lines


def changes(before, after):
    return diff(*(lines(Node("0", Role.WINDOW, "W", children=tuple(each))) for each in (before, after)))


def items(name, words):
    return Node(name, Role.LIST, name, children=tuple(Node(word, Role.LISTITEM, word) for word in words.split()))


def table(words):
    """Its rows are known by their positions."""
    cells = (Node(f"t#{at},0", Role.CELL, word) for at, word in enumerate(words))
    rows = tuple(Node(f"t#{at}", Role.ROW, children=(cell,)) for at, cell in enumerate(cells))
    return Node("t", Role.TABLE, "T", children=rows, grid=Grid(len(rows), 1, 0))


def test_an_item_that_was_dragged_is_given_with_its_new_neighbours():
    assert changes([items("L", "a b c d")], [items("L", "b c a d")]) == [
        '~ moved: @ea listitem "a", now after c and before d in @eL list "L"'
    ]


def test_a_card_that_keeps_its_turn_but_is_in_another_list():
    assert changes([items("Todo", "a b"), items("Done", "")], [items("Todo", "a"), items("Done", "b")]) == [
        '~ moved: @eb listitem "b", now in @eDone list "Done"'
    ]


def test_a_sorted_table_takes_one_line():
    assert changes([table(["d", "c", "b, or not", "a"])], [table(["a", "b, or not", "c", "d"])]) == [
        '~ new order in @et table "T": a, "b, or not", c, d'
    ]


def test_what_only_makes_room_has_not_moved():
    assert changes([items("L", "a b c")], [items("L", "x a c")]) == ['+ @ex listitem "x"', '- @eb listitem "b"']


def test_nor_has_what_was_in_a_group_that_is_no_longer_shown():
    group = items("L", "a b")
    assert changes([group], group.children) == ['- @eL list "L"']


def test_nor_a_widget_that_was_raised():
    first, second = (Node(name, Role.GROUP, name, bounds=Rect(x, 0, 9, 9)) for name, x in (("A", 0), ("B", 9)))
    assert changes([first, second], [second, first]) == []
