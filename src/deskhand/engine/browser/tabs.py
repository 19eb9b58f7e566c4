"""Which browser and which tab a call means, and whether it may have them."""

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path

from deskhand import desktops
from deskhand.backends.cdp import endpoints, profiles
from deskhand.backends.cdp.browser import Browser, closed
from deskhand.backends.cdp.endpoints import Endpoint, unavailable
from deskhand.backends.cdp.page import Frame, Page
from deskhand.engine.call import Call
from deskhand.engine.guard import blocked
from deskhand.engine.observe.withheld import admit_content, content_at
from deskhand.engine.windows import app_windows, choose_window, titled, top_windows, use, windows_of
from deskhand.folders import state_folder
from deskhand.model import Code, DeskhandError, InstalledApp, Window, WindowKind, invalid
from deskhand.model.errors import ambiguous
from deskhand.model.page import TabInfo
from deskhand.model.text import bare, quote, shorten
from deskhand.waiting import retry

_MIN_TIMEOUT = 2.5


@dataclass(slots=True)
class LastUsed:
    """A session's default browser, as its pid and DevTools port, and its default tab in each browser, by pid."""

    browser: tuple[int, int] | None = None
    tabs: dict[int, str] = field(default_factory=dict)
    # The ids of the tabs that it opened.
    opened: set[str] = field(default_factory=set)


def profiles_home(call: Call) -> Path:
    """A private desktop's profiles go when it does."""
    private = call.host and call.host.facts()["desktop"]
    return (Path(desktops.require(private).folder) if private else state_folder()) / "browsers"


def with_devtools(call: Call, app: InstalledApp, arguments: list[str]) -> tuple[InstalledApp, Path]:
    """The app as `launch --cdp` starts it, and its new profile."""
    if clash := next((each for each in arguments if each.startswith(profiles.OWN_FLAGS)), None):
        raise invalid(
            f"--cdp sets {quote(clash.partition('=')[0])} itself",
            "Leave one out. Without --cdp, give it --remote-debugging-port=9222, and use --cdp-url 127.0.0.1:9222",
        )
    profile = profiles.make(profiles_home(call))
    return replace(app, command=(*app.command, *profiles.flags(profile))), profile


async def adopt(call: Call, profile: Path, window: Window) -> str:
    """Make a browser that has just started the session's own. Returns its DevTools address."""
    async for _ in retry("the DevTools port", _MIN_TIMEOUT):
        if (port := profiles.port(profile)) and (found := endpoints.listener(port, [window.pid])):
            last = call.session.state(LastUsed)
            last.browser = window.pid, port
            last.opened |= {tab.id for tab in await Browser(*found).tabs(_MIN_TIMEOUT)}
            return f"http://{found[1]}"
    raise DeskhandError(
        Code.CDP_UNAVAILABLE,
        f"{bare(window.app_name)} runs as pid {window.pid}, but has opened no DevTools port",
        "Only an app that speaks the DevTools protocol has one. Do not launch it again: use snapshot.",
    )


@dataclass(slots=True)
class BrowserAccess:
    """One call's access to a browser, within the policy."""

    call: Call
    browser: Browser
    # What the guard admits it as. A headless browser has no window.
    app: Window | InstalledApp

    @property
    def window(self) -> Window | None:
        return self.app if isinstance(self.app, Window) else None

    def timeout(self) -> float:
        return max(self.call.deadline.left, _MIN_TIMEOUT)

    async def tabs(self) -> list[TabInfo]:
        return [
            TabInfo(tab.id, None, None) if self.call.guard.blocks(tab.url or "") else tab
            for tab in await self.browser.tabs(self.timeout())
        ]

    async def choose(self, wanted: str | None) -> TabInfo:
        tabs, session = await self.tabs(), self.call.session
        # Never the front tab in place of one that has closed: that is where the person is reading.
        name = wanted or session.state(LastUsed).tabs.get(self.browser.pid)
        first = ([tab for tab in tabs if tab.id in session.state(LastUsed).opened] or tabs)[:1]
        found = [tab for tab in tabs if tab.id.lower().startswith(name.lower())] if name else first
        if len(found) != 1:
            why = f"{len(found) or 'no'} tabs match {quote(shorten(wanted, 100))}" if wanted else closed().message
            raise DeskhandError(
                Code.AMBIGUOUS_TARGET if found else Code.WINDOW_NOT_FOUND,
                why + "".join(f"\n  {tab}" for tab in (found or tabs)[:20]),
                "Name one that is open: --target-id ID",
            )
        return found[0]

    async def page(self, wanted: str | None, *, leaving: bool = False) -> Page:
        """A blocked page can only be left."""
        tab = await self.choose(wanted)
        if tab.url is None and not leaving:
            raise blocked(f"the page in {tab}")
        if self.call.tracer:
            self.call.tracer.in_tab(tab)
        attached = await self.browser.attach(tab.id, self.timeout())
        page = Page(self.browser, attached, self.timeout, self.call.guard.blocks)
        self.call.session.state(LastUsed).tabs[self.browser.pid] = tab.id
        return page

    async def frames(self, page: Page) -> tuple[list[Frame], int]:
        """The frames that the policy leaves open, and how many it does not."""
        frames, allowed = await page.frames(), list[Frame]()
        for frame in frames:
            if not self.call.guard.blocks(frame.url) and (frame.parent is None or frame.parent in allowed):
                allowed.append(frame)
        if frames and not allowed:
            raise blocked("the page that the tab now shows")
        # A folder's listing has links to its hidden files.
        await admit_content(self.call, (content_at(frame.url) for frame in allowed))
        if hints := self.call.desktop.passwords.hints(self.browser.pid):
            await page.call_each(allowed, "hint", hints)
        return allowed, len(frames) - len(allowed)


async def open_browser(call: Call, url: str | None) -> BrowserAccess:
    windows = [each for each in await top_windows(call) if each.kind is not WindowKind.SHELL]
    named = await _named(call, windows)
    pid, endpoint = await (
        _at(call, url, named, windows) if url is not None else _default_browser(call, named, windows)
    )
    last, own = call.session.last_window, [each for each in named or windows if each.pid == pid]
    window = next((each for each in own if last and each.id == last.id), own[0] if own else None)
    app = window or InstalledApp(program := endpoints.program(pid), program, (program,))
    await call.guard.admit_app(app)
    if window:
        use(call, window)
    browsers = call.desktop.browsers
    if pid not in browsers or browsers[pid].endpoint != endpoint:
        browsers[pid] = Browser(pid, endpoint)
    call.session.state(LastUsed).browser = pid, endpoint.port
    return BrowserAccess(call, browsers[pid], app)


async def _named(call: Call, windows: list[Window]) -> list[Window] | None:
    """The windows that --app and --window leave, if either is given."""
    app, title = call.options.app, call.options.window
    among = None if app is None else await windows_of(call, app) or await app_windows(call)
    return among if title is None else titled(among or windows, title) or [await choose_window(call)]


async def _at(call: Call, url: str, named: list[Window] | None, windows: list[Window]) -> tuple[int, Endpoint]:
    port = endpoints.port_in(url)
    if found := await _listener(call, port, named, windows):
        return found
    # A browser with a window on another desktop is for that desktop's guard to admit.
    whose = "the app that was named does not listen" if named else "no browser of this desktop listens"
    raise unavailable(f"{whose} on port {port}")


async def _listener(
    call: Call, port: int, named: list[Window] | None, windows: list[Window]
) -> tuple[int, Endpoint] | None:
    pids = {window.pid for window in named or windows}
    for browser in call.desktop.browsers.values():
        if browser.connected and browser.endpoint.port == port and browser.pid in pids:
            return browser.pid, browser.endpoint
    found = await asyncio.to_thread(endpoints.listener, port, pids)
    return found or (None if named else await asyncio.to_thread(lambda: endpoints.listener(port, endpoints.headless())))


async def _default_browser(call: Call, named: list[Window] | None, windows: list[Window]) -> tuple[int, Endpoint]:
    """The browser that this session used last, else the one that `launch --cdp` started."""
    if last := call.session.state(LastUsed).browser:
        if (used := await _listener(call, last[1], named, windows)) and used[0] == last[0]:
            return used
        if not named:
            raise unavailable("the browser that this session used last has ended")
    ports, pids = profiles.ports(profiles_home(call)), {window.pid for window in named or windows}
    found = await asyncio.to_thread(
        lambda: [(pid, each) for pid in pids for each in endpoints.listening(pid) if each.port in ports]
    )
    if len(found) > 1:
        message = f"{len(found)} browsers were started with --cdp"
        raise ambiguous(message, "Name one: " + ", or ".join(f"--app pid:{pid}" for pid, _ in found))
    if found:
        return found[0]
    if named:
        await call.guard.admit_app(named[0])
        raise unavailable(f"{bare(named[0].app_name)} was not started with --cdp")
    raise unavailable("no browser on this desktop was started with --cdp")
