"""The person's side of the screen: their pointer, whether they are active, and whether it is locked."""

import contextlib
import math
import time
from collections.abc import Awaitable, Callable

from xcffib import XcffibException, dpms, screensaver

from deskhand.backends.common.input.focus_keeper import PAUSE_SECONDS
from deskhand.backends.protocols import FocusWatch
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.courtesy import X11Courtesy
from deskhand.backends.x11.journal import Journal
from deskhand.backends.x11.keyboard import Keyboard
from deskhand.backends.x11.windows import X11Windows
from deskhand.model.geometry import Point
from deskhand.model.window import Window

_BUTTONS = 0x1F00


class X11Seat:
    def __init__(
        self,
        x: Connection,
        windows: X11Windows,
        journal: Journal,
        keyboard: Keyboard,
        locked: Callable[[], Awaitable[bool]],
    ) -> None:
        self._x = x
        self._locked = locked
        self._journal = journal
        self._keyboard = keyboard
        self._saver = x.extension(screensaver)
        self._power = x.extension(dpms)
        self._courtesy = X11Courtesy(x, windows, journal)
        self.last_own_input = -math.inf
        self.own_pointer: Point | None = None

    async def protect(self, window: Window | None) -> FocusWatch:
        watch = await self._courtesy.protect(window)
        await watch.look()  # a menu that is open now may be closed by the action
        return watch

    def series(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._courtesy.series()

    async def begin_visit(self, window: Window) -> None:
        await self._courtesy.begin_visit(window)

    def moving_pointer(self, point: Point) -> None:
        self.own_pointer = point
        if visit := self._courtesy.visit:
            visit.moved_to = point

    async def pointer(self) -> Point:
        self._x.sync()
        return self._courtesy.pointer_now()

    async def wait_for_rest(self, seconds: float) -> bool:
        return await self._x.until(self._has_paused, seconds)

    def buttons_down(self) -> bool:
        return bool(self._x.core.QueryPointer(self._x.root).reply().mask & _BUTTONS)

    def _has_paused(self) -> bool:
        pressed = any(self._x.core.QueryKeymap().reply().keys) or self.buttons_down()
        return bool(self._journal.entries("buttons")) or (not pressed and self._person_idle() >= PAUSE_SECONDS)

    def _person_idle(self) -> float:
        """Seconds since the person's last input. The server's idle clock counts ours too, which is set aside."""
        if not self._saver:
            return math.inf
        idle = float(self._saver.QueryInfo(self._x.root).reply().ms_since_user_input) / 1000
        ours = max(self.last_own_input, self._courtesy.last_warp)
        return math.inf if time.monotonic() - idle <= ours + 0.03 else idle

    async def person_holds(self, key: str) -> bool:
        try:
            bits = int.from_bytes(bytes(self._x.core.QueryKeymap().reply().keys), "little")
        except XcffibException:  # the server has gone, which the call itself will tell
            return False
        for ours in self._journal.entries("keys"):
            bits &= ~(1 << ours)
        held = bool(bits) and any(bits >> keycode & 1 for keycode in self._keyboard.keycodes(key))
        self._x.pump()
        return held

    async def obstacle(self) -> str | None:
        self._x.sync()
        if await self._locked():
            return "the screen is locked"
        if self._saver and self._saver.QueryInfo(self._x.root).reply().state == screensaver.State.On:
            return "the screen saver is on"
        with contextlib.suppress(AttributeError):
            power = self._power.Info().reply()
            if power.state and power.power_level != dpms.DPMSMode.On:
                return "the screen is asleep"
        return None

    async def close(self) -> None:
        await self._courtesy.close()
