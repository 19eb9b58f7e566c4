"""The `DocumentApi` protocol. Each operation finds its window and document afresh."""

from collections.abc import Callable
from typing import TypeVar

from deskhand.backends.protocols import Undelivered
from deskhand.backends.protocols.documents import Pages, Paragraph, Words
from deskhand.backends.uno import comments
from deskhand.backends.uno.bridge import Bridge
from deskhand.backends.uno.document import Document, Names
from deskhand.backends.uno.impress import Slides
from deskhand.backends.uno.pipe import Pipe
from deskhand.backends.uno.prose import Prose
from deskhand.backends.uno.wire import UnoError

Answer = TypeVar("Answer")


class UnoDocument:
    def __init__(self, pipe: Pipe, names: Names) -> None:
        self._pipe, self._names = pipe, names

    async def _use(self, operation: Callable[[Document], Answer]) -> Answer:
        def run(bridge: Bridge) -> Answer:
            try:
                return operation(Document(bridge, self._names))
            except UnoError as error:
                raise Undelivered(f"LibreOffice refused: {error}") from None

        return await self._pipe.use(run)

    async def activate(self) -> None:
        await self._use(
            lambda document: document.bridge.call(document.bridge.call(document.view, "getFrame"), "activate")
        )

    async def paragraphs(self) -> list[Paragraph]:
        return await self._use(lambda document: Prose(document).paragraphs())

    async def select(self, words: Words) -> None:
        await self._use(lambda document: Prose(document).select(*words))

    async def is_selected(self, words: Words) -> bool:
        return await self._use(lambda document: Prose(document).is_selected(*words))

    async def is_in_comment(self) -> bool:
        return await self._use(comments.is_open)

    async def add_to_comment(self, text: str) -> None:
        await self._use(lambda document: comments.add(document, text))

    async def tracks_changes(self) -> bool:
        return await self._use(lambda document: bool(document.properties(document.model, "RecordChanges")[0]))

    async def slides(self, wanted: range) -> Pages:
        return await self._use(lambda document: Slides(document).read(wanted))

    async def show_slide(self, number: int) -> None:
        await self._use(lambda document: Slides(document).show(number))
