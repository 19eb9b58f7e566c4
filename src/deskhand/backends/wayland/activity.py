"""Whether an app is still reacting. No client hears of another's drawing, so events and the process must tell."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deskhand.backends.atspi.codes import ACCESSIBLE, ROOT
from deskhand.backends.atspi.dbus import get
from deskhand.backends.atspi.endpoint import is_busy
from deskhand.backends.atspi.events import Events
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.wayland.app_calls import AppCalls
from deskhand.backends.wayland.parts import Repaints
from deskhand.backends.wayland.processes import process_idle
from deskhand.backends.wayland.windows import WaylandWindows
from deskhand.backends.wayland.xwayland import XWayland
from deskhand.backends.x11.activity import FRAME_SECONDS
from deskhand.model import DeskhandError, Rect, Window

_IDLE_SECONDS = 1
# An app that animates never sleeps for long. A ping tells instead, once the compositor has passed the input on.
_DELIVERY_SECONDS = 0.05


@dataclass(eq=False, slots=True)
class WaylandActivity:
    _windows: WaylandWindows
    _matcher: Matcher
    _events: Events
    _xwayland: XWayland
    _app_calls: AppCalls
    _last_drawn: Callable[[Window], Awaitable[float]] | None
    _repaints: Repaints | None

    async def follow(self, window: Window) -> None:
        if (twin := self._xwayland.twin(window)) and self._xwayland.x:
            await self._xwayland.x.activity.follow(twin)
        if relayed := self._windows.relayed.twin(window):
            await relayed.repaints.follow(relayed.relay, relayed.number, relayed.scale)
        elif self._last_drawn:
            await self._last_drawn(window)
        if self._repaints and not relayed:
            await self._repaints.follow(window)
        await self._events.follow(window)

    def drawn(self, window: Window) -> dict[Rect, float] | None:
        """None where nothing tells of it. The tree is then read in full each time: events alone miss changes."""
        twin, x = self._xwayland.twin(window), self._xwayland.x
        if relayed := self._windows.relayed.twin(window):
            return relayed.repaints.take(window.bounds)
        if self._repaints and not twin:
            return self._repaints.drawn(window)
        # A window that is out of view may be kept from drawing.
        return x.activity.drawn(twin) if twin and x and twin.bounds == window.bounds and window.focused else None

    async def catch_up(self, window: Window, seconds: float) -> bool:
        limit = time.monotonic() + seconds
        if (twin := self._xwayland.twin(window)) and self._xwayland.x:
            return await self._xwayland.x.activity.catch_up(twin, seconds)
        relayed = self._windows.relayed.twin(window)
        animates = await self.animates(window, time.monotonic())
        idle = await process_idle(window.pid, min(seconds, _DELIVERY_SECONDS if animates else _IDLE_SECONDS))
        if relayed and animates:
            await relayed.relay.catch_up(min(seconds, _IDLE_SECONDS))
        peer = self._matcher.known_peer(window)
        if not peer:
            return idle or is_busy(window.pid)
        try:
            await asyncio.wait_for(
                peer.after_events(get(ROOT, ACCESSIBLE, "ChildCount")), max(limit - time.monotonic(), 0.1)
            )
        except (DeskhandError, TimeoutError):
            return False
        self._app_calls.answered(window.pid)
        return True

    async def last_change(self, window: Window, since: float) -> float:
        twin, x = self._xwayland.twin(window), self._xwayland.x
        own = await x.activity.last_change(twin, since) if twin and x else self._events.last(window.pid)
        if relayed := self._windows.relayed.twin(window):
            drew = await relayed.relay.last_drawn(since)
        else:
            drew = await self._last_drawn(window) if self._last_drawn and not twin else 0.0
        return max(own, drew, self._windows.last_mapping)

    async def animates(self, window: Window, since: float) -> bool:
        if relayed := self._windows.relayed.twin(window):
            return time.monotonic() - await relayed.relay.last_frame(since) < FRAME_SECONDS
        twin, x = self._xwayland.twin(window), self._xwayland.x
        return bool(twin and x and await x.activity.animates(twin, since))

    async def busy(self, window: Window) -> bool:
        return is_busy(window.pid)
