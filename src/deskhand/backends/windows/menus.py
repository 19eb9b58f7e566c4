"""A window's standard menu bar, whose items can be read and chosen while its menus stay closed."""

import ctypes
import re
from collections.abc import Iterator

from deskhand.backends.protocols import Undelivered
from deskhand.backends.windows import api, handles
from deskhand.backends.windows.handles import WM_COMMAND
from deskhand.model import Node, Role, State
from deskhand.model.text import fold

MIIM_STATE, MIIM_ID, MIIM_SUBMENU, MIIM_STRING = 0x1, 0x2, 0x4, 0x40
MFS_DISABLED, MFS_CHECKED, MIM_STYLE, MNS_NOTIFYBYPOS = 0x3, 0x8, 0x10, 0x8000000
WM_INITMENU, WM_INITMENUPOPUP, WM_MENUCOMMAND = 0x116, 0x117, 0x126
_ID = re.compile(r"menu-(\d+)((?:/\d+)+)")
_MAX_DEPTH = 10


def _item(menu: int, index: int) -> tuple[str, api.MENUITEMINFOW]:
    label = ctypes.create_unicode_buffer(256)
    facts = api.MENUITEMINFOW(ctypes.sizeof(api.MENUITEMINFOW), MIIM_STATE | MIIM_ID | MIIM_SUBMENU | MIIM_STRING)
    facts.dwTypeData, facts.cch = ctypes.addressof(label), len(label)
    api.GetMenuItemInfo(menu, index, True, ctypes.byref(facts))
    return re.sub("&(.)", r"\1", label.value.partition("\t")[0]), facts


def _items(menu: int | None, path: str) -> Iterator[Node]:
    for index in range(api.GetMenuItemCount(menu) if menu and path.count("/") < _MAX_DEPTH else 0):
        name, facts = _item(menu or 0, index)
        flags = ((MFS_DISABLED, State.DISABLED), (MFS_CHECKED, State.CHECKED), (MFS_CHECKED, State.CHECKABLE))
        states = frozenset({State.OFFSCREEN, *(state for bit, state in flags if facts.fState & bit)})
        if name:  # a separator has none, nor has an item that the app draws itself
            below = tuple(_items(facts.hSubMenu, f"{path}/{index}"))
            yield Node(f"{path}/{index}", Role.MENUITEM, name, None, states, children=below, context=name)


def with_closed_items(tree: Node, window: int) -> Node:
    """UI Automation lists a menu's items only while it is open."""
    closed = {fold(item.name): item for item in _items(api.GetMenu(window), f"menu-{window}")}

    def filled(item: Node) -> Node:
        known = closed.get(fold(item.name))
        return item._replace(children=known.children) if known and not item.children else item

    children = [
        child._replace(children=tuple(map(filled, child.children))) if child.role is Role.MENUBAR else child
        for child in tree.children
    ]
    return tree._replace(children=tuple(children))


def window_of(node: Node) -> int | None:
    """None unless the node is one of these closed items."""
    return int(found[1]) if (found := _ID.fullmatch(node.id)) else None


def _notifies_by_position(bar: int) -> bool:
    """Such a menu's owner gets an item's index, and ignores its id."""
    facts = api.MENUINFO(ctypes.sizeof(api.MENUINFO), MIM_STYLE)
    return bool(api.GetMenuInfo(bar, ctypes.byref(facts)) and facts.dwStyle & MNS_NOTIFYBYPOS)


def choose(window: int, item: Node) -> None:
    *openers, last = map(int, item.id.split("/")[1:])
    menu = bar = api.GetMenu(window) or 0
    # These two messages are when an app decides which items are enabled.
    handles.send(window, WM_INITMENU, bar)
    for index in openers:
        opener = _item(menu, index)[1]
        if not (menu := opener.hSubMenu) or opener.fState & MFS_DISABLED:
            raise Undelivered("its menu does not open")
        handles.send(window, WM_INITMENUPOPUP, menu, index)
    name, facts = _item(menu, last)
    if name != item.name or facts.hSubMenu or facts.fState & MFS_DISABLED:
        raise Undelivered("it can be chosen only in its open menu")
    message = (WM_MENUCOMMAND, last, menu) if _notifies_by_position(bar) else (WM_COMMAND, facts.wID & 0xFFFF, 0)
    if not api.PostMessage(window, *message):
        raise Undelivered("Windows refused the message")
