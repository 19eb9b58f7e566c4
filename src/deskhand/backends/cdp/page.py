"""A tab's page during one call: its frames, the functions of `page.js` in them, and its keys and pointer."""

import asyncio
import contextlib
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from typing import Any

from deskhand.backends.cdp.browser import Browser, closed
from deskhand.backends.cdp.connection import Json, Refused
from deskhand.backends.cdp.tab import Tab, TabActivity
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.page import Dialog
from deskhand.model.passwords import PASSWORD_LABEL
from deskhand.model.text import quote, shorten

_SOURCE = resources.files(__package__).joinpath("page.js").read_text(encoding="utf-8")
# One string of JSON is several times faster to return than thousands of small objects.
_CALL = f"""function (name, ...values) {{
{_SOURCE}
globalThis.helper ??= makeHelper({json.dumps(PASSWORD_LABEL.pattern)});
return JSON.stringify(globalThis.helper[name](...values) ?? null);
}}"""
# An isolated world, which the page's scripts can neither see nor patch. It outlives the host, hence the hash.
_WORLD = f"deskhand-{zlib.crc32(_CALL.encode()):08x}"
_AUTO_ATTACH: Json = {
    "autoAttach": True,
    "waitForDebuggerOnStart": False,
    "flatten": True,
    "filter": [{"type": "iframe"}],
}
_KEYS = {"\n": ("Enter", 13, "\r"), "\t": ("Tab", 9, ""), "\b": ("Backspace", 8, "")}


class Halted(Exception):
    """The page cannot answer: it shows a dialog, has crashed or is closed."""


@dataclass(eq=False, slots=True)
class Frame:
    id: str
    url: str
    session: str
    parent: "Frame | None"
    context: int | None = None


class Page:
    def __init__(self, browser: Browser, tab: Tab, timeout: Callable[[], float], blocks: Callable[[str], bool]) -> None:
        self.browser = browser
        self.tab = tab
        self._timeout = timeout
        self._blocks = blocks
        self._listening = False

    @property
    def dialog(self) -> Dialog | None:
        """The message is left out if it comes from a blocked frame."""
        dialog = self.tab.dialog
        return dialog._replace(message="") if dialog and self._blocks(dialog.url) else dialog

    async def send(self, method: str, session: str | None = None, /, *, halted: bool = False, **params: Any) -> Json:
        """Raises `Halted` as soon as the page halts, unless `halted` says that the request works even then."""
        if self.tab.halted.is_set() and not halted:
            raise Halted
        self.browser.extend_focus_emulation()
        reply = asyncio.ensure_future(self.browser.connection.send(method, params, session or self.tab.session))
        waits: list[asyncio.Future[Any]] = [reply, *([] if halted else [asyncio.ensure_future(self.tab.halted.wait())])]
        try:
            done, _ = await asyncio.wait(waits, timeout=self._timeout(), return_when=asyncio.FIRST_COMPLETED)
        finally:
            for each in waits:
                each.cancel()
        if reply in done and not (reply.exception() and self.tab.closed):
            return reply.result()
        if done:
            raise Halted
        raise DeskhandError(
            Code.APP_NOT_RESPONDING,
            "the tab does not answer: it is busy, is loading, or shows a dialog that opened before deskhand connected",
            "Answer such a dialog in the browser's window: snapshot, then click. If there is none, raise --timeout.",
        )

    async def frames(self) -> list[Frame]:
        """The main frame, then the others, each after its parent."""
        found: dict[str, Frame] = {}

        def add(tree: Json, session: str) -> None:
            params = tree["frame"]
            url = params.get("unreachableUrl") or params["url"] + params.get("urlFragment", "")
            found[params["id"]] = Frame(params["id"], url, session, found.get(params.get("parentId")))
            for child in tree.get("childFrames", ()):
                add(child, session)

        sessions = [self.tab.session]
        for session in sessions:
            with contextlib.suppress(Refused):
                await self._prepare(session)
                tree = (await self.send("Page.getFrameTree", session))["frameTree"]
                if session == self.tab.session or tree["frame"].get("parentId") in found:
                    add(tree, session)
                    sessions += [child for child, parent in self.tab.parents.items() if parent == session]
        return list(found.values())

    async def _prepare(self, session: str) -> None:
        if session not in self.tab.prepared:
            await self.send("Page.enable", session, enableFileChooserOpenedEvent=True)
            await self.send("Target.setAutoAttach", session, **_AUTO_ATTACH)
            self.tab.prepared.add(session)

    async def _context(self, frame: Frame) -> int:
        if frame.context is None:
            world = await self.send("Page.createIsolatedWorld", frame.session, frameId=frame.id, worldName=_WORLD)
            frame.context = world["executionContextId"]
        return frame.context

    async def call(self, frame: Frame, name: str, *values: Any, element: str | None = None) -> Any:
        """Call a function of `page.js`. The arguments travel as values, never as part of a script."""
        reply = await self.send(
            "Runtime.callFunctionOn",
            frame.session,
            functionDeclaration=_CALL,
            executionContextId=await self._context(frame),
            arguments=[{"value": each} for each in (name, *values)] + [{"objectId": element}] * bool(element),
            returnByValue=True,
        )
        if "exceptionDetails" in reply:
            message = f"the page could not be read: {quote(shorten(exception_text(reply), 200))}"
            raise failed(message, "Use the browser's window instead: snapshot")
        return json.loads(reply["result"]["value"])

    def post(self, frame: Frame, name: str) -> None:
        params = {"functionDeclaration": _CALL, "executionContextId": frame.context, "arguments": [{"value": name}]}
        self.browser.connection.post("Runtime.callFunctionOn", params, frame.session)

    async def call_each(self, frames: list[Frame], name: str, *values: Any) -> dict[Frame, Any]:
        """Frames that have gone are left out."""
        answers = await asyncio.gather(*(self.call(each, name, *values) for each in frames), return_exceptions=True)
        for answer in answers:
            if isinstance(answer, BaseException) and not isinstance(answer, Refused):
                raise answer
        return {frame: answer for frame, answer in zip(frames, answers, strict=True) if not isinstance(answer, Refused)}

    async def call_on_owner(self, frame: Frame, name: str, *values: Any) -> Any:
        """Call a function in a frame's parent, with the element that holds the frame."""
        parent = frame.parent
        assert parent
        node = (await self.send("DOM.getFrameOwner", parent.session, frameId=frame.id))["backendNodeId"]
        context = await self._context(parent)
        owner = await self.send("DOM.resolveNode", parent.session, backendNodeId=node, executionContextId=context)
        return await self.call(parent, name, *values, element=owner["object"]["objectId"])

    async def emulate_focus(self, awake: bool = True) -> None:
        """Emulate the focus. A background tab draws no frames, so each pointer move would take seconds."""
        await self.send("Emulation.setFocusEmulationEnabled", enabled=awake)

    async def listen(self, frames: list[Frame]) -> None:
        """Start recording events in the tab's `activity`."""
        self._listening = True
        for session in {self.tab.session, *(frame.session for frame in frames)}:
            self.browser.connection.post("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 0}, session)
        with contextlib.suppress(Halted):
            # Requests are answered in order, so the above has now taken effect.
            await self.send("Page.enable", enableFileChooserOpenedEvent=True)
        self.tab.activity = TabActivity(is_loading_page=self.tab.activity.is_loading_page and bool(self.tab.dialog))

    def stop_listening(self) -> None:
        for session in [self.tab.session, *self.tab.parents] * self._listening:
            self.browser.connection.post("Network.disable", None, session)

    async def mouse(self, frame: Frame, kind: str, x: float, y: float) -> None:
        """The point is in the outermost frame of the same session."""
        button: Json = {} if kind == "mouseMoved" else {"button": "left", "clickCount": 1}
        await self.send("Input.dispatchMouseEvent", frame.session, type=kind, x=x, y=y, **button)

    async def keys(self, text: str) -> None:
        """All events are queued at once, so that no key stays down if this is cancelled."""
        *events, last = [event for character in text for event in _key_events(character)]
        for event in events:
            self.browser.connection.post("Input.dispatchKeyEvent", event, self.tab.session)
        await self.send("Input.dispatchKeyEvent", **last)

    def halted_error(self) -> DeskhandError:
        """The error that explains a halted page."""
        if self.tab.closed:
            return closed()
        if self.tab.crashed:
            return DeskhandError(Code.APP_NOT_RESPONDING, "the tab has crashed", "Load it again: browser navigate URL")
        if not (dialog := self.dialog):
            return failed("a dialog came and went", "See the page: browser text")
        return failed(f"the page waits for its {dialog}", f"Answer it: {dialog.answers}")


def _key_events(character: str) -> list[Json]:
    letter = character.upper() if character.isascii() and (character.isalnum() or character == " ") else "\0"
    key, number, text = _KEYS.get(character, (character, ord(letter), character))
    code = f"Digit{letter}" if letter.isdigit() else f"Key{letter}" if letter.isalpha() else ""
    params = {"key": key, "code": key if character in _KEYS else code, "windowsVirtualKeyCode": number}
    return [{"type": "keyDown", "text": text, **params}, {"type": "keyUp", **params}]


def exception_text(reply: Json) -> str:
    details = reply["exceptionDetails"]
    error = details.get("exception", {})
    return str(error.get("description") or error.get("value") or details["text"])
