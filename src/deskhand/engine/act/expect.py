"""`--expect`: the caller names the element whose appearing proves the action."""

from dataclasses import replace

from deskhand.backends.protocols import Reach
from deskhand.engine.act.verdict import Evidence, Found, wrong
from deskhand.engine.call import Call
from deskhand.engine.locate.in_page import css_matches
from deskhand.engine.observe.pages import has_more_page
from deskhand.engine.observe.read import read_window, with_ocr
from deskhand.engine.observe.report import sibling_windows
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Role, State, Window
from deskhand.model.selector import parse_selector
from deskhand.waiting import retry


async def shows_expected(call: Call, window: Window) -> View | None:
    """The view of whichever window of the app shows the element."""
    assert call.options.expect
    selector = parse_selector(call.options.expect)
    for each in [it for it in await sibling_windows(call, window) if not it.is_tab or it.id == window.id]:
        try:
            view = await read_window(call, each) if await call.guard.shows(each) else None
        except DeskhandError as error:
            if error.code is not Code.APP_NOT_RESPONDING:
                raise
            return None
        view = await with_ocr(call, view) if view and view.is_empty else view
        if view and selector.css and each.is_tab and not view.withheld and await css_matches(call, view, selector):
            return view
        if view and any(State.OFFSCREEN not in node.states for node in selector.matches(view.tree, view.whole)):
            return view
        if view and await has_more_page(call, view):
            wide = await read_window(call, each, Reach(offscreen=True))
            pages = [node for node in wide.tree.walk() if node.role is Role.DOCUMENT]
            if any(page.path_to(node.id) for node in selector.matches(wide.tree, wide.whole) for page in pages):
                return view
    return None


async def wait_for_expected(call: Call, window: Window) -> View | None:
    async for _ in retry("the expected element"):
        if view := await shows_expected(call, window):
            return view
    return None


def with_expected(call: Call, evidence: Evidence, showed: bool) -> Evidence:
    """A value that was read back wrong still fails."""
    if evidence.read_back.found is Found.WRONG:
        return evidence
    if not showed:
        missing = wrong(f"{call.options.expect} did not show within {call.deadline.elapsed_ms} ms")
        return Evidence(missing)
    read_back = replace(evidence.read_back, found=Found.INTENDED)
    return Evidence(read_back, response=f"{call.options.expect} showed")
