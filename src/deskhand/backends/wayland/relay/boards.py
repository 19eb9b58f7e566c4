"""The selections, for relayed apps too. What the agent copies and pastes in those never touches the person's."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Awaitable, Callable

from PIL.Image import Image

from deskhand.backends.common import transfer
from deskhand.backends.protocols import Board, Selection, Undelivered
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Version
from deskhand.backends.wayland.relay.client import Relay, Relays
from deskhand.model import DeskhandError

Read = Callable[[str], Awaitable[Data | None]]


class RelayedBoard:
    """A copy that a relay holds counts as being on the selection, until something is written or copied over it."""

    def __init__(self, selection: Selection, real: Board, relays: Relays) -> None:
        self._selection = selection
        self._real = real
        self._relays = relays
        self._real_version: Version | None = None
        # What is known to be on the real selection, so that putting the same there can be left out.
        self._known: dict[str, Data] = {}
        self._copier: Relay | None = None
        self._copies: dict[Relay, int] = {}
        self._changes = 0
        self._lent_to: list[Relay] = []
        self._loans = itertools.count()
        self._sending: set[asyncio.Task[None]] = set()

    @property
    def holding(self) -> bool:
        return self._real.holding

    @property
    def knows_readers(self) -> bool:
        return self._real.knows_readers

    @property
    def reads_freely(self) -> bool:
        return self._real.reads_freely

    def decode(self, formats: Formats) -> str | Image | None:
        return self._real.decode(formats)

    async def version(self) -> Version:
        real = await self._real.version()
        if real != self._real_version:
            # A copy in a relay that came at the same time is told next, so that neither goes unseen.
            self._real_version, self._known, self._copier = real, {}, None
        elif self._selection is Selection.CLIPBOARD:
            self._copies = {each: self._copies.get(each, 0) for each in self._relays.connected}
            for relay in list(self._copies):
                await relay.refresh()
                if relay.state["copied"] and relay.state["copies"] != self._copies.get(relay):
                    self._copies[relay], self._copier = relay.state["copies"], relay
                    self._changes += 1
        if self._copier:
            return Version(real.number + self._changes, self._copier.app)
        return real._replace(number=real.number + self._changes)

    async def formats(self) -> list[str]:
        if not self._copier:
            return await self._real.formats()
        return [each for each in dict.fromkeys(self._copier.state["copied"] or ()) if each not in transfer.NOT_CONTENT]

    async def read(self, name: str) -> Data | None:
        if not self._copier:
            version, found = self._real_version, await self._real.read(name)
            if found and version == self._real_version:
                self._known[name] = found
            return found
        ours, theirs = os.pipe()
        try:
            self._copier.tell("read_copy", [theirs], name=name)
        finally:
            os.close(theirs)
        return Data(await transfer.read(ours))

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        earlier = [*self._lent_to, *filter(None, [self._copier])]
        self._lent_to = [each for each in self._relays.connected if exclusive and exclusive.is_for(each.app)]
        self._copier = None
        self._changes += 1
        for relay in earlier:
            if relay not in self._lent_to:
                relay.tell("withdraw", selection=self._selection)
        loan, exclusive = (exclusive, None) if self._lent_to else (None, exclusive)
        if loan:
            await self._lend(loan)
        now = await self._real.version()
        is_there = now == self._real_version and self._known == formats and bool(formats or now.is_empty)
        if exclusive or not is_there:
            await self._real.write(formats, exclusive)
            self._real_version, self._known = await self._real.version(), {} if exclusive else dict(formats)
        elif loan:
            loan.on_bypass()

    async def _lend(self, exclusive: Exclusive) -> None:
        async def read(name: str) -> Data | None:
            exclusive.on_read()
            return exclusive.formats.get(name)

        for relay in self._lent_to:
            await self._offer(relay, f"loan {next(self._loans)}", list(exclusive.formats), read)
            await relay.catch_up(transfer.TIMEOUT_SECONDS)

    async def show_to(self, relay: Relay) -> None:
        """The compositor tells an app what is on the selection only while it has the focus."""
        with contextlib.suppress(DeskhandError):
            await self.version()
            if relay in self._lent_to or relay is self._copier or relay.state["has_focus"]:
                return
            if self._real.reads_freely and (now := self._real_version):
                formats = [] if now.is_empty else await self._real.formats()
                await self._offer(relay, f"real {now.number}", formats, self._real.read)

    async def _offer(self, relay: Relay, tag: str, formats: list[str], read: Read) -> None:
        async def send(name: str, descriptor: int) -> None:
            found = None
            with contextlib.suppress(DeskhandError):
                found = await read(name)
            await transfer.write(descriptor, found.content if found else b"")

        def provide(name: str, descriptor: int) -> None:
            self._sending.add(task := asyncio.create_task(send(name, descriptor)))
            task.add_done_callback(self._sending.discard)

        relay.providers[self._selection] = provide
        with contextlib.suppress(Undelivered):
            await relay.ask("offer", selection=self._selection, tag=tag, formats=formats)
