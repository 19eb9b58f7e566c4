"""The view's connection to the desktop. It has a thread of its own, so that the window never waits for it."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, Signal

from deskhand.backends.x11.mirror import Mirror
from deskhand.model import DeskhandError

P = ParamSpec("P")
_FINISH_SECONDS = 2


class Feed(QObject):
    # An area of the screen, and its pixels.
    drawn = Signal(object, object)
    ended = Signal()

    def __init__(self, environment: Mapping[str, str]) -> None:
        super().__init__()
        self._environment = environment
        self._loop = asyncio.new_event_loop()
        self._steps: asyncio.Queue[Callable[[Mirror], Awaitable[None]]] = asyncio.Queue()
        self._acknowledged = asyncio.Event()

    def start(self) -> None:
        threading.Thread(target=self._loop.run_until_complete, args=[self._run()], daemon=True).start()

    def send(
        self, method: Callable[Concatenate[Mirror, P], Awaitable[None]], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Call a method of the mirror, on its thread. Calls are made in the order of sending."""
        self._loop.call_soon_threadsafe(self._steps.put_nowait, lambda mirror: method(mirror, *args, **kwargs))

    def finish(self) -> None:
        """Wait until all that was sent has arrived, and nothing is held down."""
        done = threading.Event()

        async def let_go(mirror: Mirror) -> None:
            try:
                await mirror.let_go()
            finally:
                done.set()

        if self._loop.is_running():
            self.send(let_go)
            done.wait(_FINISH_SECONDS)

    def acknowledge(self) -> None:
        """The last update has been drawn. The next is not read before that, so that none pile up."""
        self._loop.call_soon_threadsafe(self._acknowledged.set)

    async def _run(self) -> None:
        try:
            mirror = Mirror(self._environment)
            self._acting = asyncio.create_task(self._act(mirror))
            async for area, pixels in mirror.changes():
                self._acknowledged.clear()
                self.drawn.emit(area, pixels)
                await self._acknowledged.wait()
        finally:
            self.ended.emit()

    async def _act(self, mirror: Mirror) -> None:
        while True:
            with contextlib.suppress(DeskhandError):  # a key that has no keysym
                await (await self._steps.get())(mirror)
