"""Naming from their pixels the menu items, rows and labels that an app places, and whose words it does not give."""

import contextlib
import re
from collections.abc import Mapping, Sequence

from deskhand.engine.call import Call
from deskhand.engine.observe.ocr import recognize
from deskhand.model import DeskhandError, Node, Rect, Role, State, Window

_IN_ROWS = frozenset({Role.TREEITEM, Role.LISTITEM, Role.TEXT})
# An icon may be read as a sign that is joined to the first word.
_ICON = re.compile(r"^[\W\d_](?=[A-Z][a-z]{2})")


async def with_drawn_names(call: Call, window: Window, popups: Sequence[Window], whole: Node) -> Node:
    """Where OCR is not to be had, they stay opaque."""
    nameless = call.session.window_state(window).cached("drawn names", whole, lambda: _nameless(whole))
    names: dict[str, str] = {}
    for popup in popups:
        items = {
            node.id: box for node, box in nameless if node.role is Role.MENUITEM and popup.bounds.holds(box.center)
        }
        with contextlib.suppress(DeskhandError):
            texts = (await recognize(call, [popup], Node(popup.id, Role.MENU))).nodes if items else ()
            # A shortcut follows the name.
            names |= {name: words[0] for name, words in _words_in(items, texts).items()}
    rows = {node.id: box for node, box in nameless if node.role in _IN_ROWS}
    if rows and call.backend.pixels.is_cheap():
        with contextlib.suppress(DeskhandError):
            texts = (await recognize(call, [window], whole, list(rows.values()))).nodes
            names |= {name: _ICON.sub("", " ".join(words)) for name, words in _words_in(rows, texts).items()}

    def named(node: Node) -> Node:
        if name := names.get(node.id):
            node = node._replace(name=name, states=node.states - {State.OPAQUE}, context=name)
        return node._replace(children=tuple(map(named, node.children)))

    return named(whole) if names else whole


def _nameless(whole: Node) -> list[tuple[Node, Rect]]:
    return [(node, node.bounds) for node in whole.walk() if State.OPAQUE in node.states and node.bounds]


def _words_in(places: Mapping[str, Rect], texts: Sequence[Node]) -> dict[str, list[str]]:
    """An icon may be read as a letter."""
    found = {
        name: [text.name for text in texts if text.bounds and box.holds(text.bounds.center) and len(text.name) > 1]
        for name, box in places.items()
    }
    return {name: words for name, words in found.items() if words}
