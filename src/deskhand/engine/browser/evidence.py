"""Watching a page after input, and gathering the evidence for the judge."""

import time

from deskhand.backends.cdp.page import Halted
from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.verdict import Evidence, ReadBack
from deskhand.engine.browser.action import Before
from deskhand.engine.guard import blocked
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_INTERVAL, _QUIET, _LONGEST = 0.02, 0.06, 2.0
# How long a page gets to show a first sign of a response.
LAG = 0.5
# Watch for 1.1 s, to rule out a timer that ticks each second.
_TICK = 1.1
NO_ANSWER = (Code.APP_NOT_RESPONDING, Code.CDP_UNAVAILABLE)


async def observe(before: Before, lag: float = LAG) -> Evidence:
    """Wait until the page has responded and is quiet."""
    tab, stopped = before.scene.page.tab, before.scene.stopped
    try:
        evidence = await _watch(before, lag)
    except Halted:  # by a dialog, or because the tab has closed or crashed
        evidence = Evidence(responded=not tab.crashed, maybe_hidden=True)
    except DeskhandError as error:
        if error.code not in NO_ANSWER:
            raise
        evidence = Evidence(unresponsive=error.message)
    new = stopped.keys() - {each.id for each in before.tabs} if tab.doings.opened_tab else set()
    if url := next((url for frame, url in stopped.items() if frame == tab.id or frame in new), None):
        raise blocked(f"{quote(shorten(url, 200))}, where this led. It was not loaded")
    return evidence


async def _watch(before: Before, lag: float) -> Evidence:
    page, deadline = before.scene.page, before.scene.call.deadline
    tab, began = page.tab, time.monotonic()
    # The end of a load starts the watch anew, so this is bounded by the call's time and then by `_LONGEST`.
    async for _ in retry("the page to respond", at_least=deadline.left + RESERVE_SECONDS, interval=_INTERVAL):
        doings = tab.doings
        if tab.halted.is_set():
            raise Halted
        if doings.arriving:
            if not deadline.left:
                break
            began = time.monotonic()
            continue
        seen = [each for each in (await page.call_each(before.frames, "seen")).values() if each]
        if any(each["missed"] for each in seen):
            message = "the element moved from under the pointer, and the click was held back"
            raise failed(message, "Try again once the page is still.")
        responded = (
            any(each["direct"] or (each["fresh"] and each["watched"] > _TICK) for each in seen)
            or doings.navigated
            or doings.opened_chooser
            or doings.download is not None
            or (doings.opened_tab and await _new_tab_shows(before))
        )
        later = any(each["later"] for each in seen)
        wanted = _QUIET if responded or tab.id in before.scene.stopped else _LONGEST if doings.opened_tab else lag
        quiet = _TICK if later and not responded else _QUIET
        busy = doings.unanswered or doings.loading or any(each["quiet"] < quiet for each in seen)
        spent = time.monotonic() - began
        if not doings.arriving and (spent > _LONGEST or (spent > max(wanted, _INTERVAL) and not busy)):
            lost_frame = len(seen) < len(before.frames)
            return Evidence(
                responded=responded or any(each["once"] and each["quiet"] >= _TICK for each in seen),
                maybe_hidden=any(
                    [later, lost_frame, doings.requested, doings.opened_tab, *(each["doubtful"] for each in seen)]
                ),
            )
    loading = ReadBack(None, f"the page is still loading after {deadline.elapsed_ms} ms")
    return Evidence(loading, responded=tab.doings.navigated, maybe_hidden=True)


async def _new_tab_shows(before: Before) -> bool:
    known = {each.id for each in before.tabs}
    new = [each for each in await before.scene.access.tabs() if each.id not in known]
    return bool(before.scene.stopped.keys() - known) or any(each.url != "" and each.title != "" for each in new)
