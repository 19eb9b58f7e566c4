"""GTK 4.8 keeps the last position of what it no longer shows: rows scrolled away, and a stack's other pages.

No state tells them from what shows. A hit test does.
"""

import functools
from collections.abc import Collection, Sequence

from deskhand.backends.atspi import scrollbars
from deskhand.backends.atspi.codes import ACCESSIBLE, NULL, SHOWING
from deskhand.backends.atspi.dbus import get
from deskhand.backends.atspi.elements import Element
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.backends.atspi.items import Item, Plane
from deskhand.backends.protocols import Reach
from deskhand.model import Point, Rect, Role
from deskhand.model.roles import COLLECTIONS

_MAX_DEPTH = 40
_BORDER = 2
# A list with this many elements may have any number of rows.
POOL = 200


async def drop_hidden(peer: Endpoint, plane: Plane, items: list[Item], reach: Reach) -> None:
    """This must follow the walk, since a hit test names only elements that have been read."""
    for parent in items:
        area = parent.visible
        if not area or parent.offscreen or len(parent.children) < 2:
            continue
        shifted = plane.shifted(parent.shift)
        if parent.role is Role.GROUP and await _is_stack(peer, parent):
            pages = {child.path: spots for child in parent.children if (spots := _spots(child))}
            for spot in [spot for spots in pages.values() for spot in spots] if len(pages) > 1 else ():
                if front := await _child_at_point(peer, shifted, parent.path, pages, spot):
                    parent.children = [child for child in parent.children if child.path == front]
                    break
        elif parent.role is Role.GROUP:
            await _drop_unmapped_pages(peer, shifted, parent, area.center)
        elif parent.role in COLLECTIONS:
            rows = [(child.path, child.box) for child in parent.children if child.box and not child.offscreen]
            has_more = await _has_unlisted_rows(peer, parent, area)
            parent.virtual = (parent.count or 0) >= POOL or has_more
            parent.omitted += has_more
            away = dict(rows).keys() - set(await rows_in_view(peer, shifted, parent.path, rows))
            for child in parent.children:
                for item in _below(child) if child.path in away else ():
                    item.offscreen = True
            if not reach.offscreen:
                parent.children = [child for child in parent.children if child.path not in away]
                parent.omitted += len(away)


async def _drop_unmapped_pages(peer: Endpoint, plane: Plane, parent: Item, middle: Point) -> None:
    """libadwaita's stacks look just like an overlay, whose layers all show. But a hidden page contains no point."""
    pages = [
        (child, child.box.center)
        for child in parent.children
        if child.box and child.box.holds(middle) and child.shift == parent.shift
    ]
    if len(pages) < 2:
        return
    answers = await peer.many([plane.contains(page.path, point) for page, point in pages])
    if any(answers):
        hidden = [page for (page, _), answer in zip(pages, answers, strict=True) if answer is False]
        parent.children = [child for child in parent.children if child not in hidden]


async def _has_unlisted_rows(peer: Endpoint, holder: Item, view: Rect) -> bool:
    """GTK 4.24 lists only the rows in view. The scroll bar of their pane tells whether there are more."""
    rows = [child.box for child in holder.children if child.box and child.has(SHOWING)]
    if not rows or len(rows) != holder.count or not holder.parent or holder.parent.role is not Role.SCROLLAREA:
        return False
    bar = (await scrollbars.find(Element(peer, holder.parent.path))).get(False)
    span, whole = await bar.values() if bar else None, functools.reduce(Rect.union, rows)
    return bool(span and span[2] - span[0] > max(whole.height, view.height) + rows[0].height)


async def _is_stack(peer: Endpoint, parent: Item) -> bool:
    """An overlay's children lie on each other too. But a stack's name a page as their parent."""
    first, second = parent.children[:2]
    if not (first.box and second.box and first.box.overlap(second.box)):
        return False
    found = await peer.one(get(first.path, ACCESSIBLE, "Parent"))
    return bool(found and found[1] != parent.path)


def _below(item: Item) -> list[Item]:
    return [item, *(each for child in item.children for each in _below(child))]


def _spots(page: Item) -> list[Point]:
    """A few places at which a page would be hit, if it showed."""
    return [seen.center for item in _below(page) if not item.children and (seen := item.visible)][:3]


async def _child_at_point(
    peer: Endpoint, plane: Plane, parent: str, children: Collection[str], point: Point
) -> str | None:
    found = await peer.one(plane.at(parent, point))
    for _ in range(_MAX_DEPTH):
        if not found or found[1] in (NULL, parent):
            break
        if found[1] in children:
            return str(found[1])
        found = await peer.one(get(found[1], ACCESSIBLE, "Parent"))
    return None


def _follows(earlier: Rect, later: Rect) -> bool:
    return (later.y, later.x) > (earlier.y, earlier.x) and not earlier.grown(*[-_BORDER] * 4).overlap(later)


async def rows_in_view(peer: Endpoint, plane: Plane, parent: str, rows: Sequence[tuple[str, Rect]]) -> list[str]:
    """Of rows that all claim a place in the view, those that have it: one run with rising positions."""
    runs: list[list[tuple[str, Rect]]] = []
    for row in rows:
        if runs and _follows(runs[-1][-1][1], row[1]):
            runs[-1].append(row)
        else:
            runs.append([row])
    run = max(runs, key=len, default=[])
    if len(runs) > 1:
        hit = await _child_at_point(peer, plane, parent, dict(rows), run[len(run) // 2][1].center)
        run = next((each for each in runs if hit in dict(each)), run)
    return [path for path, _ in run]
