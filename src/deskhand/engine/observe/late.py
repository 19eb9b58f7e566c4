"""What an app changed or undid after an action's reply. It leads the session's next one."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window, track_self_changes
from deskhand.engine.observe.report import since_baseline, unreported_dialogs
from deskhand.engine.observe.spare import SpareTree
from deskhand.engine.result import Result
from deskhand.engine.windows import current, describe_window
from deskhand.model import DeskhandError, Window
from deskhand.model.errors import copy_error
from deskhand.model.text import count

_HEADING = "since the last reply:"
_MAX_LINES = 20
# The next call may be for another app, which a hung one must not hold up.
_READ_SECONDS = 0.5


Reader = Callable[[Call], Awaitable[list[str]]]


@dataclass(slots=True)
class _LastAction:
    read_changes: Reader | None = None


def expect_late_changes(call: Call, read_changes: Reader) -> None:
    call.session.state(_LastAction).read_changes = read_changes


async def with_late_changes(
    call: Call, work: Callable[[], Awaitable[Result]], *, in_text: bool, may_share_read: bool
) -> Result:
    """Not `in_text`, they go with the notice, so that a value that is printed for a pipe stays alone."""
    spare = call.session.state(SpareTree)
    spare.reset(is_wanted=may_share_read)
    lines = await _read(call)
    spare.is_wanted = False
    section = "\n  ".join([_HEADING, *lines])
    if not lines:
        return await work()
    try:
        result = await work()
    except DeskhandError as error:
        raise copy_error(error, message=f"{error.message}\n{section}") from None
    result.data["since_last_reply"] = "\n".join(lines)
    if in_text:
        result.text = f"{section}\n{result.text}"
    else:
        call.session.notice = "\n".join(filter(None, [call.session.notice, section]))
    return result


async def _read(call: Call) -> list[str]:
    """Once after each action."""
    last, lines = call.session.state(_LastAction), []
    read_changes, last.read_changes = last.read_changes, None
    if read_changes:
        tracer, call.tracer = call.tracer, None  # this is no part of the step that it leads
        with contextlib.suppress(DeskhandError, TimeoutError):
            async with asyncio.timeout(_READ_SECONDS):
                lines = await read_changes(call)
        call.tracer = tracer
    more = len(lines) - _MAX_LINES
    return lines[:_MAX_LINES] + [f"~ ... {count(more, 'more change')}: snapshot"] * (more > 0)


async def changes_in_window(acted_on: Window, call: Call) -> list[str]:
    state, window = call.session.window_state(acted_on), await current(call, acted_on.id)
    if not state.baseline:
        return []
    if not window:
        return [f"- {describe_window(acted_on)}"]
    if not await call.guard.shows(window):
        return []
    view = await read_window(call, window)
    track_self_changes(call, view)
    return [f"+ {line}" for line in await unreported_dialogs(call, window)] + since_baseline(call, view)
