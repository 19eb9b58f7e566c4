"""Which web page an element is in."""

from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import DOCUMENT
from deskhand.backends.protocols import Undelivered
from deskhand.model import Node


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
