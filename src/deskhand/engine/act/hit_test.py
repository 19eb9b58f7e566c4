"""Choosing the point at which a click reaches an element, by asking the app what lies there."""

import re

from PIL import ImageChops

from deskhand.backends.protocols import Undelivered
from deskhand.engine.act.plan import Scene
from deskhand.engine.observe.read import read_window
from deskhand.engine.observe.screenshots import try_capture
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Point, Rect, Role, State, failed
from deskhand.model.geometry import Projection
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS, FIELDS
from deskhand.model.text import quote, shorten
from deskhand.waiting import note

_ROWS = (Role.CELL, Role.LISTITEM, Role.TREEITEM)
# A page shrinks a control to this, where it shows a picture in its place.
_HIDDEN_SIZE = 4
_INSET = 4
_SHORT_NAME = 4
_LONE_NUMBER = re.compile(r"\b\d+\b")
_TILE_HEIGHT = 48
_INK_CONTRAST = 40
# Ink with gaps no wider than a space. It must be wider than an arrow or a checkbox to be a label.
_INK_RUN, _MIN_LABEL = re.compile(rb"\xff(?:\x00{0,8}\xff)*"), 20


def spot(node: Node) -> Point:
    """Where a person would click an element."""
    box = node.bounds
    if not box:
        raise Undelivered("it has no place on the screen")
    # The room that a layout gives a checkbox past its label often takes no clicks, and a field's steppers lie right.
    if node.role in (Role.CHECKBOX, Role.RADIOBUTTON, Role.INCREMENTOR) or State.COLLAPSED in node.states:
        return Point(box.x + min(box.width // 2, 12), box.y + box.height // 2)
    if State.EXPANDED in node.states and node.role is Role.TOGGLEBUTTON:
        return Point(box.x + min(box.width // 2, 12), box.y + min(box.height // 2, 10))
    # A field may end in an icon that is a button but not in the tree. In a narrow field that reaches the middle.
    if node.role is Role.TEXTFIELD and State.MULTILINE not in node.states and box.width < 2 * box.height:
        return Point(box.x + min(box.width // 2, 10), box.center.y)  # past the padding, which takes no click
    return box.center


async def free_point(scene: Scene, view: View, node: Node, preferred: Point | None = None) -> Point | Node:
    """A point that hits the element or, if there is none, what covers it."""
    first, box = preferred or await _label_in_pixels(scene, node) or spot(node), node.bounds
    hit_test, path = scene.accessibility.hit_test, view.whole.path_to(node.id)
    if not box or len(path) < 2 or min(box[2:]) <= _HIDDEN_SIZE or view.window.minimized:
        return first
    points, inner = [first, *_other_points(path[-1], box)], _inner_controls(node)
    first, *others = [point for point in points if not any(each.holds(point) for each in inner)] or points
    # A pop-up is a window of its own, of which the hit test knows nothing.
    if not hit_test or any(popup.bounds.holds(first) for popup in view.popups):
        return first
    if not (cover := await hit_test.cover(view.window, path, first)):
        return first
    is_ancestor = any(each.id == cover.id for each in path)
    for point in others:
        under_cover = not is_ancestor and cover.bounds and cover.bounds.holds(point)
        if not under_cover and not await hit_test.cover(view.window, path, point):
            note(f"a {cover.role} is at the target's usual point, so taking another")
            return point
    return cover


def _inner_controls(node: Node) -> list[Rect]:
    """Where a click would go to a part that acts for itself, such as a row's Remove button.

    A part that says all that the whole says, such as the link that fills a list's item, stands for it.
    """
    words = set(node.words())
    controls = (each for each in node.walk() if each.role in CONTROLS | FIELDS or State.CLICKABLE in each.states)
    return [each.bounds for each in controls if each.bounds and set(each.words()) != words]


def _other_points(node: Node, box: Rect) -> list[Point]:
    """Its labels, its sides, and then its corners, where a link that wraps begins and ends."""
    labels = [each.bounds.center for each in node.walk() if each.role is Role.TEXT and each.bounds][:2]
    across, down = min(_INSET, box.width // 2), min(_INSET, box.height // 2)
    columns = box.x + across, box.right - 1 - across, box.center.x
    rows = box.center.y, box.y + down, box.bottom - 1 - down
    points = dict.fromkeys([*labels, *(Point(x, y) for y in rows for x in columns)])
    return [point for point in points if box.holds(point)]


async def _label_in_pixels(scene: Scene, node: Node) -> Point | None:
    """The end of a wide row's first words, which the tree does not place. Their start may be a checkbox.

    In a tile whose upper half is blank, since it has no icon, it is the name below.
    """
    box = node.bounds
    if not scene.traits.rows_need_label or node.role not in _ROWS or not box:
        return None
    is_wide = box.width >= 3 * box.height
    if scene.view.popups or not (is_wide or box.height >= _TILE_HEIGHT):
        return None
    if not (picture := await try_capture(scene.call, scene.window)):
        return None
    half = max(1, min(5, box.height // 4))
    across = Rect(box.x, box.center.y - half, box.width, 2 * half)
    band = across if is_wide else Rect(box.center.x - _INSET, box.y, 2 * _INSET, box.height)
    area = Projection(scene.window.bounds, Rect(0, 0, *picture.size)).rect_to_image(band)
    grey = picture.crop(area.corners).convert("L").resize((band.width, band.height))
    # Backgrounds and rules are the same from one line to the next.
    edges = ImageChops.difference(grey, ImageChops.offset(grey, 0, 1)).point(lambda step: 255 * (step > _INK_CONTRAST))
    if not is_wide:
        top = next((box.y + line for line, ink in enumerate(edges.getprojection()[1]) if ink and line), box.y)
        return Point(box.center.x, min(top + _INSET, box.bottom - 1)) if top > box.center.y else None
    columns = bytes(255 * bool(inked) for inked in edges.getprojection()[0])
    runs = [run.span() for run in _INK_RUN.finditer(columns)]
    # A short name is no wider than an arrow or a checkbox, and is told from those by lying further in.
    past_arrow = 2 * box.height if len(node.name) <= _SHORT_NAME else box.width
    label = next(((start, end) for start, end in runs if end - start >= _MIN_LABEL or start >= past_arrow), None)
    return Point(box.x + max(label[0], label[1] - _INSET), box.center.y) if label else None


def whole_cover(view: View, node: Node, hit: Node) -> Node:
    """The hit may be on any part of the cover. All that does not also hold the target belongs to it."""
    around = {each.id for each in view.whole.path_to(node.id)}
    return next((each for each in view.whole.path_to(hit.id) if each.id not in around and each.bounds), hit)


def covered(view: View, node: Node, cover: Node) -> DeskhandError:
    around, outer = {each.id for each in view.whole.path_to(node.id)}, whole_cover(view, node, cover)
    words = " ".join(dict.fromkeys(filter(None, map(str.strip, outer.words())))) if cover.id not in around else ""
    if not words:
        what = "a layer with no text"
    elif outer.name and outer.role is not Role.GROUP:
        what = describe(outer)
    else:
        what = f"a layer that says {quote(shorten(words, 100))}"
    return failed(
        f"{describe(node)} is covered by {what}, so it was not pressed",
        "Close what covers it, or give a longer --timeout. To click there all the same, give a point.",
    )


async def require_free_point(scene: Scene, view: View, node: Node, preferred: Point | None = None) -> Point:
    """For a step in the middle of an action, which cannot wait."""
    found = await free_point(scene, view, node, preferred)
    if not isinstance(found, Point):
        raise covered(view, node, found)
    return found


async def point_now(scene: Scene, node: Node, aimed: Point | None) -> Point:
    """Aim again just before the button goes down.

    Since the first aim, the call may have waited for the person, and the pointer's arrival may have moved things.
    """
    if aimed and scene.element.point and node is scene.node:
        return aimed
    if not scene.view.same(node) or not node.bounds:
        return aimed or spot(node)
    view = await read_window(scene.call, scene.window)
    # An app may build an element anew when the pointer comes over it.
    twins = (each for each in view.tree.walk() if (each.role, each.name) == (node.role, node.name))
    now = view.same(node) or next((each for each in twins if each.bounds == node.bounds), None)
    if not now and scene.traits.web and node.role is Role.TEXT:
        # What shows the hand only under the pointer has become a control, and pruning folds its words into it.
        now = next((each for each in view.whole.path_to(node.id)[-1:] if each.name == node.name), None)
    if not now or not now.bounds or _is_in_another_row(node, now):
        raise failed(f"{describe(node)} went just as it was to be pressed; nothing was sent", "Take a snapshot.")
    return await require_free_point(scene, view, now, aimed if now.bounds == node.bounds else None)


def _is_in_another_row(before: Node, now: Node) -> bool:
    """Toolkits reuse rows. One that has only gained words, or in which a number has changed, is still the same."""
    old, new = (set(_LONE_NUMBER.sub("", node.context).split("\n")) for node in (before, now))
    if before.role in _ROWS and before.name != now.name:
        return before.name not in now.name
    return bool(before.context) and not old - {""} <= new
