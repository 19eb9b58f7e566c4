"""The steps that a toolkit may override. Each default is what an app that follows AT-SPI needs."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from PIL.Image import Image

from deskhand.backends.atspi import codes, scrollbars
from deskhand.backends.atspi.codes import VALUE, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import PRESSES, Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.items import Batch, Item, Plane
from deskhand.backends.atspi.traits import ToolkitTraits
from deskhand.backends.protocols import FileDialog, InputKind, Reach, Rows, Undelivered
from deskhand.backends.protocols.documents import DocumentApi
from deskhand.backends.protocols.sheets import Sheet
from deskhand.model import Node, Point, Rect, Role, State, Window
from deskhand.model.roles import CONTROLS

NOTCH_PIXELS, NOTCH_LINES = 50, 3
ReadSubtrees = Callable[[Sequence[str], Reach], Awaitable[list[Node]]]
# When each area was last repainted.
Damage = dict[Rect, float]


class DamageFilter:
    """Narrows what one window has repainted to what has changed."""

    async def begin(self, bounds: Rect, capture: Callable[[], Awaitable[Image]]) -> bool:
        """Whether it narrows anything."""
        return False

    async def narrow(self, damage: Damage, bounds: Rect, capture: Callable[[], Awaitable[Image]]) -> Damage:
        return damage

    def looks_as_before(self, box: Rect) -> bool:
        """Whether an area is known to look as it did when `mark` was last called."""
        return False

    def mark(self) -> None:
        pass


class Toolkit(ToolkitTraits):
    damage_filter = DamageFilter

    def file_dialog(self, window: Window) -> FileDialog:
        """By default GTK's, which apps of other toolkits show too."""
        return FileDialog(before_folder="alt+Home" * window.is_file_chooser)

    def matches(self, name: str, version: str, app: str) -> bool:
        """Whether an app that says this of itself on the bus uses this toolkit."""
        return name == self.bus_name

    def launch_environment(self, environment: dict[str, str], *, sandboxed: bool) -> None:
        """Turn its tree on for an app whose toolkit is not known yet. A sandboxed one sees none of our files."""
        for name, _, value in (setting.partition("=") for setting in self.environment):
            environment.pop(name, None)
            environment.update({name: value} if value else {})

    def launch_flags(self, folders: Sequence[Path]) -> list[str]:
        """For a program whose files lie in one of these folders."""
        return []

    def background_input(self, pid: int) -> frozenset[InputKind]:
        return frozenset(self.background)

    def around(self, guest: "Toolkit") -> "Toolkit":
        """For a window that shows another toolkit's page. It takes input as before, and answers as that page does."""
        both = copy.copy(self)
        both.web, both.lag, both.queues_keys, both.needs_sent_focus = guest.web, guest.lag, guest.queues_keys, True
        return both

    def why_no_tree(self, window: Window) -> str:
        if not self.how_to_enable:
            what = "this app" if self is UNKNOWN else self.name
            return f"{what} offers no accessibility tree, and there is no switch that turns one on"
        advice = f"Close it and start it with `deskhand launch`, or {self.how_to_enable}"
        return f"this {self.name} app runs with accessibility off. {advice}"

    # Reading a tree, in the order of the calls

    def shows_unmarked(self, item: Item, parent: Item) -> bool:
        """Whether a page's element shows although its states deny it. Its role may not be known yet."""
        return False

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """Correct an item's rectangle. Setting `item.shift` moves its descendants too."""
        return box

    async def drop_hidden(self, peer: Endpoint, plane: Plane, items: list[Item], reach: Reach) -> None:
        """Remove from a finished walk what only claims to show."""

    async def prepare_page(self, peer: Endpoint, items: list[Item]) -> None:
        """See to it that the elements of a page tell their actions and attributes."""

    def fix_item(self, item: Item) -> None:
        """Correct an item's name, role or states."""

    def read_name(self, item: Item, batch: Batch) -> None:
        """Look elsewhere for the name of an item that has none."""

    def read_field(self, field: Item, batch: Batch) -> None:
        """Ask for more about a page's text field."""

    def has_prose(self, item: Item) -> bool:
        """Whether an item's words are in its Text, rather than in its name or its children."""
        return False

    def read_choice(self, combo: Item, batch: Batch) -> None:
        """Put a combo box's value into its `text`. Most are named after it."""
        combo.text, combo.name = combo.name, ""

    async def fix_choices(self, peer: Endpoint, combos: list[Item]) -> None:
        """Correct the values of a page's drop-downs."""

    def read_unnamed_cell(self, cell: Item, batch: Batch) -> None: ...

    def clean_text(self, text: str) -> str:
        return text

    async def field_text(self, peer: Endpoint, path: str, text: str) -> str:
        """Correct the whole text of a field that ends in a newline."""
        return text

    async def padding(self, peer: Endpoint, path: str, text: str) -> list[int]:
        """In order, the offsets of the newlines in a field's whole text that only stand for its layout."""
        return []

    def clean_description(self, text: str) -> str:
        return text

    def page_children(self, item: Item, node_id: str, children: list[Node]) -> list[Node]:
        return children

    def list_children(self, item: Item, node_id: str, children: list[Node]) -> list[Node]:
        """The rows of a list that is in no page."""
        return children

    def place_text(self, item: Item, node_id: str, children: list[Node]) -> tuple[str, list[Node]]:
        """The name and children of an item that has prose."""
        return item.text or "", children

    def is_opaque_drop_down(self, item: Item, name: str, value: str | None) -> bool:
        return False

    async def wake(self, peer: Endpoint, items: list[Item]) -> None:
        """Make an app build the rest of its tree."""

    def check_tree(self, root: Node) -> None:
        """Raise `NoTree` if the tree is only a placeholder."""

    # Reading beyond the view

    async def activate(self, peer: Endpoint, title: str) -> None:
        """For a toolkit that `acts_in_active_window`."""

    async def document_api(self, element: Element) -> DocumentApi:
        raise Undelivered("the app has no API for its documents")

    async def sheet(self, element: Element, name: str | None, on_edit: Callable[[], None]) -> Sheet | None:
        """A table or a document in the app's own API, as `Sheets.open` gives it."""
        return None

    async def list_rows(self, element: Element, wanted: range, read: ReadSubtrees) -> Rows | None:
        """The rows of a list whose tree holds only some of them."""
        return None

    # Hit tests. `path` leads from the window down to the target

    def hit_test_root(self, path: Sequence[Node]) -> Node | None:
        """The element to ask what lies at a point. None by default, since most hit tests ignore what is on top."""
        return None

    async def prepare_hit_test(self, peer: Endpoint, request: Request) -> None:
        """See to it that the next answer to this request is up to date."""

    def is_cover(self, hit: Node, path: Sequence[Node]) -> bool:
        """Whether a hit on something that is no part of the target proves that a click would miss."""
        return all(node.id != hit.id for node in path)

    # Acting

    def fix_selection(self, text: str, ends: list[int]) -> list[int]:
        return ends

    async def selection_lead(self, field: Element, end: int, caret: int) -> int:
        """How many characters a selection's offsets count before the text."""
        return 0

    async def text_to_insert(self, field: Element, text: str) -> str:
        return text

    def insert_length(self, text: str) -> int:
        return len(text.encode())

    async def press(self, element: Element, node: Node) -> None:
        if node.role is Role.ROW and State.CLICKABLE in node.states:
            raise Undelivered("selecting it would leave the focus elsewhere")
        if self.selects_through_parent and node.role in (Role.TAB, Role.LISTITEM, Role.ROW) and "#" not in node.id:
            await element.select_in_parent(alone=True)
        elif node.role in CONTROLS or node.role in (Role.TAB, Role.COMBOBOX):
            await element.perform(PRESSES)
            await asyncio.sleep(0 if node.role is Role.MENUITEM else self.press_seconds)
        else:
            raise Undelivered("only a pointer can click it")

    async def choose(self, combo: Element | None, option: Element) -> None:
        if combo:
            await combo.act(codes.SELECTION, "SelectChild", "i", await option.position() or 0)
        else:
            await option.select_in_parent()

    async def scroll(self, element: Element, dx: int, dy: int) -> None:
        bars = await scrollbars.find(element)
        moves = [(bars.get(horizontal), notches) for horizontal, notches in ((True, dx), (False, dy)) if notches]
        ranges = [(bar, notches, span) for bar, notches in moves if bar and (span := await bar.values())]
        if not ranges:
            raise Undelivered("it has no scroll bar")
        for bar, notches, span in ranges:
            await self.move_bar(bar, notches, *span)

    async def move_bar(self, bar: Element, notches: int, low: float, now: float, high: float) -> None:
        step = NOTCH_PIXELS if self.scrolls_in_pixels else NOTCH_LINES * (await bar.get(VALUE, "MinimumIncrement") or 1)
        await bar.set_value(min(high, max(low, now + notches * step)))

    # Wayland, where only the app knows of its menus and its shadow

    async def menu_for(self, element: Element, kind: int, name: str | None) -> Element | None:
        """The pop-up that an element's appearance stands for: the menu itself, its window or one of its items."""
        menu = element if codes.role(kind) is Role.MENU else None
        if kind == Kind.WINDOW:
            menu = await element.first_child()
        elif codes.role(kind) is Role.MENUITEM:
            menu = await element.parent()
        return menu if menu and await menu.role() is Role.MENU else None

    async def is_menu_open(self, menu: Element) -> bool:
        return bool(await menu.flags() & (codes.EXPANDED if await menu.role() is Role.COMBOBOX else codes.SHOWING))

    def window_corner(self, box: Rect, bounds: Rect) -> Point | None:
        """The top left of a window's `bounds` in the app's coordinates. None: search for it inside the shadow."""
        return None


UNKNOWN = Toolkit()
