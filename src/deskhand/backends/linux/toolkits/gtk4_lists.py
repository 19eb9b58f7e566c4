"""GTK 4.8 has elements for some 200 rows of a list, and 4.24 for those in view. So scroll, read, and go back."""

import itertools
from typing import NamedTuple

from deskhand.backends.atspi import scrollbars
from deskhand.backends.atspi.codes import VALUE
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.hooks import ReadSubtrees
from deskhand.backends.atspi.items import Plane
from deskhand.backends.linux.toolkits.gtk4_hidden import POOL, rows_in_view
from deskhand.backends.protocols import Reach, Rows
from deskhand.model import Role, failed
from deskhand.waiting import retry

# This many at each end may be rows that are kept for the selection or the focus, and lie far from the rest.
_STRAYS = 12
_LAYOUT_SECONDS = 3


class _Layout(NamedTuple):
    paths: list[str]
    # Which of them are in view, how far down the first of those is, and how far apart rows are.
    shown: range
    top: int
    pitch: int
    # In a grid, how many lie side by side.
    across: int


async def read_rows(element: Element, wanted: range, read: ReadSubtrees) -> Rows | None:
    bar, holder = (await scrollbars.find(element)).get(False), await _row_holder(element)
    span = await scrollbars.travel(bar) if bar else None
    layout = await _layout(read, holder) if holder else None
    if not bar or not span or not holder or not layout:
        return None
    if len(layout.paths) < POOL and len(layout.shown) + layout.across < len(layout.paths):
        return None  # it has rows that are out of view, and so has them all
    low, start, high = span
    total = round((await bar.get(VALUE, "MaximumValue") - low) / layout.pitch) * layout.across
    if total <= len(layout.paths) or high == low:
        return None
    texts, offset = await _texts(read, holder, layout, start - low), start
    try:
        if layout.across > 1:  # only the end shows how full the last line is
            if offset != high:
                await bar.set_value(offset := high)
                layout = await _next_layout(read, holder, layout)
            total -= -len(layout.shown) % layout.across
            texts |= await _texts(read, holder, layout, offset - low)
        wanted = range(wanted.start, min(wanted.stop, total))
        while missing := [row for row in wanted if row not in texts]:
            goal = min(high, low + missing[0] // layout.across * layout.pitch)
            if goal == offset:
                raise failed("the list's rows differ in height", "Use scroll and snapshot.")
            await bar.set_value(offset := goal)
            layout = await _next_layout(read, holder, layout)
            texts |= await _texts(read, holder, layout, offset - low)
    finally:
        if offset != start:
            await bar.set_value(start)
    if offset != start:
        await _next_layout(read, holder, layout)
    return Rows([], [texts[row] for row in wanted], total)


async def _next_layout(read: ReadSubtrees, holder: Element, old: _Layout) -> _Layout:
    """Rows are filled at once but placed at the next frame, which sends no event."""
    last = None
    async for _ in retry("the list's new layout", 0, at_least=_LAYOUT_SECONDS, interval=0.04):
        now = await _layout(read, holder)
        if now and now == last and now != old:
            return now
        last = now
    return last or old


async def _layout(read: ReadSubtrees, holder: Element) -> _Layout | None:
    peer, plane = holder.peer, Plane(1)
    paths = [child.path for child in await holder.children()]
    view, *boxes = map(plane.rect, await peer.many([plane.extents(path) for path in [holder.path, *paths]]))
    placed = {path: box for path, box in zip(paths, boxes, strict=True) if box and view and box.overlap(view)}
    await read(list(placed), Reach())  # a hit test names only what has been read
    shown = await rows_in_view(peer, plane, holder.path, list(placed.items()))
    tops = [placed[path].y for path in shown]
    pitch = min((after - before for before, after in itertools.pairwise(tops) if after != before), default=0)
    if not view or not pitch:
        return None
    indexes = range(paths.index(shown[0]), paths.index(shown[-1]) + 1)
    return _Layout(paths, indexes, tops[0] - view.y, pitch, tops.count(tops[0]))


async def _texts(read: ReadSubtrees, holder: Element, layout: _Layout, offset: float) -> dict[int, list[str]]:
    shift = round((layout.top + offset) / layout.pitch) * layout.across - layout.shown.start
    near = range(min(_STRAYS, layout.shown.start), max(len(layout.paths) - _STRAYS, layout.shown.stop))
    nodes = await read([layout.paths[index] for index in near], Reach(offscreen=True))
    words = {node.id: [each.name for each in node.walk() if each.role is Role.TEXT] for node in nodes}
    return {index + shift: words.get(holder.peer.name + layout.paths[index], []) for index in near}


async def _row_holder(element: Element) -> Element | None:
    """A column view keeps its rows in a list inside it, below its titles."""
    children = await element.children()
    if len(children) > 3:
        return element
    for child in children:
        if await child.role() is Role.LIST:
            return child
    return None
