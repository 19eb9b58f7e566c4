"""What the pointer does during a drag."""

import asyncio
import contextlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from deskhand.backends.protocols import Reach, Undelivered
from deskhand.engine.act.aim import scroller
from deskhand.engine.act.checks import before_drop
from deskhand.engine.act.deliver import Sender
from deskhand.engine.act.hit_test import point_now, spot
from deskhand.engine.act.plan import Scene
from deskhand.engine.act.through_page import ThroughPage
from deskhand.engine.coordinates import framed, visible_windows
from deskhand.engine.observe.read import read_window
from deskhand.engine.options import Route
from deskhand.engine.view import Element
from deskhand.engine.windows import describe_window
from deskhand.model import Button, DeskhandError, Modifier, Point, Window, WindowKind, failed
from deskhand.model.drops import Drop, Slot, edge, nearer_side, past_middle, slot_of
from deskhand.model.render import describe
from deskhand.waiting import note, retry

_STEPS, _MAX_STEPS, _STEP_PIXELS = 8, 24, 20
# A toolkit merges motions that come within one frame, and a drag would then skip its start.
_FRAME_SECONDS = 0.017
# How far the pointer goes to pick something up. Toolkits start a drag after 4 to 10 pixels.
_PICK_UP = (2, 6, 12, 16)
# Some pages start a drag only after the button has been down for a while, to tell it from a click.
_HOLD_SECONDS = 0.26
# A browser drops only where the page has said yes to `dragover`, which it repeats every 350 ms while a drag rests.
# It acts on the answer one `dragover` late, so this is time for two.
_DRAG_OVER_SECONDS = 0.8
# Within so many pixels of a list's edge, a browser scrolls it under a drag.
_SCROLLING_EDGE = 24
_RAISE_SECONDS = 2
_SCROLL_SECONDS, _SCROLL_INTERVAL, _MAX_FOLLOWS = 2, 0.1, 4


def end_slot(scene: Scene, goal: Scene) -> tuple[Slot, int | None]:
    """The item at the drag's end, and where in the same list the dragged one is."""
    dragged = scene.node if goal.window.id == scene.window.id else None
    slot = slot_of(goal.view.whole, goal.node, dragged)
    return slot, slot.index_of(dragged) if dragged else None


@dataclass(slots=True)
class Gesture:
    button: Button
    held: tuple[Modifier, ...]
    drop: Drop
    scene: Scene
    goal: Scene
    way: Sequence[Scene]

    async def trace(self, sender: Sender) -> None:
        """Follow the path exactly, as for drawing, selecting or moving a slider."""
        path = [await _point_now(each) for each in (self.scene, *self.way, self.goal)]
        self.scene.call.session.screen.pointer = path[-1]
        async with sender.holding(self.held):
            await sender.hands.move(path[0])
            await sender.hands.button(self.button, True)
            try:
                await _glide(sender, path, max(1, _STEPS // (len(path) - 1)))
                await _rest(sender)
                await sender.settle()
            finally:
                await sender.hands.button(self.button, False)

    async def carry(self, sender: Sender) -> None:
        """Pick something up, and let it go once the app under the pointer has had its say."""
        scene, hands = self.scene, sender.hands
        await self._require_route(sender)
        start, via = await _point_now(scene), [await _point_now(each) for each in self.way]
        end = self._end(await _point_now(self.goal)) if self.goal.point else None
        raised: list[Window] = []
        async with sender.holding(self.held):
            await hands.move(start)
            await hands.button(self.button, True)
            try:
                lifted = await self._pick_up(sender, start)
                if not end or (scene.traits.web and not self._crosses and _edge_beside(self.goal)):
                    lifted, end = await self._scroll_to_end(sender)
                if self._crosses_screen(sender):
                    await self._uncover(end, raised)
                elif self._crosses:
                    await hands.carry_to(self.goal.window)
                await self._travel(sender, [lifted, *via, end])
                end = await self._follow(sender, end)
                if self._crosses_screen(sender) and await self._above(end):
                    raise self._covered()
            except BaseException:
                await self._abandon(sender, start)
                raise
            finally:
                await hands.button(self.button, False)
                await self._cover_again(sender, raised)
        scene.call.session.screen.pointer = end

    @property
    def _crosses(self) -> bool:
        return self.goal.window.id != self.scene.window.id

    def _crosses_screen(self, sender: Sender) -> bool:
        """Whether the drop goes to whichever window is on top."""
        return self._crosses and sender.route is Route.FOREGROUND

    async def _require_route(self, sender: Sender) -> None:
        """A toolkit follows the real pointer through such a drag, and drops on whichever window is on top."""
        options = self.scene.call.options
        has_own_seat = self.scene.traits.has_own_seat and self.goal.traits.has_own_seat
        if sender.route is Route.FOREGROUND or has_own_seat or isinstance(sender.source, ThroughPage):
            return
        if self._crosses or (options.allows(Route.FOREGROUND) and self.scene.call.backend.input.foreground):
            raise Undelivered("drag and drop needs the real pointer")
        if self.goal.point and await self._above(self.goal.point):
            raise Undelivered("the window that covers this one would get the drop")

    def _end(self, point: Point) -> Point:
        scene, goal, drop = self.scene, self.goal, self.drop
        if goal.element.point or goal.element.text:
            return point
        slot, source = end_slot(scene, goal)
        if drop is not Drop.ON:
            return edge(
                *(nearer_side(slot, drop, source) if scene.traits.web and source is not None else (slot, drop)), point
            )
        # Native lists drop into a row, and a row's label may be all that takes the drop.
        moved = past_middle(slot, point, source) if goal.node.role is scene.node.role else point
        return (
            moved if (box := goal.node.bounds if source is None else slot.item.bounds) and box.holds(moved) else point
        )

    async def _pick_up(self, sender: Sender, start: Point) -> Point:
        """The pointer stays on what is dragged, so that no neighbour makes way for it yet."""
        scene = self.scene
        await _rest(sender)
        await asyncio.sleep(_HOLD_SECONDS * scene.traits.web)
        box = scene.node.bounds or scene.window.bounds
        sign = 1 if start.x <= box.center.x else -1
        for distance in _PICK_UP:
            await sender.hands.move(point := Point(start.x + sign * distance, start.y))
            await _rest(sender)
        if not scene.traits.web and not self._crosses:
            # The press has selected the item, which is no sign that the drop did anything.
            self.scene = scene.rebased(await read_window(scene.call, scene.window))
        return point

    async def _scroll_to_end(self, sender: Sender) -> tuple[Point, Point]:
        """Where the pointer is then, and where it must go. An app scrolls while a drag rests near a list's edge."""
        goal = self.goal
        note("the drag's end is out of view or at its list's edge, so scrolling to it")
        middle = (scroller(self.scene.view, self.scene.node).bounds or goal.window.bounds).center
        await sender.hands.move(middle)
        await _rest(sender)
        with contextlib.suppress(Undelivered):
            await goal.accessibility.scrolling.reveal(goal.node)
        if not await self._find_goal(_SCROLL_SECONDS):
            message = f"{describe(goal.node)} is out of view, and did not scroll in, so nothing was dropped"
            raise failed(message, "Make the window larger, or drag in stages.")
        if side := _edge_beside(self.goal):
            slot = slot_of((await read_window(goal.call, goal.window, Reach(offscreen=True))).whole, goal.node)
            with contextlib.suppress(Undelivered):
                await goal.accessibility.scrolling.reveal(slot.items[max(0, min(len(slot.items) - 1, slot.at + side))])
                await self._find_goal(_SCROLL_SECONDS)
        return middle, self._end(spot(self.goal.node))

    async def _find_goal(self, seconds: float) -> bool:
        """Wait until the drag's end shows and is at rest."""
        goal, last = self.goal, self.goal.node.bounds
        await asyncio.sleep(goal.traits.lag / 2 * goal.traits.web)
        async for _ in retry("the drag's end to rest", 0, at_least=seconds, interval=_SCROLL_INTERVAL):
            view = await read_window(goal.call, goal.window)
            now = view.same(goal.node)
            if now and now.bounds and now.bounds == last and now.key == goal.node.key:
                self.goal = replace(goal, element=Element(view, now), point=spot(now))
                before_drop(self.goal, spot(now))
                return True
            last = now.bounds if now else None
        return False

    async def _travel(self, sender: Sender, path: list[Point]) -> None:
        start, end = path[-2:]
        if self.drop is not Drop.ON and not self._crosses:
            # Come to another list from its side. From above or below, its items would make way one by one.
            is_row = end_slot(self.scene, self.goal)[0].direction.x
            path.insert(-1, Point(end.x, start.y) if is_row else Point(start.x, end.y))
        for leg in itertools.pairwise(path):
            steps = min(_MAX_STEPS, int(math.dist(*leg)) // _STEP_PIXELS + 1)
            await _glide(sender, leg, steps if len(path) > 2 else max(_STEPS, steps))
        await self._hover(sender, end)

    async def _hover(self, sender: Sender, end: Point) -> None:
        """The first motion over an element only enters it. A later one asks whether it takes the drop."""
        for across in (1, 0) if self.goal.traits.web else (1, -1, 0):
            await sender.hands.move(Point(end.x + across, end.y))
            await _rest(sender, self.goal)
        await asyncio.sleep(_DRAG_OVER_SECONDS * self.goal.traits.web)
        await _rest(sender, self.goal)

    async def _follow(self, sender: Sender, end: Point) -> Point:
        """Go after the end if its list has scrolled, as it does under a drag that comes near its edge."""
        for _ in range(_MAX_FOLLOWS):
            was = self.goal
            if was.element.point or not any(each.omitted for each in was.view.whole.path_to(was.node.id)):
                return end
            if not await self._find_goal(_SCROLL_SECONDS):
                with contextlib.suppress(Undelivered):
                    await was.accessibility.scrolling.reveal(was.node)
                if not await self._find_goal(_SCROLL_SECONDS):
                    break
            if not _has_scrolled(was, self.goal):
                return end
            await self._hover(sender, end := self._end(Point(end.x, spot(self.goal.node).y)))
        message = f"{describe(self.goal.node)} kept moving away under the drag, so nothing was dropped"
        raise failed(message, "Scroll it to the middle of its list, and drag again.")

    async def _above(self, point: Point | None = None) -> list[Window]:
        """The windows that lie on the one where the drag ends, at a point or anywhere. Front first."""
        call, goal = self.scene.call, self.goal.window
        windows = await visible_windows(call, await call.backend.windows.windows())
        if all(each.id != goal.id for each in windows):
            raise failed(f"{describe_window(goal)} has gone, so nothing was dropped", "See what is open: list-windows")
        return [
            each
            for each in itertools.takewhile(lambda each: each.id != goal.id, windows)
            if each.kind is not WindowKind.POPUP or each.pid not in (goal.pid, self.scene.window.pid)
            if (framed(each).holds(point) if point else each.kind is not WindowKind.POPUP)
        ]

    async def _uncover(self, end: Point, raised: list[Window]) -> None:
        if not await self._above(end):
            return
        raised += await self._above()
        await self.scene.call.backend.input.seat.raise_window(self.goal.window)
        async for _ in retry("the window to come to the front", 0, at_least=_RAISE_SECONDS):
            if not await self._above(end):
                return
        raise self._covered()

    def _covered(self) -> DeskhandError:
        message = f"another window lies on {describe_window(self.goal.window)} there, so nothing was dropped"
        return failed(message, "Put the two side by side with `window move`, and drag again.")

    async def _cover_again(self, sender: Sender, raised: list[Window]) -> None:
        """Only once the drop has been handed over, which goes to the window that is on top by then."""
        if raised:
            await _rest(sender, self.goal)
        for window in reversed(raised):
            with contextlib.suppress(DeskhandError):
                await self.scene.call.backend.input.seat.raise_window(window)

    async def _abandon(self, sender: Sender, start: Point) -> None:
        """The button must come up, and that must drop nothing."""
        with contextlib.suppress(DeskhandError, Undelivered):
            if self._crosses_screen(sender):
                await sender.press("Escape")
            elif self._crosses:
                await sender.hands.carry_to(self.scene.window)
        with contextlib.suppress(DeskhandError, Undelivered):
            await sender.hands.move(start)


def _edge_beside(goal: Scene) -> int:
    """-1 or 1 if the end lies at the top or the bottom of a list that goes on there, and else 0."""
    area, box = scroller(goal.view, goal.node), goal.node.bounds
    if goal.element.point or not box or not area.bounds or not any(each.omitted for each in area.walk()):
        return 0
    return (area.bounds.bottom - box.bottom < _SCROLLING_EDGE) - (box.y - area.bounds.y < _SCROLLING_EDGE)


def _has_scrolled(was: Scene, now: Scene) -> bool:
    """Whether an item has moved together with its list, and has not just made way for the dragged one."""
    before, after = (slot_of(each.view.whole, each.node) for each in (was, now))
    places = {each.id: each.bounds for each in before.items}
    return was.node.bounds != now.node.bounds and all(places.get(each.id) != each.bounds for each in after.items)


async def _point_now(scene: Scene) -> Point:
    return scene.point if scene.element.text and scene.point else await point_now(scene, scene.node, scene.point)


async def _glide(sender: Sender, path: Sequence[Point], steps: int) -> None:
    for (start, end), step in itertools.product(itertools.pairwise(path), range(1, steps + 1)):
        await asyncio.sleep(_FRAME_SECONDS)
        across, down = (end.x - start.x) * step // steps, (end.y - start.y) * step // steps
        await sender.hands.move(Point(start.x + across, start.y + down))


async def _rest(sender: Sender, goal: Scene | None = None) -> None:
    """Until the apps have handled the pointer's last move. Waiting for quiet would open a folder that it rests on."""
    await asyncio.sleep(_FRAME_SECONDS)
    await sender.hands.catch_up()
    if goal and goal.window.pid != sender.scene.window.pid:
        await goal.call.backend.activity.catch_up(goal.window, _RAISE_SECONDS)
        await sender.hands.catch_up()
