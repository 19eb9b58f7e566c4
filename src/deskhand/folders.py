"""deskhand's own folders, made on demand and closed to other users."""

import os
from pathlib import Path

import platformdirs

from deskhand import places
from deskhand.model import Code, DeskhandError
from deskhand.system import thin
from deskhand.system.current import system


def run_folder() -> Path:
    folder = Path(places.run_folder())
    system.make_private(folder)
    if not thin.is_ours(str(folder)):
        message = f"{folder} belongs to another user, or is open to others"
        raise DeskhandError(Code.PERM_DENIED, message, "Remove it, or set DESKHAND_HOME to a folder of your own.")
    return folder


def state_folder() -> Path:
    home = os.environ.get("DESKHAND_HOME")
    folder = Path(home).absolute() / "state" if home else platformdirs.user_state_path("deskhand")
    system.make_private(folder)
    return folder


def homes_folder() -> Path:
    """Holds the HOME of each private desktop. Unlike the rest of the state folder, it is for apps to read and write."""
    folder = state_folder().resolve() / "desktops"
    system.make_private(folder)
    return folder


def pause_file() -> Path:
    """It exists while the person has paused all input."""
    return state_folder() / "paused"
