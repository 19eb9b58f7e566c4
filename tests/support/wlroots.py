"""What the headless wlroots compositors share: a stand-in for the person's keyboard and mouse."""

import json
import os
import sys

from tests.support.desk import APPS, until
from tests.support.wayland import WaylandDesk

HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}


class WlrootsDesk(WaylandDesk):
    def join(self, run, *variables):
        """Wait for the compositor to write its environment into its folder, and then plug in the person's devices."""
        assert until((run / "environment").exists, 60), (self.home / "spawned.log").read_text()
        told = dict(line.split("=", 1) for line in (run / "environment").read_text().splitlines())
        self.environment |= {name: told[name] for name in ("DISPLAY", *variables)}
        self.environment["WAYLAND_DISPLAY"] = str(run / told["WAYLAND_DISPLAY"])
        self._orders, self._done = self.folder / "orders", self.folder / "done"
        os.mkfifo(self._orders)
        self.service(sys.executable, APPS / "wlroots_seat.py", self._orders, self._done)
        assert until(self._done.exists, 60), (self.home / "spawned.log").read_text()
        self.set_layout("us")

    def _order(self, *words):
        self._done.unlink()
        self._orders.write_text(json.dumps(words))
        assert until(self._done.exists)

    def set_layout(self, layouts, group=0, caps=False):
        self._order("layout", layouts, group, caps)

    def person_presses(self, keycode):
        self._order("key", keycode)

    def person_clicks(self):
        """Wherever the pointer is, without moving it."""
        self._order("click")

    def person_types(self, text):
        """Small letters, on the US layout."""
        self._order("write", text)

    def copy(self, text):
        self.spawn("wl-copy", "--foreground", text)

    def paste(self):
        return self.tool("wl-paste", "--no-newline")
