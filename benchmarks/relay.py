"""What the relay costs an app, on headless sway. It rewrites the table in docs/internals/measurements.md."""

import os
import socket
import statistics
import sys
import tempfile
import time

import psutil

from deskhand.backends.wayland.relay.starting import relayed_display
from deskhand.relay.wire import pack
from tests.support.desk import SYSTEM_PYTHON, until
from tests.support.pages import replace_table
from tests.support.platforms import make_desk

_SECONDS, _TRIPS = 4, 3000
# It animates for a while, writes its frame rate to a file, and rests.
_ANIMATION = f"""
import sys, time, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, times = Gtk.Window(default_width=640, default_height=480), []
def tick(*_):
    times.append(time.monotonic())
    window.queue_draw()
    if times[-1] - times[0] < {_SECONDS}:
        return True
    with open(sys.argv[1], "w") as file:
        file.write(str((len(times) - 1) / (times[-1] - times[0])))
window.add_tick_callback(tick)
window.show_all()
Gtk.main()
"""


def round_trip_ms(display):
    times = []
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(display)
        for _ in range(_TRIPS):
            began = time.perf_counter()
            connection.sendall(pack(1, 0, "n", [2])[0])
            connection.recv(24, socket.MSG_WAITALL)  # done, and delete_id
            times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def measure(desk, display):
    result = desk.home / f"rate-{len(desk.pids)}"
    pid = desk.spawn(SYSTEM_PYTHON, "-c", _ANIMATION, result, WAYLAND_DISPLAY=display, NO_AT_BRIDGE="1")
    rate = float(until(lambda: result.exists() and result.read_text(), 60))
    row = [f"{rate:.1f}", f"{round_trip_ms(display):.3f} ms", "", ""]
    for relay in map(psutil.Process, desk.listed_pids(pid)[1:]):
        before = sum(relay.cpu_times()[:2])
        time.sleep(_SECONDS)
        idle = (sum(relay.cpu_times()[:2]) - before) / _SECONDS
        row[2:] = f"{relay.memory_info().rss / 1e6:.0f} MB", f"{idle:.1%}"
    desk.kill_trees([pid])
    return row


def main():
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        desk = make_desk("sway", "relay")
        try:
            displays = {"Direct": desk.environment["WAYLAND_DISPLAY"]}
            displays["Relayed"] = relayed_display(desk.environment, anew=True) or sys.exit("the relay did not start")
            rows = [f"| {name} | {' | '.join(measure(desk, display))} |" for name, display in displays.items()]
        finally:
            desk.stop()
    lines = [
        "| An app | Frames a second | Round trip | Relay's memory | Its CPU at rest |",
        "|---|" + "--:|" * 4,
        *rows,
    ]
    print(*lines, sep="\n")
    replace_table("internals/measurements.md", "| An app |", lines)


if __name__ == "__main__":
    main()
