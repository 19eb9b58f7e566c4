"""The person's side of the screen. A compositor has one seat for them and us, and does not tell our input apart."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Sequence

from deskhand.backends.common.input.focus_keeper import PAUSE_SECONDS, Keeper, Visit, Watch
from deskhand.backends.protocols import Arrangement, Disturbance, need
from deskhand.backends.wayland.parts import Parts, Shell
from deskhand.backends.wayland.windows import WaylandWindows
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.keys import Button
from deskhand.model.window import Window

# How long after it was sent our own input may reach the seat's idle clock.
_OWN_LAG = 0.15
_STEP = 0.02
_UNKNOWN = Point(-(1 << 30), -(1 << 30))


class WaylandSeat(Keeper):
    """`Keeper` looks at the latest list of windows, which is kept fresh for as long as it watches."""

    def __init__(
        self, windows: WaylandWindows, shell: Shell, parts: Parts, locked: Callable[[], Awaitable[bool]]
    ) -> None:
        super().__init__()
        self._windows = windows
        self._shell = shell
        self._parts = parts
        self._locked = locked
        self._copies = 0
        self._refreshing: asyncio.Task[None] | None = None
        self._returning = asyncio.Lock()
        self.held: set[Button] = set()
        self.last_own_input = -math.inf

    def windows_now(self) -> list[Window]:
        return self._windows.latest

    def pointer_now(self) -> Point:
        """Asking takes the pointer from the window under it for a moment, so that is left to a visit's two ends."""
        return _UNKNOWN

    def warp(self, point: Point) -> None:
        """`end_visit` has done it."""

    def buttons_held(self) -> bool:
        return bool(self.held)

    def clipboard_count(self) -> int:
        return self._copies

    async def ask_to_activate(self, window: Window) -> None:
        await self._windows.activate(window)
        await self._windows.windows()

    async def raise_window(self, window: Window) -> None:
        """No compositor raises a window without the focus. The person's gets that back last."""
        if any(each.id == window.id for each in await self._windows.shown()):
            await self._windows.activate(window)

    async def minimize(self, window: Window) -> None:
        await self._windows.arrange(window, Arrangement.MINIMIZE)

    async def refresh(self) -> None:
        await self._windows.windows()
        self._copies = await self._parts.copies() if self._parts.copies else 0

    async def _keep_fresh(self) -> None:
        while self.watches or self.visit:
            await asyncio.sleep(_STEP)
            with contextlib.suppress(DeskhandError):
                await self._windows.windows()

    def _start_patrol(self) -> None:
        super()._start_patrol()
        if not self._refreshing or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._keep_fresh())

    async def protect(self, window: Window | None) -> Watch:
        await self.refresh()
        return await super().protect(window)

    def _watch(self, window: Window | None) -> Watch:
        return _FreshWatch(self, window)

    async def begin_visit(self, window: Window) -> Visit:
        async with self._returning:
            await self._windows.windows()
        earlier, visit = self.visit, await super().begin_visit(window)
        if visit is not earlier:
            visit.pointer = await self._shell.pointer() or _UNKNOWN
        return visit

    async def end_visit(self) -> None:
        async with self._returning:
            visit, devices = self.visit, self._parts.devices
            with contextlib.suppress(DeskhandError):
                # If the pointer is not where we left it, the person has it again.
                moved = visit and visit.moved_to and visit.pointer != _UNKNOWN
                if visit and devices and moved and await self._shell.pointer() in (visit.moved_to, None):
                    await devices.move(visit.pointer)
                    self.last_own_input = time.monotonic()
                await self._windows.windows()
            await super().end_visit()

    async def pointer(self) -> Point:
        return need(await self._shell.pointer(), "the pointer's position")

    async def intercepts(self, point: Point) -> bool:
        return bool(self._parts.intercepts and await self._parts.intercepts(point))

    async def wait_for_rest(self, seconds: float) -> bool:
        limit, presence = time.monotonic() + seconds, self._parts.presence
        while presence and not self.held:
            idle = await presence.idle()
            if idle >= PAUSE_SECONDS or time.monotonic() - idle <= self.last_own_input + _OWN_LAG:
                break
            if time.monotonic() > limit:
                return False
            await asyncio.sleep(_STEP)
        return True

    async def person_holds(self, key: str) -> bool:
        """Only the window with the focus is told of keys."""
        return False

    async def obstacle(self) -> str | None:
        if await self._locked():
            return "the screen is locked"
        return await _first(self._parts.obstacles)

    async def close(self) -> None:
        await super().close()
        if self._refreshing:
            self._refreshing.cancel()


async def _first(questions: Sequence[Callable[[], Awaitable[str | None]]]) -> str | None:
    for question in questions:
        if answer := await question():
            return answer
    return None


class _FreshWatch(Watch):
    def __init__(self, seat: WaylandSeat, window: Window | None) -> None:
        super().__init__(seat, window)
        self._seat = seat

    async def finish(self, *, put_back: bool = True) -> set[Disturbance]:
        with contextlib.suppress(DeskhandError):
            await self._seat.refresh()
        return await super().finish(put_back=put_back)
