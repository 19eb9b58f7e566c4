"""Finding a process again, although its pid may have passed to another."""

import contextlib
from pathlib import Path

import psutil


def find(pid: int, started: float) -> psutil.Process | None:
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        if abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def write_pid_file(path: Path, pid: int | None = None) -> None:
    process = psutil.Process(pid)
    path.write_text(f"{process.pid} {process.create_time()}")


def from_pid_file(path: Path) -> psutil.Process | None:
    with contextlib.suppress(OSError, ValueError):
        pid, started = path.read_text().split()
        return find(int(pid), float(started))
    return None
