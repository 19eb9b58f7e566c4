"""What all sessions of one host share."""

import asyncio
import weakref
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deskhand.backends.cdp.joining import with_tabs
from deskhand.backends.cdp.tabs import BrowserTabs
from deskhand.backends.protocols import Backend, Launched
from deskhand.engine.passwords import PasswordFields
from deskhand.engine.saved_clipboard import SavedSelection
from deskhand.model import timed_out
from deskhand.waiting import Deadline


class Desktop:
    def __init__(self, backend: Backend) -> None:
        self.passwords = PasswordFields()
        self.tabs = BrowserTabs(backend)
        self.backend = with_tabs(backend, self.tabs, self.passwords.hints)
        # The apps that `launch` started as its own children, by pid. Only their exit status can be known.
        self.started: dict[int, Launched] = {}
        # By the pid and app name of its windows, the names of the app that was launched. They may be quite others.
        self.launched_as: dict[tuple[int, str], set[str]] = {}
        # By window id and then by session, when that session last sent input there.
        self.acted_at: dict[str, dict[str, float]] = {}
        self.selections = {name: SavedSelection(name, board) for name, board in backend.boards.items()}
        self.clipboard_turn = asyncio.Lock()
        self._locks: weakref.WeakValueDictionary[int, asyncio.Lock] = weakref.WeakValueDictionary()

    @asynccontextmanager
    async def input_turn(self, pid: int, deadline: Deadline) -> AsyncIterator[None]:
        """Input to one app happens in the order of asking. Other apps do not wait for it."""
        lock = self._locks.setdefault(pid, asyncio.Lock())
        if lock.locked():
            deadline.note("queued behind other input to this app")
        try:
            async with asyncio.timeout(deadline.left if deadline.is_strict else None):
                await lock.acquire()
        except TimeoutError:
            message = f"other input to this app was still running after {deadline.elapsed_ms} ms; nothing was sent"
            raise timed_out(message, "Try again, or give a longer --timeout.") from None
        try:
            if not deadline.is_strict:
                deadline.restart()  # the default timeout is for the target, not the queue
            yield
        finally:
            lock.release()
