"""The text of a page's rich editor, as one string.

Such a field holds only a U+FFFC for each paragraph, link or picture in it, and each of those has a text of its own, in
which offsets count from 0 again. Here they are put together, with a newline between blocks, and offsets are translated.
"""

import itertools
from dataclasses import dataclass, field

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.codes import EMBEDDED, TEXT, Kind, utf16_length
from deskhand.backends.atspi.dbus import Request, get
from deskhand.model.node import MAX_DEPTH

_RUNS = ("br", "", "::marker", "::before", "::after")


@dataclass(slots=True, eq=False)
class _Part:
    path: str
    text: str
    is_block: bool = False
    # By the offset of its U+FFFC.
    children: dict[int, "_Part"] = field(default_factory=dict)
    # For each offset in `text`, and for its end, the offset in the whole.
    places: list[int] = field(default_factory=list)


class RichText:
    def __init__(self, peer: Peer, root: _Part) -> None:
        self._peer = peer
        self._root = root
        self._characters: list[str] = []
        self._needs_break = False
        self._lay_out(root)
        self.text = "".join(self._characters)

    @classmethod
    async def read(cls, peer: Peer, path: str, text: str) -> "RichText":
        root = _Part(path, text)
        level = [root]
        for _ in range(MAX_DEPTH):
            if not (level := [part for part in level if EMBEDDED in part.text]):
                break
            level = await _read_children(peer, level)
        return cls(peer, root)

    def _lay_out(self, part: _Part) -> None:
        characters = self._characters
        # The last line break of a block only keeps it from collapsing, as in <p><br></p>.
        idle = len(part.text) - 1 if part.is_block and part.text.endswith("\n") else None
        if part.is_block:
            self._break(self._needs_break or characters[-1:] not in ([], ["\n"]))
        for offset, character in enumerate(part.text):
            if child := part.children.get(offset):
                self._lay_out(child)
                part.places.append(child.places[0])
                continue
            self._break(self._needs_break)
            part.places.append(len(characters))
            if offset != idle and character != EMBEDDED:
                characters.append(character)
        part.places.append(len(characters))
        self._needs_break |= part.is_block and bool(part.text)

    def _break(self, wanted: bool) -> None:
        self._characters += "\n" * wanted
        self._needs_break = False

    async def selection(self) -> tuple[int, int]:
        """Both are the caret if nothing is selected, and the end if there is no caret."""
        if ends := await self._selected(self._root):
            return ends
        part, found = self._root, len(self.text)
        while (caret := await self._peer.one(get(part.path, TEXT, "CaretOffset"))) is not None and caret >= 0:
            offset = self._index(part, caret)
            found = part.places[offset]
            if offset not in part.children:
                break
            part = part.children[offset]
        return found, found

    async def _selected(self, part: _Part) -> tuple[int, int] | None:
        """A part counts the U+FFFC of a child as selected if any of the child is."""
        if not await self._peer.one(Request(part.path, TEXT, "GetNSelections")):
            return None
        ends = await self._peer.one(Request(part.path, TEXT, "GetSelection", "i", (0,))) or [0, 0]
        first, last = sorted(self._index(part, end) for end in self._peer.toolkit.fix_selection(part.text, ends))
        start, end = part.places[first], part.places[last]
        if (child := part.children.get(first)) and (inner := await self._selected(child)):
            start, end = inner[0], inner[1] if last <= first + 1 else end
        if last > first + 1 and (child := part.children.get(last - 1)) and (inner := await self._selected(child)):
            end = inner[1]
        return (start, end) if start < end else None

    def _index(self, part: _Part, offset: int) -> int:
        if self._peer.toolkit.utf16:
            offset = len(part.text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))
        return max(0, min(offset, len(part.text)))

    def locate(self, start: int, end: int) -> tuple[str, int, int]:
        """The innermost element that holds a range, and its ends there. One across children takes them whole."""
        part = self._root
        while inner := next((c for c in part.children.values() if c.places[0] <= start <= end <= c.places[-1]), None):
            if not inner.text:
                break
            part = inner
        first = max((index for index, place in enumerate(part.places) if place <= start), default=0)
        last = next((index for index, place in enumerate(part.places) if place >= end), len(part.text))
        length = utf16_length if self._peer.toolkit.utf16 else len
        return part.path, length(part.text[: min(first, last)]), length(part.text[:last])


def without_padding(text: str, padding: list[int]) -> str:
    return "".join(text[after + 1 : before] for after, before in itertools.pairwise([-1, *padding, len(text)]))


async def _read_children(peer: Peer, parents: list[_Part]) -> list[_Part]:
    listed = await peer.many([calls.children(parent.path) for parent in parents])
    found = [(parent, path) for parent, children in zip(parents, listed, strict=True) for _, path in children or ()]
    asked = (calls.role, calls.attributes, calls.text)
    replies = await peer.many([call(path) for _, path in found for call in asked])
    marks = {parent: (at for at, each in enumerate(parent.text) if each == EMBEDDED) for parent in parents}
    parts = []
    for (parent, path), kind, attributes, text in zip(found, replies[::3], replies[1::3], replies[2::3], strict=True):
        attributes = attributes or {}
        # A run of text may be listed as a child too, though its characters are in the parent's text.
        is_run = peer.toolkit.text_has_elements and kind == Kind.STATIC and attributes.get("tag", "br") in _RUNS
        if not is_run and (offset := next(marks[parent], None)) is not None:
            is_block = not attributes.get("display", "inline").startswith(("inline", "contents", "ruby"))
            parts.append(_Part(path, peer.toolkit.clean_text(text or ""), is_block))
            parent.children[offset] = parts[-1]
    return parts
