"""A selector that will find an element again, in another run and in a window of another size."""

from deskhand.engine.call import Call
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.view import Element
from deskhand.model import Node, Role
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.selector import parse_selector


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
