"""What the CLI does when no host took its command: start one, or run the command here."""

import asyncio
import contextlib
import dataclasses
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from deskhand import frames, places
from deskhand.engine.result import Result
from deskhand.host.command_line import CommandLine, Output
from deskhand.host.dispatch import as_deskhand_error, dispatch
from deskhand.host.starting import build_conflict, ensure_host, host_ended, host_is_silent, require_no_sandbox
from deskhand.model import Code, DeskhandError
from deskhand.registry import Place
from deskhand.system import thin

# Run here, these would report that no host runs. That is not known if a sandbox hides it.
_ABOUT_THE_HOST = ("status", "stop", "reset", "session list", "session end", "session prune", "trace stop")


def _command_line(argv: list[str]) -> CommandLine:
    return CommandLine(argv, Path(), os.environ.get("DESKHAND_SESSION", ""), os.environ.get("DESKHAND_FORMAT", ""))


def _print(output: Output) -> int:
    for descriptor, content in ((2, output.stderr), (1, output.stdout)):
        thin.write(descriptor, content)
    return output.status


def _front(name: str) -> Callable[..., Awaitable[Result]]:
    """The body of a `Place.FRONT` command. Each is imported only when it runs, since that is slow."""
    if name == "mcp":
        from deskhand.fronts.mcp.server import mcp

        return mcp
    from deskhand.fronts import jsonl

    return jsonl.exec if name == "exec" else jsonl.serve


def run(argv: list[str], forward: Callable[[list[str]], int | None]) -> int:
    logging.getLogger("deskhand").addHandler(logging.NullHandler())  # a fault is told as an error, not a traceback
    line = _command_line(argv)
    try:
        if line.parse().place in (Place.CLIENT, Place.FRONT) and line.wants_input:
            line.give_input(sys.stdin.buffer.read(frames.LARGEST + 1))
        request = line.request()
    except DeskhandError as error:
        return _print(line.output(error, misused=error.code is not Code.LIMIT_EXCEEDED))
    try:
        request = dataclasses.replace(request, folder=Path.cwd())
        if request.command.place is Place.FRONT:
            request.command.function = _front(request.command.name)
        if request.command.name in _ABOUT_THE_HOST:
            require_no_sandbox(places.private_name(request.options.desktop))
        if request.command.place is not Place.DESKTOP:
            return _print(line.output(asyncio.run(dispatch(request, None))))
        for _ in range(3):  # a host may be leaving just as it is reached
            ensure_host(places.private_name(request.options.desktop))
            if (status := forward(argv)) is not None:
                return status
        raise build_conflict()
    except BrokenPipeError:
        raise
    except Exception as error:
        return _print(line.output(as_deskhand_error(error)))


def host_lost(argv: list[str], *, silent: bool) -> int:
    line = _command_line(argv)
    with contextlib.suppress(DeskhandError):
        line.parse()
    return _print(line.output(host_is_silent() if silent else host_ended()))
