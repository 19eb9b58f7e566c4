"""Reaching the process that shows prompts, the tray icon and the panel. There is one for each display.

A request is one JSON line on a connection of its own: `{"ask": ...}`, `{"panel": true}` or `{"tray": ...}`.
On the last, a host goes on to send `{"cursor": ...}` for each action.
"""

import asyncio
import contextlib
import json
import os
import time
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from deskhand import places, processes
from deskhand.folders import run_folder
from deskhand.guard.questions import Question
from deskhand.system import thin
from deskhand.system.current import system
from deskhand.system.starting import start_module
from deskhand.waiting import Deadline, retry

_START_SECONDS = 20
# A first start compiles every module, and on Windows a virus scanner reads each as well.
_FIRST_START_SECONDS = 120
# A process that could not start is not tried again at every call.
_RETRY_SECONDS = 5
_WORKING_SECONDS = 1.5


class CouldNotAsk(Exception):
    """Nothing can show a prompt, or what showed it has ended. The text says why."""


class Line:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    def send(self, **message: Any) -> None:
        if not self._writer.is_closing():
            self._writer.write(f"{json.dumps(message)}\n".encode())

    @property
    def backed_up(self) -> bool:
        return bool(self._writer.transport.get_write_buffer_size())

    async def receive(self) -> dict[str, Any]:
        with contextlib.suppress(ConnectionError, ValueError):
            return dict(json.loads(await self._reader.readline()))
        raise CouldNotAsk("the prompt's process ended")

    def close(self) -> None:
        self._writer.close()


class Screen:
    def __init__(self, environment: Mapping[str, str], key: str) -> None:
        self.environment = environment
        # The number is that of the messages' format.
        self._stem = run_folder() / f"{key}.ui1"
        self._address = thin.address(str(self._stem.parent), self._stem.name)
        self._retry_at = 0.0

    @contextlib.asynccontextmanager
    async def line(self) -> AsyncIterator[Line]:
        """Closing the line withdraws what was asked on it."""
        line = await self._connect() or await self._start()
        try:
            yield line
        finally:
            line.close()

    async def ask(self, question: Question, shown: asyncio.Event | None = None) -> str | None:
        """The button that the person chose, or None if the prompt expired."""
        async with self.line() as line:
            line.send(ask=question.model_dump())
            if shown:
                shown.set()
            answer: str | None = (await line.receive())["answer"]
            return answer

    async def _connect(self) -> Line | None:
        line = None
        with contextlib.suppress(OSError, CouldNotAsk, TimeoutError):
            line = Line(*await system.connect(self._address))
            await asyncio.wait_for(line.receive(), _START_SECONDS)  # it greets, unless it is just leaving
            return line
        if line:
            line.close()
        return None

    async def _start(self) -> Line:
        failure = f"the prompt's process did not start (see {self._stem}.log, and run `deskhand doctor`)"
        if time.monotonic() < self._retry_at:
            raise CouldNotAsk(failure)
        lock, log, process = FileLock(f"{self._stem}.starting", timeout=0), Path(f"{self._stem}.log"), None
        try:
            with Deadline(_FIRST_START_SECONDS):  # not the call's, since a prompt outlives its call
                async for _ in retry("the prompt's process", interval=0.02):
                    with contextlib.suppress(Timeout):
                        lock.acquire()
                    if line := await self._connect():
                        return line
                    if lock.is_locked and not process:
                        process = start_module("deskhand.ui", [self._address], self.environment, log)
                    if (process and process.returncode is not None) or time.monotonic() < self._retry_at:
                        break
        finally:
            lock.release(force=True)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        raise CouldNotAsk(failure)


def persons_screen() -> Screen | None:
    """The display of whoever runs this command. Unsetting DISPLAY does not hide one that is known otherwise."""
    if thin.screen_name():
        return Screen(os.environ, places.host_key(None))
    for path in run_folder().glob("screen-*.host"):
        with contextlib.suppress(psutil.Error, OSError):
            if (host := processes.from_pid_file(path)) and (environment := host.environ()):
                return Screen(environment, path.stem)
    return None


class Tray:
    """A host's presence on the person's screen."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._line: Line | None = None
        self._task: asyncio.Task[None] | None = None
        self._calls = 0
        self._working = False
        self._rest: asyncio.TimerHandle | None = None
        self._record = run_folder() / f"{places.host_key(None)}.host"
        processes.write_pid_file(self._record)

    def show(self) -> None:
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._stay())

    async def _stay(self) -> None:
        with contextlib.suppress(CouldNotAsk):
            try:
                async with self._screen.line() as self._line:
                    self._tell(self._working)
                    await self._line.receive()  # nothing comes, so this waits for the process to end
            finally:
                self._line = None

    def _tell(self, working: bool) -> None:
        self._working = working
        if self._line:
            self._line.send(tray="working" if working else "idle")

    def send(self, **message: Any) -> None:
        """Send what is worth showing only now, if the process is there and keeps up."""
        if self._line and not self._line.backed_up:
            self._line.send(**message)

    def count(self, change: int) -> None:
        """A call has begun or ended. The icon stays on a moment longer, so that it does not flicker."""
        self._calls += change
        if self._rest:
            self._rest.cancel()
        if not self._calls:
            self._rest = asyncio.get_running_loop().call_later(_WORKING_SECONDS, self._tell, False)
            return
        self.show()  # its process may have ended
        if not self._working:
            self._tell(True)

    def close(self) -> None:
        self._record.unlink(missing_ok=True)
        if self._task:
            self._task.cancel()
