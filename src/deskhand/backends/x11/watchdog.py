"""A small process that releases the real keys and buttons of a host that dies.

The server leaves them down when their client goes, and a key then repeats into whichever window has the focus. The
watchdog waits for the end of a pipe from the host. To stay small, it is a script with no imports of deskhand's.
"""

import os
import subprocess
import sys
from collections.abc import Mapping

import xcffib
from xcffib import xproto, xtest

_JOURNAL = "_DESKHAND_HELD"
_KEY_RELEASE, _BUTTON_RELEASE = 3, 5
_BUTTONS = (1, 2, 3, 8, 9)


class Watchdog:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = {**os.environ, "DISPLAY": environment.get("DISPLAY", "")}
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        if not self._process or self._process.poll() is not None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # a signal to the host's whole group must not end it
            )

    async def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()


def _watch() -> None:
    x = xcffib.connect()
    root, fake = x.get_setup().roots[x.pref_screen].root, x(xtest.key).FakeInput
    journal = x.core.InternAtom(False, len(_JOURNAL), _JOURNAL).reply().atom
    sys.stdin.buffer.read()
    if not x.core.GetProperty(False, root, journal, xproto.Atom.Any, 0, 1).reply().value_len:
        return
    down = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys), "little")
    for keycode in range(down.bit_length()):
        if down >> keycode & 1:
            fake(_KEY_RELEASE, keycode, 0, 0, 0, 0, 0)
    for button in _BUTTONS:  # the server ignores the release of one that is up
        fake(_BUTTON_RELEASE, button, 0, 0, 0, 0, 0)
    x.core.GetInputFocus().reply()


if __name__ == "__main__":
    _watch()
