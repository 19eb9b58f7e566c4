"""An X11 selection. Its content lives in the program that set it, so the host keeps and serves what it writes."""

import asyncio
import contextlib
import itertools
import struct
from collections.abc import Callable, Mapping
from typing import Any

from PIL import Image
from xcffib import res, xfixes, xproto

from deskhand.backends.common import heir, transfer
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Selection, Version
from deskhand.backends.x11.connection import Connection, data, numbers, reply
from deskhand.model import DeskhandError

# Larger contents travel in pieces, by the INCR protocol of the ICCCM.
_PIECE = 200_000
_SELECTION_NOTIFY = 31
_OF_EVERY_OWNER = ("TARGETS", "MULTIPLE", "TIMESTAMP")
# These are no content: they are requests to the owner, or name its resources. Asking for DELETE deletes the text.
_NOT_CONTENT = frozenset(
    {*_OF_EVERY_OWNER, "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY", "PIXMAP", "BITMAP"}
    | {"GTK_TEXT_BUFFER_CONTENTS"}  # a pointer into the owner's memory
)
_STAMP = "_DESKHAND_TIME"
_OWNER_EVENTS = (
    xfixes.SelectionEventMask.SetSelectionOwner
    | xfixes.SelectionEventMask.SelectionWindowDestroy
    | xfixes.SelectionEventMask.SelectionClientClose
)
_SLOTS = 8


class X11Selection:
    reads_freely = True

    def __init__(self, environment: Mapping[str, str], selection: Selection, *, knows_programs: bool = True) -> None:
        """Under XWayland the compositor stands in for all Wayland apps, so nothing `knows_programs`."""
        # A connection of its own: a paste must be answered even while no command is reading events.
        x = self._x = Connection(environment)
        self._environment, self._selection, self._atom = environment, selection, x.atom(selection.name)
        self._window = x.raw.generate_id()
        events = [xproto.EventMask.PropertyChange]
        x.core.CreateWindow(
            0, self._window, x.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, xproto.CW.EventMask, events
        )
        self._formats: Formats = {}
        self._exclusive: Exclusive | None = None
        self._names: dict[int, str] = {}
        self._transfers: dict[tuple[int, int], tuple[Data, int]] = {}
        # By target, the property in which the owner has put it.
        self._answers: dict[int, int] = {}
        # An owner that was given up on may still answer, so each request names another property.
        self._slots = itertools.cycle(f"_DESKHAND_PASTE_{number}" for number in range(_SLOTS))
        self._arrived: set[int] = set()
        self._owned_since = 0
        self._lock = asyncio.Lock()
        self._resources = x.extension(res, 1, 2) if knows_programs else None
        if fixes := x.extension(xfixes, 2, 0):
            fixes.SelectSelectionInput(self._window, self._atom, _OWNER_EVENTS)
        self._version = Version(0, is_empty=not self._owner())
        x.listeners.append(self._on_event)

    @property
    def holding(self) -> bool:
        return bool(self._formats or self._exclusive) and not self._x.lost

    @property
    def lost(self) -> bool:
        return self._x.lost

    @property
    def knows_readers(self) -> bool:
        return self._resources is not None

    def _owner(self) -> int:
        return int(self._x.core.GetSelectionOwner(self._atom).reply().owner)

    def _pid(self, window: int) -> int:
        spec = res.ClientIdSpec.synthetic(window, res.ClientIdMask.LocalClientPID)
        found = reply(self._resources.QueryClientIds(1, [spec])) if self._resources else None
        return int(found.ids[0].value[0]) if found and len(found.ids) and len(found.ids[0].value) else 0

    async def version(self) -> Version:
        self._x.sync()
        return self._version

    def decode(self, formats: Formats) -> str | Image.Image | None:
        return transfer.decode(formats)

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        x = self._x
        # An owner must be able to say since when it is one, and a property's change tells the server's time.
        x.set_property(self._window, x.atom(_STAMP), xproto.Atom.STRING, b"")
        x.sync()
        self._formats, self._exclusive = formats, exclusive
        self._names |= {x.atom(name): name for name in (*formats, *(exclusive.formats if exclusive else ()))}
        x.core.SetSelectionOwner(self._window if formats or exclusive else 0, self._atom, self._owned_since)
        self._forget_if_lost()
        x.sync()

    def _forget_if_lost(self) -> None:
        if self._owner() != self._window:
            self._formats, self._exclusive = {}, None

    async def formats(self) -> list[str]:
        x = self._x
        x.sync()
        if self.holding:
            return list(self._formats)
        listed = found.content if (found := await self._fetch("TARGETS")) else b""
        atoms = struct.unpack_from(f"{len(listed) // 4}I", listed)
        for atom, cookie in [(atom, x.core.GetAtomName(atom)) for atom in set(atoms) - self._names.keys()]:
            if (named := reply(cookie)) and (name := named.name.buf()).isascii():
                self._names[atom] = name.decode()
        names = dict.fromkeys(self._names[atom] for atom in atoms if atom in self._names)
        return [name for name in names if name not in _NOT_CONTENT]

    async def read(self, name: str) -> Data | None:
        return self._formats.get(name) if self.holding else await self._fetch(name)

    async def _fetch(self, target: str) -> Data | None:
        async with self._lock:
            x, slot = self._x, next(self._slots)
            self._answers.clear()
            x.core.ConvertSelection(self._window, self._atom, x.atom(target), x.atom(slot), 0)
            await self._wait(lambda: x.atom(target) in self._answers)
            if not self._answers[x.atom(target)]:
                return None
            whole = self._take(slot)
            if whole.type != x.atom("INCR"):
                return whole if whole.type else None
            content = bytearray()
            while True:
                await self._wait(lambda: x.atom(slot) in self._arrived)
                piece = self._take(slot)
                content += piece.content
                transfer.check_size(content)
                if not piece.content:
                    return piece._replace(content=bytes(content))

    def _take(self, slot: str) -> Data:
        """Deleting the property asks for the next piece."""
        x = self._x
        head = x.core.GetProperty(False, self._window, x.atom(slot), xproto.Atom.Any, 0, 0)
        content = data(x.property(self._window, slot))
        self._arrived.discard(x.atom(slot))
        x.core.DeleteProperty(self._window, x.atom(slot))
        found = head.reply()
        return Data(content, found.type, found.format or 8)

    async def _wait(self, holds: Callable[[], bool]) -> None:
        if not await self._x.until("the clipboard's owner", holds, transfer.TIMEOUT_SECONDS):
            raise transfer.no_answer()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xfixes.SelectionNotifyEvent):
            if event.owner and event.subtype == xfixes.SelectionEvent.SetSelectionOwner:
                self._version = Version(self._version.number + 1, self._pid(event.owner))
            else:
                self._version = self._version._replace(is_empty=True)
        elif isinstance(event, xproto.SelectionRequestEvent):
            self._serve(event)
        elif isinstance(event, xproto.SelectionNotifyEvent):
            self._answers[event.target] = event.property
        elif isinstance(event, xproto.SelectionClearEvent):
            self._forget_if_lost()
        elif isinstance(event, xproto.PropertyNotifyEvent):
            if (event.window, event.atom) == (self._window, self._x.atom(_STAMP)):
                self._owned_since = event.time
            elif event.state == xproto.Property.NewValue:
                self._arrived |= {event.atom} if event.window == self._window else set()
            elif pending := self._transfers.pop((event.window, event.atom), None):
                whole, at = pending
                self._put(event.window, event.atom, whole._replace(content=whole.content[at : at + _PIECE]))
                if at < len(whole.content):
                    self._transfers[event.window, event.atom] = whole, at + _PIECE

    def _put(self, window: int, slot: int, piece: Data) -> None:
        items = len(piece.content) * 8 // piece.bits
        self._x.core.ChangeProperty(xproto.PropMode.Replace, window, slot, piece.type, piece.bits, items, piece.content)

    def _serve(self, request: Any) -> None:
        x, slot, formats = self._x, request.property or request.target, self._formats
        if self._exclusive and (not self.knows_readers or self._exclusive.is_for(self._pid(request.requestor))):
            formats = self._exclusive.formats
            if self._names.get(request.target) in formats:
                self._exclusive.on_read()
        if request.target == x.atom("MULTIPLE"):
            done = bool(request.property) and self._convert_each(formats, request.requestor, slot)
        else:
            done = self._convert(formats, request.requestor, request.target, slot)
        fields = request.time, request.requestor, request.selection, request.target, slot if done else 0
        x.send(request.requestor, struct.pack("=B3x5I", _SELECTION_NOTIFY, *fields))

    def _convert_each(self, formats: Formats, requestor: int, slot: int) -> bool:
        """A clipboard manager asks for pairs of a target and a property. A target that is refused is struck out."""
        x = self._x
        pairs = numbers(x.core.GetProperty(False, requestor, slot, xproto.Atom.Any, 0, _PIECE // 4))
        for at in range(0, len(pairs) - 1, 2):
            if not self._convert(formats, requestor, pairs[at], pairs[at + 1]):
                pairs[at] = 0
        x.set_property(requestor, slot, x.atom("ATOM_PAIR"), pairs)
        return bool(pairs)

    def _convert(self, formats: Formats, requestor: int, target: int, slot: int) -> bool:
        x, found = self._x, formats.get(self._names.get(target, ""))
        if target == x.atom("TARGETS"):
            x.set_property(requestor, slot, xproto.Atom.ATOM, [*map(x.atom, (*_OF_EVERY_OWNER, *formats))])
        elif target == x.atom("TIMESTAMP"):
            x.set_property(requestor, slot, xproto.Atom.INTEGER, [self._owned_since])
        elif found is None:
            return False
        elif len(found.content) <= _PIECE:
            self._put(requestor, slot, found._replace(type=found.type or target))
        else:
            x.listen(requestor, xproto.EventMask.PropertyChange)
            x.set_property(requestor, slot, x.atom("INCR"), [len(found.content)])
            self._transfers[requestor, slot] = found._replace(type=found.type or target), 0
        return True

    async def close(self) -> None:
        with contextlib.suppress(DeskhandError):
            if self.holding:
                await heir.hand_over(__name__, self._environment, self._selection, self._formats)
        await self._x.close()


async def _open(environment: Mapping[str, str], selection: Selection) -> X11Selection:
    return X11Selection(environment, selection)


if __name__ == "__main__":
    heir.serve(_open)
