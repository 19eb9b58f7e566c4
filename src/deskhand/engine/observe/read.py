"""Reading a window's tree, and rendering it as lines with a session's refs."""

import functools
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from deskhand.backends.protocols import NoTree, Reach
from deskhand.engine.call import Call
from deskhand.engine.coordinates import printed_bounds
from deskhand.engine.guard import blocked
from deskhand.engine.observe.conceal import concealed
from deskhand.engine.observe.drawn_names import with_drawn_names
from deskhand.engine.observe.holes import find_holes, is_decoration, with_holes
from deskhand.engine.observe.identifiers import with_identifiers
from deskhand.engine.observe.ocr import areas_without_tree, with_ocr_text, without_ocr_text
from deskhand.engine.observe.spare import SpareTree
from deskhand.engine.observe.withheld import admit_withheld, withheld_in, without_content
from deskhand.engine.view import View
from deskhand.engine.windows import all_windows, describe_window, known_notices
from deskhand.model import Node, Role, Window, WindowKind
from deskhand.model.render import Line, Renderer
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

SHOWING = Reach()
EVERYTHING = Reach(offscreen=True, menus=True)
_MAX_REREADS = 3

V = TypeVar("V", View, View | None)


async def read_window(call: Call, window: Window, reach: Reach = SHOWING) -> View:
    view, state = await _read_tree(call, window, reach), call.session.window_state(window)
    if state.holes and state.holes.found:
        view = with_holes(view, await find_holes(call, view))
    return await _with_text(call, view) if state.ocr_cache.enabled else view


async def read_until_same(view: V, read: Callable[[], Awaitable[V]]) -> V:
    """A busy app may have changed in the middle of the read that gave a view. None, for a closed window, is final."""
    for _ in range(_MAX_REREADS):
        earlier, view = view, await read()
        if not view or (earlier and view.tree == earlier.tree):
            break
    return view


async def with_ocr(call: Call, view: View, *, large: bool = False) -> View:
    """Add OCR text where the tree has none, and turn OCR on for later reads of the window.

    With `large`, a small canvas is no reason to turn it on.
    """
    read = await with_drawn_text(call, view, large=large)
    if read.ocr and not view.ocr and not (view.is_empty or read.ocr.texts or read.ocr.failure):
        return replace(read, ocr=None)
    return keep_ocr(call, read)


def keep_ocr(call: Call, view: View) -> View:
    call.session.window_state(view.window).ocr_cache.enabled |= bool(view.ocr)
    return view


async def with_drawn_text(call: Call, view: View, *, large: bool = False) -> View:
    """Mark the tree's holes, and add the text of those and of its canvases, for this once."""
    state = call.session.window_state(view.window)
    had_holes = state.holes and state.holes.found
    if not had_holes and (holes := await find_holes(call, view)):
        # An app may draw first, and fill its tree a moment later.
        async for _ in retry("the tree to fill a hole", 0, at_least=(await call.backend.apps.traits(view.window)).lag):
            if not (holes := await find_holes(call, await _read_tree(call, view.window, SHOWING))):
                break
        if holes:
            marked = with_holes(view, holes)
            marked = replace(marked, tree=without_ocr_text(marked.tree), ocr=None) if marked.ocr else marked
            read = await _with_text(call, marked, large=large)
            if not state.holes or not await is_decoration(call, read, holes):
                return read
            state.holes = state.holes._replace(found=[])
    return await _with_text(call, view, large=large)


async def _with_text(call: Call, view: View, *, large: bool = False) -> View:
    if view.ocr or view.withheld:
        return view
    cached = call.session.window_state(view.window).cached
    if not cached("without tree", (view.tree, large), lambda: areas_without_tree(view.tree, large=large)):
        return view
    tree, ocr = await with_ocr_text(call, view.window, view.popups, view.tree)
    return replace(view, tree=tree, ocr=ocr)


async def _read_tree(call: Call, window: Window, reach: Reach) -> View:
    await call.guard.admit(window)
    windows = [*await all_windows(call), *call.desktop.tabs.known()]
    call.session.forget_all_but([*windows, *known_notices(call)])
    call.desktop.passwords.forget_all_but({each.pid for each in windows})
    window = next((each for each in windows if each.id == window.id), window)
    popups = [
        each
        for each in windows
        if each.kind is WindowKind.POPUP and each.pid == window.pid and _belongs(each, window, windows)
        if not window.is_tab
    ]
    await call.backend.activity.follow(window)
    spare = call.session.state(SpareTree) if window.is_tab and reach == SHOWING else SpareTree()
    try:
        whole = spare.take(window.id) or await call.backend.accessibility.trees.read(window, popups, reach)
        spare.offer(window.id, whole)
    except NoTree as why:
        role = Role.DIALOG if window.kind is WindowKind.DIALOG else Role.WINDOW
        bare = Node(window.id, role, window.title, bounds=window.bounds)
        return View(window, popups, bare, bare, str(why), withheld=await withheld_in(call, window, bare))
    if await call.guard.blocks_page(window, whole):
        raise blocked(f"the page that window {window.id} now shows")
    if window.is_tab:
        window = replace(window, title=whole.name, bounds=whole.bounds or window.bounds)
    if not window.is_tab:
        whole = await with_drawn_names(call, window, popups, whole)
    if call.needs_identifiers:
        whole = await with_identifiers(call, whole)
    tree, whole = await concealed(call, window, whole)
    if withheld := await withheld_in(call, window, tree):
        tree, whole = without_content(tree), without_content(whole)
    return View(window, popups, tree, whole, withheld=withheld)


async def disclosed(call: Call, view: View, reach: Reach = SHOWING) -> View:
    """The view with nothing withheld, once the guard has agreed."""
    while view.withheld:
        await admit_withheld(call, view.window, view.withheld)
        view = await read_window(call, view.window, reach)
    return view


def _belongs(popup: Window, window: Window, windows: list[Window]) -> bool:
    owners = {each.id for each in windows if each.kind is not WindowKind.POPUP}
    return popup.owner == window.id or popup.owner not in owners


def track_self_changes(call: Call, view: View) -> None:
    """Whatever has changed since the session last read the window did so by itself, and is no proof of an action."""
    extras, history = call.backend.extras, call.session.window_state(view.window).history
    history.was_drawn(functools.partial(extras.silent_repaints, view.window))
    history.idled(view, functools.partial(extras.change_events, view.window))


def pending_focus(call: Call, view: View) -> Node | None:
    """The field that the last action edited without focusing it."""
    state = call.session.window_state(view.window)
    is_free = all(each.id in state.suggestions for each in view.popups)
    return view.same(state.pending_focus) if state.pending_focus and is_free else None


def renderer(call: Call, window: Window, *, bounds: bool = False, ids: bool = False) -> Renderer:
    refs = call.session.refs
    return Renderer(lambda node: refs.name(window.id, node), printed_bounds(call, window) if bounds else None, ids)


def heading(window: Window) -> str:
    states = [name for name in ("modal", "minimized", "maximized") if getattr(window, name)]
    size = f"{window.bounds.width}x{window.bounds.height}"
    return f"{describe_window(window)}" + f" {size}" * window.is_drawn + (f" ({', '.join(states)})" if states else "")


def _rendered(call: Call, window: Window, tree: Node, *, bounds: bool, ids: bool) -> list[Line]:
    title = heading(window)

    def render() -> list[Line]:
        call.session.refs.keep_steady(window.id, tree)
        return list(renderer(call, window, bounds=bounds, ids=ids).lines(tree, heading=title))

    source = tree, title, call.session.refs.dropped
    return render() if bounds or ids else list(call.session.window_state(window).cached("lines", source, render))


def lines(call: Call, view: View, tree: Node | None = None, *, bounds: bool = False, ids: bool = False) -> list[Line]:
    found = _rendered(call, view.window, tree or view.tree, bounds=bounds, ids=ids)
    pixels = "Use snapshot for its text, or screenshot for points (click 120,48)."
    if view.ocr:
        pixels = "Lines with @o are OCR. " * bool(view.ocr.texts) + "For what is not text, use screenshot and points."
    if view.withheld:
        what = quote(shorten(str(view.withheld[0]), 200))
        found.append(Line(1, f"... it shows {what}, which is left out. To read or use that is a sensitive action."))
    elif view.no_tree:
        found.append(Line(1, f"... no tree: {view.no_tree}. {pixels}"))
    elif view.is_empty:
        found.append(Line(1, f"... the app's tree says nothing of what this window holds. {pixels}"))
    if view.ocr and (error := view.ocr.failure):
        found.append(Line(1, f"... the text in its pixels was not read: {error.message}. {error.suggestion}"))
    return found
