"""Running a host inside another program, which may then decide on callers itself."""

import asyncio
import math

from filelock import Timeout

from deskhand import desktops, places
from deskhand.guard.host_guard import DecideCaller
from deskhand.guard.identity import Caller
from deskhand.host.server import Server
from deskhand.host.starting import host_lock
from deskhand.model import failed

__all__ = ["Caller", "serve"]


def serve(decide_caller: DecideCaller, desktop: str | None = None) -> None:
    """Be a desktop's host until `deskhand stop` or a signal. Call it on the main thread.

    `decide_caller` gets each call's verified `Caller`. True admits it, False refuses it, and None leaves it to the
    person. It may be async.
    """
    private = places.private_name(desktop)
    if private == places.DEFAULT_DESKTOP:
        desktops.start(private)
    try:
        lock = host_lock(private).acquire(timeout=2)
    except Timeout:
        raise failed("that desktop has a host already", "End it: deskhand stop") from None
    with lock:
        asyncio.run(Server(private, math.inf, decide_caller).run())
