"""Waiting for a modal dialog that only shows how far some work has come, and closes by itself."""

from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.windows import current
from deskhand.model import DeskhandError, Node, Role, State, Window
from deskhand.model.roles import COLLECTIONS, FIELDS
from deskhand.waiting import retry

_INPUTS = (FIELDS | COLLECTIONS) - {Role.PROGRESSBAR}
# The rest of the action needs some of its time.
_RESERVE_SECONDS = 1.0


async def closes_by_itself(call: Call, dialog: Window) -> bool:
    """False at once for a dialog that asks something, and otherwise when the call's time is nearly up."""
    async for _ in retry("the app to finish its work", max(0, call.deadline.left - _RESERVE_SECONDS)):
        if not (now := await current(call, dialog.id)):
            return True
        try:
            if not await call.guard.shows(now) or not _only_reports((await read_window(call, now)).tree):
                break
        except DeskhandError:
            break
    # It may have closed during the read.
    return not await current(call, dialog.id)


def _only_reports(dialog: Node) -> bool:
    nodes = [each for each in dialog.walk() if State.DISABLED not in each.states]
    takes_input = any(each.role in _INPUTS and State.READONLY not in each.states for each in nodes)
    return any(each.role is Role.PROGRESSBAR for each in nodes) and not takes_input
