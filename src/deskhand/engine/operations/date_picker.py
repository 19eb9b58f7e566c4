"""Setting a date in a page's text field through the calendar that it opens, which knows the field's format."""

import datetime
import re
import time
from dataclasses import replace

from deskhand.backends.protocols import InputKind, Reach
from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import RESERVE_SECONDS, Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import spot
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.clocks import (
    NEAR,
    OPENING_SECONDS,
    accepted,
    distance,
    find_clock,
    near,
    pick_time,
    set_clock,
)
from deskhand.engine.operations.field_text import compare
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.replace import replace_text
from deskhand.engine.operations.select import Select
from deskhand.engine.view import View
from deskhand.model import DeskhandError, Node, Role, State, dates, failed, unsupported
from deskhand.model.calendars import Calendar, calendars, month_number, shows
from deskhand.model.dates import Part
from deskhand.model.render import describe
from deskhand.model.text import quote
from deskhand.waiting import retry

# A browser builds the elements of each month that is passed, and its tree falls behind.
_SECONDS_A_MONTH = 0.3
_HALF_A_RANGE = "the day was clicked, and the calendar stays open. If it takes a range, set the last day next"
_DATE, _TIME = {Part.YEAR, Part.MONTH, Part.DAY}, {Part.HOUR, Part.MINUTE}
_ONLY_TEXT = "the text is in the field, but the page may want another format, and no calendar could be read to check it"
_STANDARD = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_POP_UPS = (Role.DIALOG, Role.TABLE, Role.CANVAS)
_FEW_MONTHS, _MAX_BURST, _MAX_TURNS = 24, 48, 120


def moment_for(scene: Scene, text: str) -> dates.Moment | None:
    """If the text is a whole date or a time or both, and the target a field that may need a picker for it."""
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
    wholes = [_DATE, _DATE | _TIME] + [_TIME] * (State.READONLY in node.states)
    return moment if moment and moment.keys() in wholes else None


async def pick_moment(scene: Scene, moment: dates.Moment, text: str) -> Delivery | None:
    """None if the field opens no calendar that can be read."""
    if Part.DAY not in moment:
        return await pick_time(scene, moment, text)
    field, date = scene.node, datetime.date(moment[Part.YEAR], moment[Part.MONTH], moment[Part.DAY])
    wanted, is_fixed = month_number(date.year, date.month), State.READONLY in field.states
    if not (opened := await _open(scene)):
        return None
    view, calendar = opened
    if Part.HOUR in moment and is_fixed and not await find_clock(scene, view, near(calendar.box)):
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
    if Part.HOUR in moment and is_fixed:  # after the day, since a calendar may take today if it is given a time first
        await delivery.settle()
        await set_clock(scene, near(calendar.box), moment)
    delivery = await accepted(scene, delivery, calendar.box)
    if Part.HOUR in moment and not is_fixed:
        delivery = await _retype_with_time(scene, delivery, date, moment, text)

    async def check(after: View) -> ReadBack:
        if not (now := after.same(field)) or now.value is None:
            return UNKNOWN
        if not shows(now.value, date):
            if calendar.beside and now.value in ("", field.value) and after.same(day):
                return ReadBack(Found.UNKNOWN, _HALF_A_RANGE)
            return wrong(f"{describe(field)} holds {quote(now.value)}: the day is disabled, or the calendar wants more")
        if Part.HOUR in moment:
            # The day was picked, so the order of its numbers is not in doubt.
            is_it = dates.reads_alike(now.value, dates.in_format_of(now.value, moment) or "")
            return shown_as(text, now.value) if is_it else compare(field, text, now.value)
        return shown_as(date.isoformat(), now.value)

    def shown_as(given: str, shown: str) -> ReadBack:
        return INTENDED if shown == given else ReadBack(Found.INTENDED, f"the app shows it as {quote(shown)}")

    return delivery.expecting(check)


async def type_date(scene: Scene, text: str) -> Delivery:
    """For a field whose calendar was not found. One that has its own format may keep the text and drop the date."""
    field, old = scene.node, scene.node.value or ""
    view = await read_window(scene.call, scene.window)
    known = {each.id for each in scene.view.whole.walk()}
    has_opened = any(each.role in _POP_UPS and each.id not in known for each in view.whole.walk())
    is_doubtful = not _STANDARD.match(old) and (has_opened or any(Part.DAY in each for each in dates.layouts(old)))
    delivery = await replace_text(scene, field, text)
    if not is_doubtful or not (typed := delivery.expected.check):
        return delivery

    async def check(after: View) -> ReadBack:
        found, now = await typed(after), after.same(field)
        # A page that has written it anew has understood it.
        is_bare = found.found is Found.INTENDED and now and now.value == text
        return ReadBack(Found.UNKNOWN, _ONLY_TEXT) if is_bare else found

    return replace(delivery, expected=replace(delivery.expected, check=check))


async def _retype_with_time(
    scene: Scene, picked: Delivery, date: datetime.date, moment: dates.Moment, text: str
) -> Delivery:
    """The day that was picked shows the field's format. In any other, the page may keep the text and drop the date."""
    field = scene.node
    await picked.settle()
    async for _ in retry("the field to show the day", 0, at_least=scene.traits.lag + OPENING_SECONDS / 2):
        view = await read_window(scene.call, scene.window)
        if shows(shown := (view.same(field) or field).value or "", date):
            break
    else:
        shown = ""
    written = dates.in_format_of(shown, moment) if shown else text
    if not written:
        message = f"{describe(field)} holds {quote(shown)}: the day was chosen, and the time does not fit that format"
        raise failed(message, "If the field takes a time, give it all as the field writes it.")
    at = scene.rebased(view)
    # A combo box would keep the focus for its suggestions, and this one may read its text only when it is left.
    return await replace_text(at, at.node._replace(role=Role.TEXTFIELD), written)


def _out_of_reach(field: Node) -> DeskhandError:
    message = f"the calendar of {describe(field)} did not lead to that day, so none was chosen"
    return failed(message, "It may be out of its range. Take a snapshot: the calendar is still open.")


async def _read(scene: Scene) -> tuple[View, list[Calendar]]:
    view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    return view, list(calendars(view.whole))


async def _open(scene: Scene) -> tuple[View, Calendar] | None:
    field, is_fixed = scene.node, State.READONLY in scene.node.states
    view, earlier = await _read(scene)
    # A row of fields for the time may lie between the two.
    reach = 2 * NEAR if State.EXPANDED in field.states else NEAR
    # Both fields of a range share one calendar, which a click on the second would close or start afresh.
    for each in earlier:
        is_its = field.states & {State.FOCUSED, State.EXPANDED} or (is_fixed and _has_day_of(field, each))
        if is_its and field.bounds and distance(each.box, field.bounds) <= reach:
            return view, each
    if is_fixed or scene.takes_in_background(InputKind.CLICK):
        at = await aim(scene, Aim.AT_POINT)
        step = Step(InputKind.CLICK, lambda sender: sender.click(at.point or spot(field)), is_preparation=True)
    else:
        step = Step(InputKind.KEYS, lambda sender: give_focus(sender, field), is_preparation=True)
    await (await deliver(scene, step)).settle()
    known = {each.days[0].id for each in earlier}
    async for _ in retry("a calendar to open", 0, at_least=scene.traits.lag + OPENING_SECONDS * is_fixed):
        view, found = await _read(scene)
        if new := next((each for each in found if each.days[0].id not in known), None):
            return await _at_rest(scene, view, new)
    # Another field's calendar may have taken the focus back as the click closed it.
    return await _open(scene) if len(found) < len(earlier) else None


def _has_day_of(field: Node, calendar: Calendar) -> bool:
    """One that has a clock stays open after a choice, with the focus inside it."""
    year, month = divmod(calendar.month, 12)
    days = (datetime.date(year, month + 1, day + 1) for day in range(len(calendar.days)))
    return any(shows(field.value or "", day) for day in days)


async def _at_rest(scene: Scene, view: View, calendar: Calendar) -> tuple[View, Calendar]:
    """It may slide or grow into place, and a browser reports places late."""
    since = time.monotonic()
    async for _ in retry("the calendar to come to rest", 0, at_least=OPENING_SECONDS):
        later, found = await _read(scene)
        now = _nearest(found, calendar)
        if now and now != calendar:
            view, calendar, since = later, now, time.monotonic()
        elif now and time.monotonic() - since > scene.traits.lag / 2:
            break
    return view, calendar


def _nearest(found: list[Calendar], earlier: Calendar) -> Calendar | None:
    return min(found, key=lambda each: distance(each.box, earlier.box), default=None)


async def _choose_year(scene: Scene, view: View, calendar: Calendar, year: int) -> tuple[View, Calendar]:
    """In a drop-down above the days, if there is one that offers it."""
    boxes = (node for node in calendar.head if node.role is Role.COMBOBOX and node.value == str(calendar.month // 12))
    box = next(filter(None, map(view.same, boxes)), None)
    if not box or all(each.name != str(year) for each in await scene.accessibility.controls.options(box)):
        return view, calendar
    await Select(str(year))(scene.rebased(view, box))
    async for _ in retry("the calendar to show the year", 0, at_least=scene.traits.lag + OPENING_SECONDS):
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

    scene.call.deadline.reserve(RESERVE_SECONDS + OPENING_SECONDS)
    await (
        await deliver(scene, Step(InputKind.CLICK if arrow else InputKind.KEYS, by_input, is_preparation=True))
    ).settle()
    expected, turned = calendar.month + (clicks if months > 0 else -clicks), None
    last, since = calendar.month, time.monotonic()
    async for _ in retry("the calendar to turn", 0, at_least=OPENING_SECONDS + clicks * _SECONDS_A_MONTH):
        view, found = await _read(scene)
        turned = _nearest(found, calendar)
        if turned and turned.month == expected:
            break
        if turned and turned.month != last:
            last, since = turned.month, time.monotonic()
        elif scene.window.is_tab and last != calendar.month and time.monotonic() - since > OPENING_SECONDS / 2:
            break  # it has dropped some, and a tab's tree is never behind
    if not turned or abs(calendar.month + months - turned.month) >= abs(months):
        raise _out_of_reach(scene.node)
    return await _at_rest(scene, view, turned)
