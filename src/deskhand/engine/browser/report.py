"""The reply to an action on a page: what changed in it, in the tabs and in the browser's windows."""

import contextlib
import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from deskhand.backends.cdp.page import Halted
from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.expect import with_expected
from deskhand.engine.act.reply import reply
from deskhand.engine.act.verdict import ANY_RESPONSE, NO_READ_BACK, Evidence, ReadBack, judge
from deskhand.engine.browser.action import Before, PageScene, explaining_failures, shows_expected
from deskhand.engine.browser.evidence import NO_ANSWER
from deskhand.engine.browser.read import outline
from deskhand.engine.browser.tabs import LastUsed
from deskhand.engine.call import Call
from deskhand.engine.observe.late import expect_late_changes
from deskhand.engine.observe.report import new_window_lines, sibling_windows
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, WindowKind
from deskhand.model.page import Item, TabInfo, diff
from deskhand.model.text import count, quote, shorten
from deskhand.waiting import retry

_CLOSING_SECONDS = 0.5


async def finish(
    before: Before,
    evidence: Evidence,
    read_back: ReadBack = NO_READ_BACK,
    *,
    first: Sequence[str] = (),
    read: bool = True,
    **data: Any,
) -> Result:
    """Judge the action. The reply has the lines that come `first`, and the page's diff if it is to be `read`."""
    scene, call, tab = before.scene, before.scene.call, before.scene.page.tab
    lines, tabs, notes = [], before.tabs, [evidence.read_back.detail]
    expects = call.options.expect and not before.expected_showed
    showed = bool(expects) and await shows_expected(scene, math.inf)
    notes += [f"{call.options.expect} showed before the action"] * before.expected_showed
    call.deadline.reserve(RESERVE_SECONDS)
    try:
        tabs = await _open_tabs(scene)
        lines = await _page_changes(before) if read and not evidence.unresponsive else []
    except DeskhandError as error:
        if error.code not in NO_ANSWER:
            raise
        if error.code is Code.CDP_UNAVAILABLE:
            tabs = []
        elif not evidence.unresponsive:
            notes.append("the page is too busy to be read, so its changes are not shown")
    call.session.state(LastUsed).opened |= {each.id for each in tabs} - {each.id for each in before.tabs}
    lines, dialogs = [*first, *_tab_changes(before, tabs), *lines], await _new_dialogs(before)
    response = evidence.response or ("a dialog opened" if dialogs else "")
    evidence = replace(evidence, read_back=read_back, response=response, content_changed=bool(lines + dialogs))
    own = next((each for each in tabs if each.id == tab.id), TabInfo(tab.id, None, None))
    data |= {"target_id": tab.id, "url": own.url, "title": own.title}
    verdict = judge(ANY_RESPONSE, with_expected(call, evidence, showed) if expects else evidence)
    before.stillness.action_ended(before.at, answered=evidence.is_final)
    notes += await scene.clipboard.notes() if scene.clipboard else []
    result = reply(call, verdict, lines + dialogs, await scene.give_back(), notes + _notes(scene), **data)
    if call.options.screenshot and (window := scene.access.window) and tabs:
        await attach_screenshot(call, window, result)
    return result


async def _page_changes(before: Before) -> list[str]:
    page = before.scene.page
    if not page.tab.activity.is_loading_page:
        with contextlib.suppress(Halted):
            frames, _ = await before.scene.access.frames(page)
            after, _ = await outline(page, frames)
            expect_late_changes(before.scene.call, functools.partial(_late_changes, before.scene, after))
            return diff([] if page.tab.activity.replaced else before.items, after)
    if dialog := page.dialog:
        page.tab.before_dialog = before.items
        return [f"+ {dialog}: {dialog.answers}"]
    return []


async def _late_changes(earlier: PageScene, items: list[Item], call: Call) -> list[str]:
    access = replace(earlier.access, call=call)
    if not access.window or not await call.guard.shows(access.window):
        return []
    page = await access.page(earlier.page.tab.id)
    with explaining_failures(page):
        return diff(items, (await outline(page, (await access.frames(page))[0]))[0])


async def _open_tabs(scene: PageScene) -> list[TabInfo]:
    tab = scene.page.tab
    # A tab ends its session a moment before it leaves the list.
    async for _ in retry("the closed tab to leave the list", _CLOSING_SECONDS):
        tabs = await scene.access.tabs()
        if not tab.closed or all(each.id != tab.id for each in tabs):
            break
    return tabs


def _tab_changes(before: Before, now: list[TabInfo]) -> list[str]:
    earlier, ids, own = {each.id: each for each in before.tabs}, {each.id for each in now}, before.scene.page.tab.id
    return [
        *(f"~ {each}" for each in now if each.id == own and each != earlier.get(own)),
        *(f"+ {each}" for each in now if each.id not in earlier),
        *(f"- {each}" for each in before.tabs if each.id not in ids),
    ]


async def _new_dialogs(before: Before) -> list[str]:
    """Such as a file chooser, which is for the desktop's commands."""
    access, known, lines = before.scene.access, {each.id for each in before.windows}, []
    for window in await sibling_windows(access.call, access.window) if access.window else []:
        if window.id not in known and window.kind is WindowKind.DIALOG:
            lines += await new_window_lines(access.call, window)
    return lines


def _notes(scene: PageScene) -> list[str]:
    activity, notes = scene.page.tab.activity, []
    if activity.download is not None:
        notes.append(f"a download of {quote(shorten(activity.download, 200))} began")
    if activity.opened_chooser:
        notes.append("the page asked for a file. Once its dialog shows: choose-file PATH")
    if activity.status and activity.status >= 400:
        notes.append(f"the server answered with status {activity.status}")
    if scene.stopped:
        notes.append(f"the policy kept {count(len(scene.stopped), 'frame')} from loading")
    if scene.page.tab.crashed:
        notes.append("the tab has crashed")
    return notes
