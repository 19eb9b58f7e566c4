"""The editor that a table lays over a cell. It is nobody's child, and is known only by the events that it sends."""

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.protocols import Reach
from deskhand.model import Node
from deskhand.model.roles import FIELDS

_LATEST = 12


class AtspiEditors:
    def __init__(self, bus: Bus, reader: Reader) -> None:
        self._bus = bus
        self._reader = reader

    async def focused(self, cell: Node) -> Node | None:
        peer = self._bus.peer(cell)
        paths = self._reader.event_sources(peer)[:_LATEST]
        replies = await peer.many([call(path) for path in paths for call in (calls.role, calls.state)])
        for path, kind, state in zip(paths, replies[::2], replies[1::2], strict=True):
            if codes.role(kind) in FIELDS and codes.bits(state) & codes.FOCUSED:
                return next(iter(await self._reader.subtrees(peer, [path], Reach())), None)
        return None
