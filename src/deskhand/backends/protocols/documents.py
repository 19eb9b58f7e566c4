"""Documents whose tree holds only the part that shows: long texts, PDF files and presentations."""

from typing import Literal, NamedTuple, Protocol

from deskhand.model import Node


class Paragraph(NamedTuple):
    """Or a table's cell, or a note."""

    text: str
    # The id of the element that has this text. None if it was read through the app's API.
    holder: str | None = None
    # For a cell, what tells its row from the rows beside it.
    row: str = ""
    # What stands before the text, as a list's number does.
    label: str = ""
    # For a cell, how many just before it are covered by merged cells of the rows above.
    covered: int = 0
    # In a document with tracked changes, the text with [-what was deleted-] and {+what was added+} marked.
    marked: str = ""


class Words(NamedTuple):
    """A part of a document's text. It may run on into the next paragraphs, with a newline after each."""

    # The position of the paragraph that it starts in, and that paragraph's text up to there.
    paragraph: int
    before: str
    text: str


class Page(NamedTuple):
    # From 1.
    number: int
    text: str
    # The id of the element that has this text. None if there is one only while the page shows.
    holder: str | None = None
    notes: str = ""
    # How many form fields it has, whose values the app does not say.
    fields: int = 0
    # Whether it was too far on to be laid out.
    is_joined: bool = False


class Pages(NamedTuple):
    unit: Literal["page", "slide"]
    total: int
    pages: list[Page]
    # The number of the one whose text is in the tree, if any is.
    showing: int | None = None


class Documents(Protocol):
    async def paragraphs(self, document: Node) -> list[Paragraph] | None:
        """All of a word processor's text, in order. None for any other document."""

    async def pages(self, document: Node, wanted: range) -> Pages | None:
        """Counted from 0. None if it has no pages of its own. Raises `Undelivered` if they cannot be read."""

    async def laid_out(self, document: Node, found: Pages) -> Pages:
        """The same pages with their tables in rows and cells, for reading. Their holders' offsets no longer fit."""

    async def activate(self, app: Node, title: str) -> None:
        """Make the window with this title active, without moving the focus. `app` is any element of its app."""

    async def api(self, document: Node) -> "DocumentApi":
        """For paragraphs and pages that have no `holder`. Raises `Undelivered` if the app has none."""


class DocumentApi(Protocol):
    """One document in the app's own API. A method raises `Undelivered` if it has done nothing."""

    async def paragraphs(self) -> list[Paragraph]: ...

    async def select(self, words: Words) -> None:
        """And bring them into view."""

    async def is_selected(self, words: Words) -> bool: ...

    async def is_in_comment(self) -> bool:
        """Whether a comment is being edited. Keys and commands then go to it, whatever is selected in the text."""

    async def add_to_comment(self, text: str) -> None:
        """At the caret of the comment that is being edited, exactly as given."""

    async def tracks_changes(self) -> bool:
        """Whether words that are deleted stay in the text, marked so."""

    async def slides(self, wanted: range) -> Pages: ...

    async def show_slide(self, number: int) -> None: ...
