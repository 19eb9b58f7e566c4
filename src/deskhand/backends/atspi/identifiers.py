"""The ids that an app's authors gave its elements. That is a call for each, so they are read only on demand."""

from collections.abc import Sequence

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import Bus
from deskhand.model import Node


class AtspiIdentifiers:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def read(self, nodes: Sequence[Node]) -> dict[str, str]:
        # Runs of text and a table's cells are named by their place, and have no element to ask.
        nodes = [node for node in nodes if "/" in node.id and "~" not in node.id and "#" not in node.id]
        found = {}
        for name in {node.id.partition("/")[0] for node in nodes}:
            own = [node for node in nodes if node.id.startswith(f"{name}/")]
            peer = self._bus.peer(own[0])
            ask = calls.attributes if peer.toolkit.web else calls.identifier
            replies = await peer.many([ask(node.id.removeprefix(name)) for node in own])
            for node, reply in zip(own, replies, strict=True):
                if identifier := reply.get("id") if isinstance(reply, dict) else reply:
                    found[node.id] = identifier
        return found
