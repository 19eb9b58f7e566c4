"""The Accessibility protocol over AT-SPI."""

import asyncio
import contextlib
from collections.abc import Sequence

from deskhand.backends.atspi import codes, editing, scrolling
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import ACCESSIBLE, COMPONENT, SELECTION, TEXT, VALUE
from deskhand.backends.atspi.contents import Contents
from deskhand.backends.atspi.elements import Element, locate
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.linux import toolkits
from deskhand.backends.linux.pages import AtspiPages
from deskhand.backends.protocols import Accessibility, NoTree, Position, Reach, Rows, TextState, Undelivered
from deskhand.model.node import Node
from deskhand.model.roles import CONTROLS, Role, State
from deskhand.model.window import Window

_PRESSES = ("click", "press", "jump", "check", "uncheck", "toggle", "select", "switch", "open", "showMenu", "activate")
_CHOSEN_FROM_PARENT = frozenset({Role.TAB, Role.LISTITEM, Role.ROW})
_SCROLL_ANYWHERE = 6


class AtspiAccessibility:
    def __init__(self, bus: Bus, matcher: Matcher, reader: Reader) -> None:
        self._bus = bus
        self.matcher = matcher
        self._reader = reader
        self._contents = Contents(self._reader)

    async def _element(self, node: Node) -> Element:
        return await locate(self._bus, node)

    async def toolkit(self, window: Window) -> toolkits.Toolkit:
        peer = self.matcher.known_peer(window)
        return peer.toolkit if peer and peer.toolkit is not toolkits.UNKNOWN else toolkits.by_libraries(window.pid)

    def parts(self) -> Accessibility:
        return Accessibility(self, self, self, self, self, AtspiPages(self._bus))

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        match = await self.matcher.match(window)
        root = await self._reader.window(match, window, popups, reach)
        if match.peer.toolkit is toolkits.CHROMIUM and not any(node.name for node in list(root.walk())[1:]):
            raise NoTree(
                f"this Chromium app is still building its tree. Try again, or start it {toolkits.CHROMIUM.waking}"
            )
        return root

    async def is_focused(self, node: Node) -> bool:
        with contextlib.suppress(Undelivered):
            return bool(codes.bits(await (await self._field(node)).call(ACCESSIBLE, "GetState")) & codes.FOCUSED)
        return False

    async def text(self, node: Node) -> TextState | None:
        with contextlib.suppress(Undelivered):
            return None if State.PASSWORD in node.states else await editing.state(await self._field(node))
        return None

    async def length(self, node: Node) -> int | None:
        return await (await self._element(node)).get(TEXT, "CharacterCount")  # type: ignore[no-any-return]

    async def _field(self, node: Node) -> Element:
        """The element that holds a node's text. An editable combo box keeps it in a field of its own."""
        element = await self._element(node)
        waiting = await element.children() if node.role is Role.COMBOBOX and not element.peer.toolkit.web else []
        for child in waiting:
            role = codes.ROLES.get(await child.call(ACCESSIBLE, "GetRole"), Role.GROUP)
            if role is Role.TEXTFIELD:
                return child
            if role is Role.GROUP:
                waiting += await child.children()
        return element

    async def document(self, node: Node) -> str | None:
        return await self._contents.document(await self._element(node), node)

    async def entered(self, cell: Node) -> str | None:
        attributes = await (await self._element(cell)).call(ACCESSIBLE, "GetAttributes") or {}
        return f"={attributes['Formula'].removeprefix('=')}" if attributes.get("Formula") else None

    async def rows(self, table: Node, rows: range, columns: range | None) -> Rows | None:
        return await self._contents.rows(await self._element(table), table, rows, columns)

    async def cell(self, table: Node, row: int, column: int) -> Node | None:
        return await self._contents.cell(await self._element(table), table, row, column)

    async def search(self, table: Node, wanted: str) -> list[Node]:
        return await self._contents.search(await self._element(table), table, wanted)

    async def options(self, node: Node) -> list[Node]:
        return await self._contents.options(await self._element(node))

    async def actions(self, node: Node) -> list[str]:
        with contextlib.suppress(Undelivered):
            return list(filter(None, await (await self._element(node)).actions()))
        return []

    async def perform(self, node: Node, action: str) -> None:
        await (await self._element(node)).perform([action])

    async def press(self, node: Node) -> None:
        element = await self._element(node)
        toolkit = element.peer.toolkit
        if node.role in _CHOSEN_FROM_PARENT and toolkit in (toolkits.GTK3, toolkits.GTK4) and "#" not in node.id:
            return await self._select_in_parent(element)
        pressable = node.role in CONTROLS or node.role in (Role.TAB, Role.COMBOBOX)
        if toolkit is toolkits.FIREFOX and node.role not in (Role.TEXTFIELD, Role.INCREMENTOR, Role.DOCUMENT):
            await element.perform([*_PRESSES, "click ancestor"])
            return None
        if not pressable:
            raise Undelivered("only a pointer can click it")
        if toolkit is toolkits.QT and State.CHECKABLE in node.states and node.role is not Role.MENUITEM:
            raise Undelivered("Qt's Toggle changes the state without telling the app of a click")
        if toolkit is toolkits.QT and node.role is Role.MENUITEM and node.bounds:
            raise Undelivered("Qt's action would leave the menu open")
        if toolkit is toolkits.GTK3 and node.role is Role.MENUITEM and not node.children and node.bounds:
            kind = await element.call(ACCESSIBLE, "GetRole")
            if kind == codes.Kind.MENU:
                raise Undelivered("GTK 3 opens a menu only for a pointer")
        await element.perform(_PRESSES)
        if node.role is not Role.MENUITEM:
            await asyncio.sleep(toolkit.press_seconds)
        return None

    async def _select_in_parent(self, element: Element) -> None:
        parent, index = await element.parent(), await element.call(ACCESSIBLE, "GetIndexInParent")
        if not parent or index is None or index < 0 or not await parent.offers(SELECTION):
            raise Undelivered("its parent offers no selection")
        await parent.act(SELECTION, "SelectChild", "i", index)

    async def accept(self, dialog: Node) -> None:
        await (await self._element(dialog)).perform(["default.activate"])

    async def show_menu(self, node: Node) -> None:
        await (await self._element(node)).perform(["showContextMenu", "menu.popup"])

    async def set_expanded(self, node: Node, expanded: bool) -> None:
        element = await self._element(node)
        wanted = ["expand" if expanded else "collapse", "expand or contract"]
        await element.perform([*wanted, *_PRESSES] if node.role is not Role.TREEITEM else wanted)

    async def choose(self, container: Node, option: Node) -> None:
        element, chosen = await self._element(container), await self._element(option)
        toolkit = element.peer.toolkit
        if toolkit is toolkits.QT:
            raise Undelivered("Qt takes no choice through accessibility")
        if toolkit is toolkits.FIREFOX:
            raise Undelivered("Firefox would change the value without telling the page")
        if toolkit.web:
            await chosen.perform([*_PRESSES, "doDefault"])
        elif container.role is Role.COMBOBOX:
            await element.act(SELECTION, "SelectChild", "i", await chosen.call(ACCESSIBLE, "GetIndexInParent") or 0)
        else:
            await self._select_in_parent(chosen)

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        await editing.replace(await self._field(node), start, end, text, secret=State.PASSWORD in node.states)

    async def select_text(self, node: Node, start: int, end: int) -> None:
        await editing.select(await self._field(node), start, end)

    async def number_range(self, node: Node) -> tuple[float, float] | None:
        element = await self._element(node)
        found = await scrolling.values(element) if await element.offers(VALUE) else None
        return (found[0], found[2]) if found and found[2] > found[0] else None

    async def set_number(self, node: Node, number: float) -> None:
        element = await self._element(node)
        if element.peer.toolkit.web and node.role is not Role.SLIDER:
            raise Undelivered("a page hears of a typed number only")
        await scrolling.set_value(element, number)

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        element = await self._field(node)
        toolkit = element.peer.toolkit
        in_document = toolkit is toolkits.LIBREOFFICE and node.role in (Role.CELL, Role.TEXT, Role.DOCUMENT, Role.TABLE)
        if not (toolkit.quiet_focus or in_front or in_document):
            raise Undelivered(f"{toolkit.name} would take the person's focus")
        await element.act(COMPONENT, "GrabFocus")

    async def reveal(self, node: Node) -> None:
        element = await self._element(node)
        if not element.peer.toolkit.web:
            raise Undelivered("only scrolling can bring it into view")
        await element.act(COMPONENT, "ScrollTo", "u", _SCROLL_ANYWHERE)

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        await scrolling.scroll(await self._element(node), dx, dy)

    async def position(self, node: Node) -> Position | None:
        with contextlib.suppress(Undelivered):
            return await scrolling.position(await self._element(node))
        return None
