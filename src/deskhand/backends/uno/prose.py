"""The text of a Writer document: its paragraphs and cells, then its notes, frames, headers and footers."""

import bisect
import itertools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.documents import Paragraph
from deskhand.backends.uno.document import Document
from deskhand.backends.uno.wire import Reference

_BATCH = 128
_MAX_STEPS = 30_000  # a cursor takes their number as a short
# A field is one step, however long it shows. An anchor of a picture or a comment is a step too, and shows nothing.
_SPARE_STEPS = 200
_COLUMNS = string.ascii_uppercase + string.ascii_lowercase
_MARKS = {"Delete": ("[-", "-]"), "Insert": ("{+", "+}")}
_BESIDE_THE_BODY = (("getFootnotes", "footnote"), ("getEndnotes", "endnote"), ("getTextFrames", "frame"))


class _Part(NamedTuple):
    range: Reference
    row: str = ""
    # None for a paragraph, which may have a list's number.
    label: str | None = None
    covered: int = 0


class Prose:
    def __init__(self, document: Document) -> None:
        self._document, self._bridge = document, document.bridge
        self._call, self._many = document.bridge.call, document.bridge.many

    def paragraphs(self) -> list[Paragraph]:
        parts = list(self._parts())
        texts = self._many([(part.range, "getString") for part in parts])
        in_body = [part.range for part in parts if part.label is None]
        numbers = iter(self._many([(each, "getPropertyValue", "ListLabelString") for each in in_body]))
        labels = [(next(numbers) or "") if part.label is None else part.label for part in parts]
        changes = self._call(self._call(self._document.model, "getRedlines"), "createEnumeration")
        marked = list(self._marked(parts)) if self._call(changes, "hasMoreElements") else [""] * len(parts)
        return [
            Paragraph(text, None, part.row, label, part.covered, with_marks)
            for part, text, label, with_marks in zip(parts, texts, labels, marked, strict=True)
        ]

    def _marked(self, parts: list[_Part]) -> Iterator[str]:
        """Each text with its tracked changes marked. One that spans paragraphs is marked at its two ends."""
        for part in parts:
            paragraphs = [part.range] if part.label is None else self._listed(part.range, 2)
            are_tables = self._bridge.offer([(each, "text.XTextTable") for each in paragraphs])
            yield "" if any(are_tables) else "\n".join("".join(self._portions(each)) for each in paragraphs)

    def _portions(self, paragraph: Reference) -> Iterator[str]:
        portions = self._listed(paragraph, 4)
        kinds = self._many([(each, "getPropertyValue", "TextPortionType") for each in portions])
        for each, kind, text in zip(portions, kinds, self._many([(p, "getString") for p in portions]), strict=True):
            if kind == "Redline":
                change, is_start = self._document.properties(each, "RedlineType", "IsStart")
                text = _MARKS.get(change, ("", ""))[not is_start]
            yield text

    def _listed(self, holder: Reference, batch: int) -> list[Reference]:
        listing, found = self._call(holder, "createEnumeration"), list[Reference]()
        while len(found) % batch == 0 and self._call(listing, "hasMoreElements"):
            found += self._bridge.until_error([(listing, "nextElement")] * batch)
        return found

    def _parts(self) -> Iterator[_Part]:
        model = self._document.model
        blocks = self._listed(self._call(model, "getBody"), _BATCH)
        for block, is_table in zip(blocks, self._bridge.offer([(b, "text.XTextTable") for b in blocks]), strict=True):
            yield from self._cells(block) if is_table else [_Part(block)]
        for method, noun in _BESIDE_THE_BODY:
            listed = self._call(model, method)
            found = self._many([(listed, "getByIndex", index) for index in range(self._call(listed, "getCount"))])
            yield from (_Part(each, label=f"{noun} {number}:") for number, each in enumerate(found, 1))
        yield from self._margins()

    def _margins(self) -> Iterator[_Part]:
        """The headers and footers that have text. First pages and left pages may have their own."""
        listed = self._call(self._call(self._document.model, "getStyleFamilies"), "getByName", "PageStyles")
        styles = self._many([(listed, "getByName", name) for name in self._call(listed, "getElementNames")])
        for style in itertools.compress(styles, self._many([(each, "isInUse") for each in styles])):
            for side in ("Header", "Footer"):
                is_on, *are_shared = self._document.properties(style, f"{side}IsOn", "FirstIsShared", f"{side}IsShared")
                own = itertools.compress(("", "First", "Left"), (True, *(not each for each in are_shared)))
                for text in self._document.properties(style, *(f"{side}Text{each}" for each in own)) if is_on else ():
                    if text and self._call(text, "getString").strip():
                        yield _Part(text, label=f"{side.lower()}:")

    def _cells(self, table: Reference) -> Iterator[_Part]:
        names = self._call(table, "getCellNames")
        last: dict[str, int] = {}
        for name, cell in zip(names, self._many([(table, "getCellByName", name) for name in names]), strict=True):
            # The names skip a cell that is covered from above.
            row, column = re.sub("[A-Za-z]", "", name).partition(".")[0], _COLUMNS.find(name[0])
            yield _Part(cell, f"{table.id} {row}", "", max(0, column - last.get(row, -1) - 1))
            last[row] = max(column, last.get(row, -1))

    def select(self, index: int, before: str, wanted: str) -> None:
        self._call(self._document.view, "select", self._range(index, before, wanted))

    def is_selected(self, index: int, before: str, wanted: str) -> bool:
        cursor, selection = self._range(index, before, wanted), self._call(self._document.view, "getSelection")
        if not self._bridge.offer([(selection, "container.XIndexAccess")])[0] or self._call(selection, "getCount") != 1:
            return False
        now, text = self._call(selection, "getByIndex", 0), self._call(cursor, "getText")
        self._bridge.offer([(each, "text.XTextRange") for each in (now, cursor)])
        return self._many([(text, f"compareRegion{end}", cursor, now) for end in ("Starts", "Ends")]) == [0, 0]

    def _range(self, index: int, before: str, wanted: str) -> Reference:
        part = next((each.range for at, each in enumerate(self._parts()) if at == index), None)
        if not part:
            raise Undelivered("the text has changed")
        start = self._over(self._call(part, "getStart"), before)
        return self._over(self._call(start, "getEnd"), wanted)

    def _over(self, start: Reference, wanted: str) -> Reference:
        """A cursor from a place over the text that follows it. A step is mostly a character, but not always."""
        text = self._call(start, "getText")

        def after(steps: int) -> Reference:
            cursor = self._call(text, "createTextCursorByRange", start)
            self._many([(cursor, "goRight", min(steps - at, _MAX_STEPS), True) for at in range(0, steps, _MAX_STEPS)])
            return Reference(*cursor)

        def length(steps: int) -> int:
            return len(self._call(after(steps), "getString"))

        if self._call(cursor := after(len(wanted)), "getString") != wanted:
            steps = bisect.bisect_left(range(len(wanted) + _SPARE_STEPS), len(wanted), key=length)
            if self._call(cursor := after(steps), "getString") != wanted:
                raise Undelivered("the words begin or end inside a field, or run into a table")
        return cursor
