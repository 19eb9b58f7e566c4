"""What is done to a tab as a whole: showing it, loading an address, and running a script."""

import json
import re
from dataclasses import replace
from typing import Any

from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.page import Halted, Page, exception_text
from deskhand.engine.act.sharing import wait_for_rest
from deskhand.engine.act.verdict import INTENDED, UNCHANGED, UNKNOWN, Evidence
from deskhand.engine.browser.action import PageScene, begin, send
from deskhand.engine.browser.evidence import observe
from deskhand.engine.browser.report import finish
from deskhand.engine.browser.tabs import BrowserAccess
from deskhand.engine.guard import blocked
from deskhand.engine.observe.withheld import content_at, is_withheld
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, failed, invalid, timed_out, too_much
from deskhand.model.render import MAX_CHARACTERS
from deskhand.model.text import printable, quote, shorten
from deskhand.waiting import retry

_LONGEST_VALUE = 1_000_000
# JSON would make an empty object of these.
_DESCRIBED = ("null", "node", "date", "regexp", "error", "map", "set")


async def activate(scene: PageScene) -> Result:
    page, access = scene.page, scene.access
    if await _in_front(access, page):
        return await finish(await begin(scene, read=False), Evidence(delivered=False), UNCHANGED, read=False)
    if access.window:
        await wait_for_rest(scene.call, "showing a tab takes the focus")
    before = await begin(scene, read=False)
    await page.send("Page.bringToFront", halted=True)
    scene.call.sent.record(Route.FOREGROUND)
    async for _ in retry("the tab to show"):
        if (shown := await _in_front(access, page)) or page.tab.halted.is_set():
            break
    first = [f"~ {await access.choose(page.tab.id)} (selected)"] * shown
    return await finish(before, Evidence(), INTENDED if shown else UNKNOWN, first=first, read=False)


async def _in_front(access: BrowserAccess, page: Page) -> bool:
    # A page counts as hidden while its window is covered, but the window is named after it all the same.
    tabs = await access.tabs()
    title = next((each.title for each in tabs if each.id == page.tab.id), None)
    if title and sum((each.title or "").startswith(title) for each in tabs) == 1:
        windows = await access.call.backend.windows.windows()
        if any(each.pid == access.browser.pid and each.title.startswith(f"{title} - ") for each in windows):
            return True
    try:
        await page.emulate_focus(False)
        return any((await page.call_each((await page.frames())[:1], "showing")).values())
    except Halted:
        return False


def full_url(url: str) -> str:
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


async def navigate(scene: PageScene, url: str) -> Result:
    page, tab = scene.page, scene.page.tab
    if tab.dialog:
        raise page.halted_error()
    now = (await scene.access.choose(tab.id)).url
    before = await begin(
        scene, read=not tab.crashed and now is not None and not is_withheld(scene.call, content_at(now))
    )
    scene.call.sent.record(Route.BACKGROUND)
    reply = await _go(page, url)
    evidence = await observe(before)
    if reply.get("errorText") and tab.activity.download is None and not tab.activity.status:
        message = f"{quote(shorten(url, 200))} did not load: {reply['errorText']}"
        raise failed(message, "Check the address, and that its server runs.")
    arrived = tab.activity.navigated or tab.activity.download is not None
    return await finish(before, evidence, INTENDED if arrived else UNKNOWN, status=tab.activity.status)


async def _go(page: Page, url: str) -> Json:
    try:
        return await page.send("Page.navigate", halted=page.tab.crashed, url=url)
    except Halted:
        return {}
    except Refused:
        raise invalid(f"{quote(shorten(url, 100))} is not an address", "Write it as in https://example.com/") from None
    except DeskhandError as error:
        if error.code is not Code.APP_NOT_RESPONDING:
            raise
        # Left to go on, it could be redirected once nothing screens it.
        await page.send("Page.stopLoading", halted=True)
        message = f"{quote(shorten(url, 200))} did not answer in time, and its loading was stopped"
        raise timed_out(message, "Try again with a longer --timeout.") from None


async def evaluate(scene: PageScene, code: str) -> Result:
    await scene.page.emulate_focus()
    if (await scene.access.frames(scene.page))[1]:
        raise blocked("a frame of this page, which a script could read")
    before = await begin(scene)
    value = await send(scene, _value(scene.page, code, scene.access.timeout()))
    evidence = await observe(before, briefly=True)
    written = json.dumps(value, ensure_ascii=False)
    if len(written) > _LONGEST_VALUE:
        message = f"the script ran, but its value has more than {_LONGEST_VALUE} characters"
        raise too_much(message, "Return a part of it.")
    # A script can change what no page shows, such as a cookie.
    result = await finish(before, replace(evidence, maybe_hidden=True), value=value)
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
