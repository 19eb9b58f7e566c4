"""The pause: a file, so that it binds every host and outlasts them all."""

import os

from deskhand.folders import pause_file
from deskhand.model import Code, DeskhandError


class Pause:
    def __init__(self) -> None:
        self._path = pause_file()

    @property
    def on(self) -> bool:
        return os.path.lexists(self._path)

    def begin(self) -> None:
        # Only its existence counts, so it has no format, and can be made on a full disk.
        self._path.touch(0o600)

    def end(self) -> None:
        self._path.unlink(missing_ok=True)

    def refusal(self) -> DeskhandError:
        message = "the person has paused all input"
        return DeskhandError(Code.PAUSED, message, "Wait for the person to resume it. Reads still work.")
