"""A tab's page: its frames, and the functions of `page.js` in them."""

import asyncio
import contextlib
import json
import zlib
from collections.abc import Iterator
from importlib import resources
from typing import Any

from deskhand.backends.cdp.browser import Browser, closed, timeout
from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.tab import Frame, Tab
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.errors import not_responding
from deskhand.model.passwords import PASSWORD_LABEL
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_FILES = ("page.js", "tree.js", "input.js")
_SOURCE = "".join(resources.files(__package__).joinpath(name).read_text(encoding="utf-8") for name in _FILES)
_INSTALL = f"""function () {{ return globalThis.helper ??= ((api, passwordLabel) => {{
{_SOURCE}
return api; }})({{}}, {json.dumps(PASSWORD_LABEL.pattern)}); }}"""
# One string of JSON is several times faster to return than thousands of small objects.
_CALL = """function (name, ...values) {
try { return JSON.stringify(this[name](...values) ?? null); } finally { this.forget(); } }"""
# An isolated world, which the page's scripts can neither see nor patch. It outlives the host, hence the hash.
_WORLD = f"deskhand-{zlib.crc32(_INSTALL.encode()):08x}"
_AUTO_ATTACH: Json = {
    "autoAttach": True,
    "waitForDebuggerOnStart": False,
    "flatten": True,
    "filter": [{"type": "iframe"}],
}


_LEAVING = ("Page.navigate", "Page.reload", "Page.navigateToHistoryEntry", "Page.handleJavaScriptDialog")


class Halted(Exception):
    """The page cannot answer: it shows a dialog, has crashed or is closed."""


class Page:
    def __init__(self, browser: Browser, tab: Tab) -> None:
        self.browser = browser
        self.tab = tab

    async def send(self, method: str, session: str | None = None, /, *, halted: bool = False, **params: Any) -> Json:
        """Raises `Halted` as soon as the page halts, unless `halted` says that the request works even then."""
        if self.tab.halted.is_set() and not halted:
            raise Halted
        session = session or self.tab.session
        reply = asyncio.ensure_future(self.browser.connection.send(method, params, session))
        ends = [self.tab.halted] * (not halted) + [self.tab.next_loss(session)] * (method not in _LEAVING)
        waits: list[asyncio.Future[Any]] = [reply, *(asyncio.ensure_future(each.wait()) for each in ends)]
        try:
            done, _ = await asyncio.wait(waits, timeout=timeout(), return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in waits:
                each.cancel()
        if reply in done and not (reply.exception() and self.tab.closed):
            return reply.result()
        if done:
            raise Halted if self.tab.halted.is_set() else Refused("the page has been left")
        raise DeskhandError(
            Code.APP_NOT_RESPONDING,
            "the tab does not answer: it is busy, is loading, or shows a dialog that opened before deskhand connected",
            "Answer such a dialog in the browser's own window (list-windows): snapshot, then click. Or add --timeout.",
        )

    def post_to_all(self, method: str, **params: Any) -> None:
        """To each process that has a frame of the page."""
        for session in (self.tab.session, *self.tab.parents):
            self.browser.connection.post(method, params, session)

    async def frames(self) -> list[Frame]:
        """The main frame, then the others, each after its parent."""
        async for _ in retry("a page that stays", at_least=timeout()):
            if frames := await self._frames():
                return frames
        raise not_responding("the tab keeps loading other pages")

    async def _frames(self) -> list[Frame]:
        found: dict[str, Frame] = {}
        known = {(each.id, each.session, each.loader): each for each in self.tab.frames}

        def add(tree: Json, session: str) -> None:
            params = tree["frame"]
            name, loader = params["id"], params["loaderId"]
            frame = found[name] = known.get((name, session, loader)) or Frame(name, "", session, None, loader)
            frame.url = params.get("unreachableUrl") or params["url"] + params.get("urlFragment", "")
            frame.parent = found.get(params.get("parentId"))
            for child in tree.get("childFrames", ()):
                add(child, session)

        sessions, loss = [self.tab.session], self.tab.next_loss(self.tab.session)
        for session in sessions:
            with contextlib.suppress(Refused):
                await self._prepare(session)
                tree = (await self.send("Page.getFrameTree", session))["frameTree"]
                if session == self.tab.session or tree["frame"].get("parentId") in found:
                    add(tree, session)
                    sessions += [child for child, parent in self.tab.parents.items() if parent == session]
        self.tab.frames = [] if loss.is_set() else list(found.values())
        return self.tab.frames

    async def _prepare(self, session: str) -> None:
        if session not in self.tab.prepared:
            await self.send("Page.enable", session)
            await self.send("Target.setAutoAttach", session, **_AUTO_ATTACH)
            self.tab.prepared.add(session)

    async def _helper(self, frame: Frame) -> str:
        """Calls go to an object, and not to a context, whose number the next page's process may give to the page."""
        if frame.helper is None:
            world = await self.send("Page.createIsolatedWorld", frame.session, frameId=frame.id, worldName=_WORLD)
            frame.context = world["executionContextId"]
            made = await self._run(frame, _INSTALL, executionContextId=frame.context)
            frame.helper = made["objectId"]
        return frame.helper

    async def _run(self, frame: Frame, function: str, **params: Any) -> Any:
        try:
            reply = await self.send("Runtime.callFunctionOn", frame.session, functionDeclaration=function, **params)
        except Refused:
            frame.helper = None
            raise
        if "exceptionDetails" in reply:
            message = f"the page could not be read: {quote(shorten(exception_text(reply), 200))}"
            raise failed(message, "Use the browser's own window instead: list-windows")
        return reply["result"]

    async def call(self, frame: Frame, name: str, *values: Any, element: str | None = None) -> Any:
        """Call a function of `page.js`. The arguments travel as values, never as part of a script."""
        arguments = [{"value": each} for each in (name, *values)] + [{"objectId": element}] * bool(element)
        reply = await self._run(frame, _CALL, objectId=await self._helper(frame), arguments=arguments)
        return json.loads(reply["value"])

    def post(self, frame: Frame, name: str) -> None:
        if frame.helper:
            params = {"functionDeclaration": _CALL, "objectId": frame.helper, "arguments": [{"value": name}]}
            self.browser.connection.post("Runtime.callFunctionOn", params, frame.session)

    async def call_each(self, frames: list[Frame], name: str, *values: Any) -> dict[Frame, Any]:
        """Frames that have gone are left out."""
        answers = await asyncio.gather(*(self.call(each, name, *values) for each in frames), return_exceptions=True)
        for answer in answers:
            if isinstance(answer, BaseException) and not isinstance(answer, Refused):
                raise answer
        return {frame: answer for frame, answer in zip(frames, answers, strict=True) if not isinstance(answer, Refused)}

    async def owner(self, frame: Frame) -> str | None:
        """The id of the element that holds a frame, in that frame's parent."""
        with contextlib.suppress(Refused):
            if frame.owner is None and (parent := frame.parent):
                await self._helper(parent)
                node = (await self.send("DOM.getFrameOwner", parent.session, frameId=frame.id))["backendNodeId"]
                where = {"backendNodeId": node, "executionContextId": parent.context}
                element = (await self.send("DOM.resolveNode", parent.session, **where))["object"]["objectId"]
                frame.owner = await self.call(parent, "idOf", element=element)
        return frame.owner

    def halted_error(self) -> DeskhandError:
        """The error that explains a halted page."""
        if self.tab.closed:
            return closed()
        if self.tab.crashed:
            return DeskhandError(Code.APP_NOT_RESPONDING, "the tab has crashed", "Load it again: browser navigate URL")
        if not (dialog := self.tab.dialog):
            return failed("a dialog came and went", "Take a snapshot.")
        return failed(f"the page waits for an answer to its {dialog.kind}", f"See it: snapshot. Then: {dialog.answers}")

    @contextlib.contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Say why the page would not answer."""
        try:
            yield
        except Halted:
            raise self.halted_error() from None
        except Refused as why:
            raise failed(f"the browser refused: {quote(shorten(str(why), 300))}", "Take a snapshot.") from None


def exception_text(reply: Json) -> str:
    details = reply["exceptionDetails"]
    error = details.get("exception", {})
    return str(error.get("description") or error.get("value") or details["text"])
