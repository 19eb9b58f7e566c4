"""A window's own pixels and what it draws, by ext-image-copy-capture.

A session gives a first frame at once, and each later one when the window has drawn. In wlroots 0.20 a second session
of one window gets no first frame, so there is one for each window, which serves all who ask. A frame has no alpha, and
holds the window's shadow and its menus too.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Any

from PIL.Image import Image
from pywayland.protocol.ext_image_capture_source_v1 import ExtForeignToplevelImageCaptureSourceManagerV1 as Sources
from pywayland.protocol.ext_image_copy_capture_v1 import ExtImageCopyCaptureManagerV1 as Sessions

from deskhand.backends.common.pixel_formats import to_rgb
from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.screencopy import LAYOUTS
from deskhand.model import DeskhandError, Rect

_FIRST_FRAME_SECONDS = 2
# A covered window may have been kept from drawing. It is let draw when a session begins, and gets this long to do so.
_CATCH_UP_SECONDS = 0.05
# Between two frames that nobody waits for, so that a video costs little.
_PAUSE_SECONDS = 0.1
_MAX_AREAS = 200


def offered(compositor: Compositor) -> bool:
    return {Sources.name, Sessions.name} <= compositor.globals.keys()


class Stream:
    """It runs from the first question until it is stopped, or nobody has asked for `linger` seconds."""

    def __init__(self, compositor: Compositor, handle: Any) -> None:
        self._compositor = compositor
        self._handle = handle
        self._task: asyncio.Task[None] | None = None
        self._began = self._expires = 0.0
        self._wanted = asyncio.Event()
        self._changed = asyncio.Event()
        self._frame: tuple[bytes, tuple[int, int], int] | None = None
        self._frames = 0
        self._awaits_frame = False
        # None while some drawing has gone unseen.
        self._damage: dict[Rect, float] | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._task and not self._task.done())

    async def follow(self, linger: float) -> None:
        """Wait until all that the compositor has of the window has arrived."""
        self._expires = max(self._expires, time.monotonic() + linger)
        if self._task and self._task.cancelling():
            await asyncio.wait([self._task])
        if is_new := not self.is_running:
            self._task = asyncio.create_task(self._run())
        self._wanted.set()
        # While another program records the window, no frame comes until it draws.
        seconds = self._began + _FIRST_FRAME_SECONDS - time.monotonic() if not is_new else _FIRST_FRAME_SECONDS
        await self._until(lambda: self._frame and self._awaits_frame, max(seconds, _CATCH_UP_SECONDS))
        frames = self._frames
        if is_new and linger:
            await self._until(lambda: self._frames > frames, _CATCH_UP_SECONDS)
        # The compositor renders when it is idle, which is after it has answered the first of these.
        await self._compositor.sync()
        await self._compositor.sync()
        self._wanted.set()
        await self._until(lambda: self._frame and self._awaits_frame, _CATCH_UP_SECONDS)

    async def picture(self, linger: float) -> Image | None:
        await self.follow(linger)
        frame = self._frame
        if not frame or time.monotonic() >= self._expires:
            await self.stop()
        if not frame:
            return None
        pixels, size, layout = frame
        return to_rgb(pixels, size, *LAYOUTS[layout], len(pixels) // size[1])

    @property
    def size(self) -> tuple[int, int] | None:
        return self._frame[1] if self._frame else None

    def take_damage(self) -> dict[Rect, float] | None:
        """Where in the frame, and when, it drew since this was last asked. None if that is not fully known."""
        if not self._awaits_frame:
            self._damage = None
        damage, self._damage = self._damage, {} if self._frame else None
        return damage

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _until(self, holds: Callable[[], object], seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds() and self.is_running:
                    self._changed.clear()
                    await self._changed.wait()

    async def _run(self) -> None:
        try:
            with contextlib.suppress(DeskhandError):  # the compositor has gone
                # After a change of size, the old session would give no frame until the window drew again.
                while not self._handle.destroyed and await self._session():
                    pass
        finally:
            asyncio.get_running_loop().call_soon(self._changed.set)

    async def _session(self) -> bool:
        """True if it ended because the window's size changed."""
        compositor, self._began = self._compositor, time.monotonic()
        sizes: list[tuple[int, int]] = []
        layouts: list[int] = []
        ended: list[bool] = []
        source = compositor.bind(Sources).create_source(self._handle)
        session = compositor.bind(Sessions).create_session(source, 0)
        add_handlers(session, buffer_size=lambda *size: sizes.append(size), shm_format=layouts.append)
        add_handlers(session, done=lambda: ended.append(False), stopped=lambda: ended.append(True))
        try:
            await compositor.until(lambda: ended, _FIRST_FRAME_SECONDS)
            layout = next((each for each in layouts if each in LAYOUTS), None)
            if any(ended) or layout is None or not sizes or not all(size := sizes[-1]):
                return False
            stride = size[0] * LAYOUTS[layout][0] // 8
            with compositor.buffer(layout, *size, stride) as (buffer, memory):
                while await self._next_frame(session, buffer, size, lambda: any(ended) or sizes[-1] != size):
                    self._frame, self._frames = (memory[:], size, layout), self._frames + 1
                    if self._frames > 1 and not self._wanted.is_set():
                        with contextlib.suppress(TimeoutError):
                            await asyncio.wait_for(self._wanted.wait(), _PAUSE_SECONDS)
                    self._wanted.clear()
            return sizes[-1] != size and not any(ended)
        finally:
            self._frame = self._damage = None
            self._frames = 0
            session.destroy()
            source.destroy()
            compositor.flush()

    async def _next_frame(self, session: Any, buffer: Any, size: tuple[int, int], is_over: Callable[[], bool]) -> bool:
        ready: list[bool] = []

        def end(is_ready: bool) -> None:
            self._awaits_frame = False
            ready.append(is_ready)

        frame = session.create_frame()
        add_handlers(frame, damage=self._on_damage, ready=lambda: end(True), failed=lambda _: end(False))
        frame.attach_buffer(buffer)
        if not self._frame:
            frame.damage_buffer(0, 0, *size)
        frame.capture()
        self._awaits_frame = True
        self._changed.set()
        try:
            while not await self._compositor.until(lambda: ready or is_over(), _FIRST_FRAME_SECONDS):
                if time.monotonic() > self._expires:
                    return False
            return ready == [True] and time.monotonic() < self._expires + _FIRST_FRAME_SECONDS
        finally:
            self._awaits_frame = False
            frame.destroy()

    def _on_damage(self, *area: int) -> None:
        if self._damage is not None:
            self._damage[Rect(*area)] = time.monotonic()
            self._damage = self._damage if len(self._damage) <= _MAX_AREAS else None
