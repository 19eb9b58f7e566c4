"""Which browser and which tab a call means, and whether it may have them."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from deskhand.backends.cdp import endpoints, profiles
from deskhand.backends.cdp.browser import Browser, closed
from deskhand.backends.cdp.endpoints import Endpoint, unavailable
from deskhand.backends.cdp.page import Page
from deskhand.backends.cdp.tab import Frame
from deskhand.backends.cdp.tabs import BrowserTabs, allowed
from deskhand.engine.call import Call
from deskhand.engine.guard import blocked
from deskhand.engine.observe.withheld import admit_content, content_at
from deskhand.engine.own import Own
from deskhand.engine.windows import app_windows, choose_window, tabs_of, titled, top_windows, use, windows_of
from deskhand.model import Code, DeskhandError, InstalledApp, Window, WindowKind
from deskhand.model.errors import ambiguous
from deskhand.model.page import TAB_PREFIX, TabInfo, window_id
from deskhand.model.selector import CSS
from deskhand.model.text import bare, quote, shorten

# In the place of an address, for a browser that has no port.
PIPE = "pipe:"
_Found = tuple[int, Endpoint | Path]


@dataclass(slots=True)
class BrowserAccess:
    """One call's access to a browser, within the policy."""

    call: Call
    browser: Browser
    # A headless browser has none.
    window: Window | None

    @property
    def source(self) -> BrowserTabs:
        return self.call.desktop.tabs

    async def tabs(self) -> list[TabInfo]:
        listed = map(self.source.info, await self.source.current(self.browser.pid))
        return [TabInfo(tab.id, None, None) if self.call.guard.blocks(tab.url or "") else tab for tab in listed]

    async def _usual(self) -> str | None:
        """Never the front tab in place of one that has closed: that is where the person is reading."""
        own, tabs = self.call.session.state(Own), await self.source.current(self.browser.pid)
        if last := own.last_tabs.get(self.browser.pid):
            return last.id
        usable = [tab for tab in tabs if tab.id in own.tabs] or ([] if self.browser.is_persons else tabs)
        return usable[0].id if usable else None

    async def has_tab(self) -> bool:
        return bool(await self._usual())

    async def tab(self, wanted: str | None, *, leaving: bool = False) -> Window:
        """The rest of the call is then about this tab. A blocked page can only be left."""
        call, named = self.call, self.call.options.window
        wanted = wanted or (named if named and named.startswith(TAB_PREFIX) else None)
        name, tabs = (wanted or await self._usual() or "").removeprefix(TAB_PREFIX).lower(), await self.tabs()
        found = [tab for tab in tabs if name and tab.id.lower().startswith(name)]
        if len(found) != 1:
            why = f"{len(found) or 'no'} tabs match {quote(shorten(wanted, 100))}" if wanted else closed().message
            raise DeskhandError(
                Code.AMBIGUOUS_TARGET if found else Code.WINDOW_NOT_FOUND,
                (why if name else "you have no tab of your own") + "".join(f"\n  {it}" for it in (found or tabs)[:20]),
                "Name one that is open with --target-id ID, or open one: browser open URL",
            )
        if found[0].url is None and not leaving:
            raise blocked(f"the page in {found[0]}")
        if call.tracer:
            call.tracer.in_tab(found[0])
        tab = next(each for each in await tabs_of(call, self.browser.pid) if each.id == window_id(found[0].id))
        expect = call.options.expect and CSS + call.options.expect.removeprefix(CSS)
        call.options = replace(call.options, app=None, window=tab.id, expect=expect, handle=None)
        return use(call, tab)

    async def new_tab(self) -> Window:
        """Behind the others, so that the person keeps theirs."""
        await self.call.guard.wait_until_clear()
        name = (await self.browser.send("Target.createTarget", url="about:blank", background=True))["targetId"]
        self.call.session.state(Own).tabs.add(window_id(name))
        return await self.tab(name)

    async def page(self, tab: Window) -> Page:
        return await self.source.page(tab)

    async def frames(self, page: Page) -> tuple[list[Frame], int]:
        """The frames that the policy leaves open, and how many it does not."""
        frames = await page.frames()
        found = allowed(frames, self.call.guard.blocks)
        if frames and not found:
            raise blocked("the page that the tab now shows")
        # A folder's listing has links to its hidden files.
        await admit_content(self.call, (content_at(frame.url) for frame in found))
        if hints := self.call.desktop.passwords.hints(self.browser.pid):
            await page.call_each(found, "hint", hints)
        return found, len(frames) - len(found)

    async def require_no_blocked_frame(self, tab: Window, why: str) -> Page:
        page = await self.page(tab)
        with page.explaining_failures():
            if (await self.frames(page))[1]:
                raise blocked(f"a frame of this page, which {why}")
        return page


async def open_browser(call: Call, url: str | None) -> BrowserAccess:
    windows = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
    named = await _named(call, windows)
    pid, endpoint = await (
        _at(call, url, named, windows) if url is not None else _default_browser(call, named, windows)
    )
    window = next((each for each in named or windows if each.pid == pid), None)
    await call.guard.admit_app(window or InstalledApp(program := endpoints.program(pid), program, (program,)))
    browser = call.desktop.tabs.browser(pid, endpoint)
    await browser.connect()
    call.session.state(Own).browser = pid
    return BrowserAccess(call, browser, window)


async def _named(call: Call, windows: list[Window]) -> list[Window] | None:
    """The windows that --app and --window leave, if either is given."""
    app, title = call.options.app, call.options.window
    among = None if app is None else await windows_of(call, app) or await app_windows(call)
    return among if title is None else titled(among or windows, title) or [await choose_window(call)]


async def _at(call: Call, url: str, named: list[Window] | None, windows: list[Window]) -> _Found:
    pids = {window.pid for window in named or windows}
    if url.startswith(PIPE):
        pid = next((pid for pid in pids if url == f"{PIPE}{pid}"), None)
        if pid and (door := profiles.endpoint(pid)):
            return pid, door
        raise unavailable(f"no browser of this desktop is {quote(shorten(url, 100))}")
    port = endpoints.port_in(url)
    for browser in call.desktop.tabs.browsers.values():
        if isinstance(browser.endpoint, Endpoint) and browser.endpoint.port == port and browser.pid in pids:
            return browser.pid, browser.endpoint
    found = await asyncio.to_thread(endpoints.listener, port, pids)
    if found and (offer := profiles.offered(found[0])) and offer.port == port:
        return found[0], offer
    if found or (
        not named and (found := await asyncio.to_thread(lambda: endpoints.listener(port, endpoints.headless())))
    ):
        return found
    # A browser with a window on another desktop is for that desktop's guard to admit.
    whose = "the app that was named does not listen" if named else "no browser of this desktop listens"
    raise unavailable(f"{whose} on port {port}")


async def _default_browser(call: Call, named: list[Window] | None, windows: list[Window]) -> _Found:
    """The one that this session used last, else the one that `launch` started. The person's must be named."""
    pids, last = {window.pid for window in named or windows}, call.session.state(Own).browser
    if last and (not named or last in pids):
        if (used := call.desktop.tabs.browsers.get(last)) and used.is_running:
            return last, used.endpoint
        if not named:
            raise unavailable("the browser that this session used last has ended")
    found = [(pid, endpoint) for pid in pids if (endpoint := profiles.endpoint(pid))]
    found = found or [(pid, offer) for pid in pids if named and (offer := profiles.offered(pid))]
    if len(found) > 1:
        message = f"{len(found)} browsers are attached"
        raise ambiguous(message, "Name one: " + ", or ".join(f"--app pid:{pid}" for pid, _ in found))
    if found:
        return found[0]
    if named:
        await call.guard.admit_app(named[0])
        raise unavailable(f"{bare(named[0].app_name)} has a profile of its own, with remote debugging off")
    raise unavailable("deskhand is attached to no browser on this desktop")
