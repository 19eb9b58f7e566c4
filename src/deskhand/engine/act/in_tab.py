"""What an action in a browser's tab adds: keeping the browser from blocked pages, and telling what the page did."""

import contextlib
from collections.abc import AsyncIterator
from typing import Any

from deskhand.engine.act.verdict import DRAWS_LATE
from deskhand.engine.call import Call
from deskhand.engine.guard import GIVE_UP, blocked
from deskhand.engine.observe.conceal import covers
from deskhand.engine.view import View
from deskhand.engine.windows import current
from deskhand.model import Code, DeskhandError, State, Window
from deskhand.model.errors import copy_error
from deskhand.model.text import count, quote, shorten


def acting_in(call: Call, window: Window) -> contextlib.AbstractAsyncContextManager[None]:
    tabs = call.desktop.tabs
    if tabs.asks_person(window.pid):
        message = "the browser is asking the person whether deskhand may connect, and only they may answer"
        raise DeskhandError(Code.POLICY_DENIED, message, f"Wait for them. {GIVE_UP}")
    if not window.is_tab:
        return contextlib.nullcontext()
    return tabs.acting(window, call.guard.blocks if call.guard.blocks_some else None)


@contextlib.asynccontextmanager
async def explaining_late_drawing(call: Call, window: Window) -> AsyncIterator[None]:
    """A list or a menu that seems not to open may only be waiting for the page's next frame."""
    try:
        yield
    except DeskhandError as error:
        may_wait = error.code in (Code.ACTION_FAILED, Code.ACTION_NOT_SUPPORTED, Code.ELEMENT_NOT_FOUND)
        if may_wait and window.is_tab and call.sent.route and await call.desktop.tabs.draws_late(window):
            raise copy_error(error, suggestion=f"It may be only that {DRAWS_LATE}, and take a snapshot.") from error
        raise


async def note_passwords(call: Call, view: View) -> None:
    """The browser's own window must know a password field too, in case the action reveals it."""
    has_any = view.window.is_tab and any(State.PASSWORD in node.states for node in view.tree.walk())
    if has_any and (window := await call.desktop.tabs.window_round(view.window)):
        await covers(call, window)


async def tab_notes(call: Call, window: Window) -> tuple[list[str], dict[str, Any]]:
    """Notes and further fields for the reply. Raises if the action led to a blocked address."""
    tabs = call.desktop.tabs
    if not window.is_tab:
        return [], {}
    happened, now = await tabs.happened(window), await current(call, window.id)
    if happened.blocked:
        raise blocked(f"{quote(shorten(happened.blocked, 200))}, where this led. It was not loaded")
    is_open = now and not call.guard.blocks(tabs.address(window))
    data: dict[str, Any] = {"target_id": happened.target_id, "url": None, "title": None}
    data |= {"url": tabs.address(window), "title": now.title} if now and is_open else {}
    data |= {"status": happened.status} if happened.status else {}
    notes = ["the page asks for a file: choose-file PATH"] * (happened.wants_file and tabs.wants_file(window))
    notes += ["the page asked for a file in a way that needs the browser's own window"] * (
        happened.wants_file and not tabs.wants_file(window)
    )
    if download := await tabs.download(window):
        name, file = download
        data["download"] = str(file) if file else None
        notes.append(f"downloaded {quote(str(file))}" if file else f"a download of {quote(shorten(name, 200))} began")
    if happened.status and happened.status >= 400:
        notes.append(f"the server answered with status {happened.status}")
    if happened.blocked_frames:
        notes.append(f"the policy kept {count(happened.blocked_frames, 'frame')} from loading")
    return notes, data
