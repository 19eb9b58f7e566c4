"""The profiles of the browsers that deskhand starts. Each browser writes its port into its profile."""

import contextlib
import json
import shutil
import tempfile
import time
from pathlib import Path

import psutil

# A younger profile is kept, since its browser may not have started yet.
_MIN_AGE_SECONDS = 600
_FLAGS = (
    *("--remote-debugging-port=0", "--no-first-run", "--no-default-browser-check"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    # Otherwise a new profile asks the person to unlock their keyring.
    *("--password-store=basic", "--use-mock-keychain"),
)
# The offer to save a password covers the page, and has a button that shows the password.
_PREFERENCES = {"credentials_enable_service": False}
OWN_FLAGS = ("--user-data-dir", "--remote-debugging-")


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


def flags(profile: Path) -> tuple[str, ...]:
    return f"--user-data-dir={profile}", *_FLAGS


def port(profile: Path) -> int | None:
    with contextlib.suppress(OSError, ValueError):
        return int((profile / "DevToolsActivePort").read_text().partition("\n")[0])
    return None


def ports(home: Path) -> set[int]:
    return set(filter(None, map(port, home.glob("profile-*"))))
