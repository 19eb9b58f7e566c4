"""Whether an app is still reacting: what it draws, whether it answers a ping, and whether it runs."""

import asyncio
import functools
import itertools
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from xcffib import composite, damage, xproto

from deskhand.backends.atspi.endpoint import is_busy
from deskhand.backends.atspi.events import Events
from deskhand.backends.x11.connection import Connection, clock, numbers, reply
from deskhand.backends.x11.repaints import Repaints
from deskhand.backends.x11.windows import X11Windows, xid
from deskhand.model import Rect, Window
from deskhand.waiting import retry

_FOLLOW_SECONDS = 60
_CARET_WIDTH = 4
_MAX_AREAS = 100
# An area that is drawn this often within this many seconds is an animation, which never ends by waiting.
_ANIMATION_FRAMES, _MEMORY_SECONDS = 6, 1.5
# A thin strip that slides sideways, as in a progress bar, is drawn in a new place each time. No text is this thin.
_STRIP_HEIGHT = 8
# An animation that has not drawn for so long has stopped, or its app is at work.
FRAME_SECONDS = 0.04
_REPAINT_QUIET = 0.06
_INPUT_METHOD_SECONDS = 1


@dataclass(slots=True)
class _Followed:
    began: float
    expiry: asyncio.TimerHandle | None = None
    drawn: deque[tuple[float, Rect]] = field(default_factory=lambda: deque(maxlen=512))
    painted: bool = False
    # All that was drawn since the tree was last read, and whether none of it can have been missed.
    unread: dict[Rect, float] = field(default_factory=dict)
    whole: bool = False


def _track(area: Rect) -> Rect:
    """What the frames of one animation have in common."""
    return Rect(0, area.y, 0, area.height) if area.height <= _STRIP_HEIGHT else area


def _animations(drawn: Iterable[tuple[float, Rect]]) -> set[Rect]:
    frames = Counter(track for _, track in {(round(when * 100), _track(area)) for when, area in drawn})
    return {track for track, number in frames.items() if number >= _ANIMATION_FRAMES}


async def wait_until_idle(busy: Callable[[], bool], seconds: float) -> bool:
    """Wait until three checks in a row find an app asleep. The first try does not count: it may not have woken yet."""
    idle_checks = -1
    async for _ in retry("the app to be idle", 0, at_least=seconds, interval=0.004):
        idle_checks = 0 if idle_checks < 0 or busy() else idle_checks + 1
        if idle_checks == 3:
            return True
    return False


async def wait_for_input_method(x: Connection, pid: int) -> None:
    """An app may pass each key through IBus, and look it up only when it comes back. Nothing announces that."""
    if numbers(x.property(x.root, "XIM_SERVERS")):
        ibus = [each.pid for each in psutil.process_iter(["name"]) if (each.info["name"] or "").startswith("ibus-")]
        await wait_until_idle(lambda: is_busy(pid) or any(map(_has_running_thread, ibus)), _INPUT_METHOD_SECONDS)


def _has_running_thread(pid: int) -> bool:
    try:
        stats = [(task / "stat").read_bytes() for task in Path(f"/proc/{pid}/task").iterdir()]
    except OSError:
        return True
    return any(stat.rpartition(b") ")[2][:1] in b"RD" for stat in stats)


class X11Activity:
    def __init__(self, x: Connection, windows: X11Windows, events: Events, *, follow_events: bool = True) -> None:
        self._x = x
        self._windows = windows
        # Accessibility events tell of changes that an app has not drawn.
        self._events = events
        self._follow_events = follow_events
        self._damage = Repaints(x, self._on_repaint) if x.extension(damage) else None
        self._composite = x.extension(composite, 0, 4)
        self._followed: dict[int, _Followed] = {}
        self._pings: set[int] = set()
        self._ping = x.atom("_NET_WM_PING")
        self._last_stamp = 0
        self._last_mapping = self._last_creation = 0.0
        x.listeners.append(self._on_event)

    def _on_repaint(self, number: int, when: float, area: Rect) -> None:
        if (followed := self._followed.get(number)) and area.width > _CARET_WIDTH:
            followed.drawn.append((when, area))
            followed.unread[area] = when
            if len(followed.unread) > _MAX_AREAS:
                followed.unread = {functools.reduce(Rect.union, followed.unread): when}

    def _read_repaints(self) -> None:
        if self._damage:
            self._damage.sync()

    def _on_event(self, event: Any) -> None:
        if isinstance(event, xproto.ClientMessageEvent):
            if event.data.data32[0] == self._ping:
                self._pings.discard(event.data.data32[1])
        elif isinstance(event, xproto.DestroyNotifyEvent):
            # The server gives the number to the next app's window.
            if (gone := self._followed.pop(event.window, None)) and gone.expiry:
                gone.expiry.cancel()
            if gone and self._damage:
                self._damage.unwatch(event.window)
        elif isinstance(event, xproto.CreateNotifyEvent):
            self._last_creation = time.monotonic()
        elif isinstance(event, xproto.MapNotifyEvent | xproto.UnmapNotifyEvent):
            self._last_mapping = time.monotonic()
            if followed := self._followed.get(event.window):
                followed.whole = False

    async def follow(self, window: Window) -> None:
        number = xid(window)
        followed = self._followed.get(number)
        if followed is None:
            followed = self._followed[number] = _Followed(time.monotonic())
            # With pixels of its own, a covered window reports what it draws, and a covered browser goes on drawing.
            if self._composite:
                self._composite.RedirectWindow(number, composite.Redirect.Automatic)
            self._x.sync()
            if self._damage:
                self._damage.watch(number)
        if followed.expiry:
            followed.expiry.cancel()
        followed.expiry = asyncio.get_running_loop().call_later(_FOLLOW_SECONDS, self._unfollow, number)
        if self._follow_events:
            await self._events.follow(window)

    def drawn(self, window: Window) -> dict[Rect, float] | None:
        attributes = reply(self._x.core.GetWindowAttributes(xid(window)))
        self._x.pump()
        self._read_repaints()
        followed = self._followed.get(xid(window))
        if not followed:
            return None
        unread, whole, followed.unread = followed.unread, followed.whole, {}
        # A window on another workspace, or on a server without these extensions, draws unseen or not at all.
        followed.whole = bool(
            attributes and attributes.map_state == xproto.MapState.Viewable and self._damage and self._composite
        )
        corner = window.outlines[0]
        return (
            {area.moved(corner.x, corner.y): when for area, when in unread.items()}
            if whole and followed.whole
            else None
        )

    def silent_repaints(self, window: Window, since: float) -> list[tuple[float, Rect]]:
        followed, corner = self._followed.get(xid(window)), window.outlines[0]
        if not followed or self._events.announces_children(window):
            return []
        self._read_repaints()
        return [(when, area.moved(corner.x, corner.y)) for when, area in followed.drawn if when > since]

    def repaints(self, window: Window, since: float) -> list[Rect] | None:
        followed, corner = self._followed.get(xid(window)), window.outlines[0]
        if not followed or not self._damage:
            return None
        self._read_repaints()
        drawn = followed.drawn
        if followed.began > since or (len(drawn) == drawn.maxlen and drawn[0][0] > since):
            return [window.bounds]
        recent = itertools.takewhile(lambda each: each[0] > since, reversed(drawn))
        return [area.moved(corner.x, corner.y) for area in {area for _, area in recent}]

    def _unfollow(self, number: int) -> None:
        del self._followed[number]
        if self._x.lost:
            return
        if self._damage:
            self._damage.unwatch(number)
        if self._composite:
            self._composite.UnredirectWindow(number, composite.Redirect.Automatic)
        self._x.raw.flush()

    async def painted(self, window: Window, seconds: float) -> None:
        """Wait until a window that was given pixels of its own has filled those that were covered."""
        followed = self._followed.get(xid(window))
        if not followed or followed.painted:
            return
        if not await self.catch_up(window, seconds):
            return
        async for _ in retry("the window to repaint", 0, at_least=seconds, interval=0.005):
            drew = max(followed.began, await self.last_change(window, followed.began))
            is_quiet = time.monotonic() - drew > _REPAINT_QUIET
            if is_quiet and (not await self.busy(window) or await self.animates(window, time.monotonic())):
                break
        followed.painted = True

    async def catch_up(self, window: Window, seconds: float) -> bool:
        x, number = self._x, xid(window)
        if self._ping not in numbers(x.property(number, "WM_PROTOCOLS")):
            # The server has woken the app by now, so it has caught up once it sleeps again.
            return await wait_until_idle(lambda: is_busy(window.pid), seconds)
        stamp = self._last_stamp = max(clock(), self._last_stamp + 1) & 0xFFFFFFFF
        self._pings.add(stamp)
        x.message(number, "WM_PROTOCOLS", self._ping, stamp, number, to_manager=False)
        try:
            return await x.until("a ping", lambda: stamp not in self._pings or not self._windows.find(number), seconds)
        finally:
            self._pings.discard(stamp)

    async def last_change(self, window: Window, since: float) -> float:
        self._read_repaints()
        self._x.sync()
        animations = _animations(drawn := self._recently_drawn(window))
        drew = max((when for when, area in drawn if _track(area) not in animations), default=0.0)
        return max(drew, self._last_mapping, self._events.last(window.pid))

    async def animates(self, window: Window, since: float) -> bool:
        self._read_repaints()
        drawn, horizon = self._recently_drawn(window), time.monotonic() - FRAME_SECONDS
        earlier = _animations(each for each in drawn if each[0] < since)
        return any(when > horizon and _track(area) in earlier for when, area in drawn)

    def _recently_drawn(self, window: Window) -> list[tuple[float, Rect]]:
        followed, horizon = self._followed.get(xid(window)), time.monotonic() - _MEMORY_SECONDS
        return [each for each in followed.drawn if each[0] > horizon] if followed else []

    async def changed_in_place(self, window: Window, since: float) -> bool:
        if not await self._events.only_in_place(window, since):
            return False
        self._x.sync()
        return max(self._last_mapping, self._last_creation) < since and not _has_running_thread(window.pid)

    async def busy(self, window: Window) -> bool:
        return is_busy(window.pid)
