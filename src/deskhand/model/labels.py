"""Where to put labels on a picture, so that each is by its element and none hides another."""

from collections.abc import Callable, Iterator, Sequence

from deskhand.model.geometry import Rect

# How far from its element a label may lie, in label heights.
_MAX_STEPS = 6
# Each step away is as bad as hiding this share of the label's size.
_STEP_COST = 1.0


def _touching(box: Rect, width: int, height: int) -> Iterator[Rect]:
    """The best first: on the element's upper edge, beside it, inside it, below it."""
    left, right, middle = box.x, box.right - width, box.center.y - height // 2
    corners = [
        *((left, box.y - height), (right, box.y - height), (box.x - width, middle), (box.right, middle)),
        *((right, box.y), (left, box.y), (right, box.bottom - height), (left, box.bottom), (right, box.bottom)),
    ]
    return (Rect(x, y, width, height) for x, y in corners)


def _ring(box: Rect, width: int, height: int, step: int) -> Iterator[Rect]:
    for across in range(-step, step + 1):
        for down in range(-step, step + 1):
            if step in (abs(across), abs(down)):
                yield Rect(
                    box.x + across * (width + 1), box.center.y - height // 2 + down * (height + 3), width, height
                )


def _area(box: Rect | None) -> int:
    return box.width * box.height if box else 0


def place_labels(
    boxes: Sequence[Rect], sizes: Sequence[tuple[int, int]], picture: Rect, detail: Callable[[Rect], float]
) -> list[Rect | None]:
    """A place for each box's label, or None where there is no room. `detail` is how much a label would hide, 0 to 1."""
    places: list[Rect | None] = [None] * len(boxes)
    taken: list[Rect] = []
    # Small elements have the fewest good places, so they choose first.
    for index in sorted(range(len(boxes)), key=lambda each: _area(boxes[each])):
        box, (width, height) = boxes[index], sizes[index]
        reach = (_MAX_STEPS + 1) * (width + 1), (_MAX_STEPS + 1) * (height + 3)
        around = box.grown(reach[0], reach[0], reach[1], reach[1])
        labels = [each for each in taken if each.overlap(around)]
        # A label that lies on another element would be taken for that one's.
        others = [each for each in boxes if each.overlap(around) and each.union(box) != each]
        free: list[tuple[float, Rect]] = []
        for step in range(_MAX_STEPS + 1):
            if free and min(free)[0] <= step * _STEP_COST:
                break
            for rank, spot in enumerate(_ring(box, width, height, step) if step else _touching(box, width, height)):
                if spot.overlap(picture) == spot and not any(spot.overlap(each) for each in labels):
                    hidden = 4 * detail(spot) + sum(_area(spot.overlap(each)) for each in others) / _area(spot)
                    free.append((hidden + step * _STEP_COST + rank / 100, spot))
        if free:
            places[index] = spot = min(free)[1]
            taken.append(spot.grown(1, 1, 1, 1))
    return places
