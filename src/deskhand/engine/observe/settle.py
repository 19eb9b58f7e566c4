"""Waiting for an app to finish reacting."""

import time

from deskhand.engine.call import Call
from deskhand.model import Window
from deskhand.waiting import retry, time_left

# More than two frames at 60 a second.
_QUIET = 0.04
# Long enough for a layout that was put off until the next frame, and for an animation to begin.
ONE_FRAME = 0.018
_LONGEST = 1.5
_MIN_CATCH_UP = 2.5
_INTERVAL = 0.005


async def settle(call: Call, window: Window, since: float, quiet: float | None = None) -> bool:
    """Until the app has taken its input and then done nothing for a moment. False if it has not taken it.

    `quiet` seconds are enough if the app has only changed elements in place.
    """
    activity, quick_settle = call.backend.activity, call.backend.extras.quick_settle
    animates = None if window.is_tab else call.backend.extras.animates
    if not await activity.catch_up(window, time_left(at_least=_MIN_CATCH_UP)):
        return False
    last_active, was_busy = since, False
    interval = _INTERVAL / 4 if quiet == 0 else _INTERVAL
    async for _ in retry("the app to settle", 0, at_least=_LONGEST, interval=interval):
        now = time.monotonic()
        # An animation keeps an app busy now and then. Work keeps it busy twice in a row, and stops the frames of an
        # animation that takes much of its time.
        busy = await activity.busy(window) and not (animates and await animates(window, since))
        last_active = now if busy and was_busy else max(last_active, await activity.last_change(window, since))
        was_busy = busy
        if now - last_active > _QUIET and not busy:
            break
        is_quiet = quiet is not None and now - last_active >= quiet - _INTERVAL / 2 and not busy
        if is_quiet and quick_settle and await quick_settle.changed_in_place(window, since):
            break
    return True
