"""What ten times the input costs. It rewrites its table in the docs, and fails if anything grows much faster."""

import os
import random
import statistics
import sys
import tempfile
import time

from PIL import Image

from deskhand import Desktop
from tests.support.desk import Desk
from tests.support.forms import Form
from tests.support.pages import replace_table

_ROUNDS = 5
_MOST = 15


def works(desktop, form, home):
    """By its title, the usual size of an input, and what makes a call ready for a size."""

    def text(size):
        words = ("lorem ipsum " * 4 + "d\n") * (size // 50)
        desktop.call("set-value", target="Notes", value="", window=form.window)
        return lambda: desktop.call("type", target="Notes", text=words)

    def script(size):
        desktop.call("reset")
        return lambda: desktop.call("run", code="".join(f"name{n} = {n} + 1\n" for n in range(size)))

    def steps(size):
        return lambda: desktop.call("run", code=f"for _ in range({size}): desktop.get('Name')")

    def batch(size):
        return lambda: desktop.call("batch", steps=[{"command": "get", "args": {"target": "Name"}}] * size)

    def image(size):
        Image.frombytes("L", (1000, size // 1000), random.randbytes(size)).save(home / "noise.png")
        return lambda: desktop.call("clipboard-set", image=home / "noise.png")

    def sessions(size):
        def use():
            for number in range(size):
                desktop.call("snapshot", window=form.window, session=f"s{number}")
            for number in range(size):
                desktop.call("session end", session=f"s{number}")

        return use

    return {
        "Characters typed by ref": (10_000, text),
        "Lines of a script": (1000, script),
        "Steps of a script": (100, steps),
        "Steps of a batch": (100, batch),
        "Pixels put on the clipboard": (1_000_000, image),
        "Sessions that read a window": (20, sessions),
    }


def seconds(prepare, size):
    times = []
    for _ in range(_ROUNDS):
        call, began = prepare(size), time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main():
    lines, worst = ["| Input | Usual size | Ten times as much takes |", "|---|--:|--:|"], 0
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        desk = Desk("growth")
        try:
            with Desktop(desk.name) as desktop:
                for title, (size, prepare) in works(desktop, Form(desk, "gtk3"), desk.home).items():
                    ratio = seconds(prepare, 10 * size) / seconds(prepare, size)
                    worst = max(worst, ratio)
                    lines.append(f"| {title} | {size:,} | {ratio:.1f} times as long |")
                    print(lines[-1], flush=True)
        finally:
            desk.stop()
    replace_table("internals/measurements.md", "| Input |", lines)
    sys.exit(f"a cost grew more than {_MOST} times" if worst > _MOST else 0)


if __name__ == "__main__":
    main()
