"""Searching a window's text, including the part of a long field that its tree leaves out."""

import contextlib

from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.query.gaps import label, row_gaps, tree_gaps, window_gaps
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window
from deskhand.model import DeskhandError, Node
from deskhand.model.text import count, fold

# Without the cache, which would keep whole documents alive.
_fold = fold.__wrapped__


def holds(text: str, wanted: str) -> bool:
    return fold(wanted) in _fold(text)


async def whole_values(call: Call, view: View, nodes: list[Node]) -> tuple[dict[str, str], list[str]]:
    """Each node's whole value by its id, and a gap for each that the app gives only in part."""
    values, gaps = {}, []
    for node in nodes:
        whole = await call.backend.accessibility.texts.text(node) if node.cut else None
        values[node.id] = whole.text if whole else node.value or ""
        if node.cut and not whole:
            gaps.append(f"{label(call, view, node)} has {count(node.cut, 'more character')} that the app does not give")
    return values, gaps


async def find_text(call: Call, view: View, wanted: str) -> tuple[bool, Node | None]:
    """Whether a window has a text, and the element that holds it, unless it runs across several."""
    if holds(" ".join(view.tree.words()), wanted):
        return True, next((node for node in view.tree.walk() if holds(f"{node.name} {node.value or ''}", wanted)), None)
    long = [node for node in view.tree.walk() if node.cut]
    values, _ = await whole_values(call, view, long)
    holder = next((node for node in long if holds(values[node.id], wanted)), None)
    return holder is not None, holder


async def text_gaps(call: Call) -> list[str]:
    """Where `find_text` does not look. For an error that is being raised anyway, which another must not replace."""
    with contextlib.suppress(DeskhandError):
        view = await read_window(call, await choose_window(call))
        _, cut = await whole_values(call, view, list(view.tree.walk()))
        rows = await row_gaps(call, view, view.tree)
        return window_gaps(view) + cut + tree_gaps(call, view, view.tree, showing=True) + rows
    return []
