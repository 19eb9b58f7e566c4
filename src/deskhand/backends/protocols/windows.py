"""Listing and arranging windows."""

from enum import StrEnum, auto
from typing import Protocol

from deskhand.model import Display, Rect, Space, Window


class Arrangement(StrEnum):
    MINIMIZE = auto()
    MAXIMIZE = auto()
    RESTORE = auto()
    CLOSE = auto()


class Windows(Protocol):
    async def windows(self) -> list[Window]:
        """Front first, pop-ups included."""

    async def activate(self, window: Window) -> None: ...

    async def place(self, window: Window, bounds: Rect) -> None: ...

    async def arrange(self, window: Window, how: Arrangement) -> None: ...

    async def displays(self) -> list[Display]: ...

    async def spaces(self) -> list[Space]: ...
