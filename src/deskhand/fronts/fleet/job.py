"""One input's work, wherever it runs."""

import contextlib
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from deskhand.fronts.library.blocking import Desktop
from deskhand.model.errors import Code, DeskhandError

Work = Callable[[Desktop, Any], Any]


class Done(NamedTuple):
    """What travels back from a worker. An error goes as text, since not every exception can be pickled."""

    value: Any = None
    error: str | None = None
    code: Code | None = None
    trace: bytes | None = None
    seconds: float = 0.0


def failed(error: BaseException) -> Done:
    return Done(
        None, "".join(traceback.format_exception(error)), error.code if isinstance(error, DeskhandError) else None
    )


def run_job(work: Work, given: Any, size: str, traced: bool, running: set[str] | None = None) -> Done:
    """The desktop's name is in `running` while it is up."""
    began = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="deskhand-job-") as folder:
        trace = Path(folder, "trace.jsonl")
        try:
            with Desktop.private(size) as desktop, contextlib.ExitStack() as ending:
                if running is not None and desktop.name:
                    running.add(desktop.name)
                    ending.callback(running.discard, desktop.name)
                if traced:
                    desktop.call("trace start", path=trace)
                    ending.callback(_end_trace, desktop)
                done = Done(work(desktop, given))
        except (Exception, SystemExit) as error:
            done = failed(error)
        return done._replace(trace=trace.read_bytes() if trace.exists() else None, seconds=time.monotonic() - began)


def _end_trace(desktop: Desktop) -> None:
    with contextlib.suppress(DeskhandError):  # the desktop has gone, and a trace that is cut off still opens
        desktop.call("trace stop")
