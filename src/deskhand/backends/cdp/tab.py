"""A tab's state, kept up to date from the browser's events."""

import asyncio
from dataclasses import dataclass, field

from deskhand.backends.cdp.connection import Json
from deskhand.model.page import Dialog, Item


@dataclass(slots=True)
class TabActivity:
    """What has happened in a tab since an action began."""

    navigated: bool = False
    # The navigation brought a new document.
    replaced: bool = False
    opened_tab: bool = False
    opened_chooser: bool = False
    requested: bool = False
    download: str | None = None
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
        # The page before the action that opened the dialog, since it cannot be read while that is open.
        self.before_dialog: list[Item] = []
        self.closed = self.crashed = False
        # Set while the page cannot answer.
        self.halted = asyncio.Event()

    def close(self) -> None:
        self.closed, self.dialog = True, None
        self.halted.set()

    def on_event(self, event: str, params: Json) -> None:
        match event:
            case "Page.javascriptDialogOpening":
                self.dialog = Dialog(params["type"], params["message"], params["url"], params.get("defaultPrompt", ""))
            case "Page.javascriptDialogClosed":
                if self.dialog and self.dialog.kind == "beforeunload" and not params["result"]:
                    self._stopped_loading(self.id)
                self.dialog, self.before_dialog = None, []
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
            case "Page.navigatedWithinDocument" if params["frameId"] == self.id:
                activity.navigated = True
            case "Page.windowOpen":
                activity.opened_tab = True
            case "Page.fileChooserOpened":
                activity.opened_chooser = True
            case "Page.downloadWillBegin":
                activity.download = params["suggestedFilename"]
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
