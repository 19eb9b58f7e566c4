"""Tables and long lists, read a few rows at a time."""

import bisect
import itertools
from collections.abc import Iterator

from deskhand.backends.protocols import Rows
from deskhand.backends.windows.com import VARIANT, VT_BSTR, Bstr
from deskhand.backends.windows.uia import interfaces as uia
from deskhand.backends.windows.uia import nodes
from deskhand.backends.windows.uia.client import Element, optional
from deskhand.backends.windows.uia.codes import Property
from deskhand.model import Grid, Rect, Role

_MAX_COLUMNS = 60
_MAX_SHOWN = 200


class Table:
    def __init__(self, element: Element, pattern: uia.IUIAutomationGridPattern) -> None:
        self._element = element
        self._pattern = pattern
        self.grid = Grid(element.now(Property.GridRowCount) or 0, element.now(Property.GridColumnCount) or 0)
        self.columns = range(min(self.grid.columns, _MAX_COLUMNS))

    @classmethod
    def of(cls, element: Element) -> "Table | None":
        pattern = element[Property.IsGridPatternAvailable] and element.pattern(uia.IUIAutomationGridPattern)
        return cls(element, pattern) if pattern else None

    def cell(self, row: int, column: int) -> Element | None:
        with optional():
            return self._element.fetch(self._pattern.GetItem(row, column))
        return None

    def headers(self) -> list[Element]:
        if pattern := self._element.pattern(uia.IUIAutomationTablePattern):
            with optional():
                return self._element.fetch_all(pattern.GetCurrentColumnHeaders())
        return []

    def shown(self, area: Rect) -> Iterator[int]:
        """The numbers of the rows that lie in an area."""

        def box(row: int) -> Rect | None:
            return cell.box if (cell := self.cell(row, 0)) else None

        def is_above(row: int) -> bool:
            # Some providers give no bounds for a row that is out of view. The scroll bar then tells its side.
            return place.bottom <= area.y if (place := box(row)) else row < near

        near = int((self.grid.rows - 1) * max(0, self._element.now(Property.ScrollVerticalScrollPercent) or 0) / 100)
        first = bisect.bisect(range(self.grid.rows), False, key=lambda row: not is_above(row))
        rows = range(first, min(self.grid.rows, first + _MAX_SHOWN))
        return itertools.takewhile(lambda row: (place := box(row)) and place.y < area.bottom, rows)

    def rows(self, rows: range, columns: range | None) -> Rows:
        columns = range(columns.start, min(columns.stop, self.grid.columns)) if columns else self.columns
        header = [each.name for each in self.headers()][columns.start : columns.stop]
        wanted = range(rows.start, min(rows.stop, self.grid.rows))
        texts = [[words(self.cell(row, column)) for column in columns] for row in wanted]
        return Rows(header if any(header) else [], texts, self.grid.rows)


def words(cell: Element | None) -> str:
    return nodes.describe(cell, Role.CELL).name if cell and not cell[Property.IsPassword] else ""


def virtual_items(holder: Element, name: str | None = None) -> Iterator[Element]:
    """A list's items, or those of one name, without having the app make an element for each."""
    container, wanted, raw = holder.pattern(uia.IUIAutomationItemContainerPattern), VARIANT(), None
    if name is not None:
        text = Bstr.of(name)
        wanted.vt, wanted.content.pointer = VT_BSTR, text.value
    with optional():
        while container and (raw := container.FindItemByProperty(raw, Property.Name if name else 0, wanted)):
            yield Element(holder.client, raw)
