"""The events of WebDriver BiDi, as those of the DevTools protocol."""

from collections import deque
from collections.abc import Callable
from typing import Any

from deskhand.backends.cdp.connection import Json

EVENTS = ("browsingContext", "network", "log.entryAdded", "script.message")
_KEPT_ERRORS = 1000


class Events:
    def __init__(self, deliver: Callable[[Json], None], post: Callable[[str, Json], object]) -> None:
        # By context: each frame's parent, and what has gone wrong in its present page.
        self.parents: dict[str, str] = {}
        self.errors: dict[str, deque[tuple[str, str, str]]] = {}
        # The tabs that show a prompt.
        self.prompting: set[str] = set()
        self._deliver, self._post = deliver, post
        self._urls: dict[str, str] = {}

    def emit(self, context: str | None, event: str, **params: Any) -> None:
        self._deliver({"method": event, "params": params, "sessionId": context})

    def attach(self, frame: str, parent: str) -> None:
        self.parents[frame] = parent
        self.emit(parent, "Target.attachedToTarget", sessionId=frame)

    def _tab_of(self, context: str) -> str:
        return self._tab_of(self.parents[context]) if context in self.parents else context

    def _note_error(self, context: str, source: str, text: str, url: str) -> None:
        self.errors.setdefault(context, deque(maxlen=_KEPT_ERRORS)).append((source, text, url))

    def on_event(self, event: str, params: Json, session: str | None) -> None:
        module, _, name = event.partition(".")
        context = params.get("context") or params.get("source", {}).get("context") or ""
        if module == "network":
            self._on_request(name, context, params)
        elif module == "log" and params["level"] == "error":
            self._note_error(context, "console", params["text"] or "", "")
        elif module == "script":
            self.emit(context, "Page.fileChooserOpened", backendNodeId=params["data"]["sharedId"])
        elif module == "browsingContext":
            self._on_context(name, context, params)

    def _on_request(self, name: str, context: str, params: Json) -> None:
        request, url, is_page = params["request"]["request"], params["request"]["url"], bool(params["navigation"])
        is_fetch = params["request"].get("initiatorType") in ("fetch", "xmlhttprequest")
        facts = {"requestId": request, "frameId": context, "type": "Document" if is_page else "Fetch" * is_fetch}
        if name == "beforeRequestSent":
            self.emit(context, "Network.requestWillBeSent", **facts)
            if params["isBlocked"] and (is_page or params["request"].get("destination") in ("document", "iframe")):
                self.emit(None, "Fetch.requestPaused", request={"url": url}, **facts)
            elif params["isBlocked"]:
                self._post("network.continueRequest", {"request": request})
        elif name == "responseStarted":
            status = params["response"]["status"]
            self.emit(context, "Network.responseReceived", response={"status": status}, **facts)
            if is_page and status in (204, 205):  # the page stays, and no other event says so
                self.emit(context, "Page.frameStoppedLoading", frameId=context)
            if status >= 400:
                self._note_error(context, "network", f"Failed to load: the server answered with status {status}", url)
        elif name == "fetchError":
            self.emit(context, "Network.loadingFailed", **facts)
            self._note_error(context, "network", f"Failed to load: {params['errorText']}", url)

    def _on_context(self, name: str, context: str, params: Json) -> None:
        match name:
            case "contextCreated" if params["parent"]:
                self.attach(context, params["parent"])
            case "contextCreated" if params.get("originalOpener"):
                self.emit(params["originalOpener"], "Page.windowOpen")
            case "contextDestroyed":
                self.emit(context, "Page.frameDetached", frameId=context)
                self.emit(None, "Target.detachedFromTarget", sessionId=context)
                for kept in (self.parents, self.errors, self._urls):
                    kept.pop(context, None)
            case "navigationStarted":
                self.emit(context, "Page.frameStartedLoading", frameId=context)
            case "navigationCommitted":
                self._urls[context] = params["url"]
                self.errors.pop(context, None)
                self.emit(context, "Page.frameNavigated", frame={"id": context})
            case "domContentLoaded" if context not in self.parents:
                self.emit(context, "Page.domContentEventFired")
            case "fragmentNavigated" | "historyUpdated":
                self.emit(context, "Page.navigatedWithinDocument", frameId=context)
            case "userPromptOpened":
                self.prompting.add(self._tab_of(context))
                facts = {"url": self._urls.get(context, ""), "defaultPrompt": params.get("defaultValue", "")}
                self.emit(
                    context, "Page.javascriptDialogOpening", type=params["type"], message=params["message"], **facts
                )
            case "userPromptClosed":
                self.prompting.discard(self._tab_of(context))
                self.emit(context, "Page.javascriptDialogClosed", result=params["accepted"])
            case "downloadWillBegin":
                facts = {"frameId": context, "suggestedFilename": params["suggestedFilename"]}
                self.emit(None, "Browser.downloadWillBegin", guid=params["url"], **facts)
            case "downloadEnd":
                state = "completed" if params["status"] == "complete" else "canceled"
                self.emit(
                    None, "Browser.downloadProgress", guid=params["url"], state=state, filePath=params.get("filepath")
                )
        if name in ("load", "navigationFailed", "navigationAborted", "downloadWillBegin", "fragmentNavigated"):
            self.emit(context, "Page.frameStoppedLoading", frameId=context)
