"""A fleet's throughput and memory from 1 to 16 desktops, for the table in docs/internals/measurements.md."""

import contextlib
import os
import tempfile
import threading
import time
from pathlib import Path

import psutil

from deskhand import fleet
from tests.support.pages import replace_table


def write(desktop, file):
    editor = desktop.app("mousepad", file)
    editor.type(file.stem)
    editor.save()


def memory(home):
    """Of every process that this run has started, which is known by the folder in its environment."""
    total = 0
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.pid != os.getpid() and any(home in each for each in process.environ().values()):
                total += process.memory_full_info().pss
    return total


def measure(home, workers):
    files = [Path(home, f"job-{workers}-{number}.txt") for number in range(max(4, workers))]
    sizes, done = [0], threading.Event()

    def watch():
        while not done.wait(1):
            sizes.append(memory(home))

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    outcomes = fleet.run(write, files, workers=workers, traces=False, progress=False)
    seconds = time.perf_counter() - began
    done.set()
    assert [each.error for each in outcomes if each.error] == []
    assert all(file.read_text().strip() == file.stem for file in files)
    return f"| {workers} | {60 * len(files) / seconds:.0f} | {max(sizes) / 1e6:,.0f} MB |"


def main():
    lines = ["| Desktops at once | Jobs a minute | Peak memory |", "|--:|--:|--:|"]
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        os.environ["DESKHAND_HOME"] = home
        for workers in (1, 2, 4, 8, 16):
            lines.append(measure(home, workers))
            print(lines[-1], flush=True)
    replace_table("internals/measurements.md", "| Desktops at once |", lines)


if __name__ == "__main__":
    main()
