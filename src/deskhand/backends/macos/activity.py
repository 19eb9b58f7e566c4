"""An app's accessibility notifications, as evidence that it is still reacting."""

import contextlib
import time
from typing import Any

import HIServices as AX
import objc

from deskhand.backends.common.activity import EventActivity
from deskhand.backends.common.worker import Stuck
from deskhand.backends.macos import ax
from deskhand.backends.macos.threads import RunLoop, Threads
from deskhand.backends.macos.window_cache import WindowCache
from deskhand.model import Window

_OF_WINDOWS = (
    *(AX.kAXWindowCreatedNotification, AX.kAXSheetCreatedNotification, AX.kAXFocusedWindowChangedNotification),
    *(AX.kAXWindowMiniaturizedNotification, AX.kAXWindowDeminiaturizedNotification, AX.kAXTitleChangedNotification),
)
_OF_CONTENT = (
    *(AX.kAXValueChangedNotification, AX.kAXCreatedNotification, AX.kAXUIElementDestroyedNotification),
    *(AX.kAXLayoutChangedNotification, AX.kAXFocusedUIElementChangedNotification, AX.kAXRowCountChangedNotification),
    *(AX.kAXSelectedRowsChangedNotification, AX.kAXSelectedChildrenChangedNotification),
    *(AX.kAXSelectedTextChangedNotification, AX.kAXMenuOpenedNotification, AX.kAXMenuClosedNotification),
    *(AX.kAXWindowMovedNotification, AX.kAXWindowResizedNotification, AX.kAXLoadCompleteNotification),
)
# Short, so that the read that follows can report a hung app within 3 s.
_SUBSCRIBE_SECONDS = 0.4


class MacActivity(EventActivity):
    def __init__(self, threads: Threads, loop: RunLoop, cache: WindowCache) -> None:
        super().__init__()
        self._threads = threads
        self._loop = loop
        self._cache = cache
        self._observers: dict[int, Any] = {}

        def on_notification(observer: Any, element: ax.Element, name: str, _: Any) -> None:
            for pid, own in list(self._observers.items()):
                if own == observer:
                    self.noticed(pid, (hash(element), str(name)))
                    if name in _OF_WINDOWS:
                        cache.invalidate(pid)

        # pyobjc makes a C function only of a plain function, and frees it with that function.
        self._callback = objc.callbackFor(AX.AXObserverCreate)(on_notification)

    async def subscribe(self, window: Window) -> bool:
        def observe() -> Any:
            error, observer = AX.AXObserverCreate(window.pid, self._callback, None)
            app = ax.application(window.pid)
            with ax.timeout(app, _SUBSCRIBE_SECONDS):
                for name in () if error else (*_OF_WINDOWS, *_OF_CONTENT):
                    error = AX.AXObserverAddNotification(observer, app, name, None)
                    if error in (AX.kAXErrorCannotComplete, AX.kAXErrorAPIDisabled):
                        return None
            return observer

        with contextlib.suppress(Stuck):
            if observer := await self._threads.run((window.pid, "events"), observe, 2 * _SUBSCRIBE_SECONDS):
                self._observers[window.pid] = observer
                self._loop.add(AX.AXObserverGetRunLoopSource(observer))
        return window.pid in self._observers

    def unsubscribe(self, pid: int) -> None:
        if observer := self._observers.pop(pid, None):
            self._loop.remove(AX.AXObserverGetRunLoopSource(observer))

    async def catch_up(self, window: Window, seconds: float) -> bool:
        limit = time.monotonic() + seconds

        def ping() -> bool:
            # The first request may overtake an event that is still on its way through the window server.
            return all(ax.answers(window.pid, max(_SUBSCRIBE_SECONDS, limit - time.monotonic())) for _ in range(2))

        try:
            return await self._threads.run((window.pid, "events"), ping, seconds + 2 * _SUBSCRIBE_SECONDS)
        except Stuck:
            return False
        finally:
            self._cache.invalidate(window.pid)
