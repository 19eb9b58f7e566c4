"""The events of the apps in use. Sending them slows an app, so the subscription ends after a minute without use."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from dbus_fast import Message

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.bus import REGISTRY, Bus, Peer
from deskhand.backends.atspi.codes import ROOT, role
from deskhand.backends.atspi.dbus import Closed, Connection, NoReply, Request
from deskhand.backends.atspi.matching import Matcher
from deskhand.backends.protocols import NoTree
from deskhand.model import Role, Window

# Apps send only what someone has registered for. The caret's moves are left out.
_EVENTS = ("object:state-changed", "object:children-changed", "object:text-changed", "object:property-change")
_FOLLOW_SECONDS = 60
# An element with this many events in so many seconds is a clock or a progress bar.
_ANIMATION_EVENTS, _MEMORY_SECONDS = 8, 1.5
_MAX_IN_PLACE = 64
_NOT_CONTENT = frozenset({"focused", "active", "armed", "busy", "defunct"})
_BURST_SECONDS, _MAX_CHANGED = 0.3, 2000


class _Event(NamedTuple):
    when: float
    pid: int
    path: str
    # Whether it may have moved or hidden what the element holds.
    reshaped: bool


class Events:
    def __init__(self, bus: Bus, matcher: Matcher) -> None:
        self._bus = bus
        self._matcher = matcher
        # Called with the app's bus name, the element and `reshaped`.
        self.listeners: list[Callable[[str, str, bool], None]] = []
        self.signal_listeners: list[Callable[[Message], None]] = []
        self.on_unsubscribe: list[Callable[[], None]] = []
        self._connection: Connection | None = None
        self._pids: dict[str, int] = {}
        self._recent: deque[_Event] = deque(maxlen=256)
        # The last few times that each element changed, by pid and node id, the least recent element first.
        self._changes: dict[tuple[int, str], list[float]] = {}
        self._expiry: asyncio.TimerHandle | None = None
        self._unsubscribing: asyncio.Task[None] | None = None

    async def follow(self, window: Window, guest: Peer | None = None) -> bool:
        """The events of a `guest`, which holds a plug in the window, count as those of the window's app."""
        peer = guest or self._matcher.known_peer(window)
        if not peer:
            return False
        with contextlib.suppress(NoTree, Closed, NoReply):
            bus = await self._bus.connection()
            if bus is not self._connection:
                self._notify_unsubscribed()
                self._connection, self._pids, bus.on_signal = bus, {}, self._on_signal
                await bus.many(REGISTRY, [_registry("RegisterEvent", name) for name in _EVENTS])
            if peer.name not in self._pids:
                self._pids[peer.name] = window.pid
                await bus.call_daemon("AddMatch", _rule(peer.name))
            if self._expiry:
                self._expiry.cancel()
            self._expiry = asyncio.get_running_loop().call_later(_FOLLOW_SECONDS, self._expire)
            return True
        return False

    def _on_signal(self, signal: Message) -> None:
        if pid := self._pids.get(signal.sender or ""):
            reshaped = signal.member == "ChildrenChanged" or signal.body[:1] in (["showing"], ["visible"], ["expanded"])
            self._recent.append(_Event(time.monotonic(), pid, signal.path or "", reshaped))
            if signal.member != "StateChanged" or signal.body[0] not in _NOT_CONTENT:
                self._note_change(pid, f"{signal.sender}{signal.path}")
            for callback in self.signal_listeners:
                callback(signal)
            for listener in self.listeners:
                listener(signal.sender or "", signal.path or "", reshaped)

    def _note_change(self, pid: int, element: str) -> None:
        now, times = time.monotonic(), self._changes.pop((pid, element), [])
        self._changes[pid, element] = times if times and now - times[-1] < _BURST_SECONDS else [*times[-3:], now]
        if len(self._changes) > _MAX_CHANGED:
            del self._changes[next(iter(self._changes))]

    def changes(self, window: Window, since: float) -> list[tuple[float, str]]:
        own = ((element, times) for (pid, element), times in self._changes.items() if pid == window.pid)
        return sorted((when, element) for element, times in own for when in times if when > since)

    def announces_children(self, window: Window) -> bool:
        peer = self._matcher.known_peer(window)
        return not peer or peer.toolkit.announces_children

    def _notify_unsubscribed(self) -> None:
        for listener in self.on_unsubscribe:
            listener()

    def sources(self, pid: int) -> list[str]:
        """The elements of an app that have sent events lately, the latest first."""
        return list(dict.fromkeys(event.path for event in reversed(self._recent) if event.pid == pid and event.path))

    def last(self, pid: int) -> float:
        horizon = time.monotonic() - _MEMORY_SECONDS
        moments: dict[str, set[float]] = {}
        for when, sender, path, _ in self._recent:
            if sender == pid and when > horizon:
                moments.setdefault(path, set()).add(when)
        steady = (times for times in moments.values() if len({round(when * 50) for when in times}) < _ANIMATION_EVENTS)
        return max(map(max, steady), default=0.0)

    async def only_in_place(self, window: Window, since: float) -> bool:
        peer = self._matcher.known_peer(window)
        if not peer or not peer.toolkit.synchronous or peer.guest:
            return False
        await peer.after_events(calls.count(ROOT))
        events = [event for event in self._recent if event.pid == window.pid and event.when > since]
        if not 0 < len(events) < _MAX_IN_PLACE:
            return False
        # A scroll bar comes and goes with the length of a text.
        kinds = await peer.many([calls.role(event.path) for event in events if event.reshaped])
        return all(role(kind) is Role.SCROLLBAR for kind in kinds)

    def _expire(self) -> None:
        self._notify_unsubscribed()
        if self._connection:
            self._unsubscribing = asyncio.create_task(self._unsubscribe(self._connection, list(self._pids)))
        self._connection, self._pids = None, {}

    @staticmethod
    async def _unsubscribe(bus: Connection, names: list[str]) -> None:
        with contextlib.suppress(Closed, NoReply):
            await bus.many(REGISTRY, [_registry("DeregisterEvent", name) for name in _EVENTS])
            for name in names:
                await bus.call_daemon("RemoveMatch", _rule(name))


def _registry(member: str, event: str) -> Request:
    return Request("/org/a11y/atspi/registry", REGISTRY, member, "s", (event,))


def _rule(name: str) -> str:
    return f"type='signal',sender='{name}',interface='org.a11y.atspi.Event.Object'"
