"""A tab's state, kept up to date from the browser's events."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field

from deskhand.backends.cdp.connection import Json
from deskhand.model import Node, Point, Rect
from deskhand.model.page import Dialog


@dataclass(eq=False, slots=True)
class Frame:
    """One document. A frame that loads another becomes a new one."""

    id: str
    url: str
    session: str
    parent: "Frame | None"
    loader: str
    # Our isolated world in it, the object there that has the functions of `page.js`, and that one's name for it.
    context: int | None = None
    helper: str | None = None
    token: str = ""
    # The id of its element in its parent, and as last read: its corner in the tab, its scale, and the part that shows.
    owner: str | None = None
    corner: tuple[float, float] = (0, 0)
    scale: float = 1
    clip: Rect | None = None

    def inner(self, point: Point) -> tuple[float, float]:
        return (point.x - self.corner[0]) / self.scale, (point.y - self.corner[1]) / self.scale


@dataclass(slots=True)
class Pointer:
    at: Point = field(default_factory=lambda: Point(0, 0))
    # The outermost frame of the process that gets its events.
    frame: Frame | None = None
    buttons: list[str] = field(default_factory=list)
    # What a drag carries, once the page has begun one.
    carried: Json | None = None
    has_entered: bool = False


@dataclass(slots=True)
class TabActivity:
    """What has happened in a tab since an action began."""

    navigated: bool = False
    # The navigation brought a new document.
    replaced: bool = False
    opened_tab: bool = False
    opened_chooser: bool = False
    opened_dialog: bool = False
    closed_dialog: bool = False
    requested: bool = False
    # The latest word on the download that it began.
    download: Json | None = None
    # The HTTP status of its new page.
    status: int | None = None
    open_requests: set[str] = field(default_factory=set)
    loading: set[str] = field(default_factory=set)
    # A new page is loading and not yet parsed. The tab answers nothing meanwhile.
    is_loading_page: bool = False


class Tab:
    def __init__(self, name: str, session: str) -> None:
        # This is also the id of its main frame.
        self.id = name
        self.session = session
        # A frame from another site runs in another process, and has a session of its own. Maps each to its parent.
        self.parents: dict[str, str] = {}
        self.prepared: set[str] = set()
        self.activity = TabActivity()
        self.dialog: Dialog | None = None
        self.dialogs_seen = 0
        # What its prompt is to be answered with.
        self.answer = ""
        self.frames: list[Frame] = []
        # As last read. It stands for the page while a dialog keeps that from being read.
        self.document: Node | None = None
        self.size: tuple[int, int] | None = None
        self.pointer = Pointer()
        # The session and the input that a file is wanted for.
        self.chooser: tuple[str, int] | None = None
        # Errors from its console, while they are being asked for.
        self.errors: list[tuple[str, Json]] = []
        self.closed = self.crashed = False
        # Set while the page cannot answer.
        self.halted = asyncio.Event()
        self._losses: dict[str, asyncio.Event] = {}

    def next_loss(self, session: str) -> asyncio.Event:
        """It is set once the session's page has been left. What that was asked by then may never be answered."""
        return self._losses.setdefault(session, asyncio.Event())

    def lose(self, sessions: Collection[str]) -> None:
        self.frames = [frame for frame in self.frames if frame.session not in sessions]
        for session in self._losses.keys() & sessions:
            self._losses.pop(session).set()

    def close(self) -> None:
        self.closed, self.dialog = True, None
        self.halted.set()

    def on_download(self, params: Json) -> None:
        known = self.activity.download
        is_new = params.get("frameId") in (self.id, *(frame.id for frame in self.frames))
        if is_new or (known and known["guid"] == params["guid"]):
            self.activity.download = params if is_new or not known else known | params

    def on_event(self, event: str, params: Json, session: str) -> None:
        match event:
            case "Page.javascriptDialogOpening":
                self.dialog = Dialog(params["type"], params["message"], params["url"], params.get("defaultPrompt", ""))
                self.answer, self.dialogs_seen = self.dialog.offered, self.dialogs_seen + 1
                self.activity.opened_dialog = True
            case "Page.javascriptDialogClosed":
                if self.dialog and self.dialog.kind == "beforeunload" and not params["result"]:
                    self._stopped_loading(self.id)
                self.dialog, self.activity.closed_dialog = None, True
            case "Page.fileChooserOpened":
                self.activity.opened_chooser = True
                self.chooser = (session, params["backendNodeId"]) if "backendNodeId" in params else None
            case "Input.dragIntercepted":
                self.pointer.carried, self.pointer.has_entered = params["data"], False
            case "Log.entryAdded" | "Runtime.consoleAPICalled" | "Runtime.exceptionThrown":
                self.errors.append((event, params))
            case "Inspector.targetCrashed" | "Inspector.targetReloadedAfterCrash":
                self.crashed = event == "Inspector.targetCrashed"
            case _:
                self._record(event, params, self.activity)
        (self.halted.set if self.dialog or self.closed or self.crashed else self.halted.clear)()

    def _record(self, event: str, params: Json, activity: TabActivity) -> None:
        match event:
            case "Page.frameStartedLoading":
                activity.loading.add(params["frameId"])
                activity.is_loading_page |= params["frameId"] == self.id
            case "Page.frameStoppedLoading" | "Page.frameDetached":
                self._stopped_loading(params["frameId"])
            case "Page.domContentEventFired" if activity.navigated:
                activity.is_loading_page = False
            case "Page.frameNavigated" if params["frame"]["id"] == self.id:
                activity.navigated = activity.replaced = True
                self.chooser = None
                self.lose([self.session, *self.parents])
            case "Page.navigatedWithinDocument" if params["frameId"] == self.id:
                activity.navigated = True
            case "Page.windowOpen":
                activity.opened_tab = True
            case "Network.requestWillBeSent" | "Network.webSocketFrameSent":
                activity.requested = True
                if params.get("type") in ("Document", "XHR", "Fetch"):
                    activity.open_requests.add(params["requestId"])
            # Not loadingFinished, which never comes for a body that the page does not read.
            case "Network.responseReceived" | "Network.loadingFailed":
                activity.open_requests.discard(params["requestId"])
                if "response" in params and params["type"] == "Document" and params.get("frameId") == self.id:
                    activity.status = params["response"]["status"]

    def _stopped_loading(self, frame: str) -> None:
        self.activity.loading.discard(frame)
        self.activity.is_loading_page &= frame != self.id
