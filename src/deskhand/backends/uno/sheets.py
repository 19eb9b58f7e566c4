"""The `Sheet` protocol. Each operation finds its window, document and sheet afresh."""

import contextlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Cells, Format, Found
from deskhand.backends.uno.bridge import Bridge
from deskhand.backends.uno.calc import CalcSheet, OtherSheet
from deskhand.backends.uno.document import Document, Names
from deskhand.backends.uno.pipe import Pipe
from deskhand.backends.uno.slide_table import SlideTable
from deskhand.backends.uno.wire import UnoError
from deskhand.backends.uno.writer import WriterTable
from deskhand.model import failed
from deskhand.model.cells import ALL, Block, Place
from deskhand.model.entries import Content, Entry
from deskhand.model.errors import stale_ref

Answer = TypeVar("Answer")
_Opened = CalcSheet | WriterTable | SlideTable


class UnoSheet:
    def __init__(
        self, pipe: Pipe, names: Callable[[], Awaitable[Names]], name: str | None, on_edit: Callable[[], None]
    ) -> None:
        self._pipe, self._names, self._name, self._on_edit = pipe, names, name, on_edit

    async def _use(self, operation: Callable[[_Opened], Answer], *, edits: bool = False) -> Answer:
        try:
            return await self._use_named(await self._names(), operation, edits)
        except OtherSheet as other:
            # A table keeps its old name when its sheet is renamed.
            if not (names := await self._names()).is_gone:
                with contextlib.suppress(OtherSheet):
                    return await self._use_named(names._replace(table=other.name), operation, edits)
        raise stale_ref("the window has just turned to another sheet", "Take a snapshot.")

    async def _use_named(self, names: Names, operation: Callable[[_Opened], Answer], edits: bool) -> Answer:
        def run(bridge: Bridge) -> Answer:
            sheet = None
            try:
                sheet = self._open(Document(bridge, names), names)
                return operation(sheet)
            except UnoError as error:
                if sheet and edits:
                    raise failed(f"LibreOffice refused: {error}", "Read the cells to see what was done.") from None
                raise Undelivered(f"LibreOffice refused: {error}") from None

        return await self._pipe.use(run)

    def _open(self, document: Document, names: Names) -> _Opened:
        if document.bridge.offer([(document.view, "drawing.XDrawView")])[0]:
            return SlideTable.open(document, self._name)
        kinds = [(document.view, "sheet.XSpreadsheetView"), (document.model, "text.XTextTablesSupplier")]
        is_calc, is_writer = document.bridge.offer(kinds)
        if not is_calc and not is_writer:
            raise Undelivered("this window shows neither a sheet nor a text")
        return (CalcSheet if is_calc else WriterTable).open(document, names.table, self._name)

    async def shown(self, places: Sequence[Place]) -> Cells:
        return await self._use(lambda sheet: sheet.shown(places))

    async def contents(self, block: Block) -> Mapping[Place, Content]:
        return await self._use(lambda sheet: sheet.contents(block))

    async def visible_rows(self, rows: range) -> list[int]:
        return await self._use(lambda sheet: sheet.visible_rows(rows))

    async def search(self, wanted: str, most: int, *, elsewhere: bool = False) -> list[Found]:
        return await self._use(lambda sheet: sheet.search(wanted, most, elsewhere))

    async def format(self, place: Place) -> Format:
        return await self._use(lambda sheet: sheet.format(place))

    async def write(self, corner: Place, rows: Sequence[Sequence[Entry]]) -> None:
        try:
            await self._use(lambda sheet: sheet.write(corner, rows), edits=True)
        finally:
            self._on_edit()

    async def lost_spellings(self, rows: range = ALL, *, restore: bool = False) -> Mapping[Place, str]:
        found = await self._use(lambda it: it.lost_spellings(rows, restore) if isinstance(it, CalcSheet) else {})
        if found and restore:
            self._on_edit()
        return found

    async def select(self, block: Block) -> None:
        await self._use(lambda sheet: sheet.select(block))

    async def is_selected(self, block: Block) -> bool:
        return await self._use(lambda sheet: sheet.is_selected(block))
