"""Where jobs run. Each way yields an input's number and what came of it, as they finish."""

from collections.abc import Generator, Sequence
from concurrent import futures
from typing import Any

from deskhand import desktops
from deskhand.fronts.fleet.job import Done, Work, failed, run_job
from deskhand.model.errors import Code, DeskhandError

Finished = Generator[tuple[int, Done], None, None]


def here(work: Work, inputs: Sequence[Any], size: str, traced: bool, workers: int) -> Finished:
    """Threads are enough, as each desktop and its host are processes of their own."""
    running: set[str] = set()
    with futures.ThreadPoolExecutor(workers, "deskhand-fleet") as pool:
        jobs = {pool.submit(run_job, work, each, size, traced, running): n for n, each in enumerate(inputs)}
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


def on_cluster(work: Work, inputs: Sequence[Any], size: str, traced: bool, address: str) -> Finished:
    try:
        import distributed
    except ImportError:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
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
        # Not pure, or equal inputs would be one job. Each is boxed, or Dask would search it for tasks of its own.
        jobs = {client.submit(_unboxed, _Box(work, each), size, traced, pure=False): n for n, each in enumerate(inputs)}
        for job in distributed.as_completed(jobs, loop=client.loop):
            try:
                done = job.result()
            except (Exception, futures.CancelledError) as error:  # it killed its workers, or its value cannot travel
                done = failed(error)
            yield jobs.pop(job), done


class _Box:
    def __init__(self, work: Work, given: Any) -> None:
        self.work, self.given = work, given


def _unboxed(box: _Box, size: str, traced: bool) -> Done:
    return run_job(box.work, box.given, size, traced)
