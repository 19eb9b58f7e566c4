"""The profiles of the browsers that deskhand starts, and how each of those is reached."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import psutil

from deskhand.backends.cdp import endpoints
from deskhand.backends.cdp.endpoints import Endpoint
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
    profile = Path(tempfile.mkdtemp(prefix="profile-", dir=home))
    (profile / "Default").mkdir()
    (profile / "Default" / "Preferences").write_text(json.dumps(_PREFERENCES), encoding="utf-8")
    return profile


def has_pipes(platform: str) -> bool:
    """On these two an app is started by the system, which hands it no pipe of ours."""
    return platform not in ("windows", "macos")


def flags(profile: Path, *, piped: bool) -> tuple[str, ...]:
    return f"--user-data-dir={profile}", "--remote-debugging-" + ("pipe" if piped else "port=0"), *_FLAGS


def _start_holder(door: Path, *arguments: str, stdin: socket.socket | int = subprocess.DEVNULL) -> None:
    command = module_command("deskhand.backends.cdp.holder", [str(door), *arguments])
    holder = system.detach(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
    threading.Thread(target=holder.wait, daemon=True).start()


def _door(profile: Path, ending: str) -> Path:
    return run_folder() / f"{profile.name}{ending}"


def hold_pipe(profile: Path, lock: str) -> socket.socket:
    """Start the holder, for the host that has this lock file open. Returns the browser's end of the pipe."""
    ours, browsers = socket.socketpair()
    with ours:
        _start_holder(_door(profile, _PIPE), lock, stdin=ours)
    return browsers


def hold_port(profile: Path, lock: str) -> tuple[str, ...]:
    """The same for a browser that speaks WebDriver BiDi. Returns its flags."""
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    _start_holder(_door(profile, BIDI), lock, str(profile))
    return "--profile", str(profile), "--no-remote", "--remote-debugging-port", "0"


def _active_port(profile: Path, pid: int) -> tuple[Endpoint, str] | None:
    """The port that a browser has written into its profile, if this process listens there, and its WebSocket's path."""
    with contextlib.suppress(OSError, ValueError):
        port, _, path = (profile / "DevToolsActivePort").read_text().partition("\n")
        if found := endpoints.listener(int(port), [pid]):
            return found[1], path.strip()
    return None


def _given_profile(pid: int) -> Path | None:
    with contextlib.suppress(psutil.Error):
        # On Linux, Chromium rewrites its arguments as one string.
        named = re.search("(?:--user-data-dir=|--profile )(.*)", " ".join(psutil.Process(pid).cmdline()))
        words = named[1].split(" ") if named else []
        paths = (Path(" ".join(words[:count])) for count in range(len(words), 0, -1))
        return next((each for each in paths if os.path.isdir(each)), None)
    return None


def endpoint(home: Path, pid: int) -> Endpoint | Path | None:
    """How a process is reached, if it is a browser that deskhand has started."""
    if not (profile := _given_profile(pid)) or profile.parent != home:
        return None
    if door := next((it for ending in (_PIPE, BIDI) if (it := _door(profile, ending)).exists()), None):
        return door
    return found[0] if (found := _active_port(profile, pid)) else None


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
