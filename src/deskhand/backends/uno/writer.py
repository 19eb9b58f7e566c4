"""A table of Writer. Its cells are named by their position in their row, so merged ones shift those after them."""

import re
from collections.abc import Sequence
from typing import Any

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Cells, Format, Found
from deskhand.backends.uno.bridge import Call
from deskhand.backends.uno.document import Document, color_name, listed_names
from deskhand.backends.uno.wire import Reference
from deskhand.model import Code, DeskhandError, failed, invalid
from deskhand.model.cells import Block, Place, address, around, parse_address
from deskhand.model.entries import Content, Entry, Formula, as_text
from deskhand.model.errors import ambiguous
from deskhand.model.text import fold

_NUMBER, _FORMULA = 1, 3  # of CellContentType
_ALIGNMENTS = ("left", "right", "justified", "center", "justified", "start", "end")


class WriterTable:
    def __init__(self, document: Document, table: Reference) -> None:
        self._document, self._table = document, table
        self._call, self._many = document.bridge.call, document.bridge.many
        self._names = self._cell_names()

    @classmethod
    def open(cls, document: Document, shown_as: str | None, name: str | None) -> "WriterTable":
        tables = document.bridge.call(document.model, "getTextTables")
        if name is None and shown_as is not None:
            name = re.sub(r"-[0-9]+$", "", shown_as)  # accessibility adds the number of the page
        if name is None:
            names = document.bridge.call(tables, "getElementNames")
            if not names:
                raise DeskhandError(Code.ELEMENT_NOT_FOUND, "the document has no table", "Insert one first.")
            if len(names) > 1:
                how = f'Name one before the range, as in --range "{names[0]}!A1".'
                raise ambiguous(f"the document has several tables: {listed_names(names)}", how)
            name = names[0]
        return cls(document, document.named(tables, name, "table"))

    def _cell_names(self) -> dict[Place, str]:
        names = self._call(self._table, "getCellNames")
        # After Z it goes on with small letters, and a cell that was split in an old file is called B2.1.1.
        if not all(re.fullmatch(r"[A-Z][0-9]+", name) for name in names):
            raise Undelivered("this table's cells have no plain addresses")
        return {place: name for name in names if (place := parse_address(name))}

    def _cells(self, places: Sequence[Place]) -> dict[Place, Reference]:
        there = [place for place in places if place in self._names]
        cells = self._many([(self._table, "getCellByName", self._names[place]) for place in there])
        return dict(zip(there, cells, strict=True))

    def _each(self, cells: dict[Place, Reference], method: str) -> dict[Place, Any]:
        return dict(zip(cells, self._many([(cell, method) for cell in cells.values()]), strict=True))

    def _require(self, places: Sequence[Place], hint: str = "") -> None:
        if missing := next((place for place in places if place not in self._names), None):
            message = f"the table has no cell {address(*missing)}{hint}"
            raise invalid(message, f"Its cells lie within {around(list(self._names))}, and a merged one counts once.")

    def shown(self, places: Sequence[Place]) -> Cells:
        texts = self._each(self._cells(places), "getString")
        return Cells([texts.get(place, "") for place in places], around(list(self._names)))

    def contents(self, block: Block) -> dict[Place, Content]:
        cells = self._cells(block.places())
        kinds, found = self._each(cells, "getType"), self._each(cells, "getString")
        found |= self._each({place: cells[place] for place in cells if kinds[place] == _NUMBER}, "getValue")
        computed = self._each({place: cells[place] for place in cells if kinds[place] == _FORMULA}, "getFormula")
        found |= {place: Formula(f"={text}") for place, text in computed.items()}
        return {place: content for place, content in found.items() if content != ""}

    def visible_rows(self, rows: range) -> list[int]:
        return list(rows)

    def search(self, wanted: str, most: int, elsewhere: bool) -> list[Found]:
        texts = self._each(self._cells([] if elsewhere else list(self._names)), "getString")
        return [Found(place, text) for place, text in texts.items() if fold(wanted) in fold(text)][:most]

    def format(self, place: Place) -> Format:
        self._require([place])
        document, cell = self._document, self._cells([place])[place]
        text = self._call(cell, "createTextCursor")
        color, key = document.properties(cell, "BackColor", "NumberFormat")
        align, style = document.properties(text, "ParaAdjust", "ParaStyleName")
        found: Format = {"background": color_name(color, "none"), "align": _ALIGNMENTS[align], "style": style}
        return document.character_format(text) | found | {"number_format": document.number_format(key)}

    def write(self, corner: Place, rows: Sequence[Sequence[Entry]]) -> None:
        top, left = corner
        entries = {(top + y, left + x): entry for y, row in enumerate(rows) for x, entry in enumerate(row)}
        whole = around(list(self._names))
        height, lacking = whole.rows.stop, around(list(entries)).rows.stop - whole.rows.stop
        # The table lacks the cells that a merged one covers, and they count as empty.
        covered = set(whole.places()) - set(self._names)
        entries = {place: entry for place, entry in entries.items() if entry != "" or place not in covered}
        # New rows are made like the last.
        self._require([(min(row, height - 1), column) for row, column in entries], "; nothing was written")
        if top > height:
            raise invalid(f"the table ends at row {height}; nothing was written", f"Add rows from row {height + 1}.")
        self._document.require_editable()
        cells = self._cells(list(entries))
        if any(self._many([(cell, "getPropertyValue", "IsProtected") for cell in cells.values()])):
            raise failed("a cell there is protected; nothing was written", "Ask the person to unprotect it.")
        if lacking <= 0:
            return self._document.edit(_filling(cells, entries))
        with self._document.editing():
            self._call(self._call(self._table, "getRows"), "insertByIndex", height, lacking)
            self._names = self._cell_names()
            self._many(_filling(self._cells(list(entries)), entries))
        return None

    def select(self, block: Block) -> None:
        self._call(self._document.view, "select", self._range(block))

    def _range(self, block: Block) -> Reference:
        whole = around(list(self._names))
        rows, columns, _ = block.within(len(whole.rows), len(whole.columns))
        self._require([(rows[0], columns[0]), (rows[-1], columns[-1])])
        cursor = self._call(self._table, "createCursorByCellName", address(rows[0], columns[0]))
        self._call(cursor, "gotoCellByName", address(rows[-1], columns[-1]), True)
        return Reference(*cursor)

    def is_selected(self, block: Block) -> bool:
        selection = self._call(self._document.view, "getSelection")
        kinds = [(selection, "text.XTextTableCursor"), (selection, "container.XIndexAccess")]
        is_cells, is_text = self._document.bridge.offer(kinds) if selection else (False, False)
        if not is_cells:  # one cell is selected as its text
            cell = self._call(self._call(selection, "getByIndex", 0), "getPropertyValue", "Cell") if is_text else None
            return bool(cell and self._call(cell, "getPropertyValue", "CellName") == str(block))
        now, wanted = self._many([(selection, "getRangeName"), (self._range(block), "getRangeName")])
        return bool(now == wanted)


def _filling(cells: dict[Place, Reference], entries: dict[Place, Entry]) -> list[Call]:
    """A number goes in as its digits, which formulas count all the same. Undoing setValue leaves them in the cell."""
    return [
        (cells[place], "setFormula" if isinstance(entry, Formula) else "setString", as_text(entry))
        for place, entry in entries.items()
    ]
