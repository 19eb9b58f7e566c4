"""An element of an accessibility tree, as every back end reports it."""

from collections.abc import Iterator
from typing import NamedTuple

from deskhand.model.geometry import Rect
from deskhand.model.roles import Role, State

# Back ends read no deeper, so the functions here may recurse.
MAX_DEPTH = 200


class Grid(NamedTuple):
    """The size of a table or list, of which the node's children are the rows from `first` (counted from 0) on."""

    rows: int
    columns: int
    first: int = 0
    sheet: bool = False
    # Its cells are named by their address, and keep their identity whatever they hold: a sheet, or a table in a text.
    addressed: bool = False
    # Where the app says so, the cells from the first to the last that hold something. Empty if none does.
    used: str | None = None


# Not a frozen dataclass, which is several times slower to create. A read makes thousands.
class Node(NamedTuple):
    id: str
    role: Role
    name: str = ""
    value: str | None = None
    states: frozenset[State] = frozenset()
    # The visible part, in logical screen points.
    bounds: Rect | None = None
    children: tuple["Node", ...] = ()
    # The id of the label that names this element.
    label: str | None = None
    grid: Grid | None = None
    # How many children were left out as off screen, or as too deep.
    omitted: int = 0
    # How many characters of the value were left out.
    cut: int = 0
    # For what was found out of view in a table or long list, the number of its row.
    row: int | None = None
    # Part of `key`: the text of the row around this element, or its own where its id is only a path.
    context: str = ""
    # What the app's authors call it, in any language: a page's id, an AutomationId. It may not have been read.
    identifier: str = ""
    # A guess at what it is for, shown where it has no name.
    hint: str = ""
    # For text that was found out of view in a document, where it is: "on page 8".
    place: str = ""

    @property
    def key(self) -> "Key":
        """What a ref stands for. The platform's identity is not enough where rows are recycled."""
        return self.id, self.role, self.context

    @property
    def shown_hint(self) -> str:
        """A toolkit may call every button that opens a menu just that."""
        return self.hint if self.name in ("", "Menu") else ""

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]

    def path_to(self, wanted: str) -> list["Node"]:
        """The nodes from this one down to the one with that id. Empty if it is not there."""
        if self.id == wanted:
            return [self]
        for child in self.children:
            if path := child.path_to(wanted):
                return [self, *path]
        return []

    def words(self) -> list[str]:
        """All the text that this element shows."""
        return [text for node in self.walk() for text in (node.name, node.value) if text]


Key = tuple[str, Role, str]
