"""Adding ids to a tree, where the platform does not give them with it."""

import contextlib

from deskhand.backends.protocols import Undelivered
from deskhand.engine.call import Call
from deskhand.model import Node


async def with_identifiers(call: Call, whole: Node) -> Node:
    source, found = call.backend.accessibility.identifiers, dict[str, str]()
    with contextlib.suppress(Undelivered):
        found = await source.read(list(whole.walk())) if source else {}

    def identified(node: Node) -> Node:
        return node._replace(identifier=found.get(node.id, ""), children=tuple(map(identified, node.children)))

    return identified(whole) if found else whole
