"""GTK 4. Unless a version is named, this was seen in 4.8. It ignores sent events, and its bulk reply is incomplete.

Handled for all apps:
- It sets SENSITIVE but not ENABLED. A toggle button is a PRESSED button. A scroll bar's value is in its child.
- It never replies to SetCaretOffset, and GetText does not take -1 for the end.
- A new popover sends only BoundsChanged. It sets an X property for each frame that it draws.
"""

import re
from collections.abc import Sequence
from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Batch, Item, Plane
from deskhand.backends.common.launching import program_name
from deskhand.backends.linux.toolkits import gtk4_hidden, gtk4_lists
from deskhand.backends.protocols import FileDialog, Habits
from deskhand.model import Node, Point, Rect, Role, Window
from deskhand.model.roles import CONTROLS

_CLASS_NAME = re.compile(r"[A-Z][a-z0-9]+(?:[A-Z][a-z0-9]*)+|\w+\+\w+")
_MNEMONIC = re.compile(r"(?<!\w)_(?=\w)|(?<=[^\W_])_(?=[^\W_]+(?:\W|$))")
_POPOVER_PADDING, _MAX_BORDERS = 12, 24
_LINE_WIDTH, _LINE_HEIGHTS = 100, range(14, 49)


def _hides_words(item: Item) -> bool:
    """A row's editable title is left out of the tree, and the box that holds it seems empty."""
    box, row = item.visible, item.parent
    if item.paths or item.children or not box or box.width < _LINE_WIDTH or box.height not in _LINE_HEIGHTS:
        return False
    while row and row.role is Role.GROUP:
        row = row.parent
    return bool(row and row.role is Role.LISTITEM)


class Gtk4(Toolkit):
    name = "GTK 4"
    library = rb"/libgtk-4\.so"
    environment = ("GTK_A11Y",)
    how_to_enable = "without GTK_A11Y=none"
    announces_children = False  # only those that a client has read (seen in 4.8)
    lag, tree_lag, press_seconds = 0.3, 0, 0.252
    coordinates = 1  # it has no screen coordinates
    showing = codes.VISIBLE  # it sets SHOWING on no widget
    finds_text_at_point = False  # it never replies
    has_tables = sizeless_groups_show = False
    habits = Habits(needs_leaving=True, hides_focus=True, rows_open_at_click=True)
    synchronous = popovers = menus_have_extents = True
    selects_through_parent = scrolls_in_pixels = range_includes_page = caret_at_first = True
    drop_hidden = staticmethod(gtk4_hidden.drop_hidden)
    list_rows = staticmethod(gtk4_lists.read_rows)

    def matches(self, name: str, version: str, app: str) -> bool:
        return name.lower() == "gtk" and version.startswith("4")

    def file_dialog(self, window: Window) -> FileDialog:
        if window.is_file_chooser and program_name(window.pid) == "nautilus":
            return FileDialog(show_name="chooser.focus-entry")
        return super().file_dialog(window)

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """A popover is placed as if it lay on the corner of the widget that opened it. In 4.24 it is nearly right."""
        for area in popups:
            same_size = area.width == box.width and abs(area.height - box.height) <= _POPOVER_PADDING
            if same_size and parent.box and area != item.clip:
                opener = parent.box.moved(-parent.shift[0], -parent.shift[1])
                origin = box if item.has(codes.SHOWING) else opener  # which 4.8 never sets
                item.shift = area.x - origin.x, area.y - origin.y
                item.clip, item.scrolls = area, False
        return box

    def fix_item(self, item: Item) -> None:
        """An element that has no name is named after its class."""
        name, role = item.name, item.role
        if role is Role.GROUP and not name and _hides_words(item):
            item.role, item.opaque = Role.TEXT, True
        if role is Role.TEXT and name == "GtkLabel":  # an empty one. Other labels may well say a word like "YouTube"
            item.name = ""
        if not name or role is Role.TEXT:
            return
        if name in ("GtkTreeView", "GtkIconView"):  # these have no elements for their rows
            item.role, item.opaque = Role.TABLE, True
        if _CLASS_NAME.fullmatch(name) or (role, name) in ((Role.TAB, "Tab"), (Role.TABLIST, "Tab list")):
            item.name = ""
        elif role in CONTROLS or role in (Role.TAB, Role.GROUP):
            # A dialog's button has its label twice, once with the mark of its mnemonic.
            item.name = re.sub(r"^(.+) \1$", r"\1", _MNEMONIC.sub("", name, count=1))

    def read_name(self, item: Item, batch: Batch) -> None:
        """In 4.24 a menu item's words are only in the text of its label, which is not in the tree."""

        def on_relations(item: Item, relations: Any) -> None:
            if label := codes.related(relations, codes.LABELLED_BY):
                batch.add(calls.text(label), item, "name")

        if item.role is Role.MENUITEM:
            batch.add(calls.relations(item.path), item, on_relations)

    def read_choice(self, combo: Item, batch: Batch) -> None:
        """A drop-down shows its value in a child label. The older combo box does not say."""

    def is_opaque_drop_down(self, item: Item, name: str, value: str | None) -> bool:
        return item.role is Role.COMBOBOX and value is None

    def hit_test_root(self, path: Sequence[Node]) -> Node | None:
        """It names what is on top. For a field's inner text, or what is disabled, it names an ancestor or nothing."""
        return path[0]

    async def menu_for(self, element: Element, kind: int, name: str | None) -> Element | None:
        return element if codes.role(kind) is Role.MENU or name == "GtkPopover" else None

    async def is_menu_open(self, menu: Element) -> bool:
        parent = await menu.parent()
        return bool(parent and menu in await parent.children())

    def window_corner(self, box: Rect, bounds: Rect) -> Point | None:
        """It gives the size inside the window's border."""
        across, down = box.width - bounds.width, box.height - bounds.height
        bordered = max(across, down) <= 0 and min(across, down) > -_MAX_BORDERS
        return Point(box.x + across // 2, box.y + down // 2) if bordered else Point(box.x, box.y)
