"""Scrolling through a scroll area's bars."""

import HIServices as AX

from deskhand.backends.macos import ax, editing
from deskhand.backends.macos.elements import Entry
from deskhand.backends.protocols import Position, Undelivered

NOTCH_POINTS = 60
_BARS = (AX.kAXHorizontalScrollBarAttribute, AX.kAXVerticalScrollBarAttribute)
_TO_VISIBLE = "AXScrollToVisible"


def _ends(bar: ax.Element) -> tuple[float, float]:
    """From 0 to 1, unless the bar says otherwise."""
    return editing.number_range(bar) or (0.0, 1.0)


def _value(bar: ax.Element | None) -> float | None:
    """As a share of its range."""
    value, enabled = ax.several(bar, AX.kAXValueAttribute, AX.kAXEnabledAttribute) if bar else (None, None)
    # The bar of content that fits is disabled.
    if not isinstance(value, int | float) or enabled not in (None, True):
        return None
    low, high = _ends(bar)
    return min(1.0, max(0.0, (value - low) / (high - low)))  # a bounce takes the value past its ends


def position(area: ax.Element | None) -> Position | None:
    found = Position(*map(_value, ax.several(area, *_BARS))) if area else Position(None, None)
    return None if found == (None, None) else found


def by_points(area: ax.Element | None, dx: int, dy: int) -> None:
    if not area:
        raise Undelivered("it is in no scroll area")
    *bars, view, contents = ax.several(area, *_BARS, AX.kAXSizeAttribute, AX.kAXContentsAttribute)
    whole = ax.get(contents[0], AX.kAXSizeAttribute) if contents else None
    moves = [
        (bar, value + points / (whole[axis] - view[axis]))
        for axis, (bar, points) in enumerate(zip(bars, (dx, dy), strict=True))
        if points and whole and view and whole[axis] > view[axis] and (value := _value(bar)) is not None
    ]
    if not moves:
        raise Undelivered("it has no scroll bar that goes that way")
    for bar, value in moves:
        low, high = _ends(bar)
        ax.put(bar, AX.kAXValueAttribute, low + (high - low) * min(1.0, max(0.0, value)))


def reveal(entry: Entry) -> None:
    if _TO_VISIBLE in ax.actions(entry.element):
        return ax.perform(entry.element, _TO_VISIBLE)
    area = entry.placement.area
    view, own = area and ax.frame(area), ax.frame(entry.element)
    if not view or not own:
        raise Undelivered("it has no place in a scroll area")
    across = 0 if view.x <= own.x < view.right else own.x - view.x
    return by_points(area, across, own.center.y - view.center.y)
