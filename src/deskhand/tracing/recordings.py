"""Traces that the person asked for. Each is of one agent, over all its sessions, and the agent cannot end it.

Every call looks here, so this loads none of the recording code until there is something to record.
"""

import asyncio
import contextlib
import logging
import os
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pydantic

from deskhand import processes
from deskhand.engine.call import Call
from deskhand.folders import state_folder
from deskhand.guard.edits import Change
from deskhand.guard.identity import Caller
from deskhand.guard.storage import Record, Store
from deskhand.model import DeskhandError
from deskhand.tracing import files

if TYPE_CHECKING:
    from deskhand.tracing.recorder import Recorder

_POLL = 0.2


class Recorded(Record):
    # By id, the names of the callers for which Record is on.
    callers: dict[str, str] = pydantic.Field(default_factory=dict)


def store() -> Store[Recorded]:
    return Store("recorded.json", Recorded)


def switch(caller_id: str, name: str, *, on: bool) -> Change:
    def apply() -> None:
        with store().edit() as record:
            if on:
                record.callers[caller_id] = name
            else:
                record.callers.pop(caller_id, None)

    return Change([] if on else [f"stop recording {name}"], apply)


def folder(caller_id: str) -> Path:
    """Apart from the caller's own traces, which it may write over."""
    return state_folder() / "traces" / f"{files.RECORDED}{caller_id}"


def latest(caller_id: str) -> Path | None:
    """Files are named for the time at which they began."""
    return max(folder(caller_id).glob("*.jsonl"), default=None)


def has_tracing_server(caller_id: str) -> bool:
    """Whether the caller is connected to any host through a server with --trace."""
    return any(map(processes.from_pid_file, folder(caller_id).glob("*.host")))


class Recordings:
    """Those that one host is writing."""

    def __init__(self) -> None:
        self._store = store()
        # By caller, how many of its servers with --trace are connected.
        self._servers = Counter[str]()
        self._open: dict[str, Recorder] = {}
        self._watchers: dict[str, asyncio.Task[None]] = {}

    @contextlib.contextmanager
    def of(self, caller: Caller) -> Iterator[None]:
        """Record a caller while the block lasts."""
        self._servers[caller.id] += 1
        # For the panel, which is another process.
        mark = folder(caller.id) / f"{os.getpid()}.host"
        try:
            with contextlib.suppress(OSError):  # the first call tells of a folder that cannot be written
                mark.parent.mkdir(0o700, parents=True, exist_ok=True)
                processes.write_pid_file(mark)
            yield
        finally:
            self._servers[caller.id] -= 1
            if not self._servers[caller.id]:
                with contextlib.suppress(OSError):
                    mark.unlink()

    def _is_wanted(self, caller_id: str) -> bool:
        return self._servers[caller_id] > 0 or caller_id in self._store.read().callers

    def recorder(self, call: Call, caller: Caller) -> "Recorder | None":
        """Where this call is to be recorded, if anywhere. If that cannot be written, the call fails unrun."""
        if not self._is_wanted(caller.id):
            return None
        old = self._open.get(caller.id)
        # A script's steps stay in the file in which it began.
        if old and (call.deadline.is_nested or not (old.ended or old.is_full)):
            return old
        from deskhand.tracing.recorder import begin

        now = datetime.now(UTC)
        new = self._open[caller.id] = begin(call, caller, files.fresh(folder(caller.id), now), now, is_own=False)
        files.prune(folder(caller.id))
        if old:
            new.passwords = old.passwords
            _stop(old, "full")
        if caller.id not in self._watchers:
            self._watchers[caller.id] = asyncio.create_task(self._end_when_unwanted(caller.id))
        return new

    async def _end_when_unwanted(self, caller_id: str) -> None:
        """The host cancels this as it leaves, which ends the file too."""
        try:
            with contextlib.suppress(DeskhandError, OSError):  # the next call tells of a damaged file
                while self._is_wanted(caller_id):
                    await asyncio.sleep(_POLL)
        finally:
            del self._watchers[caller_id]
            _stop(self._open.pop(caller_id), "stopped")


def _stop(recorder: "Recorder", why: Literal["stopped", "full"]) -> None:
    try:
        recorder.stop(why)
    except OSError as error:
        logging.getLogger("deskhand").error("a recording could not be ended: %s", error)
