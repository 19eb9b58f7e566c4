"""What Linux and macOS do alike."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskhand.system.facts import Accept

_BACKLOG = 512

connect = asyncio.open_unix_connection
replace = os.replace


@dataclass
class Listener:
    _address: str
    _server: asyncio.Server

    def withdraw(self) -> None:
        """Stop new clients from finding it."""
        Path(self._address).unlink(missing_ok=True)

    def close(self) -> None:
        self.withdraw()
        self._server.close()


async def listen(address: str, accept: Accept) -> Listener:
    server = await asyncio.start_unix_server(accept, address, backlog=_BACKLOG)
    os.chmod(address, 0o600)
    return Listener(address, server)


def make_private(folder: Path) -> None:
    """Make a folder, if there is none, that is closed to other users."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def on_termination(stop: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop)


def detach(argv: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process that outlives this one and its terminal."""
    return subprocess.Popen(argv, start_new_session=True, **options)


def end_group(pid: int) -> None:
    """Kill a process that was started in a new session, with all that it started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
