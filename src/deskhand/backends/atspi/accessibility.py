"""The parts of accessibility, put together. It also serves `Trees`, which only joins the matcher and the reader."""

import contextlib
from collections.abc import Sequence

from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.codes import FOCUSED
from deskhand.backends.atspi.controls import AtspiControls
from deskhand.backends.atspi.documents import AtspiDocuments
from deskhand.backends.atspi.editors import AtspiEditors
from deskhand.backends.atspi.formats import AtspiFormats
from deskhand.backends.atspi.hit_test import AtspiHitTest
from deskhand.backends.atspi.hooks import UNKNOWN, Toolkit
from deskhand.backends.atspi.identifiers import AtspiIdentifiers
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.atspi.scrolling import AtspiScrolling
from deskhand.backends.atspi.sheets import AtspiSheets
from deskhand.backends.atspi.tables import AtspiTables
from deskhand.backends.atspi.texts import AtspiPages, AtspiTexts
from deskhand.backends.protocols import Accessibility, Reach, Undelivered
from deskhand.model import Node, Window


class AtspiAccessibility:
    def __init__(self, bus: Bus, matcher: Matcher, reader: Reader) -> None:
        self._bus = bus
        self._matcher = matcher
        self._reader = reader

    def parts(self) -> Accessibility:
        bus, tables = self._bus, AtspiTables(self._bus, self._reader)
        texts, controls, hit_test = AtspiTexts(bus), AtspiControls(bus), AtspiHitTest(bus, self._matcher)
        parts = Accessibility(self, texts, tables, controls, AtspiScrolling(bus), AtspiPages(bus), hit_test, texts)
        parts = parts._replace(editors=AtspiEditors(bus, self._reader))
        return parts._replace(
            identifiers=AtspiIdentifiers(bus),
            sheets=AtspiSheets(bus, self._reader.on_event),
            formats=AtspiFormats(bus),
            documents=AtspiDocuments(bus),
        )

    async def toolkit(self, window: Window) -> Toolkit:
        peer = self._matcher.known_peer(window)
        if peer and peer.guest and peer.guest.web:
            return peer.toolkit.around(peer.guest)
        return peer.toolkit if peer and peer.toolkit is not UNKNOWN else self._bus.detector.by_libraries(window.pid)

    async def read(self, window: Window, popups: Sequence[Window], reach: Reach) -> Node:
        match = await self._matcher.match(window)
        root = await self._reader.window(match, window, popups, reach)
        match.peer.toolkit.check_tree(root)
        return root

    async def is_focused(self, node: Node) -> bool:
        with contextlib.suppress(Undelivered):
            return bool(await (await self._bus.field(node)).flags() & FOCUSED)
        return False
