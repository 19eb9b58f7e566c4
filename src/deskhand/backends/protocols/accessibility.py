"""Reading trees, and acting through them. A method that cannot act on an element raises `Undelivered`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from deskhand.backends.protocols.documents import Documents
from deskhand.backends.protocols.sheets import Sheets, TextFormats
from deskhand.model import Node, Point, Window


class NoTree(Exception):
    """A window has no accessibility tree. The text says why, and how to turn it on."""


class Reach(NamedTuple):
    """How much of a tree to read, beyond what shows."""

    offscreen: bool = False
    menus: bool = False


class TextState(NamedTuple):
    text: str
    # The selected characters. With none selected, both are the caret.
    start: int
    end: int
    # Whether a newline at the end of a paste may become both a line break and a new paragraph.
    doubles_last_newline: bool = False


class Rows(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    total: int


class Position(NamedTuple):
    """How far content is scrolled, from 0 to 1. None where it all fits."""

    x: float | None
    y: float | None


class Trees(Protocol):
    """Reading a window's elements."""

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        """The window's tree, with its open menus. Raises `NoTree`."""

    async def is_focused(self, node: Node) -> bool: ...


class Texts(Protocol):
    """The text of fields and documents."""

    async def text(self, node: Node) -> TextState | None:
        """All the text of a field. None for a password, and for an element that holds no text."""

    async def length(self, node: Node) -> int | None:
        """How many characters a field holds, which is all that may be asked of a password."""

    async def document(self, node: Node) -> str | None:
        """All the text of a document whose tree holds only the part that shows. None for any other."""

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        """Put text in the place of a range, and the caret after it. An `end` of -1 is the end of the text."""

    async def select_text(self, node: Node, start: int, end: int) -> None: ...


class Tables(Protocol):
    """Tables, sheets and long lists, beyond the rows that show."""

    async def rows(self, table: Node, rows: range, columns: range | None) -> Rows | None:
        """The displayed text of cells, off screen too. Without `columns`, a sheet's filled ones.

        None where the tree itself holds every row.
        """

    async def cell(self, table: Node, row: int, column: int) -> Node | None: ...

    async def search(self, table: Node, wanted: str) -> list[Node]:
        """The cells or items anywhere in a table or long list whose names, or cells' values, hold a text."""

    def searched_rows(self, table: Node) -> int:
        """How many rows, from the first, `search` reads in full. Where cells have addresses, how many it gives."""

    async def entered(self, cell: Node) -> str | None:
        """The formula in a sheet's cell, if it holds one."""


class Controls(Protocol):
    """Operating buttons, menus, combo boxes and sliders."""

    async def press(self, node: Node) -> None:
        """Do what a click on the element does."""

    async def accept(self, dialog: Node) -> None:
        """Press a dialog's default button."""

    async def show_menu(self, node: Node) -> None: ...

    async def set_expanded(self, node: Node, expanded: bool) -> None: ...

    async def options(self, node: Node) -> list[Node]:
        """A closed combo box's choices, with a group's as its children. Empty where they cannot be listed."""

    async def choose(self, container: Node, option: Node) -> None: ...

    async def number_range(self, node: Node) -> tuple[float, float] | None: ...

    async def set_number(self, node: Node, number: float) -> None: ...

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        """Move the focus within the window. Unless that is `in_front`, this must not take it from the person."""

    async def actions(self, node: Node) -> list[str]: ...

    async def perform(self, node: Node, action: str) -> None: ...


class Scrolling(Protocol):
    """Scrolling without the wheel."""

    async def reveal(self, node: Node) -> None:
        """Scroll an element into view."""

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        """Scroll an element's content by notches of the wheel."""

    async def position(self, node: Node) -> Position | None:
        """What the element's scroll bars say, if it has any."""


class Pages(Protocol):
    async def address(self, node: Node) -> str | None:
        """The URL of the innermost web page round an element. None outside any, and empty if it is not known."""


class HitTest(Protocol):
    async def cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        """What a click at a point would reach instead of the last of `path`, which leads down from the window.

        None if it would reach that element, and also if the app cannot tell.
        """


class Carets(Protocol):
    async def is_backward(self, node: Node) -> bool:
        """Whether a field's caret is at the start of its selected text. `select_text` then takes the ends swapped."""


class Identifiers(Protocol):
    """For a platform whose trees come without `Node.identifier`, because that would slow every read."""

    async def read(self, nodes: Sequence[Node]) -> dict[str, str]:
        """By `Node.id`, for those that have one."""


class Editors(Protocol):
    async def focused(self, cell: Node) -> Node | None:
        """The field that has the focus in a cell's app, even if it is an editor that the tree leaves out."""

    async def showing(self, editor: Node) -> Node | None:
        """An editor as it is now. None if it has closed."""


class Accessibility(NamedTuple):
    trees: Trees
    texts: Texts
    tables: Tables
    controls: Controls
    scrolling: Scrolling
    pages: Pages
    hit_test: HitTest | None = None
    carets: Carets | None = None
    identifiers: Identifiers | None = None
    sheets: Sheets | None = None
    formats: TextFormats | None = None
    editors: Editors | None = None
    documents: Documents | None = None
