"""The rows of a table that are out of view."""

import time

import HIServices as AX

from deskhand.backends.macos import ax
from deskhand.backends.macos.elements import Elements, Entry
from deskhand.backends.macos.walk import Walk, as_list_item
from deskhand.backends.protocols import Reach, Rows
from deskhand.model import Node, Role
from deskhand.model.prune import prune
from deskhand.model.text import fold

_BATCH = 50
# Each cell costs round trips to the app's main thread, and a selector that matches nothing searches again and again.
SEARCHED_ROWS, _SEARCH_SECONDS = 1_000, 15
_MAX_FOUND = 20


class Table:
    def __init__(self, elements: Elements, entry: Entry, node: Node) -> None:
        self._elements = elements
        self._element = entry.element
        self._node = node
        self._inner = entry.placement._replace(parent=entry.kind)
        self.total = ax.count(self._element, AX.kAXRowsAttribute)

    def _walk(self) -> Walk:
        return Walk(self._elements, Reach(offscreen=True))

    def _batch(self, start: int, stop: int) -> list[Node]:
        found = []
        for number, element in enumerate(ax.part(self._element, AX.kAXRowsAttribute, start, stop - start), start):
            rows, _ = self._walk().children([element], self._inner)
            pruned = prune(self._node._replace(children=tuple(as_list_item(row, self._node.role) for row in rows)))
            # A vanished row keeps its place.
            row = pruned.children[0] if pruned.children else Node("", Role.ROW)
            cells = tuple(cell._replace(row=number) for cell in row.children)
            found.append(row._replace(row=number, children=cells))
        return found

    def _read(self, wanted: range) -> list[Node]:
        stop = min(wanted.stop, self.total)
        return [row for at in range(wanted.start, stop, _BATCH) for row in self._batch(at, min(at + _BATCH, stop))]

    def rows(self, wanted: range, columns: range | None) -> Rows:
        cut = slice(columns.start, columns.stop) if columns else slice(None)
        header = [title.name for title in self._walk().header(self._element, self._inner)]
        texts = [[" ".join(cell.words()) for cell in _cells(row)][cut] for row in self._read(wanted)]
        return Rows(header[cut], texts, self.total)

    def cell(self, row: int, column: int) -> Node | None:
        cells = [cell for found in self._read(range(row, row + 1)) for cell in _cells(found)]
        return cells[column] if column < len(cells) else None

    def search(self, wanted: str) -> list[Node]:
        found, limit = [], time.monotonic() + _SEARCH_SECONDS
        for start in range(0, min(self.total, SEARCHED_ROWS), _BATCH):
            rows = self._read(range(start, start + _BATCH))
            found += [cell for row in rows for cell in _cells(row) if fold(wanted) in fold(cell.name)]
            if time.monotonic() > limit:
                break
        return sorted(found, key=lambda cell: fold(cell.name) != fold(wanted))[:_MAX_FOUND]


def _cells(row: Node) -> tuple[Node, ...]:
    return row.children if row.role is Role.ROW else (row,)
