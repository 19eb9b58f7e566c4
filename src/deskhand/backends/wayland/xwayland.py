"""X apps keep what X gives: sent events, pixels of their own, and notice of what they draw."""

import asyncio
import contextlib
import time
from collections.abc import Mapping
from typing import NamedTuple

import psutil

from deskhand.backends.atspi.events import Events
from deskhand.backends.common.input.hands import Composes
from deskhand.backends.protocols import Hands, Undelivered
from deskhand.backends.x11.activity import X11Activity
from deskhand.backends.x11.background import SentEvents
from deskhand.backends.x11.capture import X11Capture
from deskhand.backends.x11.connection import Connection
from deskhand.backends.x11.keyboard import Keyboard, check_keys
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.model import DeskhandError, Window, WindowKind

_RETRY_SECONDS = 2


class X(NamedTuple):
    connection: Connection
    windows: X11Windows
    activity: X11Activity
    capture: X11Capture
    sent: SentEvents


class XWayland:
    """Connecting starts the server, so that waits until an X app is known to run."""

    check_keys = staticmethod(check_keys)

    def __init__(self, environment: Mapping[str, str], composes: Composes) -> None:
        self._composes = composes
        self._environment = environment
        self.events: Events | None = None
        self.x: X | None = None
        self._twins: dict[str, Window] = {}
        self._tried = self._scanned = -_RETRY_SECONDS - 1.0

    def _list(self, *, connect: bool) -> list[Window]:
        if self.x and self.x.connection.lost:
            self.x = None
        with contextlib.suppress(DeskhandError):
            if connect and not self.x and self.events and time.monotonic() - self._tried > _RETRY_SECONDS:
                self._tried = time.monotonic()
                x = Connection(self._environment)
                windows, keyboard = X11Windows(x), Keyboard(x)
                # Events are followed by the compositor's id for a window, and not by X's.
                activity = X11Activity(x, windows, self.events, follow_events=False)
                sent = SentEvents(x, windows, activity, keyboard, self._composes)
                self.x = X(x, windows, activity, X11Capture(x, activity), sent)
                keyboard.recover()
                self._recovery = asyncio.create_task(self.x.sent.route.recover(windows.now()))
            return self.x.windows.now() if self.x else []
        return []

    def running_windows(self) -> list[Window]:
        """For a compositor that does not say which windows are X's."""
        runs, display = False, self._environment.get("DISPLAY")
        if display and not self.x and time.monotonic() - self._scanned > _RETRY_SECONDS:
            self._scanned = time.monotonic()
            for process in psutil.process_iter(["name"]):
                with contextlib.suppress(psutil.Error):
                    runs |= process.info["name"] == "Xwayland" and display in process.cmdline()
        return self._list(connect=runs)

    def pair(self, numbers: dict[str, int]) -> None:
        """`numbers` maps the compositor's id of each X window to its id in X."""
        connect = bool(self._environment.get("DISPLAY"))
        of_x = {xid(window): window for window in self._list(connect=connect)} if numbers else {}
        self._twins = {name: of_x[number] for name, number in numbers.items() if number in of_x}

    def twin(self, window: Window) -> Window | None:
        """A window as X knows it."""
        return self._twins.get(window.id) if self.x else None

    def popups(self) -> list[Window]:
        return [each for each in self._list(connect=False) if each.kind is WindowKind.POPUP] if self._twins else []

    def visit(self, window: Window, seconds: float) -> contextlib.AbstractAsyncContextManager[Hands]:
        """The background route, which only X apps take."""
        if not self.x or not (twin := self.twin(window)):
            raise Undelivered("a Wayland app takes input from the person's seat alone")
        if twin.bounds != window.bounds:
            raise Undelivered("X and the compositor do not agree on where the window is")
        return self.x.sent.route.visit(twin, seconds)

    async def release(self) -> None:
        if self.x:
            await self.x.sent.route.release()

    async def release_unused(self, in_use: set[str]) -> None:
        if self.x:
            await self.x.sent.release_unused({twin.id for name, twin in self._twins.items() if name in in_use})

    async def close(self) -> None:
        if self.x:
            await self.x.sent.close()
            await self.x.connection.close()
