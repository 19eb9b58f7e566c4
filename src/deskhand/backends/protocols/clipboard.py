"""The clipboard: as text or an image for the commands, and format by format for saving and restoring it."""

from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from PIL.Image import Image


class Clipboard(Protocol):
    @property
    def holding(self) -> bool:
        """Whether what was set would be lost if this process ended."""

    async def get(self) -> str | Image | None: ...

    async def set(self, content: str | Image) -> None: ...


class Selection(StrEnum):
    CLIPBOARD = auto()
    # On Linux, the text that was selected last. The middle button pastes it.
    PRIMARY = auto()


class Data(NamedTuple):
    content: bytes
    # X11 gives each format's data a type, and says how many bits its items have.
    type: int = 0
    bits: int = 8


# By the platform's name for each format, in the order in which they are offered.
Formats = Mapping[str, Data]


class Version(NamedTuple):
    """Changes whenever a selection does."""

    # Rises when a program puts something there.
    number: int
    # The program that did so last, or 0 if the platform does not say.
    pid: int = 0
    is_empty: bool = False


class Exclusive(NamedTuple):
    """Content for the processes whose pid passes a test."""

    formats: Formats
    is_for: Callable[[int], bool]
    # Called when one of them asks for content, where the board `knows_readers`.
    on_read: Callable[[], None] = lambda: None
    # Called if they are given it some other way, and the selection itself is left as it was.
    on_bypass: Callable[[], None] = lambda: None


class Board(Protocol):
    """One selection, with all of its formats."""

    @property
    def holding(self) -> bool:
        """Whether what was written would be lost if this process ended."""

    @property
    def knows_readers(self) -> bool:
        """Whether it can give different programs different content."""

    @property
    def reads_freely(self) -> bool:
        """False if the system may ask the person each time that it is read."""

    async def version(self) -> Version:
        """It is asked several times in each action, so it must be cheap."""

    async def formats(self) -> list[str]: ...

    async def read(self, name: str) -> Data | None: ...

    async def write(self, formats: Formats, exclusive: Exclusive | None = None) -> None:
        """With no formats, empty it. Unless it `knows_readers`, every program gets what is `exclusive`."""

    def decode(self, formats: Formats) -> str | Image | None: ...
