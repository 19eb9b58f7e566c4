"""Sharing a desktop, or one app, with a person who is typing."""

import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from deskhand.backends.common.interrupting import until_stopped
from deskhand.backends.protocols import Rest
from deskhand.engine.act.plan import Scene
from deskhand.engine.call import Call
from deskhand.engine.options import Route
from deskhand.model import Code, DeskhandError, Window, timed_out
from deskhand.waiting import retry, time_left

# The person must be seen to rest for a moment, however short the timeout. With none given, they may finish a sentence.
_MIN_WAIT, _DEFAULT_WAIT = 1.0, 12.0
# For so long after their last key, they expect the caret to be where they left it.
_CARET_SECONDS = 120
_POLL = 0.02


async def _wait(call: Call, why: str, ready: Callable[[], Awaitable[bool]]) -> None:
    if await ready():
        return
    left = call.deadline.left
    seconds = time_left(at_least=_MIN_WAIT if call.deadline.is_strict else _DEFAULT_WAIT)
    async for _ in retry("the person to pause", at_least=seconds, interval=_POLL):
        if await ready():
            if not call.deadline.is_strict:
                call.deadline.reserve(left)  # the default timeout is for the app, not the person
            return
    message = f"{why}, and the person did not pause" + "; nothing was sent" * (not call.sent.delivered)
    raise timed_out(message, "Wait for the person, or give a longer --timeout.")


async def wait_for_rest(call: Call, why: str, rest: Rest = Rest.FULL) -> None:
    """For a step that takes the person's focus or keyboard."""
    await _wait(call, why, lambda: call.backend.input.seat.wait_for_rest(rest, 0))


async def focused_window(call: Call) -> Window | None:
    return next((each for each in await call.backend.windows.windows() if each.focused), None)


async def wait_while_typing_in(call: Call, is_affected: Callable[[Window], bool]) -> None:
    """Wait until the person has stopped typing, or types in a window that the action leaves alone."""

    async def ready() -> bool:
        if await call.backend.input.seat.wait_for_rest(Rest.TYPING, 0):
            return True
        return not (focused := await focused_window(call)) or not is_affected(focused)

    await _wait(call, "the person is typing in this app", ready)


async def wait_for_app(call: Call, window: Window) -> None:
    """An app has one focus, and a modal dialog blocks all its windows. So any of them counts. A tab has its own."""
    await wait_while_typing_in(call, lambda focused: _shares_focus(focused, window))


def _shares_focus(focused: Window, window: Window) -> bool:
    return focused.pid == window.pid and (window.focused or not window.is_tab)


@contextlib.asynccontextmanager
async def until_person_types(scene: Scene, route: Route) -> AsyncIterator[None]:
    """Surrounds input that may move the focus within the app. If the person is in it too, their next key ends that."""
    seat, began = scene.call.backend.input.seat, time.monotonic()
    focused = await focused_window(scene.call) if await seat.is_attended() else None
    if not focused or not _shares_focus(focused, scene.window):
        yield
        return

    async def reason() -> DeskhandError | None:
        if await seat.last_key() < began or not await seat.typed_in_focused_window():
            return None
        advice = "Wait for the person, then take a snapshot to see what arrived."
        return DeskhandError(Code.PAUSED, "the person began to type in this app", advice)

    await scene.focus_watch.borrow_keyboard()
    # A visit to the foreground ends by itself, and a second interruption would cut its clean-up short.
    async with contextlib.nullcontext() if route is Route.FOREGROUND else until_stopped(reason, _POLL):
        yield


async def has_persons_caret(call: Call, window: Window) -> bool:
    seat = call.backend.input.seat
    if not window.focused or not await seat.typed_in_focused_window():
        return False
    return time.monotonic() - await seat.last_key() < _CARET_SECONDS
