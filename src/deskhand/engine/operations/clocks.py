"""Setting a time in the picker that a page's read-only field opens."""

from collections.abc import Callable
from typing import NamedTuple

from deskhand.engine.act.deliver import RESERVE_SECONDS
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Check, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.field_text import compare
from deskhand.engine.operations.numbers import set_number
from deskhand.engine.operations.page_lists import ACCEPTS
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.select import Select
from deskhand.engine.view import View
from deskhand.model import Node, Rect, Role, State, unsupported
from deskhand.model.dates import Moment, Part, number_of, words
from deskhand.model.render import describe
from deskhand.model.roles import FIELDS
from deskhand.model.text import fold
from deskhand.waiting import retry

# How far a picker's parts lie from each other, and from their field, at most.
NEAR = 160
OPENING_SECONDS = 2
_HALVES = ("am", "pm")
_RANGES = {Part.HOUR: (0, 23), Part.MINUTE: (0, 59)}
_CONTROLS = FIELDS - {Role.PROGRESSBAR}
# Whether an element may be a part of the picker.
Among = Callable[[Node], bool]


class Clock(NamedTuple):
    hour: Node
    minute: Node
    # What shows AM or PM: one control that switches, or one for each. None on a clock of 24 hours.
    halves: list[Node]


def distance(one: Rect, other: Rect) -> int:
    return max(one.x - other.right, other.x - one.right, one.y - other.bottom, other.y - one.bottom, 0)


def near(box: Rect, reach: int = NEAR) -> Among:
    return lambda node: bool(node.bounds and distance(node.bounds, box) <= reach)


async def find_clock(scene: Scene, view: View, among: Among) -> Clock | None:
    """Its controls are known by their names, and sliders also by their ranges."""
    nodes = [each for each in view.tree.walk() if among(each) and each.id != scene.node.id]
    controls = [each for each in nodes if each.role in _CONTROLS]
    range_of = scene.accessibility.controls.number_range
    spans = {each.id: await range_of(each) for each in controls if each.role is Role.SLIDER}
    hours, minutes = (
        [each for each in controls if fold(each.name).startswith(part) or spans.get(each.id) == span]
        for part, span in _RANGES.items()
    )
    if len(minutes) != 1 or not (box := minutes[0].bounds):
        return None
    hours = sorted(filter(near(box), hours), key=lambda each: distance(each.bounds or box, box))
    if not hours:
        return None
    if spans.get(hours[0].id) == _RANGES[Part.HOUR]:
        return Clock(hours[0], minutes[0], [])
    halves = [each for each in filter(near(box, NEAR // 2), nodes) if _half(each) in _HALVES]
    return Clock(hours[0], minutes[0], [each for each in halves if each.role is Role.COMBOBOX] or halves)


def _half(node: Node) -> str:
    return fold(node.value or node.name).replace(".", "")


async def set_clock(scene: Scene, among: Among, moment: Moment) -> Delivery | None:
    """The last input that it took. The half comes last, since a picker may switch it as the hour passes 12."""
    last = None
    for part in (Part.HOUR, Part.MINUTE, Part.HALF):
        scene.call.deadline.reserve(RESERVE_SECONDS)
        view = await read_window(scene.call, scene.window)
        if not (clock := await find_clock(scene, view, among)):
            break
        hour = (moment[Part.HOUR] % 12 or 12) if clock.halves else moment[Part.HOUR]
        if part is Part.HALF:
            done = await _set_half(scene, view, clock.halves, _HALVES[moment[Part.HOUR] // 12])
        else:
            control, number = (clock.hour, hour) if part is Part.HOUR else (clock.minute, moment[part])
            done = await _set_part(scene.rebased(view, control), number)
        if done:
            await (last := done).settle()
    return last


async def _set_part(scene: Scene, number: int) -> Delivery | None:
    if scene.node.role is not Role.COMBOBOX:
        return await set_number(scene, str(number))
    options = await scene.accessibility.controls.options(scene.node)
    return await _choose(scene, next((each.name for each in options if number_of(each.name) == number), f"{number:02}"))


async def _choose(scene: Scene, option: str) -> Delivery | None:
    done = await Select(option)(scene)
    return done if isinstance(done, Delivery) else None


async def _set_half(scene: Scene, view: View, halves: list[Node], wanted: str) -> Delivery | None:
    if len(halves) == 1 and halves[0].role is Role.COMBOBOX:
        return await _choose(scene.rebased(view, halves[0]), wanted.upper())
    is_switch = len({_half(each) for each in halves}) == 1
    target = next((each for each in halves if (_half(each) == wanted) != is_switch), None)
    return await Click(raw=True)(scene.rebased(view, target)) if target else None


async def accepted(scene: Scene, picked: Delivery, box: Rect) -> Delivery:
    """A picker may stay open, and give the field its value only at an OK."""

    def accepting(view: View) -> list[Node]:
        buttons = (each for each in view.tree.walk() if each.role is Role.BUTTON and fold(each.name) in ACCEPTS)
        new = (each for each in buttons if not scene.view.same(each))
        return list(filter(near(box), new))

    if not accepting(picked.scene.view):
        return picked
    await picked.settle()
    view = await read_window(scene.call, scene.window)
    buttons = accepting(view)
    if len(buttons) != 1 or State.DISABLED in buttons[0].states:
        return picked
    return await Click()(scene.rebased(view, buttons[0]))


async def pick_time(scene: Scene, moment: Moment, text: str) -> Delivery:
    field = scene.node
    # A form may have an hour of its own. One that shows already is the field's only if it shows the field's time.
    clock = await find_clock(scene, scene.view, lambda _: True)
    is_open = bool(clock and _is_clock_of(field, clock))

    def among(node: Node) -> bool:
        return is_open or not scene.view.same(node)

    if not is_open:
        await (await Click(raw=True)(scene)).settle()
        async for _ in retry("a clock to open", 0, at_least=scene.traits.lag + OPENING_SECONDS):
            if clock := await find_clock(scene, await read_window(scene.call, scene.window), among):
                break
    if not clock or not clock.minute.bounds:
        message = f"{describe(field)} is read-only, and a click on it showed no controls for the hour and the minute"
        raise unsupported(message, "Take a snapshot: if a picker has opened, click the time in it.")
    done = await set_clock(scene, among, moment) or Delivery(scene)
    return (await accepted(scene, done, clock.minute.bounds)).expecting(_shows(field, text))


def _is_clock_of(field: Node, clock: Clock) -> bool:
    shown = [number_of(word) for word in words(field.value or "")[:2]]
    parts = [number_of(each.value or "") for each in (clock.hour, clock.minute)]
    hours = {each % 12 for each in (*shown[:1], parts[0]) if each is not None}
    return len(hours) == 1 and None not in parts and shown[1:] == parts[1:]


def _shows(field: Node, text: str) -> Check:
    async def check(after: View) -> ReadBack:
        if not (now := after.same(field)) or now.value is None:
            return UNKNOWN
        return INTENDED if now.value == text else compare(field, text, now.value)

    return check
