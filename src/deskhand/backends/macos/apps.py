"""Starting apps without activating them, and which background input each accepts."""

import asyncio
import contextlib
import dataclasses
import os
import re
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import AppKit
import Foundation
import psutil

from deskhand.backends.common import launching
from deskhand.backends.macos import entries, helper, private, screens
from deskhand.backends.macos.processes import Engine
from deskhand.backends.macos.threads import completed
from deskhand.backends.macos.windows import MacWindows
from deskhand.backends.protocols import InputKind, Launched, Traits
from deskhand.model import DeskhandError, InstalledApp, Window, WindowKind, failed

# The first start of an app waits for Gatekeeper to check it.
_LAUNCH_SECONDS = 60
# How long the answer, which may be an error, is waited for once the app is seen to run.
_ANSWER_SECONDS, _INTERVAL = 2.0, 0.1
_URL = re.compile(r"[A-Za-z][\w+.-]+:\S")
_LAG, _BROWSER_LAG = 0.3, 0.6


class _AtPath(InstalledApp):
    """An app named by its path, so no other copy may be substituted."""


class _Opened:
    notice = ""

    def __init__(self, pid: int, *, handed_over: bool) -> None:
        self.pid = pid
        self._handed_over = handed_over

    def owns(self, pid: int) -> bool:
        return pid == self.pid

    def running(self) -> bool:
        """A copy that had windows already may show no new one, and an app with no Dock icon may have none at all."""
        app = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(self.pid)
        if app and app.isFinishedLaunching() and app.activationPolicy() != AppKit.NSApplicationActivationPolicyRegular:
            return False
        return not self._handed_over and psutil.pid_exists(self.pid)

    def failure(self) -> str | None:
        """An app is launchd's child, so we get no exit status."""
        return None


class _Spawned:
    notice = ""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.pid = process.pid
        self._process = process
        threading.Thread(target=process.wait, daemon=True).start()

    def owns(self, pid: int) -> bool:
        with contextlib.suppress(OSError):
            return os.getsid(pid) == self.pid
        return False

    def running(self) -> bool:
        return self._process.returncode is None or any(map(self.owns, psutil.pids()))

    def failure(self) -> str | None:
        return f"exit status {self._process.returncode}" if self._process.returncode else None


def _failed(app: InstalledApp, why: object) -> DeskhandError:
    return failed(f"{app.name} did not start: {why}", "Check the app and its arguments.")


def _file(word: str, folder: Path) -> str | None:
    return str(folder / word) if word and not word.startswith("-") and os.path.exists(folder / word) else None


def _document(word: str, folder: Path) -> Any:
    if file := _file(word, folder):
        return Foundation.NSURL.fileURLWithPath_(file)
    return Foundation.NSURL.URLWithString_(word) if _URL.match(word) else None


def _copies(app: InstalledApp) -> dict[int, Any]:
    """Those that are running, by pid."""
    screens.run_main_loop()
    return {
        int(each.processIdentifier()): each
        for each in AppKit.NSRunningApplication.runningApplicationsWithBundleIdentifier_(app.id)
        if not isinstance(app, _AtPath) or os.path.realpath(each.bundleURL().path()) == os.path.realpath(app.command[0])
    }


async def _open(app: InstalledApp, start: Callable[[Any], None], *, is_new_copy: bool) -> tuple[Any, Any]:
    """The running app and an error. On macOS 26 an app may start, and the completion handler never be called."""
    others = set(_copies(app)) if is_new_copy else set()
    answer, seen = asyncio.ensure_future(completed(start, _LAUNCH_SECONDS)), 0.0
    try:
        while not (await asyncio.wait([answer], timeout=_INTERVAL))[0]:
            copy = next((each for pid, each in _copies(app).items() if pid not in others), None)
            seen = seen + _INTERVAL if copy else 0
            if seen >= _ANSWER_SECONDS:
                return copy, None
        return answer.result()
    finally:
        answer.cancel()


class MacApps:
    def __init__(self, environment: Mapping[str, str], windows: MacWindows) -> None:
        self._environment = environment
        self._windows = windows

    async def installed(self) -> list[InstalledApp]:
        return await asyncio.to_thread(entries.installed)

    async def program(self, name: str, folder: Path) -> InstalledApp | None:
        if name.rstrip("/").endswith(".app"):
            found = entries.entry(folder / os.path.expanduser(name))
            return found and _AtPath(*dataclasses.astuple(found))
        return launching.executable(name, folder, self._environment)

    async def launch(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        if not app.command[0].endswith(".app"):
            return self._spawn(app, arguments, folder)
        workspace, bundle = AppKit.NSWorkspace.sharedWorkspace(), Foundation.NSURL.fileURLWithPath_(app.command[0])
        settings = AppKit.NSWorkspaceOpenConfiguration.configuration()
        settings.setActivates_(False)
        settings.setAddsToRecentItems_(False)
        settings.setPromptsUserIfNeeded_(False)
        settings.setAllowsRunningApplicationSubstitution_(not isinstance(app, _AtPath))
        if app.environment:
            settings.setEnvironment_(dict(app.environment))
        # Files and addresses are opened by an Apple event. Most apps ignore them on their command line.
        documents = [_document(word, folder) for word in arguments]
        has_flags = None in documents or bool(app.command[1:])
        is_new_copy = has_flags or bool(app.environment)  # a copy that is running would get neither
        settings.setCreatesNewApplicationInstance_(is_new_copy)
        if has_flags:
            if None in documents and not any(word.startswith("-") for word in arguments):
                raise _failed(app, f"there is no file {arguments[documents.index(None)]}")
            documents = []
            # An app's working folder is /.
            settings.setArguments_([*app.command[1:], *(_file(word, folder) or word for word in arguments)])

        def start(done: Any) -> None:
            if documents:
                workspace.openURLs_withApplicationAtURL_configuration_completionHandler_(
                    documents, bundle, settings, done
                )
            else:
                workspace.openApplicationAtURL_configuration_completionHandler_(bundle, settings, done)

        earlier = {each.pid for each in self._windows.now() if each.kind in (WindowKind.NORMAL, WindowKind.DIALOG)}
        try:
            running, error = await _open(app, start, is_new_copy=is_new_copy)
        except TimeoutError:
            raise _failed(app, "macOS did not answer, and may be asking the person about it") from None
        if running is None:
            raise _failed(app, error.localizedDescription() if error is not None else "macOS gave no reason")
        if (pid := int(running.processIdentifier())) < 0:
            raise _failed(app, "macOS names no process for it")
        return _Opened(pid, handed_over=pid in earlier)

    def _spawn(self, app: InstalledApp, arguments: Sequence[str], folder: Path) -> Launched:
        try:
            process = subprocess.Popen(
                helper.apart([*app.command, *arguments]),
                env=launching.inherited(self._environment) | dict(app.environment),
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise _failed(app, error) from error
        return _Spawned(process)

    async def traits(self, window: Window) -> Traits:
        engine, facts = self._windows.process(window.pid).engine, self._windows.facts(window)
        if window.is_notice:
            return Traits(f"a {window.noun}", frozenset(), _LAG)
        if facts and facts.file_panel:
            # Another process draws it, and events that are posted to the app do not get there.
            return Traits("an Open or Save panel", frozenset(), _BROWSER_LAG, menus_need_focus=True)
        if engine is Engine.APPKIT:
            return Traits(engine, frozenset(InputKind), _LAG, menus_need_focus=True)
        takes_pointer = engine.is_chromium and not private.lacking(private.FOR_SYNTHETIC)
        kinds = {InputKind.KEYS, InputKind.CLICK, InputKind.WHEEL} if takes_pointer else {InputKind.KEYS}
        return Traits(engine, frozenset(kinds), _BROWSER_LAG, web=True, menus_need_focus=True)
