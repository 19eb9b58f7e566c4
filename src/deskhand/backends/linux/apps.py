"""Starting apps with accessibility on."""

import asyncio
import contextlib
import os
import re
import secrets
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import psutil

from deskhand.backends.atspi.hooks import Toolkit
from deskhand.backends.common import launching
from deskhand.backends.linux import entries, programs, toolkits
from deskhand.backends.protocols import Launched, Traits
from deskhand.desktops import unhidden
from deskhand.hiding.launcher import Hiding, Popen
from deskhand.model import InstalledApp, Window, failed

# What toolkits say of the variables that turn other toolkits' trees on.
_NOISE = re.compile(rb"^(?:Picked up JAVA_TOOL_OPTIONS|Gtk-Message: .* module .(?:gail|atk-bridge)).*\n?", re.MULTILINE)
# It is told whose trees to turn on, and whether to hide the hidden files of HOME.
Start = Callable[[Sequence[Toolkit], bool, IO[bytes]], "subprocess.Popen[bytes]"]
_START_SECONDS = 30


class _Process:
    def __init__(self, start: Start, mark: str, *, hides: bool) -> None:
        self.notice = ""
        self._start = start
        self._hides = hides
        self._restarting, self._began = threading.Lock(), time.monotonic()
        self._mark = mark
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._run(toolkits.KNOWN)

    def _run(self, switched_on: Sequence[Toolkit]) -> None:
        self._switched_on = switched_on
        self._stderr.seek(0)
        self._stderr.truncate()
        self._process = self._start(switched_on, self._hides, self._stderr)
        self.pid = self._process.pid
        threading.Thread(target=self._wait, args=[self._process], daemon=True).start()

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        process.wait()
        self._run_unhidden()  # also after a launch that does not wait

    def _run_unhidden(self) -> bool:
        """Start again if the hiding kept the app from its own sandbox. True if it runs now."""
        with self._restarting, contextlib.suppress(OSError):
            has_failed = self._process.returncode and time.monotonic() < self._began + _START_SECONDS
            if has_failed and self._hides and unhidden.lacked_helper(self._last_words()):
                self._hides, self.notice = False, unhidden.NOTICE
                self._run(self._switched_on)
        return self._process.returncode is None

    def _last_words(self) -> bytes:
        return _NOISE.sub(b"", os.pread(self._stderr.fileno(), 1 << 16, 0))

    def owns(self, pid: int) -> bool:
        # A starter may hand over and exit, so descent alone does not tell. Its session and environment live on.
        with contextlib.suppress(psutil.Error, OSError):
            return os.getsid(pid) == self.pid or psutil.Process(pid).environ().get(launching.MARK) == self._mark
        return False

    def running(self) -> bool:
        return self._run_unhidden() or any(map(self.owns, psutil.pids())) or self._run_without_tree()

    def _run_without_tree(self) -> bool:
        """Start again if it was a toolkit's tree that kept the app from starting. Its pixels can still be read."""
        words = self._last_words() if self._process.returncode else b""
        harmless = [toolkit for toolkit in self._switched_on if not re.search(toolkit.fatal_switch, words)]
        if len(harmless) < len(self._switched_on):
            with contextlib.suppress(OSError):
                self._run(harmless)
                return True
        return False

    def failure(self) -> str | None:
        if not self._process.returncode:
            return None
        stderr = self._last_words().decode(errors="replace").strip()[-400:]
        return f"exit status {self._process.returncode}" + (f": {stderr}" if stderr else "")

    def __del__(self) -> None:
        self._stderr.close()


def _with_pipe(pipe: socket.socket | None) -> dict[str, Any]:
    """The options that give a process a socket as its descriptors 3 and 4. Those of a host are always open."""
    if not pipe or (number := pipe.fileno()) < 0:
        return {}
    return {"pass_fds": (3, 4), "preexec_fn": lambda: [os.dup2(number, each) for each in (3, 4)]}


class LinuxApps:
    def __init__(
        self,
        environment: Mapping[str, str],
        toolkit: Callable[[Window], Awaitable[Toolkit]],
        hiding: Hiding | None = None,
    ) -> None:
        self._hiding = hiding if hiding and hiding.method else None
        self._environment = environment
        self._toolkit = toolkit

    async def installed(self) -> list[InstalledApp]:
        return await asyncio.to_thread(entries.installed, self._environment)

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        return launching.executable(name, folder, self._environment)

    async def display_for(self, program: programs.Program) -> dict[str, str]:
        """The variables that lead a program to the screen, where they are not the host's own."""
        return {}

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        mark = secrets.token_hex(8)
        command, given = [*app.command, *arguments], launching.inherited(self._environment) | dict(app.environment)
        program = await asyncio.to_thread(programs.find, command, given, folder)
        given |= await self.display_for(program) | dict(app.environment)
        # After the words of the app's own entry, and before the caller's, which may hold a `--`.
        cut = max(program.position + 1, len(app.command))

        def start(switched_on: Sequence[Toolkit], hides: bool, stderr: IO[bytes]) -> "subprocess.Popen[bytes]":
            # A start-up time of 0 asks the window manager not to give the first window the focus.
            environment = given | {launching.MARK: mark, "DESKTOP_STARTUP_ID": f"deskhand-{mark}_TIME0"}
            for toolkit in switched_on:
                toolkit.launch_environment(environment, sandboxed=bool(program.bundle))
            # The caller's value wins, unless a toolkit has only added to it.
            environment |= {
                name: value for name, value in app.environment if not value or value not in environment.get(name, "")
            }
            flags = [flag for toolkit in switched_on for flag in toolkit.launch_flags(program.folders)]
            popen: Popen = self._hiding.popen if self._hiding and hides else subprocess.Popen
            process = popen(
                [*command[:cut], *flags, *command[cut:]],
                env=environment,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
                **_with_pipe(app.pipe),
            )
            if self._hiding and not hides:
                unhidden.note(self._environment, process.pid)
            return process

        try:
            return _Process(start, mark, hides=bool(self._hiding))
        except (OSError, ValueError) as error:
            raise failed(f"{app.name} did not start: {error}", "Check the program and its arguments.") from error

    async def traits(self, window: Window) -> Traits:
        return toolkits.traits(await self._toolkit(window), window)
