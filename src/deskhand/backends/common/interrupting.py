"""Ending a piece of work as soon as there is a reason to, wherever it is waiting."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from deskhand.model import DeskhandError


@asynccontextmanager
async def until_stopped(reason: Callable[[], Awaitable[DeskhandError | None]], every: float) -> AsyncIterator[None]:
    """Cancel the block once `reason` gives an error, and raise that error. The block's own clean-up runs first."""
    found: DeskhandError | None = None

    async def watch() -> None:
        nonlocal found
        while not found:
            await asyncio.sleep(every)
            try:
                found = await reason()
            except DeskhandError as error:
                found = error
        limit.reschedule(0)

    try:
        async with asyncio.timeout(None) as limit:
            watcher = asyncio.create_task(watch())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        if found:
            raise found from None
        raise
