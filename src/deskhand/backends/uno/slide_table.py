"""A table on a slide of Impress. It is named after its slide, as `Slide 2` is, or `Slide 2 table 2`."""

from collections.abc import Sequence

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Cells, Format, Found
from deskhand.backends.uno.document import Document, listed_names
from deskhand.backends.uno.impress import Slides, whole_texts
from deskhand.backends.uno.wire import Reference
from deskhand.model import Code, DeskhandError, failed, invalid
from deskhand.model.cells import Block, Place, address, around
from deskhand.model.entries import Content, Entry, as_text
from deskhand.model.errors import ambiguous
from deskhand.model.text import fold


class SlideTable:
    def __init__(self, document: Document, table: Reference) -> None:
        self._document, self._table = document, table
        self._call, self._many = document.bridge.call, document.bridge.many

    @classmethod
    def open(cls, document: Document, name: str | None) -> "SlideTable":
        tables = Slides(document).tables()
        found = [table for each, table in tables.items() if name is None or fold(each) == fold(name)]
        if len(found) == 1:
            return cls(document, found[0])
        if found:
            how = f'Name one before the range, as in --range "{next(iter(tables))}!A1".'
            raise ambiguous(f"the slides have several tables: {listed_names(list(tables))}", how)
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, "there is no such table", f"It has: {listed_names(list(tables))}")

    def _whole(self) -> Block:
        lines = (self._call(self._table, each) for each in ("getTableRows", "getTableColumns"))
        rows, columns = (range(self._call(each, "getCount")) for each in lines)
        return Block(rows, columns)

    def _cells(self, places: Sequence[Place]) -> dict[Place, Reference]:
        """Without those that a merged cell covers."""
        rows, columns, _ = self._whole()
        there = [(y, x) for y, x in places if y in rows and x in columns]
        cells = self._many([(self._table, "getCellByPosition", x, y) for y, x in there])
        covered = self._many([(cell, "isCovered") for cell in cells])
        return {place: cell for place, cell, is_covered in zip(there, cells, covered, strict=True) if not is_covered}

    def shown(self, places: Sequence[Place]) -> Cells:
        cells = self._cells(places)
        texts = dict(zip(cells, whole_texts(self._document.bridge, [*cells.values()]), strict=True))
        return Cells([texts.get(place, "") for place in places], self._whole())

    def contents(self, block: Block) -> dict[Place, Content]:
        places = block.places()
        return {place: text for place, text in zip(places, self.shown(places).texts, strict=True) if text}

    def visible_rows(self, rows: range) -> list[int]:
        return list(rows)

    def write(self, corner: Place, rows: Sequence[Sequence[Entry]]) -> None:
        top, left = corner
        texts = {(top + y, left + x): as_text(entry) for y, row in enumerate(rows) for x, entry in enumerate(row)}
        whole, block = self._whole(), around(list(texts))
        height, cells = whole.rows.stop, self._cells(list(texts))
        if top > height or block.columns.stop > whole.columns.stop:
            raise invalid(f"the table is {whole}; nothing was written", f"Stay in it, or add rows from {height + 1}.")
        if covered := [place for place, text in texts.items() if text and place[0] < height and place not in cells]:
            raise failed(f"{address(*covered[0])} is covered by a merged cell; nothing was written", "Give null there.")
        self._document.require_editable()
        with self._document.editing():
            if block.rows.stop > height:
                self._call(self._call(self._table, "getTableRows"), "insertByIndex", height, block.rows.stop - height)
            self._many([(cell, "setString", texts[place]) for place, cell in self._cells(list(texts)).items()])
        self._call(self._document.model, "setModified", True)

    def format(self, place: Place) -> Format:
        cell = self._cells([place]).get(place)
        return self._document.character_format(cell) if cell else {}

    def search(self, wanted: str, most: int, elsewhere: bool) -> list[Found]:
        return []  # the slides' own text has its cells

    def select(self, block: Block) -> None:
        raise Undelivered("the app's API cannot select a slide's cells")

    def is_selected(self, block: Block) -> bool:
        raise Undelivered("the app's API does not say which of a slide's cells are selected")
