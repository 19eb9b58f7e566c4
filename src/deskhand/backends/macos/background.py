"""Events posted to a process, which leave the person's pointer and focus alone."""

import contextlib
import functools
import time
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

import HIServices as AX
import Quartz

from deskhand.backends.common.input.device import Device
from deskhand.backends.common.input.held import Held
from deskhand.backends.macos import ax, private, processes, scrolling
from deskhand.backends.macos.accessibility import MacAccessibility
from deskhand.backends.macos.devices import Events
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.threads import Threads
from deskhand.backends.macos.windows import MacWindows, number_of
from deskhand.backends.protocols import Activity, Undelivered
from deskhand.model import Button, Modifier, Point, Window, WindowKind
from deskhand.model.errors import not_on_this_platform
from deskhand.waiting import retry

T = TypeVar("T")
# The window server would fill these in, and AppKit drops a pointer's event that names no window.
_WINDOW_FIELDS = (
    51,  # undocumented: NSEvent's windowNumber
    Quartz.kCGMouseEventWindowUnderMousePointer,
    Quartz.kCGMouseEventWindowUnderMousePointerThatCanHandleThisEvent,
)
# Chromium drops a posted click that lacks the subtype of a trackpad's, NX_SUBTYPE_MOUSE_TOUCH.
_TOUCH = 3
_WHEEL_SECONDS, _STEP = 0.2, 0.02
_CATCH_UP_SECONDS = 2


def _has_command(event: Any) -> bool:
    return bool(Quartz.CGEventGetFlags(event) & Quartz.kCGEventFlagMaskCommand)


class Posting:
    def __init__(
        self, threads: Threads, windows: MacWindows, accessibility: MacAccessibility, activity: Activity
    ) -> None:
        self.threads = threads
        self.windows = windows
        self.accessibility = accessibility
        self.activity = activity

    @contextlib.asynccontextmanager
    async def as_needed(self, window: Window, seconds: float) -> AsyncIterator[Device]:
        """Plainly posted events, unless the app is known to drop those."""
        ACCESSIBILITY.require()  # without it, events are silently dropped
        if self.windows.process(window.pid).engine.is_chromium and not private.lacking(private.FOR_SYNTHETIC):
            async with self._pretending(window):
                yield _Posted(self, window, synthetic=True)
        else:
            yield _Posted(self, window)

    @contextlib.asynccontextmanager
    async def synthetically(self, window: Window, seconds: float) -> AsyncIterator[Device]:
        ACCESSIBILITY.require()
        if lacking := private.lacking(private.FOR_SYNTHETIC):
            message = f"this version of macOS lacks what the synthetic route needs: {', '.join(lacking)}"
            raise not_on_this_platform(message, "Leave out --tier synthetic.")
        async with self._pretending(window):
            yield _Posted(self, window, synthetic=True, is_named=True)

    @contextlib.asynccontextmanager
    async def _pretending(self, window: Window) -> AsyncIterator[None]:
        """The app is made to believe that the window has the focus. Chromium takes no click otherwise."""
        if window.is_notice:
            raise Undelivered("there is no window to take it")
        # In the app that the person is using, this would move their focus for real.
        pretend = processes.front_pid() != window.pid
        try:
            if pretend and not private.pretend_focus(window.pid, number_of(window), True):
                raise Undelivered("the window server refused to pass the focus on")
            await self.activity.catch_up(window, _CATCH_UP_SECONDS)
            yield
            await self.activity.catch_up(window, _CATCH_UP_SECONDS)
        finally:
            if pretend and processes.front_pid() != window.pid:
                private.pretend_focus(window.pid, number_of(window), False)


class _Posted(Events):
    def __init__(self, posting: Posting, window: Window, *, synthetic: bool = False, is_named: bool = False) -> None:
        """If the route `is_named`, the caller wants it tried even for what may be dropped."""
        super().__init__()
        self._posting = posting
        self._window = window
        self._synthetic, self._is_named = synthetic, is_named
        self._is_chromium = posting.windows.process(window.pid).engine.is_chromium
        self._takes_keys = False
        self._menus = [
            each for each in posting.windows.now() if (each.kind, each.pid) == (WindowKind.POPUP, window.pid)
        ]

    async def _call(self, work: Callable[[], T]) -> T:
        try:
            return await self._posting.threads.call(self._window.pid, self._window.app_name, work)
        except ax.Gone as why:
            raise Undelivered(str(why) or "the window has closed") from None

    def send(self, event: Any, point: Point | None) -> None:
        pid = self._window.pid
        if point:
            self._aim(event, point)
        if point and self._synthetic:
            Quartz.CGEventSetIntegerValueField(event, Quartz.kCGEventTargetUnixProcessID, pid)
            if Quartz.CGEventGetType(event) != Quartz.kCGEventScrollWheel:
                Quartz.CGEventSetIntegerValueField(event, Quartz.kCGMouseEventSubtype, _TOUCH)
        elif self._synthetic and self._is_chromium and not self._menus and not _has_command(event):
            private.authenticate(pid, event)
        else:
            Quartz.CGEventPostToPid(pid, event)
            return
        private.post(pid, event)
        Events.last_sent = time.monotonic()

    def _aim(self, event: Any, point: Point) -> None:
        if private.lacking(private.FOR_POINTER):
            raise Undelivered("this version of macOS cannot aim a posted event at a window")
        window = next((each for each in self._menus if each.bounds.holds(point)), self._window)
        for field in _WINDOW_FIELDS:
            Quartz.CGEventSetIntegerValueField(event, field, number_of(window))
        private.set_window_location(event, Point(point.x - window.bounds.x, point.y - window.bounds.y))

    async def button(self, point: Point, button: Button, down: bool, clicks: int, held: Held) -> None:
        """A page in Chromium takes a posted right click for a left one."""

        def show_menu() -> None:
            facts, chain = self._posting.windows.facts(self._window), ax.hit(self._window.pid, point)
            if not facts or facts.element not in chain:
                raise Undelivered("another of the app's windows lies at that point")
            ax.perform(chain[0], AX.kAXShowMenuAction)

        if button is not Button.RIGHT or not self._is_chromium:
            await super().button(point, button, down, clicks, held)
        elif down:
            await self._call(show_menu)

    async def wheel(self, point: Point, dx: int, dy: int, held: Held) -> None:
        """Many apps never get a posted wheel event. The scroll bar tells, and is then set instead."""
        area = self._posting.accessibility.area_at(self._window, point)
        before = await self._call(lambda: scrolling.position(area))
        if (before is None or held.modifiers) and not self._synthetic:
            raise Undelivered("a posted wheel event may be dropped, and nothing here would tell")
        await super().wheel(point, dx, dy, held)
        if before is not None and not held.modifiers:
            await self._posting.activity.catch_up(self._window, _CATCH_UP_SECONDS)
            async for last in retry("the scroll bar to move", 0, at_least=_WHEEL_SECONDS, interval=_STEP):
                if await self._call(lambda: scrolling.position(area)) != before:
                    break
                if last:
                    notch = scrolling.NOTCH_POINTS
                    await self._call(functools.partial(scrolling.by_points, area, dx * notch, dy * notch))

    async def key(self, key: str, down: bool, held: Held) -> None:
        if down:
            # A menu's shortcut needs a key window, and an app in the background has none.
            if Modifier.SUPER in held.modifiers and not self._is_named and processes.front_pid() != self._window.pid:
                raise Undelivered("an app in the background ignores most Command shortcuts")
            await self._ready_for_keys()
        await super().key(key, down, held)

    async def text(self, text: str, held: Held) -> None:
        await self._ready_for_keys()
        await super().text(text, held)

    async def _ready_for_keys(self) -> None:
        """Keys go to an app, which gives them to its focused window, and drops them if nothing there has the focus."""
        if self._takes_keys or self._menus:
            return
        facts, in_front = self._posting.windows.facts(self._window), processes.front_pid() == self._window.pid
        if self._is_chromium and not (in_front or self._is_named or (self._synthetic and private.can_authenticate())):
            raise Undelivered("on this version of macOS, Chromium may drop keys unless its window has the focus")

        def check() -> None:
            if not facts:
                raise Undelivered("the app does not say which of its windows would get the keys")
            app, own = ax.application(self._window.pid), (facts.element, ax.ancestor(facts.element, AX.kAXWindowRole))

            def is_focused() -> bool:
                return (focused := ax.get(app, AX.kAXFocusedWindowAttribute)) is not None and focused in own

            if not is_focused() and not in_front:
                ax.force(own[1] or own[0], AX.kAXMainAttribute, True)
            if not is_focused():
                raise Undelivered("another of the app's windows would get the keys")
            if not ax.get(app, AX.kAXFocusedUIElementAttribute):
                raise Undelivered("nothing in the app has the focus, so keys would be dropped")

        await self._call(check)
        self._takes_keys = True
