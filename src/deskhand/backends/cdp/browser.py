"""A browser that deskhand is attached to: its tabs, and the pages that it may not load."""

import asyncio
import contextlib
import html
from collections.abc import AsyncIterator, Callable

from deskhand.backends.cdp.connection import Connection, Json, Refused
from deskhand.backends.cdp.endpoints import Endpoint, http_get, not_devtools
from deskhand.backends.cdp.tab import Tab
from deskhand.model import Code, DeskhandError
from deskhand.model.page import TabInfo

FOCUS_EMULATION_SECONDS = 300.0


class Browser:
    """The connection is never closed for being idle: only one that saw a dialog open can answer it."""

    def __init__(self, pid: int, endpoint: Endpoint) -> None:
        self.pid = pid
        self.endpoint = endpoint
        self._connection: Connection | None = None
        self._opening = asyncio.Lock()
        self._tabs: dict[str, Tab] = {}
        self._blocks: Callable[[str], bool] = lambda url: False
        self._stopped: dict[str, str] = {}
        self._focus_timer: asyncio.TimerHandle | None = None

    @property
    def connected(self) -> bool:
        return bool(self._connection and self._connection.alive)

    @property
    def connection(self) -> Connection:
        assert self._connection
        return self._connection

    async def tabs(self, seconds: float) -> list[TabInfo]:
        """Most recently in front first. Only the HTTP listing has that order."""
        listed = await asyncio.to_thread(http_get, self.endpoint, "/json/list", seconds)
        try:
            return [
                TabInfo(each["id"], html.unescape(each["title"]), each["url"])
                for each in listed
                if each["type"] in ("page", "webview") and not each["url"].startswith("devtools:")
            ]
        except (KeyError, TypeError):
            raise not_devtools(self.endpoint) from None

    async def attach(self, name: str, seconds: float) -> Tab:
        async with self._opening:
            if not self.connected:
                self._tabs = {}
                self._connection = await Connection.open(self.endpoint, seconds, self._on_event)
            if name not in self._tabs:
                try:
                    reply = await self.send("Target.attachToTarget", {"targetId": name, "flatten": True}, seconds)
                except Refused:
                    raise closed() from None
                self._tabs[name] = Tab(name, reply["sessionId"])
                self.connection.post("Inspector.enable", None, reply["sessionId"])
            return self._tabs[name]

    async def send(self, method: str, params: Json, seconds: float) -> Json:
        try:
            return await asyncio.wait_for(self.connection.send(method, params), seconds)
        except TimeoutError:
            raise DeskhandError(Code.APP_NOT_RESPONDING, "the browser does not answer", "Wait.") from None

    @contextlib.asynccontextmanager
    async def block_urls(self, blocks: Callable[[str], bool] | None, seconds: float) -> AsyncIterator[dict[str, str]]:
        """Keep every tab and frame from requesting a blocked page. Yields the URLs that were stopped, by frame.

        Each page request waits for our answer, so if this were always on, a hung host would stall the browser.
        """
        self._stopped = {}
        if not blocks:
            yield self._stopped
            return
        self._blocks = blocks
        try:
            await self.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]}, seconds)
            yield self._stopped
        finally:
            self.connection.post("Fetch.disable")

    def extend_focus_emulation(self) -> None:
        """A tab that was acted on runs as if it had the focus, which costs power. That ends some time after this."""
        if self._focus_timer:
            self._focus_timer.cancel()
        self._focus_timer = asyncio.get_running_loop().call_later(FOCUS_EMULATION_SECONDS, self._end_focus_emulation)

    def _end_focus_emulation(self) -> None:
        for tab in self._tabs.values():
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
        elif session and (tab := self._owner(session)):
            if event == "Target.attachedToTarget":
                tab.parents[params["sessionId"]] = session
            elif session == tab.session or not event.startswith("Inspector."):  # a frame's crash is not the tab's
                tab.on_event(event, params)

    def _owner(self, session: str) -> Tab | None:
        return next((tab for tab in self._tabs.values() if session == tab.session or session in tab.parents), None)

    def _detached(self, session: str) -> None:
        if tab := self._owner(session):
            tab.parents.pop(session, None)
            tab.prepared.discard(session)
            if session == tab.session:
                self._tabs.pop(tab.id).close()


def closed() -> DeskhandError:
    message = "the tab has been closed"
    return DeskhandError(Code.WINDOW_NOT_FOUND, message, "See the others: browser tabs. Name one with --target-id.")
