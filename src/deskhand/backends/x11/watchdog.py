"""The script of X11's watchdog. The journal is on the root window, and the server knows which keys are down."""

import sys
import time

import xcffib
from xcffib import xinput, xproto, xtest

_JOURNAL = "_DESKHAND_HELD"
_KEY_RELEASE, _BUTTON_RELEASE = 3, 5
_BUTTONS = (1, 2, 3, 8, 9)
_GRAB_SECONDS = 10


def _wait_for_keyboard(x: xcffib.Connection) -> None:
    """The host's pipe may end before its grab of XTEST's keyboard does. A release would then reach no window."""
    limit = time.monotonic() + _GRAB_SECONDS
    while time.monotonic() < limit:
        devices = x(xinput.key).XIQueryDevice(xinput.Device.All).reply().infos
        if not any(each.type == xinput.DeviceType.FloatingSlave and b"XTEST" in each.name.buf() for each in devices):
            return
        time.sleep(0.01)


def _watch() -> None:
    x = xcffib.connect()
    root, fake = x.get_setup().roots[x.pref_screen].root, x(xtest.key).FakeInput
    journal = x.core.InternAtom(False, len(_JOURNAL), _JOURNAL).reply().atom
    sys.stdin.buffer.read()
    if not x.core.GetProperty(False, root, journal, xproto.Atom.Any, 0, 1).reply().value_len:
        return
    _wait_for_keyboard(x)
    down = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys), "little")
    for keycode in range(down.bit_length()):
        if down >> keycode & 1:
            fake(_KEY_RELEASE, keycode, 0, 0, 0, 0, 0)
    for button in _BUTTONS:  # the server ignores the release of one that is up
        fake(_BUTTON_RELEASE, button, 0, 0, 0, 0, 0)
    x.core.GetInputFocus().reply()


if __name__ == "__main__":
    _watch()
