"""Whether the agent or the person is at work in the app."""

import math
import time

# Our events' serials start here, far from the compositor's.
_FIRST_SERIAL = 0x60000000
# A slow app opens its window this long after the action.
_LATE_SECONDS = 15
# A covered window is kept drawing for this long after it was last used.
_AWAKE_SECONDS = 60
# When a dialog closes, no window may have the focus for this long.
_BETWEEN_WINDOWS_SECONDS = 1


def now_ms() -> int:
    return int(time.monotonic() * 1000) & 0xFFFFFFFF


class Agent:
    def __init__(self) -> None:
        self._serial = _FIRST_SERIAL
        self._acted = self._looked = -math.inf
        # Whether the latest input that the app got was the agent's.
        self.sent_last = False
        # Whether the compositor has given the app the keyboard.
        self.app_has_focus = False
        self._lost_focus = -math.inf

    def set_focus(self, has_focus: bool) -> None:
        if self.app_has_focus and not has_focus:
            self._lost_focus = time.monotonic()
        self.app_has_focus = has_focus

    @property
    def kept_focus(self) -> bool:
        """Whether the focus, if it comes now, comes from another window of the app."""
        return self.app_has_focus or time.monotonic() < self._lost_focus + _BETWEEN_WINDOWS_SECONDS

    def serial(self) -> int:
        self._serial += 1
        return self._serial

    def gave(self, serial: int) -> bool:
        return _FIRST_SERIAL < serial <= self._serial

    def act(self) -> None:
        self._acted = self._looked = time.monotonic()

    def look(self) -> None:
        self._looked = time.monotonic()

    def step_back(self) -> None:
        self._acted, self.sent_last = -math.inf, False

    @property
    def works_unseen(self) -> bool:
        """Whether what the app does now is the agent's doing, while the person is elsewhere."""
        return not self.app_has_focus and time.monotonic() < self._acted + _LATE_SECONDS

    @property
    def is_cause(self) -> bool:
        """Whether a menu or a copy that comes now is the agent's."""
        return self.sent_last or self.works_unseen

    @property
    def needs_frames(self) -> bool:
        return not self.app_has_focus and time.monotonic() < self._looked + _AWAKE_SECONDS
