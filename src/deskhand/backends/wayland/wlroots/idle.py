"""How long the seat has had no input. The compositor tells only when a rest begins and ends."""

import asyncio
import math
import time
from typing import Any

from pywayland.protocol.ext_idle_notify_v1 import ExtIdleNotifierV1

from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import OLD_IDLE

_REST_MS = 20
# Nobody goes this long without such a rest. An app that keeps the screen awake has silenced the compositor.
_SILENCED_SECONDS = 2
_LISTEN_SECONDS = 60


class IdleNotices:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._notices: Any = None
        self._expiry: asyncio.TimerHandle | None = None
        self._active_since: float | None = None
        self._last = 0.0

    @staticmethod
    def offered(compositor: Compositor) -> bool:
        return bool({ExtIdleNotifierV1.name, OLD_IDLE.name} & compositor.globals.keys())

    async def idle(self) -> float:
        self._compositor.check()
        self._notices = self._notices or self._listen()
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(_LISTEN_SECONDS, self._leave)
        await self._compositor.sync()
        now = time.monotonic()
        if self._active_since is not None:
            if now - self._active_since > _SILENCED_SECONDS:
                return math.inf
            self._last = now
        return now - self._last

    def _listen(self) -> Any:
        compositor = self._compositor
        if notifier := compositor.bind(ExtIdleNotifierV1):
            notices = notifier.get_idle_notification(_REST_MS, compositor.seat)
        else:
            notices = compositor.bind(OLD_IDLE).get_idle_timeout(compositor.seat, _REST_MS)
        add_handlers(notices, resumed=self._resumed, idled=lambda: setattr(self, "_active_since", None))
        self._resumed()
        return notices

    def _resumed(self) -> None:
        self._active_since = self._last = time.monotonic()

    def _leave(self) -> None:
        notices, self._notices = self._notices, None
        if not self._compositor.lost:
            getattr(notices, "release", notices.destroy)()
