"""Waiting until a process has nothing more to do."""

import psutil

from deskhand.backends.atspi.endpoint import is_busy, status
from deskhand.backends.x11.activity import wait_until_idle


def _has_work(pid: int) -> bool:
    return is_busy(pid) or status(pid) == psutil.STATUS_STOPPED


async def process_idle(pid: int, seconds: float) -> bool:
    """Wait until a process sleeps. Input wakes it, so by then it has read what was sent."""
    return await wait_until_idle(lambda: _has_work(pid), seconds)


async def threads_idle(pid: int, seconds: float) -> bool:
    """Wait until every thread of a process and of its children sleeps."""
    try:
        process = psutil.Process(pid)
        threads = [thread.id for each in (process, *process.children()) for thread in each.threads()]
    except psutil.Error:
        return True
    return await wait_until_idle(lambda: any(map(_has_work, threads)), seconds)
