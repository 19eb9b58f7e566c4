"""Looking in a window's pixels for a name that its tree lacks.

Mostly the element has just not come yet, and OCR takes seconds. So only what is known to be drawn is read at once.
The rest is read in the background, while the caller goes on waiting for the tree. A miss leaves OCR as it was.
"""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import ocr_window
from deskhand.engine.observe.holes import is_readable, shows_more_than_tree
from deskhand.engine.observe.pages import is_loading
from deskhand.engine.observe.read import keep_ocr, read_window, with_drawn_text
from deskhand.engine.view import OcrResult, View
from deskhand.model import DeskhandError, Node
from deskhand.model.coverage import with_node, without_named
from deskhand.waiting import retry

# How long the tree alone is searched, if something shows outside its elements, and if nothing does.
_FIRST_MS, _LATER_MS = 300, 1500


class Found(NamedTuple):
    nodes: list[Node]
    # The view in which they were found, or were missed.
    searched: View
    # The view to act in. It has OCR text only if later reads will too, or a diff would say that the text has gone.
    view: View


async def search(
    call: Call, view: View, matches: Callable[[View], list[Node]], *, to_act: bool = False, last_chance: bool = False
) -> Found:
    if view.withheld or await is_loading(call, view):
        return Found([], view, view)
    drawn = await with_drawn_text(call, view)
    if drawn is not view and (nodes := matches(drawn)):
        return Found(nodes, drawn, keep_ocr(call, drawn))
    read = await _with_all_text(call, drawn, to_act, last_chance)
    if read is view:
        return Found([], view, view)
    # Pixels may be ahead of the tree, whose element is the better target. Time has passed in any case.
    nodes = matches(read)
    lag = (await call.backend.apps.traits(view.window)).lag if nodes else 0
    async for _ in retry("the tree to name what shows", 0, at_least=lag):
        if named := matches(now := await read_window(call, view.window)):
            return Found(named, now, now)
    return Found(nodes, read, view)


async def _with_all_text(call: Call, view: View, to_act: bool, last_chance: bool) -> View:
    cache, deadline = call.session.window_state(view.window).ocr_cache, call.deadline
    if not is_readable(view):
        return view
    must_look = last_chance and not deadline.is_strict
    if not must_look and (deadline.elapsed_ms < _FIRST_MS or not call.backend.pixels.is_cheap()):
        return view
    # An element may also draw other words than its name, as a picture does.
    if not (to_act and deadline.elapsed_ms > _LATER_MS) and not await shows_more_than_tree(call, view):
        return view
    if not must_look:
        if not cache.reading_ahead or (cache.reading_ahead.done() and cache.reading_for is not deadline):
            cache.reading_ahead, cache.reading_for = asyncio.create_task(_read_ahead(call, view)), deadline
        if not (await asyncio.wait([cache.reading_ahead], timeout=0.05))[0]:
            return view
    try:
        ocr = await ocr_window(call, view)
    except DeskhandError:
        return view  # the name is missing all the same
    tree, texts = view.tree, dict(view.ocr.texts) if view.ocr else {}
    for node in without_named([each for each in ocr.nodes if each.id not in texts], view.whole):
        tree, texts[node.id] = with_node(tree, node), ocr.texts[node.id]
    return replace(view, tree=tree, ocr=OcrResult(texts))


async def _read_ahead(call: Call, view: View) -> None:
    """Fills the window's cache, so that the next reading is only of what has changed."""
    with contextlib.suppress(DeskhandError):
        await ocr_window(call, view)
