"""How long the person has given no input. The compositor tells only when a rest of the whole seat begins and ends.

Our own input ends a rest too. But the compositor says so before it answers the request that follows that input, so a
notice that comes while we are sending is ours, and any other is the person's.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from pywayland.protocol.ext_idle_notify_v1 import ExtIdleNotifierV1

from deskhand.backends.wayland.compositor import Compositor, add_handlers
from deskhand.backends.wayland.wlroots.interfaces import OLD_IDLE

# The second is short enough to find a key of the person's between two of ours.
_REST_MS, _CLOSE_REST_MS = 20, 1
# Nobody goes this long without such a rest. An app that keeps the screen awake has silenced the compositor.
_SILENCED_SECONDS = 2
# The version whose notices an app cannot silence.
_INPUT_ALONE = 2
_LISTEN_SECONDS, _CLOSE_LINGER_SECONDS = 600, 2


class IdleNotices:
    def __init__(self, compositor: Compositor) -> None:
        self.is_ours: Callable[[], bool] = lambda: False
        # When the person was last heard to begin something.
        self.last_began = -math.inf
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
        if not self._notices:
            self._notices = self._listen(_REST_MS, resumed=self._resumed, idled=self._idled)
            self._active_since = self._last = time.monotonic()  # nothing is known of the time before
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(_LISTEN_SECONDS, self._leave)
        await self._compositor.sync()
        now = time.monotonic()
        if self._active_since is not None and now - self._active_since < _SILENCED_SECONDS:
            self._last = now
        return now - max(self._last, self.last_began)

    @contextlib.contextmanager
    def listening_closely(self) -> Iterator[None]:
        notices = self._listen(_CLOSE_REST_MS, resumed=self._began, idled=lambda: None)
        try:
            yield
        finally:
            # The focus and the pointer are still to be given back, which is input of ours too.
            asyncio.get_running_loop().call_later(_CLOSE_LINGER_SECONDS, self._release, notices)

    def _listen(self, rest_ms: int, **handlers: Callable[[], None]) -> Any:
        compositor = self._compositor
        if notifier := compositor.bind(ExtIdleNotifierV1, _INPUT_ALONE):
            hears_input = compositor.globals[ExtIdleNotifierV1.name][1] >= _INPUT_ALONE
            listen = notifier.get_input_idle_notification if hears_input else notifier.get_idle_notification
            notices = listen(rest_ms, compositor.seat)
        else:
            notices = compositor.bind(OLD_IDLE).get_idle_timeout(compositor.seat, rest_ms)
        add_handlers(notices, **handlers)
        return notices

    def _began(self) -> None:
        if not self.is_ours():
            self.last_began = time.monotonic()

    def _resumed(self) -> None:
        if not self.is_ours():
            self._active_since = self.last_began = time.monotonic()

    def _idled(self) -> None:
        self._active_since = None

    def _leave(self) -> None:
        notices, self._notices = self._notices, None
        self._release(notices)

    def _release(self, notices: Any) -> None:
        if not self._compositor.lost:
            getattr(notices, "release", notices.destroy)()
