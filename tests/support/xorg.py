"""A real Xorg with two monitors, on its dummy driver. deskhand takes it for the person's own desktop."""

import re
from types import MappingProxyType

from tests.support.desk import until
from tests.support.session import SessionDesk

# With devices added by themselves, it would take the keyboard and the graphics card of whoever runs the tests.
_CONFIG = """
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
    Option "DontVTSwitch" "true"
EndSection
Section "Device"
    Identifier "card"
    Driver "dummy"
    VideoRam 65536
EndSection
Section "Screen"
    Identifier "screen"
    Device "card"
    DefaultDepth 24
EndSection
"""
# New windows open on the second, which lies to the right and lower, so that an offset that is forgotten shows.
_MONITORS = {"DUMMY0": ("1024x768", 0, 0), "DUMMY1": ("1280x800", 1024, 120)}


class XorgDesk(SessionDesk):
    manager = ("openbox",)
    variables = MappingProxyType({"XDG_SESSION_TYPE": "x11"})

    def start(self, size):
        config, number = self.folder / "xorg.conf", self.folder / "display"
        config.write_text(_CONFIG)
        self.service(
            "sh", "-c", 'exec "$@" 3>"$0"', number, "/usr/lib/xorg/Xorg", "-displayfd", 3, "-config", config,
            "-configdir", self.folder / "tmp", "-logfile", self.folder / "xorg.log",
            "-noreset", "-nolisten", "tcp", "-novtswitch", "-sharevts",
        )  # fmt: skip
        assert until(lambda: number.exists() and number.read_text().endswith("\n"), 30)
        self.environment["DISPLAY"] = ":" + number.read_text().strip()
        for output, (mode, _, _) in _MONITORS.items():
            width, height = map(int, mode.split("x"))
            timings = (80, width, width + 8, width + 16, width + 24, height, height + 1, height + 2, height + 3)
            self.tool("xrandr", "--newmode", f"for-{output}", *timings, check=True)
            self.tool("xrandr", "--addmode", output, f"for-{output}", check=True)
        self._arrange()
        self.service(*self.manager)
        assert until(lambda: self.tool("wmctrl", "-m"), 30)
        # mutter lines the monitors up in its own way when it starts.
        assert until(self._arrange, 30)
        self.tool("xdotool", "mousemove", 2200, 850)

    def _arrange(self):
        words = [f"--output {name} --mode for-{name} --pos {x}x{y}" for name, (_, x, y) in _MONITORS.items()]
        self.tool("xrandr", *" ".join(words).split(), "--primary")
        places = re.findall(r"(\d+x\d+)\+(\d+)\+(\d+)", self.tool("xrandr", "--current"))
        return {(mode, int(x), int(y)) for mode, x, y in places} == set(_MONITORS.values())


class MutterXorgDesk(XorgDesk):
    manager = ("mutter", "--x11", "--sm-disable")
