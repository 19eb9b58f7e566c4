"""The agent cursors. A client cannot place a window, so each is a picture that the compositor lays over the screen."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from PIL.Image import Image

from deskhand.backends.protocols.pixels import Sprite
from deskhand.backends.wayland.compositor import Compositor
from deskhand.backends.wayland.layer_shell import LayerShell
from deskhand.backends.wayland.parts import Layer, Parts, Pixels
from deskhand.model import DeskhandError, Rect, Window

# Pictures come in runs, and a cursor that came back between each two would flicker.
_RETURN_SECONDS = 0.15


class Cursors:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._wanted: dict[str, Sprite] = {}
        self._shown: dict[str, Sprite] = {}
        self._captures = 0
        self._hidden_until = 0.0
        self._lock = asyncio.Lock()
        self._changed = asyncio.Event()
        self._keeper: asyncio.Task[None] | None = None

    def show(self, agent: str, sprite: Sprite | None) -> None:
        if sprite:
            self._wanted[agent] = sprite
        else:
            self._wanted.pop(agent, None)
        self._changed.set()
        if not self._keeper or self._keeper.done():
            self._keeper = asyncio.create_task(self._keep())

    async def _keep(self) -> None:
        with contextlib.suppress(DeskhandError):  # the compositor has gone, or the extension is an older one
            while self._wanted or self._shown:
                self._changed.clear()
                await self._update()
                now = time.monotonic()
                due = [each.until for each in self._wanted.values()] + [self._hidden_until] * (self._hidden_until > now)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), min(due, default=now) - now)

    async def _update(self) -> None:
        async with self._lock:
            now = time.monotonic()
            self._wanted = {agent: each for agent, each in self._wanted.items() if each.until > now}
            goal = {} if self._captures or now < self._hidden_until else dict(self._wanted)
            for agent in self._shown.keys() - goal.keys():
                await self._layer.remove(agent)
                del self._shown[agent]
            for agent, sprite in goal.items():
                if self._shown.get(agent) is not sprite:
                    await self._layer.put(agent, sprite.picture, sprite.area)
                    self._shown[agent] = sprite

    @contextlib.asynccontextmanager
    async def hidden(self) -> AsyncIterator[None]:
        self._captures += 1
        try:
            await self._update()
            yield
        finally:
            self._captures -= 1
            self._hidden_until = time.monotonic() + _RETURN_SECONDS
            self._changed.set()

    async def close(self) -> None:
        self._wanted.clear()
        self._changed.set()
        if self._keeper:
            await self._keeper


class _CursorlessPixels:
    """No compositor can leave a surface out of a picture of the screen, so the cursors go while one is taken."""

    def __init__(self, pixels: Pixels, cursors: Cursors) -> None:
        self._pixels = pixels
        self._cursors = cursors

    @property
    def is_cheap(self) -> bool:
        return self._pixels.is_cheap

    async def window(self, window: Window) -> Image | None:
        return await self._pixels.window(window)

    async def screen(self, area: Rect) -> Image:
        async with self._cursors.hidden():
            return await self._pixels.screen(area)


def add_cursors(parts: Parts, compositor: Compositor) -> Cursors | None:
    """If the desktop can show them. The parts' pictures then leave them out."""
    if not (layer := parts.layer or LayerShell.offered(compositor)):
        return None
    cursors = Cursors(layer)
    parts.pixels, parts.owned = parts.pixels and _CursorlessPixels(parts.pixels, cursors), [cursors, *parts.owned]
    return cursors
