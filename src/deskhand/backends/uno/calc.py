"""A sheet of Calc."""

import bisect
import datetime
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from deskhand.backends.protocols.sheets import Cells, Format, Found
from deskhand.backends.uno import formulas, spellings
from deskhand.backends.uno.bridge import Call
from deskhand.backends.uno.document import Document, color_name
from deskhand.backends.uno.wire import Reference, UnoError
from deskhand.model import failed, invalid
from deskhand.model.cells import ALL, Block, Place, address, around
from deskhand.model.delimited import file_spellings
from deskhand.model.entries import DATE_FORMAT, DAY_ZERO, Content, Entry, Formula, Quantity, as_text, is_date_format

_FORMULAS, _CONTENTS = 16, 23  # of CellFlags
_ERRORS = 4  # one of FormulaResult
_IN_VALUES = 1  # and not in formulas
_FORMATS_PER_LANGUAGE = 10_000
_ALIGNMENTS = ("automatic", "left", "center", "right", "justified", "filled")
# A block that holds this many cells for each one that is wanted is not worth fetching whole.
_SPARSE = 20
_MAX_COPIED = 10_000


def _block(found: tuple[int, ...]) -> Block:
    _, left, top, right, bottom = found
    return Block(range(top, bottom + 1), range(left, right + 1))


def _with_tabs(value: Any) -> Any:
    """In a text of several lines, a tab is given as the editor's own mark for it."""
    return value.replace("\x01", "\t") if isinstance(value, str) and "\n" in value else value


class OtherSheet(Exception):
    """The window's sheet is not named as its table is. Either it is another one, or it was renamed."""

    def __init__(self, name: str) -> None:
        self.name = name


class CalcSheet:
    def __init__(self, document: Document, sheet: Reference) -> None:
        self._document, self._sheet = document, sheet
        self._call, self._many = document.bridge.call, document.bridge.many

    @classmethod
    def open(cls, document: Document, shown_as: str | None, name: str | None) -> "CalcSheet":
        call = document.bridge.call
        if name is not None:
            return cls(document, document.named(call(document.model, "getSheets"), name, "sheet"))
        sheet = call(document.view, "getActiveSheet")
        # Accessibility puts a word before the name, or in some languages after it.
        if shown_as is not None and (active := call(sheet, "getName")) not in shown_as:
            raise OtherSheet(active)
        return cls(document, sheet)

    def _range(self, block: Block) -> Reference:
        whole = _block(self._call(self._sheet, "getRangeAddress"))
        rows, columns, _ = block.within(len(whole.rows), len(whole.columns))
        if rows.stop > whole.rows.stop or columns.stop > whole.columns.stop:
            raise invalid(f"{block} goes past the edge of the sheet", f"Stay within {whole}.")
        return Reference(*self._call(self._sheet, "getCellRangeByPosition", columns[0], rows[0], columns[-1], rows[-1]))

    def _cells(self, places: Sequence[Place]) -> list[Reference]:
        return self._many([(self._sheet, "getCellByPosition", column, row) for row, column in places])

    def _blocks(self, ranges: Reference | None) -> list[Block]:
        return list(map(_block, self._call(ranges, "getRangeAddresses"))) if ranges else []

    def _array(self, cells: Reference, block: Block, method: str) -> dict[Place, Any]:
        values = map(_with_tabs, itertools.chain(*self._call(cells, method)))
        return dict(zip(block.places(), values, strict=True))

    def _used(self) -> Block | None:
        cursor = self._call(self._sheet, "createCursor")
        moves = [(cursor, "gotoStartOfUsedArea", False), (cursor, "gotoEndOfUsedArea", True)]
        used = _block(self._many([*moves, (cursor, "getRangeAddress")])[-1])
        return None if used.size == 1 and self._call(cursor, "getFormulaArray") == [[""]] else used

    def shown(self, places: Sequence[Place]) -> Cells:
        used = self._used()
        filled = [place for place in places if used and place[0] in used.rows and place[1] in used.columns]
        texts = self._texts(filled)
        return Cells([texts.get(place, "") for place in places], used)

    def _texts(self, places: Sequence[Place]) -> dict[Place, str]:
        """One call gives a block's texts. Each number and each error must be asked how it shows."""
        values: dict[Place, Any] = {}
        if places and (block := around(places)).size <= _SPARSE * len(places):
            values = self._array(self._range(block), block, "getDataArray")
        rest = [place for place in places if not isinstance(values.get(place), str)]
        values |= zip(rest, self._many([(cell, "getString") for cell in self._cells(rest)]), strict=True)
        return values | dict.fromkeys(self._covered([place for place in places if values[place]]), "")

    def _covered(self, places: Sequence[Place]) -> set[Place]:
        """Merging may leave the old values in the cells that it covers, where they do not show."""
        if not places:
            return set()
        block = around(places)
        is_dense = block.size <= _SPARSE * len(places)
        merged = self._merged(block) if is_dense else self._with_merged(self._cells(places))
        inside = (Block(_common(each.rows, block.rows), _common(each.columns, block.columns)) for each in merged)
        firsts = {(each.rows[0], each.columns[0]) for each in merged}
        return {place for each in inside for place in each.places()}.intersection(places) - firsts

    def contents(self, block: Block) -> dict[Place, Content]:
        cells = self._range(block)
        found = {place: value for place, value in self._array(cells, block, "getDataArray").items() if value != ""}
        if computed := self._blocks(self._call(cells, "queryContentCells", _FORMULAS)):
            texts = self._array(cells, block, "getFormulaArray")
            found |= {place: Formula(formulas.from_api(texts[place])) for each in computed for place in each.places()}
        if days := self._days_before_zero():
            dated = [place for place, value in found.items() if isinstance(value, float)]
            keys = self._many([(cell, "getPropertyValue", "NumberFormat") for cell in self._cells(dated)])
            is_date = {key: is_date_format(self._document.number_format(key)) for key in set(keys)}
            found |= {place: found[place] - days for place, key in zip(dated, keys, strict=True) if is_date[key]}
        return found

    def _days_before_zero(self) -> int:
        """Some workbooks count their dates from 1904."""
        settings = self._call(self._document.model, "getNumberFormatSettings")
        day, month, year = self._call(settings, "getPropertyValue", "NullDate")
        return (DAY_ZERO - datetime.date(year, month, day)).days

    def visible_rows(self, rows: range) -> list[int]:
        shown = self._blocks(self._call(self._range(Block(rows, ALL)), "queryVisibleCells"))
        return sorted(set().union(*{block.rows for block in shown}))

    def search(self, wanted: str, most: int, elsewhere: bool) -> list[Found]:
        if not elsewhere:
            return self._matches(wanted, most, None)
        found: list[Found] = []
        sheets, own = self._call(self._document.model, "getSheets"), self._call(self._sheet, "getName")
        for name in self._call(sheets, "getElementNames"):
            if name != own and len(found) < most:
                other = CalcSheet(self._document, self._call(sheets, "getByName", name))
                found += other._matches(wanted, most - len(found), name)
        return found

    def _matches(self, wanted: str, most: int, name: str | None) -> list[Found]:
        search = self._call(self._sheet, "createSearchDescriptor")
        options = {"SearchType": _IN_VALUES, "SearchFiltered": True, "SearchFormatted": True}
        self._many(
            [(search, "setSearchString", wanted), *((search, "setPropertyValue", *each) for each in options.items())]
        )
        hits = self._first(self._call(self._sheet, "findAll", search), most)
        errors = self._first(self._call(self._sheet, "queryFormulaCells", _ERRORS), most)  # which it does not search
        texts = self._texts(hits + errors)
        hits += [place for place in errors if wanted.casefold() in texts[place].casefold()]
        return [Found(place, texts[place], name) for place in sorted(set(hits))[:most] if texts[place]]

    def _first(self, ranges: Reference | None, most: int) -> list[Place]:
        blocks = self._blocks(ranges)
        return sorted(place for rows, columns, _ in blocks for place in Block(rows[:most], columns).places())[:most]

    def format(self, place: Place) -> Format:
        document, cell = self._document, self._range(around([place]))
        color, align, style, key = document.properties(
            cell, "CellBackColor", "HoriJustify", "CellStyle", "NumberFormat"
        )
        found: Format = {"background": color_name(color, "none"), "align": _ALIGNMENTS[align], "style": style}
        return document.character_format(cell) | found | {"number_format": document.number_format(key)}

    def write(self, corner: Place, rows: Sequence[Sequence[Entry]]) -> None:
        parts = [(self._range(block), block, entries) for block, entries in _rectangles(corner, rows)]
        self._document.require_editable()
        self._require_no_open_cell([cells for cells, _, _ in parts])
        entries = {(y, x): entry for y, row in enumerate(rows, corner[0]) for x, entry in enumerate(row, corner[1])}
        self._require_uncovered({place for place, entry in entries.items() if entry != ""})
        quantities = {place: entry for place, entry in entries.items() if isinstance(entry, Quantity)}
        days, calls = self._days_before_zero() if quantities else 0, list[Call]()
        for cells, _, run in parts:
            # Undoing setFormulaArray does not empty the cells that were empty, and keeps the number format that a
            # formula gave its cell. Undoing an array formula puts a block back whole, so one is entered and removed.
            calls += [(cells, "setArrayFormula", "=0"), (cells, "clearContents", _CONTENTS)]
            calls.append((cells, "setFormulaArray", [[_as_input(entry, days) for entry in row] for row in run]))
        calls += self._formatting(quantities) if quantities else []
        try:
            self._document.edit(calls)
        except UnoError:
            message = f"a cell of {around(list(entries))} is protected, or is part of an array formula"
            raise failed(message, "Write elsewhere, or ask the person to unprotect the sheet.") from None

    def _require_uncovered(self, places: set[Place]) -> None:
        """The API would fill a cell that a merged one covers, where nothing shows."""
        for merged in self._merged(around(list(places))) if places else ():
            first = merged.rows[0], merged.columns[0]
            if covered := [(y, x) for y, x in places - {first} if y in merged.rows and x in merged.columns]:
                message = f"{address(*min(covered))} is covered by the merged cell {merged}; nothing was written"
                raise failed(message, f"Give a value for {address(*first)} alone and null for the rest, or unmerge it.")

    def _merged(self, block: Block) -> list[Block]:
        """The merged cells that reach into a block, and perhaps some beside it."""
        (wide,) = self._with_merged([self._range(block)])
        if not self._call(self._range(wide), "getIsMerged"):  # whether one begins anywhere in it
            return []
        left, right = wide.columns[0], wide.columns[-1]
        lines = self._many([(self._sheet, "getCellRangeByPosition", left, row, right, row) for row in wide.rows])
        rows = itertools.compress(wide.rows, self._many([(line, "getIsMerged") for line in lines]))
        cells = self._cells([(row, column) for row in rows for column in wide.columns])
        return self._with_merged(list(itertools.compress(cells, self._many([(cell, "getIsMerged") for cell in cells]))))

    def _with_merged(self, ranges: Sequence[Reference]) -> list[Block]:
        """Each range, grown to hold the merged cells that it cuts."""
        self._document.bridge.offer([(each, "sheet.XSheetCellRange") for each in ranges])
        cursors = self._many([(self._sheet, "createCursorByRange", each) for each in ranges])
        self._many([(cursor, "collapseToMergedArea") for cursor in cursors])
        return list(map(_block, self._many([(cursor, "getRangeAddress") for cursor in cursors])))

    def _formatting(self, quantities: dict[Place, Quantity]) -> list[Call]:
        """As when it is typed, a cell that has a format of its own keeps that."""
        cells = self._cells(list(quantities))
        keys = {code: self._document.format_key(code) for code in {each.format for each in quantities.values()}}
        now = self._many([(cell, "getPropertyValue", "NumberFormat") for cell in cells])
        return [
            (cell, "setPropertyValue", "NumberFormat", keys[quantity.format])
            for cell, key, quantity in zip(cells, now, quantities.values(), strict=True)
            if key % _FORMATS_PER_LANGUAGE == 0  # each language's first is General
        ]

    def lost_spellings(self, rows: range, restore: bool) -> dict[Place, str]:
        """Only a cell with no number format has lost one. It stays a number if a format can spell it."""
        text = spellings.delimited_text(self._call(self._document.model, "getURL"))
        if not text or not (used := self._used()) or not (rows := _common(rows, used.rows)):
            return {}
        sheets = self._call(self._call(self._document.model, "getSheets"), "getElementNames")
        if sheets[1:] and self._call(self._sheet, "getName") != spellings.sheet_name(self._document, sheets):
            return {}
        headings = self.contents(Block(range(1), used.columns))
        wanted = file_spellings(text, headings | self.contents(Block(rows, used.columns)))
        cells = dict(zip(wanted, self._cells(list(wanted)), strict=True))
        keys = self._many([(cell, "getPropertyValue", "NumberFormat") for cell in cells.values()])
        plain = [place for place, key in zip(cells, keys, strict=True) if key % _FORMATS_PER_LANGUAGE == 0]
        shown = self._many([(cells[place], "getString") for place in plain])
        lost = {place: wanted[place] for place, now in zip(plain, shown, strict=True) if now != wanted[place]}
        if restore and lost:
            spellings.restore(self._document, {cells[place]: field for place, field in lost.items()})
        return lost

    def _selection(self) -> tuple[int, ...] | None:
        """The address of what is selected, if that is one block of cells."""
        selection = self._call(self._document.view, "getSelection")
        is_block = selection and self._document.bridge.offer([(selection, "sheet.XCellRangeAddressable")])[0]
        return self._call(selection, "getRangeAddress") if is_block else None

    def _require_no_open_cell(self, among: Sequence[Reference] | None = None) -> None:
        """What is being typed into a cell would later replace what is written there now.

        No call says whether a cell is open. But what the view offers to copy is then the editor's text, which is a
        simpler kind of object than a copy of cells. The clipboard has no part in this.
        """
        selected = self._selection()
        if not selected or _block(selected).size > _MAX_COPIED:
            return
        if among is None or any(self._blocks(self._call(cells, "queryIntersection", selected)) for cells in among):
            copy = self._call(self._document.view, "getTransferable")
            if copy and not self._document.bridge.offer([(copy, "datatransfer.XTransferable2")])[0]:
                raise failed("a cell is being edited; nothing was sent", "End that first: press Return, or Escape")

    def select(self, block: Block) -> None:
        self._require_no_open_cell()
        self._call(self._document.view, "select", self._range(block))

    def is_selected(self, block: Block) -> bool:
        cells = self._range(block)
        wanted = self._call(cells, "getRangeAddress")
        if self._selection() == wanted:
            return True
        # The app leaves out the rows that a filter hides. So all that shows must be selected, and nothing outside.
        selection = self._call(self._document.view, "getSelection")
        if not selection or not self._document.bridge.offer([(selection, "sheet.XCellRangesQuery")])[0]:
            return False
        # Of several blocks, queryVisibleCells may give nothing (seen in 7.4).
        parts = self._blocks(self._call(selection, "queryIntersection", self._call(self._sheet, "getRangeAddress")))
        shown = self._blocks(self._call(cells, "queryVisibleCells"))
        is_inside = all(_overlap(part, _block(wanted)) == part.size for part in parts)
        return is_inside and 0 < sum(each.size for each in shown) == _shared(parts, shown)


def _common(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _overlap(one: Block, other: Block) -> int:
    """How many cells are in both."""
    return len(_common(one.rows, other.rows)) * len(_common(one.columns, other.columns))


def _shared(parts: list[Block], shown: list[Block]) -> int:
    """How many cells of `shown` are in the band of rows that each begins in. A filter may leave thousands."""
    parts = sorted(parts, key=lambda part: part.rows.start)
    starts = [part.rows.start for part in parts]
    return sum(_overlap(each, parts[bisect.bisect_right(starts, each.rows.start) - 1]) for each in shown if parts)


def _rectangles(corner: Place, rows: Sequence[Sequence[Entry]]) -> Iterator[tuple[Block, list[Sequence[Entry]]]]:
    """The runs of rows that are equally long."""
    top, left = corner
    for width, group in itertools.groupby(rows, len):
        run = list(group)
        if width:
            yield Block(range(top, top + len(run)), range(left, left + width)), run
        top += len(run)


def _as_input(entry: Entry, days: int) -> str:
    """The API reads it in English, whatever the app's language. After an apostrophe, all is text."""
    if isinstance(entry, Formula):
        return formulas.to_api(entry.text)
    if isinstance(entry, Quantity):
        return repr(entry.number + days * (entry.format == DATE_FORMAT))
    return f"'{entry}" if entry and isinstance(entry, str) else as_text(entry)
