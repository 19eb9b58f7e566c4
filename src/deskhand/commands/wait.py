"""Waiting for something to be so."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Annotated

from deskhand.engine.locate.ocr_text import require_text
from deskhand.engine.locate.targets import located, resolve
from deskhand.engine.observe.read import heading, look, renderer, track_self_changes, with_ocr
from deskhand.engine.observe.report import since_baseline
from deskhand.engine.observe.screenshots import differ, try_capture
from deskhand.engine.options import Milliseconds
from deskhand.engine.windows import choose_window, current, window_facts
from deskhand.model import Code, DeskhandError, Point, State, invalid, selector, timed_out
from deskhand.model.diff import changed_ids, clip
from deskhand.model.text import fold, quote, shorten
from deskhand.registry import About, Call, Kind, Result, Target, command
from deskhand.waiting import retry

_ABSENT = (Code.ELEMENT_NOT_FOUND, Code.WINDOW_NOT_FOUND, Code.APP_NOT_FOUND, Code.STALE_REF)
_STABLE_SECONDS = 0.3


@command(Kind.READ, timeout=10_000, diff_flags=("change", "settle"))
async def wait(
    call: Call,
    ms: Annotated[Milliseconds | None, About("Just wait this long.")] = None,
    *,
    element: Annotated[Target | None, About("Until this element is there.")] = None,
    gone: Annotated[Target | None, About("Until this element is not there, or not in view.")] = None,
    text: Annotated[str | None, About("Until the window shows this text.")] = None,
    change: Annotated[bool, About("Until the window changes. Answers `changed`, false at the timeout.")] = False,
    settle: Annotated[bool, About("Until the window stops changing. Answers `stable`, false at the timeout.")] = False,
) -> Result:
    """Wait for an element, a text, a change or quiet. With --window or --app alone, until that exists.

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
        return await _watch(call, for_change=change)
    if element is not None:
        return await _until(call, f"{element} to appear", lambda: _element(call, element))
    if gone is not None:
        return await _until(call, f"{gone} to go", lambda: _gone(call, gone))
    if text is not None:
        return await _until(call, f"the text {quote(shorten(text, 100))}", lambda: _text(call, text))
    return await _until(call, "the window", lambda: _window(call))


async def _until(call: Call, what: str, probe: Callable[[], Awaitable[Result | None]]) -> Result:
    seen = ""
    async for _ in retry("the condition"):
        try:
            if result := await probe():
                result.data["ms"] = call.deadline.elapsed_ms
                return result
        except DeskhandError as error:
            if error.code not in (*_ABSENT[:3], Code.APP_NOT_RESPONDING):
                raise
            seen = f": {error.message}"
    message = f"waited {call.deadline.elapsed_ms} ms for {what}{seen}"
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
        if State.OFFSCREEN not in (await resolve(call, target, seconds=0)).node.states:
            return None
    except DeskhandError as error:
        if error.code is Code.AMBIGUOUS_TARGET:
            return None
        if error.code not in _ABSENT:
            raise
    return Result({"gone": True}, "gone")


async def _text(call: Call, text: str) -> Result | None:
    view = await look(call, await choose_window(call))
    if fold(text) not in fold(" ".join(view.tree.words())):
        view = require_text(await with_ocr(call, view), Code.ELEMENT_NOT_FOUND)
    holder = next((node for node in view.tree.walk() if fold(text) in fold(f"{node.name} {node.value or ''}")), None)
    if not holder and fold(text) not in fold(" ".join(view.tree.words())):
        return None
    return Result({"found": True}, located(call, view, holder) if holder else "found")


async def _window(call: Call) -> Result:
    window = await choose_window(call)
    return Result({"window": window_facts(window)}, heading(window))


async def _watch(call: Call, *, for_change: bool) -> Result:
    view = await look(call, await choose_window(call))
    track_self_changes(call, view)
    first, pixels, last_change, done = view, await try_capture(call, view.window), time.monotonic(), False
    async for _ in retry("a change" if for_change else "quiet"):
        window = await current(call, view.window.id)
        if not window:
            done = True
            break
        earlier, earlier_pixels = view, pixels
        view, pixels = await look(call, window), await try_capture(call, window)
        track_self_changes(call, view)
        changed = bool(changed_ids(earlier.tree, view.tree)) or differ(earlier_pixels, pixels)
        last_change = time.monotonic() if changed else last_change
        if done := changed if for_change else time.monotonic() - last_change > _STABLE_SECONDS:
            break
    name = "changed" if for_change else "stable"
    changes = clip(since_baseline(call, view, first))
    head = f"{name if done else f'not {name}'} after {call.deadline.elapsed_ms} ms"
    return Result(
        {name: done, "ms": call.deadline.elapsed_ms, "changes": "\n".join(changes)}, "\n".join([head, *changes])
    )
