"""A small process that releases the real keys and buttons of a host that dies.

The system leaves them down when the program that pressed them goes, and a key then repeats into whichever window has
the focus. The watchdog waits for the end of a pipe from the host. To stay small, it is a script that imports nothing of
deskhand's until then.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path


class Watchdog:
    def __init__(self, script: str, *arguments: str, environment: Mapping[str, str] | None = None) -> None:
        self._argv = [sys.executable, "-P", script, *arguments]
        self._environment = {**os.environ, **(environment or {})}
        self._process: subprocess.Popen[bytes] | None = None

    @classmethod
    def of_journal(cls, journal: Path, make_device: str) -> "Watchdog":
        """For what a journal in a file has. `make_device` is `module:name` of what makes the platform's real device."""
        return cls(__file__, str(journal), make_device)

    def start(self) -> None:
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(
                self._argv,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # a signal to the host's whole group must not end it
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    async def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()


def _release(journal: Path, make_device: str) -> None:
    import asyncio
    import pkgutil

    from deskhand.backends.common.input.hands import release_all
    from deskhand.backends.common.input.held import Held
    from deskhand.backends.common.input.journal import Journal
    from deskhand.model import Point

    async def release() -> None:
        held = Held(Journal.in_file(journal))
        await release_all(pkgutil.resolve_name(make_device)(), held, held.point or Point(0, 0))

    asyncio.run(release())


if __name__ == "__main__":
    sys.stdin.buffer.read()
    if os.path.exists(sys.argv[1]):
        _release(Path(sys.argv[1]), sys.argv[2])
