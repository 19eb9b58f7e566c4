"""Waiting for something to be so."""

import asyncio
from typing import Annotated

from deskhand.engine.options import Milliseconds
from deskhand.engine.query import conditions
from deskhand.engine.query.absence import selector_gaps
from deskhand.engine.query.search import text_gaps
from deskhand.engine.query.watch import watch
from deskhand.model import Code, Point, invalid
from deskhand.model.text import quote, shorten
from deskhand.registry import About, Call, Kind, Result, Target, command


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
        return await conditions.wait_until(
            call,
            f"{element} to appear",
            lambda: conditions.element_shows(call, element),
            lambda: selector_gaps(call, element),
        )
    if gone is not None:
        return await conditions.wait_until(
            call, f"{gone} to go", lambda: conditions.element_is_gone(call, gone), retried=(Code.ELEMENT_NOT_FOUND,)
        )
    if text is not None:
        what = f"the text {quote(shorten(text, 100))}"
        return await conditions.wait_until(
            call, what, lambda: conditions.text_shows(call, text), lambda: text_gaps(call)
        )
    return await conditions.wait_until(call, "the window", lambda: conditions.window_exists(call))
