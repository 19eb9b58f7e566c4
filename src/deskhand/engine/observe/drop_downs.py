"""The values of drop-downs and fields that do not say them, read from their pixels.

This is too slow for every read, and OCR may err, so it serves what is shown to the agent and never a diff.
"""

import contextlib

from deskhand.engine.call import Call
from deskhand.engine.observe.ocr import recognize
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Rect, Role, State

_ARROW_WIDTH = 26


def _text_areas(tree: Node) -> dict[str, Rect]:
    return {
        node.id: box._replace(width=box.width - _ARROW_WIDTH * (node.role is Role.COMBOBOX))
        for node in tree.walk()
        if node.role in (Role.COMBOBOX, Role.TEXTFIELD) and State.OPAQUE in node.states and not node.value
        if (box := node.bounds) and box.width > 2 * _ARROW_WIDTH
    }


async def with_drawn_values(call: Call, view: View, tree: Node, *, is_asked: bool = True) -> Node:
    """A part of a view's tree. Where the pixels cannot be read, it stays as it is.

    Loading OCR takes seconds, so unless that part `is_asked` for, it is read only in an app that always needs this.
    """
    areas = call.session.window_state(view.window).cached("drop-downs", tree, lambda: _text_areas(tree))
    if not areas or view.popups or not call.backend.pixels.is_cheap():
        return tree
    if not is_asked and not (await call.backend.apps.traits(view.window)).hides_choices:
        return tree
    values: dict[str, str] = {}
    with contextlib.suppress(DeskhandError):
        found = (await recognize(call, [view.window], view.tree, list(areas.values()))).nodes
        for name, box in areas.items():
            values[name] = " ".join(each.name for each in found if each.bounds and box.holds(each.bounds.center))

    def filled(node: Node) -> Node:
        if values.get(node.id):
            return node._replace(value=values[node.id])
        return node._replace(children=tuple(map(filled, node.children))) if node.children else node

    return filled(tree)
