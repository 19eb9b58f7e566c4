"""Naming from their pixels the items that an open menu shows and its app does not describe."""

import contextlib
from collections.abc import Sequence

from deskhand.engine.call import Call
from deskhand.engine.observe.ocr import recognize
from deskhand.model import DeskhandError, Node, Role, State, Window


async def with_item_names(call: Call, popups: Sequence[Window], whole: Node) -> Node:
    """Where OCR is not to be had, they stay opaque."""
    places = {
        node.id: node.bounds
        for node in whole.walk()
        if node.role is Role.MENUITEM and State.OPAQUE in node.states and node.bounds
    }
    names: dict[str, str] = {}
    for popup in popups:
        inside = {name: box for name, box in places.items() if popup.bounds.holds(box.center)}
        with contextlib.suppress(DeskhandError):
            texts = (await recognize(call, [popup], Node(popup.id, Role.MENU))).nodes if inside else ()
            for name, box in inside.items():
                # An icon may be read as a letter, and a shortcut follows the name.
                row = [text for text in texts if text.bounds and box.holds(text.bounds.center) and len(text.name) > 1]
                names |= {name: row[0].name} if row else {}

    def named(node: Node) -> Node:
        if node.id in names:
            return node._replace(name=names[node.id], states=node.states - {State.OPAQUE}, context=names[node.id])
        return node._replace(children=tuple(map(named, node.children)))

    return named(whole) if names else whole
