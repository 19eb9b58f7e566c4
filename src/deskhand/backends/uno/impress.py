"""The slides of Impress."""

from collections.abc import Iterator, Sequence

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.documents import Page, Pages
from deskhand.backends.uno.bridge import Bridge
from deskhand.backends.uno.document import Document
from deskhand.backends.uno.wire import Reference

_TITLE, _NOTES, _TABLE = "TitleTextShape", "NotesShape", "TableShape"


def whole_texts(bridge: Bridge, holders: Sequence[Reference]) -> list[str]:
    """Of shapes or cells, each through a cursor of its own.

    A shape that is asked for its text remembers where that ended. Saving as pptx drops what is typed past there.
    """
    cursors = bridge.many([(each, "createTextCursor") for each in holders])
    bridge.many([(each, *move) for each in cursors for move in (("gotoStart", False), ("gotoEnd", True))])
    return bridge.many([(each, "getString") for each in cursors])


class Slides:
    def __init__(self, document: Document) -> None:
        self._document, self._bridge = document, document.bridge
        self._call, self._many = document.bridge.call, document.bridge.many
        if not self._bridge.offer([(document.view, "drawing.XDrawView")])[0]:
            raise Undelivered("this window shows no slides")
        self._pages: Reference = self._call(document.model, "getDrawPages")

    def read(self, wanted: range) -> Pages:
        total = self._call(self._pages, "getCount")
        pages = [self._page(index) for index in range(total)[wanted.start : wanted.stop]]
        showing = self._call(self._document.view, "getCurrentPage")
        return Pages("slide", total, pages, showing and self._document.properties(showing, "Number")[0])

    def show(self, number: int) -> None:
        page = self._call(self._pages, "getByIndex", number - 1)
        self._bridge.offer([(page, "drawing.XDrawPage")])
        self._call(self._document.view, "setCurrentPage", page)

    def tables(self) -> dict[str, Reference]:
        found = {}
        for index in range(self._call(self._pages, "getCount")):
            shapes = self._shapes(self._call(self._pages, "getByIndex", index))
            for nth, shape in enumerate(shape for shape, kind in shapes.items() if kind.endswith(_TABLE)):
                name = f"Slide {index + 1}" + f" table {nth + 1}" * bool(nth)
                found[name] = self._document.properties(shape, "Model")[0]
        return found

    def _shapes(self, holder: Reference) -> dict[Reference, str]:
        """With their types."""
        shapes = self._many([(holder, "getByIndex", index) for index in range(self._call(holder, "getCount"))])
        return dict(zip(shapes, self._many([(shape, "getShapeType") for shape in shapes]), strict=True))

    def _page(self, index: int) -> Page:
        page = self._call(self._pages, "getByIndex", index)
        # The shapes come from back to front, and the title need not be the first.
        shapes = sorted(self._texts(page), key=lambda each: not each[0].endswith(_TITLE))
        notes = []
        if self._bridge.offer([(page, "presentation.XPresentationPage")])[0]:
            notes = [text for kind, text in self._texts(self._call(page, "getNotesPage")) if kind.endswith(_NOTES)]
        return Page(index + 1, "\n".join(text for _, text in shapes), notes="\n".join(notes))

    def _texts(self, holder: Reference) -> Iterator[tuple[str, str]]:
        """The type and the text of each shape that has one. A placeholder's prompt is none."""
        shapes = self._shapes(holder)
        are_groups = self._bridge.offer([(shape, "drawing.XShapes") for shape in shapes])
        have_text = self._bridge.offer([(shape, "text.XSimpleText") for shape in shapes])
        for (shape, kind), is_group, has_text in zip(shapes.items(), are_groups, have_text, strict=True):
            if is_group:
                yield from self._texts(shape)
            elif kind.endswith(_TABLE):
                yield kind, self._table(self._document.properties(shape, "Model")[0])
            elif has_text and (text := whole_texts(self._bridge, [shape])[0]):
                is_placeholder = ".presentation." in kind and self._call(
                    shape, "getPropertyValue", "IsEmptyPresentationObject"
                )
                yield from [] if is_placeholder else [(kind, text)]

    def _table(self, table: Reference) -> str:
        rows, columns = (
            self._call(self._call(table, each), "getCount") for each in ("getTableRows", "getTableColumns")
        )
        cells = self._many([(table, "getCellByPosition", x, y) for y in range(rows) for x in range(columns)])
        texts = [" ".join(text.split()) for text in whole_texts(self._bridge, cells)]
        return "\n".join(" | ".join(texts[at : at + columns]) for at in range(0, len(texts), columns))
