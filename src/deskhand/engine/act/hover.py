"""Bringing back what shows only under the pointer.

A hover in the foreground ends when the person gets their pointer back, and takes with it the buttons or the submenu
that it brought up. An action on one of those first leads the pointer the same way again.
"""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.plan import Scene
from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Node, Point, Window
from deskhand.model.selector import Ref, Selector, Target
from deskhand.waiting import retry

_SHOWING_SECONDS = 2
# What still shows so long after a hover began does not need the pointer.
_LASTING_SECONDS = 8


class Stop(NamedTuple):
    node: Node
    point: Point
    # The window with the pointer there, and what was new in it.
    view: View
    brought: list[Node]
    when: float


@dataclass(slots=True)
class Trails:
    """For each window, the last hovers, each on something that one before it brought up."""

    stops: dict[str, list[Stop]] = field(default_factory=dict)


def _brought(before: View, after: View) -> list[Node]:
    known = {node.id for node in before.whole.walk()}
    return [node for node in after.tree.walk() if node.id not in known]


def _looks(nodes: list[Node]) -> list[tuple[object, ...]]:
    return [(node.role, node.name, node.hint) for node in nodes]


async def note_stop(scene: Scene) -> None:
    """After an action, with the pointer still there. Only a hover in the foreground counts."""
    call, point = scene.call, scene.point
    is_hover = call.session.window_state(scene.window).hovered is scene.node and not call.session.holding
    if not (point and is_hover and scene.traits.web and call.sent.route is Route.FOREGROUND):
        return
    async for _ in retry("what the pointer brings up", 0, at_least=scene.traits.lag):
        view = await read_window(scene.call, scene.window)
        if brought := _brought(scene.view, view):
            break
    trails = scene.call.session.state(Trails).stops
    earlier = _leading_to(trails.get(scene.window.id, []), {scene.node.id})
    trails[scene.window.id] = [*earlier, Stop(scene.node, point, view, brought, time.monotonic())]


def _leading_to(stops: list[Stop], ids: set[str]) -> list[Stop]:
    ends = [at for at, stop in enumerate(stops) if any(node.id in ids for node in stop.brought)]
    return stops[: ends[0] + 1] if ends else []


def trail_to(call: Call, window: Window, target: Target | None) -> list[Stop]:
    """The hovers that brought a target up."""
    stops = call.session.state(Trails).stops.get(window.id, [])
    if isinstance(target, Ref) and (known := call.session.refs.get(target.number)):
        return _leading_to(stops, {known.node.id})
    if isinstance(target, Selector) and stops:
        return _leading_to(stops, {node.id for node in target.matches(stops[-1].view.tree)})
    return []


async def _once_left(scene: Scene, stop: Stop) -> View:
    """The window without the pointer. A menu may close after a delay, and the tree tells of that later still."""
    view, seconds = scene.view, min(_SHOWING_SECONDS, stop.when + _LASTING_SECONDS - time.monotonic())
    async for _ in retry("what the pointer brought up to go", 0, at_least=max(0, seconds)):
        if not all(map(view.same, stop.brought)):
            break
        view = await read_window(scene.call, scene.window)
    return view


async def retrace(scene: Scene, stops: list[Stop]) -> None:
    """Unless the page has moved on. What comes up may be built anew, and gets its old refs if it is all alike."""
    call, before, first = scene.call, await _once_left(scene, stops[-1]), stops[0].node
    now = before.same(first)
    if not now or (now.key, now.bounds) != (first.key, first.bounds) or all(map(before.same, stops[-1].brought)):
        return
    for at, stop in enumerate(stops):

        async def by_input(sender: Sender, point: Point = stop.point) -> None:
            for _ in range(2):  # the motion that comes with the pointer's entry may be dropped
                await sender.hands.move(point)
                await sender.settle()

        await deliver(scene, Step(InputKind.CLICK, by_input, is_preparation=True))
        async for _ in retry("what the pointer brought up to return", 0, at_least=_SHOWING_SECONDS):
            view = await read_window(call, scene.window)
            if _looks(brought := _brought(before, view)) == _looks(stop.brought):
                for old, new in zip(stop.brought, brought, strict=True):
                    call.session.refs.pass_on(scene.window.id, old.key, new)
                break
        call.session.state(Trails).stops[scene.window.id][at] = Stop(
            stop.node, stop.point, view, brought, time.monotonic()
        )
        before = view
