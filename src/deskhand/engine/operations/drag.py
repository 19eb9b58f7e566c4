"""Dragging: along a path, or carrying something to another element, window or app."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.aim import aim, check_point
from deskhand.engine.act.checks import before_click, before_drop, confirm_if_password
from deskhand.engine.act.deliver import Step, deliver
from deskhand.engine.act.focus import set_pending_focus
from deskhand.engine.act.hit_test import covered, free_point
from deskhand.engine.act.perform import locate
from deskhand.engine.act.plan import Aim, Already, Delivery, Plan, Scene
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.sharing import wait_for_app
from deskhand.engine.act.verdict import ANY_RESPONSE, NO_READ_BACK, UNKNOWN, Expectation, Found, ReadBack, wrong
from deskhand.engine.call import Call
from deskhand.engine.coordinates import place, points_mean_screen, require_placed, visible_windows
from deskhand.engine.documents.record import note_action
from deskhand.engine.locate.targets import node_at, resolve, window_of
from deskhand.engine.observe.settle import settle
from deskhand.engine.operations.drag_gesture import Gesture, end_slot
from deskhand.engine.options import Options
from deskhand.engine.view import Element, View
from deskhand.engine.windows import describe_window, use
from deskhand.model import Button, Code, DeskhandError, Modifier, Point, Role, Window, failed, invalid
from deskhand.model.drops import Drop, slot_of
from deskhand.model.roles import ITEMS
from deskhand.model.selector import Selector, Target
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

# These are moved or drawn on where they are. Nothing is carried away from them.
_FIXED = (Role.SLIDER, Role.SCROLLBAR, Role.SEPARATOR, Role.CANVAS, Role.WINDOW, Role.DIALOG)
_CARRIED = ITEMS | {Role.CELL, Role.TAB}
_NAME_WINDOW = "If it is in another window, give its ref, or add --to-app or --to-window."


@dataclass(frozen=True, slots=True)
class Drag:
    via: Sequence[Target]
    to: Target
    button: Button
    held: tuple[Modifier, ...]
    drop: Drop = Drop.ON
    to_app: str | None = None
    to_window: str | None = None

    async def __call__(self, scene: Scene) -> Delivery | Already:
        call = scene.call
        try:
            goal = await self._goal(scene)
        finally:
            use(call, scene.window)
        crosses = goal.window.id != scene.window.id
        way = [await _waypoint(scene, target, anywhere=crosses) for target in self.via]
        if self.drop is not Drop.ON and goal.element.point:
            raise invalid(f"a point has no {self.drop}", "Drop it on the point, or name an element.")
        if _is_in_place(scene, goal, self.drop):
            return Already()
        carries = crosses or self.drop is not Drop.ON or _is_carried(scene, goal)
        if goal.point:
            before_drop(goal, goal.point)
        if carries:
            await confirm_if_password(goal, goal.node, "drop something into")
        await before_click(scene, self.button)
        set_pending_focus(scene, None)
        gesture = Gesture(self.button, self.held, self.drop, scene, goal, way)
        points = [] if crosses else [each.point for each in (scene, *way, goal) if each.point]
        delivery = await deliver(
            scene, Step(InputKind.DRAG, gesture.carry if carries else gesture.trace, points=points)
        )
        if crosses:
            await self._note_drop(goal, delivery.since)
            return Delivery(goal, delivery.since)
        if carries and not goal.element.point:
            delivery = replace(
                delivery, expected=_expecting_order(scene, goal if goal.point else gesture.goal, self.drop)
            )
        return replace(delivery, scene=gesture.scene)

    async def _goal(self, scene: Scene) -> Scene:
        """Where the drag ends. It has no point yet if that is out of view in the window where the drag starts."""
        call = scene.call
        with _options(call, self._goal_options(scene)):
            window = await self._goal_window(scene)
            if window.id == scene.window.id:
                element, point = await _aim_within(scene, self.to, may_scroll=True)
                if element.view.window.id == window.id:
                    return replace(scene, element=element, point=point)
                window = element.view.window
        require_placed([scene.window, window])
        if not await visible_windows(call, [window]):
            message = f"{describe_window(window)} is minimized or on another workspace; nothing was sent"
            raise failed(message, f"Bring it back first: focus-window --window {window.id}")
        await wait_for_app(call, window)
        scene.focus_watch.include(lambda pid: pid == window.pid)
        on_screen = isinstance(self.to, Point) and points_mean_screen(call) and not (self.to_app or self.to_window)
        with _options(call, call.options if on_screen else _naming(call, window)):
            return await aim(await locate(call, Plan(self.to, self), scene.focus_watch), Aim.AT_POINT)

    def _goal_options(self, scene: Scene) -> Options:
        options, title = scene.call.options, self.to_window
        first = self.to.steps[0] if isinstance(self.to, Selector) and not self.to.within else None
        if first and first.role in (Role.WINDOW, Role.DIALOG) and not any(map(first.fits, scene.view.tree.walk())):
            title = title or first.name
        return replace(options, app=self.to_app, window=title, handle=None) if self.to_app or title else options

    async def _goal_window(self, scene: Scene) -> Window:
        call = scene.call
        if isinstance(self.to, Point) and not (self.to_app or self.to_window):
            # With no window there, the error comes when the point is checked.
            try:
                return (await place(call, self.to))[0] if points_mean_screen(call) else scene.window
            except DeskhandError as error:
                if error.code is not Code.WINDOW_NOT_FOUND:
                    raise
                return scene.window
        return await window_of(call, None if isinstance(self.to, Point) else self.to)

    async def _note_drop(self, goal: Scene, since: float) -> None:
        """What the drop opens is the session's."""
        call = goal.call
        await settle(call, goal.window, since)
        with _options(call, _naming(call, goal.window)), contextlib.suppress(DeskhandError):
            await note_action(call, goal.element, goal.app_windows, since, may_open=True)


def _naming(call: Call, window: Window) -> Options:
    return replace(call.options, app=None, window=window.id, handle=None)


@contextlib.contextmanager
def _options(call: Call, options: Options) -> Iterator[None]:
    """A call's options name the window in which the drag starts, and its end may need others."""
    before, call.options = call.options, options
    try:
        yield
    finally:
        call.options = before


async def _aim_within(scene: Scene, target: Target, *, may_scroll: bool = False) -> tuple[Element, Point | None]:
    """Without scrolling, which would move the start of the drag. No point is given in another window, either."""
    if isinstance(target, Point):
        point = (await place(scene.call, target, scene.window))[1]
        await check_point(scene, point)
        return Element(scene.view, node_at(scene.view, point), point), point
    async for _ in retry("the drag's way to be uncovered"):
        try:
            element = await resolve(scene.call, target)
        except DeskhandError as error:
            error.suggestion += f" {_NAME_WINDOW}" * (may_scroll and error.code is Code.ELEMENT_NOT_FOUND)
            raise
        if element.view.window.id != scene.window.id or not element.node.bounds:
            if may_scroll:
                return element, None
            message = f"{target} is out of view, or in another window"
            raise invalid(message, "A drag passes only through what shows in the window where it starts.")
        if isinstance(found := await free_point(scene, element.view, element.node), Point):
            await check_point(scene, found)
            return element, found
        cover = found
    raise covered(element.view, element.node, cover)


async def _waypoint(scene: Scene, target: Target, *, anywhere: bool) -> Scene:
    if anywhere and isinstance(target, Point):
        point = (await place(scene.call, target, scene.window))[1]
        return replace(scene, element=Element(scene.view, scene.view.tree, point), point=point)
    element, found = await _aim_within(scene, target)
    return replace(scene, element=element, point=found)


def _is_carried(scene: Scene, goal: Scene) -> bool:
    """Whether this may be drag and drop. No app says, so it goes by what is dragged and how the end is named."""
    if scene.node.role in _FIXED:
        return not goal.point
    return not goal.element.point or any(each.role in _CARRIED for each in scene.view.tree.path_to(scene.node.id))


def _is_in_place(scene: Scene, goal: Scene, drop: Drop) -> bool:
    slot, source = end_slot(scene, goal)
    # In a tree, the row above may lie at another depth.
    is_flat = all(each.role is not Role.TREE for each in goal.view.whole.path_to(goal.node.id))
    return drop is not Drop.ON and is_flat and source == slot.at + (1 if drop is Drop.AFTER else -1)


def _expecting_order(scene: Scene, goal: Scene, drop: Drop) -> Expectation:
    """Items are known by their words, since an app may build them anew or pass the words on to other rows."""
    slot, source = end_slot(scene, goal)
    moved = (slot_of(scene.view.whole, scene.node).item if source is None else slot.items[source]).words()
    fixed, order = slot.item.words(), [each.words() for each in slot.items]
    pairs = {Drop.BEFORE: (moved, fixed), Drop.AFTER: (fixed, moved)}
    if not moved or not fixed or moved == fixed:
        return ANY_RESPONSE

    async def check(after: View) -> ReadBack:
        name, is_same_list = quote(shorten(fixed[0], 100)), False
        for holder in after.whole.walk():
            if fixed not in (now := [each.words() for each in holder.children if each.role is slot.item.role]):
                continue
            side = next((side for side, pair in pairs.items() if pair in itertools.pairwise(now)), None)
            if side and (side is drop or (drop is Drop.ON and now != order)):
                return ReadBack(Found.INTENDED, f"it is now {side} {name}" * (drop is Drop.ON))
            is_same_list |= sorted(now) == sorted(order)
        if drop is Drop.ON or after.popups or await windows_changed(scene):
            return NO_READ_BACK
        # From elsewhere, it may have arrived under other words.
        if source is None and not is_same_list:
            return NO_READ_BACK
        return wrong(f"it was dropped, and is not {drop} {name}") if is_same_list else UNKNOWN

    return Expectation(check)
