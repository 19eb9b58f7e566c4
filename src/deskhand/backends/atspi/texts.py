"""An element's text, and the address of the page that it is in."""

import bisect

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import DOCUMENT, EDITABLE_TEXT, EMBEDDED, TEXT, utf16_length
from deskhand.backends.atspi.dbus import Request, get
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.atspi.rich_text import RichText, without_padding
from deskhand.backends.protocols import TextState, Undelivered
from deskhand.model import Node, State


class AtspiTexts:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def text(self, node: Node) -> TextState | None:
        try:
            toolkit, field = self._bus.peer(node).toolkit, await self._bus.field(node)
        except Undelivered:
            return None
        if node.states & {State.PASSWORD, State.SEGMENTED, State.DRAWN} or not await field.offers(TEXT):
            return None
        path = field.path
        batch = [
            get(path, TEXT, "CharacterCount"),
            get(path, TEXT, "CaretOffset"),
            Request(path, TEXT, "GetNSelections"),
        ]
        in_page = toolkit.web and State.MULTILINE in node.states
        length, caret, selections, *attributes = await field.peer.many(batch + [calls.attributes(path)] * in_page)
        if (text := await _first(toolkit, field, length)) is None:
            return None
        is_rich = in_page and (attributes[0] or {}).get("tag") != "textarea"
        doubles = is_rich and toolkit.doubles_last_newline
        padding = await toolkit.padding(field.peer, path, text) if is_rich else []
        if text.endswith("\n"):
            text = await toolkit.field_text(field.peer, path, text)
        if rich := await self._rich(node, field, text):
            return TextState(rich.text, *await rich.selection(), doubles)
        ends = toolkit.fix_selection(text, await field.call(TEXT, "GetSelection", "i", 0) or []) if selections else []
        if ends and caret is not None and (lead := await toolkit.selection_lead(field, ends[1], caret)):
            ends = [max(0, end - lead) for end in ends]
        if not ends or ends[0] == ends[1]:
            ends = [caret, caret] if caret is not None and caret >= 0 else [_units(toolkit, text)] * 2
        ends = [min(len(text), _characters(toolkit, text, end)) for end in sorted(ends)]
        start, end = (end - bisect.bisect_left(padding, end) for end in ends)
        return TextState(without_padding(text, padding), start, end, doubles)

    async def _rich(self, node: Node, field: Element, text: str) -> RichText | None:
        peer = self._bus.peer(node)
        is_rich = peer.toolkit.web and EMBEDDED in text and State.EDITABLE in node.states
        return await RichText.read(peer, field.path, text) if is_rich else None

    async def is_backward(self, node: Node) -> bool:
        field = await self._bus.field(node)
        ends = await field.call(TEXT, "GetSelection", "i", 0)
        return bool(ends and ends[0] != ends[1] and await field.get(TEXT, "CaretOffset") == min(ends))

    async def length(self, node: Node) -> int | None:
        return await (await self._bus.element(node)).get(TEXT, "CharacterCount")  # type: ignore[no-any-return]

    async def document(self, node: Node) -> str | None:
        return None  # `AtspiDocuments` gives it in paragraphs or pages

    async def replace_text(self, node: Node, start: int, end: int, text: str) -> None:
        toolkit, field = self._bus.peer(node).toolkit, await self._bus.field(node)
        if not toolkit.edits or not await field.offers(EDITABLE_TEXT):
            raise Undelivered(f"{toolkit.name} takes no text through accessibility here")
        first, last, secret = start, end, State.PASSWORD in node.states
        if secret or end < 0 or toolkit.utf16:
            old = "" if secret else await _whole(toolkit, field) or ""
            first, last = _units(toolkit, old[:start]), _units(toolkit, old if end < 0 else old[:end])
        text = await toolkit.text_to_insert(field, text)
        if (start, end) == (0, -1):
            await field.act(EDITABLE_TEXT, "SetTextContents", "s", text)
        else:
            if last > first:
                await field.act(EDITABLE_TEXT, "DeleteText", "ii", first, last)
            insert = Request(field.path, EDITABLE_TEXT, "InsertText", "isi", (first, text, toolkit.insert_length(text)))
            if not await field.peer.act(insert) and last == first:
                raise Undelivered(f"{toolkit.name} refused the text")
        await field.peer.send(Request(field.path, TEXT, "SetCaretOffset", "i", (first + _units(toolkit, text),)))

    async def select_text(self, node: Node, start: int, end: int) -> None:
        toolkit, field = self._bus.peer(node).toolkit, await self._bus.field(node)
        if not await field.offers(TEXT) or (text := await _whole(toolkit, field)) is None:
            raise Undelivered("it holds no text")
        first, last = start, end
        if State.EDITABLE in node.states and (padding := set(await toolkit.padding(field.peer, field.path, text))):
            kept = [offset for offset in range(len(text)) if offset not in padding]
            kept.append(min(padding - set(range(kept[-1] if kept else 0)), default=len(text)))  # the end
            first, last = (kept[min(each, len(kept) - 1)] for each in (start, end))
        first, last = _units(toolkit, text[:first]), _units(toolkit, text[:last])
        if rich := await self._rich(node, field, text):
            path, first, last = rich.locate(start, end)
            field = Element(field.peer, path)
        if toolkit.caret_at_first and State.MULTILINE in node.states:
            first, last = last, first
        if first == last:
            call = Request(field.path, TEXT, "SetCaretOffset", "i", (first,))
        elif not toolkit.adds_selection or await field.call(TEXT, "GetNSelections"):
            call = Request(field.path, TEXT, "SetSelection", "iii", (0, first, last))
        else:
            call = Request(field.path, TEXT, "AddSelection", "ii", (first, last))
        await field.peer.send(call)


def _units(toolkit: Toolkit, text: str) -> int:
    """The length of a text in the units of the toolkit's offsets."""
    return utf16_length(text) if toolkit.utf16 else len(text)


def _characters(toolkit: Toolkit, text: str, offset: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore")) if toolkit.utf16 else offset


async def _whole(toolkit: Toolkit, field: Element) -> str | None:
    return await _first(toolkit, field, await field.get(TEXT, "CharacterCount"))


async def _first(toolkit: Toolkit, field: Element, length: int | None) -> str | None:
    text = await field.peer.one(calls.text(field.path, 0, length)) if length else None if length is None else ""
    return text and toolkit.clean_text(text)


class AtspiPages:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def address(self, node: Node) -> str | None:
        try:
            page = await (await self._bus.element(node)).page()
        except Undelivered:
            return ""
        if not page:
            return None
        # Web engines differ in the attribute's name, and any app may embed one.
        found = [await page.call(DOCUMENT, "GetAttributeValue", "s", name) for name in ("DocURL", "URI")]
        return next(filter(None, found), "")
