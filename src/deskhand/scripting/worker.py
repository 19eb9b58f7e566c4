"""The process in which a session's scripts run. Starting it takes longer than most scripts, so it stays a while."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Mapping

import psutil
import pydantic_monty as monty

MOST_MEMORY = 128 << 20
_IDLE_SECONDS = 60


class Worker:
    def __init__(self) -> None:
        self._pool: monty.AsyncMonty | None = None
        self._idle_timer: asyncio.Task[None] | None = None
        self._checked_out = contextlib.AsyncExitStack()
        # The interpreter, and the saved state that it is in. While a script runs, it is in none.
        self._session: monty.AsyncMontySession | None = None
        self._loaded_state: bytes | None = None

    @contextlib.asynccontextmanager
    async def session(
        self, state: bytes | None, modules: Mapping[str, monty.ExternalModule], seconds: float
    ) -> AsyncIterator[monty.AsyncMontySession]:
        """An interpreter in a saved state, for one script at a time."""
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            if not self._session or state is None or state is not self._loaded_state:
                self._session = await self._load(state, modules)
            self._loaded_state = None
            _limit_life(self._session.worker_pid, seconds)
            yield self._session
        except BaseException:
            await self._close_after(0)  # it may be holding all the memory that it may have
            raise
        self._idle_timer = asyncio.create_task(self._close_after(_IDLE_SECONDS))

    async def save(self) -> bytes:
        assert self._session
        self._loaded_state = await self._session.dump()
        return self._loaded_state

    async def _load(self, state: bytes | None, modules: Mapping[str, monty.ExternalModule]) -> monty.AsyncMontySession:
        await self._checked_out.aclose()
        self._pool = self._pool or await monty.AsyncMonty(min_processes=0, max_processes=1).__aenter__()
        session = await self._checked_out.enter_async_context(
            self._pool.checkout(
                limits={"max_memory": MOST_MEMORY, "max_suspensions": 1 << 31},
                os_policy={"sleep": "call_host"},
                external_modules=modules,
            )
        )
        if state:
            await session.load_session(state)
        return session

    async def _close_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        pool, checked_out = self._pool, self._checked_out.pop_all()
        self._pool = self._idle_timer = self._session = None
        await checked_out.aclose()
        if pool:
            await pool.__aexit__(None, None, None)


def _limit_life(pid: int | None, seconds: float) -> None:
    """An endless loop must end even if the host is killed. Monty's own time limit would stick to the saved state."""
    if pid and sys.platform == "linux":
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            most, ceiling = int(sum(process.cpu_times()[:2]) + seconds) + 2, process.rlimit(psutil.RLIMIT_CPU)[1]
            process.rlimit(psutil.RLIMIT_CPU, (most if ceiling < 0 else min(most, ceiling), ceiling))
