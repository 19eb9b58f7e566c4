"""What an app shows without a window: its items at the right of the menu bar, and its own menus."""

import asyncio
import contextlib
import time
from typing import NamedTuple

import AppKit
import HIServices as AX
import objc

from deskhand.backends.common.worker import Stuck
from deskhand.backends.macos import ax
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.processes import Process
from deskhand.backends.macos.threads import Threads
from deskhand.backends.macos.windows import MacWindows
from deskhand.model import Rect, Window, WindowKind

# With the pid added, these are the ids. The window server's own stay far below.
_FIRST_IDS = {WindowKind.MENUBAR: 600_000_000, WindowKind.TRAY: 700_000_000}
# Only each app can say whether it has an item, and a Mac runs scores of apps, so the answer is cached.
_MAX_AGE, _ASK_SECONDS, _LANES = 3.0, 0.25, 4


class _Answer(NamedTuple):
    has_item: bool
    at: float


def _has_item(pid: int) -> bool:
    app = ax.application(pid)
    with contextlib.suppress(ax.Gone, ax.Hung), ax.timeout(app, _ASK_SECONDS):
        if bar := ax.get(app, AX.kAXExtrasMenuBarAttribute):
            with ax.timeout(bar, _ASK_SECONDS):
                return bool(ax.children(bar))
    return False


class MacNotices:
    def __init__(self, threads: Threads, windows: MacWindows) -> None:
        self._threads = threads
        self._windows = windows
        self._answers: dict[int, _Answer] = {}
        self._known: list[Window] = []

    def known(self) -> list[Window]:
        return self._known

    async def current(self) -> list[Window]:
        windows = await self._windows.windows()
        with_window = {each.pid for each in windows if each.kind in (WindowKind.NORMAL, WindowKind.DIALOG)}
        apps = self._apps() if ACCESSIBILITY.held() else {}
        self._answers = dict(zip(apps, await asyncio.gather(*map(self._answer, apps)), strict=True))
        found = [(WindowKind.MENUBAR, pid) for pid, app in apps.items() if app.regular and pid not in with_window]
        found += [(WindowKind.TRAY, pid) for pid, answer in self._answers.items() if answer.has_item]
        self._known = [
            Window(f"w-{_FIRST_IDS[kind] + pid}", app.name, app.name, pid, Rect(0, 0, 0, 0), kind, app.aliases)
            for kind, pid in found
            for app in [apps[pid]]
        ]
        return self._known

    def _apps(self) -> dict[int, Process]:
        """Never deskhand's own, whose menu loosens the guard."""
        with objc.autorelease_pool():
            apps = {
                pid: self._windows.describe(pid, str(each.localizedName() or ""))
                for each in AppKit.NSWorkspace.sharedWorkspace().runningApplications()
                if each.activationPolicy() != AppKit.NSApplicationActivationPolicyProhibited
                if (pid := int(each.processIdentifier())) > 0
            }
        return {pid: app for pid, app in apps.items() if not app.own and not app.is_panel_service}

    async def _answer(self, pid: int) -> _Answer:
        known = self._answers.get(pid)
        if known and time.monotonic() - known.at < _MAX_AGE:
            return known
        with contextlib.suppress(Stuck):
            has_item = await self._threads.run(("items", pid % _LANES), lambda: _has_item(pid), ax.TIMEOUT)
            return _Answer(has_item, time.monotonic())
        return _Answer(bool(known and known.has_item), time.monotonic())
