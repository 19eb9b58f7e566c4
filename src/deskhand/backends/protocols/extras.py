"""Ways in that few platforms have."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from deskhand.backends.protocols.input import Hands
from deskhand.model import InstalledApp, Node, Window


class Choosers(Protocol):
    """Choices for which a platform has steps of its own."""

    async def option(self, combo: Node, pick: Callable[[list[Node]], Node]) -> None:
        """Open a combo box, and choose what `pick` takes of its options. It is left closed, also if that raises."""

    def is_file_dialog(self, window: Window) -> bool: ...

    async def file(self, dialog: Window, path: Path, hands: Hands) -> None:
        """Complete an Open or Save dialog."""


class Notices(Protocol):
    """Tray icons and notifications. The back end's other parts take them as they take any window."""

    async def current(self) -> list[Window]: ...

    def known(self) -> list[Window]:
        """Without asking anybody, so new ones may be missing."""


class DockItem(NamedTuple):
    name: str
    kind: str
    running: bool
    # What a click on it opens.
    app: InstalledApp | None


class Automation(Protocol):
    """macOS's own ways in. Each run gives the text that came of it."""

    async def dock(self) -> list[DockItem]: ...

    async def click_dock(self, wanted: DockItem) -> None: ...

    async def run_shortcut(self, name: str, text: str | None, seconds: float) -> str: ...

    async def run_script(self, code: str, language: str, arguments: Sequence[str], seconds: float) -> str: ...
