"""Finding an empty checkbox in a cell's pixels. A toolkit may tell of a cell's box only while that is checked."""

from itertools import product, starmap

from PIL.Image import Image

from deskhand.engine.act.plan import Scene
from deskhand.engine.observe.screenshots import try_capture
from deskhand.model import Point, Rect
from deskhand.model.geometry import Projection

# So far from a cell's left edge, a point lies inside its box in the usual styles.
_INSIDE = 10
_SMALLEST, _CONTRAST, _CORNER = 10, 25, 2


async def empty_box(scene: Scene) -> Point | None:
    """The middle of a blank square at the start of the target, if one is drawn there."""
    cell = scene.node.bounds
    if not cell or cell.width <= _INSIDE or not (picture := await try_capture(scene.call, scene.window)):
        return None
    area = Projection(scene.window.bounds, Rect(0, 0, *picture.size)).rect_to_image(cell)
    square = _blank_square(picture.crop(area.corners).convert("L").resize((cell.width, cell.height)))
    return square.moved(cell.x, cell.y).center if square else None


def _blank_square(grey: Image) -> Rect | None:
    shades, width, middle = grey.tobytes(), grey.width, grey.height // 2

    def is_blank(x: int, y: int) -> bool:
        return abs(shades[y * width + x] - shades[middle * width + _INSIDE]) <= _CONTRAST

    # The outermost pixels are left out, since a grid's lines and the frame of the focus lie there.
    left = next((x for x in range(_INSIDE, 0, -1) if not is_blank(x, middle)), None)
    right = next((x for x in range(_INSIDE, width - 1) if not is_blank(x, middle)), None)
    top = next((y for y in range(middle, 0, -1) if not is_blank(_INSIDE, y)), None)
    bottom = next((y for y in range(middle, grey.height - 1) if not is_blank(_INSIDE, y)), None)
    if left is None or right is None or top is None or bottom is None:
        return None
    box = Rect(left, top, right - left, bottom - top)
    across, down = range(left + _CORNER, right - _CORNER + 1), range(top + _CORNER, bottom - _CORNER + 1)
    # The inside of a letter may be as large, but has no four straight sides.
    sides = [*product(across, (top, bottom)), *product((left, right), down)]
    is_square = box.width >= _SMALLEST and abs(box.width - box.height) <= _CORNER
    is_box = is_square and not any(starmap(is_blank, sides)) and all(starmap(is_blank, product(across, down)))
    return box if is_box else None
