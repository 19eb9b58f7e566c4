"""Which part of the screen each stream shows. A portal may leave out a stream's position, its size or both."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dbus_fast import Variant

from deskhand.model import Display, Rect


class Stream(NamedTuple):
    node: int
    area: Rect


def placed(offered: Sequence[tuple[int, Mapping[str, Variant]]], layout: Sequence[Display]) -> list[Stream]:
    """A stream that could be either of two displays is left out: a guess would send clicks to the wrong one."""
    streams: list[Stream] = []
    for node, properties in sorted(offered, key=lambda stream: "position" not in stream[1]):
        corner, size = (tuple(properties[name].value) if name in properties else None for name in ("position", "size"))
        free = [each for each in layout if not any(stream.area.holds(each.bounds.center) for stream in streams)]
        if corner and size:
            areas = {Rect(*corner, *size)}
        elif corner:
            areas = {each.bounds for each in free if each.bounds[:2] == corner}
        else:
            areas = {each.bounds for each in free if not size or _has_size(each, size)}
        if len(areas) == 1:
            streams.append(Stream(node, areas.pop()))
    return streams


def _has_size(display: Display, size: Sequence[int]) -> bool:
    """In points or in pixels. A display's scale is known to two places."""
    return any(
        all(abs(side * scale - other) <= side / 200 for side, other in zip(display.bounds[2:], size, strict=True))
        for scale in (1, display.scale)
    )
