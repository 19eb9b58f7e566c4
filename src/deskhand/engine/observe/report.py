"""What an action changed, as lines for the agent."""

import time

from deskhand.engine.call import Call
from deskhand.engine.observe.drop_downs import with_drawn_values
from deskhand.engine.observe.read import heading, lines, read_window, renderer, with_ocr
from deskhand.engine.observe.settle import settle
from deskhand.engine.view import View
from deskhand.engine.windows import describe_window, notices, tabs_of, top_windows, use
from deskhand.model import Window, WindowKind
from deskhand.model.diff import clip, diff
from deskhand.model.render import Line, limit
from deskhand.model.text import bare
from deskhand.waiting import retry

_TREE_SECONDS = 2


async def sibling_windows(call: Call, window: Window, *, tabs: bool = True) -> list[Window]:
    """An app's windows, with dialogs that another process shows for it."""
    windows = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
    if window.is_tab:  # the browser's other windows only hold tabs
        windows = [each for each in windows if each.kind is WindowKind.DIALOG]
        windows += await tabs_of(call, window.pid) if tabs else []
    if window.is_notice:
        windows += [each for each in await notices(call) if each.id == window.id]
    own = {each.id for each in windows if each.app_pid == window.app_pid}
    return [each for each in windows if each.id in own or each.owner in own]


async def read_new_window(call: Call, window: Window, seconds: float = _TREE_SECONDS) -> View:
    """A new window's tree comes a moment after the window."""
    expected = (await call.backend.apps.traits(window)).has_tree
    async for _ in retry("the new window's tree", seconds if expected else 0):
        view = await read_window(call, window)
        if view.tree.children:
            break
    return view


def _page_of(shown: list[Line]) -> list[str]:
    return [line.node.id for line in shown[1:2] if line.node]


def since_baseline(call: Call, view: View, fallback: View | None = None) -> list[str]:
    state = call.session.window_state(view.window)
    old = state.baseline if state.baseline is not None or not fallback else lines(call, fallback)
    is_first, state.baseline = state.baseline is None, lines(call, view)
    if view.window.is_tab and old and _page_of(old) != _page_of(state.baseline):
        old = []  # all of the last page has gone, which needs no saying
    if is_first:
        state.first_lines = old or state.baseline
    state.history.acted(view)
    return diff(old or [], state.baseline, keep_scrolled=state.was_scrolled)


async def new_window_lines(call: Call, window: Window, *, with_ocr_text: bool = False) -> list[str]:
    """A new window's whole snapshot, as added lines. Commands that name no window now mean this one."""
    use(call, window)
    if not await call.guard.shows(window):
        return [f"+ {describe_window(window)} of {bare(window.app_name)}, which you have not been allowed to see"]
    view = await read_new_window(call, window)
    if with_ocr_text:
        await settle(call, window, time.monotonic())
        view = await with_ocr(call, view)
    since_baseline(call, view)
    call.session.window_state(window).first_lines = None  # it was not open before, so a script shows all of it too
    # A script's caller sees a closing snapshot in place of these lines.
    tree = view.tree if call.deadline.is_nested else await with_drawn_values(call, view, view.tree, is_asked=False)
    return [f"+ {line}" for line in limit(lines(call, view, tree), renderer(call, window).ref)[0]]


async def report(call: Call, before: View, after: View | None, earlier: list[Window]) -> list[str]:
    """The diff of the window that was acted on, then the windows that closed, then those that opened, whole."""
    now = await sibling_windows(call, before.window)
    ids, old_ids = {window.id for window in now}, {window.id for window in earlier}
    # A window that has closed since `after` was read may have been half taken down by then.
    changes = since_baseline(call, after, before) if after and after.window.id in ids else []
    changes += [f"- {describe_window(window)}" for window in earlier if window.id not in ids]
    for window in reversed(now):
        if window.id not in old_ids and window.is_tab:
            changes.append(f"+ {describe_window(window)}, which was not switched to: snapshot --window {window.id}")
        elif window.id not in old_ids:
            changes += await new_window_lines(call, window, with_ocr_text=bool(before.ocr))
        elif window.id == before.window.owner and call.session.window_state(window).baseline is not None:
            changes += since_baseline(call, await read_window(call, window)) if await call.guard.shows(window) else []
    return clip(changes + [f"+ {line}" for line in await unreported_dialogs(call, before.window)])


async def unreported_dialogs(call: Call, window: Window) -> list[str]:
    """An app's dialogs that came up by themselves, each named once."""
    found = []
    for other in await sibling_windows(call, window, tabs=False):
        state = call.session.window_state(other)
        if other.kind is WindowKind.DIALOG and other.id != window.id and state.baseline is None:
            found.append(open_too(call, other))
    return found


def open_too(call: Call, window: Window) -> str:
    state = call.session.window_state(window)
    state.baseline = state.baseline or []  # so that the next reply does not name it again
    return f"{heading(window)} is open too: snapshot --window {window.id}"
