"""Starting the process that listens in the compositor's place."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from deskhand.backends.wayland.relay.protocols import known_protocols
from deskhand.relay import listener
from deskhand.system.thin_posix import RELAY_SUFFIX

_START_SECONDS = 20
# Without site packages or the current folder, so that it is small and loads only its own code.
_PROGRAM = "import sys; sys.path.append(sys.argv[1]); from deskhand.relay.listener import main; main(*sys.argv[2:])"


def relays_folder(environment: Mapping[str, str]) -> str | None:
    """Where each relay has its socket for the host."""
    run = environment.get("XDG_RUNTIME_DIR")
    return os.path.join(run, "deskhand-relays") if run else None


def _listens(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
        probe.connect(path)
        return True
    return False


def relayed_display(environment: Mapping[str, str], *, anew: bool) -> str | None:
    """The `WAYLAND_DISPLAY` that takes an app through a relay, or None if that cannot be had.

    With `anew`, a listener that runs is replaced, as it may be an older version's. Its apps keep their relays.
    """
    display, folder = environment.get("WAYLAND_DISPLAY", "").removesuffix(RELAY_SUFFIX), relays_folder(environment)
    if not display or not folder:
        return None
    compositor = os.path.join(environment["XDG_RUNTIME_DIR"], display)
    if not anew and _listens(compositor + RELAY_SUFFIX):
        return display + RELAY_SUFFIX
    packages = str(Path(listener.__file__).parents[2])
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        started = subprocess.run(
            [sys.executable, "-IS", "-c", _PROGRAM, packages, compositor, compositor + RELAY_SUFFIX, folder],
            input=json.dumps(known_protocols()).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"XDG_RUNTIME_DIR": environment["XDG_RUNTIME_DIR"]},
            cwd="/",
            start_new_session=True,
            timeout=_START_SECONDS,
        )
        if started.stdout.strip() == b"ready":
            return display + RELAY_SUFFIX
    return None
