"""Firefox's WebDriver BiDi, made to look like the part of the DevTools protocol that the rest of this folder uses.

Each frame is given a session of its own, since Firefox takes input for a frame only in that frame.
"""

import asyncio
import base64
import contextlib
import json
import mimetypes
import time
from collections.abc import Awaitable, Callable
from importlib import resources
from pathlib import Path
from typing import Any

from deskhand.backends.cdp.bidi_events import EVENTS, Events
from deskhand.backends.cdp.connection import Connection, Json, Refused
from deskhand.backends.cdp.wires import Wire
from deskhand.model import DeskhandError

_SANDBOX = "deskhand"
_TITLE_SECONDS = 1
_MAX_FILE_MB = 50
_BUTTONS = ("left", "middle", "right", "back", "forward")
# WebDriver's code points for the keys that have names.
_KEYS = {
    "Backspace": 3,
    "Tab": 4,
    "Enter": 6,
    "Shift": 8,
    "Control": 9,
    "Alt": 10,
    "Escape": 12,
    "Meta": 0x3D,
    "PageUp": 14,
    "PageDown": 15,
    "End": 16,
    "Home": 17,
    "Insert": 22,
    "Delete": 23,
    **{f"Arrow{side}": number for number, side in enumerate(("Left", "Up", "Right", "Down"), 18)},
    **{f"F{number}": 0x30 + number for number in range(1, 13)},
}
_FOCUSED_FRAME = """() => {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element?.contentWindow ?? null;
}"""
# A tab that does not show gets the wheel's event, and is not scrolled by it.
_SCROLL_IF_HIDDEN = """(given) => {
  const { x, y, deltaX: left, deltaY: top } = JSON.parse(given);
  if (!document.hidden) return;
  for (let each = document.elementFromPoint(x, y); each?.parentElement; each = each.parentElement) {
    const before = [each.scrollLeft, each.scrollTop].join();
    if (/auto|scroll/.test(getComputedStyle(each).overflow)) each.scrollBy({ left, top, behavior: "instant" });
    if (before !== [each.scrollLeft, each.scrollTop].join()) return;
  }
  scrollBy({ left, top, behavior: "instant" });
}"""
_STAND_IN = f"""(name, given, more) => {{
  globalThis.standIn ??= (() => {{{resources.files(__package__).joinpath("bidi.js").read_text(encoding="utf-8")}}})();
  return standIn[name](JSON.parse(given), more);
}}"""
_SCROLLED = "() => [scrollX, scrollY, document.documentElement.scrollWidth, document.documentElement.scrollHeight]"


class Translator:
    """A wire. Each request is carried out by the method that `_METHODS` names. Others need nothing done."""

    session: str | None = None

    def __init__(self, wire: Wire) -> None:
        self._inbox: asyncio.Queue[str] = asyncio.Queue()
        self.events = Events(self._deliver, lambda method, params: self.connection.post(method, params))
        self.connection: Connection = Connection(wire, self.events.on_event, lambda: self._inbox.put_nowait(""))
        self.connection.post("session.subscribe", {"events": EVENTS})
        self._running: set[asyncio.Task[None]] = set()
        self._titles: dict[str, str] = {}
        self._intercept: str | None = None
        # Keys and clicks arrive in order.
        self._input = asyncio.Lock()
        self._keys_at: dict[str, str] = {}
        # The frame in which the pointer has moved with a button down, and the last place of a drag in there.
        self._dragging_in: str | None = None
        self._dragged_to: Json = {}

    def _deliver(self, message: Json) -> None:
        self._inbox.put_nowait(json.dumps(message))

    async def receive(self) -> str:
        return await self._inbox.get()

    def abort(self) -> None:
        self.connection.abort()

    async def send(self, text: str) -> None:
        task = asyncio.create_task(self._answer(json.loads(text)))
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def _answer(self, request: Json) -> None:
        method = _METHODS.get(request["method"])
        try:
            result = await method(self, request.get("sessionId", ""), request["params"]) if method else None
            self._deliver({"id": request["id"], "result": result or {}})
        except Refused as why:
            self._deliver({"id": request["id"], "error": {"message": str(why)}})
        except DeskhandError:
            self.abort()  # the connection has closed, which ends every request

    async def ask(self, method: str, **params: Any) -> Json:
        return await self.connection.send(method, params)

    async def _run(self, context: str, function: str, *values: str | Json) -> Any:
        arguments = [_local(each) if isinstance(each, str) else each for each in values]
        given = {"functionDeclaration": function, "arguments": arguments}
        target = {"context": context, "sandbox": _SANDBOX}
        reply = await self.ask("script.callFunction", target=target, awaitPromise=False, **given)
        if "exceptionDetails" in reply:
            raise Refused(reply["exceptionDetails"]["text"])
        return _plain(reply["result"])

    async def _stand_in(self, context: str, name: str, given: object = None, *more: Json) -> Any:
        """Call a function of `bidi.js`."""
        return await self._run(context, _STAND_IN, name, json.dumps(given), *more)

    async def _tabs(self, _: str, params: Json) -> Json:
        async def info(tab: Json) -> Json:
            with contextlib.suppress(Refused, TimeoutError):
                if (name := tab["context"]) not in self.events.prompting:
                    asked = self._run(name, "() => document.title || location.href")
                    self._titles[name] = await asyncio.wait_for(asked, _TITLE_SECONDS) or ""
            return {"targetId": name, "type": "page", "url": tab["url"], "title": self._titles.get(name, "")}

        tabs = (await self.ask("browsingContext.getTree", maxDepth=0))["contexts"]
        self._titles = {tab["context"]: self._titles.get(tab["context"], "") for tab in tabs}
        return {"targetInfos": await asyncio.gather(*map(info, tabs))}

    async def _attach(self, _: str, params: Json) -> Json:
        return {"sessionId": params["targetId"]}

    async def _open(self, _: str, params: Json) -> Json:
        return {"targetId": (await self.ask("browsingContext.create", type="tab", background=True))["context"]}

    async def _close(self, context: str, params: Json) -> Json:
        name = params.get("targetId", context)
        return await self.ask("browsingContext.close", context=name, promptUnload="targetId" not in params)

    async def _frame(self, context: str, params: Json) -> Json:
        (frame,) = (await self.ask("browsingContext.getTree", root=context, maxDepth=1))["contexts"]
        for child in frame["children"] or ():
            self.events.attach(child["context"], context)
        facts = {"id": context, "url": frame["url"], "loaderId": "", "parentId": self.events.parents.get(context)}
        return {"frameTree": {"frame": facts}}

    async def _world(self, context: str, params: Json) -> Json:
        return {"executionContextId": 0}

    async def _call(self, context: str, params: Json) -> Json:
        arguments = [
            {"sharedId": each["objectId"]} if "objectId" in each else _local(each["value"])
            for each in params.get("arguments", ())
        ]
        given: Json = {"this": {"handle": params["objectId"]}} if "objectId" in params else {"resultOwnership": "root"}
        given |= {"functionDeclaration": params["functionDeclaration"], "arguments": arguments, "awaitPromise": False}
        return _outcome(
            await self.ask("script.callFunction", target={"context": context, "sandbox": _SANDBOX}, **given)
        )

    async def _evaluate(self, context: str, params: Json) -> Json:
        """A script that awaits is put into a function, where only a single expression has a value."""
        code, target = params["expression"], {"context": context}
        for expression in (code, f"(async () => ({code}\n))()", f"(async () => {{{code}\n}})()"):
            reply = await self.ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
            said = reply.get("exceptionDetails", {}).get("text", "")
            if "await" not in code or not said.startswith("SyntaxError"):
                break
        return _outcome(reply)

    async def _owner(self, context: str, params: Json) -> Json:
        locator = {"type": "context", "value": {"context": params["frameId"]}}
        if not (nodes := (await self.ask("browsingContext.locateNodes", context=context, locator=locator))["nodes"]):
            raise Refused("the frame has gone")
        return {"backendNodeId": nodes[0]["sharedId"]}

    async def _resolve(self, context: str, params: Json) -> Json:
        return {"object": {"objectId": params["backendNodeId"]}}

    async def _act(self, context: str, kind: str, *actions: Json) -> None:
        await self.ask(
            "input.performActions", context=context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    async def _mouse(self, context: str, params: Json) -> None:
        at = {"x": round(params["x"]), "y": round(params["y"])}
        async with self._input:
            if params["type"] == "mouseWheel":
                await self._act(
                    context, "wheel", {"type": "scroll", "deltaX": params["deltaX"], "deltaY": params["deltaY"]} | at
                )
                await self._run(context, _SCROLL_IF_HIDDEN, json.dumps(params))
            elif params["type"] == "mouseMoved":
                if params["buttons"] and self._dragging_in != context:
                    self._dragging_in = context
                    await self._stand_in(context, "watchDrags")
                await self._act(context, "pointer", {"type": "pointerMove"} | at)
                if params["buttons"] and (carried := await self._stand_in(context, "carried")):
                    self._dragged_to = params
                    self.events.emit(context, "Input.dragIntercepted", data=carried)
            else:
                down, up = (
                    {"type": f"pointer{way}", "button": _BUTTONS.index(params["button"])} for way in ("Down", "Up")
                )
                actions = {"mousePressed": [down], "mouseReleased": [up], "clicks": [down, up] * params["clickCount"]}
                await self._act(context, "pointer", *actions[params["type"]])
                await self._unwatch_drags()

    async def _unwatch_drags(self) -> None:
        context, self._dragging_in = self._dragging_in, None
        if context:
            await self._stand_in(context, "unwatchDrags")

    async def _drag(self, context: str, params: Json) -> None:
        async with self._input:
            effect, source = await self._stand_in(context, "drag", params), self._dragging_in
            self._dragged_to = params if context == source else self._dragged_to
            if effect and source:
                await self._stand_in(source, "endDrag", self._dragged_to | {"effect": effect})
                await self._act(source, "pointer", {"type": "pointerUp", "button": 0})
                await self._unwatch_drags()

    async def _watch_files(self, context: str, params: Json) -> None:
        await self._stand_in(
            context, "watchFiles", params["enabled"], {"type": "channel", "value": {"channel": "file"}}
        )

    async def _give_files(self, context: str, params: Json) -> None:
        """`input.setFiles` works only with a setting that lets every page's process read any file."""
        given = await asyncio.to_thread(_read, Path(params["files"][0]))
        await self._stand_in(context, "giveFile", given, {"sharedId": params["backendNodeId"]})

    async def _focused(self, context: str) -> str:
        while context in self.events.parents.values() and (inner := await self._run(context, _FOCUSED_FRAME)):
            context = inner["context"]
        return context

    async def _key(self, context: str, params: Json) -> None:
        key = chr(0xE000 + _KEYS[params["key"]]) if params["key"] in _KEYS else params["key"]
        async with self._input:
            if params["type"] == "keyUp":
                await self._act(self._keys_at.pop(key, context), "key", {"type": "keyUp", "value": key})
            else:
                self._keys_at[key] = await self._focused(context)
                await self._act(self._keys_at[key], "key", {"type": "keyDown", "value": key})

    async def _insert(self, context: str, params: Json) -> None:
        async with self._input:
            inserting = "(text) => document.execCommand('insertText', false, text)"
            await self._run(await self._focused(context), inserting, params["text"])

    async def _navigate(self, context: str, params: Json) -> Json:
        try:
            await self.ask("browsingContext.navigate", context=context, url=params["url"], wait="interactive")
        except Refused as why:
            return {"errorText": str(why)}
        return {}

    async def _reload(self, context: str, params: Json) -> Json:
        return await self.ask("browsingContext.reload", context=context, wait="none")

    async def _history(self, context: str, params: Json) -> Json:
        """It does not say what lies before and after."""
        return {"currentIndex": 1, "entries": [{"id": steps, "url": ""} for steps in (-1, 0, 1)]}

    async def _traverse(self, context: str, params: Json) -> None:
        await self.ask("browsingContext.traverseHistory", context=context, delta=params["entryId"])

    async def _stop(self, context: str, params: Json) -> None:
        await self._run(context, "() => stop()")

    async def _show(self, context: str, params: Json) -> Json:
        return await self.ask("browsingContext.activate", context=context)

    async def _answer_prompt(self, context: str, params: Json) -> Json:
        answer = {"accept": params["accept"], "userText": params["promptText"]}
        return await self.ask("browsingContext.handleUserPrompt", context=context, **answer)

    async def _metrics(self, context: str, params: Json) -> Json:
        x, y, width, height = await self._run(context, _SCROLLED)
        shown = {"pageX": round(x), "pageY": round(y)}
        return {"cssContentSize": {"width": width, "height": height}, "cssLayoutViewport": shown}

    async def _capture(self, context: str, params: Json) -> Json:
        origin = "document" if "clip" in params else "viewport"
        return await self.ask("browsingContext.captureScreenshot", context=context, origin=origin)

    async def _print(self, context: str, params: Json) -> Json:
        return await self.ask("browsingContext.print", context=context, background=True)

    async def _tell_errors(self, context: str, params: Json) -> None:
        for source, text, url in self.events.errors.get(context, ()):
            entry = {"source": source, "level": "error", "text": text, "url": url, "timestamp": time.time_ns()}
            self.events.emit(context, "Log.entryAdded", entry=entry)

    async def _screen(self, _: str, params: Json) -> None:
        self._intercept = (await self.ask("network.addIntercept", phases=["beforeRequestSent"]))["intercept"]

    async def _stop_screening(self, _: str, params: Json) -> None:
        intercept, self._intercept = self._intercept, None
        if intercept:
            await self.ask("network.removeIntercept", intercept=intercept)

    async def _let_through(self, _: str, params: Json) -> Json:
        return await self.ask("network.continueRequest", request=params["requestId"])

    async def _refuse(self, _: str, params: Json) -> Json:
        """With no content, the tab keeps its page."""
        return await self.ask("network.provideResponse", request=params["requestId"], statusCode=204, headers=[])


_METHODS: dict[str, Callable[[Translator, str, Json], Awaitable[Json | None]]] = {
    "Target.getTargets": Translator._tabs,
    "Target.attachToTarget": Translator._attach,
    "Target.createTarget": Translator._open,
    "Target.closeTarget": Translator._close,
    "Page.close": Translator._close,
    "Page.getFrameTree": Translator._frame,
    "Page.createIsolatedWorld": Translator._world,
    "Runtime.callFunctionOn": Translator._call,
    "Runtime.evaluate": Translator._evaluate,
    "DOM.getFrameOwner": Translator._owner,
    "DOM.resolveNode": Translator._resolve,
    "Input.dispatchMouseEvent": Translator._mouse,
    "DOM.setFileInputFiles": Translator._give_files,
    "Page.setInterceptFileChooserDialog": Translator._watch_files,
    "Input.dispatchDragEvent": Translator._drag,
    "Input.dispatchKeyEvent": Translator._key,
    "Input.insertText": Translator._insert,
    "Page.navigate": Translator._navigate,
    "Page.reload": Translator._reload,
    "Page.getNavigationHistory": Translator._history,
    "Page.navigateToHistoryEntry": Translator._traverse,
    "Page.stopLoading": Translator._stop,
    "Page.bringToFront": Translator._show,
    "Page.handleJavaScriptDialog": Translator._answer_prompt,
    "Page.getLayoutMetrics": Translator._metrics,
    "Page.captureScreenshot": Translator._capture,
    "Page.printToPDF": Translator._print,
    "Log.enable": Translator._tell_errors,
    "Fetch.enable": Translator._screen,
    "Fetch.disable": Translator._stop_screening,
    "Fetch.continueRequest": Translator._let_through,
    "Fetch.failRequest": Translator._refuse,
}


def _read(file: Path) -> Json:
    try:
        if not file.is_file() or (facts := file.stat()).st_size > _MAX_FILE_MB << 20:
            raise Refused(
                f"a tab takes only a file of up to {_MAX_FILE_MB} MB. Click the button in the browser's own window"
            )
        data = base64.b64encode(file.read_bytes()).decode()
    except OSError as error:
        raise Refused(str(error)) from None
    kind = mimetypes.guess_type(file.name)[0] or ""
    return {"name": file.name, "data": data, "type": kind, "lastModified": facts.st_mtime * 1000}


def _local(value: object) -> Json:
    if isinstance(value, list):
        return {"type": "array", "value": [*map(_local, value)]}
    if isinstance(value, dict):
        return {"type": "object", "value": [[name, _local(each)] for name, each in value.items()]}
    kind = "boolean" if isinstance(value, bool) else "string" if isinstance(value, str) else "number"
    return {"type": "null"} if value is None else {"type": kind, "value": value}


def _plain(remote: Json | None) -> Any:
    if not remote or "value" not in remote:
        return None
    if remote["type"] in ("array", "set", "nodelist", "htmlcollection"):
        return [*map(_plain, remote["value"])]
    if remote["type"] in ("object", "map"):
        return {str(name): _plain(each) for name, each in remote["value"]}
    # A node comes with its attributes, and those of a password field may hold the password.
    return remote["value"].get("localName") if remote["type"] == "node" else remote["value"]


def _outcome(reply: Json) -> Json:
    if "exceptionDetails" in reply:
        return {"result": {}, "exceptionDetails": {"text": reply["exceptionDetails"]["text"]}}
    return {"result": {"type": "value", "value": _plain(reply["result"]), "objectId": reply["result"].get("handle")}}
