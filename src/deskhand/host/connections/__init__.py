"""A client's connection. Its first frame says whether it is the CLI's, or that of a front with many calls."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from deskhand import frames
from deskhand.host.callers import agent_of
from deskhand.host.command_line import CommandLine
from deskhand.host.connections.base import Owner, receive
from deskhand.host.connections.cli import CliConnection
from deskhand.host.connections.rpc import Hello, RpcConnection
from deskhand.model.errors import DeskhandError
from deskhand.system.current import system

Connection = CliConnection | RpcConnection


async def serve_client(
    owner: Owner, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, opened: Callable[[Connection], None]
) -> None:
    """`opened` gets the connection before it is served, so that a host that stops can let it finish."""
    pid = system.client_pid(writer)
    if pid is None:
        return
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, DeskhandError):
        kind, payload = await receive(reader)
        fields = payload.decode(errors="surrogateescape").split("\0")
        connection: Connection
        if kind == frames.HELLO:
            hello = Hello.read(payload)
            build, connection = hello.build, RpcConnection(hello, owner.context(agent_of(pid)), reader, writer)
        elif kind == frames.COMMAND_LINE and len(fields) >= 4:
            build, folder, session, format, *argv = fields
            line = CommandLine(argv, Path(folder), session, format)
            connection = CliConnection(line, owner.context(agent_of(pid)), reader, writer)
        else:
            return
        if build != owner.build:
            writer.write(frames.pack(frames.OUTDATED))
            owner.stop(graceful=True)
            return
        opened(connection)
        await connection.serve()
