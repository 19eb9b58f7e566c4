"""Clicks and text for a page's element, and answers for its dialog."""

import contextlib
import dataclasses

from deskhand.backends.cdp.connection import Refused
from deskhand.backends.cdp.page import Halted
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNCHANGED, UNKNOWN, Found, ReadBack
from deskhand.engine.browser.action import PageScene, begin, send
from deskhand.engine.browser.evidence import observe
from deskhand.engine.browser.read import Match, find
from deskhand.engine.browser.report import finish
from deskhand.engine.browser.tabs import LastUsed
from deskhand.engine.guard import Sensitive
from deskhand.engine.observe.conceal import is_terminal_field, terminal_refused
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.model import Code, DeskhandError, failed, invalid, unsupported
from deskhand.model.reformat import is_reformatted
from deskhand.model.text import fold, quote, shorten
from deskhand.waiting import retry

# Up to here text goes as keys, which some pages listen for. More goes in one piece, as an input method's does.
_MAX_KEYS = 100
_BURST = 20
_READ_BACK_SECONDS = 1.0


async def click(scene: PageScene, selector: str) -> Result:
    page, point = scene.page, dict[str, float]()

    async def aim(match: Match) -> str | None:
        frame, inner = match.frame, await page.call(match.frame, "aim")
        while "obstacle" not in inner:
            if frame.session == match.frame.session:
                point.update(inner)
            if not frame.parent:
                await page.mouse(match.frame, "mouseMoved", **point)
                return None
            frame, inner = frame.parent, await page.call_on_owner(frame, "through", inner)
        return str(inner["obstacle"])

    async def press() -> None:
        await page.mouse(match.frame, "mousePressed", **point)
        await page.mouse(match.frame, "mouseReleased", **point)

    await page.emulate_focus()
    match = await find(scene.access, page, selector, aim)
    if scene.clipboard:
        await scene.clipboard.before_choosing([match.control.name] * (match.control.role in ("button", "menuitem")))
    before = await begin(scene)
    await page.call(match.frame, "expectClick")
    await send(scene, press())
    return await finish(before, await observe(before))


async def answer_dialog(scene: PageScene, button: str, text: str | None = None) -> Result:
    page, dialog, shown = scene.page, scene.page.tab.dialog, scene.page.dialog
    assert dialog
    accept = fold(button) == "ok"
    if not (accept or fold(button) == "cancel") or (text is not None and not (accept and dialog.kind == "prompt")):
        raise page.halted_error()
    if accept and dialog.kind == "beforeunload" and page.tab.id not in scene.call.session.state(LastUsed).opened:
        detail = f"{shorten(dialog.url, 200)} may hold unsaved work. The agent would leave it, in a tab of yours."
        await scene.call.guard.confirm(Sensitive.CLOSE_QUESTION, detail)
    before = await begin(scene, read=False)
    reply = dialog.offered if text is None else text
    scene.call.sent.record(Route.BACKGROUND)
    await page.send("Page.handleJavaScriptDialog", halted=True, accept=accept, promptText=reply)
    async for _ in retry("the dialog to close"):
        if gone := page.tab.dialog is not dialog:
            break
    return await finish(
        before, await observe(before, briefly=True), INTENDED if gone else UNKNOWN, first=[f"- {shown}"] * gone
    )


async def _field(scene: PageScene, selector: str) -> Match:
    async def obstacle(match: Match) -> str | None:
        if not match.entry:
            raise unsupported(f"{match.control.label} takes no text", "Name a field, or click this element.")
        return "is read-only" if "readonly" in match.control.states else None

    await scene.page.emulate_focus()
    return await find(scene.access, scene.page, selector, obstacle)


def _no_focus(match: Match) -> DeskhandError:
    message = f"{match.control.label} does not take the focus; nothing was sent"
    return failed(message, "See what the page needs first: browser text")


async def type_secret(scene: PageScene, selector: str, name: str) -> Result:
    match, access = await _field(scene, selector), scene.access
    if "password" not in match.control.states or "revealed" in match.control.states:
        message = f"{match.control.label} is not a password field"
        raise DeskhandError(Code.POLICY_DENIED, message, "A secret goes nowhere else.")
    value = await access.call.guard.secret_for(name, access.app, match.frame.url)
    before = await begin(scene)
    if not await scene.page.call(match.frame, "fill", value):
        raise _no_focus(match)
    scene.call.sent.record(Route.BACKGROUND)
    read_back = await _read_back(scene, match, None)
    return await finish(before, await observe(before, briefly=True), read_back)


async def type_text(scene: PageScene, selector: str, text: str, *, replace: bool) -> Result:
    match, page, call = await _field(scene, selector), scene.page, scene.call
    if (
        (window := scene.access.window)
        and is_terminal_field(match.control.name)
        and not await call.guard.allows_terminals(window)
    ):
        raise terminal_refused(window)
    body = text if match.entry == "lines" else text.rstrip("\n\t")
    if match.entry != "lines" and {"\n", "\t"} & set(body):
        message = f"{match.control.label} has one line, so what follows a newline or a tab would go elsewhere"
        raise invalid(message, "Type into each field with a call of its own.")
    if "password" in match.control.states:
        where = f"{match.control.label} at {shorten(match.frame.url, 200)}"
        await call.guard.confirm(Sensitive.PASSWORD_FIELD, f"It would type text of its own into {where}.")
    before = await begin(scene)
    if match.entry == "value":
        await _set(scene, match, body)
    elif not (entered := await page.call(match.frame, "enter", body, replace)):
        raise _no_focus(match)
    elif body:
        await send(scene, _write(scene, body))
    elif replace and not entered["empty"]:
        await send(scene, page.keys("\b"))
    read_back, keys = await _read_back(scene, match, body), text[len(body) :]
    if keys and read_back is UNKNOWN:
        read_back, keys = ReadBack(Found.UNKNOWN, "the closing Return or Tab was not pressed"), ""
    if keys and match.entry == "value":
        await page.call(match.frame, "focus")
    for key in keys:
        await send(scene, page.keys(key))
    evidence = await observe(before, briefly="\n" not in keys)
    if keys and read_back is UNCHANGED:
        # Only the closing key is left to judge, and nothing shows where Tab has moved the focus.
        read_back = NO_READ_BACK
        evidence = dataclasses.replace(evidence, maybe_hidden=evidence.maybe_hidden or "\t" in keys)
    return await finish(before, evidence, read_back)


async def _write(scene: PageScene, text: str) -> None:
    page, call = scene.page, scene.call
    if len(text) > _MAX_KEYS or not text.isprintable():
        call.sent.characters += len(text)
        await page.send("Input.insertText", text=text)
        return
    for start in range(0, len(text), _BURST):
        call.sent.characters += len(burst := text[start : start + _BURST])
        await page.keys(burst)


async def _set(scene: PageScene, match: Match, text: str) -> None:
    refusal = await send(scene, scene.page.call(match.frame, "setValue", text))
    if refusal:
        scene.call.sent.delivered = False
        choices = ", ".join(quote(shorten(each, 80)) for each in refusal["choices"])
        raise invalid(
            f"{match.control.label} cannot hold {quote(shorten(text, 100))}",
            f"Use one of: {choices}" if choices else "Write it as HTML does: 2031-12-24, 18:30, #ff0000 or a number.",
        )


async def _read_back(scene: PageScene, match: Match, text: str | None) -> ReadBack:
    """Unknown if the field has gone, as it does where the last digit of a code sends the form."""
    with contextlib.suppress(Halted, Refused):
        async for last in retry("the text to arrive", 0, at_least=_READ_BACK_SECONDS):
            found = await scene.page.call(match.frame, "readBack")
            if found["right"]:
                return UNCHANGED if found["same"] else INTENDED
            if text and found["holds"] and not found["same"] and is_reformatted(text, found["holds"]):
                return ReadBack(Found.INTENDED, f"the page shows it as {quote(shorten(found['holds'], 200))}")
            if found["gone"]:
                break
            if last:
                holds = "something else" if found["holds"] is None else quote(shorten(found["holds"], 300))
                message = f"the text was sent, but {match.control.label} holds {holds}"
                raise failed(message, "If that will not do, type again with --replace.")
    return UNKNOWN
