"""A person's hold on one private desktop, which they take and give back in its live view."""

import contextlib

from deskhand import places, processes
from deskhand.folders import run_folder
from deskhand.model import Code, DeskhandError


class Takeover:
    def __init__(self, desktop: str) -> None:
        self._desktop = desktop
        # The number is that of the format: a pid, and when its process started.
        self._held = run_folder() / f"{places.host_key(desktop)}.taken1"
        self._returned = self._held.with_suffix(".returned")

    @property
    def on(self) -> bool:
        """It ends with the view's process, so that a crash does not shut agents out for good."""
        return bool(processes.from_pid_file(self._held))

    @property
    def returned(self) -> float:
        """When the desktop was last handed back."""
        with contextlib.suppress(OSError):
            return self._returned.stat().st_mtime
        return 0.0

    def begin(self) -> None:
        processes.write_pid_file(self._held)

    def end(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._held.touch()
            self._held.replace(self._returned)

    def refusal(self) -> DeskhandError:
        return DeskhandError(
            Code.PAUSED,
            f"the person has taken over the desktop {self._desktop}",
            "Wait for them to hand it back, then take a snapshot to see what they changed. Reads still work.",
        )
