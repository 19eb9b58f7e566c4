"""A selector that will find an element again, in another run and in a window of another size."""

from deskhand.engine.call import Call
from deskhand.engine.observe.identifiers import with_identifiers
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.view import Element
from deskhand.model import Node, Role
from deskhand.model.hints import is_lasting
from deskhand.model.prune import prune
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS, ITEMS
from deskhand.model.selector import parse_selector
from deskhand.model.text import quote


async def selector_for(call: Call, element: Element) -> str | None:
    node, trees = element.node, [element.view.tree]
    if element.text and node.role not in CONTROLS:  # the tree has only the window or the canvas round it
        return name_among(element.text.node, trees) or describe(element.text.node)
    if element.table:  # a far row is in no tree, and is looked up by its name
        return describe(node)
    if not trees[0].path_to(node.id) or any(each.omitted for each in trees[0].walk()):
        # What is out of view here may show in a larger window.
        trees.append(
            (await read_window(call, element.view.window, EVERYTHING._replace(menus=node.role is Role.MENUITEM))).tree
        )
    return name_among(node, [tree for tree in trees if tree.path_to(node.id)])


async def selector_by_identifier(call: Call, element: Element) -> str | None:
    """One that holds in any language. In a row, an id tends to be a position, and the row's text is the safer name."""
    node = element.node
    if element.text or element.table or node.role in ITEMS or node is element.view.tree:
        return None
    if any(each.role in ITEMS for each in element.view.tree.path_to(node.id)):
        return None
    # Out of view, another element may have the same id. That is a second read, so first see whether this one has any.
    own = (await with_identifiers(call, node._replace(children=()))).identifier or node.identifier
    if not is_lasting(own):
        return None
    whole = element.view.whole
    if not whole.path_to(node.id) or any(each.omitted for each in whole.walk()):
        whole = (await read_window(call, element.view.window, EVERYTHING._replace(menus=False))).whole
    tree = prune(await with_identifiers(call, whole))
    text = f"{node.role} id={quote(own)}"
    return text if [each.id for each in parse_selector(text).matches(tree)] == [node.id] else None


def name_among(node: Node, trees: list[Node]) -> str | None:
    """The plainest selector that picks a node alone in all the trees, or failing that in the first.

    Counting comes last, since a count changes with whatever is added before it.
    """
    if not trees:
        return None
    own = describe(node)
    outers = reversed(trees[0].path_to(node.id)[1:-1])
    named = [own, *(f"{describe(outer)} > {own}" for outer in outers)]
    counted = []
    for text in [*named[1:], own]:
        found = [each.id for each in parse_selector(text).matches(trees[0])]
        counted += [f"{text} #{found.index(node.id) + 1}"] if node.id in found else []

    def picks(text: str, tree: Node) -> bool:
        return [each.id for each in parse_selector(text).matches(tree)] == [node.id]

    candidates = [text for text in [*named, *counted] if picks(text, trees[0])]
    return next((text for text in candidates if picks(text, trees[-1])), candidates[0] if candidates else None)
