"""Keeping a selection after the host has ended.

On Linux a selection lives in the program that set it. Once the host has put the person's clipboard back, that is the
host, so stopping it would lose what they copied. A small process takes over, and ends at their next copy.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Awaitable, Callable, Mapping

from deskhand.backends.protocols.clipboard import Board, Formats, Selection

_START_SECONDS = 5
_POLL_SECONDS = 1
# Long enough for a paste that has begun.
_PARTING_SECONDS = 2


async def hand_over(module: str, environment: Mapping[str, str], selection: Selection, formats: Formats) -> None:
    """Start `module`, which calls `serve`, and return once it has the selection."""

    def start() -> None:
        pipe = subprocess.PIPE
        argv = [sys.executable, "-m", module]
        process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True)
        assert process.stdin and process.stdout
        with process.stdin, process.stdout:
            pickle.dump((dict(environment), selection, dict(formats)), process.stdin)
            process.stdin.flush()
            process.stdout.read(1)

    if formats:
        with contextlib.suppress(OSError, TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(start), _START_SECONDS)


def serve(open_board: Callable[[Mapping[str, str], Selection], Awaitable[Board]]) -> None:
    async def run() -> None:
        environment, selection, formats = pickle.load(sys.stdin.buffer)
        board = await open_board(environment, selection)
        await board.write(formats)
        os.write(sys.stdout.fileno(), b"\n")
        while board.holding:
            await asyncio.sleep(_POLL_SECONDS)
        await asyncio.sleep(_PARTING_SECONDS)

    asyncio.run(run())
