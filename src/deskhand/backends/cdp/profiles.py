"""The profiles of the browsers that deskhand starts, and how each of those is reached."""

import contextlib
import hashlib
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import psutil

from deskhand.backends.cdp import endpoints
from deskhand.backends.cdp.endpoints import Endpoint
from deskhand.backends.protocols import Attachable
from deskhand.folders import run_folder
from deskhand.model import InstalledApp
from deskhand.system.current import system
from deskhand.system.starting import module_command

# A younger profile is kept, since its browser may not have started yet.
_MIN_AGE_SECONDS = 600
_FLAGS = (
    *("--no-first-run", "--no-default-browser-check"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    # Otherwise a new profile asks the person to unlock their keyring.
    *("--password-store=basic", "--use-mock-keychain"),
)
# The offer to save a password covers the page, and has a button that shows the password.
_PREFERENCES = {"credentials_enable_service": False}
_FIREFOX = re.compile(r"firefox|librewolf", re.IGNORECASE)
_FIREFOX_PREFERENCES = {
    # Those for automated tests would switch off the pop-up blocker and Safe Browsing.
    "remote.prefs.recommended": False,
    **dict.fromkeys(("signon.rememberSignons", "browser.aboutwelcome.enabled", "browser.preonboarding.enabled"), False),
    **dict.fromkeys(("browser.shell.checkDefaultBrowser", "datareporting.policy.dataSubmissionEnabled"), False),
    **dict.fromkeys(("network.captive-portal-service.enabled", "network.connectivity-service.enabled"), False),
    "browser.download.alwaysOpenPanel": False,
    "browser.startup.homepage_override.mstone": "ignore",
    # Its own start page is closed to the protocol.
    "browser.startup.page": 0,
    "browser.newtabpage.enabled": False,
    "termsofuse.bypassNotification": True,
    # A page in a tab behind, or in a window that lacks the focus, gets its frames, its timers and its focus events.
    "layout.throttled_frame_rate": 60,
    "dom.min_background_timeout_value": 4,
    "dom.timeout.enable_budget_timer_throttling": False,
    "focusmanager.testmode": True,
    # Through the window, the wheel would reach only the tab that shows.
    "remote.events.async.wheel.enabled": False,
    "general.smoothScroll": False,
    # A page that is kept for Back returns with no word that it has loaded.
    "browser.sessionhistory.max_total_viewers": 0,
}
OWN_FLAGS = re.compile(r"--user-data-dir|--remote-debugging-|--?profile$")
# The file that shows a profile to be one that deskhand began.
_MARK = "made-by-deskhand"
# The endings of the sockets of the two kinds of holder.
_PIPE, BIDI = ".pipe", ".bidi"
# The folders of people's own profiles, below that of their apps' settings.
_USUAL = (
    "google-chrome*",
    "chromium",
    "microsoft-edge*",
    "Google/Chrome*",
    "Chromium",
    "Microsoft*Edge*",
    "*/*-Browser",
)


def speaks_bidi(app: InstalledApp) -> bool:
    return any(map(_FIREFOX.search, (app.id, app.name, os.path.basename(app.command[0]))))


def make(home: Path) -> Path:
    """A new profile. Those whose browser has ended are deleted."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if old := [each for each in home.iterdir() if time.time() - each.stat().st_mtime > _MIN_AGE_SECONDS]:
        running = " ".join(" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"]))
        for profile in old:
            if str(profile) not in running:
                shutil.rmtree(profile, ignore_errors=True)
    return Path(os.path.realpath(tempfile.mkdtemp(prefix="profile-", dir=home)))


def is_ours(profile: Path) -> bool:
    """Whether deskhand began it, or would now."""
    try:
        return (profile / _MARK).exists() or not os.listdir(profile)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def has_pipes(platform: str) -> bool:
    """On these two an app is started by the system, which hands it no pipe of ours."""
    return platform not in ("windows", "macos")


@contextlib.contextmanager
def opened(app: InstalledApp, way: Attachable, lock: str | None) -> Iterator[InstalledApp]:
    """The app as it must be started. `lock` is the file that the host has open, or None where there are no pipes."""
    profile, is_bidi, pipe = way.profile, speaks_bidi(app), None
    flags: list[str] = []
    if profile:
        _prepare(profile, is_bidi=is_bidi)
        naming = ["--profile", str(profile)] if is_bidi else [f"--user-data-dir={profile}"]
        flags = ([] if way.is_named else naming) + ([] if is_bidi else [*_FLAGS])
    if not lock:
        flags.append("--remote-debugging-port=0")
    elif not (is_bidi and profile):
        # Any value but "cbor" means JSON. By this one a later host finds the holder.
        name = f"door-{secrets.token_hex(8)}"
        ours, pipe = socket.socketpair()
        with ours:
            _start_holder(run_folder() / f"{name}{_PIPE}", lock, stdin=ours)
        flags.append(f"--remote-debugging-pipe={name}")
    elif not _is_in_use(profile):  # or it hands over to that copy
        (profile / "WebDriverBiDiServer.json").unlink(missing_ok=True)
        _start_holder(_bidi_door(profile), lock, str(profile))
        flags += ["--remote-debugging-port", "0"]
    with pipe or contextlib.nullcontext():
        yield replace(app, command=(*app.command, *flags), pipe=pipe)


def _is_in_use(profile: Path) -> bool:
    copies = (each for each in psutil.process_iter(["name"]) if _FIREFOX.search(each.info["name"] or ""))
    return any(_given_profile(each.pid) == profile for each in copies)


def _prepare(profile: Path, *, is_bidi: bool) -> None:
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (profile / _MARK).exists():
        return
    if is_bidi:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(it)});\n" for name, it in _FIREFOX_PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    else:
        (profile / "Default").mkdir(exist_ok=True)
        (profile / "Default" / "Preferences").write_text(json.dumps(_PREFERENCES), encoding="utf-8")
    (profile / _MARK).touch()


def _start_holder(door: Path, *arguments: str, stdin: socket.socket | int = subprocess.DEVNULL) -> None:
    command = module_command("deskhand.backends.cdp.holder", [str(door), *arguments])
    holder = system.detach(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
    threading.Thread(target=holder.wait, daemon=True).start()


def _bidi_door(profile: Path) -> Path:
    return run_folder() / f"door-{hashlib.sha256(os.fsencode(profile)).hexdigest()[:16]}{BIDI}"


def _active_port(profile: Path, pid: int) -> tuple[Endpoint, str] | None:
    """The port that a browser has written into its profile, if this process listens there, and its WebSocket's path."""
    with contextlib.suppress(OSError, ValueError):
        port, _, path = (profile / "DevToolsActivePort").read_text().partition("\n")
        if found := endpoints.listener(int(port), [pid]):
            return found[1], path.strip()
    return None


def _command(pid: int) -> str:
    """On Linux, Chromium rewrites its arguments as one string."""
    with contextlib.suppress(psutil.Error):
        return " ".join(psutil.Process(pid).cmdline())
    return ""


def _given_profile(pid: int) -> Path | None:
    if named := re.search(" (?:--user-data-dir=|--?profile[ =])(.*)", _command(pid)):
        with contextlib.suppress(psutil.Error):
            words = named[1].split(" ")
            folder = Path() if os.path.isabs(words[0]) else Path(psutil.Process(pid).cwd())
            paths = (folder / " ".join(words[:count]) for count in range(len(words), 0, -1))
            return next((Path(os.path.realpath(each)) for each in paths if os.path.isdir(each)), None)
    return None


def was_opened(pid: int) -> bool:
    return bool(re.search(" --remote-debugging-(pipe=door-|port[ =]0)", _command(pid)))


def endpoint(pid: int) -> Endpoint | Path | None:
    """How a process is reached, if it is a browser that deskhand has started."""
    if " --remote-debugging-" not in (command := _command(pid)):
        return None
    if named := re.search(r" --remote-debugging-pipe=(door-\w+)", command):
        return door if (door := run_folder() / f"{named[1]}{_PIPE}").exists() else None
    if not was_opened(pid) or not (profile := _given_profile(pid)):
        return None
    if (door := _bidi_door(profile)).exists():
        return door
    return found[0] if (profile / _MARK).exists() and (found := _active_port(profile, pid)) else None


def offered(pid: int) -> Endpoint | None:
    """The port of a browser in which the person has switched on remote debugging. It has no flag for that."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if "--remote-debugging-port" in " ".join(process.cmdline()) or not endpoints.listening(pid):
            return None
        given = _given_profile(pid)
        for profile in [given] if given else _usual_profiles(process.environ()):
            if found := _active_port(profile, pid):
                return found[0]._replace(asks_at=found[1] if found[1].startswith("/") else "/devtools/browser")
    return None


def _usual_profiles(environment: dict[str, str]) -> list[Path]:
    home = Path(environment.get("HOME") or Path.home())
    settings = (environment.get("XDG_CONFIG_HOME"), environment.get("LOCALAPPDATA"))
    folders = [*map(Path, filter(None, settings)), home / ".config", home / "Library/Application Support"]
    found = [each for folder in folders for name in _USUAL for each in folder.glob(name)]
    return [*found, *(each / "User Data" for each in found)]
