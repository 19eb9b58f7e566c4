"""Ids for elements. AX has none, but two references to one element are equal."""

import itertools
from typing import NamedTuple

from deskhand.backends.macos import ax
from deskhand.model import Rect, Window

_MAX_ELEMENTS = 50_000
_numbers = itertools.count(1)


class Placement(NamedTuple):
    """Where an element lies."""

    # The visible part of its container, if any.
    clip: Rect | None
    parent: str = ""
    depth: int = 0
    # The nearest scroll area and row, which may be the element itself.
    area: ax.Element = None
    row: ax.Element = None
    web: bool = False
    in_bar: bool = False


class Entry(NamedTuple):
    element: ax.Element
    kind: str
    placement: Placement


class Elements:
    """One window's elements. Only its app's worker thread changes them."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.entries: dict[str, Entry] = {}
        # The scroll areas that showed at the last read, outermost first.
        self.areas: list[tuple[Rect, ax.Element]] = []
        self._ids: dict[ax.Element, str] = {}

    def id_of(self, element: ax.Element) -> str:
        name = self._ids[element] = self._ids.pop(element, "") or f"{self.window.id}/{next(_numbers)}"
        if len(self._ids) > _MAX_ELEMENTS:
            self.entries.pop(self._ids.pop(next(iter(self._ids))), None)
        return name

    def known_id(self, element: ax.Element) -> str:
        """Empty for one that no read has met."""
        return self._ids.get(element, "")

    def add(self, element: ax.Element, kind: str, placement: Placement) -> str:
        name = self.id_of(element)
        self.entries[name] = Entry(element, kind, placement)
        return name
