"""The keys and buttons that deskhand holds down."""

import contextlib
from typing import Any

from deskhand.backends.common.input.journal import Journal
from deskhand.model import Button, Modifier, Point

Pressed = Button | Modifier | str


class Held:
    """Starts with what the journal has. `prefix` keeps several windows apart in one journal."""

    def __init__(self, journal: Journal, prefix: str = "") -> None:
        self._journal = journal
        self._prefix = prefix
        self.buttons: list[Button] = []
        self.modifiers: list[Modifier] = []
        self.keys: list[str] = []
        # Where the pointer was last sent.
        self.point: Point | None = None
        with contextlib.suppress(ValueError, TypeError):
            self.buttons = list(map(Button, journal.get(f"{prefix}buttons")))
            self.modifiers = list(map(Modifier, journal.get(f"{prefix}modifiers")))
            self.keys = list(map(str, journal.get(f"{prefix}keys")))
            self.point = Point(*journal.get(f"{prefix}point"))

    def _list_for(self, pressed: Pressed) -> list[Any]:
        if isinstance(pressed, Button):
            return self.buttons
        return self.modifiers if isinstance(pressed, Modifier) else self.keys

    def __contains__(self, pressed: Pressed) -> bool:
        return pressed in self._list_for(pressed)

    def any(self) -> bool:
        return bool(self.buttons or self.modifiers or self.keys)

    def note(self, pressed: Pressed, down: bool) -> None:
        """Call this before a press is sent, and after a release."""
        kept = self._list_for(pressed)
        kept[:] = [each for each in kept if each != pressed] + [pressed] * down
        point = list(self.point) if self.point and self.buttons else []
        lists: dict[str, Any] = {"buttons": self.buttons, "modifiers": self.modifiers, "keys": self.keys}
        self._journal.update({self._prefix + topic: entries for topic, entries in (lists | {"point": point}).items()})
