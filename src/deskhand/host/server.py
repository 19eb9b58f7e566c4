"""The host: one process for each desktop, which keeps connections, trees and refs between calls."""

import asyncio
import contextlib
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deskhand import backends, desktops, frames, places
from deskhand.desktops import homes
from deskhand.engine.desktop import Desktop
from deskhand.engine.session import Session
from deskhand.folders import run_folder, state_folder
from deskhand.guard.host_guard import DecideCaller, HostGuard
from deskhand.host.callers import Agent, agent_of, caller_of
from deskhand.host.command_line import CommandLine
from deskhand.host.connections import receive
from deskhand.host.connections.cli import CliConnection
from deskhand.host.connections.rpc import Hello, RpcConnection
from deskhand.host.dispatch import HostContext
from deskhand.host.garbage import Collector
from deskhand.host.sessions import Sessions
from deskhand.model import DeskhandError, WindowKind
from deskhand.system.current import system
from deskhand.tracing.recordings import Recordings

IDLE_SECONDS = 60.0
_SWEEP_SECONDS = 2.0


class Server:
    def __init__(
        self, private: str | None, idle_seconds: float = IDLE_SECONDS, decide: DecideCaller | None = None
    ) -> None:
        self.build = places.build_id()
        self._private = desktops.require(private) if private is not None else None
        self._environment: Mapping[str, str] = self._private.environment if self._private else dict(os.environ)
        self._socket = places.host_socket(private)
        self._log = run_folder() / f"{places.host_key(private)}.log"
        self._sessions = Sessions(state_folder() / "sessions" / places.host_key(private), self._release_unused)
        # What an earlier desktop of this name left when it idled out or was killed.
        self._untold = homes.untold(private) if private is not None else []
        self._host_guard = HostGuard(private, decide)
        self._recordings = Recordings()
        self._collector = Collector()
        self._idle_seconds = idle_seconds
        self._began = self._last_used = time.monotonic()
        self._desktop: Desktop | None = None
        self._opening = asyncio.Lock()
        self._stopping = asyncio.Event()
        self._graceful = False
        self._listener: system.Listener | None = None
        self._connections: dict[asyncio.Task[Any], CliConnection | RpcConnection | None] = {}

    def facts(self) -> dict[str, Any]:
        return {
            "pid": os.getpid(),
            "build": self.build,
            "desktop": self._private and self._private.name,
            "uptime_secs": round(time.monotonic() - self._began),
            "sessions": len(self._sessions.open),
            "socket": self._socket,
            "log": str(self._log),
            "lacking": dict(self._desktop.backend.missing) if self._desktop else {},
        }

    def sessions(self) -> list[Session]:
        return list(self._sessions.open.values())

    async def end_session(self, session: Session) -> None:
        await self._sessions.end(session)

    async def _release_unused(self) -> None:
        if self._desktop and (release := self._desktop.backend.lifetime.release_unused):
            await release({name for session in self.sessions() for name in session.window_ids()})

    def stop(self, *, graceful: bool = False) -> None:
        """Take no more calls. A `graceful` stop lets those that are running finish."""
        if self._listener:
            self._listener.withdraw()
        self._graceful = graceful
        self._stopping.set()

    def context(self, agent: Agent) -> HostContext:
        return HostContext(
            self,
            lambda name: self._session(name, agent),
            self._open,
            self._host_guard,
            caller_of(agent),
            self._recordings,
            self._collector,
        )

    def _session(self, name: str | None, agent: Agent) -> Session:
        session = self._sessions.get(name, agent)
        while self._untold:
            session.notice = ". ".join(filter(None, [session.notice, self._untold.pop().tell()]))
        return session

    async def _open(self) -> Desktop:
        async with self._opening:
            if self._desktop and not self._desktop.backend.lifetime.alive():
                lost, self._desktop = self._desktop, None
                await lost.backend.close()
            if not self._desktop:
                self._desktop = Desktop(await backends.open_backend(self._environment, private=bool(self._private)))
            return self._desktop

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task
        self._connections[task] = None
        try:
            with contextlib.suppress(
                asyncio.CancelledError, asyncio.IncompleteReadError, ConnectionError, DeskhandError
            ):
                if connection := await self._handshake(reader, writer):
                    self._connections[task] = connection
                    await connection.serve()
        finally:
            del self._connections[task]
            self._last_used = time.monotonic()
            writer.close()

    async def _handshake(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> CliConnection | RpcConnection | None:
        """A client's first frame says which kind of connection it wants. None if it is not to be served."""
        if (pid := system.client_pid(writer)) is None:
            return None
        kind, payload = await receive(reader)
        fields = payload.decode(errors="surrogateescape").split("\0")
        connection: CliConnection | RpcConnection
        if kind == frames.HELLO:
            hello = Hello.read(payload)
            build, connection = hello.build, RpcConnection(hello, self.context(agent_of(pid)), reader, writer)
        elif kind == frames.COMMAND_LINE and len(fields) >= 4:
            build, folder, session, format, *argv = fields
            line = CommandLine(argv, Path(folder), session, format)
            connection = CliConnection(line, self.context(agent_of(pid)), reader, writer)
        else:
            return None
        if build == self.build:
            return connection
        writer.write(frames.pack(frames.OUTDATED))
        self.stop(graceful=True)
        return None

    async def run(self) -> None:
        system.on_termination(self.stop)
        # Opened at once, so that whatever a killed host left held down is released. Each call reports a failure.
        with contextlib.suppress(Exception):
            await self._open()
        self._host_guard.open()
        self._collector.begin()
        self._listener = await system.listen(self._socket, self._accept)
        idle = await self._wait_for_end()
        self._listener.close()
        await asyncio.sleep(0)  # lets `stop` write its reply
        if not self._graceful:
            await self._host_guard.dismiss()
        for task, connection in self._connections.items():
            if not (self._graceful and connection and connection.close_when_done()):
                task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        self._host_guard.close()
        for session in self.sessions() if idle else ():
            await self._sessions.expire(session)
        unused = idle and await self._is_unused_default()
        if self._desktop:
            await self._desktop.backend.close()
        if unused and self._private and (keeper := self._private.keeper()):
            keeper.terminate()

    async def _is_unused_default(self) -> bool:
        """The default desktop started by itself, and so leaves by itself, unless that would close an app."""
        if not (self._desktop and self._private and self._private.name == places.DEFAULT_DESKTOP):
            return False
        backend = self._desktop.backend
        notices = await backend.extras.notices.current() if backend.extras.notices else []
        return not await backend.windows.windows() and all(each.kind is not WindowKind.TRAY for each in notices)

    async def _wait_for_end(self) -> bool:
        """True if the host is leaving because it is idle."""
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), min(_SWEEP_SECONDS, self._idle_seconds))
                return False
            backend = self._desktop.backend if self._desktop and self._desktop.backend.lifetime.alive() else None
            if await self._sessions.sweep() or self._connections or (backend and backend.holds_clipboard):
                self._last_used = time.monotonic()
            elif time.monotonic() - self._last_used > self._idle_seconds:
                self.stop()
                return True
