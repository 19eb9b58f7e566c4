"""Trees, and acting through them."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import HIServices as AX
import psutil

from deskhand.backends.common.covers import cover_among
from deskhand.backends.macos import ax, editing, processes, screens, scrolling
from deskhand.backends.macos.browser_trees import BrowserTrees
from deskhand.backends.macos.elements import Elements, Entry
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.roles import WEB_AREA
from deskhand.backends.macos.tables import SEARCHED_ROWS, Table
from deskhand.backends.macos.threads import Threads
from deskhand.backends.macos.walk import Walk
from deskhand.backends.macos.windows import MacWindows
from deskhand.backends.protocols import NoTree, Position, Reach, Rows, TextState, Undelivered
from deskhand.model import Code, DeskhandError, Node, Point, Role, State, Window, WindowKind
from deskhand.model.errors import no_display, stale_ref
from deskhand.model.render import describe
from deskhand.model.roles import ITEMS
from deskhand.waiting import retry

T = TypeVar("T")
# Chromium builds its tree only 2 s after accessibility is turned on.
_PAGE_TIMEOUT = 3.0
_TEXTS = (Role.TEXTFIELD, Role.COMBOBOX, Role.INCREMENTOR)
_ROWS_PER_JOB = 100


def _action_name(action: str) -> str:
    """`AXShowMenu` is `show-menu`. An app's own action is listed as `Name:Reply`, with more lines after it."""
    if own := re.match(r"Name:(.*)", action):
        return own[1]
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", action.removeprefix("AX")).lower()


class MacAccessibility:
    def __init__(self, threads: Threads, windows: MacWindows, browsers: BrowserTrees) -> None:
        self._threads = threads
        self._windows = windows
        self._browsers = browsers
        self._elements: dict[str, Elements] = {}

    def elements_of(self, node: Node) -> Elements:
        if found := self._elements.get(node.id.partition("/")[0]):
            return found
        raise _stale(node)

    async def run(self, node: Node, work: Callable[[Entry], T]) -> T:
        """Run a function with a node's element, on its app's thread."""
        elements = self.elements_of(node)
        with contextlib.suppress(ax.Gone):
            if entry := elements.entries.get(node.id.partition("#")[0]):
                return await self._threads.call(elements.window.pid, elements.window.app_name, lambda: work(entry))
        raise _stale(node)

    async def _query(self, node: Node, work: Callable[[Entry], T]) -> T | None:
        """None if the element has gone."""
        try:
            return await self.run(node, work)
        except DeskhandError as error:
            if error.code is not Code.STALE_REF:
                raise
            return None

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        ACCESSIBILITY.require()
        try:
            if window.is_notice:
                return await self._read_notice(window, reach)
            enabled = await self._browsers.enable(window, self._windows.process(window.pid).engine)
            async for _ in retry("the page's tree", _PAGE_TIMEOUT, at_least=_PAGE_TIMEOUT, interval=0.1):
                tree = await self._read(window, popups, reach)
                if not enabled or any(node.role is Role.DOCUMENT for node in tree.walk()):
                    break
            return tree
        except ax.Gone:
            raise NoTree("the window has closed, or its app takes no accessibility requests") from None

    async def _read_notice(self, notice: Window, reach: Reach) -> Node:
        walk = Walk(self._elements_in(notice), reach._replace(menus=reach.menus or notice.kind is WindowKind.TRAY))
        return await self._threads.call(notice.pid, notice.app_name, lambda: walk.notice(notice))

    def _elements_in(self, window: Window) -> Elements:
        def is_left(window: Window) -> bool:
            return psutil.pid_exists(window.pid) if window.is_notice else bool(self._windows.facts(window))

        if window.id not in self._elements:
            self._elements = {name: each for name, each in self._elements.items() if is_left(each.window)}
        elements = self._elements.setdefault(window.id, Elements(window))
        elements.window = window
        return elements

    async def _read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        if not (facts := self._windows.facts(window)):
            if lock := screens.lock():
                raise no_display(f"{lock}, and macOS gives no tree meanwhile", "Wait for the person to come back.")
            # If the app hangs, this raises the better error.
            await self._threads.call(window.pid, window.app_name, lambda: ax.children(ax.application(window.pid)))
            raise NoTree("its app does not list it, as happens on another Space; focus-window goes there")
        elements, sheets = self._elements_in(window), self._windows.sheets(window)
        return await self._threads.call(
            window.pid, window.app_name, lambda: Walk(elements, reach, sheets).window(facts.element, window, popups)
        )

    def area_at(self, window: Window, point: Point) -> ax.Element | None:
        """The innermost scroll area that lay at a point when the window was last read."""
        areas = self._elements[window.id].areas if window.id in self._elements else []
        return next((area for bounds, area in reversed(areas) if bounds.holds(point)), None)

    async def cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        """If another of the app's windows lies there, none of this one's elements is hit, and nothing is known."""
        elements = self.elements_of(path[0])
        hit = await self._query(path[0], lambda _: list(map(elements.known_id, ax.hit(window.pid, point))))
        return cover_among(hit or [], path, point)

    async def is_focused(self, node: Node) -> bool:
        return bool(await self._query(node, lambda entry: ax.get(entry.element, AX.kAXFocusedAttribute)))

    async def text(self, node: Node) -> TextState | None:
        if State.PASSWORD in node.states or node.role not in _TEXTS:
            return None
        return await self._query(node, lambda entry: editing.text(entry.element))

    async def length(self, node: Node) -> int | None:
        return await self._query(node, lambda entry: editing.length(entry.element))

    async def document(self, node: Node) -> str | None:
        """A text view is a field here, and a page's tree holds all of it."""
        return None

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        if node.role not in _TEXTS:
            raise Undelivered("it is no text field")
        secure = State.PASSWORD in node.states
        await self.run(node, lambda entry: editing.replace(entry, start, end, text, secure=secure))

    async def select_text(self, node: Node, start: int, end: int) -> None:
        if State.PASSWORD in node.states:
            raise Undelivered("a password's text is never read")
        await self.run(node, lambda entry: editing.select(entry.element, start, end))

    async def _table(self, node: Node, work: Callable[[Table], T]) -> T | None:
        if not node.grid:
            return None
        return await self._query(node, lambda entry: work(Table(self.elements_of(node), entry, node)))

    async def rows(self, table: Node, rows: range, columns: range | None) -> Rows | None:
        found = await self._table(table, lambda each: each.rows(rows[:_ROWS_PER_JOB], columns))
        if not found or len(rows) <= _ROWS_PER_JOB or rows.start + _ROWS_PER_JOB >= found.total:
            return found
        rest = await self.rows(table, rows[_ROWS_PER_JOB:], columns)
        return found._replace(rows=found.rows + (rest.rows if rest else []))

    async def cell(self, table: Node, row: int, column: int) -> Node | None:
        return await self._table(table, lambda each: each.cell(row, column))

    async def search(self, table: Node, wanted: str) -> list[Node]:
        return await self._table(table, lambda each: each.search(wanted)) or []

    def searched_rows(self, table: Node) -> int:
        return SEARCHED_ROWS

    async def entered(self, cell: Node) -> str | None:
        """AX has no attribute for a formula."""
        return None

    async def press(self, node: Node) -> None:
        window = self.elements_of(node).window
        facts, in_front = self._windows.facts(window), processes.front_pid() == window.pid

        def work(entry: Entry) -> None:
            if entry.kind == AX.kAXMenuBarItemRole and not in_front and window.kind is not WindowKind.TRAY:
                raise Undelivered('the menu bar shows another app\'s menus. Name the item: menu "File > Save"')
            if entry.placement.in_bar and facts and not ax.get(facts.element, AX.kAXMainAttribute):
                ax.put(facts.element, AX.kAXMainAttribute, True)  # the menu bar acts on the app's main window
            if node.role is Role.TEXTFIELD:
                editing.focus(entry.element)
            elif entry.placement.row and not entry.placement.web and node.role in ITEMS | {Role.CELL, Role.TEXT}:
                _select(entry.placement.row)
            else:
                ax.perform(entry.element, AX.kAXPressAction)

        await self.run(node, work)

    async def accept(self, dialog: Node) -> None:
        def work(entry: Entry) -> None:
            if not (button := ax.get(entry.element, AX.kAXDefaultButtonAttribute)):
                raise Undelivered("it has no default button")
            ax.perform(button, AX.kAXPressAction)

        await self.run(dialog, work)

    async def show_menu(self, node: Node) -> None:
        await self.run(node, lambda entry: ax.perform(entry.element, AX.kAXShowMenuAction))

    async def set_expanded(self, node: Node, expanded: bool) -> None:
        def work(entry: Entry) -> None:
            if entry.placement.row and not entry.placement.web and node.role in ITEMS | {Role.CELL}:
                ax.put(entry.placement.row, AX.kAXDisclosingAttribute, expanded)
            else:
                ax.perform(entry.element, AX.kAXPressAction)

        await self.run(node, work)

    async def options(self, node: Node) -> list[Node]:
        """A pop-up button has its menu only while that is open."""
        return []

    async def choose(self, container: Node, option: Node) -> None:
        await self.press(option)

    async def number_range(self, node: Node) -> tuple[float, float] | None:
        return await self._query(node, lambda entry: editing.number_range(entry.element))

    async def set_number(self, node: Node, number: float) -> None:
        await self.run(node, lambda entry: editing.set_number(entry, number))

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        await self.run(node, lambda entry: editing.focus(entry.element))

    async def actions(self, node: Node) -> list[str]:
        return list(map(_action_name, await self._query(node, lambda entry: ax.actions(entry.element)) or []))

    async def perform(self, node: Node, action: str) -> None:
        def work(entry: Entry) -> None:
            named = (each for each in ax.actions(entry.element) if _action_name(each).lower() == action.lower())
            ax.perform(entry.element, next(named, action))

        await self.run(node, work)

    async def reveal(self, node: Node) -> None:
        await self.run(node, scrolling.reveal)

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        notch = scrolling.NOTCH_POINTS
        await self.run(node, lambda entry: scrolling.by_points(entry.placement.area, dx * notch, dy * notch))

    async def position(self, node: Node) -> Position | None:
        return await self._query(node, lambda entry: scrolling.position(entry.placement.area))

    async def address(self, node: Node) -> str | None:
        def work(entry: Entry) -> str | None:
            page = ax.ancestor(entry.element, WEB_AREA)
            if page is None:
                return "" if entry.placement.web else None
            return str(ax.get(page, AX.kAXURLAttribute) or "")

        return await self.run(node, work)


def _select(row: ax.Element) -> None:
    """This row alone, as a click does."""
    if holder := ax.get(row, AX.kAXParentAttribute):
        for name in (AX.kAXSelectedRowsAttribute, AX.kAXSelectedChildrenAttribute):
            with contextlib.suppress(Undelivered):
                return ax.put(holder, name, [row])
    return ax.put(row, AX.kAXSelectedAttribute, True)


def _stale(node: Node) -> DeskhandError:
    return stale_ref(f"{describe(node)} is gone", "Take a snapshot.")
