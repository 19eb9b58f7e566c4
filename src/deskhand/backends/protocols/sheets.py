"""The cells of sheets and of tables in texts, exactly, through the app's own API."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from deskhand.model import Node
from deskhand.model.cells import ALL, Block, Place
from deskhand.model.entries import Content, Entry

# Some of: font, size (in points), weight, italic, underline, color, background, align, style, number_format.
Format = dict[str, str | float | bool]


class Cells(NamedTuple):
    # What each of the cells that were asked for shows.
    texts: list[str]
    # From the first to the last cell that holds something. None if none does.
    used: Block | None


class Found(NamedTuple):
    place: Place
    text: str
    # None on the sheet that was searched from.
    sheet: str | None = None


class Sheet(Protocol):
    """One sheet, or one table in a text. A method raises `Undelivered` if the app's API cannot be reached."""

    async def shown(self, places: Sequence[Place]) -> Cells: ...

    async def contents(self, block: Block) -> Mapping[Place, Content]:
        """What the cells hold, whatever they show. Empty ones are left out."""

    async def visible_rows(self, rows: range) -> list[int]:
        """Those that are neither hidden nor filtered out."""

    async def search(self, wanted: str, most: int, *, elsewhere: bool = False) -> list[Found]:
        """The cells whose shown text holds some words in any case: here, or on the document's other sheets."""

    async def format(self, place: Place) -> Format: ...

    async def write(self, corner: Place, rows: Sequence[Sequence[Entry]]) -> None:
        """As one step of Undo, and with nothing corrected or completed. A table in a text gets the rows it lacks."""

    async def lost_spellings(self, rows: range = ALL, *, restore: bool = False) -> Mapping[Place, str]:
        """The numbers that show otherwise than the document's CSV file spells them, as 123 does for 00123."""

    async def select(self, block: Block) -> None: ...

    async def is_selected(self, block: Block) -> bool:
        """Whether exactly that block is, but for the rows that a filter hides."""


class Sheets(Protocol):
    async def open(self, node: Node, name: str | None = None) -> Sheet | None:
        """The sheet or table of that name in the node's document, or else the one that the node is.

        For a document and no name, its only table. None if the app has no API.
        """


class TextFormats(Protocol):
    async def runs(self, node: Node) -> list[tuple[str, Format]]:
        """An element's text, in the parts that are formatted alike. Empty if the app does not say."""
