"""Setting a date in a page's text field through the calendar that it opens, which knows the field's format."""

import datetime
import time

from deskhand.backends.protocols import InputKind, Reach
from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import RESERVE_SECONDS, Sender, Step, deliver
from deskhand.engine.act.field_text import compare
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import spot
from deskhand.engine.act.numbers import set_number
from deskhand.engine.act.page_lists import ACCEPTS
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.act.pointer import Click
from deskhand.engine.act.select import Select
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Rect, Role, State, dates, failed, unsupported
from deskhand.model.calendars import Calendar, calendars, month_number, shows
from deskhand.model.dates import Part
from deskhand.model.render import describe
from deskhand.model.text import fold, quote
from deskhand.waiting import retry

_OPENING_SECONDS = 2
# How far a calendar's days lie from their field at most.
_NEAR = 160
# A browser builds the elements of each month that is passed, and its tree falls behind.
_SECONDS_A_MONTH = 0.3
_HALF_A_RANGE = "the day was clicked, and the calendar stays open. If it takes a range, set the last day next"
_FEW_MONTHS, _MAX_BURST, _MAX_TURNS = 24, 48, 120


def date_for(scene: Scene, text: str) -> datetime.date | None:
    """If the text is a whole date, perhaps with a time, and the target a field that may have a calendar."""
    node = scene.node
    is_input = node.states & {State.EDITABLE, State.READONLY}
    is_line = node.role is Role.TEXTFIELD or (node.role is Role.COMBOBOX and is_input)
    if not scene.traits.web or not is_line or node.states & {State.SEGMENTED, State.MULTILINE, State.PASSWORD}:
        return None
    if not any(each.role is Role.DOCUMENT for each in scene.view.whole.path_to(node.id)):
        return None
    try:
        moment = dates.parse_moment(text)
    except DeskhandError:
        return None  # it may be a part's number
    # A field that takes keys is given a time by typing.
    clock = {Part.HOUR, Part.MINUTE} if State.READONLY in node.states else set()
    is_date = moment and moment.keys() - clock == {Part.YEAR, Part.MONTH, Part.DAY}
    return datetime.date(moment[Part.YEAR], moment[Part.MONTH], moment[Part.DAY]) if moment and is_date else None


async def pick_date(scene: Scene, date: datetime.date, text: str) -> Delivery | None:
    """None if the field opens no calendar that can be read."""
    field, wanted = scene.node, month_number(date.year, date.month)
    if not (opened := await _open(scene)):
        return None
    view, calendar = opened
    moment = dates.parse_moment(text) or {}
    if Part.HOUR in moment and not _clock(view, calendar):
        message = f"the calendar of {describe(field)} has no fields for the hour and the minute, so nothing was chosen"
        raise unsupported(message, "Give the date alone. Take a snapshot: the calendar is still open.")
    if abs(wanted - calendar.month) > _FEW_MONTHS:
        view, calendar = await _choose_year(scene, view, calendar, date.year)
    for turn in range(_MAX_TURNS):
        calendar = next((each for each in calendar.beside if each.month == wanted), calendar)
        if calendar.month == wanted:
            break
        # The first click shows that the arrow turns one month. A calendar above its field moves as its height changes.
        is_steady = turn and field.bounds and calendar.box.y > field.bounds.y
        months = wanted - calendar.month
        view, calendar = await _turn(scene, calendar, months, min(abs(months), _MAX_BURST) if is_steady else 1)
    if calendar.month != wanted or date.day > len(calendar.days):
        raise _out_of_reach(field)
    # Pruning folds a day's number into the link or cell round it.
    kept = {node.id: node for node in view.tree.walk()}
    day = [kept[node.id] for node in view.whole.path_to(calendar.days[date.day - 1].id) if node.id in kept][-1]
    if State.DISABLED in day.states:
        raise _out_of_reach(field)
    scene.call.deadline.reserve(RESERVE_SECONDS)
    delivery = await Click(raw=True)(scene.rebased(view, day))
    if Part.HOUR in moment:
        await _set_clock(delivery, calendar, moment)
    delivery = await _accepted(scene, delivery, calendar)

    async def check(after: View) -> ReadBack:
        if not (now := after.same(field)) or now.value is None:
            return UNKNOWN
        if not shows(now.value, date):
            if calendar.beside and now.value in ("", field.value) and after.same(day):
                return ReadBack(Found.UNKNOWN, _HALF_A_RANGE)
            return wrong(f"{describe(field)} holds {quote(now.value)}: the day is disabled, or the calendar wants more")
        if Part.HOUR in moment:
            return INTENDED if now.value == text else compare(field, text, now.value)
        is_exact = now.value == date.isoformat()
        return INTENDED if is_exact else ReadBack(Found.INTENDED, f"the app shows it as {quote(now.value)}")

    return delivery.expecting(check)


def _clock(view: View, calendar: Calendar) -> list[Node]:
    """The fields for the hour and the minute, or none."""
    fields = [each for each in view.tree.walk() if each.role in (Role.INCREMENTOR, Role.TEXTFIELD) and each.bounds]
    near = [each for each in fields if each.bounds and _distance(each.bounds, calendar.box) <= _NEAR]
    found = [[each for each in near if fold(each.name).startswith(part)] for part in (Part.HOUR, Part.MINUTE)]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


async def _set_clock(picked: Delivery, calendar: Calendar, moment: dates.Moment) -> None:
    """After the day, since a calendar may take today if it is given a time first."""
    scene = picked.scene
    await picked.settle()
    for at, part in enumerate((Part.HOUR, Part.MINUTE)):
        scene.call.deadline.reserve(RESERVE_SECONDS)
        view = await read_window(scene.call, scene.window)
        for field in _clock(view, calendar)[at : at + 1]:
            await (await set_number(scene.rebased(view, field), str(moment[part]))).settle()


async def _accepted(scene: Scene, picked: Delivery, calendar: Calendar) -> Delivery:
    """A calendar may stay open, and give the field its day only at an OK."""

    def accepting(view: View) -> list[Node]:
        buttons = (each for each in view.tree.walk() if each.role is Role.BUTTON and fold(each.name) in ACCEPTS)
        new = (each for each in buttons if not scene.view.same(each))
        return [each for each in new if each.bounds and _distance(each.bounds, calendar.box) <= _NEAR]

    if not accepting(picked.scene.view):
        return picked
    await picked.settle()
    view = await read_window(scene.call, scene.window)
    buttons = accepting(view)
    if len(buttons) != 1 or State.DISABLED in buttons[0].states:
        return picked
    return await Click()(scene.rebased(view, buttons[0]))


def _out_of_reach(field: Node) -> DeskhandError:
    message = f"the calendar of {describe(field)} did not lead to that day, so none was chosen"
    return failed(message, "It may be out of its range. Take a snapshot: the calendar is still open.")


async def _read(scene: Scene) -> tuple[View, list[Calendar]]:
    view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    return view, list(calendars(view.whole))


def _distance(one: Rect, other: Rect) -> int:
    return max(one.x - other.right, other.x - one.right, one.y - other.bottom, other.y - one.bottom, 0)


async def _open(scene: Scene) -> tuple[View, Calendar] | None:
    field, is_fixed = scene.node, State.READONLY in scene.node.states
    view, earlier = await _read(scene)
    # Both fields of a range share one calendar, which a click on the second would close or start afresh.
    if field.states & {State.FOCUSED, State.EXPANDED} and field.bounds:
        for each in earlier:
            if _distance(each.box, field.bounds) <= _NEAR:
                return view, each
    if is_fixed or scene.takes_in_background(InputKind.CLICK):
        at = await aim(scene, Aim.AT_POINT)
        step = Step(InputKind.CLICK, lambda sender: sender.click(at.point or spot(field)), is_preparation=True)
    else:
        step = Step(InputKind.KEYS, lambda sender: give_focus(sender, field), is_preparation=True)
    await (await deliver(scene, step)).settle()
    known = {each.days[0].id for each in earlier}
    async for _ in retry("a calendar to open", 0, at_least=scene.traits.lag + _OPENING_SECONDS * is_fixed):
        view, found = await _read(scene)
        if new := next((each for each in found if each.days[0].id not in known), None):
            return await _at_rest(scene, view, new)
    return None


async def _at_rest(scene: Scene, view: View, calendar: Calendar) -> tuple[View, Calendar]:
    """It may slide or grow into place, and a browser reports places late."""
    since = time.monotonic()
    async for _ in retry("the calendar to come to rest", 0, at_least=_OPENING_SECONDS):
        later, found = await _read(scene)
        now = _nearest(found, calendar)
        if now and now != calendar:
            view, calendar, since = later, now, time.monotonic()
        elif now and time.monotonic() - since > scene.traits.lag / 2:
            break
    return view, calendar


def _nearest(found: list[Calendar], earlier: Calendar) -> Calendar | None:
    return min(found, key=lambda each: _distance(each.box, earlier.box), default=None)


async def _choose_year(scene: Scene, view: View, calendar: Calendar, year: int) -> tuple[View, Calendar]:
    """In a drop-down above the days, if there is one that offers it."""
    boxes = (node for node in calendar.head if node.role is Role.COMBOBOX and node.value == str(calendar.month // 12))
    box = next(filter(None, map(view.same, boxes)), None)
    if not box or all(each.name != str(year) for each in await scene.accessibility.controls.options(box)):
        return view, calendar
    await Select(str(year))(scene.rebased(view, box))
    async for _ in retry("the calendar to show the year", 0, at_least=scene.traits.lag + _OPENING_SECONDS):
        view, found = await _read(scene)
        if (calendar := _nearest(found, calendar) or calendar).month // 12 == year:
            break
    return await _at_rest(scene, view, calendar)


async def _turn(scene: Scene, calendar: Calendar, months: int, clicks: int) -> tuple[View, Calendar]:
    arrow = calendar.arrow(onward=months > 0)

    async def by_input(sender: Sender) -> None:
        if arrow:
            for _ in range(clicks):
                await sender.click(spot(arrow))
            return
        # One that scrolls has no arrows, and follows the keys that are usual in a grid of days.
        if await scene.accessibility.trees.is_focused(scene.node):
            await sender.press("Down")
            await sender.settle()
        await sender.press(" ".join(["PageDown" if months > 0 else "PageUp"] * clicks))

    scene.call.deadline.reserve(RESERVE_SECONDS + _OPENING_SECONDS)
    await (
        await deliver(scene, Step(InputKind.CLICK if arrow else InputKind.KEYS, by_input, is_preparation=True))
    ).settle()
    expected, turned = calendar.month + (clicks if months > 0 else -clicks), None
    last, since = calendar.month, time.monotonic()
    async for _ in retry("the calendar to turn", 0, at_least=_OPENING_SECONDS + clicks * _SECONDS_A_MONTH):
        view, found = await _read(scene)
        turned = _nearest(found, calendar)
        if turned and turned.month == expected:
            break
        if turned and turned.month != last:
            last, since = turned.month, time.monotonic()
        elif scene.window.is_tab and last != calendar.month and time.monotonic() - since > _OPENING_SECONDS / 2:
            break  # it has dropped some, and a tab's tree is never behind
    if not turned or abs(calendar.month + months - turned.month) >= abs(months):
        raise _out_of_reach(scene.node)
    return await _at_rest(scene, view, turned)
