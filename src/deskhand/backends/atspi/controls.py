"""Operating buttons, menus, combo boxes and sliders."""

import contextlib

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.branches import uncounted_children
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import COMPONENT, VALUE, Kind
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.protocols import Undelivered
from deskhand.model import Node, Role, State

_MAX_OPTIONS, _MAX_LEVELS = 2_000, 5


async def _options_in(holder: Element, levels: int) -> list[Node]:
    peer, paths = holder.peer, [child.path for child in await holder.children()]
    replies = await peer.many([call(path) for path in paths for call in (calls.name, calls.role, calls.state)])
    options = []
    for path, name, kind, state in zip(paths, replies[::3], replies[1::3], replies[2::3], strict=True):
        role = codes.role(kind)
        below = await _options_in(Element(peer, path), levels - 1) if levels and role in (Role.GROUP, Role.MENU) else []
        states = codes.states(kind or 0, Role.LISTITEM, codes.bits(state)) & {State.DISABLED, State.SELECTED}
        option = Node(peer.name + path, Role.GROUP if below and role is Role.GROUP else Role.LISTITEM, name or "")
        options.append(option._replace(states=states, children=tuple(below)))
    return options


async def _one_column(holder: Element, options: list[Node]) -> list[Node]:
    """Qt lists every column of a drop-down's model, and may miss rows. What shows is known once it is open."""
    columns = await holder.get(codes.TABLE, "NColumns") if await holder.offers(codes.TABLE) else 1
    return options if (columns or 1) == 1 and not await uncounted_children(holder) else []


async def _scrolled_list(menu: Element) -> Element:
    """A drop-down may keep its options in a list, in a viewport, in a scroll pane."""
    wrappers = (Kind.SCROLL_PANE, Kind.VIEWPORT)
    first = await menu.first_child()
    if first and await first.kind() in wrappers:
        while await first.kind() in wrappers and (inner := await first.first_child()):
            first = inner
        return first
    return menu


class AtspiControls:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def press(self, node: Node) -> None:
        await self._bus.peer(node).toolkit.press(await self._bus.element(node), node)

    async def accept(self, dialog: Node) -> None:
        await self.perform(dialog, "default.activate")

    async def show_menu(self, node: Node) -> None:
        await (await self._bus.element(node)).perform(["showContextMenu", "menu.popup"])

    async def set_expanded(self, node: Node, expanded: bool) -> None:
        wanted = ["expand" if expanded else "collapse", "expand or contract", "toggleexpand"]
        element = await self._bus.element(node)
        for place in node.id.split("~")[1:] if node.role is Role.TREEITEM else ():  # a row that goes by its place
            if not (path := calls.path_of(await element.peer.one(calls.child(element.path, int(place))))):
                raise Undelivered("its row has gone")
            element = Element(element.peer, path)
        await element.perform(wanted if node.role is Role.TREEITEM else [*wanted, *PRESSES])

    async def options(self, node: Node) -> list[Node]:
        for child in await (await self._bus.element(node)).children():
            peer = child.peer
            kind, count = await peer.many([calls.role(child.path), calls.count(child.path)])
            if codes.role(kind) in (Role.MENU, Role.LIST) and (count or 0) <= _MAX_OPTIONS:
                return await _one_column(child, await _options_in(await _scrolled_list(child), _MAX_LEVELS))
        return []

    async def choose(self, container: Node, option: Node) -> None:
        element, chosen = await self._bus.element(container), await self._bus.element(option)
        await self._bus.peer(container).toolkit.choose(element if container.role is Role.COMBOBOX else None, chosen)

    async def number_range(self, node: Node) -> tuple[float, float] | None:
        element = await self._bus.element(node)
        found = await element.values() if await element.offers(VALUE) else None
        return (found[0], found[2]) if found and found[2] > found[0] else None

    async def set_number(self, node: Node, number: float) -> None:
        element = await self._bus.element(node)
        if element.peer.toolkit.web and node.role is not Role.SLIDER:
            raise Undelivered("a page hears of a typed number only")
        if not element.peer.toolkit.sets_numbers and node.role is not Role.SLIDER:
            raise Undelivered(f"{element.peer.toolkit.name} takes a typed number only")
        await element.set_value(number)

    async def focus(self, node: Node, *, in_front: bool = False) -> None:
        field = await self._bus.field(node)
        if not in_front and node.role not in field.peer.toolkit.quiet_focus:
            raise Undelivered(f"{field.peer.toolkit.name} would take the person's focus")
        await field.act(COMPONENT, "GrabFocus")

    async def actions(self, node: Node) -> list[str]:
        with contextlib.suppress(Undelivered):
            return list(filter(None, await (await self._bus.element(node)).actions()))
        return []

    async def perform(self, node: Node, action: str) -> None:
        await (await self._bus.element(node)).perform([action])
