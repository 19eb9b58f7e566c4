"""The editor that a table lays over a cell. It is nobody's child, and is known only by the events that it sends."""

import contextlib

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.bus import Bus, Peer
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.reader import Reader
from deskhand.backends.protocols import Reach, Undelivered
from deskhand.model import Node, Role, State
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
                return await self._read(peer, path)
        # An open drop-down has handed the focus to its list.
        for path, kind in zip(paths, replies[::2], strict=True):
            if codes.role(kind) is Role.COMBOBOX and await _has_open_list(peer, path):
                combo = await self._read(peer, path)
                return combo and combo._replace(states=combo.states | {State.EXPANDED})
        return None

    async def showing(self, editor: Node) -> Node | None:
        with contextlib.suppress(Undelivered):
            element = await self._bus.element(editor)
            if await element.flags() & codes.SHOWING:
                return await self._read(self._bus.peer(editor), element.path)
        return None

    async def _read(self, peer: Peer, path: str) -> Node | None:
        return next(iter(await self._reader.subtrees(peer, [path], Reach())), None)


async def _has_open_list(peer: Peer, combo: str) -> bool:
    options = await Element(peer, combo).first_child()
    return bool(options and await options.role() is Role.LIST and await peer.toolkit.is_menu_open(options))
