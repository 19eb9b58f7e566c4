"""The client of `deskhand.ui`, the process that shows prompts, the tray icon and the panel on a display.

A request is one JSON line on a connection of its own: `{"ask": ...}`, `{"panel": true}`, `{"stopped_by": ...}`,
`{"draw_cursor": ...}` or `{"tray": ...}`. On the last, a host goes on to send `{"cursor": ...}` for each action.
"""

import asyncio
import contextlib
import json
import os
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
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


@dataclass
class UiConnection:
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter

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


class UiClient:
    def __init__(self, environment: Mapping[str, str], key: str) -> None:
        self.environment = environment
        # The number is that of the messages' format.
        self._stem = run_folder() / f"{key}.ui1"
        self._address = thin.address(str(self._stem.parent), self._stem.name)
        self._retry_at = 0.0

    @contextlib.asynccontextmanager
    async def connection(self) -> AsyncIterator[UiConnection]:
        """Closing the connection withdraws what was asked on it."""
        connection = await self._connect() or await self._start()
        with contextlib.closing(connection):
            yield connection

    async def ask(self, question: Question) -> str | None:
        """The button that the person chose, or None if the prompt expired."""
        async with self.connection() as connection:
            connection.send(ask=question.model_dump())
            answer: str | None = (await connection.receive())["answer"]
            return answer

    async def _connect(self) -> UiConnection | None:
        connection = None
        with contextlib.suppress(OSError, CouldNotAsk, TimeoutError):
            connection = UiConnection(*await system.connect(self._address))
            await asyncio.wait_for(connection.receive(), _START_SECONDS)  # it greets, unless it is just leaving
            return connection
        if connection:
            connection.close()
        return None

    async def _start(self) -> UiConnection:
        failure = f"the prompt's process did not start (see {self._stem}.log, and run `deskhand doctor`)"
        if time.monotonic() < self._retry_at:
            raise CouldNotAsk(failure)
        lock, log, process = FileLock(f"{self._stem}.starting", timeout=0), Path(f"{self._stem}.log"), None
        try:
            with Deadline(_FIRST_START_SECONDS):  # not the call's, since a prompt outlives its call
                async for _ in retry("the prompt's process", interval=0.02):
                    with contextlib.suppress(Timeout):
                        lock.acquire()
                    if connection := await self._connect():
                        return connection
                    if lock.is_locked and not process:
                        process = start_module("deskhand.ui", [self._address], self.environment, log)
                    if (process and process.returncode is not None) or time.monotonic() < self._retry_at:
                        break
        finally:
            lock.release(force=True)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        raise CouldNotAsk(failure)


def persons_ui() -> UiClient | None:
    """The display of whoever runs this command. Unsetting DISPLAY does not hide one that is known otherwise."""
    if thin.screen_name():
        return UiClient(os.environ, places.host_key(None))
    for path in run_folder().glob("screen-*.host"):
        with contextlib.suppress(psutil.Error, OSError):
            if (host := processes.from_pid_file(path)) and (environment := host.environ()):
                return UiClient(environment, path.stem)
    return None


class TrayClient:
    """A host's connection for the tray icon and the agent cursor."""

    def __init__(self, ui: UiClient) -> None:
        self._ui = ui
        self._connection: UiConnection | None = None
        self._task: asyncio.Task[None] | None = None
        self._working = False
        self.stop_prefix: str | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._record = run_folder() / f"{places.host_key(None)}.host"
        processes.write_pid_file(self._record)
        self._ensure_connected()

    def _ensure_connected(self) -> None:
        if not self._task or self._task.done():
            self._task = asyncio.create_task(self._stay_connected())

    async def _stay_connected(self) -> None:
        with contextlib.suppress(CouldNotAsk):
            try:
                async with self._ui.connection() as self._connection:
                    self._send_state(self._working)
                    await self._connection.receive()  # nothing comes, so this waits for the process to end
            finally:
                self._connection = None

    def _send_state(self, working: bool) -> None:
        self._working = working
        if self._connection:
            self._connection.send(tray="working" if working else "idle", stop_prefix=self.stop_prefix)

    def send(self, **message: Any) -> None:
        """Dropped if the process is not there or lags, since it would be stale later."""
        if self._connection and not self._connection.backed_up:
            self._connection.send(**message)

    async def request(self, **message: Any) -> dict[str, Any]:
        if not self._connection:
            raise CouldNotAsk("the prompt's process is not running")
        async with self._ui.connection() as connection:
            connection.send(**message)
            return await connection.receive()

    def set_working(self, working: bool) -> None:
        """A call has begun or ended. The icon stays on a moment longer, so that it does not flicker."""
        if self._idle_timer:
            self._idle_timer.cancel()
        if not working:
            self._idle_timer = asyncio.get_running_loop().call_later(_WORKING_SECONDS, self._send_state, False)
            return
        self._ensure_connected()  # its process may have ended
        if not self._working:
            self._send_state(True)

    def close(self) -> None:
        self._record.unlink(missing_ok=True)
        if self._task:
            self._task.cancel()
