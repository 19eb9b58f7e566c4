"""Starting apps."""

import contextlib
import os
import secrets
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_int, c_ulong, c_wchar_p
from pathlib import Path

import psutil

from deskhand.backends.common import launching
from deskhand.backends.protocols import Launched, Traits
from deskhand.backends.windows import chromium, entries
from deskhand.backends.windows.com import ComError, IUnknown, Method
from deskhand.backends.windows.threads import Threads
from deskhand.backends.windows.windows import SW_SHOWNOACTIVATE
from deskhand.model import Code, DeskhandError, InstalledApp, Window, failed, unsupported
from deskhand.system.windows import detach

ApplicationActivationManager = "45ba127d-10a8-46ea-8ab7-56ea9078943c"
AO_NOERRORUI, ERROR_ELEVATION_REQUIRED = 0x2, 740
_CACHE_SECONDS = 10
# These only ask Windows to start a Store app, whose process is then no descendant of theirs.
_STORE_LAUNCHERS = {"calc.exe": "Microsoft.WindowsCalculator"}
_EXPLORER_SECONDS = 5
_TABBED = ("chrome", "msedge", "brave", "firefox", "code")


class IApplicationActivationManager(IUnknown, iid="2e941141-7f97-4756-ba1d-9decde894a3d"):
    ActivateApplication = Method(3, c_wchar_p, c_wchar_p, c_int, gives=c_ulong)


class _Started:
    notice = ""

    def __init__(self, pid: int, mark: str = "", process: "subprocess.Popen[bytes] | None" = None) -> None:
        self.pid = pid
        self._mark = mark
        self._process = process

    def owns(self, pid: int) -> bool:
        # A starter may hand over and exit, so descent alone does not tell. Its environment lives on.
        with contextlib.suppress(psutil.Error, OSError):
            return pid == self.pid or psutil.Process(pid).environ().get(launching.MARK) == self._mark
        return False

    def running(self) -> bool:
        if not self._process:
            return psutil.pid_exists(self.pid)
        return self._process.poll() is None or any(self.owns(pid) for pid in psutil.pids() if pid != self.pid)

    def failure(self) -> str | None:
        return f"exit status {status}" if self._process and (status := self._process.poll()) else None


class _Explorer(_Started):
    """It asks the shell for a window, and exits with 1 whether or not that will come."""

    def __init__(self, pid: int, mark: str, process: "subprocess.Popen[bytes]") -> None:
        super().__init__(pid, mark, process)
        self._until = time.monotonic() + _EXPLORER_SECONDS

    def owns(self, pid: int) -> bool:
        return launching.program_name(pid).lower() == "explorer.exe"

    def running(self) -> bool:
        return time.monotonic() < self._until

    def failure(self) -> str | None:
        return None


def own_window_flags(app: InstalledApp, arguments: Sequence[str]) -> list[str]:
    program = Path(app.command[0]).stem.lower()
    # Firefox takes the word after its flag for the address.
    is_unfit = program == "firefox" and any(each.startswith("-") for each in arguments[:1])
    return ["--new-window"] if program in _TABBED and not is_unfit else []


def _in_full(arguments: Sequence[str], folder: Path) -> list[str]:
    """For an app that has a working folder of its own."""
    return [str(folder / each) if each and os.path.exists(folder / each) else each for each in arguments]


def _may_be_new_file(word: str) -> bool:
    return bool(Path(word).suffix) and not (word.startswith(("-", "/")) or ":" in word or os.path.isabs(word))


class WindowsApps:
    def __init__(self, environment: Mapping[str, str], threads: Threads, traits: Callable[[Window], Traits]) -> None:
        self._environment = environment
        self._threads = threads
        self._traits = traits
        self._cache: tuple[float, list[InstalledApp]] | None = None

    async def installed(self) -> list[InstalledApp]:
        if not self._cache or time.monotonic() - self._cache[0] > _CACHE_SECONDS:
            found = await self._threads.call("apps", entries.installed, "the Start menu", 30)
            self._cache = time.monotonic(), found
        return self._cache[1]

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        """Never a batch file, since cmd would take its arguments for commands."""
        file = name if name.lower().endswith(".exe") else f"{name}.exe"
        if package := _STORE_LAUNCHERS.get(file.lower()):
            for app in await self.installed():
                if package in app.aliases:
                    return app
        if os.path.basename(file) != file:
            places = [folder / file]
        else:
            searched = [Path(each, file) for each in os.get_exec_path(self._environment) if os.path.isabs(each)]
            places = [*searched, *map(Path, filter(None, [entries.registered(file)]))]
        found = next(filter(os.path.lexists, places), None)  # a Store app's alias is a link that cannot be followed
        return InstalledApp(str(found), found.stem, (str(found),)) if found else None

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        if app.environment and entries.is_from_store(app):
            raise unsupported(f"{app.name} is a Store app, whose variables Windows sets", "Leave out --env.")
        start = _activate if entries.is_from_store(app) else self._run
        try:
            return await self._threads.call("apps", lambda: start(app, arguments, folder), app.name, 30)
        except (OSError, ValueError, ComError) as error:
            if getattr(error, "winerror", None) == ERROR_ELEVATION_REQUIRED:
                raise DeskhandError(
                    Code.PERM_DENIED,
                    f"{app.name} runs only as an administrator",
                    "Ask the person to run deskhand from an elevated terminal.",
                ) from error
            raise failed(f"{app.name} did not start: {error}", "Check the program and its arguments.") from error

    def _run(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        mark, program = secrets.token_hex(8), Path(app.command[0])
        # Some apps find their own files only from their entry's folder. A file to be made is meant for the caller's.
        if os.path.isdir(app.folder) and not any(map(_may_be_new_file, whole := _in_full(arguments, folder))):
            arguments, folder = whole, Path(app.folder)
        process = detach(
            [app.command[0], *chromium.launch_flags(program), *app.command[1:], *arguments],
            env={**launching.inherited(self._environment), **dict(app.environment), launching.MARK: mark},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            startupinfo=subprocess.STARTUPINFO(dwFlags=subprocess.STARTF_USESHOWWINDOW, wShowWindow=SW_SHOWNOACTIVATE),
        )
        if program.name.lower() == "explorer.exe":
            return _Explorer(process.pid, mark, process)
        return _Started(process.pid, mark, process)

    async def traits(self, window: Window) -> Traits:
        return self._traits(window)


def _activate(app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
    words = _in_full(arguments, folder)
    manager = IApplicationActivationManager.create(ApplicationActivationManager)
    return _Started(manager.ActivateApplication(app.id, subprocess.list2cmdline(words), AO_NOERRORUI))
