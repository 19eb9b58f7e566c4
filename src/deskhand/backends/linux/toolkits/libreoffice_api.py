"""From an element of LibreOffice's tree to the same sheet or table in its API."""

import weakref
from dataclasses import dataclass, field

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.protocols import Undelivered
from deskhand.backends.uno.document import Names
from deskhand.backends.uno.pipe import Pipe
from deskhand.model import Role
from deskhand.model.node import MAX_DEPTH

_MAX_KEPT = 200


@dataclass(slots=True)
class _App:
    pipe: Pipe
    # By element, the paths of its window, its document and its table.
    paths: dict[str, list[str]] = field(default_factory=dict)


_APPS: weakref.WeakKeyDictionary[Endpoint, _App] = weakref.WeakKeyDictionary()


def _app(peer: Endpoint) -> _App:
    if peer not in _APPS:
        _APPS[peer] = _App(Pipe(peer.pid))
    return _APPS[peer]


def pipe_to(peer: Endpoint) -> Pipe:
    return _app(peer).pipe


async def names_of(element: Element, *, with_table: bool) -> Names:
    """They are asked for each time, since saving renames a window."""
    kept = _app(element.peer).paths
    if element.path not in kept:
        if len(kept) >= _MAX_KEPT:
            kept.clear()
        kept[element.path] = await _paths_around(element)
    paths = kept[element.path][: None if with_table else 2]
    state, window, document, *table = await element.peer.many([calls.state(paths[-1]), *map(calls.name, paths)])
    if None in (window, document, *table):
        raise Undelivered("it has gone")
    return Names(window, document, table[0] if table else None, bool(codes.bits(state) & codes.DEFUNCT))


async def _paths_around(element: Element) -> list[str]:
    innermost: dict[Role, str] = {}
    for _ in range(MAX_DEPTH):
        innermost.setdefault(await element.role(), element.path)
        if not (parent := await element.parent()):
            break
        element = parent
    if Role.DOCUMENT not in innermost:
        raise Undelivered("it is in no document")
    return [element.path, *(innermost[role] for role in (Role.DOCUMENT, Role.TABLE) if role in innermost)]
