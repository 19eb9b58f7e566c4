"""Scrolling, and measuring how far it went."""

import math
import re
import time
from dataclasses import dataclass, field, replace

from deskhand.backends.protocols import Position, Reach
from deskhand.engine.act.aim import aim, scroller, wheel
from deskhand.engine.act.deliver import RESERVE_SECONDS, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Check, Found, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Modifier, Node, Point, Rect, Role, State
from deskhand.model.ordering import way_to
from deskhand.model.render import describe
from deskhand.model.text import fold, quote
from deskhand.waiting import retry

_EDGES = {(True, True): "bottom", (True, False): "top", (False, True): "right", (False, False): "left"}
# How long smooth scrolling, and a browser's reports of it, may go on.
_SMOOTH_SCROLL_SECONDS = 2.5
_MAX_TURNS, _MAX_NOTCHES, _MAX_LEAP = 100, 16, 1 << 14
_Rows = dict[tuple[str, str], Rect | None]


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


@dataclass(frozen=True, slots=True)
class ScrollUntil:
    """For a list that builds its rows only as they come near the view."""

    text: str
    across: int
    down: int
    # Default: what scrolls round the target.
    pane: Node | None = field(default=None, kw_only=True)

    async def __call__(self, scene: Scene) -> Delivery | Already:
        area, notches, start = self.pane or scroller(scene.view, scene.node), 1, Delivery(scene)
        point = area.bounds.center if area.bounds else scene.point
        assert point
        (view, rows), most = await _rows(scene, area), _MAX_NOTCHES
        if (found := self._among(view, area)) and found.bounds:
            return Already("it shows already", {"scrolled": False})
        if scene.window.is_tab and self.down:  # where one event of the wheel goes any distance
            view, rows = await self._leap(scene, area, point, view, rows)
        for _ in range(_MAX_TURNS):
            if found := self._among(view, area):
                scene.call.deadline.reserve(RESERVE_SECONDS + _SMOOTH_SCROLL_SECONDS)
                await _at_rest(start, await read_window(scene.call, scene.window), area)
                now = (await read_window(scene.call, scene.window)).same(found) or found._replace(
                    states=found.states | {State.OFFSCREEN}
                )
                await aim(replace(scene, element=replace(scene.element, node=now)), Aim.IN_VIEW)
                return replace(start.expecting(self._check(area)), data={"scrolled": True})
            earlier = rows
            view, rows = await self._turn(scene, area, point, notches, earlier)
            if rows == earlier:  # its end, unless a busy app is only late
                view, rows = await self._turn(scene, area, point, 1, earlier)
            if rows == earlier:
                break
            moving = [key for key, box in rows.items() if not box or box != earlier.get(key)]  # a header stays
            kept = sum(key in earlier for key in moving)
            if not kept and notches > 1:  # rows may have slipped by unseen
                view, rows = await self._turn(scene, area, point, -notches, rows)
                notches = most = notches // 2
            elif 2 * kept > len(moving):
                notches = min(2 * notches, most)
        where = "its end" if rows == earlier else f"{_MAX_TURNS} turns of the wheel"
        message = f"{describe(area)} did not show {quote(self.text)} up to {where}"
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, "It stays there. Try the other direction, or its filter.")

    async def _leap(self, scene: Scene, area: Node, point: Point, view: View, rows: _Rows) -> tuple[View, _Rows]:
        """Through rows that are in order, by ever longer steps and then by halving. If that fails, back again."""
        notches, onward, has_passed = 1, 0, False
        for _ in range(_MAX_TURNS):
            if self._among(view, area):
                return view, rows
            way = way_to(self.text, [(name, box) for (_, name), box in rows.items() if box]) * (
                1 if self.down > 0 else -1
            )
            has_passed |= way < 0
            notches = notches // 2 if has_passed else min(2 * notches, _MAX_LEAP)
            if not way or not notches:
                break
            earlier, onward = rows, onward + notches * (way > 0)
            view, rows = await self._turn(scene, area, point, way * notches, rows)
            if rows == earlier:
                break
        return await self._turn(scene, area, point, -onward, rows) if onward else (view, rows)

    async def _turn(self, scene: Scene, area: Node, point: Point, notches: int, last: _Rows) -> tuple[View, _Rows]:
        """The rows once they have moved and come to rest."""
        scene.call.deadline.reserve(RESERVE_SECONDS + _SMOOTH_SCROLL_SECONDS)
        step = wheel(scene, area, point, self.across * notches, self.down * notches)
        await (await deliver(scene, replace(step, is_preparation=True))).settle()
        since = math.inf
        async for _ in retry("more rows", 0, at_least=_SMOOTH_SCROLL_SECONDS):
            view, rows = await _rows(scene, area)
            if rows != last:
                last, since = rows, time.monotonic()
            elif time.monotonic() - since > scene.traits.lag / 3:
                break
        return view, rows

    def _among(self, view: View, area: Node) -> Node | None:
        pattern = re.compile(rf"(?<!\w){re.escape(fold(self.text))}(?!\w)")
        inside = reversed(_content(view, area))
        found = [node for node in inside if pattern.search(fold(node.name))]
        return next((node for node in found if node.bounds), found[0] if found else None)

    def _check(self, area: Node) -> Check:
        async def check(after: View) -> ReadBack:
            return INTENDED if (found := self._among(after, area)) and found.bounds else UNKNOWN

        return check


async def _rows(scene: Scene, area: Node) -> tuple[View, _Rows]:
    """Where each text in an area lies, those out of view among them."""
    view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    return view, {(node.context, node.name): node.bounds for node in _content(view, area) if node.name}


def _content(view: View, area: Node) -> list[Node]:
    """Pruning drops a pane that has no role, and keeps what is in it."""
    inside = {node.id for pane in view.whole.path_to(area.id)[-1:] for node in pane.walk()}
    return [node for node in view.tree.walk() if node.id in inside or not inside]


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
