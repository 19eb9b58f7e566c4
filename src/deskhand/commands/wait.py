"""Waiting for something to be so."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated

from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.targets import located, resolve
from deskhand.engine.observe.absence import has_closed, is_visible, selector_gaps
from deskhand.engine.observe.gaps import gap_lines, with_gaps
from deskhand.engine.observe.read import heading, look, renderer, with_ocr
from deskhand.engine.observe.search import find_text, text_gaps
from deskhand.engine.observe.watch import watch
from deskhand.engine.options import Milliseconds
from deskhand.engine.windows import choose_window, window_facts
from deskhand.model import Code, DeskhandError, Point, invalid, selector, timed_out
from deskhand.model.text import quote, shorten
from deskhand.registry import About, Call, Kind, Result, Target, command
from deskhand.waiting import retry

_NO_WINDOW = Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND


@command(Kind.READ, timeout=10_000, diff_flags=("change", "settle"))
async def wait(
    call: Call,
    ms: Annotated[Milliseconds | None, About("Just wait this long.")] = None,
    *,
    element: Annotated[Target | None, About("Until this element is there.")] = None,
    gone: Annotated[Target | None, About("Until this element is not there, or not in view.")] = None,
    text: Annotated[str | None, About("Until the window shows this text, or a field in it holds it.")] = None,
    change: Annotated[
        bool, About("Until the window differs from the last reply. Answers `changed`, false at the timeout.")
    ] = False,
    settle: Annotated[bool, About("Until the window stops changing. Answers `stable`, false at the timeout.")] = False,
) -> Result:
    """Wait for an element, a text, a change or quiet. With --window or --app alone, until that exists.

    --gone holds too once a window or an app that this session used has closed.
    A blinking caret is no change. The default timeout is 10,000 ms.
    """
    given = sum([ms is not None, element is not None, gone is not None, text is not None, change, settle])
    if given > 1 or (not given and call.options.window is None and call.options.app is None):
        message = "say one thing to wait for"
        raise invalid(message, "Give MS, --element, --gone, --text, --window, --change or --settle.")
    if isinstance(element, Point) or isinstance(gone, Point):
        raise invalid("a point is always there", "Wait for a selector, or for --change.")
    if ms is not None:
        await asyncio.sleep(ms / 1000)
        return Result({"ms": call.deadline.elapsed_ms}, f"waited {ms} ms")
    if change or settle:
        return await watch(call, for_change=change)
    if element is not None:
        return await _until(
            call, f"{element} to appear", lambda: _element(call, element), lambda: selector_gaps(call, element)
        )
    if gone is not None:
        return await _until(call, f"{gone} to go", lambda: _gone(call, gone), retried=(Code.ELEMENT_NOT_FOUND,))
    if text is not None:
        what = f"the text {quote(shorten(text, 100))}"
        return await _until(call, what, lambda: _text(call, text), lambda: text_gaps(call))
    return await _until(call, "the window", lambda: _window(call))


async def _until(
    call: Call,
    what: str,
    probe: Callable[[], Awaitable[Result | None]],
    gaps: Callable[[], Awaitable[list[str]]] | None = None,
    retried: tuple[Code, ...] = (Code.ELEMENT_NOT_FOUND, *_NO_WINDOW),
) -> Result:
    failure = None
    async for _ in retry("the condition"):
        try:
            if result := await probe():
                result.data["ms"] = call.deadline.elapsed_ms
                return result
            failure = None
        except DeskhandError as error:
            if error.code not in (*retried, Code.APP_NOT_RESPONDING):
                raise
            failure = error
    message = f"waited {call.deadline.elapsed_ms} ms for {what}" + (f": {failure.message}" if failure else "")
    if gaps and (not failure or failure.code is Code.ELEMENT_NOT_FOUND):
        message += gap_lines(await gaps())
    raise timed_out(message, "Take a snapshot, or give a longer --timeout.")


async def _element(call: Call, target: selector.Target) -> Result:
    try:
        found = await resolve(call, target, seconds=0)
    except DeskhandError as error:
        if error.code is not Code.AMBIGUOUS_TARGET or not isinstance(target, selector.Selector):
            raise
        first = target._replace(steps=(*target.steps[:-1], target.steps[-1]._replace(nth=1)))
        found = await resolve(call, first, seconds=0)
    return Result({"ref": renderer(call, found.view.window).ref(found.node)}, located(call, found.view, found.node))


async def _gone(call: Call, target: selector.Target) -> Result | None:
    try:
        visible, gaps = await is_visible(call, target, must_have_shown=True)
    except DeskhandError as error:
        if error.code is Code.AMBIGUOUS_TARGET:
            return None
        # A ref's window may close between two reads.
        known = isinstance(target, selector.Ref) and call.session.refs.get(target.number)
        if known and error.code is Code.STALE_REF:
            return None
        if error.code not in _NO_WINDOW or not await has_closed(call):
            raise
        visible, gaps = False, []
    return None if visible else with_gaps(Result({"gone": True}, "gone"), gaps)


async def _text(call: Call, text: str) -> Result | None:
    view = await look(call, await choose_window(call))
    found, holder = await find_text(call, view, text)
    if not found and (recognized := require_text(await with_ocr(call, view), Code.ELEMENT_NOT_FOUND)) is not view:
        view, (found, holder) = recognized, await find_text(call, recognized, text)
    return Result({"found": True}, located(call, view, holder) if holder else "found") if found else None


async def _window(call: Call) -> Result:
    window = await choose_window(call)
    return Result({"window": window_facts(window)}, heading(window))
