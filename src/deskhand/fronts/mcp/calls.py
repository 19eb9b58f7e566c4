"""Calls that go on after their tool call has been answered.

Clients give up on a tool call after about a minute, whatever progress it reports, and then drop its result. So a call
that is not done in time is answered with its steps so far, and the session's next tool call gets the rest.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from deskhand.engine.result import Result
from deskhand.fronts.client import Progress
from deskhand.model import Code, DeskhandError
from deskhand.model.text import printable
from deskhand.registry.replies import error_text

# Two seconds short of the 50 that are promised, for compressing and sending the reply.
SECONDS = 48.0
_MOST_LISTED = 12
_HOW_TO_WAIT = 'Do not send it again. To wait for the rest, call run with code "". To stop it, call reset.'


class Running:
    """One call to the host, and what it has reported so far."""

    def __init__(
        self, tool: str, work: Callable[[Progress], Coroutine[Any, Any, Result]], *, verbose: bool = False
    ) -> None:
        self._tool, self._verbose = tool, verbose
        self._steps: deque[str] = deque(maxlen=_MOST_LISTED)
        self._count = 0
        self._waiting_for = ""
        self.task = asyncio.create_task(self._answer(work))

    async def _answer(self, work: Callable[[Progress], Coroutine[Any, Any, Result]]) -> Result:
        try:
            return await work(self._hear)
        except DeskhandError as error:
            return Result({}, error_text(error, verbose=self._verbose), failure=error)

    def _hear(self, message: str) -> None:
        """A step is reported as `STEP: started` and then with its outcome. An empty message ends a `waiting for`."""
        if not message or message.startswith("waiting for "):
            self._waiting_for = message
        elif self._steps and self._steps[-1].endswith(": started") and not message.endswith(": started"):
            self._steps[-1] = message
        else:
            self._steps.append(message)
            self._count += 1

    @property
    def latest(self) -> str:
        return self._waiting_for or (self._steps[-1] if self._steps else "working")

    def report(self) -> Result:
        """Its result, or else how far it has come."""
        if self.task.done() and not self.task.cancelled():
            return self.task.result()
        lines = [f"STOPPED: {self._tool} did not finish." if self.task.done() else f"STILL RUNNING: {self._tool}."]
        if self._steps:
            earlier = [f"  ... {self._count - _MOST_LISTED} earlier"] * (self._count > _MOST_LISTED)
            lines += ["Steps so far, which stay done:", *earlier, *(f"  {printable(each)}" for each in self._steps)]
        if self._waiting_for and not self.task.done():
            lines.append(f"It is {printable(self._waiting_for)}.")
        return Result({}, "\n".join(lines))


class Unreported:
    """By session, the calls whose results the model has not had yet, in the order sent."""

    def __init__(self) -> None:
        self._calls: dict[str | None, list[Running]] = {}

    def of(self, session: str | None) -> list[Running]:
        return list(self._calls.get(session, ()))

    def sessions(self) -> set[str | None]:
        return set(self._calls)

    async def wait(self, session: str | None, calls: list[Running]) -> Result:
        """Report on calls when they are done or the time is up. Cancelling this stops them."""
        try:
            await asyncio.wait([each.task for each in calls], timeout=SECONDS)
        except asyncio.CancelledError:
            for each in calls:
                each.task.cancel()
            self._keep(session, calls, [])
            raise
        return self._report(session, calls)

    async def stop(self, session: str | None) -> Result | None:
        if not (calls := self.of(session)):
            return None
        for each in calls:
            each.task.cancel()
        await asyncio.wait([each.task for each in calls])
        return self._report(session, calls)

    def _keep(self, session: str | None, calls: list[Running], going: list[Running]) -> None:
        self._calls[session] = [each for each in self.of(session) if each not in calls] + going
        if not self._calls[session]:
            del self._calls[session]

    def _report(self, session: str | None, calls: list[Running]) -> Result:
        going = [each for each in calls if not each.task.done()]
        self._keep(session, calls, going)
        reports = [each.report() for each in calls]
        if len(reports) == 1 and not going:
            return reports[0]
        text = "\n".join([*(each.text for each in reports), *[_HOW_TO_WAIT] * bool(going)])
        pictures = [picture for each in reports for picture in each.pictures]
        return Result({}, text, pictures, next((each.failure for each in reports if each.failure), None))


def not_carried_out(tool: str, earlier: Result) -> Result:
    """For a call that was written without knowing how the one before it ended. It may well be that one again."""
    error = DeskhandError(
        Code.INVALID_ARGS,
        f"this {tool} was not carried out, because you had not had the result of the call before it",
        "Read that below. Once it has ended, send what is still needed.",
    )
    return Result(earlier.data, f"{error}\n\n{earlier.text}", earlier.pictures, error)
