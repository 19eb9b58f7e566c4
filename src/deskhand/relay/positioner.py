"""Where a pop-up goes, for those that the compositor is not told of."""

from dataclasses import dataclass

from deskhand.relay.damage import Box
from deskhand.relay.link import Link

# By the value of an anchor or a gravity, which way it points across and down.
_WAYS = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))
_SLIDE, _FLIP, _RESIZE = 1, 4, 16


@dataclass(slots=True)
class Positioner:
    size: tuple[int, int] = (1, 1)
    rect: Box = (0, 0, 0, 0)
    offset: tuple[int, int] = (0, 0)
    anchor: int = 0
    gravity: int = 0
    adjustments: int = 0

    def place(self, room: Box | None) -> Box:
        """Counted from the corner of its parent, as is the `room` that it should stay in."""
        (x, width), (y, height) = (self._along(axis, room) for axis in (0, 1))
        return x, y, width, height

    def _along(self, axis: int, room: Box | None) -> tuple[int, int]:
        length, allowed = self.size[axis], self.adjustments >> axis

        def start(sign: int) -> int:
            anchor, gravity = (sign * _WAYS[each % len(_WAYS)][axis] for each in (self.anchor, self.gravity))
            point = self.rect[axis] + self.rect[axis + 2] * (anchor + 1) // 2
            return point + sign * self.offset[axis] - length * (1 - gravity) // 2

        at = start(1)
        if not room:
            return at, length
        low, high = room[axis], room[axis] + room[axis + 2]
        if allowed & _FLIP and not low <= at <= high - length and low <= start(-1) <= high - length:
            at = start(-1)
        if allowed & _SLIDE:
            at = max(low, min(at, high - length))
        if allowed & _RESIZE and min(at + length, high) > max(at, low):
            at, length = max(at, low), min(at + length, high) - max(at, low)
        return at, length


def follow_positioners(link: Link) -> None:
    link.on_request("xdg_wm_base", create_positioner=lambda _, new: setattr(link.objects[new], "data", Positioner()))
    link.on_request(
        "xdg_positioner",
        set_size=lambda own, *size: setattr(own.data, "size", size),
        set_anchor_rect=lambda own, *rect: setattr(own.data, "rect", rect),
        set_offset=lambda own, *offset: setattr(own.data, "offset", offset),
        set_anchor=lambda own, anchor: setattr(own.data, "anchor", anchor),
        set_gravity=lambda own, gravity: setattr(own.data, "gravity", gravity),
        set_constraint_adjustment=lambda own, bits: setattr(own.data, "adjustments", bits),
    )
