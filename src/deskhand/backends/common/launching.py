"""Finding a program, and the environment that it starts with."""

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import psutil

from deskhand.model import InstalledApp

# The variable by which a launch knows its processes, after their starter has gone.
MARK = "DESKHAND_LAUNCH"


def executable(name: str, folder: Path, environment: Mapping[str, str]) -> InstalledApp | None:
    """As a POSIX shell in that folder would find it."""
    found = shutil.which(str(folder / name) if "/" in name else name, path=environment.get("PATH"))
    return InstalledApp(found, os.path.basename(found), (found,)) if found else None


def program_name(pid: int) -> str:
    """Empty for a process that has gone."""
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).name()
    return ""


def inherited(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if not name.startswith("DESKHAND_")}
