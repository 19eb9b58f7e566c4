"""Scrolling without the wheel."""

import contextlib

from deskhand.backends.atspi import scrollbars
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import COMPONENT
from deskhand.backends.protocols import Position, Undelivered
from deskhand.model import Node

_SCROLL_ANYWHERE = 6


class AtspiScrolling:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def reveal(self, node: Node) -> None:
        element = await self._bus.element(node)
        if not element.peer.toolkit.web:
            raise Undelivered("only scrolling can bring it into view")
        await element.act(COMPONENT, "ScrollTo", "u", _SCROLL_ANYWHERE)

    async def scroll(self, node: Node, dx: int, dy: int) -> None:
        await self._bus.peer(node).toolkit.scroll(await self._bus.element(node), dx, dy)

    async def position(self, node: Node) -> Position | None:
        fractions: dict[bool, float | None] = {}
        with contextlib.suppress(Undelivered):
            for horizontal, bar in (await scrollbars.find(await self._bus.element(node))).items():
                low, now, high = await scrollbars.travel(bar) or (0, 0, 0)
                fractions[horizontal] = (now - low) / (high - low) if high > low else None
        return Position(fractions.get(True), fractions.get(False)) if fractions else None
