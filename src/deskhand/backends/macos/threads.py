"""Waiting for macOS without holding up the host."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import CoreFoundation as CF
import objc

from deskhand.backends.common.worker import Stuck, Workers
from deskhand.backends.macos import ax
from deskhand.model.errors import not_responding

T = TypeVar("T")
# Each AX request has its own timeout. This bounds a job of many.
_JOB_SECONDS = 20
_NEVER = 1e10


class Threads(Workers):
    def __init__(self) -> None:
        super().__init__(around=objc.autorelease_pool)

    async def call(self, pid: int, name: str, work: Callable[[], T]) -> T:
        try:
            return await self.run(pid, work, _JOB_SECONDS)
        except (ax.Hung, Stuck):
            raise not_responding(f"{name} does not answer") from None


async def completed(start: Callable[[Callable[[Any, Any], None]], object], seconds: float) -> tuple[Any, Any]:
    """The result and the error that a completion handler gets, on whatever thread. Raises `TimeoutError`."""
    loop = asyncio.get_running_loop()
    answer: asyncio.Future[tuple[Any, Any]] = loop.create_future()

    def resolve(result: Any, error: Any) -> None:
        if not answer.done():
            answer.set_result((result, error))

    def handler(result: Any, error: Any) -> None:
        # An exception that leaves a block ends the process.
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(resolve, result, error)

    with objc.autorelease_pool():
        start(handler)
    return await asyncio.wait_for(answer, seconds)


class RunLoop:
    """A thread that serves observers and the event tap, since the main thread runs asyncio."""

    def __init__(self) -> None:
        self._loop: Any = None
        self._closed = False
        ready = threading.Event()
        threading.Thread(target=self._run, args=(ready,), name="run loop", daemon=True).start()
        ready.wait()

    def _run(self, ready: threading.Event) -> None:
        try:
            self._loop = CF.CFRunLoopGetCurrent()
            # A run loop with nothing in it returns at once.
            timer = CF.CFRunLoopTimerCreate(None, _NEVER, 0, 0, 0, lambda *_: None, None)
            CF.CFRunLoopAddTimer(self._loop, timer, CF.kCFRunLoopDefaultMode)
        finally:
            ready.set()
        while not self._closed:
            with objc.autorelease_pool():
                CF.CFRunLoopRunInMode(CF.kCFRunLoopDefaultMode, _NEVER, True)

    def add(self, source: Any) -> None:
        CF.CFRunLoopAddSource(self._loop, source, CF.kCFRunLoopDefaultMode)
        CF.CFRunLoopWakeUp(self._loop)

    def remove(self, source: Any) -> None:
        CF.CFRunLoopRemoveSource(self._loop, source, CF.kCFRunLoopDefaultMode)

    async def close(self) -> None:
        self._closed = True
        CF.CFRunLoopStop(self._loop)
