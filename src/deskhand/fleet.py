"""One function over many inputs, each on a fresh private desktop: `from deskhand import fleet`."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from deskhand import desktops
from deskhand.fronts import fleet_jobs
from deskhand.fronts.library.blocking import Desktop
from deskhand.model import Code, invalid

__all__ = ["Outcome", "run"]

Input = TypeVar("Input")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Outcome(Generic[Input, Value]):
    """What came of one input."""

    input: Input
    # What the function returned. None if it failed.
    value: Value | None
    # The traceback, if it failed, and the code, if that was with a `DeskhandError`.
    error: str | None
    code: Code | None
    # For `deskhand trace show`. None if there is none, as when the desktop did not start.
    trace: Path | None
    seconds: float
    # The folder that holds what was saved to the desktop's HOME, on the machine that ran the job. None if nothing was.
    kept: Path | None = None


def run(
    function: Callable[[Desktop, Input], Value],
    inputs: Iterable[Input],
    *,
    workers: int | None = None,
    cluster: str | None = None,
    size: str = desktops.DEFAULT_SIZE,
    traces: str | os.PathLike[str] | bool = True,
    progress: bool = True,
) -> list[Outcome[Input, Value]]:
    """Call `function(desktop, input)` for each input, and return the outcomes in the inputs' order.

    `workers` desktops run at once on this machine, by default one a core. With `cluster`, the address of a Dask
    scheduler, each thread of its workers runs one. Each run makes a new folder for its traces: inside `traces` if
    that is a folder, and otherwise among the temporary files. False records none. Progress goes to standard error.
    """
    if workers is not None and (cluster is not None or workers < 1):
        raise invalid("workers is at least 1, and is for this machine alone", "A cluster has its own: leave it out.")
    desktops.check_size(size)
    given, began = list(inputs), time.monotonic()
    folder = _trace_folder(traces) if given else None
    jobs = [partial(fleet_jobs.run_job, function, each, size, traced=bool(folder)) for each in given]
    finished = fleet_jobs.here(jobs, workers) if cluster is None else fleet_jobs.on_cluster(jobs, cluster)
    outcomes: dict[int, Outcome[Input, Value]] = {}
    failures = 0
    with contextlib.closing(finished):
        for number, done in finished:
            trace = folder / f"{number:0{len(str(len(given) - 1))}}.jsonl" if folder and done.trace else None
            if trace and done.trace:
                trace.write_bytes(done.trace)
            outcomes[number] = Outcome(given[number], done.value, done.error, done.code, trace, done.seconds, done.kept)
            failures += done.error is not None
            if progress and done.kept:
                print("\r" * sys.stderr.isatty() + f"fleet: input {number} left files in {done.kept}", file=sys.stderr)
            if progress:
                _print_progress(len(outcomes), len(given), failures, time.monotonic() - began)
    return [outcomes[number] for number in range(len(given))]


def _trace_folder(traces: str | os.PathLike[str] | bool) -> Path | None:
    if traces is False:
        return None
    parent = None if traces is True else Path(traces).expanduser().absolute()
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("deskhand-fleet-%Y%m%d-%H%M%S-"), dir=parent))


def _print_progress(done: int, total: int, failures: int, seconds: float) -> None:
    left = f", about {seconds / done * (total - done):.0f} s left" if done < total else ""
    line = f"fleet: {done} of {total} done, {failures} failed, in {seconds:.0f} s{left}"
    rewrites = sys.stderr.isatty()
    print(f"\r{line:<79}" if rewrites else line, end="" if rewrites and left else "\n", file=sys.stderr, flush=True)
