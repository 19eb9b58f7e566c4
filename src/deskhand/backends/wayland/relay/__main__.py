"""Prints the `WAYLAND_DISPLAY` that takes an app through a relay. It fails where there is none."""

import os
import sys

from deskhand.backends.wayland.relay.starting import relayed_display

if not (display := relayed_display(os.environ, anew=False)):
    sys.exit(1)
print(display)
