"""GTK 3. All of this was seen in 3.24, with at-spi2-core 2.46.

Handled for all apps:
- It runs a modal dialog inside the D-Bus handler that opened it: see `Connection.last_call`.
- It has no bulk reply until a client opens its socket, and sends events only for elements that were read before.
- One element is both a submenu and its item. An expander is a toggle button. A slider's description is its value.
- A grid lists its children backwards. A row that is out of view has no position.

Its own hit test may name the lower of two widgets, so the order of siblings is used instead.
"""

import contextlib
import re
from typing import Any

import psutil

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import ACTION, SELECTION, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Batch, Item
from deskhand.backends.protocols import Habits, InputKind, Undelivered
from deskhand.model import Node, Point, Role, Window

# From a dialog's corner to a point on the button there, at scales 1 and 2.
_ACCEPT_INSET = Point(45, 26)
_RIGHT_TO_LEFT = re.compile(r"(ar|ckb|fa|he|ps|ug|ur|yi)(?![a-z])")


class Gtk3(Toolkit):
    name = "GTK 3"
    library = rb"/libgtk-3\.so"
    environment = ("NO_AT_BRIDGE",)
    how_to_enable = "without NO_AT_BRIDGE=1"
    needs_sent_focus = False
    background = tuple(InputKind)
    tree_lag = 0
    stacks_in_order = True
    habits = Habits(needs_leaving=True, shortcuts_come_first=True, edits_at_second_click=True, deaf_menu_seconds=0.5)
    synchronous = bulk = blocks_in_dialogs = selects_through_parent = scrolls_in_pixels = shadowless_dialogs = True

    def matches(self, name: str, version: str, app: str) -> bool:
        return name.lower() == "gtk"

    def fix_item(self, item: Item) -> None:
        """In Evince 43, each field of a PDF's form has the focus whenever its page has, and does not say its text."""
        if item.role is Role.TEXTFIELD and item.parent and item.parent.kind == Kind.PAGE:
            item.flags, item.opaque = (item.flags or 0) & ~codes.FOCUSED, True

    def has_prose(self, item: Item) -> bool:
        """An icon view's items have no names."""
        return item.kind == Kind.ICON and item.has(codes.SELECTABLE) and not item.name

    def read_choice(self, combo: Item, batch: Batch) -> None:
        """In a tree of options, the selected child is only the submenu that the value is in."""

        def on_option(combo: Item, reply: Any) -> None:
            if path := calls.path_of(reply):
                option = Item(path, combo)
                batch.add(calls.role(path), option, "kind")
                batch.add(calls.name(path), option, on_name)

        def on_name(option: Item, name: str | None) -> None:
            if name and not (option.kind == Kind.MENU and combo.text):
                combo.text = name

        super().read_choice(combo, batch)
        if all(child.role is not Role.TEXTFIELD for child in combo.children):
            batch.add(Request(combo.path, SELECTION, "GetSelectedChild", "i", (0,)), combo, on_option)

    def read_unnamed_cell(self, cell: Item, batch: Batch) -> None:
        """Only its action, "toggle", tells that a cell is a checkbox."""
        batch.add(Request(cell.path, ACTION, "GetName", "i", (0,)), cell, "description")

    async def press(self, element: Element, node: Node) -> None:
        if node.role is Role.MENUITEM and not node.children and node.bounds and await element.kind() == Kind.MENU:
            raise Undelivered("GTK 3 opens a menu only for a pointer")
        if node.role is Role.CHECKBOX and "#" in node.id and "toggle" not in await element.actions():
            raise Undelivered("the checkbox is one part of a cell, whose own action would open the row")
        await super().press(element, node)

    async def choose(self, combo: Element | None, option: Element) -> None:
        """A combo box's Selection has only the top level of a tree of options."""
        menu = await option.parent() if combo else None
        if menu and await menu.parent() != combo:
            await option.perform(PRESSES)
        else:
            await super().choose(combo, option)

    async def is_menu_open(self, menu: Element) -> bool:
        return await has_showing_item(menu)


async def has_showing_item(menu: Element) -> bool:
    """A menu's own states are those of the item that opens it."""
    states = await menu.peer.many([calls.state(child.path) for child in await menu.children()])
    return any(codes.bits(state) & codes.SHOWING for state in states)


def accept_button(window: Window) -> Point:
    """Where a file dialog has it: last in the bar at its bottom, or in its header bar if it draws its own frame."""
    box, language = window.bounds, ""
    with contextlib.suppress(psutil.Error):
        environment = psutil.Process(window.pid).environ()
        language = next(filter(None, map(environment.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    has_frame = len(set(window.outlines)) > 1
    x = box.x + _ACCEPT_INSET.x if _RIGHT_TO_LEFT.match(language) else box.right - _ACCEPT_INSET.x
    return Point(x, box.bottom - _ACCEPT_INSET.y if has_frame else box.y + _ACCEPT_INSET.y)
