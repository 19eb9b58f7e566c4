"""What Chromium 156 and Firefox ESR 153 have in common. The trait `web` turns on the general handling of pages."""

from collections.abc import Sequence
from typing import Any

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.dbus import get
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.items import Batch, Item
from deskhand.model import Node, Role, State
from deskhand.model.hints import without_glyphs
from deskhand.model.roles import CONTROLS, FIELDS
from deskhand.model.text import fold

# A page hides the real checkbox under a picture of one, or behind its label. Neither is taller than this,
# and a picture is no wider.
_STAND_IN_HEIGHT, _STAND_IN_WIDTH = 48, 120
_FIELD_HEIGHT = 64
_NO_PROSE = FIELDS | {Role.IMAGE, Role.SEPARATOR, Role.SCROLLBAR, Role.TABLE, Role.ROW, Role.LIST, Role.CHECKBOX}


def _stands_in(hit: Node, path: Sequence[Node]) -> bool:
    if not hit.bounds or hit.bounds.height > _STAND_IN_HEIGHT:
        return False
    words, name = fold(" ".join(hit.words())), fold(path[-1].name)
    return hit.bounds.width <= _STAND_IN_WIDTH or words in name or name in words


def _is_in_same_box(hit: Node, path: Sequence[Node]) -> bool:
    """A field that a page draws is one line of parts, in which its placeholder or its choice may lie over the input."""
    field = path[-1]
    if hit.role not in (Role.TEXT, Role.GROUP) or (field.value and State.EDITABLE not in field.states):
        return False  # it shows its choice itself
    lines = (each for each in path[:-1] if each.bounds and each.bounds.height <= _FIELD_HEIGHT)
    return any(line.path_to(hit.id) and sum(each.role in FIELDS for each in line.walk()) == 1 for line in lines)


class Browser(Toolkit):
    deselects = False
    lag, tree_lag = 0.6, 3
    web = bulk = queues_keys = needs_point_on_text = True
    edits = False  # Chromium has no EditableText. Firefox reports success and does nothing
    quiet_focus = tuple(Role)

    def read_choice(self, combo: Item, batch: Batch) -> None:
        def on_list(combo: Item, reply: Any) -> None:
            if path := calls.path_of(reply):
                batch.read_selected(combo, path)

        def on_text(combo: Item, text: str | None) -> None:
            combo.text = combo.text or (text or "").replace(codes.EMBEDDED, "").strip() or None

        batch.add(calls.child(combo.path, 0), combo, on_list)
        # A box that the page draws may show its choice as its own text.
        if combo.in_page and not (self.text_has_elements and combo.children):
            batch.add(calls.text(combo.path), combo, on_text)

    async def field_text(self, peer: Endpoint, path: str, text: str) -> str:
        """An empty last line is mostly followed by a further line break, which only gives the caret a place.

        After a paste it may be missing. The caret is never behind it.
        """
        caret = await peer.one(get(path, codes.TEXT, "CaretOffset")) or 0
        return text if caret >= (codes.utf16_length(text) if self.utf16 else len(text)) else text[:-1]

    def hit_test_root(self, path: Sequence[Node]) -> Node | None:
        """Only a page's hit test is true. What a canvas holds is a description, and lies nowhere."""
        in_canvas = any(node.role is Role.CANVAS for node in path[:-1])
        return None if in_canvas else next((node for node in path[:-1] if node.role is Role.DOCUMENT), None)

    def is_cover(self, hit: Node, path: Sequence[Node]) -> bool:
        role = path[-1].role
        if role in (Role.CHECKBOX, Role.RADIOBUTTON) and _stands_in(hit, path):
            return False
        if role is Role.TOGGLEBUTTON and path[-2].bounds == path[-1].bounds and _stands_in(hit, path):
            return False  # a switch that is drawn by what holds it
        if State.DRAWN in path[-1].states:
            return False  # its lines are no part of the tree that was read
        if role is Role.COMBOBOX and _is_in_same_box(hit, path):
            return False
        # A layer may have no element of its own, and then the hit is on an ancestor.
        return role in CONTROLS or role in FIELDS or super().is_cover(hit, path)

    async def menu_for(self, element: Element, kind: int, name: str | None) -> Element | None:
        if codes.role(kind) is Role.COMBOBOX:
            first = await element.first_child()
            return first if first and await first.role() is Role.MENU else None
        return element if codes.role(kind) is Role.MENU and not await element.page() else None


class ProseBrowser(Browser):
    """One whose runs of text have no elements. They lie in their parent's text, where U+FFFC stands for each child."""

    def has_prose(self, item: Item) -> bool:
        return item.in_page and item.role not in _NO_PROSE and not (item.name and item.role in CONTROLS)

    def place_text(self, item: Item, node_id: str, children: list[Node]) -> tuple[str, list[Node]]:
        built = {child.path: node for child, node in zip(item.children, children, strict=True)}
        paths, states = item.paths or [], frozenset({State.OFFSCREEN} if item.offscreen else ())
        mixed = []
        for index, run in enumerate((item.text or "").split("\ufffc")):
            if (run := without_glyphs(run)).strip():
                mixed.append(Node(f"{node_id}~{index}", Role.TEXT, run, None, states, item.visible, context=run))
            if index < len(paths) and paths[index] in built:
                mixed.append(built.pop(paths[index]))
        return item.name or "", mixed + list(built.values())
