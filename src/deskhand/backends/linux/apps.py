"""Starting apps with accessibility on."""

import asyncio
import contextlib
import os
import secrets
import subprocess
import tempfile
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.common import launching
from deskhand.backends.linux import entries, toolkits
from deskhand.backends.protocols import Launched, Traits
from deskhand.hiding.launcher import Popen
from deskhand.model import InstalledApp, Window, failed


class _Process:
    def __init__(self, process: "subprocess.Popen[bytes]", mark: str, stderr: IO[bytes]) -> None:
        self.pid = process.pid
        self._process = process
        self._mark = mark
        self._stderr = stderr
        threading.Thread(target=process.wait, daemon=True).start()

    def owns(self, pid: int) -> bool:
        # A starter may hand over and exit, so descent alone does not tell. Its session and environment live on.
        with contextlib.suppress(psutil.Error, OSError):
            return os.getsid(pid) == self.pid or psutil.Process(pid).environ().get(launching.MARK) == self._mark
        return False

    def running(self) -> bool:
        return self._process.returncode is None or any(map(self.owns, psutil.pids()))

    def failure(self) -> str | None:
        if not self._process.returncode:
            return None
        stderr = os.pread(self._stderr.fileno(), 1 << 16, 0).decode(errors="replace").strip()[-400:]
        return f"exit status {self._process.returncode}" + (f": {stderr}" if stderr else "")

    def __del__(self) -> None:
        self._stderr.close()


class LinuxApps:
    def __init__(
        self,
        environment: Mapping[str, str],
        toolkit: Callable[[Window], Awaitable[Toolkit]],
        popen: Popen = subprocess.Popen,
    ) -> None:
        self._popen = popen
        self._environment = environment
        self._toolkit = toolkit

    async def installed(self) -> list[InstalledApp]:
        return await asyncio.to_thread(entries.installed, self._environment)

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        return launching.executable(name, folder, self._environment)

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        mark = secrets.token_hex(8)
        environment = {**launching.inherited(self._environment), launching.MARK: mark}
        # A start-up time of 0 asks the window manager not to give the first window the focus.
        environment["DESKTOP_STARTUP_ID"] = f"deskhand-{mark}_TIME0"
        flags = toolkits.prepare_launch(app.command[0], environment)
        stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            process = self._popen(
                [*app.command, *flags, *arguments],
                env=environment,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            stderr.close()
            raise failed(f"{app.name} did not start: {error}", "Check the program and its arguments.") from error
        return _Process(process, mark, stderr)

    async def traits(self, window: Window) -> Traits:
        return toolkits.traits(await self._toolkit(window), window)
