"""One client's connection to the host."""

import asyncio
import contextlib
from pathlib import Path
from typing import Protocol

from deskhand import frames
from deskhand.host.callers import Agent, agent_of
from deskhand.host.command_line import CommandLine, Output
from deskhand.host.conversation import Conversation, Hello, beating
from deskhand.host.dispatch import Setting, explained
from deskhand.host.link import Link
from deskhand.model.errors import Code, DeskhandError
from deskhand.registry import Place
from deskhand.system.current import system


class Owner(Protocol):
    build: str

    def setting(self, agent: Agent) -> Setting: ...

    def stop(self, *, patient: bool = False) -> None: ...


class Connection:
    def __init__(self, owner: Owner, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._working = False
        self._conversation: Conversation | None = None
        self._owner = owner
        self._reader = reader
        self._writer = writer

    def finishes(self) -> bool:
        """Take no further call. True if one is running, after which the connection ends by itself."""
        return self._conversation.finishes() if self._conversation else self._working

    async def serve(self) -> None:
        pid = system.client_pid(self._writer)
        if pid is None:
            return
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, DeskhandError):
            kind, payload = await self._receive()
            if kind == frames.HELLO:
                await self._converse(payload, pid)
                return
            fields = payload.decode(errors="surrogateescape").split("\0")
            if kind != frames.COMMAND_LINE or len(fields) < 4:
                return
            build, folder, session, format, *argv = fields
            if self._outdated(build):
                return
            self._working = True
            output = await self._answer(CommandLine(argv, Path(folder), session, format), agent_of(pid))
            self._writer.write(frames.pack(frames.YOURS) if output is None else _packed(output))
            await self._writer.drain()

    def _outdated(self, build: str) -> bool:
        if build != self._owner.build:
            self._writer.write(frames.pack(frames.OUTDATED))
            self._owner.stop(patient=True)
        return build != self._owner.build

    async def _converse(self, greeting: bytes, pid: int) -> None:
        hello = Hello.read(greeting)
        if not self._outdated(hello.build):
            self._conversation = Conversation(hello.link(self._owner.setting(agent_of(pid))), self._writer)
            await self._conversation.serve(self._receive)

    async def _receive(self) -> tuple[bytes, bytes]:
        kind, size = frames.unpack(await self._reader.readexactly(frames.HEADER))
        if size > frames.LARGEST:
            raise DeskhandError(Code.LIMIT_EXCEEDED, f"the input is over {frames.LARGEST >> 20} MB", "Send less.")
        return kind, await self._reader.readexactly(size)

    async def _answer(self, line: CommandLine, agent: Agent) -> Output | None:
        try:
            if line.parse().place in (Place.CLIENT, Place.FRONT):
                return None
            if line.wants_input:
                self._writer.write(frames.pack(frames.WANT_INPUT))
                line.give_input((await self._receive())[1])
            request = line.request()
        except (asyncio.IncompleteReadError, ConnectionError):
            raise
        except Exception as fault:
            error = explained(fault)
            return line.output(error, misused=error.code is Code.INVALID_ARGS)
        # A client that goes away has been interrupted, and its command must not go on acting.
        task, watcher = asyncio.current_task(), asyncio.create_task(self._hung_up())
        watcher.add_done_callback(lambda _: not watcher.cancelled() and task and task.cancel())
        try:
            with beating(self._writer):
                return line.output(await Link(self._owner.setting(agent), line.folder).send(request))
        finally:
            watcher.cancel()

    async def _hung_up(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._reader.read(1)


def _packed(output: Output) -> bytes:
    streams = frames.pack(frames.STDERR, output.stderr) + frames.pack(frames.STDOUT, output.stdout)
    return streams + frames.pack(frames.EXIT, bytes([output.status]))
