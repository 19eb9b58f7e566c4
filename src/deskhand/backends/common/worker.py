"""Running calls that block, so that one frozen app delays neither the host nor a call to another app."""

import asyncio
import queue
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

T = TypeVar("T")
_Jobs = queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]

_IDLE_SECONDS = 60
# Nothing can end a thread that is stuck in a system call, so their number is limited instead.
_MAX_STUCK = 4


class Stuck(Exception):
    """A call did not return in time. Unless it had `begun`, it never will run."""

    def __init__(self, *, begun: bool) -> None:
        super().__init__("the call did not return in time")
        self.begun = begun


class Workers:
    """A thread for each lane, such as an app. The calls of one lane run in order.

    Each thread runs `prepare` once, and each call inside `around`.
    """

    def __init__(
        self,
        prepare: Callable[[], object] = lambda: None,
        around: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._prepare = prepare
        self._around = around
        self._lock = threading.Lock()
        self._lanes: dict[Hashable, _Jobs] = {}
        self._stuck: Counter[Hashable] = Counter()

    async def run(self, lane: Hashable, work: Callable[[], T], seconds: float) -> T:
        future: Future[T] = Future()
        with self._lock:
            (self._lanes.get(lane) or self._start(lane)).put((future, work))
        waiting = asyncio.wrap_future(future)
        try:
            await asyncio.wait([waiting], timeout=seconds)
            if waiting.done() or future.done():
                return future.result()
            if future.cancel():
                raise Stuck(begun=False)
            self._replace_thread(lane, future)
            raise Stuck(begun=True)
        finally:
            future.cancel()
            if not waiting.cancel():
                waiting.exception()  # marks it as seen

    def _start(self, lane: Hashable) -> _Jobs:
        jobs = self._lanes[lane] = queue.SimpleQueue()
        threading.Thread(target=self._serve, args=(lane, jobs), name=f"worker {lane}", daemon=True).start()
        return jobs

    def _replace_thread(self, lane: Hashable, stuck: Future[Any]) -> None:
        """Give the lane's waiting calls to a new thread. The old one ends when its call returns."""
        with self._lock:
            if self._stuck[lane] >= _MAX_STUCK or not (old := self._lanes.get(lane)):
                return
            self._stuck[lane] += 1
            new = self._start(lane)
            try:
                while True:
                    new.put(old.get_nowait())
            except queue.Empty:
                old.put(None)

        def returned(_: Future[Any]) -> None:
            with self._lock:
                self._stuck -= Counter([lane])

        stuck.add_done_callback(returned)

    def _serve(self, lane: Hashable, jobs: _Jobs) -> None:
        prepared = False
        while job := self._next(lane, jobs):
            future, work = job
            if not future.set_running_or_notify_cancel():
                continue
            try:
                if not prepared:
                    self._prepare()
                    prepared = True
                with self._around():
                    result = work()
            except Exception as error:
                future.set_exception(error)
            else:
                future.set_result(result)

    def _next(self, lane: Hashable, jobs: _Jobs) -> tuple[Future[Any], Callable[[], Any]] | None:
        while True:
            try:
                return jobs.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                with self._lock:
                    if jobs.empty():
                        if self._lanes.get(lane) is jobs:
                            del self._lanes[lane]
                        return None

    async def close(self) -> None:
        with self._lock:
            for jobs in self._lanes.values():
                jobs.put(None)
            self._lanes.clear()
