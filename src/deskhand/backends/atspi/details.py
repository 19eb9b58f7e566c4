"""What elements say: their text, values and labels, read in one batch once the tree's shape is known."""

from typing import Any

from deskhand.backends.atspi import calls, clickable, code_editors, codes, page_fields, virtual_lists
from deskhand.backends.atspi.codes import ACCESSIBLE, TEXT, VALUE, Kind
from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.atspi.items import Item, is_icon_row
from deskhand.backends.atspi.rich_text import RichText, without_padding
from deskhand.backends.atspi.walk import Walk
from deskhand.model import Point, Rect, Role
from deskhand.model.hints import hint_from
from deskhand.model.render import LONGEST_VALUE
from deskhand.model.roles import COLLECTIONS, CONTROLS, FIELDS
from deskhand.model.text import shorten

_HOLDS_TEXT = frozenset({Role.TEXTFIELD, Role.INCREMENTOR, Role.TERMINAL})
_BUTTONS = frozenset({Role.BUTTON, Role.TOGGLEBUTTON})
# Two halves and the line between them.
_SPLIT_BUTTON = 3
_LONGEST_HINT = 40
_MEASURED = 100


class Details:
    def __init__(self, walk: Walk) -> None:
        self._walk = walk
        self._batch = walk.batch
        self._toolkit = walk.peer.toolkit

    async def fill(self, items: list[Item]) -> None:
        in_page = [item for item in items if item.in_page]
        if in_page:
            await self._toolkit.prepare_page(self._walk.peer, in_page)
        for item in items:
            self._toolkit.fix_item(item)
            if item.in_page:
                if item.role is Role.TEXTFIELD:
                    self._toolkit.read_field(item, self._batch)
                page_fields.recognize(item, self._batch)
            self._request_value(item)
            self._request_name(item)
        for item in in_page:
            clickable.request(item, self._batch, text_has_elements=self._toolkit.text_has_elements)
            if self._walk.reach.offscreen:
                virtual_lists.request(item, self._batch)
        await self._batch.send()
        clickable.mark(in_page)
        for item in in_page:
            page_fields.complete_switch(item)
        if self._walk.reach.offscreen:
            virtual_lists.mark(in_page)
        if combos := [item for item in in_page if item.role is Role.COMBOBOX and not item.has(codes.EDITABLE)]:
            await self._toolkit.fix_choices(self._walk.peer, combos)
        for item in in_page:
            if item.segmented:
                page_fields.join_segments(item)
            elif pane := code_editors.recognize(item):
                await code_editors.read_lines(self._walk.peer, self._walk.plane_of(item), item, pane)
            elif item.role in FIELDS and item.text is not None:
                if not item.cut:
                    item.text = await self._corrected(item, item.text)
                if item.count != 0:
                    await self._read_rich_text(item)

    async def _corrected(self, field: Item, text: str) -> str:
        peer, toolkit = self._walk.peer, self._toolkit
        padding = await toolkit.padding(peer, field.path, text)
        text = await toolkit.field_text(peer, field.path, text) if text.endswith("\n") else text
        return without_padding(text, padding)

    async def _read_rich_text(self, field: Item) -> None:
        peer = self._walk.peer
        if codes.EMBEDDED in (field.text or "") or field.cut:
            own = self._toolkit.clean_text(await peer.one(calls.text(field.path)) or "")
            text = (await RichText.read(peer, field.path, await self._corrected(field, own))).text
            field.text, field.cut = text[:LONGEST_VALUE], max(0, len(text) - LONGEST_VALUE)

    def _request_value(self, item: Item) -> None:
        batch, role, path = self._batch, item.role, item.path
        if item.kind == Kind.PASSWORD or item.segmented:
            return
        if role in _HOLDS_TEXT or (role is Role.COMBOBOX and item.has(codes.EDITABLE) and self._toolkit.web):
            batch.add(get(path, TEXT, "CharacterCount"), item, self._on_length)
        elif role in (Role.SLIDER, Role.PROGRESSBAR):
            batch.add(get(path, VALUE, "CurrentValue"), item, _on_number)
        elif role is Role.COMBOBOX:
            self._request_choice(item)
        elif self._toolkit.has_prose(item):
            batch.add(calls.text(path), item, "text")

    def _on_length(self, item: Item, length: int | None) -> None:
        item.cut = length or 0
        if not length:
            item.text = ""
            if length is None and item.role is Role.INCREMENTOR:
                self._batch.add(get(item.path, VALUE, "CurrentValue"), item, _on_number)
        elif length <= LONGEST_VALUE or not self._toolkit.finds_text_at_point or not (seen := item.visible):
            self._on_start(item, 0)
        elif self._toolkit.needs_point_on_text:
            self._search_start(item, seen, 0, length - LONGEST_VALUE)
        else:
            # Of a long text, the part that shows.
            corner = self._walk.plane_of(item).at(item.path, Point(seen.x + 4, seen.y + 4))
            self._batch.add(corner._replace(interface=TEXT, member="GetOffsetAtPoint"), item, self._on_start)

    def _search_start(self, item: Item, seen: Rect, low: int, high: int) -> None:
        """Bisect for the first character that is not scrolled away. A line break alone may have no rectangle."""
        if low >= high:
            return self._on_start(item, low)
        middle, plane = (low + high) // 2, self._walk.plane_of(item)

        def on_extents(item: Item, extents: Any) -> None:
            box = plane.rect(extents)
            is_before = box and (box.bottom <= seen.y if item.has(codes.MULTILINE) else box.right <= seen.x)
            self._search_start(item, seen, *((middle + 1, high) if is_before else (low, middle)))

        span = max(0, middle - _MEASURED), middle + 1, plane.system
        return self._batch.add(Request(item.path, TEXT, "GetRangeExtents", "iiu", span), item, on_extents)

    def _on_start(self, item: Item, start: int | None) -> None:
        start = max(0, min(start or 0, item.cut - LONGEST_VALUE))
        end = min(item.cut, start + LONGEST_VALUE)  # not every toolkit takes -1 for the end
        item.cut -= end - start
        self._batch.add(calls.text(item.path, start, end), item, "text")

    def _request_choice(self, item: Item) -> None:
        if field := next((child for child in item.children if child.role is Role.TEXTFIELD), None):
            item.flags = (item.flags or 0) | codes.EDITABLE | (field.flags or 0) & codes.FOCUSED
        self._toolkit.read_choice(item, self._batch)

    def _request_name(self, item: Item) -> None:
        role = item.role
        if not item.name:
            self._toolkit.read_name(item, self._batch)
        if not item.in_page and (role in FIELDS or (not item.name and (role in COLLECTIONS or role is Role.CHECKBOX))):
            self._batch.add(calls.relations(item.path), item, _on_label)
        # An icon's tooltip is its description.
        if not item.name and item.description is None and (role in CONTROLS or role in FIELDS or is_icon_row(item)):
            self._batch.add(get(item.path, ACCESSIBLE, "Description"), item, "description")
        if item.name == "Menu" and role in _BUTTONS and not item.in_page:
            self._batch.add(get(item.path, ACCESSIBLE, "Description"), item, self._on_tooltip)
        elif not item.name and role is Role.TEXTFIELD:
            self._batch.add(calls.attributes(item.path), item, _on_placeholder)
        elif not item.name and not item.in_page and role in _BUTTONS and item.parent:
            self._batch.add(calls.identifier(item.path), item, self._on_identifier)

    def _on_identifier(self, button: Item, identifier: str | None) -> None:
        """Failing that, the tooltip of a split button is on the box round its halves."""
        button.hint, box = hint_from(identifier or ""), button.parent
        unnamed = not button.description and all(child.role is Role.IMAGE for child in button.children)
        if unnamed and not button.hint and box and box.role is Role.GROUP and len(box.children) <= _SPLIT_BUTTON:
            self._batch.add(get(box.path, ACCESSIBLE, "Description"), button, self._on_tooltip)

    def _on_tooltip(self, button: Item, text: str | None) -> None:
        """Of "Crop Tool: Remove edge areas", the title."""
        button.hint = shorten(self._toolkit.clean_description(text or "").partition(": ")[0], _LONGEST_HINT)


def _on_placeholder(item: Item, attributes: Any) -> None:
    item.description = (attributes or {}).get("placeholder-text") or item.description


def _on_number(item: Item, value: float | None) -> None:
    item.text = None if value is None else f"{value:.6g}" if abs(value) < 1e6 else str(round(value))


def _on_label(item: Item, relations: Any) -> None:
    item.label = codes.related(relations, codes.LABELLED_BY)
