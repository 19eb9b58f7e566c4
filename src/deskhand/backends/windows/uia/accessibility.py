"""Reading trees and acting through them, each call on its app's own thread."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

from deskhand.backends.common.covers import cover_among
from deskhand.backends.common.worker import Stuck
from deskhand.backends.protocols import NoTree, Position, Reach, Rows, TextState, Undelivered
from deskhand.backends.windows import api, chromium, handles, menus, processes
from deskhand.backends.windows.background import Posting, takes_messages
from deskhand.backends.windows.com import ComError
from deskhand.backends.windows.handles import handle_of
from deskhand.backends.windows.threads import Threads, not_responding
from deskhand.backends.windows.uia import acting, codes, controls, nodes, tables, text
from deskhand.backends.windows.uia import interfaces as uia
from deskhand.backends.windows.uia.acting import Action
from deskhand.backends.windows.uia.client import Client, Element, optional
from deskhand.backends.windows.uia.codes import Control, Property
from deskhand.backends.windows.uia.tables import Table
from deskhand.backends.windows.uia.walk import Entry, Placement, Walk
from deskhand.model import Node, Point, Role, State, Window, WindowKind
from deskhand.model.node import MAX_DEPTH
from deskhand.model.text import fold
from deskhand.waiting import retry

T = TypeVar("T")

# The second is a last resort: UI Automation's own timeouts detect an app that stops answering.
_ANSWER_SECONDS, _READ_SECONDS = 2.5, 120
# An action that has not returned by now is waiting in a dialog that it opened.
_ACTION_SECONDS = 1.5
_PAGE_SECONDS = 3
_MAX_KNOWN, _MAX_OPTIONS, _MAX_SEARCHED, _MAX_FOUND = 60_000, 2_000, 1_000, 20
_EVERYTHING = Reach(offscreen=True)


class UiaAccessibility:
    def __init__(self, threads: Threads, posting: Posting) -> None:
        self._threads = threads
        self._posting = posting
        self._client = functools.cache(Client)
        # Oldest first.
        self._known: dict[str, Entry] = {}
        # The windows whose pages have been waited for.
        self._woken: set[int] = set()

    async def _run(self, pid: int, work: Callable[[], T]) -> T:
        try:
            return await self._threads.call(pid, work, seconds=_READ_SECONDS)
        except ComError as error:
            if error.code == codes.UIA_E_TIMEOUT:
                raise not_responding("the app") from None
            raise Undelivered(str(error)) from None

    def _remember(self, walk: Walk) -> None:
        for name, known in walk.known.items():
            self._known.pop(name, None)
            self._known[name] = known
        for name in list(itertools.islice(self._known, max(0, len(self._known) - _MAX_KNOWN))):
            del self._known[name]

    def _find(self, node: Node, *, field: bool = False) -> Entry:
        """With `field`, an editable combo box stands for the field within it."""
        if known := (field and self._known.get(f"{node.id}#field")) or self._known.get(node.id):
            return known
        raise Undelivered("it has no element of its own")

    async def _query(self, node: Node, read: Callable[[Element], T], *, field: bool = False) -> T | None:
        with contextlib.suppress(Undelivered):
            known = self._find(node, field=field)
            return await self._run(known.pid, lambda: read(known.element))
        return None

    async def _act(self, node: Node, prepare: Callable[[Element], Action], *, field: bool = False) -> None:
        """Once the action has begun, only the provider's own refusal counts as `Undelivered`."""
        known = self._find(node, field=field)
        run = await self._run(known.pid, lambda: prepare(known.element))
        try:
            await self._threads.run(known.pid, run, _ACTION_SECONDS)
        except Stuck as stuck:
            if not stuck.begun:
                raise not_responding("the app") from None
        except ComError as error:
            if error.code in codes.REFUSALS:
                raise Undelivered(str(error)) from None

    async def _walk(self, node: Node, collect: Callable[[Element, Walk, Placement], list[Node]]) -> list[Node]:
        if not (known := self._known.get(node.id)):
            return []
        walk, where = Walk(known.window, known.pid, _EVERYTHING), Placement(node.id, node.bounds, page=known.page)
        found = await self._query(node, lambda element: collect(element, walk, where))
        self._remember(walk)
        return found or []

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        processes.require_reach(window.pid, window.app_name)
        handle = handle_of(window)
        is_new = await self._run(window.pid, lambda: chromium.wake(handle)) and handle not in self._woken
        self._woken = set(filter(api.IsWindow, self._woken | {handle})) if is_new else self._woken
        async for _ in retry("the page's tree", 0, at_least=_PAGE_SECONDS * is_new, interval=0.1):
            tree = await self._read(window, popups, reach)
            if not is_new or any(node.role is Role.DOCUMENT for node in tree.walk()):
                break
        if chromium.is_asleep(handle, tree):
            raise NoTree(
                "Chromium has not built one. Start the app with launch, or with --force-renderer-accessibility"
            )
        if not (tree.children or tree.omitted):
            raise NoTree("the app tells UI Automation nothing of what its window holds")
        return tree

    async def _read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        handle = handle_of(window)
        walk = Walk(handle, window.pid, reach, self._posting.key_taker(handle))

        def part(each: Window) -> Node | None:
            return walk.top(self._client().window(handle_of(each)), Placement(each.id, each.bounds))

        def work() -> Node | None:
            if not handles.answers(handle, _ANSWER_SECONDS):
                raise not_responding(window.app_name)
            tree = part(window)
            for popup in popups:
                with optional():
                    if tree and (opened := part(popup)):
                        tree = tree._replace(children=(*tree.children, opened))
            return menus.with_closed_items(tree, handle) if tree and reach.menus else tree

        try:
            tree = await self._run(window.pid, work)
        except Undelivered as why:
            raise NoTree(f"UI Automation gives none ({why})") from None
        self._remember(walk)
        if not tree:
            raise NoTree("UI Automation gives none")
        role = Role.DIALOG if window.kind is WindowKind.DIALOG else Role.WINDOW
        states = frozenset({State.MODAL} if window.modal else ())
        return tree._replace(role=role, name=window.title, states=states, bounds=window.bounds, context="")

    async def cover(self, window: Window, path: Sequence[Node], point: Point) -> Node | None:
        """UI Automation knows only what is on top on the screen, so nothing is known of a window that is covered."""

        def hit(_: Element) -> list[str]:
            around, found, element = {node.id for node in path}, list[str](), self._client().at(point)
            while element and len(found) < MAX_DEPTH and around.isdisjoint(found):
                found.append(element.runtime_id)
                element = element.parent()
            return found

        is_on_top = handles.top_at(point) == handle_of(window)
        return cover_among(await self._query(path[0], hit) or [], path, point) if is_on_top else None

    async def is_focused(self, node: Node) -> bool:
        def read(element: Element) -> bool:
            if (handle := element.handle) and takes_messages(handle):
                return self._posting.key_taker(self._find(node).window) == handle
            return bool(element.now(Property.HasKeyboardFocus))

        return bool(await self._query(node, read, field=True))

    async def text(self, node: Node) -> TextState | None:
        holds_text = node.role in (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX) or node.value is not None
        return await self._query(node, acting.text_state, field=True) if holds_text else None

    async def length(self, node: Node) -> int | None:
        if State.PASSWORD not in node.states:
            return len(found.text) if (found := await self.text(node)) else None
        return await self._query(node, lambda e: controls.length(e.handle) if controls.is_a(e.handle, "edit") else None)

    async def document(self, node: Node) -> str | None:
        return await self._query(node, lambda element: None if nodes.is_page(element) else text.content(element))

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        await self._act(node, lambda element: acting.replace_text(element, node, start, end, text), field=True)

    async def select_text(self, node: Node, start: int, end: int) -> None:
        await self._act(node, lambda element: acting.select_text(element, start, end), field=True)

    async def rows(self, table: Node, rows: range, columns: range | None) -> Rows | None:
        def read(element: Element) -> Rows | None:
            if table.role is Role.TABLE and (found := Table.of(element)):
                return found.rows(rows, columns)
            items = itertools.islice(tables.virtual_items(element), rows.start, rows.stop)
            names = [[item.now(Property.Name) or ""] for item in items]
            return Rows([], names, table.grid.rows) if table.grid and (names or rows.start >= table.grid.rows) else None

        return await self._query(table, read) if table.grid else None

    async def cell(self, table: Node, row: int, column: int) -> Node | None:
        def collect(element: Element, walk: Walk, where: Placement) -> list[Node]:
            found = (grid := Table.of(element)) and walk.cell(table.id, grid, row, column, where)
            return [found] if found else []

        return next(iter(await self._walk(table, collect)), None)

    async def search(self, table: Node, wanted: str) -> list[Node]:
        """A list finds an item by its whole name. A table is searched in its first rows, since each cell is a call."""

        def collect(element: Element, walk: Walk, where: Placement) -> list[Node]:
            found = [
                walk.node(fetched, where._replace(path=f"{table.id}#{wanted}#{index}"))
                for index, item in enumerate(itertools.islice(tables.virtual_items(element, wanted), _MAX_FOUND))
                if (fetched := element.fetch(item.raw))
            ]
            if not found and table.role is Role.TABLE and (grid := Table.of(element)):
                every = ((row, column) for row in range(grid.grid.rows) for column in grid.columns)
                places = itertools.islice(every, _MAX_SEARCHED)
                matches = (place for place in places if fold(wanted) in fold(tables.words(grid.cell(*place))))
                found = [walk.cell(table.id, grid, *place, where) for place in itertools.islice(matches, _MAX_FOUND)]
            return [node for node in found if node]

        return await self._walk(table, collect)

    def searched_rows(self, table: Node) -> int:
        return _MAX_SEARCHED // max(1, table.grid.columns) if table.grid and table.role is Role.TABLE else 0

    async def entered(self, cell: Node) -> str | None:
        return await self._query(cell, lambda element: element.now(Property.SpreadsheetItemFormula) or None)

    async def press(self, node: Node) -> None:
        if window := menus.window_of(node):
            return await self._run(handles.thread_and_pid(window)[1], lambda: menus.choose(window, node))
        return await self._act(node, lambda element: acting.press(element, node))

    async def accept(self, dialog: Node) -> None:
        known = self._find(dialog)
        await self._run(known.pid, lambda: controls.accept(known.window))

    async def show_menu(self, node: Node) -> None:
        await self._act(node, lambda element: uia.IUIAutomationElement3.of(element.raw).ShowContextMenu)

    async def set_expanded(self, node: Node, expanded: bool) -> None:
        await self.perform(node, "expand" if expanded else "collapse")

    async def options(self, node: Node) -> list[Node]:
        def collect(element: Element, walk: Walk, where: Placement) -> list[Node]:
            holder = next((each for each in element.children() if each[Property.ControlType] == Control.List), element)
            every = itertools.islice(holder.one_by_one(), _MAX_OPTIONS)
            items = [each for each in every if each[Property.ControlType] == Control.ListItem]
            made = [walk.node(item, where._replace(path=f"{node.id}#{at}")) for at, item in enumerate(items)]
            return [option._replace(row=at) for at, option in enumerate(made) if option]

        return await self._walk(node, collect)

    async def choose(self, container: Node, option: Node) -> None:
        combo = self._find(container)
        if controls.is_a(handle := combo.element.handle, "combobox"):
            return await self._run(combo.pid, lambda: controls.choose(handle, option.row or 0))
        return await self.perform(option, "select")

    async def number_range(self, node: Node) -> tuple[float, float] | None:
        def read(element: Element) -> tuple[float, float] | None:
            low, high = element.now(Property.RangeValueMinimum) or 0, element.now(Property.RangeValueMaximum) or 0
            return (low, high) if low < high else None

        return await self._query(node, read)

    async def set_number(self, node: Node, number: float) -> None:
        def prepare(element: Element) -> Action:
            return functools.partial(element.need(uia.IUIAutomationRangeValuePattern).SetValue, number)

        await self._act(node, prepare)

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        known = self._find(node, field=True)
        if in_front or api.GetForegroundWindow() == known.window:
            return await self._act(node, lambda element: element.raw.SetFocus, field=True)
        if not ((handle := known.element.handle) and takes_messages(handle)):
            raise Undelivered("giving it the focus would bring its window to the front")
        return self._posting.choose(handle)

    async def actions(self, node: Node) -> list[str]:
        return await self._query(node, acting.available) or []

    async def perform(self, node: Node, action: str) -> None:
        await self._act(node, lambda element: acting.perform(element, action.lower()))

    async def reveal(self, node: Node) -> None:
        await self._act(node, acting.reveal)

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        await self._act(node, lambda element: acting.scroll(element, dx, dy))

    async def position(self, node: Node) -> Position | None:
        def read(element: Element) -> Position | None:
            asked = Property.ScrollHorizontalScrollPercent, Property.ScrollVerticalScrollPercent
            shares = [None if each is None or each < 0 else each / 100 for each in map(element.now, asked)]
            return Position(*shares) if element[Property.IsScrollPatternAvailable] else None

        return await self._query(node, read)

    async def address(self, node: Node) -> str | None:
        if not (known := self._known.get(node.id)):
            return ""
        page = known.page
        return await self._run(known.pid, lambda: page.now(Property.ValueValue) or "") if page else None
