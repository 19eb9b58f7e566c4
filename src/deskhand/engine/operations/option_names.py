"""The names that a page's options go by, which may be less than all their words."""

import re

from deskhand.engine.operations.tree_paths import OPTIONS
from deskhand.engine.view import View
from deskhand.model import Node, Role
from deskhand.model.options import is_named
from deskhand.model.text import fold

_ADDED_NUMBER = re.compile(r" (\+\d+|\(\+?\d+\))$")


def by_first_words(view: View, options: list[Node], wanted: str) -> list[Node]:
    """A page's option may add a count or a tip to its own words, as a text apart. That is then no part of its name."""
    # Or it has all its words in a checkbox or a button.
    options = [each._replace(name=each.name or next(filter(None, each.words()), "")) for each in options]
    if any(is_named(each, wanted) for option in options for each in option.walk()):
        return options
    leading = {
        node.id: next((each.name for each in node.walk() if each.role is Role.TEXT and each.name.strip()), "")
        for node in view.whole.walk()
        if node.role in OPTIONS
    }
    return [
        each._replace(name=wanted) if fold(wanted) in (fold(leading.get(each.id, "")), uncounted(each.name)) else each
        for each in options
    ]


def uncounted(name: str) -> str:
    """A browser may join an option's texts, and then only its form tells such an addition."""
    return _ADDED_NUMBER.sub("", fold(name))
