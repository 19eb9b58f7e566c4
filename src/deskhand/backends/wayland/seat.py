"""The person's keyboard, pointer and screen. A compositor does not tell our input from theirs."""

import contextlib
import math
from collections.abc import Awaitable, Callable

from deskhand.backends.common.input.held import Held
from deskhand.backends.common.input.journal import Journal
from deskhand.backends.common.input.seat import BaseSeat
from deskhand.backends.protocols import Undelivered
from deskhand.backends.wayland.parts import Parts, Shell
from deskhand.backends.wayland.windows import WaylandWindows, outline
from deskhand.model import Point, Window

# How long after it was sent our own input may reach the seat's idle clock. Keep it short: what the person types
# in this time is taken for ours.
_OWN_LAG = 0.05


class WaylandSeat(BaseSeat):
    def __init__(
        self, windows: WaylandWindows, shell: Shell, parts: Parts, locked: Callable[[], Awaitable[bool]]
    ) -> None:
        # Nothing need be saved: the compositor releases all that a client held when the client goes.
        super().__init__(windows, Held(Journal()))
        self._windows = windows
        self._shell = shell
        self._parts = parts
        self._locked = locked

    def pointer_now(self) -> None:
        """Asking takes the pointer from the window under it for a moment, so that is left to a visit's two ends."""

    async def locate_pointer(self) -> Point | None:
        return await self._shell.pointer()

    async def warp(self, point: Point) -> None:
        if self._parts.devices:
            with contextlib.suppress(Undelivered):  # the person does not share that display
                await self._parts.devices.move(point, self.held)

    async def raise_window(self, window: Window) -> None:
        """No compositor raises a window without the focus. The person's gets that back last."""
        if any(each.id == window.id for each in await self._windows.shown()):
            await self.activate(window)

    async def clipboard_count(self) -> int:
        return await self._parts.copies() if self._parts.copies else 0

    def menu_has_input(self, windows: list[Window], pid: int) -> bool:
        """A menu gets no grab while its app lacks the focus."""
        return super().menu_has_input(windows, pid) and any(each.focused and each.pid == pid for each in windows)

    async def window_at(self, point: Point) -> Window | None:
        if self._parts.intercepts and await self._parts.intercepts(point):
            return None
        if not any(display.bounds.holds(point) for display in await self._windows.displays()):
            return None
        return next((each for each in await self._windows.shown() if outline(each).holds(point)), None)

    async def person_idle(self) -> float:
        return self.unless_ours(await self._parts.idle(), _OWN_LAG) if self._parts.idle else math.inf

    async def person_acted(self, since: float) -> bool:
        """Our own input hides theirs. A visit still ends when they move the focus."""
        return False

    async def person_holds(self, key: str) -> bool:
        """Only the window with the focus is told of keys."""
        return False

    async def obstacle(self) -> str | None:
        if await self._locked():
            return "the screen is locked"
        for check in self._parts.obstacles:
            if why := await check():
                return why
        return None
