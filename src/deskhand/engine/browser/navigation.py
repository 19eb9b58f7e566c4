"""What is done to a tab as a whole: showing it, loading an address, and running a script.

These have no plan, since they also work on a tab that cannot be read: one that has crashed, or shows a blocked page.
"""

import contextlib
import functools
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

from deskhand.backends.cdp.browser import timeout
from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.page import Halted, Page, exception_text
from deskhand.backends.protocols import FocusWatch
from deskhand.engine.act.clipboard import ClipboardUse, own_clipboard
from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.expect import wait_for_expected, with_expected
from deskhand.engine.act.in_tab import acting_in, note_passwords, tab_notes
from deskhand.engine.act.reply import reply
from deskhand.engine.act.sharing import wait_for_app, wait_for_rest
from deskhand.engine.act.verdict import ANY_RESPONSE, INTENDED, UNCHANGED, UNKNOWN, Evidence, Found, ReadBack, judge
from deskhand.engine.browser.tabs import BrowserAccess
from deskhand.engine.call import Call
from deskhand.engine.documents.record import note_tab_action
from deskhand.engine.files import admit_hidden, file_in_address
from deskhand.engine.guard import blocked
from deskhand.engine.observe.late import changes_in_window, expect_late_changes
from deskhand.engine.observe.read import read_window
from deskhand.engine.observe.report import report, sibling_windows
from deskhand.engine.observe.screenshots import attach_screenshot
from deskhand.engine.observe.settle import settle
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import current, describe_window
from deskhand.model import Code, DeskhandError, Node, Role, Window, failed, invalid, timed_out, too_much, unsupported
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.text import printable, quote, shorten
from deskhand.waiting import retry

_LONGEST_VALUE = 1_000_000
# JSON would make an empty object of these.
_DESCRIBED = ("null", "node", "date", "regexp", "error", "map", "set")


@dataclass(frozen=True, slots=True)
class _Turn:
    """How things stood before the action."""

    call: Call
    page: Page
    before: View
    windows: list[Window]
    watch: FocusWatch
    clipboard: ClipboardUse
    since: float

    async def finish(self, evidence: Evidence, first: str = "", **data: Any) -> Result:
        call, tab, lines = self.call, self.before.window, [first] * bool(first)
        if not await settle(call, tab, self.since):
            evidence = Evidence(
                ReadBack(Found.UNKNOWN, f"the page is still loading after {call.deadline.elapsed_ms} ms")
            )
        elif call.options.expect:
            evidence = with_expected(call, evidence, bool(await wait_for_expected(call, tab)))
        call.deadline.reserve(RESERVE_SECONDS)
        notes, facts = await tab_notes(call, tab)
        if not self.page.tab.activity.is_loading_page or self.page.tab.dialog:
            now = await current(call, tab.id)
            lines += await report(call, self.before, await read_window(call, now) if now else None, self.windows)
            expect_late_changes(call, functools.partial(changes_in_window, tab))
        await note_tab_action(call, tab, self.windows)
        disturbed = await self.watch.finish() | self.clipboard.disturbed
        notes += await self.clipboard.notes()
        result = reply(call, judge(ANY_RESPONSE, evidence), lines, disturbed, notes, **facts | data)
        if call.options.screenshot:
            await attach_screenshot(call, tab, result)
        return result


@contextlib.asynccontextmanager
async def _turn(
    access: BrowserAccess, tab: Window, *, reads: bool, route: Route = Route.BACKGROUND
) -> AsyncIterator[_Turn]:
    call = access.call
    if route is Route.FOREGROUND and not call.options.allows(route):
        message = "the browser takes the focus for a moment when it shows a tab"
        raise DeskhandError(Code.FOREGROUND_REQUIRED, message, "Leave the tab where it is: all else works there too.")
    if call.options.tier not in ("auto", route):
        raise unsupported(f"this has only the {route} route", "Leave out --tier.")
    async with call.desktop.input_turn(tab.pid, call.deadline):
        await wait_for_app(call, tab)
        await call.guard.wait_until_clear()
        page, bare = await access.page(tab), Node(tab.id, Role.WINDOW)
        before = await read_window(call, tab) if reads else View(tab, [], bare, bare)
        await note_passwords(call, before)
        async with own_clipboard(call, tab) as clipboard, acting_in(call, tab):
            windows, watch = await sibling_windows(call, tab), await call.backend.input.seat.protect(tab)
            try:
                with page.explaining_failures():
                    await access.source.begin(tab, read=reads)
                    yield _Turn(call, page, before, windows, watch, clipboard, time.monotonic())
            except BaseException:
                await watch.finish()
                raise


async def activate(access: BrowserAccess, tab: Window) -> Result:
    async with _turn(access, tab, reads=True, route=Route.FOREGROUND) as turn:
        if await _in_front(access, tab, turn.page):
            return await turn.finish(Evidence(UNCHANGED, delivered=False))
        if access.window:
            await wait_for_rest(access.call, "showing a tab takes the focus")
        await turn.page.send("Page.bringToFront", halted=True)
        access.call.sent.record(Route.FOREGROUND)
        async for _ in retry("the tab to show"):
            if (shown := await _in_front(access, tab, turn.page)) or turn.page.tab.halted.is_set():
                break
        return await turn.finish(
            Evidence(INTENDED if shown else UNKNOWN), f"~ {describe_window(tab)} (selected)" * shown
        )


async def _in_front(access: BrowserAccess, tab: Window, page: Page) -> bool:
    # A page counts as hidden while its window is covered, but the window is named after it all the same.
    if await access.source.window_round(tab, showing=True):
        return True
    try:
        page.browser.let_sleep(page.tab)
        return any((await page.call_each((await page.frames())[:1], "showing")).values())
    except Halted:
        return False


def _full_url(url: str) -> str:
    # A browser drops these before it looks for the scheme.
    url = re.sub(r"[\t\r\n]|^[\0- ]+", "", url).strip()
    if url.lower().startswith("javascript:"):
        raise invalid("that address is a script", "Run it with: browser eval")
    if re.match(r"[A-Za-z][\w+.-]*:(?!\d+([/?#]|$))", url):
        return url
    if not re.match(r"[\w\[]", url):
        raise invalid(f"{quote(shorten(url, 100))} is not an address", "Write it in full, as in file:///tmp/page.html")
    local = re.match(r"(localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)", url, re.IGNORECASE)
    return f"{'http' if local else 'https'}://{url}"


async def admitted_url(call: Call, given: str) -> str:
    url = call.origin.address(call, _full_url(given))
    await _admit(call, url)
    return url


async def _admit(call: Call, url: str) -> None:
    if call.guard.blocks(url):
        raise blocked(quote(shorten(url, 200)))
    await admit_hidden(call, filter(None, [file_in_address(url)]))


async def _load(access: BrowserAccess, tab: Window, url: str, ask: Callable[[Page], Awaitable[Json]]) -> Result:
    async with _turn(access, tab, reads=False) as turn:
        page, call = turn.page, access.call
        if page.tab.dialog:
            raise page.halted_error()
        call.sent.record(Route.BACKGROUND)
        answer = await _asked(page, url, ask)
        activity = page.tab.activity
        has_failed = answer.get("errorText") and not answer.get("isDownload")
        async for _ in retry("the page to be left", RESERVE_SECONDS):
            if has_failed or activity.navigated or activity.download or activity.is_loading_page or page.tab.dialog:
                break
        await settle(call, tab, turn.since)
        if has_failed and not activity.download and not activity.status:
            await tab_notes(call, tab)
            raise failed(f"{quote(shorten(url, 200))} did not load: {answer['errorText']}", "Check the address.")
        arrived = INTENDED if activity.navigated or activity.download else UNKNOWN
        return await turn.finish(Evidence(arrived), status=activity.status)


async def _asked(page: Page, url: str, ask: Callable[[Page], Awaitable[Json]]) -> Json:
    try:
        return await ask(page)
    except Halted:
        return {}
    except Refused:
        if not url:
            raise failed("the tab has no such page", "Load one: browser navigate URL") from None
        raise invalid(f"{quote(shorten(url, 100))} is not an address", "Write it as in https://example.com/") from None
    except DeskhandError as error:
        if error.code is not Code.APP_NOT_RESPONDING:
            raise
        # Left to go on, it could be redirected once nothing screens it.
        await page.send("Page.stopLoading", halted=True)
        message = f"{quote(shorten(url, 200))} did not answer in time, and its loading was stopped"
        raise timed_out(message, "Try again with a longer --timeout.") from None


async def navigate(access: BrowserAccess, tab: Window, url: str) -> Result:
    return await _load(access, tab, url, lambda page: page.send("Page.navigate", halted=page.tab.crashed, url=url))


async def reload(access: BrowserAccess, tab: Window) -> Result:
    url = access.source.address(tab)
    return await _load(access, tab, url, lambda page: page.send("Page.reload", halted=page.tab.crashed))


async def step_in_history(access: BrowserAccess, tab: Window, steps: int) -> Result:
    page = await access.page(tab)
    with page.explaining_failures():
        history = await page.send("Page.getNavigationHistory")
    if not 0 <= (at := history["currentIndex"] + steps) < len(history["entries"]):
        raise failed(f"the tab has no {'later' if steps > 0 else 'earlier'} page", "Load one: browser navigate URL")
    entry = history["entries"][at]
    # A page that the browser has kept comes back without a request that could be stopped.
    await _admit(access.call, entry["url"])
    return await _load(
        access, tab, entry["url"], lambda it: it.send("Page.navigateToHistoryEntry", entryId=entry["id"])
    )


async def evaluate(access: BrowserAccess, tab: Window, code: str) -> Result:
    await access.require_no_blocked_frame(tab, "a script could read")
    async with _turn(access, tab, reads=True) as turn:
        access.call.sent.record(Route.BACKGROUND)
        value = None
        with contextlib.suppress(Halted):  # by a dialog that it has opened, or as it has closed the tab
            value = await _value(turn.page, code, timeout())
        response = (await access.source.happened(tab)).response
        if not response and any(each["fresh"] for each in await access.source.seen(tab)):
            response = "the page changed as the script ran"
        written = json.dumps(value, ensure_ascii=False)
        if len(written) > _LONGEST_VALUE:
            message = f"the script ran, but its value has more than {_LONGEST_VALUE} characters"
            raise too_much(message, "Return a part of it.")
        # A script can change what no page shows, such as a cookie.
        result = await turn.finish(replace(Evidence(response=response), maybe_hidden=True), value=value)
    result.text = f"{printable(shorten(written, MAX_CHARACTERS))}\n{result.text}"
    return result


async def _value(page: Page, code: str, seconds: float) -> Any:
    late = timed_out("the script began, and did not end in time", "Look before you run it again.")
    try:
        # The browser ends a script that never yields, a little before we would give up on the tab.
        reply = await page.send("Runtime.evaluate", expression=code, replMode=True, timeout=round(seconds * 800))
        found = reply["result"]
        if "exceptionDetails" not in reply and found["type"] == "object" and found.get("subtype") not in _DESCRIBED:
            itself = {"functionDeclaration": "function () { return this; }", "objectId": found["objectId"]}
            reply = await page.send("Runtime.callFunctionOn", awaitPromise=True, returnByValue=True, **itself)
    except Refused as why:
        if page.tab.activity.loading or page.tab.activity.navigated:
            return None
        if str(why) in ("Internal error", "Execution was terminated"):
            raise late from None
        message = f"the script ran, but its value cannot be returned: {quote(str(why))}"
        raise DeskhandError(Code.SCRIPT_ERROR, message, "End it with a value that JSON can hold.") from None
    except DeskhandError as error:
        raise (late if error.code is Code.APP_NOT_RESPONDING else error) from None
    if "exceptionDetails" in reply:
        message = f"the script threw {quote(shorten(exception_text(reply), 1000))}"
        raise DeskhandError(Code.SCRIPT_ERROR, message, "What it did before that stays done. Correct the rest.")
    return reply["result"].get("value", reply["result"].get("description"))
