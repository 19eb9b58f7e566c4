"""Scrolling without the wheel."""

import contextlib

from deskhand.backends.atspi import scrollbars
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import COMPONENT, TEXT, utf16_length
from deskhand.backends.atspi.elements import Element
from deskhand.backends.protocols import Position, Undelivered
from deskhand.model import Node, Role
from deskhand.waiting import retry

_SCROLL_ANYWHERE = 6


class AtspiScrolling:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def reveal(self, node: Node) -> None:
        element = await self._bus.element(node)
        if node.place:  # a paragraph or a page that the tree leaves out
            return await element.act(TEXT, "ScrollSubstringTo", "iiu", 0, 1, _SCROLL_ANYWHERE)
        if not element.peer.toolkit.web:
            raise Undelivered("only scrolling can bring it into view")
        return await element.act(COMPONENT, "ScrollTo", "u", _SCROLL_ANYWHERE)

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        await self._bus.peer(node).toolkit.scroll(await self._bus.element(node), dx, dy)

    async def position(self, node: Node) -> Position | None:
        fractions: dict[bool, float | None] = {}
        with contextlib.suppress(Undelivered):
            if node.role is Role.TEXTFIELD and self._bus.peer(node).toolkit.web:
                return await _text_position(await self._bus.element(node))
            for horizontal, bar in (await scrollbars.find(await self._bus.element(node))).items():
                low, now, high = await scrollbars.travel(bar) or (0, 0, 0)
                fractions[horizontal] = (now - low) / (high - low) if high > low else None
        return Position(fractions.get(True), fractions.get(False)) if fractions else None


async def _text_position(field: Element) -> Position | None:
    """A page's text area has no scroll bar in the tree, so go by where its first and last characters are."""
    text = (await field.call(TEXT, "GetText", "ii", 0, -1) or "").rstrip()
    if not text or not (box := await field.box()):
        return None
    ends = 0, (utf16_length if field.peer.toolkit.utf16 else len)(text) - 1
    # A browser may start to work these out at the first request.
    async for _ in retry("the places of the text's characters", 0, at_least=field.peer.toolkit.lag):
        first, last = [await field.call(TEXT, "GetCharacterExtents", "iu", offset, 0) for offset in ends]
        if first and last and first[3] > 0 and last[3] > 0:
            above, below = max(0, box.y - first[1]), max(0, last[1] + last[3] - box.bottom)
            return Position(None, above / (above + below) if above + below else None)
    return None
