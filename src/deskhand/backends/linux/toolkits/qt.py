"""Qt. Unless a version is named, this is tested with 5.15 and 6.12 alike. Its bulk reply is empty.

Handled for all apps:
- Properties.GetAll crashes the app, and it gives up for good if the registry is not running at its start (5.15).
- A closed drop-down's list says that it shows. A table makes a new header element for each request.
- Its window coordinates are wrong for tabs. It sends a ping's reply with the mask StructureNotify.
- Its file dialog rewrites an unfocused name field from the selected files. The engine allows for that.

Its own hit test may name the lower of two widgets, so the order of siblings is used instead.
"""

import contextlib
import html
import re
from collections.abc import Sequence
from pathlib import Path

import psutil

from deskhand.backends.atspi import codes
from deskhand.backends.atspi.codes import Kind
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.protocols import FileDialog, Habits, InputKind, Undelivered
from deskhand.model import Node, Point, Rect, Role, State, Window
from deskhand.model.options import OVERFLOW

_RICH_TEXT, _TAG = re.compile(r"<(?:p|html|qt|b|i|span|div|center|nobr)\b[^<>]*>"), re.compile(r"<[^<>]*>")
_MAX_FRAME = _SMALLEST_PAGE = 200


def _hides_its_parts(item: Item) -> bool:
    """A scroll area lists only its viewport. KDE's tabbed pages hide that, and lie beside it (seen in Dolphin)."""
    is_large = bool(item.box and min(item.box[2:]) >= _SMALLEST_PAGE)
    is_bare = item.kind == Kind.FILLER and len(item.paths or ()) == 1 and not item.children and not item.omitted
    return is_large and is_bare and item.has(codes.FOCUSABLE)


def _is_overflow_button(item: Item) -> bool:
    """A toolbar's first child is the nameless button at its far end, which shows only while some items do not fit."""
    bar, box = item.parent, item.box
    if not bar or not bar.box or not bar.paths or bar.role is not Role.TOOLBAR or bar.paths[0] != item.path:
        return False
    if item.name or not box or item.role not in (Role.BUTTON, Role.CHECKBOX):
        return False
    return box.x > bar.box.center.x or box.y > bar.box.center.y or len(bar.children) == 1 < len(bar.paths)


class Qt(Toolkit):
    name = bus_name = "Qt"
    library = rb"/libQt[56]Gui\b"
    # The second lets it take a sent wheel and drag. It costs that one app touch and smooth scrolling.
    environment = ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "QT_XCB_NO_XI2=1")
    how_to_enable = "with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"
    background = (InputKind.KEYS, InputKind.CLICK)
    tree_lag, press_seconds = 0, 0.106
    rows_need_label = True  # as in Dolphin 22.12, whose hit test gives the row for its blank part too
    drops_short_row = shares_menu_items = True  # as in Dolphin 22.12
    announces_children = False  # not a list's rows (seen in 6.4)
    stacks_in_order = miscounts_branches = True
    habits = Habits(
        needs_leaving=True,
        needs_typing=True,
        editors_store_when_left=True,
        lists_choose_highlight=True,
        arrows_precede_rows=True,
        fills_menus_late=True,
    )
    quiet_focus = tuple(Role)
    has_socket = closed_items_visible = adds_selection = deselects = False
    synchronous = utf16 = wrapped_scroll_bars = detached_menus = menus_have_extents = knows_menu_position = True
    insert_length = staticmethod(codes.utf16_length)  # a length in bytes would insert garbage

    def why_no_tree(self, window: Window) -> str:
        """Debian's 5.15.19 sets up its bridge before it has the bus's address, unless X gave that, and only once."""
        with contextlib.suppress(psutil.Error, OSError):
            is_on = "QT_LINUX_ACCESSIBILITY_ALWAYS_ON" in psutil.Process(window.pid).environ()
            if is_on and b"/libQt5WaylandClient" in Path(f"/proc/{window.pid}/maps").read_bytes():
                return (
                    "some builds of Qt 5 have none on Wayland. Use text and points, or close the app and start it with"
                    " `deskhand launch --env QT_QPA_PLATFORM=xcb`"
                )
        return super().why_no_tree(window)

    def file_dialog(self, window: Window) -> FileDialog:
        """In KDE's, ctrl+l leads to a field that takes only folders."""
        return super().file_dialog(window) if window.is_file_chooser else FileDialog(show_path="")

    def background_input(self, pid: int) -> frozenset[InputKind]:
        """With XInput 2, it takes the wheel and the state of the buttons from the real devices alone."""
        with contextlib.suppress(psutil.Error):
            if "QT_XCB_NO_XI2" in psutil.Process(pid).environ():
                return frozenset(InputKind)
        return frozenset(self.background)

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """A scroll area is three plain widgets, one in another, and all its content says that it shows."""
        viewport = parent.visible
        is_content = item.kind == parent.kind == Kind.FILLER and parent.parent and len(parent.paths or ()) == 1
        if is_content and viewport and parent.box and parent.box.union(box) != parent.box and box.overlap(viewport):
            parent.role, item.clip, item.scrolls = Role.SCROLLAREA, viewport, True
        return box

    def fix_item(self, item: Item) -> None:
        if item.role is Role.TABLIST:
            item.name = ""  # it is named after its current tab
        elif item.role is Role.MENUITEM and item.name:
            item.name = item.name.partition("\t")[0]  # what follows is the text of its shortcut
        elif item.role is Role.TAB and item.has(codes.FOCUSED):  # which here means "current"
            item.flags = (item.flags or 0) & ~codes.FOCUSED | codes.SELECTED
        elif _is_overflow_button(item):
            item.name, item.role = OVERFLOW, Role.BUTTON if item.role is Role.BUTTON else Role.TOGGLEBUTTON
        elif _hides_its_parts(item):
            item.role = Role.CANVAS

    def clean_description(self, text: str) -> str:
        """It is the tooltip, with its markup."""
        return " ".join(html.unescape(_TAG.sub(" ", text)).split()) if _RICH_TEXT.match(text) else text

    async def press(self, element: Element, node: Node) -> None:
        if State.CHECKABLE in node.states and node.role is not Role.MENUITEM:
            raise Undelivered("Qt's Toggle changes the state without telling the app of a click")
        if node.role is Role.MENUITEM and node.bounds:
            raise Undelivered("Qt's action would leave the menu open")
        if node.role is Role.BUTTON and node.name == OVERFLOW:
            raise Undelivered("Qt's action does not open the menu of a toolbar")
        await super().press(element, node)

    async def choose(self, combo: Element | None, option: Element) -> None:
        raise Undelivered("Qt takes no choice through accessibility")

    async def menu_for(self, element: Element, kind: int, name: str | None) -> Element | None:
        parent = await element.parent() if codes.role(kind) is Role.LIST else None
        return element if codes.role(kind) is Role.MENU or (parent and await parent.role() is Role.COMBOBOX) else None

    async def is_menu_open(self, menu: Element) -> bool:
        """A closed drop-down says that it shows, but has no size (seen in 5.15)."""
        box = await menu.box()
        return bool(box and box.width) and await super().is_menu_open(menu)

    def window_corner(self, box: Rect, bounds: Rect) -> Point | None:
        """It leaves out the frame that it draws: an even border, and a title bar."""
        border, down = min(0, (box.width - bounds.width) // 2), box.height - bounds.height
        return Point(box.x + border, box.y + down - border) if -_MAX_FRAME < down < 0 else Point(box.x, box.y)
