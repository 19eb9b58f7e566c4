"""The keys and buttons that are down by our doing, kept in a file so that the next host undoes a killed one's."""

import contextlib
import json
from pathlib import Path
from typing import Any

from deskhand.model.keys import Button, Modifier

_VERSION = 1
Pressed = Button | Modifier | str


class Held:
    """With no path, nothing outlasts this process."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self.buttons: list[Button] = []
        self.modifiers: list[Modifier] = []
        self.keys: list[str] = []
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            if path and (stored := json.loads(path.read_bytes()))["version"] == _VERSION:
                self.buttons = [Button(name) for name in stored["buttons"]]
                self.modifiers = [Modifier(name) for name in stored["modifiers"]]
                self.keys = [str(name) for name in stored["keys"]]

    def note(self, pressed: Pressed, down: bool) -> None:
        """Call this before a press is sent, and after a release."""
        kept: list[Any] = self.buttons if isinstance(pressed, Button) else self.keys
        kept = self.modifiers if isinstance(pressed, Modifier) else kept
        kept[:] = [each for each in kept if each != pressed] + [pressed] * down
        if not self._path:
            return
        if self.buttons or self.modifiers or self.keys:
            stored = {"version": _VERSION, "buttons": self.buttons, "modifiers": self.modifiers, "keys": self.keys}
            self._path.write_text(json.dumps(stored), encoding="ascii")
        else:
            self._path.unlink(missing_ok=True)
