"""Holes: large areas of a window that show something, and that no element of its tree covers.

Most large uncovered areas are blank, and only pixels tell. So the answer is kept until the window draws there.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from deskhand.engine.call import Call
from deskhand.engine.observe.pages import is_loading
from deskhand.engine.ocr.cache import Holes
from deskhand.engine.ocr.detail import has_detail
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Rect, Role, State, WindowKind
from deskhand.model.coverage import covering, uncovered, with_node
from deskhand.model.geometry import Projection

# The share of its window from which an area is large.
_LARGE = 0.15
# Where a platform does not say what a window draws, an area is taken to stay blank for this long.
_BLANK_SECONDS = 10
_PREFIX = "hole-"


def is_hole(node: Node) -> bool:
    return node.id.startswith(_PREFIX)


def is_readable(view: View) -> bool:
    """A notification or a tray icon may have no pixels of its own."""
    return not view.withheld and view.window.kind in (WindowKind.NORMAL, WindowKind.DIALOG)


def _boxes(view: View) -> list[Rect]:
    return [node.bounds for node in covering(view.whole) if node.bounds and not is_hole(node)]


async def _detailed(call: Call, view: View, areas: Sequence[Rect], but: Sequence[Rect] = ()) -> list[Rect]:
    pixels = call.backend.pixels
    if not areas or not pixels.capture or not pixels.is_cheap() or view.window.minimized:
        return []
    try:
        picture = await pixels.capture.window(view.window)
    except DeskhandError:
        return []
    place = Projection(view.window.bounds, Rect(0, 0, *picture.size)).rect_to_image
    return [area for area in areas if has_detail(picture, place(area), [*map(place, but)])]


async def shows_more_than_tree(call: Call, view: View) -> bool:
    """Whether anything that may be text, however small, lies outside all elements."""
    return bool(await _detailed(call, view, [view.window.bounds], _boxes(view)))


async def find_holes(call: Call, view: View) -> list[Rect]:
    window, state, now = view.window, call.session.window_state(view.window), time.monotonic()
    known, least = state.holes, _LARGE * window.bounds.width * window.bounds.height
    if known and known.bounds != window.bounds:
        known = state.holes = None
    if not is_readable(view) or await is_loading(call, view):
        return []
    # An open menu is in the tree, and not in the window's pixels.
    if view.is_empty or view.popups:
        return known.found if known and view.popups else []
    drawn = call.backend.extras.repaints(window, known.checked) if known else None
    untouched = known and drawn is not None and not any(box.overlap(area) for box in drawn for area in known.uncovered)
    # A new hole takes a large repaint. One that the tree comes to fill need not take any.
    if known and untouched and not known.found and sum(box.width * box.height for box in drawn or ()) < least / 2:
        return []
    areas = state.cached("uncovered", view.whole, lambda: uncovered(window.bounds, _boxes(view), least))
    if known and areas == known.uncovered:
        if untouched:
            state.holes = known._replace(checked=now)
        if untouched or (drawn is None and now - known.checked < _BLANK_SECONDS):
            return known.found
    state.holes = Holes(window.bounds, now, areas, await _detailed(call, view, areas))
    return state.holes.found


async def is_decoration(call: Call, read: View, holes: Sequence[Rect]) -> bool:
    """A page's tree has its pictures and canvases. So where OCR finds no word, there are only frames and icons."""
    if not read.ocr or read.ocr.failure or not (await call.backend.apps.traits(read.window)).web:
        return False
    pages = [node.bounds for node in read.whole.walk() if node.role is Role.DOCUMENT and node.bounds]
    texts = (node for node in read.tree.walk() if State.RECOGNIZED in node.states)
    words = [node.bounds for node in texts if node.bounds and sum(map(str.isalnum, node.name)) > 1]
    return all(any(page.holds(hole.center) for page in pages) and not any(map(hole.overlap, words)) for hole in holes)


def with_holes(view: View, holes: Sequence[Rect]) -> View:
    """Each hole becomes a canvas."""
    if not holes or any(map(is_hole, view.tree.walk())):
        return view
    tree, whole = view.tree, view.whole
    for index, box in enumerate(holes):
        canvas = Node(f"{_PREFIX}{index}", Role.CANVAS, bounds=box)
        tree, whole = with_node(tree, canvas), with_node(whole, canvas)
    return replace(view, tree=tree, whole=whole)
