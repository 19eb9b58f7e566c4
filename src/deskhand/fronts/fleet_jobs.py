"""Running a fleet's jobs, on this machine or on a Dask cluster."""

import contextlib
import os
import tempfile
import time
import traceback
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from pathlib import Path
from typing import Any, NamedTuple

from deskhand import desktops
from deskhand.desktops import homes
from deskhand.fronts.library.blocking import Desktop
from deskhand.model import Code, DeskhandError
from deskhand.model.errors import not_on_this_platform


class Done(NamedTuple):
    """What travels back from a worker. An error goes as text, since not every exception can be pickled."""

    value: Any = None
    error: str | None = None
    code: Code | None = None
    trace: bytes | None = None
    seconds: float = 0.0
    kept: Path | None = None


# `run_job` with its arguments bound, which also keeps Dask from searching an input for tasks of its own.
Job = Callable[..., Done]
# Each job's number with its outcome, in the order in which they finish.
Finished = Generator[tuple[int, Done], None, None]


def _failed(error: BaseException) -> Done:
    code = error.code if isinstance(error, DeskhandError) else None
    return Done(error="".join(traceback.format_exception(error)), code=code)


def run_job(
    work: Callable[[Desktop, Any], Any], given: Any, size: str, *, traced: bool, running: set[str] | None = None
) -> Done:
    """The desktop's name is in `running` while it is up."""
    began, home = time.monotonic(), None
    with tempfile.TemporaryDirectory(prefix="deskhand-job-") as folder:
        trace = Path(folder, "trace.jsonl")
        try:
            with Desktop.private(size) as desktop, contextlib.ExitStack() as ending:
                home = desktop.home
                if running is not None and desktop.name:
                    running.add(desktop.name)
                    ending.callback(running.discard, desktop.name)
                if traced:
                    desktop.call("trace start", path=trace)
                    ending.callback(_end_trace, desktop)
                done = Done(work(desktop, given))
        except (Exception, SystemExit) as error:
            done = _failed(error)
        done = done._replace(kept=homes.left_in(home) if home else None)
        return done._replace(trace=trace.read_bytes() if trace.exists() else None, seconds=time.monotonic() - began)


def _end_trace(desktop: Desktop) -> None:
    with contextlib.suppress(DeskhandError):  # the desktop has gone, and a trace that is cut off still opens
        desktop.call("trace stop")


def here(planned: Sequence[Job], workers: int | None) -> Finished:
    """Threads are enough, as each desktop and its host are processes of their own."""
    running: set[str] = set()
    with futures.ThreadPoolExecutor(workers or os.cpu_count() or 1, "deskhand-fleet") as pool:
        jobs = {pool.submit(job, running=running): number for number, job in enumerate(planned)}
        try:
            for job in futures.as_completed(jobs):
                yield jobs.pop(job), job.result()
        finally:
            # After Ctrl+C. A thread cannot be interrupted, but its next call fails once its desktop has gone.
            pool.shutdown(wait=False, cancel_futures=True)
            while any(job.running() for job in jobs):
                for desktop in filter(None, map(desktops.find, running.copy())):
                    desktops.stop(desktop)
                futures.wait([job for job in jobs if job.running()], timeout=0.1)


def on_cluster(planned: Sequence[Job], address: str) -> Finished:
    try:
        import distributed
    except ImportError:
        raise not_on_this_platform(
            "a cluster needs Dask, which is not installed",
            "Install the extra here and on each worker. In deskhand's source folder: pip install '.[fleet]'",
        ) from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DeskhandError(
            Code.IO_ERROR,
            f"no Dask scheduler answers at {address}: {error}",
            "Give the address that `dask scheduler` printed, as in tcp://127.0.0.1:8786.",
        ) from None
    with client:
        # Not pure, or equal inputs would be one job.
        jobs = {client.submit(job, pure=False): number for number, job in enumerate(planned)}
        for job in distributed.as_completed(jobs, loop=client.loop):
            try:
                done = job.result()
            except (Exception, futures.CancelledError) as error:  # it killed its workers, or its value cannot travel
                done = _failed(error)
            yield jobs.pop(job), done
