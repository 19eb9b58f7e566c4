"""What a read works with: items, their coordinates, and the batch of calls that fills them in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from deskhand.backends.atspi import calls, codes
from deskhand.backends.atspi.codes import COMPONENT, SELECTION
from deskhand.backends.atspi.dbus import Request
from deskhand.backends.atspi.endpoint import Endpoint
from deskhand.model import Node, Point, Rect, Role

_NOWHERE = -(1 << 30)


class Plane(NamedTuple):
    """Turns an app's coordinates into the screen's. An app that scales itself counts in larger pixels."""

    # 0 for the screen's coordinates, 1 for the window's.
    system: int
    x: float = 0
    y: float = 0
    scale: float = 1

    def extents(self, path: str) -> Request:
        return Request(path, COMPONENT, "GetExtents", "u", (self.system,))

    def rect(self, extents: Sequence[int] | None) -> Rect | None:
        if not extents or extents[0] < _NOWHERE or extents[2] < 0 or extents[3] < 0:
            return None
        x, y, width, height = extents
        scale = self.scale
        return Rect(round(self.x + x * scale), round(self.y + y * scale), round(width * scale), round(height * scale))

    def at(self, path: str, point: Point) -> Request:
        return Request(path, COMPONENT, "GetAccessibleAtPoint", "iiu", self._place(point))

    def contains(self, path: str, point: Point) -> Request:
        return Request(path, COMPONENT, "Contains", "iiu", self._place(point))

    def _place(self, point: Point) -> tuple[int, int, int]:
        return round((point.x - self.x) / self.scale), round((point.y - self.y) / self.scale), self.system

    def shifted(self, by: tuple[int, int]) -> "Plane":
        return self._replace(x=self.x + by[0], y=self.y + by[1])


@dataclass(slots=True, eq=False)
class Item:
    """An element while it is being read. `kind` is its AT-SPI role, and `flags` its states."""

    path: str
    parent: "Item | None" = None
    flags: int | None = None
    kind: int | None = None
    name: str | None = None
    description: str | None = None
    count: int | None = None
    paths: list[str] | None = None
    role: Role = Role.GROUP
    # Its whole rectangle, and the part of the screen in which it can show.
    box: Rect | None = None
    clip: Rect | None = None
    shift: tuple[int, int] = (0, 0)
    # How many of its pixels make one of the window's.
    density: float = 1
    depth: int = 0
    in_page: bool = False
    scrolls: bool = False
    offscreen: bool = False
    omitted: int = 0
    # Whether it lists a child that has no element.
    lost: bool = False
    children: list["Item"] = field(default_factory=list)
    # Filled in once the shape of the tree is known.
    text: str | None = None
    cut: int = 0
    label: str | None = None
    attributes: dict[str, str] | None = None
    # The name of its first action.
    action: str | None = None
    hint: str = ""
    clickable: bool = False
    # It names a control that the browser does not tie it to.
    is_label: bool = False
    segmented: bool = False
    drawn: bool = False
    opaque: bool = False
    virtual: bool = False
    # The node of a table or a long list, with its rows.
    ready: Node | None = None
    built: Node | None = None
    # All that the walk knew of it when it went on to its children.
    setting: tuple[object, ...] = ()

    def has(self, flag: int) -> bool:
        return bool((self.flags or 0) & flag)

    @property
    def visible(self) -> Rect | None:
        return self.box.overlap(self.clip) if self.box and self.clip else self.box

    def below(self) -> Iterator["Item"]:
        for child in self.children:
            yield child
            yield from child.below()

    def set_flags(self, words: Any) -> None:
        self.flags = codes.bits(words)


class Batch:
    """Calls gathered from many places and sent together. Each reply goes to an item's attribute, or to a callback."""

    def __init__(self, peer: Endpoint) -> None:
        self._peer = peer
        self._calls: list[Request] = []
        self._targets: list[tuple[Item, str | Callable[[Item, Any], None]]] = []

    def add(self, call: Request, item: Item, target: str | Callable[[Item, Any], None]) -> None:
        self._calls.append(call)
        self._targets.append((item, target))

    async def send(self) -> None:
        """Send the calls, and then any that their callbacks add."""
        while self._calls:
            batch, targets, self._calls, self._targets = self._calls, self._targets, [], []
            for (item, target), reply in zip(targets, await self._peer.many(batch), strict=True):
                if isinstance(target, str):
                    setattr(item, target, reply)
                else:
                    target(item, reply)

    def read_selected(self, combo: Item, parent: str) -> None:
        """Put the name of `parent`'s selected child into a combo box's `text`."""

        def on_option(combo: Item, reply: Any) -> None:
            if path := calls.path_of(reply):
                self.add(calls.name(path), combo, lambda combo, name: setattr(combo, "text", name or combo.text))

        self.add(Request(parent, SELECTION, "GetSelectedChild", "i", (0,)), combo, on_option)


def is_icon_row(item: Item) -> bool:
    """A row of an app's own list or grid that shows a picture and no words."""

    def shows_words(part: Item) -> bool:
        return any(each.role not in (Role.GROUP, Role.IMAGE) or shows_words(each) for each in part.children)

    return item.role is Role.LISTITEM and not item.in_page and bool(item.children) and not shows_words(item)
