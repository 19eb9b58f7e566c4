"""Waiting for an app to finish reacting."""

import asyncio
import time

from deskhand.engine.call import Call
from deskhand.model.window import Window

# More than two frames at 60 a second.
_QUIET = 0.04
# Long enough for a layout that was put off until the next frame, and for an animation to begin.
ONE_FRAME = 0.018
_LONGEST = 1.5
_STEP = 0.005


async def settle(call: Call, window: Window, since: float, brief: float | None = None) -> bool:
    """Until the app has taken its input and then done nothing for a moment. False if it has not taken it.

    A `brief` quiet is enough where the app has only changed elements in place.
    """
    activity, promptness = call.backend.activity, call.backend.extras.quick_settle
    if not await activity.catch_up(window, max(call.deadline.left, 2.5)):
        return False
    limit, stirred = time.monotonic() + _LONGEST, since
    was_busy = False
    while (now := time.monotonic()) < limit:
        # An animation keeps an app busy now and then. Work keeps it busy twice in a row.
        busy = await activity.busy(window)
        stirred = now if busy and was_busy else max(stirred, await activity.last_change(window, since))
        was_busy = busy
        if now - stirred > _QUIET and not busy:
            break
        hasty = brief is not None and now - stirred >= brief - _STEP / 2 and not busy
        if hasty and promptness and await promptness.changed_in_place(window, since):
            break
        await asyncio.sleep(_STEP if brief != 0 else _STEP / 4)
    return True
