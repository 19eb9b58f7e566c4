"""Accessibility, where menus differ: an open one has its true rectangles or none, and may open only for real input."""

from collections.abc import Sequence
from dataclasses import replace

from deskhand.backends.atspi.accessibility import AtspiAccessibility
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.controls import AtspiControls
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.protocols import Accessibility, Reach, Undelivered
from deskhand.backends.wayland.placing import WaylandMatcher
from deskhand.backends.wayland.windows import ReportedMenu, WaylandWindows
from deskhand.model import Node, Point, Rect, Role, Window, WindowKind


class _NoPopupControls(AtspiControls):
    """For a compositor that shows a Wayland app's pop-up only after a real click or key."""

    def __init__(self, bus: Bus, windows: WaylandWindows) -> None:
        super().__init__(bus)
        self._windows = windows

    async def press(self, node: Node) -> None:
        await self._refuse_if_opener(node)
        await super().press(node)

    async def set_expanded(self, node: Node, expanded: bool) -> None:
        if expanded:
            await self._refuse_if_opener(node)
        await super().set_expanded(node, expanded)

    async def show_menu(self, node: Node) -> None:
        self._refuse_popup(node)
        await super().show_menu(node)

    async def _refuse_if_opener(self, node: Node) -> None:
        has_submenu = node.role is Role.MENUITEM and await (await self._bus.element(node)).kind() == Kind.MENU
        if has_submenu or node.role is Role.COMBOBOX:
            self._refuse_popup(node)

    def _refuse_popup(self, node: Node) -> None:
        if not self._windows.is_of_x(self._bus.peer(node).pid):
            raise Undelivered("this compositor shows a menu only after a real click or key")


class WaylandAccessibility(AtspiAccessibility):
    def __init__(
        self, bus: Bus, matcher: WaylandMatcher, reader: Reader, windows: WaylandWindows, *, menus_need_input: bool
    ) -> None:
        super().__init__(bus, matcher, reader)
        self._windows = windows
        self._menus_need_input = menus_need_input

    def parts(self) -> Accessibility:
        parts = super().parts()
        return parts._replace(controls=_NoPopupControls(self._bus, self._windows)) if self._menus_need_input else parts

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        menus = await self._windows.reported_menus(window) if popups else []
        tree = await self._read_with(menus, window, popups, reach)
        # A menu that came up meanwhile would be in the tree with rectangles that are only reported.
        await self._matcher.match(window)
        now = await self._windows.reported_menus(window)
        if {menu.element for menu in now} <= {menu.element for menu in menus}:
            return tree
        listed = await self._windows.windows()
        popups = [each for each in listed if each.kind is WindowKind.POPUP and each.pid == window.pid]
        return await self._read_with(now, window, popups, reach)

    async def _read_with(
        self, menus: list[ReportedMenu], window: Window, popups: Sequence[Window], reach: Reach
    ) -> Node:
        if popups and all(popup.placed for popup in popups) and (await self.toolkit(window)).popovers:
            # Popovers are moved to their true place as they are read. They are known by their size with shadows.
            surfaces = [replace(popup, bounds=popup.outlines[0]) if popup.outlines else popup for popup in popups]
            return await super().read(window, surfaces, reach)
        if not menus:
            return await super().read(window, popups, reach)
        left = [popup for popup in popups if popup.placed]
        shifts: dict[str, Point | None] = {}
        for index, menu in enumerate(menus):
            # An app may report one menu twice: as itself, and as the item that opens it.
            same = next((each for each in menus[:index] if each.bounds == menu.bounds), None)
            if same and len(menus) - index > len(left):
                shifts[menu.element] = shifts[same.element]
                continue
            true = min(left, key=lambda popup: _size_difference(popup.bounds, menu.bounds), default=None)
            shifts[menu.element] = None
            if true:
                left.remove(true)
                there, here = true.bounds.center, menu.bounds.center
                shifts[menu.element] = Point(there.x - here.x, there.y - here.y)
        as_reported = [replace(window, bounds=menu.bounds) for menu in menus]
        tree = await super().read(window, [*as_reported, *left], reach)
        # A combo box keeps its open list, and not the popover round that.
        nodes = list(tree.walk())
        for left_out in shifts.keys() - {node.id for node in nodes}:
            lists = [child for node in nodes if node.role is Role.COMBOBOX for child in node.children]
            shifts = dict.fromkeys((each.id for each in lists), shifts[left_out]) | shifts
        return _corrected(tree, shifts, Point(0, 0))


def _size_difference(one: Rect, other: Rect) -> int:
    return abs(one.width - other.width) + abs(one.height - other.height)


def _corrected(node: Node, shifts: dict[str, Point | None], shift: Point | None) -> Node:
    inside = shifts.get(node.id, shift)
    # One element may be both a menu and the item that opens it.
    own = shift if node.role is Role.MENUITEM else inside
    children = tuple(_corrected(child, shifts, inside) for child in node.children)
    return node._replace(bounds=node.bounds.moved(*own) if node.bounds and own is not None else None, children=children)
