"""Watching a page after input, and gathering the evidence for the judge."""

import time

from deskhand.backends.cdp.connection import Json
from deskhand.backends.cdp.page import Halted
from deskhand.engine.act.responses import STILL_PART, WATCH_SECONDS
from deskhand.engine.act.verdict import Evidence, ReadBack
from deskhand.engine.browser.action import Before, unprompted_changes
from deskhand.engine.guard import blocked
from deskhand.engine.stillness import Attribution
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_INTERVAL, _QUIET, _LONGEST = 0.02, 0.06, 2.0
# A change within this time follows the input at once.
_PROMPT_SECONDS = 0.04
NO_ANSWER = (Code.APP_NOT_RESPONDING, Code.CDP_UNAVAILABLE)


async def observe(before: Before, *, briefly: bool = False) -> Evidence:
    """Wait until the page has responded and is quiet. With `briefly`, only until it is quiet."""
    tab, stopped = before.scene.page.tab, before.scene.stopped
    try:
        evidence = await _watch(before, briefly or bool(before.scene.call.options.expect))
    except Halted:  # by a dialog, or because the tab has closed or crashed
        evidence = Evidence(response="" if tab.crashed else "a dialog opened or the tab closed", maybe_hidden=True)
    except DeskhandError as error:
        if error.code not in NO_ANSWER:
            raise
        evidence = Evidence(unresponsive=error.message)
    new = stopped.keys() - {each.id for each in before.tabs} if tab.activity.opened_tab else set()
    if url := next((url for frame, url in stopped.items() if frame == tab.id or frame in new), None):
        raise blocked(f"{quote(shorten(url, 200))}, where this led. It was not loaded")
    return evidence


async def _watch(before: Before, briefly: bool) -> Evidence:
    page, deadline, stillness = before.scene.page, before.scene.call.deadline, before.stillness
    tab, attribution, response = page.tab, Attribution(stillness, WATCH_SECONDS + _QUIET), ""
    deadline.reserve(attribution.longest)
    began = time.monotonic()
    async for _ in retry("the page to respond", interval=_INTERVAL):
        activity = tab.activity
        if tab.halted.is_set():
            raise Halted
        if activity.is_loading_page:
            began = time.monotonic()
            continue
        frames = await page.call_each(before.frames, "seen")
        seen = [each for each in frames.values() if each]
        if any(each["missed"] for each in seen):
            before.scene.call.sent.delivered = False
            message = "the element moved from under the pointer, and the click was held back"
            raise failed(message, "Try again once the page is still.")
        changed = any(each["later"] for each in seen)
        new = unprompted_changes(seen)
        prompt = all(abs(each.when - attribution.began) < _PROMPT_SECONDS for each in new)
        is_proved = attribution.is_proved(new, deadline.left, prompt=prompt) and changed
        response = response or await _direct_response(before, seen) or (STILL_PART if is_proved else "")
        spent = time.monotonic() - began
        has_waited = spent > _LONGEST if activity.opened_tab else briefly or attribution.is_over
        busy = activity.open_requests or activity.loading or any(each["quiet"] < _QUIET for each in seen)
        is_quiet = spent > _LONGEST or (spent > _QUIET and not busy)
        if is_quiet and not activity.is_loading_page and (response or has_waited or tab.id in before.scene.stopped):
            signs = [
                changed,
                attribution.saw_change,
                len(seen) < len(before.frames),
                activity.requested,
                activity.opened_tab,
            ]
            return Evidence(response=response, maybe_hidden=any([*signs, *(each["doubtful"] for each in seen)]))
    if tab.activity.is_loading_page:
        loading = ReadBack(None, f"the page is still loading after {deadline.elapsed_ms} ms")
        return Evidence(loading, response=await _direct_response(before, []), maybe_hidden=True)
    return Evidence(response=response, too_early="the timeout ended the watch")


async def _direct_response(before: Before, frames: list[Json]) -> str:
    activity = before.scene.page.tab.activity
    if activity.navigated:
        return "the tab went to another address"
    if activity.download is not None:
        return "a download began"
    if activity.opened_chooser:
        return "the page asked for a file"
    if activity.opened_tab and await _new_tab_shows(before):
        return "a tab opened"
    return "the page changed as it handled the input" if any(each["direct"] for each in frames) else ""


async def _new_tab_shows(before: Before) -> bool:
    known = {each.id for each in before.tabs}
    new = [each for each in await before.scene.access.tabs() if each.id not in known]
    return bool(before.scene.stopped.keys() - known) or any(each.url != "" and each.title != "" for each in new)
