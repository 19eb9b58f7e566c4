"""Turning on a browser's accessibility tree. That slows it, so it is turned off once no session uses its windows."""

import contextlib
from collections.abc import Iterator

from deskhand.backends.macos import ax
from deskhand.backends.macos.processes import Engine
from deskhand.backends.macos.threads import Threads
from deskhand.model import DeskhandError, Window

_ENHANCED = "AXEnhancedUserInterface"
_SWITCHES = {Engine.ELECTRON: "AXManualAccessibility", Engine.CHROMIUM: _ENHANCED, Engine.FIREFOX: _ENHANCED}


@contextlib.contextmanager
def unanimated(pid: int) -> Iterator[None]:
    """With this switch on, AppKit animates a move, and drops one that comes meanwhile."""
    app = ax.application(pid)
    was_on = ax.get(app, _ENHANCED)
    if was_on:
        ax.force(app, _ENHANCED, False)
    try:
        yield
    finally:
        if was_on:
            ax.force(app, _ENHANCED, True)


class BrowserTrees:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        # By pid: the switch, unless it was on already, and the windows that were read.
        self._enabled: dict[int, tuple[str | None, set[str]]] = {}

    async def enable(self, window: Window, engine: Engine) -> bool:
        """True if it was turned on just now."""
        if not (switch := _SWITCHES.get(engine)):
            return False

        def turn_on() -> bool:
            app = ax.application(window.pid)
            if ax.get(app, switch):
                return False
            ax.force(app, switch, True)  # Chromium answers with an error, but does it
            return True

        now = window.pid not in self._enabled and await self._threads.call(window.pid, window.app_name, turn_on)
        self._enabled.setdefault(window.pid, (switch if now else None, set()))[1].add(window.id)
        return now

    async def disable_unused(self, in_use: set[str]) -> None:
        for pid in [pid for pid, (_, windows) in self._enabled.items() if not windows & in_use]:
            if switch := self._enabled.pop(pid, (None, None))[0]:
                await self._turn_off(pid, switch)

    async def _turn_off(self, pid: int, switch: str) -> None:
        with contextlib.suppress(DeskhandError):
            await self._threads.call(pid, "the app", lambda: ax.force(ax.application(pid), switch, False))

    async def close(self) -> None:
        await self.disable_unused(set())
