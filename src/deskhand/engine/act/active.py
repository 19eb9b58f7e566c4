"""For an app whose commands go to the window that it takes for the active one, whichever window they came from.

Such an app carries out a command a moment after the input, so the window must go on seeming active until then.
"""

import contextlib
import time
from collections.abc import AsyncIterator

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.plan import Scene
from deskhand.engine.observe.settle import settle
from deskhand.model import WindowKind
from deskhand.waiting import time_left


def _is_one_of_several(scene: Scene) -> bool:
    is_inactive = scene.traits.acts_in_active_window and not scene.window.focused
    return is_inactive and sum(each.kind is WindowKind.NORMAL for each in scene.app_windows) > 1


async def stay_active(scene: Scene) -> None:
    """After sent input, before another window of the app is told that it has the focus again."""
    if _is_one_of_several(scene):
        await settle(scene.call, scene.window, time.monotonic())


@contextlib.asynccontextmanager
async def as_active_window(scene: Scene, kind: InputKind) -> AsyncIterator[None]:
    """For a press through accessibility, tell the window that it has the focus, as for sent keys."""
    source = scene.call.backend.input.background
    if not source or kind is not InputKind.CLICK or not _is_one_of_several(scene):
        yield
        return
    async with source.visit(scene.window, time_left(at_least=1)):
        await stay_active(scene)
        yield
        await stay_active(scene)
