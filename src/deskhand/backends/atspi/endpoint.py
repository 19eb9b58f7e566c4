"""Calls to one app. A dead app is told from a hung one here, and nowhere else."""

import contextlib
import glob
import time
from collections.abc import Sequence
from typing import Any

import psutil

from deskhand.backends.atspi import calls
from deskhand.backends.atspi.codes import ACCESSIBLE, ROOT
from deskhand.backends.atspi.dbus import TIMEOUT, Closed, Connection, NoReply, Request
from deskhand.backends.atspi.traits import ToolkitTraits
from deskhand.model.errors import not_responding
from deskhand.waiting import note

# An action that opens a modal dialog may get its reply only when the dialog closes.
_ACTION_TIMEOUT = 0.3
_BUSY_TIMEOUT = 10


def status(pid: int) -> str:
    try:
        return str(psutil.Process(pid).status())
    except psutil.Error:
        return psutil.STATUS_DEAD


def is_busy(pid: int) -> bool:
    return status(pid) in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def has_running_thread(pid: int) -> bool:
    """In a process, or in any of its descendants."""
    for task in glob.glob(f"/proc/{pid}/task/*"):
        with contextlib.suppress(OSError):
            if _read(f"{task}/stat").rpartition(b") ")[2][:1] in b"RD":
                return True
            if any(has_running_thread(int(child)) for child in _read(f"{task}/children").split()):
                return True
    return False


def _read(path: str) -> bytes:
    """Unbuffered, since a browser has a hundred threads to ask."""
    with open(path, "rb", buffering=0) as file:
        return file.read()


class Endpoint:
    """A call that the app cannot answer, as for an element that has gone, gives None."""

    toolkit: ToolkitTraits
    has_hit_tested = has_asked_for_actions = False

    def __init__(self, bus: Connection, name: str, pid: int) -> None:
        self.name = name
        self.pid = pid
        self.label = f"process {pid}"
        self._bus = bus
        self._address = ""
        self._direct: Connection | None = None

    async def _connect(self) -> Connection | None:
        if not self._address:
            return None
        # A sandboxed app's socket cannot be reached.
        with contextlib.suppress(Closed, NoReply), contextlib.ExitStack() as unless_own:
            direct = await Connection.open(self._address, bus=False)
            unless_own.callback(direct.close)
            # The socket is named after the pid that the app sees, so one in another pid namespace can take it over.
            if direct.pid == self.pid or await self._answers_on(direct):
                unless_own.pop_all()
                return direct
        return None

    async def _answers_on(self, direct: Connection) -> bool:
        """Behind a proxy, the pid on the bus is not the app's."""
        app = await direct.one(self.name, Request(ROOT, ACCESSIBLE, "GetApplication"))
        return bool(app and app[0] == self.name)

    async def one(self, call: Request) -> Any:
        return (await self.many([call]))[0]

    async def many(self, batch: Sequence[Request], timeout: float = TIMEOUT) -> list[Any]:
        return await self._over(self._direct if self._direct and not self._direct.closed else self._bus, batch, timeout)

    async def _over(self, connection: Connection, batch: Sequence[Request], timeout: float) -> list[Any]:
        began = time.monotonic()

        def keep_waiting() -> bool:
            """An app that is loading a file replies when it is done. One that is stopped or stuck does not run."""
            return timeout >= TIMEOUT and time.monotonic() - began < _BUSY_TIMEOUT and is_busy(self.pid)

        try:
            return await connection.many(self.name, batch, timeout, keep_waiting)
        except Closed:
            return [None] * len(batch)
        except NoReply:
            note(
                f"waited {round((time.monotonic() - began) * 1000)} ms for a reply, to tell a hung app from a slow one"
            )
            raise not_responding(f"{self.label} has not answered for {time.monotonic() - began:.1f} s") from None

    async def after_events(self, call: Request) -> Any:
        """Events come over the bus, so a reply over the bus comes after all that were sent before it."""
        return (await self._over(self._bus, [call], TIMEOUT))[0]

    async def send(self, call: Request) -> None:
        """Make a call whose reply may never come. The reply to the next one proves it done."""
        if self._direct:
            await self.act(call)
            return
        with contextlib.suppress(Closed):
            self._bus.send(self.name, call)
        await self.one(calls.count(ROOT))

    async def act(self, call: Request) -> bool:
        """Make a call that may run the app's own code. False only if the app did nothing.

        That code may open a modal dialog and block the connection, so the call gets one of its own.
        """
        own = await self._connect()
        # An app that offers a socket would block its bus connection in the same way. A browser only queues the action.
        if not own and (self._address or self.toolkit.blocks_in_dialogs) and not self.toolkit.web:
            return False
        try:
            return bool(await (own.last_call if own else self._bus.one)(self.name, call, _ACTION_TIMEOUT))
        except (NoReply, Closed):
            return True

    def close(self) -> None:
        if self._direct:
            self._direct.close()
