"""Reading requests from standard input, one a line, and giving up on input that is no such stream."""

import asyncio
import concurrent.futures
import threading
from collections.abc import AsyncIterator

from deskhand import frames
from deskhand.model import DeskhandError, too_much

# Room for the longest text that can be typed, with every character escaped.
LONGEST_LINE = 16 << 20
ONE_A_LINE = "Send one JSON object a line, in UTF-8, with no comments or trailing commas."
_MAX_STRAY_LINES = 1000


class RequestLines:
    """The lines that are not blank. Of one that is over `LONGEST_LINE`, only the start."""

    def __init__(self) -> None:
        # Never closed: after an interrupt, a thread is still reading it.
        self._input = open(0, "rb", closefd=False)  # noqa: SIM115
        # Why the lines ended before the input did.
        self.refusal: DeskhandError | None = None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        strays = 0
        while line := await self._next():
            text = line.decode("utf-8-sig", "replace").lstrip()
            strays = 0 if text.startswith(("{", "[")) else strays + 1
            if strays > _MAX_STRAY_LINES:
                self.refusal = too_much(f"over {_MAX_STRAY_LINES:,} lines in a row were not requests", ONE_A_LINE)
                return
            if text or len(line) > LONGEST_LINE:
                yield line

    def _next(self) -> asyncio.Future[bytes]:
        """In a thread of its own, since the loop's threads would keep an interrupt from ending the process."""
        found: concurrent.futures.Future[bytes] = concurrent.futures.Future()
        found.set_running_or_notify_cancel()

        def read() -> None:
            try:
                found.set_result(self._read_line())
            except OSError as error:
                found.set_exception(error)

        threading.Thread(target=read, daemon=True).start()
        return asyncio.wrap_future(found)

    def _read_line(self) -> bytes:
        line = rest = self._input.readline(LONGEST_LINE + 1)
        size = len(line)
        while len(rest) > LONGEST_LINE and not rest.endswith(b"\n"):
            rest = self._input.readline(LONGEST_LINE + 1)
            size += len(rest)
            if size > frames.LARGEST:
                self.refusal = too_much(f"a line is over {frames.LARGEST >> 20} MB", ONE_A_LINE)
                return b""
        return line
