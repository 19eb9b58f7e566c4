"""The Dock, Shortcuts and Apple events."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

import AppKit
import HIServices as AX

from deskhand.backends.macos import ax, entries, system_tools
from deskhand.backends.macos.grants import ACCESSIBILITY
from deskhand.backends.macos.threads import Threads
from deskhand.backends.protocols import DockItem, Undelivered
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.text import quote, shorten

# Minimized windows and documents are left out: their titles belong to apps that the caller may not be allowed.
_KINDS = {
    AX.kAXApplicationDockItemSubrole: "app",
    AX.kAXFolderDockItemSubrole: "folder",
    AX.kAXTrashDockItemSubrole: "trash",
}
_LANGUAGES = {"applescript": "AppleScript", "javascript": "JavaScript"}
_NOT_PERMITTED = "(-1743)"


def _items(pid: int) -> list[tuple[DockItem, ax.Element]]:
    found = []
    for element in (item for group in ax.children(ax.application(pid)) for item in ax.children(group)):
        subrole, title, url, running = ax.several(
            element,
            *(AX.kAXSubroleAttribute, AX.kAXTitleAttribute, AX.kAXURLAttribute, AX.kAXIsApplicationRunningAttribute),
        )
        if kind := _KINDS.get(subrole):
            bundle = Path(unquote(urlsplit(url or "").path)) if kind == "app" else entries.FINDER
            found.append((DockItem(str(title or ""), kind, bool(running), entries.entry(bundle)), element))
    return found


class MacAutomation:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads

    def _dock_pid(self) -> int:
        ACCESSIBILITY.require()
        for app in AppKit.NSRunningApplication.runningApplicationsWithBundleIdentifier_("com.apple.dock"):
            return int(app.processIdentifier())
        raise _no_dock()

    async def dock(self) -> list[DockItem]:
        pid = self._dock_pid()
        try:
            return [item for item, _ in await self._threads.call(pid, "the Dock", lambda: _items(pid))]
        except ax.Gone:
            raise _no_dock() from None

    async def click_dock(self, wanted: DockItem) -> None:
        pid = self._dock_pid()

        def click() -> None:
            same = (element for item, element in _items(pid) if item._replace(running=wanted.running) == wanted)
            if (element := next(same, None)) is None:
                raise ax.Gone
            ax.perform(element, AX.kAXPressAction)

        try:
            await self._threads.call(pid, "the Dock", click)
        except (ax.Gone, Undelivered):
            message = f"the Dock did not take a click on {quote(wanted.name)}"
            raise failed(message, "See what it holds: dock list") from None

    async def run_shortcut(self, name: str, text: str | None, seconds: float) -> str:
        with tempfile.TemporaryDirectory() as folder:
            given, result = Path(folder, "input.txt"), Path(folder, "output.txt")
            given.write_text(text or "", encoding="utf-8", errors="replace")
            options = ["--output-path", str(result), *(["--input-path", str(given)] * (text is not None))]
            done = await system_tools.run("shortcuts", "run", *options, "--", name, seconds=seconds)
            if done.status:
                message = f"the shortcut failed: {quote(shorten(done.errors, 600))}"
                raise failed(message, "Check its name in the Shortcuts app.")
            return result.read_text(encoding="utf-8", errors="replace") if result.is_file() else ""

    async def run_script(self, code: str, language: str, arguments: Sequence[str], seconds: float) -> str:
        # On standard input, the script is in no list of processes and no file.
        done = await system_tools.run(
            "osascript", "-l", _LANGUAGES[language], "-", *arguments, stdin=code, seconds=seconds
        )
        if done.status and _NOT_PERMITTED in done.errors:
            raise DeskhandError(
                Code.PERM_DENIED,
                f"macOS has not let deskhand control that app: {quote(shorten(done.errors, 300))}",
                "Ask the person to allow it in System Settings > Privacy & Security > Automation.",
            )
        if done.status:
            message = f"the script failed: {quote(shorten(done.errors, 600))}"
            raise DeskhandError(Code.SCRIPT_ERROR, message, "What came before that line has run. Correct the rest.")
        return done.output.removesuffix("\n")


def _no_dock() -> DeskhandError:
    return DeskhandError(Code.APP_NOT_RESPONDING, "the Dock is not running", "It restarts by itself. Try again.")
