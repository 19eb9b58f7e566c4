"""A selection, without having the focus. It lives in the program that set it, so the host keeps and serves it."""

import asyncio
import os
from collections.abc import Mapping
from typing import Any

from PIL import Image
from pywayland.protocol.ext_data_control_v1 import ExtDataControlManagerV1

from deskhand.backends.common import heir, transfer
from deskhand.backends.protocols.clipboard import Data, Exclusive, Formats, Selection, Version
from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import DATA_CONTROL

# The version of the wlroots protocol that has the primary selection.
_WITH_PRIMARY = 2


def protocol(compositor: Compositor) -> Any:
    """The standard one took over the messages of the wlroots one, which an older compositor has alone."""
    is_older = DATA_CONTROL.name in compositor.globals and ExtDataControlManagerV1.name not in compositor.globals
    return DATA_CONTROL if is_older else ExtDataControlManagerV1


def selections(compositor: Compositor) -> list[Selection]:
    has_primary = protocol(compositor) is not DATA_CONTROL or compositor.globals[DATA_CONTROL.name][1] >= _WITH_PRIMARY
    return list(Selection) if has_primary else [Selection.CLIPBOARD]


class DataControl:
    knows_readers, reads_freely = False, True

    def __init__(self, environment: Mapping[str, str], compositor: Compositor, selection: Selection) -> None:
        self._environment = environment
        self._compositor = compositor
        self._selection = selection
        self._device: Any = None
        self._source: Any = None
        self._offer: Any = None
        self._formats: Formats = {}
        self._kinds: dict[Any, list[str]] = {}
        self._sending: set[asyncio.Task[object]] = set()
        self._changes = 0

    @property
    def holding(self) -> bool:
        return self._source is not None and not self._compositor.lost

    async def changes(self) -> int:
        return (await self.version()).number

    async def version(self) -> Version:
        await self._listen()
        return Version(self._changes, is_empty=self._offer is None)

    def _manager(self) -> Any:
        interface = protocol(self._compositor)
        return self._compositor.bind(interface, interface.version)

    async def _listen(self) -> None:
        self._compositor.check()
        if not self._device:
            self._device = self._manager().get_data_device(self._compositor.seat)
            add_handlers(
                self._device,
                data_offer=self._offered,
                selection=lambda offer: self._selected(Selection.CLIPBOARD, offer),
                primary_selection=lambda offer: self._selected(Selection.PRIMARY, offer),
            )
        await self._compositor.sync()

    def _offered(self, offer: Any) -> None:
        self._compositor.adopt(offer)
        add_handlers(offer, offer=self._kinds.setdefault(offer, []).append)

    def _selected(self, selection: Selection, offer: Any) -> None:
        if selection is self._selection:
            self._offer = offer
            self._changes += offer is not None
        for old in self._kinds.keys() - {self._offer}:
            del self._kinds[old]
            old.destroy()

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        await self._listen()
        offered = exclusive.formats if exclusive else formats
        self._formats, self._source = formats, self._new_source(offered) if offered else None
        if self._selection is Selection.PRIMARY:
            self._device.set_primary_selection(self._source)
        else:
            self._device.set_selection(self._source)
        await self._compositor.sync()

    def _new_source(self, formats: Formats) -> Any:
        source = self._manager().create_data_source()

        def send(kind: str, descriptor: int) -> None:
            content = formats[kind].content if kind in formats else b""
            self._sending.add(task := asyncio.create_task(transfer.write(descriptor, content)))
            task.add_done_callback(self._sending.discard)

        def cancelled() -> None:
            source.destroy()
            self._source = None if self._source is source else self._source

        add_handlers(source, send=send, cancelled=cancelled)
        for kind in formats:
            source.offer(kind)
        return source

    async def formats(self) -> list[str]:
        await self._listen()
        return [kind for kind in dict.fromkeys(self._kinds.get(self._offer, ())) if kind not in transfer.NOT_CONTENT]

    async def read(self, name: str) -> Data | None:
        if not self._offer:
            return None
        reading, writing = os.pipe()
        self._offer.receive(name, writing)
        os.close(writing)
        content, _ = await asyncio.gather(transfer.read(reading), self._compositor.sync())
        return Data(content)

    def decode(self, formats: Formats) -> str | Image.Image | None:
        return transfer.decode(formats)

    async def close(self) -> None:
        if self.holding:
            await heir.hand_over(__name__, self._environment, self._selection, self._formats)


async def _open(environment: Mapping[str, str], selection: Selection) -> DataControl:
    return DataControl(environment, await Compositor.open(environment), selection)


if __name__ == "__main__":
    heir.serve(_open)
