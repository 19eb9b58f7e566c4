"""The conditions that `wait` can wait for."""

from collections.abc import Awaitable, Callable

from deskhand.backends.protocols import Reach
from deskhand.engine.call import Call
from deskhand.engine.locate import in_pixels
from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.targets import located, resolve
from deskhand.engine.observe.pages import has_more_page
from deskhand.engine.observe.read import heading, read_window, renderer, with_ocr
from deskhand.engine.query.absence import has_closed, is_visible
from deskhand.engine.query.gaps import gap_lines, with_gaps
from deskhand.engine.query.search import find_text, holds
from deskhand.engine.result import Result
from deskhand.engine.windows import choose_window, window_data
from deskhand.model import Code, DeskhandError, selector, timed_out
from deskhand.waiting import retry

_NO_WINDOW = Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND


async def wait_until(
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


async def element_shows(call: Call, target: selector.Target) -> Result:
    try:
        found = await resolve(call, target, seconds=0)
    except DeskhandError as error:
        if error.code is not Code.AMBIGUOUS_TARGET or not isinstance(target, selector.Selector):
            raise
        first = target._replace(steps=(*target.steps[:-1], target.steps[-1]._replace(nth=1)))
        found = await resolve(call, first, seconds=0)
    return Result({"ref": renderer(call, found.view.window).ref(found.node)}, located(call, found.view, found.node))


async def element_is_gone(call: Call, target: selector.Target) -> Result | None:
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


async def text_shows(call: Call, text: str) -> Result | None:
    view = await read_window(call, await choose_window(call))
    found, holder = await find_text(call, view, text)
    if not found and await has_more_page(call, view):
        wide = await read_window(call, view.window, Reach(offscreen=True))
        if (far := await find_text(call, wide, text))[0]:
            view, (found, holder) = wide, far
    if not found and view.is_empty:
        view = require_text(await with_ocr(call, view), Code.ELEMENT_NOT_FOUND)
        found, holder = await find_text(call, view, text)
    elif not found:
        seen = await in_pixels.search(call, view, lambda each: [each.tree] * holds(" ".join(each.tree.words()), text))
        if seen.nodes:
            view, (found, holder) = seen.searched, await find_text(call, seen.searched, text)
    return Result({"found": True}, located(call, view, holder) if holder else "found") if found else None


async def window_exists(call: Call) -> Result:
    window = await choose_window(call)
    return Result({"window": window_data(window)}, heading(window))
