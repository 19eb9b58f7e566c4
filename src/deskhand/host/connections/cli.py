"""The CLI's connection, which carries one command line and its output."""

import asyncio
import contextlib
from dataclasses import dataclass

from deskhand import frames
from deskhand.host.command_line import CommandLine, Output
from deskhand.host.connections import heartbeat, receive
from deskhand.host.dispatch import HostContext, as_deskhand_error
from deskhand.host.origin import ClientOrigin
from deskhand.model import Code
from deskhand.registry import Place


@dataclass(slots=True)
class CliConnection:
    _line: CommandLine
    _context: HostContext
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter

    def close_when_done(self) -> bool:
        """Take no further call. True if one is running, after which the connection ends by itself."""
        return True

    async def serve(self) -> None:
        output = await self._answer(self._line)
        self._writer.write(frames.pack(frames.RUN_LOCALLY) if output is None else _packed(output))
        await self._writer.drain()

    async def _answer(self, line: CommandLine) -> Output | None:
        try:
            if line.parse().place in (Place.CLIENT, Place.FRONT):
                return None
            if line.wants_input:
                self._writer.write(frames.pack(frames.WANT_INPUT))
                line.give_input((await receive(self._reader))[1])
            request = line.request()
        except (asyncio.IncompleteReadError, ConnectionError):
            raise
        except Exception as fault:
            error = as_deskhand_error(fault)
            return line.output(error, misused=error.code is Code.INVALID_ARGS)
        # A client that goes away has been interrupted, and its command must not go on acting.
        task, watcher = asyncio.current_task(), asyncio.create_task(self._hung_up())
        watcher.add_done_callback(lambda _: not watcher.cancelled() and task and task.cancel())
        try:
            with heartbeat(self._writer):
                return line.output(await ClientOrigin(self._context, line.folder).send(request))
        finally:
            watcher.cancel()

    async def _hung_up(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._reader.read(1)


def _packed(output: Output) -> bytes:
    streams = frames.pack(frames.STDERR, output.stderr) + frames.pack(frames.STDOUT, output.stdout)
    return streams + frames.pack(frames.EXIT, bytes([output.status]))
