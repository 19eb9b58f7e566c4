"""Two trees that share most of their nodes are pruned and compared as two that share none."""

from deskhand.model import Node, Role
from deskhand.model.diff import changed_ids
from deskhand.model.prune import Pruning, prune

FORM = Node("form", Role.GROUP, children=(Node("field", Role.TEXTFIELD, value="1", label="label"),))
NOTE = Node("note", Role.TEXT, "Saved")


def window(*children):
    return Node("window", Role.WINDOW, "Order", children=children)


def group(name, *children):
    return Node(name, Role.GROUP, name, children=children)


def test_a_part_that_is_the_same_still_follows_a_label_elsewhere():
    pruning = Pruning()
    for name in ("Count", "Weight", "Weight"):
        tree = window(group("labels", Node("label", Role.TEXT, name)), FORM)
        assert prune(tree, pruning) == prune(tree)
        assert prune(tree, pruning).path_to("field")[-1].name == name


def test_an_element_that_only_moves_has_not_changed():
    before, after = window(group("a", NOTE), group("b"), FORM), window(group("a"), group("b", NOTE), FORM)
    assert changed_ids(before, after) == set()
    assert changed_ids(before, window(group("a"), group("b", NOTE._replace(name="Lost")), FORM)) == {"note"}
