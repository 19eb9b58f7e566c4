"""One connection to the X server, on the event loop."""

import asyncio
import contextlib
import os
import struct
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import xcffib
from xcffib import xproto

from deskhand.backends.common.input.journal import Journal
from deskhand.backends.x11 import libxcb
from deskhand.model import DeskhandError, Point, Rect
from deskhand.model.errors import no_display
from deskhand.waiting import wait_for

_LONGEST_PROPERTY = 1 << 24
_FIRST_POLL, _POLL = 0.0005, 0.002
_BUTTON_BITS = 0x1F00
# Less than it takes a caller to act on the desktop by itself, and then send us a command.
FRESH_SECONDS = 0.003


def reply(cookie: Any) -> Any:
    """A request's reply, or None if the server refused it, as it does for a window that has just gone."""
    try:
        return cookie.reply()
    except xcffib.Error:
        return None


def data(cookie: Any) -> bytes:
    """The bytes of a property or an image. xcffib's own parser would make a Python object of each."""
    try:
        unpacker = cookie.conn.wait_for_reply(cookie.sequence)
    except xcffib.Error:
        return b""
    whole = xcffib.ffi.buffer(unpacker.cdata, unpacker.known_max)
    if cookie.reply_type is xproto.GetPropertyReply:
        return bytes(whole[32 : 32 + struct.unpack_from("I", whole, 16)[0] * whole[1][0] // 8])
    return bytes(whole[32:])


def numbers(cookie: Any) -> list[int]:
    found = data(cookie)
    return list(struct.unpack_from(f"{len(found) // 4}I", found))


def take_events(raw: xcffib.Connection, layout: struct.Struct) -> list[tuple[int, ...]]:
    """All events so far of a connection that no loop reads. xcffib's own parser takes ten times as long."""
    libxcb.round_trip(raw)  # the main connection tells of a server that has gone
    events = []
    while raw._conn and (event := xcffib.lib.xcb_poll_for_event(raw._conn)):
        events.append(layout.unpack(xcffib.ffi.buffer(event, layout.size)))
        xcffib.c_free(event)
    return events


def clock() -> int:
    """The server's time, which on Linux is the monotonic clock in milliseconds."""
    return int(time.monotonic() * 1000) & 0xFFFFFFFF


def _gone() -> DeskhandError:
    return no_display("the X server has gone", "Try again, which reconnects.")


class Connection:
    def __init__(self, environment: Mapping[str, str]) -> None:
        display = environment.get("DISPLAY", "")
        if "XAUTHORITY" in environment:
            os.environ["XAUTHORITY"] = environment["XAUTHORITY"]  # libxcb looks nowhere else
        try:
            self.raw = xcffib.Connection(display)
        except xcffib.ConnectionException as error:
            raise no_display(
                f"cannot connect to the X display {display!r}",
                "Check DISPLAY and XAUTHORITY, or unset DISPLAY to work on a private desktop.",
            ) from error
        self._display = display
        self._others: list[xcffib.Connection] = []
        self.core = self.raw.core
        self.screen = self.raw.get_setup().roots[self.raw.pref_screen]
        self.root: int = self.screen.root
        self.listeners: list[Callable[[Any], None]] = []
        # Returns True for an event that is to be hidden from the listeners.
        self.hides: Callable[[Any], bool] = lambda event: False
        # Returns True for an area of the screen that was reported as drawn at a time, though no app drew it.
        self.is_echo: Callable[[Rect, float], bool] = lambda area, when: False
        self.lost = False
        self._atoms: dict[str, int] = {}
        self._synced = 0.0
        self._flush_due = False
        self._descriptor = self.raw.get_file_descriptor()
        asyncio.get_running_loop().add_reader(self._descriptor, self.pump)

    def another(self) -> xcffib.Connection:
        """A bare connection to the same server, which is closed with this one."""
        try:
            self._others.append(xcffib.Connection(self._display))
        except xcffib.ConnectionException as error:
            raise no_display("the X server takes no further client", "Close an app, and try again.") from error
        return self._others[-1]

    def extension(self, module: Any, *version: int) -> Any:
        """An extension's requests, or None if the server lacks it."""
        name = module.key.name
        if not self.core.QueryExtension(len(name), name).reply().present:
            return None
        requests = self.raw(module.key)
        if version:
            requests.QueryVersion(*version).reply()
        return requests

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self.core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def property(self, window: int, name: str) -> Any:
        """Ask for a property. `data` or `numbers` waits for it."""
        return self.core.GetProperty(False, window, self.atom(name), xproto.Atom.Any, 0, _LONGEST_PROPERTY)

    def set_property(self, window: int, name: int, kind: int, value: bytes | Sequence[int]) -> None:
        packed, bits = (value, 8) if isinstance(value, bytes) else (struct.pack(f"{len(value)}I", *value), 32)
        self.core.ChangeProperty(xproto.PropMode.Replace, window, name, kind, bits, len(value), packed)

    def journal(self, name: str) -> Journal:
        """It is kept on the root window, and so lasts just as long as the X server."""
        name = f"_DESKHAND_{name}"

        def save(content: bytes) -> None:
            if content:
                self.set_property(self.root, self.atom(name), xproto.Atom.STRING, content)
            else:
                self.core.DeleteProperty(self.root, self.atom(name))
            self.flush_soon()

        return Journal(data(self.property(self.root, name)), save)

    def listen(self, window: int, mask: int) -> None:
        self.core.ChangeWindowAttributes(window, xproto.CW.EventMask, [mask])

    def send(self, window: int, event: bytes, mask: int = 0) -> None:
        """With no mask, the event goes to the client that made the window."""
        self.core.SendEvent(False, window, mask, event.ljust(32, b"\0"))

    def message(self, window: int, kind: str, *words: int, to_manager: bool = True) -> None:
        words = tuple(word & 0xFFFFFFFF for word in words)
        event = struct.pack(f"=BBxxII{len(words)}I", 33, 32, window, self.atom(kind), *words)
        if to_manager:
            self.send(self.root, event, xproto.EventMask.SubstructureRedirect | xproto.EventMask.SubstructureNotify)
        else:
            self.send(window, event)
        self.raw.flush()

    def _round_trip(self, request: Callable[..., Any], *arguments: int) -> Any:
        try:
            return request(*arguments).reply()
        except xcffib.XcffibException as error:
            raise _gone() from error

    def pointer(self) -> Point:
        found = self._round_trip(self.core.QueryPointer, self.root)
        return Point(found.root_x, found.root_y)

    def buttons_down(self) -> bool:
        return bool(self._round_trip(self.core.QueryPointer, self.root).mask & _BUTTON_BITS)

    def flush_soon(self) -> None:
        """Send the requests so far, in one write with all that follow before the task next waits."""
        if not self._flush_due:
            self._flush_due = True
            asyncio.get_running_loop().call_soon(self.pump)

    def sync(self) -> None:
        """Wait until the server has done all that was asked, and handle the events from before."""
        if not libxcb.round_trip(self.raw):
            raise _gone()
        self._synced = time.monotonic()
        self.pump()

    def refresh(self) -> None:
        """`sync`, unless that was done just now. One command calls this many times."""
        if time.monotonic() - self._synced > FRESH_SECONDS:
            self.sync()

    def pump(self) -> None:
        self._flush_due = False
        while not self.lost:
            try:
                event = self.raw.poll_for_event()
            except xcffib.Error:
                continue  # a request that wanted no reply named a window that had gone
            except xcffib.ConnectionException:
                self._drop()
                return
            if event is None:
                self.raw.flush()
                return
            for listener in () if self.hides(event) else tuple(self.listeners):
                listener(event)

    async def until(self, what: str, holds: Callable[[], object], seconds: float) -> bool:
        """Wait for the whole of `seconds` if need be. An answer mostly comes within a millisecond or two."""
        pause = _FIRST_POLL

        async def sleep(_: float) -> None:
            nonlocal pause
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _POLL)

        def probe() -> bool:
            self.sync()
            return bool(holds())

        return await wait_for(what, probe, 0, at_least=seconds, sleep=sleep)

    def _drop(self) -> None:
        self.lost = True
        asyncio.get_running_loop().remove_reader(self._descriptor)

    async def close(self) -> None:
        while self._others:
            with contextlib.suppress(xcffib.XcffibException):
                self._others.pop().disconnect()
        if not self.lost:
            self._drop()
            with contextlib.suppress(xcffib.XcffibException):
                self.core.GetInputFocus().reply()  # the server may drop what a client sent just before it left
                self.raw.disconnect()
