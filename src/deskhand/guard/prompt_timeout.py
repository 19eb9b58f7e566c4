"""How long a call waits for the person's answer to a prompt.

Each prompt gets 45 s. But MCP clients give up on a call after a minute, and one call may lead to several prompts: the
caller, an app, a sensitive action. So a confined client's call has 45 s for all of its prompts together.
"""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

SECONDS = 45.0
# Enough for an answer that is on its way.
_LEAST_SECONDS = 2.0


@dataclass(slots=True)
class _Budget:
    # When the host received the call, and when it left the queue.
    arrived: float
    began: float
    waited: float = 0.0

    def left(self, now: float) -> float:
        # A script that has worked for that long already has a client that waits, so only its prompts count.
        is_long = now - self.began - self.waited > SECONDS
        return max(_LEAST_SECONDS, SECONDS - (self.waited if is_long else now - self.arrived))


_BUDGET: ContextVar[_Budget | None] = ContextVar("budget", default=None)


def share(arrived: float) -> None:
    """From here on, the current task's prompts share one limit, which counts from that `time.monotonic()`."""
    _BUDGET.set(_Budget(arrived, time.monotonic()))


@contextlib.contextmanager
def waiting() -> Iterator[float]:
    """Gives the seconds for which the block may wait."""
    budget, start = _BUDGET.get(), time.monotonic()
    try:
        yield budget.left(start) if budget else SECONDS
    finally:
        if budget:
            budget.waited += time.monotonic() - start
