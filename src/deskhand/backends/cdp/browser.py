"""A browser that deskhand is attached to: its tabs, and the pages that it may not load."""

import asyncio
import contextlib
import html
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import psutil

from deskhand.backends.cdp.bidi import Translator
from deskhand.backends.cdp.connection import Connection, Json, Refused
from deskhand.backends.cdp.endpoints import Endpoint
from deskhand.backends.cdp.profiles import BIDI
from deskhand.backends.cdp.tab import Tab
from deskhand.backends.cdp.wires import open_wire
from deskhand.model import Code, DeskhandError
from deskhand.model.page import TabInfo
from deskhand.waiting import time_left

AWAKE_SECONDS = 300.0
_FILM = {"format": "jpeg", "quality": 1, "maxWidth": 8, "maxHeight": 8, "everyNthFrame": 10_000}
_MIN_TIMEOUT = 2.5


def timeout() -> float:
    """For one request. Outside a call it has no deadline to go by."""
    return time_left(3600, at_least=_MIN_TIMEOUT)


class Browser:
    """The connection is never closed for being idle: only one that saw a dialog open can answer it."""

    def __init__(self, pid: int, endpoint: Endpoint | Path) -> None:
        self.pid = pid
        self.endpoint = endpoint
        self._process: psutil.Process | None = None
        with contextlib.suppress(psutil.Error):
            self._process = psutil.Process(pid)
        # As they were last listed, by id.
        self.listed: dict[str, TabInfo] = {}
        self.attached: dict[str, Tab] = {}
        self._connection: Connection | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._attaching = asyncio.Lock()
        self._blocks: Callable[[str], bool] = lambda url: False
        self._stopped: dict[str, str] = {}
        self._awake: dict[str, asyncio.TimerHandle] = {}

    @property
    def connected(self) -> bool:
        return bool(self._connection and self._connection.alive)

    @property
    def connection(self) -> Connection:
        assert self._connection
        return self._connection

    @property
    def is_running(self) -> bool:
        return self.connected or (self._process is not None and self._process.is_running())

    @property
    def is_persons(self) -> bool:
        return isinstance(self.endpoint, Endpoint) and bool(self.endpoint.asks_at)

    @property
    def speaks_bidi(self) -> bool:
        return isinstance(self.endpoint, Path) and self.endpoint.suffix == BIDI

    @property
    def asks_person(self) -> bool:
        return self.is_persons and bool(self._connecting and not self._connecting.done())

    async def connect(self) -> None:
        """The attempt outlasts the call, so that a browser which asks the person does so once."""
        if self.connected:
            return
        attempt = self._connecting = self._connecting or asyncio.create_task(self._connect())
        await asyncio.wait([attempt], timeout=timeout())
        if self.asks_person:
            message = "the browser is asking the person whether deskhand may connect"
            raise DeskhandError(Code.CONFIRM_REQUIRED, message, "Tell them, and try again once they have answered.")
        if not attempt.done():
            raise _silent()
        self._connecting = None
        attempt.result()

    async def _connect(self) -> None:
        wire = await open_wire(self.endpoint, timeout())
        if self.speaks_bidi:
            wire = Translator(wire)
        self.attached, self._awake, self._connection = {}, {}, Connection(wire, self._on_event)
        self.connection.post("Browser.setDownloadBehavior", {"behavior": "default", "eventsEnabled": True})

    async def tabs(self) -> list[TabInfo]:
        """The newest first."""
        await self.connect()
        now = {
            each["targetId"]: TabInfo(each["targetId"], html.unescape(each["title"]), each["url"])
            for each in (await self.send("Target.getTargets"))["targetInfos"]
            if each["type"] in ("page", "webview") and not each["url"].startswith("devtools:") and "subtype" not in each
        }
        self.listed = {name: now[name] for name in [*(now.keys() - self.listed.keys()), *self.listed] if name in now}
        return list(self.listed.values())

    async def attach(self, name: str) -> Tab:
        await self.connect()
        async with self._attaching:
            if name not in self.attached:
                try:
                    reply = await self.send("Target.attachToTarget", targetId=name, flatten=True)
                except Refused:
                    raise closed() from None
                self.attached[name] = Tab(name, reply["sessionId"])
                self.connection.post("Inspector.enable", None, reply["sessionId"])
            return self.attached[name]

    async def send(self, method: str, **params: object) -> Json:
        try:
            return await asyncio.wait_for(self.connection.send(method, params), timeout())
        except TimeoutError:
            raise _silent() from None

    @contextlib.asynccontextmanager
    async def block_urls(self, blocks: Callable[[str], bool] | None) -> AsyncIterator[dict[str, str]]:
        """Keep every tab and frame from requesting a blocked page. Yields the URLs that were stopped, by frame.

        Each page request waits for our answer, so if this were always on, a hung host would stall the browser.
        """
        self._stopped = {}
        if not blocks:
            yield self._stopped
            return
        self._blocks = blocks
        try:
            await self.send("Fetch.enable", patterns=[{"resourceType": "Document"}])
            yield self._stopped
        finally:
            self.connection.post("Fetch.disable")

    def keep_awake(self, tab: Tab) -> None:
        """Have a tab run as if it showed and had the focus. That costs power, and so ends after a while.

        Even with the focus, a tab behind draws one frame a second, for which each pointer move and picture would wait.
        One that is being filmed draws them all. We never acknowledge a frame of the film, so next to none is sent.
        """
        if timer := self._awake.pop(tab.id, None):
            timer.cancel()
        else:
            self.connection.post("Emulation.setFocusEmulationEnabled", {"enabled": True}, tab.session)
            self.connection.post("Page.startScreencast", _FILM, tab.session)
        self._awake[tab.id] = asyncio.get_running_loop().call_later(AWAKE_SECONDS, self.let_sleep, tab)

    def let_sleep(self, tab: Tab) -> None:
        if timer := self._awake.pop(tab.id, None):
            timer.cancel()
            self.connection.post("Page.stopScreencast", None, tab.session)
            self.connection.post("Emulation.setFocusEmulationEnabled", {"enabled": False}, tab.session)

    def _screen(self, params: Json) -> None:
        request, url = {"requestId": params["requestId"]}, params["request"]["url"]
        if self._blocks(url):
            self._stopped[params["frameId"]] = url
            # "Aborted" is the only reason for which the tab keeps its page and shows no error.
            self.connection.post("Fetch.failRequest", request | {"errorReason": "Aborted"})
        else:
            self.connection.post("Fetch.continueRequest", request)

    def _on_event(self, event: str, params: Json, session: str | None) -> None:
        if event == "Fetch.requestPaused":
            self._screen(params)
        elif event == "Target.detachedFromTarget":
            self._detached(params["sessionId"])
        elif event.startswith("Browser.download"):
            for each in self.attached.values():
                each.on_download(params)
        elif session and (tab := self._owner(session)):
            if event == "Target.attachedToTarget":
                tab.parents[params["sessionId"]] = session
            elif session == tab.session or not event.startswith("Inspector."):  # a frame's crash is not the tab's
                tab.on_event(event, params, session)

    def _owner(self, session: str) -> Tab | None:
        return next((tab for tab in self.attached.values() if session == tab.session or session in tab.parents), None)

    def _detached(self, session: str) -> None:
        if tab := self._owner(session):
            tab.parents.pop(session, None)
            tab.prepared.discard(session)
            tab.lose([session])
            if session == tab.session:
                self.attached.pop(tab.id).close()


def _silent() -> DeskhandError:
    return DeskhandError(Code.APP_NOT_RESPONDING, "the browser does not answer", "Wait, and try again.")


def closed() -> DeskhandError:
    message = "the tab has been closed"
    return DeskhandError(Code.WINDOW_NOT_FOUND, message, "See the others: browser tabs. Name one with --target-id.")
