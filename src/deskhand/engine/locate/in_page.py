"""Finding an element of a tab by the page's own kind of selector, which may name what a snapshot leaves out."""

from dataclasses import replace

from deskhand.engine.call import Call
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.view import Element, View
from deskhand.model import Code, DeskhandError, Node, Role, State, invalid, unsupported
from deskhand.model.errors import ambiguous
from deskhand.model.prune import prune
from deskhand.model.render import describe
from deskhand.model.selector import Selector
from deskhand.model.text import printable, quote, shorten

_LISTED = 10


async def _search(call: Call, view: View, css: str) -> tuple[list[Node], int]:
    if not view.window.is_tab:
        raise unsupported("only a browser's tab takes CSS", "Use a ref or a selector, or start it with: launch --cdp")
    found = await call.desktop.tabs.find(view.window, css, call.guard.blocks)
    if found.fault:
        forms = 'Write it as in #name, link "Home", text "Total" or li #2. `browser text` lists them.'
        raise invalid(f"{quote(shorten(css, 200))} {found.fault}", forms)
    return found.nodes, found.hidden


def _by_id(tree: Node, node: Node) -> Node | None:
    return next((each for each in tree.walk() if each.id == node.id), None)


def _pruned(node: Node) -> Node:
    """Kept even if it is only a wrapper."""
    inside = prune(Node("", Role.WINDOW, children=(node,))).children
    return inside[0] if [each.id for each in inside] == [node.id] else node._replace(children=inside)


async def css_matches(call: Call, view: View, selector: Selector) -> list[Node]:
    """As the view has them, since that has been made safe to show."""
    shown, whole = ({each.id: each for each in tree.walk()} for tree in (view.tree, view.whole))
    return [shown.get(it.id) or _pruned(whole.get(it.id, it)) for it in (await _search(call, view, selector.css))[0]]


async def by_css(call: Call, view: View, selector: Selector, *, to_act: bool) -> Element:
    css = f"{selector.css} #{nth}" if (nth := selector.steps[-1].nth) else selector.css
    found, hidden = await _search(call, view, css)
    shown = printable(shorten(css, 200))
    if not found:
        message = f"no visible element matched {shown} within {call.deadline.elapsed_ms} ms"
        how = "Take a snapshot, or see a selector for each control: browser text"
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, message + f" ({hidden} hidden)" * bool(hidden), how)
    if len(found) > 1:
        listed = (await css_matches(call, view, selector))[:_LISTED]
        lines = "".join(f"\n  {describe(node)} at {shown} #{at}" for at, node in enumerate(listed, 1))
        raise ambiguous(f"{len(found)} elements match {shown}{lines}", f"Narrow it, or count: {shown} #2")
    if node := _by_id(view.tree, found[0]):
        return Element(view, node)
    wide = await read_window(call, view.window, EVERYTHING)
    if node := _by_id(wide.tree, found[0]):
        return Element(view, node)
    node = _by_id(wide.whole, found[0]) or found[0]
    if to_act and State.OFFSCREEN in node.states:  # no later read would find it again, to see it come into view
        await call.guard.wait_until_clear()
        await call.backend.accessibility.scrolling.reveal(node)
        view = await read_window(call, view.window)
        node = next(iter((await _search(call, view, css))[0]), node)
    if not _by_id(view.whole, node):  # the hit test needs a path to it
        view = replace(view, whole=view.whole._replace(children=(*view.whole.children, node)))
    return Element(view, _pruned(node))
