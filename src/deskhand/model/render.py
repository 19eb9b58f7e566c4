"""The snapshot: a pruned tree as lines of text, or as nested values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from deskhand.model.cells import column_letters, parse_address, parse_range
from deskhand.model.geometry import Rect
from deskhand.model.node import Node
from deskhand.model.roles import PRINTED_STATES, Role, State, role_named
from deskhand.model.text import bare, count, quote, shorten

MAX_CHARACTERS = 20_000
LONGEST_NAME = 1_000
LONGEST_VALUE = 4_000
_LONGEST_CELL = 200
_PAGE = 100
# Text is read, not acted on, so it spends no ref until `find` is asked for it.
_REFLESS = frozenset({Role.TEXT, Role.ROW, Role.CELL, Role.HEADING, Role.STATUSBAR, Role.TOOLBAR, Role.TABLIST})
_ROW_STATES = frozenset({State.SELECTED, State.OFFSCREEN})


class Line(NamedTuple):
    depth: int
    text: str
    # None on lines that stand for no element: counts of what is left out, and a sheet's column letters.
    node: Node | None = None

    def __str__(self) -> str:
        return "  " * self.depth + self.text


def describe(node: Node) -> str:
    """An element as a selector would name it."""
    if node.name:
        return f"{node.role} {quote(shorten(node.name, LONGEST_NAME))}"
    return f"{node.role} hint={quote(node.hint)}" if node.hint else str(node.role)


def printed_states(node: Node) -> list[str]:
    return [str(state) for state in PRINTED_STATES if state in node.states] if node.states else []


@dataclass(frozen=True, slots=True)
class Renderer:
    ref: Callable[[Node], str]
    # Turns screen rectangles into those to print. None leaves bounds out of the text.
    place: Callable[[Rect], Rect] | None = None
    with_identifiers: bool = False

    def line(self, node: Node, *, with_ref: bool = False) -> str:
        text = describe(node)
        if with_ref or _has_ref(node):
            text = f"{self.ref(node)} {text}"
        if self.with_identifiers and node.identifier:
            text += f" id={quote(node.identifier)}"
        if node.name and node.shown_hint:
            text += f" hint={quote(node.hint)}"
        if node.value:
            text += f" value={quote(shorten(node.value, LONGEST_VALUE))}"
        if states := printed_states(node):
            text += f" ({', '.join(states)})"
        if self.place and node.bounds:
            text += f" [{self.place(node.bounds)}]"
        return text

    def lines(self, node: Node, depth: int = 0, heading: str | None = None) -> Iterator[Line]:
        """The lines of a node and all below it. `heading` replaces the node's own line."""
        text = heading or self.line(node, with_ref=depth == 0)
        if node.role is Role.MENUBAR and not self.place and all(map(_is_closed_menu, node.children)):
            for child in node.children:
                self.ref(child)
            yield Line(depth, f"{text}: {', '.join(bare(child.name, ',') for child in node.children)}", node)
            return
        rows = [child for child in node.children if not _is_header(child)] if node.grid else []
        if node.grid and node.grid.used is not None:
            text += f" used {node.grid.used}" * bool(node.grid.used)
        elif node.grid and rows and (len(rows) < node.grid.rows):
            text += f" rows {node.grid.first + 1}-{node.grid.first + len(rows)} of {node.grid.rows}"
        yield Line(depth, text, node)
        if node.grid and node.grid.addressed:
            yield from self._sheet(node, depth + 1)
        else:
            for child in node.children:
                if child.role is Role.ROW and child.children:
                    yield Line(depth + 1, self._row(child), child)
                else:
                    yield from self.lines(child, depth + 1)
        for note in self._left_out(node, len(rows)):
            yield Line(depth + 1, f"... {note}")

    def _left_out(self, node: Node, rows: int) -> Iterator[str]:
        if cut := node.cut + max(0, len(node.value or "") - LONGEST_VALUE) + max(0, len(node.name) - LONGEST_NAME):
            yield f"{count(cut, 'more character')}: read {self.ref(node)}"
        if node.grid and node.grid.used is not None:
            yield from [f"more cells out of view: read {self.ref(node)}"] * has_cells_out_of_view(node)
        elif node.grid and rows < node.grid.rows:
            last = node.grid.first + rows
            start = last + 1 if last < node.grid.rows else 1
            end = min(node.grid.rows, (start // _PAGE + 1) * _PAGE)
            yield f"{count(node.grid.rows - rows, 'more row')}: read {self.ref(node)} --rows {start}-{end}"
        elif node.omitted:
            at_least = "at least " * (State.VIRTUAL in node.states)
            yield f"{at_least}{node.omitted} more out of view: snapshot {self.ref(node)} --all"

    def _row(self, row: Node) -> str:
        cells = [self._cell(cell) for cell in row.children]
        chosen = State.SELECTED in row.states or all(State.SELECTED in cell.states for cell in row.children)
        # What is yet to be filled in has no words to be named by: a property's value, or a cell of a new row.
        for at, cell in enumerate(row.children) if chosen or len(cells) == 2 else ():
            if not cells[at] and any(cells[:at]) and cell.row is not None:
                cells[at] = f"{self.ref(cell)} {Role.CELL}"
        if len(cells) == 1 and (not cells[0] or role_named(cells[0].split()[0].rstrip(":"))):
            cells[0] = quote(row.children[0].name) if cells[0] == row.children[0].name else cells[0]
        return (f"{self.ref(row)} row: " if _has_ref(row) else "") + " | ".join(cells) + " (selected)" * chosen

    def _cell(self, cell: Node) -> str:
        parts = []
        for node in cell.walk():
            if node.role in (Role.CELL, Role.COLUMNHEADER, Role.TEXT) and State.CLICKABLE not in node.states:
                names = [child.name for child in node.children if _has_ref(child)]
                repeats = node.name in (*names, " ".join(names), "".join(names))
                own = node.name.removesuffix(" ".join(["", *names]))
                parts.append("" if repeats else bare(shorten(own, _LONGEST_CELL)))
            else:
                parts.append(self.line(node._replace(states=node.states - _ROW_STATES)))
        return " ".join(filter(None, parts))

    def _sheet(self, sheet: Node, depth: int) -> Iterator[Line]:
        """Only the rows and columns that hold something, under their numbers and letters."""
        filled: list[tuple[Node, int, dict[int, str]]] = []
        for row in sheet.children:
            places = [
                (place, cell.value) for cell in row.children if cell.value and (place := parse_address(cell.name))
            ]
            if places:
                filled.append((row, places[0][0][0], {place[1]: value for place, value in places}))
        columns = sorted({column for _, _, values in filled for column in values})
        if columns:
            yield Line(depth, " | ".join(["#", *map(column_letters, columns)]))
        for row, number, values in filled:
            cells = [bare(shorten(values.get(column, ""), _LONGEST_CELL)) for column in columns]
            yield Line(depth, " | ".join([str(number + 1), *cells]).rstrip(" |"), row)

    def values(self, node: Node, shown: set[str], place: Callable[[Rect], Rect]) -> dict[str, Any]:
        """The tree as JSON has it, as far as the lines of the ids in `shown` go."""
        if node.grid and node.grid.addressed:
            rows = (row._replace(children=tuple(cell for cell in row.children if cell.value)) for row in node.children)
            node = node._replace(children=tuple(rows))
        whole = node.role in (Role.ROW, Role.MENUBAR)
        inner = {below.id for below in node.walk()} if whole else shown
        return {
            "role": str(node.role),
            "name": node.name,
            "ref": None if not _has_ref(node) or node.role is Role.COLUMNHEADER else self.ref(node),
            "value": node.value,
            "states": printed_states(node),
            "bounds": place(node.bounds)._asdict() if node.bounds else None,
            "children": [self.values(child, inner, place) for child in node.children if child.id in inner],
            **({"hint": node.hint} if node.shown_hint else {}),
            **({"id": node.identifier} if self.with_identifiers else {}),
        }


def has_cells_out_of_view(table: Node) -> bool:
    """For a table that says its used range."""
    if not table.grid or not table.grid.used:
        return False
    rows, columns = parse_range(table.grid.used)
    shown = [place for row in table.children for cell in row.children if (place := parse_address(cell.name))]
    return any(
        len({place[axis] for place in shown if place[axis] in used}) < len(used)
        for axis, used in enumerate((rows, columns))
    )


def _has_ref(node: Node) -> bool:
    """Text that OCR read may be any control."""
    return node.role not in _REFLESS or State.RECOGNIZED in node.states or State.CLICKABLE in node.states


def _is_closed_menu(node: Node) -> bool:
    return node.role is Role.MENUITEM and bool(node.name) and not node.children and State.DISABLED not in node.states


def _is_header(row: Node) -> bool:
    return bool(row.children) and all(cell.role is Role.COLUMNHEADER for cell in row.children)


def limit(
    lines: list[Line], ref: Callable[[Node], str], max_depth: int | None = None, max_nodes: int | None = None
) -> tuple[list[Line], bool]:
    """Cut a snapshot to size, counting what was cut. Without `max_nodes`, the size is `MAX_CHARACTERS`."""
    kept = lines if max_depth is None else _limit_depth(lines, ref, max_depth)
    room = MAX_CHARACTERS - 200
    for index, line in enumerate(kept):
        room -= len(line.text) + 2 * line.depth + 1
        if index >= max_nodes if max_nodes else room < 0:
            rest = (
                f"... {count(len(kept) - index, 'more line')}: snapshot --max-nodes {len(kept)}, or find what you need"
            )
            return [*kept[:index], Line(1, rest)], True
    return kept, kept != lines


def _limit_depth(lines: list[Line], ref: Callable[[Node], str], max_depth: int) -> list[Line]:
    kept: list[Line] = []
    deeper = 0
    for line in [*lines, Line(0, "")]:
        if line.depth > max_depth:
            deeper += 1
            continue
        if deeper and (parent := kept[-1].node):
            kept.append(Line(max_depth + 1, f"... {count(deeper, 'deeper line')}: snapshot {ref(parent)}"))
        deeper = 0
        kept.append(line)
    return kept[:-1]
