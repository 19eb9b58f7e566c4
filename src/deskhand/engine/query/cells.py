"""Reading and searching cells that have addresses, and the format of cells and text."""

import contextlib
from typing import Any

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.sheets import Format, Sheet
from deskhand.engine.call import Call
from deskhand.engine.locate.sheets import is_addressed, open_sheet, table_around
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.read import renderer
from deskhand.engine.query.gaps import label
from deskhand.engine.result import Result
from deskhand.engine.view import Element, View
from deskhand.model import Node, Role, State, invalid, too_much, unsupported
from deskhand.model.cells import ALL, Block, Place, address, around, column_letters, parse_address
from deskhand.model.entries import Formula
from deskhand.model.render import describe
from deskhand.model.selector import Selector, Step
from deskhand.model.text import bare, count, fold, quote, shorten

PAGE = 100
MAX_ROWS, MAX_CELLS = 2_000, 20_000
_MAX_FOUND, _LISTED = 1_000, 10


def require_readable(rows: range, columns: range | None) -> None:
    if len(rows) > MAX_ROWS or len(rows) * len(columns or "1") > MAX_CELLS:
        raise too_much(f"one read takes at most {MAX_ROWS} rows or {MAX_CELLS} cells", "Read it in parts.")


async def read_sheet(call: Call, view: View, node: Node, sheet: Sheet, wanted: Block, *, formulas: bool) -> Result:
    """Whole rows and columns are cut to the used range. Raises `Undelivered`."""
    _, used = await sheet.shown([])
    height, width = (used.rows.stop, used.columns.stop) if used else (0, 0)
    rows, columns, _ = wanted.within(min(height, PAGE), width)
    if wanted.columns == ALL:
        if rows.start >= height > 0:
            raise invalid(f"nothing lies below row {height}", f"Ask for rows within 1-{height}.")
        rows = range(rows.start, min(rows.stop, height))
        require_readable(rows, None)
        columns = columns[: MAX_CELLS // max(1, len(rows))]
    require_readable(rows, columns)
    block = Block(rows, columns)
    texts = dict(zip(block.places(), (await sheet.shown(block.places())).texts, strict=True))
    spelled = {place: field for place, field in (await sheet.lost_spellings(rows)).items() if place in texts}
    told = [
        f"note: the app shows {count(len(spelled), 'number')} otherwise, such as {texts[place]} for {bare(field)}. "
        "They are given as the file has them. `save` keeps that, where the app's own Save would not"
        for place, field in list(spelled.items())[:1]
    ]
    texts |= spelled
    if formulas and texts:
        texts |= {
            place: held.text for place, held in (await sheet.contents(block)).items() if isinstance(held, Formula)
        }
    hidden = sorted(set(rows) - set(await sheet.visible_rows(rows))) if rows else []
    table = [[texts[row, column] for column in columns] for row in rows]
    on = f"{quote(wanted.sheet)[1:-1]}!" if wanted.sheet else ""
    how, more = f"read {renderer(call, view.window).ref(node)} --range", []
    if wanted.rows == ALL and rows.stop < height:
        rest = Block(range(rows.stop, min(height, rows.stop + PAGE)), columns)
        more.append(f"more rows: {how} {bare(f'{on}{rest}')}")
    if wanted.columns == ALL and columns.stop < width:
        more.append(f"more columns: {how} {bare(f'{on}{Block(rows, range(columns.stop, width))}')}")
    span = f"rows {rows.start + 1}-{min(rows.stop, height)} of" if rows.start < height else "nothing lies below row"
    head = f"{span} {height}, used {used}" if rows and used else "no cell is used"
    data = {"header": [], "rows": table, "first_row": rows.start + 1, "total": height, "incomplete": more}
    data |= {"used": str(used or ""), "hidden_rows": [row + 1 for row in hidden]}
    lines = [head, *numbered(block, table, set(hidden)), *(f"... {line}" for line in more), *told]
    return Result(data, "\n".join(lines))


def numbered(block: Block, table: list[list[str]], hidden: set[int]) -> list[str]:
    """Under their columns' letters. The numbers show where empty rows were left out."""
    lines = [
        " | ".join([f"{number + 1}{' (hidden)' * (number in hidden)}", *map(bare, row)]).rstrip(" |")
        for number, row in zip(block.rows, table, strict=False)
        if any(row)
    ]
    return [" | ".join(["#", *map(column_letters, block.columns)]), *lines] if lines else []


async def find_cells(
    call: Call, view: View, selector: Selector, step: Step, value: str | None
) -> tuple[list[Node], list[str]]:
    """The cells, in view or not, whose text is what a search names. And a line for matches that have no element."""
    last = selector.steps[-1]
    words = value or step.name or last.value or last.name
    if not words or {step.role, last.role} - {None, Role.CELL} or last.states:
        return [], []

    def fits(name: str, text: str) -> bool:
        as_named = (Node("", Role.CELL, each, text) for each in ((name,) if value or last.value else (text,)))
        return all(step.fits(each) and last.fits(each) for each in as_named) and fold(words) in fold(text)

    found, notes = list[Node](), list[str]()
    scope = selector._replace(steps=selector.steps[:-1]).matches(view.tree)
    for table in filter(is_addressed, {node.id: node for root in scope for node in root.walk()}.values()):
        shown = {cell.name: cell for row in table.children for cell in row.children}
        far = await call.backend.accessibility.tables.search(table, words)
        cells = {cell.name: cell for cell in far} | shown
        matching = [cell for cell in cells.values() if fits(cell.name, cell.value or "")]
        found += sorted(matching, key=lambda cell: parse_address(cell.name) or (0, 0))
        if len(far) >= call.backend.accessibility.tables.searched_rows(table) > 0:
            notes.append(f"only the first {len(far)} cells of {label(call, view, table)} with that text were looked at")
        with contextlib.suppress(Undelivered):
            sheet = await open_sheet(call, table) if table.grid and table.grid.sheet else None
            others = await sheet.search(words, _MAX_FOUND, elsewhere=True) if sheet else []
            places = [
                f"{bare(f'{each.sheet}!{address(*each.place)}')} {quote(shorten(each.text, 60))}"
                for each in others
                if fits(address(*each.place), each.text)
            ]
            more = f", and {len(places) - _LISTED} more" * (len(places) > _LISTED)
            notes += [f"other sheets have it too: {', '.join(places[:_LISTED])}{more}"] * bool(places)
    return found, notes


async def _cell_of(call: Call, element: Element) -> tuple[Sheet | None, Place] | None:
    table, place = table_around(element), parse_address(element.node.name)
    return (await open_sheet(call, table), place) if table and place and element.node.role is Role.CELL else None


async def formula_of(call: Call, element: Element) -> str | None:
    """None for a cell that holds no formula."""
    sheet, place = await _cell_of(call, element) or (None, None)
    with contextlib.suppress(Undelivered):
        if sheet and place:
            held = (await sheet.contents(around([place]))).get(place)
            return held.text if isinstance(held, Formula) else None
    raise unsupported(
        f"the app gives no formula for {describe(element.node)}", 'Name a sheet\'s cell, as in cell "B7".'
    )


async def format_of(call: Call, element: Element) -> Result:
    node, formats = element.node, call.backend.accessibility.formats
    require_no_terminal(element.view.window, node)
    sheet, place = await _cell_of(call, element) or (None, None)
    runs: list[tuple[str, Format]] = []
    with contextlib.suppress(Undelivered):
        runs = [("", await sheet.format(place))] if sheet and place else []
    if not runs and formats and State.PASSWORD not in node.states:
        runs = await formats.runs(node)
    if not runs:
        raise unsupported(f"the app does not say how {describe(node)} is formatted", "Name a cell or a paragraph.")
    common = {name: value for name, value in runs[0][1].items() if all(own.get(name) == value for _, own in runs)}
    parts = [(text, {name: value for name, value in own.items() if name not in common}) for text, own in runs]
    lines = [_in_words(common), *(f"  {quote(shorten(text, 200))} {_in_words(own)}" for text, own in parts if own)]
    value: dict[str, Any] = {**common, **({"runs": [{"text": text, **own} for text, own in parts]} if runs[1:] else {})}
    return Result({"value": value}, "\n".join(lines))


def _in_words(found: Format) -> str:
    def spelled(value: object) -> str:
        return quote(value) if isinstance(value, str) else str(value).lower().removesuffix(".0")

    return " ".join(f"{name}={spelled(value)}" for name, value in found.items())
