"""Scrolling, and measuring how far it went."""

import time
from dataclasses import dataclass, replace

from deskhand.backends.protocols import Position, Reach
from deskhand.engine.act.aim import aim, scroller, wheel
from deskhand.engine.act.deliver import deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Found, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import Modifier, Node, Point, Role, State
from deskhand.waiting import retry

_EDGES = {(True, True): "bottom", (True, False): "top", (False, True): "right", (False, False): "left"}
# How long smooth scrolling, and a browser's reports of it, may go on.
_SMOOTH_SCROLL_SECONDS = 2.5


@dataclass(frozen=True, slots=True)
class Scroll:
    across: int
    down: int
    held: tuple[Modifier, ...]

    async def __call__(self, scene: Scene) -> Delivery:
        area, point = scroller(scene.view, scene.node), scene.point
        if not scene.element.point and area.bounds and scene.node.id in (scene.view.tree.id, area.id):
            point = area.bounds.center
        assert point
        vertical, onward = bool(self.down), (self.down or self.across) > 0
        before = await _fraction(scene, scene.view, area, vertical)
        delivery = await deliver(scene, wheel(scene, area, point, self.across, self.down, self.held))

        async def check(after: View) -> ReadBack:
            if after.no_tree:
                return NO_READ_BACK
            after = await _at_rest(delivery, after, area)
            now = await _fraction(scene, after, area, vertical)
            if before is not None and now is not None and now != before:
                moved = (now > before) == onward
            else:
                moved = _has_shifted(_places(scene.view, area), _places(after, area), vertical, onward)
            found = Found.INTENDED if moved else None if None in (before, now) else Found.UNCHANGED
            edge = _EDGES[vertical, onward] if now == onward else None
            return ReadBack(found, data={"scrolled": moved if found else None, "after": now, "edge": edge})

        unknown = {"scrolled": None, "before": before, "after": before, "edge": None}
        return replace(delivery.expecting(check), data=unknown)


async def scroll_into_view(scene: Scene) -> Delivery | Already:
    if State.OFFSCREEN not in scene.node.states:
        return Already(data={"scrolled": False})

    async def check(after: View) -> ReadBack:
        return INTENDED if (now := after.same(scene.node)) and now.bounds else UNKNOWN

    return Delivery(await aim(scene, Aim.IN_VIEW), data={"scrolled": True}).expecting(check)


def _places(view: View, area: Node) -> dict[str, Point]:
    """Where the area's elements lie within it. So it is no scrolling when the area itself moves."""
    now = next(iter(view.whole.path_to(area.id)[-1:]), None)
    if not now or not (box := now.bounds):
        return {}
    inside = (node for child in now.children for node in child.walk() if node.role is not Role.SCROLLBAR)
    return {node.id: Point(node.bounds.x - box.x, node.bounds.y - box.y) for node in inside if node.bounds}


def _has_shifted(before: dict[str, Point], after: dict[str, Point], vertical: bool, onward: bool) -> bool:
    """Rows that merely come and go, as in a log, shift nothing, or shift it the other way."""
    steps = [after[name][vertical] - before[name][vertical] for name in before.keys() & after.keys()]
    if any(steps):
        return (sum(steps) < 0) == onward
    return bool(before.keys() - after.keys() and after.keys() - before.keys())


async def _at_rest(delivery: Delivery, view: View, area: Node) -> View:
    scene, last, since = delivery.scene, None, 0.0
    async for _ in retry("scrolling to stop", _SMOOTH_SCROLL_SECONDS):
        now = _places(view, area), await scene.accessibility.scrolling.position(area)
        if now != last:
            last, since = now, time.monotonic()
        # A browser reports new places only twice a second.
        elif time.monotonic() - since > (scene.traits.lag if scene.traits.web else scene.traits.lag / 2):
            break
        await delivery.settle()
        view = await read_again(scene) or view
    return view


async def _fraction(scene: Scene, view: View, area: Node, vertical: bool) -> float | None:
    if view.no_tree:
        return None
    path = view.whole.path_to(area.id)
    grid = path[-1].grid if path else None
    position = await scene.accessibility.scrolling.position(area) or Position(None, None)
    fraction = position.y if vertical else position.x
    if fraction is None and vertical and grid:
        shown = sum(
            row.children[:1] == () or row.children[0].role is not Role.COLUMNHEADER for row in path[-1].children
        )
        fraction = grid.first / (grid.rows - shown) if grid.rows > shown else None
    elif fraction is None and vertical:
        fraction = await _share_passed(scene, area)
    # Rounding must not claim an edge.
    return fraction if fraction in (None, 0, 1) else min(0.9999, max(0.0001, round(fraction or 0, 4)))


async def _share_passed(scene: Scene, area: Node) -> float | None:
    """With no scroll bar to ask, as in a page: of the elements out of view, the share that lies before the view."""
    path = (await read_window(scene.call, scene.window, Reach(offscreen=True))).whole.path_to(area.id)
    away = [State.OFFSCREEN in node.states for node in path[-1].walk() if not node.children] if path else []
    if all(away) or not any(away):
        return None
    passed, to_come = away.index(False), away[::-1].index(False)
    return passed / (passed + to_come) if passed + to_come else None
