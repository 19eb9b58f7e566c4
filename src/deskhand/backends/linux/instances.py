"""Apps that hand a file to their running copy, which opens it as a tab, and the flag that stops each from doing so."""

from collections.abc import Sequence
from pathlib import Path

from deskhand.model import InstalledApp

# A process of its own, where the app offers that: a dialog then blocks no window of the person's.
_FLAGS = {
    "--disable-server": ("mousepad",),
    "--standalone": ("gedit", "gnome-text-editor", "xed", "featherpad"),
    "--new": ("kate",),
    "--new-instance": ("geany",),
    "--new-window": (
        *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "brave-browser", "microsoft-edge"),
        *("firefox", "firefox-esr", "code", "codium", "pluma", "dolphin", "nautilus"),
    ),
}


def own_window_flags(app: InstalledApp, arguments: Sequence[str]) -> list[str]:
    program = Path(app.command[0]).name
    # Firefox takes the word after its flag for the address.
    if program.startswith("firefox") and arguments[:1] and arguments[0].startswith("-"):
        return []
    return [flag for flag, programs in _FLAGS.items() if program in programs]
