"""A call's deadline and log, and the one way to wait.

The host opens a `Deadline` for each call. Any layer below waits through `retry` or `wait_for`, which take their time
from that deadline and record in its log what they waited for. Outside a call, a wait has only its own limit.
"""

import asyncio
import inspect
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar, overload

T = TypeVar("T")
Sleep = Callable[[float], Awaitable[object]]
_MAX_LOG_ENTRIES = 100
_STRICT_RESERVE = 0.3
_FIRST_INTERVAL, _MAX_INTERVAL = 0.01, 0.15
_CURRENT: "ContextVar[Deadline | None]" = ContextVar("deadline", default=None)


@dataclass(slots=True)
class _Entry:
    at_ms: int
    text: str


class Deadline:
    """Use it in a `with` statement, which makes it the current one."""

    def __init__(self, seconds: float, *, is_strict: bool = False) -> None:
        self.seconds = seconds
        # A timeout that the caller gave bounds the whole call. The default, and 0, give way to progress.
        self.is_strict = is_strict
        self._outer = _CURRENT.get()  # of the script or batch that this call is a step of
        self._entries: deque[_Entry] = deque(maxlen=_MAX_LOG_ENTRIES)
        self._created = time.monotonic()
        self._pauses, self._paused_at, self._paused_for = 0, 0.0, 0.0
        self._closed = self._was_moved = False
        self.restart()

    def __enter__(self) -> "Deadline":
        self._token = _CURRENT.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        # A background task that the call started still sees this deadline, and must not be bound by it.
        self._closed = True
        _CURRENT.reset(self._token)

    def now(self) -> float:
        """A monotonic clock that stands still while the deadline is paused."""
        return (self._paused_at if self._pauses else time.monotonic()) - self._paused_for

    @property
    def left(self) -> float:
        return max(0.0, self._end - self.now())

    @property
    def elapsed_ms(self) -> int:
        return round((self.now() - self._start) * 1000)

    @property
    def is_overdue(self) -> bool:
        return self.is_strict and self.seconds < self.now() - self._start

    @property
    def is_nested(self) -> bool:
        return self._outer is not None

    @property
    def is_paused(self) -> bool:
        return self._pauses > 0

    @property
    def log(self) -> list[str]:
        return [f"{entry.at_ms} ms: {entry.text}" for entry in self._entries]

    def note(self, text: str) -> _Entry:
        self._entries.append(entry := _Entry(round((time.monotonic() - self._created) * 1000), text))
        return entry

    def restart(self) -> None:
        self._start = self.now()
        self._end = self._start + self.seconds

    def reserve(self, seconds: float) -> None:
        """Move the deadline so that this much time is left. Input that was begun must be finished and checked."""
        seconds = min(seconds, _STRICT_RESERVE) if self.is_strict else seconds
        if self.left < seconds:
            if not self._was_moved:
                self.note("moved the deadline, to finish what was begun")
            self._was_moved = True
            self._end = self.now() + seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock while waiting for the person's answer, for the enclosing script too."""
        chain = [self]
        while outer := chain[-1]._outer:
            chain.append(outer)
        for each in chain:
            each._paused_at = each._paused_at if each._pauses else time.monotonic()
            each._pauses += 1
        try:
            yield
        finally:
            for each in chain:
                each._pauses -= 1
                each._paused_for += 0 if each._pauses else time.monotonic() - each._paused_at


def _current() -> Deadline:
    deadline = _CURRENT.get()
    return deadline if deadline and not deadline._closed else Deadline(math.inf)


def note(text: str) -> None:
    """Add a line to the current call's log. Callers and traces get it, so never include typed text."""
    _current().note(text)


def time_left(at_most: float = math.inf, *, at_least: float = 0.0) -> float:
    """The timeout for a single blocking step, such as waiting for a reply."""
    return max(at_least, min(at_most, _current().left))


class retry:
    """Iterate once at once, then at intervals until the time is up. Yields True on the last attempt.

    The time is what the call has left, capped by `at_most`. `at_least` overrides the deadline: it is for clean-up, and
    for the second half of a step that must not be left half done. Without an `interval`, the pauses grow from 10 to
    150 ms. `sleep` may return early, as when an event arrives.
    """

    def __init__(
        self,
        what: str,
        at_most: float = math.inf,
        *,
        at_least: float = 0.0,
        interval: float | None = None,
        sleep: Sleep = asyncio.sleep,
    ) -> None:
        self._what, self._interval, self._sleep = what, interval, sleep
        self._deadline = _current()
        self._start = self._deadline.now()
        self._end = self._start + time_left(at_most, at_least=at_least)
        self._backoff = _FIRST_INTERVAL
        self._attempt_start: float | None = None
        self._entry: _Entry | None = None
        self._done = False

    def __aiter__(self) -> "retry":
        return self

    async def __anext__(self) -> bool:
        now = self._deadline.now
        if self._done:
            raise StopAsyncIteration
        if self._attempt_start is not None:
            self._entry = self._entry or self._deadline.note(f"waited for {self._what}")
            # An app that is slow to read gets half as long again for its own work.
            pause = self._interval or max(self._backoff, (now() - self._attempt_start) / 2)
            self._backoff = min(self._backoff * 1.5, _MAX_INTERVAL)
            await self._sleep(max(0.0, min(pause, self._end - now())))
            self._entry.text = f"waited {round((now() - self._start) * 1000)} ms for {self._what}"
        self._attempt_start = now()
        self._done = self._attempt_start >= self._end
        if self._done and self._entry:
            self._entry.text += ", until the time was up"
        return self._done


@overload
async def wait_for(
    what: str, probe: Callable[[], Awaitable[T]], at_most: float = ..., *, at_least: float = ..., sleep: Sleep = ...
) -> T: ...
@overload
async def wait_for(
    what: str, probe: Callable[[], T], at_most: float = ..., *, at_least: float = ..., sleep: Sleep = ...
) -> T: ...
async def wait_for(
    what: str,
    probe: Callable[[], object],
    at_most: float = math.inf,
    *,
    at_least: float = 0.0,
    sleep: Sleep = asyncio.sleep,
) -> object:
    """Poll a cheap probe every 10 ms. Returns its first true answer, or its last one when the time is up."""
    async for _ in retry(what, at_most, at_least=at_least, interval=_FIRST_INTERVAL, sleep=sleep):
        found = probe()
        if found := await found if inspect.isawaitable(found) else found:
            break
    return found
