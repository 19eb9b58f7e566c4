"""The tabs of the browsers that deskhand is attached to, as windows."""

import asyncio
import base64
import contextlib
import io
import math
import re
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from deskhand.backends.cdp import endpoints, profiles
from deskhand.backends.cdp.browser import Browser, closed
from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.endpoints import Endpoint
from deskhand.backends.cdp.hands import TabHands, key_event
from deskhand.backends.cdp.nodes import PREFIX, Address, Builder
from deskhand.backends.cdp.page import Halted, Page
from deskhand.backends.cdp.tab import Frame, TabActivity
from deskhand.backends.protocols import Backend, Undelivered
from deskhand.model import Button, Chord, Code, DeskhandError, Node, Rect, Window, WindowKind, failed, too_much
from deskhand.model.page import TabInfo, split_nth, window_id
from deskhand.waiting import retry

_BROWSERS_OWN = re.compile(r"about:(?!blank)|[^?#]*\.pdf($|[?#])", re.IGNORECASE)
_MAX_PIXELS = 50_000_000
_FRAMES_SECONDS = 0.3
_DOWNLOAD_SECONDS, _LISTING_SECONDS = 10, 2


class Matches(NamedTuple):
    # Each with its content, also if the tab's tree leaves it out.
    nodes: list[Node]
    hidden: int = 0
    # Why there can be none.
    fault: str = ""


class Happened(NamedTuple):
    """What a tab has done since `begin`."""

    # The browser's own id for the tab.
    target_id: str
    # A few words on something that only the input can have caused.
    response: str = ""
    # Whether one of the elements that were asked about lies where the input has changed a value or an attribute.
    restyled: bool = False
    # Whether the page changed in the very moment of the input, if not in a listener.
    prompt: bool = False
    # Whether something may have happened that no element shows.
    maybe_hidden: bool = False
    # The blocked address that the tab, or one that it opened, was kept from, and how many frames were kept from one.
    blocked: str | None = None
    blocked_frames: int = 0
    # The HTTP status of a new page.
    status: int | None = None
    wants_file: bool = False


class BrowserTabs:
    """It is also the tabs' one route for input, which is in the background."""

    def __init__(self, platform: Backend) -> None:
        # By pid.
        self.browsers: dict[int, Browser] = {}
        self._platform = platform
        self._known: dict[int, list[Window]] = {}
        # The browser's id for each tab that is being acted on, which may close.
        self._ids: dict[str, str] = {}
        # By pid, the blocked addresses that the action under way has led to, and the tabs that were there before it.
        self._stopped: dict[int, tuple[dict[str, str], set[str]]] = {}

    def browser(self, pid: int, endpoint: Endpoint | Path) -> Browser:
        if pid not in self.browsers or not (self.browsers[pid].endpoint == endpoint or self.browsers[pid].connected):
            self.browsers[pid] = Browser(pid, endpoint)
        return self.browsers[pid]

    async def attach(self, pids: Iterable[int]) -> None:
        """The browsers that deskhand has started outlast a host. The next one finds them again."""
        for pid in set(pids) - self.browsers.keys():
            if pid and (endpoint := profiles.endpoint(pid)):
                with contextlib.suppress(DeskhandError, TimeoutError):
                    await asyncio.wait_for(self.browser(pid, endpoint).connect(), _LISTING_SECONDS)

    def known(self) -> list[Window]:
        """Without asking anybody, so new ones may be missing."""
        return [tab for pid, tabs in self._known.items() if pid in self.browsers for tab in tabs]

    async def current(self, pid: int | None = None) -> list[Window]:
        """Those that show come first."""
        for browser in [each for each in self.browsers.values() if pid in (None, each.pid)]:
            if browser.connected:
                # A call that may be for another app is not held up by a browser that hangs.
                with contextlib.suppress(*() if pid else (DeskhandError, TimeoutError)):
                    await asyncio.wait_for(self._list(browser), None if pid else _LISTING_SECONDS)
            if not browser.connected:
                self._known.pop(browser.pid, None)
            if not browser.is_running:
                self.browsers.pop(browser.pid, None)
        return [each for each in self.known() if pid in (None, each.pid)]

    async def _list(self, browser: Browser) -> None:
        try:
            listed = await browser.tabs()
        except DeskhandError as error:
            if error.code is not Code.CDP_UNAVAILABLE:
                raise
            return
        frames = await self._frames(browser.pid)
        showing = {tab.id: frame for frame in reversed(frames) if (tab := _named_after(frame, listed))}
        found = []
        for tab in sorted(listed, key=lambda tab: tab.id not in showing):
            frame, attached = showing.get(tab.id) or next(iter(frames), None), browser.attached.get(tab.id)
            size = (attached and attached.size) or (frame.bounds[2:] if frame else (1, 1))
            # Where a window's title names no tab, the person may be in any.
            is_focused = any(
                each.focused and (each is showing.get(tab.id) or each not in showing.values()) for each in frames
            )
            app = frame.app_name if frame else endpoints.program(browser.pid)
            window = Window(window_id(tab.id), tab.title or "", app, browser.pid, Rect(0, 0, *size), WindowKind.TAB)
            if not (attached and attached.closed):
                found.append(replace(window, aliases=frame.aliases if frame else (), focused=is_focused, placed=False))
        self._known[browser.pid] = found

    async def _frames(self, pid: int) -> list[Window]:
        windows = await self._platform.windows.windows()
        return [each for each in windows if each.pid == pid and each.kind is WindowKind.NORMAL]

    async def window_round(self, tab: Window, *, showing: bool = False) -> Window | None:
        """The browser's own window. With `showing`, only if this is known to be the tab that it shows."""
        frames, browser = await self._frames(tab.pid), self.browsers.get(tab.pid)
        listed = list(browser.listed.values()) if browser else []
        own = (each for each in frames if (found := _named_after(each, listed)) and window_id(found.id) == tab.id)
        return next(own, frames[0] if frames and (len(listed) == 1 or not showing) else None)

    def shown_in(self, window: Window) -> str | None:
        """The id of the tab that a browser's own window shows, as they were last listed, if that can be told."""
        listed = list(self.browsers[window.pid].listed.values()) if window.pid in self.browsers else []
        found = _named_after(window, listed) or (listed[0] if len(listed) == 1 else None)
        return window_id(found.id) if found and window.kind is WindowKind.NORMAL and not window.owner else None

    def info(self, tab: Window) -> TabInfo:
        listed = self.browsers[tab.pid].listed if tab.pid in self.browsers else {}
        if not (found := next((each for name, each in listed.items() if window_id(name) == tab.id), None)):
            raise closed()
        return found

    def address(self, tab: Window) -> str:
        """As it was when the tab was last listed."""
        with contextlib.suppress(DeskhandError):
            return self.info(tab).url or ""
        return ""

    def needs_window(self, tab: Window) -> bool:
        """Whether it shows what only the browser's own window has a tree of."""
        return bool(_BROWSERS_OWN.match(self.address(tab)))

    def is_persons(self, pid: int) -> bool:
        return pid in self.browsers and self.browsers[pid].is_persons

    def asks_person(self, pid: int) -> bool:
        return pid in self.browsers and self.browsers[pid].asks_person

    async def page(self, tab: Window) -> Page:
        name, browser = self.info(tab).id, self.browsers[tab.pid]
        return Page(browser, await browser.attach(name))

    def attached(self, name: str) -> Page | None:
        return next((Page(it, it.attached[name]) for it in self.browsers.values() if name in it.attached), None)

    def _attached(self, tab: Window) -> Page | None:
        names = self.browsers[tab.pid].attached if tab.pid in self.browsers else ()
        return next((self.attached(name) for name in names if window_id(name) == tab.id), None)

    async def find(self, tab: Window, selector: str, blocks: Callable[[str], bool]) -> Matches:
        """By a page's own kind of selector, in the frames whose address is not blocked."""
        page, (css, nth) = await self.page(tab), split_nth(selector)
        with page.explaining_failures():
            found = await page.call_each(allowed(await page.frames(), blocks), "find", css, nth)
        if fault := next((each["fault"] for each in found.values() if "fault" in each), None):
            return Matches([], fault=fault)
        for frame, each in found.items():
            frame.token = each["token"]
        nodes = [Builder(page.tab, {}).node(frame, facts) for frame, each in found.items() for facts in each["nodes"]]
        return Matches(nodes[nth - 1 : nth] if nth else nodes, sum(each["hidden"] for each in found.values()))

    @contextlib.asynccontextmanager
    async def acting(self, tab: Window, blocks: Callable[[str], bool] | None) -> AsyncIterator[None]:
        """Surrounds an action. Meanwhile the browser requests no blocked page."""
        page = await self.page(tab)
        async with page.browser.block_urls(blocks) as stopped:
            self._stopped[tab.pid] = stopped, set(page.browser.listed)
            self._ids[tab.id] = page.tab.id
            try:
                page.browser.keep_awake(page.tab)
                _forget_activity(page)
                yield
            finally:
                del self._stopped[tab.pid], self._ids[tab.id]
                page.post_to_all("Network.disable")
                # The person's own clicks must go on opening the browser's dialog.
                page.post_to_all("Page.setInterceptFileChooserDialog", enabled=False)
                for frame in page.tab.frames:
                    page.post(frame, "end")
                page.tab.activity.open_requests.clear()

    async def begin(self, tab: Window, *, read: bool = True) -> None:
        """Input is about to be sent. A page that is only to be left need not be `read`."""
        page = await self.page(tab)
        page.post_to_all("Network.enable", maxTotalBufferSize=0, maxPostDataSize=0)
        page.post_to_all("Page.setInterceptFileChooserDialog", enabled=True)
        with contextlib.suppress(Halted):
            # Requests are answered in order, so the above has then taken effect.
            frames = await page.frames()
            await page.call_each(frames if read else [], "begin")
        _forget_activity(page)

    async def seen(self, tab: Window, changed: Sequence[Node] = ()) -> list[Json]:
        """What each frame says of the time since `begin`."""
        with contextlib.suppress(Halted):
            if (page := self._attached(tab)) and not page.tab.activity.is_loading_page:
                watching = [frame for frame in page.tab.frames if frame.helper]
                ids = [Address.of(node)[1:] for node in changed if node.id.startswith(PREFIX)]
                return list(filter(None, (await page.call_each(watching, "seen", ids)).values()))
        return []

    async def draws_late(self, tab: Window) -> bool:
        """Firefox doubles the time between the frames of a tab behind, for as long as its page goes on drawing."""
        with contextlib.suppress(Halted, Refused):
            if (page := self._attached(tab)) and page.browser.speaks_bidi and page.tab.frames:
                is_first = True
                async for _ in retry("the page to draw", 0, at_least=_FRAMES_SECONDS):
                    if not await page.call(page.tab.frames[0], "awaitsFrames", is_first):
                        return False
                    is_first = False
                return True
        return False

    async def awaits_new_tab(self, tab: Window) -> bool:
        """Whether the page has opened one that has no page yet. Until then, the screening of requests must go on."""
        if not self.activity(tab).opened_tab or tab.pid not in self._stopped:
            return False
        stopped, earlier = self._stopped[tab.pid]
        new = [each for each in await self.browsers[tab.pid].tabs() if each.id not in earlier]
        return not (stopped.keys() - earlier or any(each.url and each.title for each in new))

    def activity(self, tab: Window) -> TabActivity:
        """A halted page is doing nothing."""
        page = self._attached(tab)
        return page.tab.activity if page and not page.tab.halted.is_set() else TabActivity()

    async def happened(self, tab: Window, changed: Sequence[Node] = ()) -> Happened:
        if not (page := self._attached(tab)):
            return Happened(self._ids.get(tab.id, ""), "the tab closed")
        seen, activity = await self.seen(tab, changed), page.tab.activity
        responses = {
            "the tab went to another address": activity.navigated,
            "a download began": activity.download,
            "the page asked for a file": activity.opened_chooser,
            "a dialog opened": activity.opened_dialog,
            "the dialog closed": activity.closed_dialog,
            "the page changed as it handled the input": any(each["direct"] for each in seen),
        }
        stopped, earlier = self._stopped.get(tab.pid, ({}, set()))
        is_frame = {each.id for each in page.tab.frames[1:]} | earlier - {page.tab.id}
        led_to = [
            url
            for name, url in stopped.items()
            if name == page.tab.id or (activity.opened_tab and name not in is_frame)
        ]
        return Happened(
            page.tab.id,
            next((response for response, holds in responses.items() if holds), ""),
            restyled=any(each["styled"] for each in seen),
            prompt=any(each["prompt"] for each in seen),
            maybe_hidden=not seen or activity.requested or activity.opened_tab or any(it["doubtful"] for it in seen),
            blocked=next(iter(led_to), None),
            blocked_frames=len(stopped) - len(led_to),
            status=activity.status,
            wants_file=activity.opened_chooser,
        )

    async def download(self, tab: Window) -> tuple[str, Path | None] | None:
        """The name of one that the input began, and its file if it ends soon."""
        page = self._attached(tab)
        async for _ in retry("the download", _DOWNLOAD_SECONDS):
            if not page or not (known := page.tab.activity.download):
                return None
            if known.get("state", "inProgress") != "inProgress":
                break
        assert known
        is_done = known.get("state") == "completed" and known.get("filePath")
        return known["suggestedFilename"], Path(known["filePath"]) if is_done else None

    def wants_file(self, tab: Window) -> bool:
        """Whether the page has asked for a file, for which no dialog was shown."""
        return bool((page := self._attached(tab)) and page.tab.chooser)

    async def give_file(self, tab: Window, file: Path) -> None:
        page = await self.page(tab)
        if not (chooser := page.tab.chooser):
            raise failed("the page no longer asks for a file", "Click its button for that again.")
        with page.explaining_failures():
            await page.send("DOM.setFileInputFiles", chooser[0], files=[str(file)], backendNodeId=chooser[1])
        page.tab.chooser = None

    async def picture(self, tab: Window) -> Image.Image:
        page = await self.page(tab)
        with page.explaining_failures():
            page.browser.keep_awake(page.tab)
            width, height = await page.call((await page.frames())[0], "size")
            page.tab.size = width, height
            return await _captured(page, page.tab.size)

    async def whole_picture(self, tab: Window) -> tuple[Image.Image, Rect]:
        page = await self.page(tab)
        with page.explaining_failures():
            page.browser.keep_awake(page.tab)
            metrics = await page.send("Page.getLayoutMetrics")
            content, shown = metrics["cssContentSize"], metrics["cssLayoutViewport"]
            area = Rect(-shown["pageX"], -shown["pageY"], math.ceil(content["width"]), math.ceil(content["height"]))
            if area.width * area.height > _MAX_PIXELS:
                raise too_much(f"the page is {area.width}x{area.height}", "Scroll, and take pictures of what shows.")
            return await _captured(page, area[2:], captureBeyondViewport=True, clip=content | {"scale": 1}), area

    @contextlib.asynccontextmanager
    async def visit(self, window: Window, seconds: float) -> AsyncIterator[TabHands]:
        hands = TabHands(await self.page(window))
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(hands.release_keys)
            hands.before_press = lambda: self._tell_focus(window, stack, seconds)
            yield hands

    async def _tell_focus(self, tab: Window, stack: contextlib.AsyncExitStack, seconds: float) -> None:
        """A press in the tab that shows makes Chromium take the focus, unless its window believes that it has it."""
        route, browser = self._platform.input.background, self.browsers.get(tab.pid)
        if not route or not browser or browser.speaks_bidi or not profiles.has_pipes(self._platform.name):
            return
        frames = {each: self.shown_in(each) for each in await self._frames(tab.pid)}
        # Where a title names no tab, it may be any.
        frame = next((each for shown in (tab.id, None) for each in frames if frames[each] == shown), None)
        if frame and not frame.focused:
            with contextlib.suppress(Undelivered):
                await stack.enter_async_context(route.visit(frame, seconds))

    async def release(self) -> None:
        for browser in list(self.browsers.values()):
            for tab in [each for each in browser.attached.values() if each.pointer.buttons]:
                with contextlib.suppress(DeskhandError, Refused):
                    for button in tab.pointer.buttons:
                        await TabHands(Page(browser, tab)).button(Button(button), False)

    def check_keys(self, chords: Sequence[Chord]) -> None:
        for chord in chords:
            if chord.key:
                key_event(chord.key, 0)


def allowed(frames: list[Frame], blocks: Callable[[str], bool]) -> list[Frame]:
    """Those that are not blocked, nor inside one that is."""
    found: list[Frame] = []
    for frame in frames:
        if not blocks(frame.url) and (frame.parent is None or frame.parent in found):
            found.append(frame)
    return found


async def _captured(page: Page, size: tuple[int, int], **options: object) -> Image.Image:
    """With one pixel for each of the page's own, whatever the screen's scale and the zoom."""
    data = (await page.send("Page.captureScreenshot", None, halted=False, optimizeForSpeed=True, **options))["data"]
    image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
    return image if image.size == size else image.resize(size, Image.Resampling.LANCZOS)


def _forget_activity(page: Page) -> None:
    """A page that asks before it is left is still on its way out."""
    page.tab.activity = TabActivity(is_loading_page=page.tab.activity.is_loading_page and bool(page.tab.dialog))


def _named_after(frame: Window, tabs: list[TabInfo]) -> TabInfo | None:
    """A window is named after the tab that it shows, if only one has that title."""
    named = [tab for tab in tabs if tab.title and frame.title.startswith(tab.title)]
    longest = [tab for tab in named if len(tab.title or "") == max(len(each.title or "") for each in named)]
    return longest[0] if len(longest) == 1 else None
