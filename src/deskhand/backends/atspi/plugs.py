"""Trees that span processes. An app leaves a socket in its tree, and another process plugs a tree into it.

A web view's page is such a plug, and so is a panel's applet. A plug is read anew each time, as a tree of its own.
"""

from typing import NamedTuple

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Peer
from deskhand.backends.atspi.items import Plane
from deskhand.backends.atspi.walk import Walk
from deskhand.model import Rect, Role

_MAX_WRAPPERS = 3


class Plug(NamedTuple):
    # As the socket gives it, which may be a well-known name.
    bus_name: str
    path: str
    # The socket's whole rectangle, and the part of it that shows.
    box: Rect
    visible: Rect | None


async def find(walk: Walk) -> dict[str, list[Plug]]:
    """The plugs that a walk has passed, by the id of their socket's node. Adds the sockets that it left out.

    ATK's socket lists no children, though it gives its plug as child 0. Its states are the plug's, which may be none.
    """
    peer, found = walk.peer, dict[str, list[Plug]]()
    paths = [item.path for item in walk.sockets]
    replies = await peer.many(
        [call for path in paths for call in (calls.children(path), calls.child(path, 0), walk.plane.extents(path))]
    )
    for item, listed, first, extents in zip(walk.sockets, replies[::3], replies[1::3], replies[2::3], strict=True):
        foreign = [each for each in listed or [first] if calls.path_of(each) and each[0] not in ("", peer.name)]
        item.box = item.box or walk.plane.rect(extents)
        if foreign and item.box and item.parent:
            found[peer.name + item.path] = [Plug(name, path, item.box, item.visible) for name, path in foreign]
            if item not in item.parent.children:
                item.parent.children.append(item)
                item.flags = codes.ENABLED
            # Until the plug is read, and if it cannot be, there are only its pixels.
            item.role = item.role if item.children else Role.CANVAS
    return found


async def content(peer: Peer, plug: Plug, scale: float) -> tuple[str, Plane] | None:
    """A plug's page, or else its first element that says that it shows, and the plane that puts it on the socket."""
    system, path = peer.toolkit.coordinates, plug.path
    # The corner of its own window is the socket's. It may not know where on the screen that is.
    own = None if system else Plane(system).rect(await peer.one(Plane(system).extents(path)))
    x, y = own[:2] if own else (0, 0)
    plane = Plane(system, plug.box.x - x * scale, plug.box.y - y * scale, scale)
    for _ in range(_MAX_WRAPPERS):
        state, kind, child = await peer.many([calls.state(path), calls.role(path), calls.child(path, 0)])
        if kind == codes.Kind.WEB_DOCUMENT or codes.bits(state) & peer.toolkit.showing:
            return path, plane
        if not (below := calls.path_of(child)):
            break
        path = below
    return None
