"""The CLIPBOARD selection. On X11 it lives in the program that set it, so the host keeps and serves it."""

import asyncio
import struct
from collections.abc import Mapping
from typing import Any

from PIL import Image
from xcffib import xproto

from deskhand.backends.common import transfer
from deskhand.backends.x11.connection import Connection, data, numbers, reply

_TEXTS = ("UTF8_STRING", "text/plain;charset=utf-8")
# Larger contents travel in pieces, by the INCR protocol of the ICCCM.
_PIECE = 200_000
_SELECTION_NOTIFY = 31
_OF_EVERY_OWNER = ("TARGETS", "MULTIPLE", "TIMESTAMP")
_STAMP = "_DESKHAND_TIME"


class X11Clipboard:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # A connection of its own: a paste must be answered even while no command is reading events.
        x = self._x = Connection(environment)
        self._window = x.raw.generate_id()
        events = [xproto.EventMask.PropertyChange]
        x.core.CreateWindow(
            0, self._window, x.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, xproto.CW.EventMask, events
        )
        self._offers: dict[int, bytes] = {}
        self._transfers: dict[tuple[int, int], tuple[int, memoryview]] = {}
        # By target, the property in which the owner has put it.
        self._answers: dict[int, int] = {}
        self._owned_since = 0
        self._arrived = False
        self._lock = asyncio.Lock()
        x.listeners.append(self._on_event)

    @property
    def holding(self) -> bool:
        return bool(self._offers)

    async def set(self, content: str | Image.Image) -> None:
        x = self._x
        if isinstance(content, str):
            offers = dict.fromkeys(_TEXTS, content.encode()) | {"STRING": content.encode("latin-1", "replace")}
        else:
            offers = transfer.offers(content)
        # An owner must be able to say since when it is one, and a property's change tells the server's time.
        x.set_property(self._window, x.atom(_STAMP), xproto.Atom.STRING, b"")
        x.sync()
        self._offers = {x.atom(name): offered for name, offered in offers.items()}
        x.core.SetSelectionOwner(self._window, x.atom("CLIPBOARD"), self._owned_since)
        self._forget_if_lost()
        x.sync()

    def _forget_if_lost(self) -> None:
        if self._x.core.GetSelectionOwner(self._x.atom("CLIPBOARD")).reply().owner != self._window:
            self._offers = {}

    async def get(self) -> str | Image.Image | None:
        async with self._lock:
            listed = await self._fetch("TARGETS")
            offered = struct.unpack(f"{len(listed) // 4}I", listed)
            for name in (*_TEXTS, "STRING", *transfer.IMAGES):
                if self._x.atom(name) in offered:
                    content = await self._fetch(name)
                    return content.decode("latin-1") if name == "STRING" else transfer.decoded(name, content)
        return None

    async def _fetch(self, target: str) -> bytes:
        x, slot = self._x, "_DESKHAND_PASTE"
        self._answers.clear()
        x.core.ConvertSelection(self._window, x.atom("CLIPBOARD"), x.atom(target), x.atom(slot), 0)
        await self._wait(lambda: x.atom(target) in self._answers)
        if not self._answers[x.atom(target)]:
            return b""
        kind = reply(x.core.GetProperty(False, self._window, x.atom(slot), xproto.Atom.Any, 0, 0)).type
        whole = self._take(slot)
        if kind != x.atom("INCR"):
            return whole
        content = bytearray()
        while True:
            await self._wait(lambda: self._arrived)
            content += (piece := self._take(slot))
            transfer.check_size(content)
            if not piece:
                return bytes(content)

    def _take(self, slot: str) -> bytes:
        """Deleting the property asks for the next piece."""
        piece, self._arrived = data(self._x.property(self._window, slot)), False
        self._x.core.DeleteProperty(self._window, self._x.atom(slot))
        return piece

    async def _wait(self, holds: Any) -> None:
        if not await self._x.until("the clipboard's owner", holds, transfer.TIMEOUT_SECONDS):
            raise transfer.no_answer()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.SelectionRequestEvent):
            self._serve(event)
        elif isinstance(event, xproto.SelectionNotifyEvent):
            self._answers[event.target] = event.property
        elif isinstance(event, xproto.SelectionClearEvent):
            self._forget_if_lost()
        elif isinstance(event, xproto.PropertyNotifyEvent):
            if (event.window, event.atom) == (self._window, self._x.atom(_STAMP)):
                self._owned_since = event.time
            elif event.state == xproto.Property.NewValue:
                self._arrived |= event.window == self._window
            elif pending := self._transfers.pop((event.window, event.atom), None):
                kind, rest = pending
                self._x.set_property(event.window, event.atom, kind, bytes(rest[:_PIECE]))
                if rest:
                    self._transfers[event.window, event.atom] = kind, rest[_PIECE:]

    def _serve(self, request: Any) -> None:
        x, slot = self._x, request.property or request.target
        if request.target == x.atom("MULTIPLE"):
            done = bool(request.property) and self._convert_each(request.requestor, slot)
        else:
            done = self._convert(request.requestor, request.target, slot)
        fields = request.time, request.requestor, request.selection, request.target, slot if done else 0
        x.send(request.requestor, struct.pack("=B3x5I", _SELECTION_NOTIFY, *fields))

    def _convert_each(self, requestor: int, slot: int) -> bool:
        """A clipboard manager asks for pairs of a target and a property. A target that is refused is struck out."""
        x = self._x
        pairs = numbers(x.core.GetProperty(False, requestor, slot, xproto.Atom.Any, 0, _PIECE // 4))
        for at in range(0, len(pairs) - 1, 2):
            if not self._convert(requestor, pairs[at], pairs[at + 1]):
                pairs[at] = 0
        x.set_property(requestor, slot, x.atom("ATOM_PAIR"), pairs)
        return bool(pairs)

    def _convert(self, requestor: int, target: int, slot: int) -> bool:
        x, content = self._x, self._offers.get(target)
        if target == x.atom("TARGETS"):
            x.set_property(requestor, slot, xproto.Atom.ATOM, [*map(x.atom, _OF_EVERY_OWNER), *self._offers])
        elif target == x.atom("TIMESTAMP"):
            x.set_property(requestor, slot, xproto.Atom.INTEGER, [self._owned_since])
        elif content is None:
            return False
        elif len(content) <= _PIECE:
            x.set_property(requestor, slot, target, content)
        else:
            x.listen(requestor, xproto.EventMask.PropertyChange)
            x.set_property(requestor, slot, x.atom("INCR"), [len(content)])
            self._transfers[requestor, slot] = target, memoryview(content)
        return True

    async def close(self) -> None:
        await self._x.close()
