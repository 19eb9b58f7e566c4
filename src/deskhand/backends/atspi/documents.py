"""The paragraphs and pages of a document, out of view too."""

import contextlib

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.codes import ACCESSIBLE, TEXT, Kind
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.elements import Element
from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.documents import DocumentApi, Page, Pages, Paragraph
from deskhand.model import Node, Rect, Role, too_much
from deskhand.model.page_layout import lay_out

_MAX_PARAGRAPHS = 100_000
# Each character's place takes a call.
_MAX_LAID_OUT = 20_000
_PARAGRAPHS = (Role.TEXT, Role.HEADING)


class AtspiDocuments:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def paragraphs(self, document: Node) -> list[Paragraph] | None:
        peer, element = self._bus.peer(document), await self._bus.element(document)
        if peer.toolkit.web or await element.kind() != Kind.TEXT_DOCUMENT:
            return None
        with contextlib.suppress(Undelivered):
            return await (await self.api(document)).paragraphs()
        # Only those that show are listed, but each points to its neighbours. This is the last resort, since
        # one that was reached this way may say that it does not show once it is scrolled to.
        if not (start := await _in_body(element)):
            return None
        before, after = await _chain(peer, start, codes.FLOWS_FROM), await _chain(peer, start, codes.FLOWS_TO)
        paths = [*reversed(before[1:]), *after]
        texts = await peer.many([calls.text(path) for path in paths])
        return [Paragraph(text or "", peer.name + path) for path, text in zip(paths, texts, strict=True)]

    async def pages(self, document: Node, wanted: range) -> Pages | None:
        peer, element = self._bus.peer(document), await self._bus.element(document)
        if peer.toolkit.web:
            return None
        if await element.kind() == Kind.PRESENTATION:
            return await (await self.api(document)).slides(wanted)
        total, first = await peer.many([calls.count(element.path), calls.child(element.path, 0)])
        if not (path := calls.path_of(first)) or await peer.one(calls.role(path)) != Kind.PAGE:
            return None
        numbers = range(total)[wanted.start : wanted.stop]
        children = await peer.many([calls.child(element.path, index) for index in numbers])
        paths = {index: path for index, child in zip(numbers, children, strict=True) if (path := calls.path_of(child))}
        texts = await peer.many([calls.text(path) for path in paths.values()])
        pages = [
            Page(index + 1, text or "", peer.name + path, fields=fields)
            for (index, path), text, fields in zip(
                paths.items(), texts, await _fields(peer, [*paths.values()]), strict=True
            )
        ]
        return Pages("page", total, pages)

    async def laid_out(self, document: Node, found: Pages) -> Pages:
        peer, pages, left = self._bus.peer(document), list[Page](), _MAX_LAID_OUT
        for page in found.pages:
            left -= len(page.text)
            if not page.holder or (left < 0 and pages):
                pages.append(page._replace(is_joined=bool(page.holder)))
                continue
            path, offsets = page.holder.removeprefix(peer.name), range(len(page.text))
            boxes = await peer.many([Request(path, TEXT, "GetCharacterExtents", "iu", (at, 1)) for at in offsets])
            pages.append(page._replace(text=lay_out(page.text, [Rect(*each) if each else None for each in boxes])))
        return found._replace(pages=pages)

    async def activate(self, app: Node, title: str) -> None:
        peer = self._bus.peer(app)
        await peer.toolkit.activate(peer, title)

    async def api(self, document: Node) -> DocumentApi:
        return await self._bus.peer(document).toolkit.document_api(await self._bus.element(document))


async def _in_body(document: Element) -> str | None:
    """A paragraph of the body that shows. Those of a header, a footnote or a frame have chains of their own."""
    level = [document]
    while level:
        children = [child for each in level for child in await each.children()]
        roles = list(map(codes.role, await document.peer.many([calls.role(child.path) for child in children])))
        if found := next((child for child, role in zip(children, roles, strict=True) if role in _PARAGRAPHS), None):
            return found.path
        level = [child for child, role in zip(children, roles, strict=True) if role in (Role.TABLE, Role.CELL)][:1]
    return None


async def _chain(peer: Peer, start: str, relation: int) -> list[str]:
    paths: dict[str, None] = {}
    path: str | None = start
    while path and path not in paths:
        if len(paths) >= _MAX_PARAGRAPHS:
            raise too_much(f"the document has over {_MAX_PARAGRAPHS:,} paragraphs", "Use the app's own search.")
        paths[path] = None
        path = codes.related(await peer.one(Request(path, ACCESSIBLE, "GetRelationSet")), relation)
    return list(paths)


async def _fields(peer: Peer, pages: list[str]) -> list[int]:
    """How many text fields each page has. Links and pictures are its children too."""
    listed = [[path for _, path in each or ()] for each in await peer.many([calls.children(page) for page in pages])]
    kinds = iter(await peer.many([calls.role(path) for paths in listed for path in paths]))
    return [sum(codes.role(next(kinds)) is Role.TEXTFIELD for _ in paths) for paths in listed]
