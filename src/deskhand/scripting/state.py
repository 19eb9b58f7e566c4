"""What lasts from one of a session's scripts to the next."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID

if TYPE_CHECKING:
    from deskhand.scripting.worker import Worker


@dataclass(slots=True)
class Scripts:
    # The interpreter's saved state, how many scripts went into it, and the handles that it may hold.
    state: bytes | None = None
    count: int = 0
    handles: dict[UUID, Any] = field(default_factory=dict)
    worker: "Worker | None" = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def forget(self) -> None:
        self.state, self.count, self.handles = None, 0, {}
