"""The threads on which Windows is called."""

import asyncio
import ctypes
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes.wintypes import MSG
from typing import Any, TypeVar

from deskhand.backends.common.worker import Stuck, Workers
from deskhand.backends.windows import api, com
from deskhand.model import Code, DeskhandError

T = TypeVar("T")

DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2 = -4
WM_QUIT, WM_APP = 0x12, 0x8000


def _set_dpi_aware() -> None:
    api.SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2)


def prepare_process() -> None:
    """Otherwise Windows scales coordinates, by a different factor on each monitor."""
    # A program that embeds the host may have chosen for its process already, so each thread chooses too.
    api.SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2)
    _set_dpi_aware()
    # The apartment, and so each object in it, outlasts the threads that come and go.
    com.CoIncrementMTAUsage(ctypes.byref(ctypes.c_void_p()))


def _prepare_thread() -> None:
    _set_dpi_aware()
    com.CoInitializeEx(None, com.COINIT_MULTITHREADED)


def not_responding(who: str) -> DeskhandError:
    return DeskhandError(Code.APP_NOT_RESPONDING, f"{who} does not answer", "Wait, then try again.")


class Threads(Workers):
    def __init__(self) -> None:
        super().__init__(_prepare_thread)

    async def call(self, lane: object, work: Callable[[], T], who: str = "the app", seconds: float = 10) -> T:
        try:
            return await self.run(lane, work, seconds)
        except Stuck:
            raise not_responding(who) from None


class Pump:
    """A thread that waits for messages, which is where Windows calls the hooks that the thread has set."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        started: Future[int] = Future()
        threading.Thread(target=self._run, args=(started,), name="hooks", daemon=True).start()
        self._thread = started.result()

    def _run(self, started: Future[int]) -> None:
        _set_dpi_aware()
        message = ctypes.byref(MSG())
        api.PeekMessage(message, None, 0, 0, 0)  # makes the thread's queue
        started.set_result(api.GetCurrentThreadId())
        while api.GetMessage(message, None, 0, 0) > 0:
            while not self._jobs.empty():
                future, work = self._jobs.get()
                try:
                    future.set_result(work())
                except OSError as error:
                    future.set_exception(error)

    def start(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        self._jobs.put((future, work))
        api.PostThreadMessage(self._thread, WM_APP, 0, 0)
        return future

    async def do(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.start(work))

    async def close(self) -> None:
        """A thread's hooks end with it."""
        await self.do(lambda: api.PostThreadMessage(self._thread, WM_QUIT, 0, 0))
