"""Headless sway, with floating windows."""

import contextlib
import json
import os
import pwd
import signal

from tests.support.desk import until
from tests.support.wlroots import HEADLESS, WlrootsDesk

_CONFIG = """
output HEADLESS-1 mode {size}
for_window [shell=".*"] floating enable
xwayland force
exec xhost +si:localuser:{tester} && env > {run}/draft && mv {run}/draft {run}/environment
"""


class SwayDesk(WlrootsDesk):
    def start(self, size):
        # sway refuses to run as root, and needs a folder of its own user's.
        user = pwd.getpwnam("nobody") if os.getuid() == 0 else None
        run = self.folder / "sway"
        run.mkdir(mode=0o700)
        (run / "config").write_text(_CONFIG.format(size=size, run=run, tester=pwd.getpwuid(os.getuid()).pw_name))
        if user:
            self.folder.chmod(0o711)
            os.chown(run, user.pw_uid, user.pw_gid)
        own = {"XDG_RUNTIME_DIR": str(run), "HOME": str(run), "PATH": "/usr/bin:/bin"}
        self.service("sway", "--config", run / "config", user=user, **own, **HEADLESS)
        self.join(run, "SWAYSOCK")

    def set_outputs(self, outputs):
        while len(self.ask("get_outputs")) < len(outputs):
            self.command("create_output")
        names = [each["name"] for each in self.ask("get_outputs")]
        for name, (x, y, width, height, scale) in zip(names, outputs, strict=True):
            self.command(f"output {name} mode {width}x{height} position {x} {y} scale {scale}")

    @contextlib.contextmanager
    def locked(self):
        locker = self.service("swaylock")
        try:
            assert until(lambda: not self.ask("get_seats")[0]["focus"])
            yield
        finally:
            os.kill(locker, signal.SIGUSR1)  # unlocks
            assert until(lambda: self.ask("get_seats")[0]["focus"])

    def ask(self, kind):
        return json.loads(self.tool("swaymsg", "--raw", "--type", kind))

    def command(self, words):
        answers = json.loads(self.tool("swaymsg", "--raw", "--", words))
        assert all(answer["success"] for answer in answers), answers

    def _nodes(self):
        nodes = [self.ask("get_tree")]
        for node in nodes:
            nodes += node["nodes"] + node["floating_nodes"]
        return [node for node in nodes if "pid" in node]

    def _node(self, pid):
        return next(node for node in self._nodes() if node["pid"] in self.listed_pids(pid))

    def windows(self):
        found = []
        for node in self._nodes():
            outer, inner = node["rect"], node["window_rect"]
            bounds = outer["x"] + inner["x"], outer["y"] + inner["y"], inner["width"], inner["height"]
            found.append({"pid": node["pid"], "title": node["name"], "bounds": bounds, "focused": node["focused"]})
        return self.with_app_pids(found)

    def focus(self, pid):
        self.command(f"[pid={self._node(pid)['pid']}] focus")

    def place(self, pid, x, y, width, height):
        # The numbers include the frame that sway draws, if it draws one.
        node = self._node(pid)
        pid = node["pid"]
        border, title = node["window_rect"]["x"], node["deco_rect"]["height"]
        size = f"{width + 2 * border} px {height + title + border} px"
        self.command(f"[pid={pid}] resize set {size}, move absolute position {x - border} px {y - title} px")
