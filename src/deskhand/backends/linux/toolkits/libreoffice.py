"""LibreOffice, with its GTK 3 plug-in. All of this was seen in 7.4. Its bulk reply is mostly closed menus.

Handled for all apps:
- A sheet has two thousand million children, and sets ENABLED but not SENSITIVE. Calc grabs the pointer at a press.
- The engine allows for these: a unit field's range is in another unit, a shortcut may be applied after the key that
  follows it, dialogs have another app name than main windows, and Calc gives a formula only up to its first colon.

Its hit test is not used: for the buttons of one toolbar it names those of another.
"""

import time
from collections.abc import Awaitable, Callable, Sequence

from PIL import Image, ImageChops

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import ACTION, VALUE, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.hooks import NOTCH_LINES, Damage, DamageFilter, Toolkit
from deskhand.backends.atspi.items import Batch, Item, Plane
from deskhand.backends.linux.toolkits import gtk3
from deskhand.backends.linux.toolkits.libreoffice_api import names_of, pipe_to
from deskhand.backends.protocols import Habits, InputKind
from deskhand.backends.protocols.documents import DocumentApi
from deskhand.backends.protocols.sheets import Sheet
from deskhand.backends.uno.document import Names
from deskhand.backends.uno.documents import UnoDocument
from deskhand.backends.uno.sheets import UnoSheet
from deskhand.model import DeskhandError, Rect, Role

_BAND = 24  # about a row of a sheet, or of a toolbar
_MAX_LINE_STEPS = 100


class _PixelDiff(DamageFilter):
    """It repaints the whole window for any change, so each picture is compared with the last."""

    _picture: Image.Image | None = None
    _marked: Image.Image | None = None
    _bounds = Rect(0, 0, 0, 0)

    async def begin(self, bounds: Rect, capture: Callable[[], Awaitable[Image.Image]]) -> bool:
        await self.narrow({}, bounds, capture)
        return True

    async def narrow(self, damage: Damage, bounds: Rect, capture: Callable[[], Awaitable[Image.Image]]) -> Damage:
        if not damage and self._picture:
            return damage
        try:
            picture = await capture()
        except DeskhandError:
            picture = None
        before, self._picture, self._bounds = self._picture, picture, bounds
        if before is None or picture is None or before.size != picture.size or picture.size != bounds[2:]:
            return damage
        when, areas = time.monotonic(), {}
        for top in range(0, bounds.height, _BAND):
            old, new = (each.crop((0, top, bounds.width, top + _BAND)) for each in (before, picture))
            if old.tobytes() != new.tobytes() and (box := ImageChops.difference(old, new).getbbox()):
                areas[Rect(bounds.x + box[0], bounds.y + top + box[1], box[2] - box[0], box[3] - box[1])] = when
        return areas

    def looks_as_before(self, box: Rect) -> bool:
        now, before = self._picture, self._marked
        if now is None or before is None or not now.size == before.size == self._bounds[2:]:
            return False
        corners = box.moved(-self._bounds.x, -self._bounds.y).corners
        return now is before or not ImageChops.difference(now.crop(corners), before.crop(corners)).getbbox()

    def mark(self) -> None:
        self._marked = self._picture


def _is_slide_pane(item: Item) -> bool:
    """In 26.8 it is a panel that can be selected. So is a group of shapes, but that is in a document."""
    if item.kind == Kind.DOCUMENT_FRAME:
        return True
    if item.role is not Role.GROUP or not item.has(codes.SELECTABLE):
        return False
    outer = item.parent
    while outer and outer.role is not Role.DOCUMENT:
        outer = outer.parent
    return outer is None


class LibreOffice(Toolkit):
    name = "LibreOffice"
    deselects = False
    library = rb"/libuno_sal\.so"
    environment = ("SAL_USE_VCLPLUGIN=gtk3",)
    how_to_enable = "with SAL_USE_VCLPLUGIN=gtk3"
    background = (InputKind.KEYS, InputKind.CLICK)
    lag = tree_lag = 0.5
    quiet_focus = (Role.CELL, Role.TEXT, Role.DOCUMENT, Role.TABLE)
    origin_moves = True  # when the pointer first reaches the window
    closed_items_visible = False
    has_sheets = named_cells_have_parts = blocks_in_dialogs = utf16 = True
    hides_choices = True
    acts_in_active_window = True  # Find and Replace opens and closes there
    habits = Habits(chains_dialogs=True)
    damage_filter = _PixelDiff
    announces_children = False  # not a list's rows (seen in 7.4)
    is_menu_open = staticmethod(gtk3.has_showing_item)

    def matches(self, name: str, version: str, app: str) -> bool:
        return app == "soffice"

    def fix_box(self, item: Item, parent: Item, box: Rect, plane: Plane, popups: Sequence[Rect]) -> Rect:
        """Its own widgets do not know of the GTK menu bar above them. One as large as its parent lies on it.

        The GTK widgets inside its own, as in the sidebar, do know where they are.
        """
        if box == parent.box:
            item.shift = 0, 0
        elif item.shift == (0, 0) and parent.box and box[2:] == parent.box[2:]:
            item.shift = parent.box.x - box.x, parent.box.y - box.y
        return box

    def fix_item(self, item: Item) -> None:
        """A slide in the pane, and a shape with no text, would be taken for a canvas that holds more than it says."""
        if item.role is Role.GROUP and not item.paths and item.parent:
            if item.parent.kind == Kind.PRESENTATION:
                item.role = Role.IMAGE
            elif item.has(codes.SELECTABLE) and _is_slide_pane(item.parent):
                item.role = Role.LISTITEM

    def has_prose(self, item: Item) -> bool:
        return item.role in (Role.TEXT, Role.HEADING) and (not item.name or item.kind != Kind.LABEL)

    def read_choice(self, combo: Item, batch: Batch) -> None:
        """In 26.8 a drop-down has no parts, and its name may be its purpose, as "Field Name 1" is."""
        if combo.paths:
            return super().read_choice(combo, batch)
        combo.name, combo.opaque = "", True
        return None

    def read_unnamed_cell(self, cell: Item, batch: Batch) -> None:
        batch.add(calls.text(cell.path), cell, "name")

    def is_opaque_drop_down(self, item: Item, name: str, value: str | None) -> bool:
        """A drop-down is a wide toggle button, which has neither name nor value."""
        return bool(item.role is Role.TOGGLEBUTTON and not name and item.box and item.box.width > 2 * item.box.height)

    async def activate(self, peer: Endpoint, title: str) -> None:
        await UnoDocument(pipe_to(peer), Names(title, "", None)).activate()

    async def document_api(self, element: Element) -> DocumentApi:
        return UnoDocument(pipe_to(element.peer), await names_of(element, with_table=False))

    async def sheet(self, element: Element, name: str | None, on_edit: Callable[[], None]) -> Sheet:
        return UnoSheet(pipe_to(element.peer), lambda: names_of(element, with_table=name is None), name, on_edit)

    async def selection_lead(self, field: Element, end: int, caret: int) -> int:
        """On a slide, a selection counts the paragraph's bullet, which the text and the caret leave out."""
        outer = await field.parent() if 0 <= caret < end else None
        while outer and await outer.kind() != Kind.PRESENTATION:
            outer = await outer.parent()
        return end - caret if outer else 0

    async def text_to_insert(self, field: Element, text: str) -> str:
        """In a document a carriage return ends a paragraph, where a line feed would only break the line."""
        return text if await field.kind() == Kind.TEXT else text.replace("\n", "\r")

    async def move_bar(self, bar: Element, notches: int, low: float, now: float, high: float) -> None:
        """Its own bars take any new value for 0, so they are moved by lines and pages."""
        if not (actions := await bar.actions()):
            return await super().move_bar(bar, notches, low, now, high)

        async def step(unit: str, times: int) -> float:
            index = actions.index(("increment" if notches > 0 else "decrement") + unit)
            before = await bar.get(VALUE, "CurrentValue")
            await bar.peer.many([Request(bar.path, ACTION, "DoAction", "i", (index,))] * times)
            return float(abs((await bar.get(VALUE, "CurrentValue") or 0) - (before or 0)))

        line, left = await step("Line", 1), abs(NOTCH_LINES * notches) - 1
        if line and left > _MAX_LINE_STEPS and (page := round(await step("Block", 1) / line)):
            pages, left = divmod(max(0, left - page), page)
            await step("Block", pages)
        await step("Line", left if line else 0)
        return None
