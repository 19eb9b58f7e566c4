"""A tab has no live tree. So the read that looks for late changes also serves the snapshot in the same request."""

import time
from dataclasses import dataclass

from deskhand.model import Node

_FRESH_SECONDS = 0.05


@dataclass(slots=True)
class SpareTree:
    """A session's state. Each command that may change something empties it."""

    is_wanted: bool = False
    _kept: tuple[str, Node, float] | None = None

    def reset(self, *, is_wanted: bool = False) -> None:
        self.is_wanted, self._kept = is_wanted, None

    def offer(self, tab: str, tree: Node) -> None:
        if self.is_wanted:
            self.is_wanted, self._kept = False, (tab, tree, time.monotonic())

    def take(self, tab: str) -> Node | None:
        kept, self._kept = self._kept, None
        return kept[1] if kept and kept[0] == tab and time.monotonic() - kept[2] < _FRESH_SECONDS else None
