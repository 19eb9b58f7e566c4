"""The clipboard, without having the focus. It lives in the program that set it, so the host keeps and serves it."""

import asyncio
import os
from typing import Any

from PIL import Image

from deskhand.backends.common import transfer
from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import DATA_CONTROL


class DataControl:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._device: Any = None
        self._source: Any = None
        self._offer: Any = None
        self._kinds: dict[Any, list[str]] = {}
        self._sending: set[asyncio.Task[object]] = set()
        self._changes = 0

    @property
    def holding(self) -> bool:
        return self._source is not None

    async def changes(self) -> int:
        await self._listen()
        return self._changes

    async def _listen(self) -> None:
        self._compositor.check()
        if not self._device:
            self._device = self._compositor.bind(DATA_CONTROL).get_data_device(self._compositor.seat)
            add_handlers(self._device, data_offer=self._offered, selection=self._selected)
        await self._compositor.sync()

    def _offered(self, offer: Any) -> None:
        self._compositor.adopt(offer)
        add_handlers(offer, offer=self._kinds.setdefault(offer, []).append)

    def _selected(self, offer: Any) -> None:
        self._offer = offer
        self._changes += 1
        for old in self._kinds.keys() - {offer}:
            del self._kinds[old]
            old.destroy()

    async def set(self, content: str | Image.Image) -> None:
        await self._listen()
        offers = transfer.offers(content)
        source = self._compositor.bind(DATA_CONTROL).create_data_source()

        def cancelled() -> None:
            source.destroy()
            self._source = None if self._source is source else self._source

        add_handlers(
            source, send=lambda kind, descriptor: self._send(descriptor, offers.get(kind, b"")), cancelled=cancelled
        )
        for kind in offers:
            source.offer(kind)
        self._source = source
        self._device.set_selection(source)
        await self._compositor.sync()

    def _send(self, descriptor: int, content: bytes) -> None:
        self._sending.add(task := asyncio.create_task(transfer.write(descriptor, content)))
        task.add_done_callback(self._sending.discard)

    async def get(self) -> str | Image.Image | None:
        await self._listen()
        kind = next((each for each in transfer.KINDS if each in self._kinds.get(self._offer, ())), None)
        if not kind:
            return None
        reading, writing = os.pipe()
        self._offer.receive(kind, writing)
        os.close(writing)
        content, _ = await asyncio.gather(transfer.read(reading), self._compositor.sync())
        return transfer.decoded(kind, content)
