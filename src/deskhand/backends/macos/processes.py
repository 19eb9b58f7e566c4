"""What a running app is, from its process and its bundle. Nothing here waits for the app."""

import contextlib
import functools
import itertools
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import AppKit
import objc
import psutil

from deskhand.backends.macos.helper import FAMILY


class Engine(StrEnum):
    APPKIT = "AppKit"
    CHROMIUM = "Chromium"
    ELECTRON = "Electron"
    FIREFOX = "Firefox"
    SAFARI = "Safari"

    @property
    def is_chromium(self) -> bool:
        return self in (Engine.CHROMIUM, Engine.ELECTRON)


class Process(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    engine: Engine = Engine.APPKIT
    # Whether it is an ordinary app, with a Dock icon.
    regular: bool = False
    own: bool = False
    # Whether it draws Open and Save panels for another app.
    is_panel_service: bool = False


def describe(pid: int, owner: str) -> Process:
    """`owner` is the window server's name for it. An app that is starting is not yet known to Launch Services."""
    try:
        began = psutil.Process(pid).create_time()
    except psutil.Error:
        return Process(owner)
    app = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
    regular = app is not None and app.activationPolicy() == AppKit.NSApplicationActivationPolicyRegular
    url = app and app.bundleURL()
    bundle, identifier = (str(url.path()) if url else ""), str((app and app.bundleIdentifier()) or "")
    return _described(pid, began, owner, bundle, identifier)._replace(regular=regular)


@functools.lru_cache(512)
def _described(pid: int, began: float, owner: str, bundle: str, identifier: str) -> Process:
    program, words = "", []
    with contextlib.suppress(psutil.Error, OSError):
        program = Path(psutil.Process(pid).exe()).name
        words = psutil.Process(pid).cmdline()[1:5]
    # Every build's prompts are shown by this module, in whichever Python that build has.
    if identifier.startswith(FAMILY) or ("-m", "deskhand.ui") in itertools.pairwise(words):
        return Process("deskhand", own=True)
    # Python's bundle says nothing of the script that it runs.
    names = (program,) if identifier == "org.python.python" else (identifier, Path(bundle).stem, program)
    aliases = tuple(dict.fromkeys(filter(None, names)))
    is_panel_service = "openandsavepanelservice" in f"{identifier} {program}".lower()
    engine = _engine(Path(bundle), identifier) if bundle else Engine.APPKIT
    return Process(owner, aliases, engine, is_panel_service=is_panel_service)


def _engine(bundle: Path, identifier: str) -> Engine:
    if identifier.startswith("com.apple.Safari"):
        return Engine.SAFARI
    frameworks = bundle / "Contents/Frameworks"
    if (frameworks / "Electron Framework.framework").exists():
        return Engine.ELECTRON
    if any(frameworks.glob("* Framework.framework")):
        return Engine.CHROMIUM
    return Engine.FIREFOX if (bundle / "Contents/MacOS/XUL").exists() else Engine.APPKIT


def front_pid() -> int | None:
    # Its successor, frontmostApplication, is brought up to date only by the main run loop, which does not run here.
    with objc.autorelease_pool():
        app = AppKit.NSWorkspace.sharedWorkspace().activeApplication()
        return int(app["NSApplicationProcessIdentifier"]) if app else None
