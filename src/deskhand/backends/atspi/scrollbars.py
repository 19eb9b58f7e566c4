"""Finding an element's scroll bars, and how far they travel."""

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import COMPONENT, VALUE, Kind
from deskhand.backends.atspi.elements import Element
from deskhand.model import Role

_MAX_ANCESTORS = 6
_MAX_CHILDREN = 12


async def find(element: Element) -> dict[bool, Element]:
    """The nearest scroll bars, by whether they are horizontal."""
    for _ in range(_MAX_ANCESTORS):
        kind, count = await element.peer.many([calls.role(element.path), calls.count(element.path)])
        if codes.role(kind) is Role.DOCUMENT and element.peer.toolkit.web:
            break
        found = await _among(await element.children()) if 0 < (count or 0) <= _MAX_CHILDREN else {}
        if found or kind == Kind.SCROLL_PANE or not (parent := await element.parent()):
            return found
        element = parent
    return {}


async def _among(children: list[Element], nested: bool = False) -> dict[bool, Element]:
    found: dict[bool, Element] = {}
    for child in children:
        kind = await child.kind()
        if codes.role(kind) is Role.SCROLLBAR:
            box = await child.call(COMPONENT, "GetExtents", "u", 1)
            horizontal = box[2] > box[3] if box and box[2] != box[3] else bool(await child.flags() & codes.HORIZONTAL)
            # The value may be in a range inside the bar.
            found[horizontal] = child if await child.offers(VALUE) else await child.first_child() or child
        elif kind == Kind.FILLER and child.peer.toolkit.wrapped_scroll_bars and not nested:
            found |= await _among((await child.children())[:_MAX_CHILDREN], nested=True)
    return found


async def travel(bar: Element) -> tuple[float, float, float] | None:
    """A bar's first, present and last position."""
    found = await bar.values()
    if found and bar.peer.toolkit.range_includes_page and (box := await bar.call(COMPONENT, "GetExtents", "u", 1)):
        page = max(box[2:])
        return found[0], found[1], max(found[1], found[2] - page) if page else found[0]
    return found
