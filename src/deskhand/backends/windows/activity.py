"""Whether an app is still reacting, from its WinEvents.

Windows raises these for UI Automation's providers too. Unlike a handler of UI Automation's own, a hook for them is
set and taken off without a call to the app, and the app never waits for it.
"""

from deskhand.backends.common.activity import EventActivity
from deskhand.backends.common.worker import Stuck
from deskhand.backends.windows import api, handles
from deskhand.backends.windows.threads import Pump, Threads
from deskhand.model import Window

EVENT_SYSTEM_SOUND, EVENT_OBJECT_END, WINEVENT_OUTOFCONTEXT = 0x1, 0x80FF, 0
OBJID_CARET, OBJID_CURSOR = -8, -9


class WinEventActivity(EventActivity):
    def __init__(self, threads: Threads, pump: Pump) -> None:
        super().__init__()
        self._threads = threads
        self._pump = pump
        self._pids: dict[int, int] = {}
        self._callback = api.OnEvent(self._on_event)

    def _on_event(self, hook: int, event: int, window: int | None, part: int, child: int, *_: int) -> None:
        if part not in (OBJID_CARET, OBJID_CURSOR):
            self.noticed(self._pids.get(hook, 0), (event, window, part, child))

    async def subscribe(self, window: Window) -> bool:
        def work() -> bool:
            span = EVENT_SYSTEM_SOUND, EVENT_OBJECT_END
            if hook := api.SetWinEventHook(*span, None, self._callback, window.pid, 0, WINEVENT_OUTOFCONTEXT):
                self._pids[hook] = window.pid
            return bool(hook)

        return await self._pump.do(work)

    def unsubscribe(self, pid: int) -> None:
        def work() -> None:
            for hook in [hook for hook, each in self._pids.items() if each == pid]:
                api.UnhookWinEvent(hook)
                del self._pids[hook]

        self._pump.start(work)

    async def catch_up(self, window: Window, seconds: float) -> bool:
        handle = handles.handle_of(window)
        try:
            return await self._threads.run(
                ("ping", window.pid), lambda: handles.answers(handle, seconds, 3, 0.001), seconds + 1
            )
        except Stuck:
            return False
