"""From an element, or from a window, to the sheet or the table in a text that a call is about."""

from deskhand.backends.protocols.sheets import Sheet
from deskhand.engine.call import Call
from deskhand.engine.view import Element
from deskhand.model import Node, Role


def is_addressed(node: Node) -> bool:
    return bool(node.grid and node.grid.addressed)


def table_around(element: Element) -> Node | None:
    """The table with addresses that an element is, or is in."""
    around = [*element.view.tree.path_to(element.node.id), *filter(None, [element.table])]
    return next(filter(is_addressed, reversed(around)), None)


def holder_of_cells(element: Element) -> Node | None:
    """Of a window, its sheet or else its document, whose tables may all be out of view."""
    inside = list(element.node.walk())
    sheets = (node for node in inside if node.grid and node.grid.sheet)
    documents = (node for node in inside if node.role is Role.DOCUMENT)
    return table_around(element) or next(sheets, None) or next(documents, None)


async def open_sheet(call: Call, node: Node, name: str | None = None) -> Sheet | None:
    sheets = call.backend.accessibility.sheets
    return await sheets.open(node, name) if sheets else None
