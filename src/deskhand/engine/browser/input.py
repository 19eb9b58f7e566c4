"""Clicks and text for a page's element, and answers for its dialog."""

import contextlib

from deskhand.backends.cdp.connection import Refused
from deskhand.backends.cdp.page import Halted
from deskhand.engine.act.reply import Effect
from deskhand.engine.browser.action import PageAction
from deskhand.engine.browser.read import Match, find
from deskhand.engine.guard import Sensitive
from deskhand.engine.result import Result
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.text import fold, quote, shorten
from deskhand.waiting import retry

# Up to here text goes as keys, which some pages listen for. More goes in one piece, as an input method's does.
_MOST_KEYS = 100
_BURST = 20
_READ_BACK_SECONDS = 1.0


async def click(action: PageAction, selector: str) -> Result:
    page, point = action.page, dict[str, float]()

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

    await page.wake()
    match = await find(action.visit, page, selector, aim)
    await action.begin()
    await page.call(match.frame, "expectClick")
    await action.deliver(press())
    return await action.finish(await action.settle())


async def answer_dialog(action: PageAction, button: str, text: str | None = None) -> Result:
    page, dialog, shown = action.page, action.page.tab.dialog, action.page.dialog
    assert dialog
    accept = fold(button) == "ok"
    if not (accept or fold(button) == "cancel") or (text is not None and not (accept and dialog.kind == "prompt")):
        raise page.halt()
    await action.begin(read=False)
    reply = dialog.offered if text is None else text
    await page.send("Page.handleJavaScriptDialog", halted=True, accept=accept, promptText=reply)
    async for _ in retry("WHAT", action.visit.patience()):
        if gone := page.tab.dialog is not dialog:
            break
    await action.settle()
    return await action.finish(Effect.CONFIRMED if gone else Effect.UNCONFIRMED, first=[f"- {shown}"] * gone)


async def _field(action: PageAction, selector: str) -> Match:
    async def obstacle(match: Match) -> str | None:
        if not match.entry:
            message = f"{match.control.label} takes no text"
            raise DeskhandError(Code.ACTION_NOT_SUPPORTED, message, "Name a field, or click this element.")
        return "is read-only" if "readonly" in match.control.states else None

    await action.page.wake()
    return await find(action.visit, action.page, selector, obstacle)


def _no_focus(match: Match) -> DeskhandError:
    message = f"{match.control.label} does not take the focus; nothing was sent"
    return DeskhandError(Code.ACTION_FAILED, message, "See what the page needs first: browser text")


async def type_secret(action: PageAction, selector: str, name: str) -> Result:
    match, visit = await _field(action, selector), action.visit
    if "password" not in match.control.states:
        message = f"{match.control.label} is not a password field"
        raise DeskhandError(Code.POLICY_DENIED, message, "A secret goes nowhere else.")
    value = await visit.call.guard.secret_for(name, visit.app, match.frame.url)
    await action.begin()
    if not await action.page.call(match.frame, "fill", value):
        raise _no_focus(match)
    effect = await _read_back(action, match)
    await action.settle(0)
    return await action.finish(effect)


async def type_text(action: PageAction, selector: str, text: str, *, replace: bool) -> Result:
    match, page, call = await _field(action, selector), action.page, action.visit.call
    body = text if match.entry == "lines" else text.rstrip("\n\t")
    if match.entry != "lines" and {"\n", "\t"} & set(body):
        raise invalid(
            f"{match.control.label} has one line, so what follows a newline or a tab would go elsewhere",
            "Type into each field with a call of its own.",
        )
    if "password" in match.control.states:
        where = f"{match.control.label} at {shorten(match.frame.url, 200)}"
        await call.guard.confirm(Sensitive.PASSWORD_FIELD, f"It would type text of its own into {where}.")
    await action.begin()
    if match.entry == "value":
        await _set(action, match, body)
    elif not (entered := await page.call(match.frame, "enter", body, replace)):
        raise _no_focus(match)
    elif body:
        await action.deliver(_write(action, body))
    elif replace and not entered["empty"]:
        await action.deliver(page.keys("\b"))
    effect = await _read_back(action, match)
    keys = "" if effect is Effect.UNCONFIRMED else text[len(body) :]
    if keys != text[len(body) :]:
        action.notes.append("the closing Return or Tab was not pressed")
    if keys and match.entry == "value":
        await page.call(match.frame, "focus")
    for key in keys:
        await action.deliver(page.keys(key))
    answered = await (action.settle() if "\n" in keys else action.settle(0))
    if keys and effect is Effect.NO_CHANGE:
        effect = Effect.UNCONFIRMED if answered is Effect.NO_CHANGE and "\t" in keys else answered
    return await action.finish(effect)


async def _write(action: PageAction, text: str) -> None:
    page, call = action.page, action.visit.call
    if len(text) > _MOST_KEYS or not text.isprintable():
        call.sent.characters += len(text)
        await page.send("Input.insertText", text=text)
        return
    for start in range(0, len(text), _BURST):
        call.sent.characters += len(burst := text[start : start + _BURST])
        await page.keys(burst)


async def _set(action: PageAction, match: Match, text: str) -> None:
    refusal = await action.deliver(action.page.call(match.frame, "setValue", text))
    if refusal:
        choices = ", ".join(quote(shorten(each, 80)) for each in refusal["choices"])
        raise invalid(
            f"{match.control.label} cannot hold {quote(shorten(text, 100))}",
            f"Use one of: {choices}" if choices else "Write it as HTML does: 2031-12-24, 18:30, #ff0000 or a number.",
        )


async def _read_back(action: PageAction, match: Match) -> Effect:
    """Unconfirmed if the field has gone, as it does where the last digit of a code sends the form."""
    with contextlib.suppress(Halted, Refused):
        async for last in retry("WHAT", at_least=_READ_BACK_SECONDS):
            found = await action.page.call(match.frame, "readBack")
            if found["right"]:
                return Effect.NO_CHANGE if found["same"] else Effect.CONFIRMED
            if found["gone"]:
                break
            if last:
                holds = "something else" if found["holds"] is None else quote(shorten(found["holds"], 300))
                message = f"the text was sent, but {match.control.label} holds {holds}"
                raise DeskhandError(Code.ACTION_FAILED, message, "If that will not do, type again with --replace.")
    return Effect.UNCONFIRMED
