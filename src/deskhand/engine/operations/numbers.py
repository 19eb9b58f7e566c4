"""Setting a slider or a spin box."""

import math
from decimal import Decimal

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, set_pending_focus
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Check, Found, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.commit import edit_field
from deskhand.engine.operations.field_text import compare
from deskhand.engine.operations.readout import MAX_STEPS, MOVING_SECONDS, slide_by_readout
from deskhand.engine.operations.replace import one_line, retype
from deskhand.engine.view import View
from deskhand.model import Node, Point, Rect, Role, invalid
from deskhand.model.numbers import decimal_mark, lone_number, meanings, readings, unit_ratio, without_total, written
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_MAX_CLICKS = 6
# A track is at least so many times as wide as it is high. Anything else may be only the handle.
_TRACK_SHAPE = 3


def in_fields_terms(node: Node, text: str) -> tuple[Decimal | None, str]:
    """The number in a text, and the text with that number written as the field writes it."""
    if not (found := lone_number(text)):
        return None, text
    mark = None if node.role is Role.SLIDER else decimal_mark(node.value)
    number, *others = meanings(found[0], mark)
    if others:
        message = f"{quote(found[0])} may mean {number.normalize():f} or {others[0]:f}; nothing was sent"
        raise invalid(message, "Write the one that you mean, with no separator of thousands.")
    # With nothing to go by, a decimal comma is taken to be the field's.
    mark = mark or ("," if list(readings(found[0])) == [","] and node.role is not Role.SLIDER else ".")
    return number, text[: found.start()] + written(number, mark) + text[found.end() :]


def _is_plain(text: str) -> bool:
    return bool((found := lone_number(text)) and found[0] == text.strip())


async def set_number(scene: Scene, given: str) -> Delivery:
    node, controls = scene.node, scene.accessibility.controls
    number, text = in_fields_terms(node, one_line(node, given).replace("\t", " "))
    if node.role is Role.SLIDER and not _is_plain(text):
        raise invalid(f"{quote(shorten(text, 40))} is not a number", "Give a slider a plain number.")
    # A field that shows a unit may count its range in another.
    is_plain = _is_plain(text) and (node.role is Role.SLIDER or not node.value or _is_plain(node.value))
    if number is not None and is_plain:
        span = await controls.number_range(node)
        if span and not span[0] <= float(number) <= span[1]:
            raise invalid(f"{describe(node)} goes from {span[0]:g} to {span[1]:g}", "Give a number in that range.")
        if scene.window.is_tab and node.role is Role.SLIDER and not span and not node.value:
            return await slide_by_readout(scene, number)
        # A page's number takes a point in any language, and may ignore a comma.
        text = written(number, ".") if scene.traits.web and not decimal_mark(node.value) else text

    async def direct() -> None:
        if number is None or not is_plain:
            raise Undelivered("it must be typed")
        await controls.set_number(node, float(number))

    async def by_keys(sender: Sender) -> None:
        await retype(sender, text)

    if node.role is Role.SLIDER:
        delivery = await deliver(scene, Step(InputKind.KEYS, None, direct))
        set_pending_focus(scene, None)
        if scene.traits.web and number is not None:
            delivery = await _slide_by_keys(delivery, number)
    else:
        delivery = await edit_field(scene, node, direct, by_keys)
    return delivery.expecting(_shows(node, number, text))


async def _slide_by_keys(asked: Delivery, goal: Decimal) -> Delivery:
    """A slider that a page draws itself ignores a request for a value, and follows the arrow keys or a click."""
    scene = asked.scene

    async def position(was: Decimal | None) -> Decimal | None:
        """Once it has had time to leave where it was."""
        async for _ in retry("the slider to move", 0, at_least=scene.traits.lag + MOVING_SECONDS):
            if (now := _position((await read_window(scene.call, scene.window)).same(scene.node))) != was:
                return now
        return was

    start = _position(scene.node)
    if start is None:
        return await _slide_blindly(scene, goal) if scene.window.is_tab else asked
    if start == goal or await position(start) != start:
        return asked

    async def by_pointer(sender: Sender) -> None:
        """Its handle may stop short of the track's ends, so each click corrects the one before."""
        box, x, scale = await _on_track(scene, goal)
        now: Decimal | None = start
        tried = set[int]()
        while now is not None and now != goal and len(tried) < _MAX_CLICKS:
            point = Point(min(max(round(x), box.x), box.right - 1), box.center.y)
            if point.x in tried:
                break
            tried.add(point.x)
            await sender.click(await require_free_point(scene, scene.view, scene.node, point))
            await sender.settle()
            was, now = now, await position(now)
            if now is not None and len(tried) > 1 and (now > goal) != (was > goal):
                scale /= 2
            x += float(goal - (now or 0)) * scale

    async def by_input(sender: Sender) -> None:
        try:
            await give_focus(sender, scene.node)
        except Undelivered:
            if not sender.can(InputKind.CLICK):
                raise
            await by_pointer(sender)
            return
        keys = ("Right", "Left") if goal > start else ("Left", "Right")
        await sender.press(keys[0])
        await sender.settle()
        now = await position(start)
        if now is not None and now != start and (steps := round((goal - now) / (now - start))):
            await sender.press(" ".join([keys[steps < 0]] * min(abs(steps), MAX_STEPS)))

    return await deliver(scene, Step(InputKind.KEYS, by_input, needs_pixels=False))


async def _on_track(scene: Scene, goal: Decimal) -> tuple[Rect, float, float]:
    """A slider's track, where a number lies along it, and the pixels to each unit."""
    box, span = scene.node.bounds, await scene.accessibility.controls.number_range(scene.node)
    if not box or not span or span[0] == span[1] or box.width < _TRACK_SHAPE * box.height:
        raise Undelivered("keys cannot set it, and its track is not known")
    scale = (box.width - 1) / (span[1] - span[0])
    return box, box.x + (float(goal) - span[0]) * scale, scale


async def _slide_blindly(scene: Scene, goal: Decimal) -> Delivery:
    """One that tells its range but not its value gets one click, which nothing can check or correct."""

    async def by_input(sender: Sender) -> None:
        box, x, _ = await _on_track(scene, goal)
        await sender.click(await require_free_point(scene, scene.view, scene.node, Point(round(x), box.center.y)))

    return await deliver(scene, Step(InputKind.CLICK, by_input))


def _position(slider: Node | None) -> Decimal | None:
    shown = lone_number(slider.value) if slider and slider.value else None
    return meanings(shown[0], ".")[0] if shown else None


def _last_digit(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))


def _shows(node: Node, number: Decimal | None, text: str) -> Check:
    async def check(after: View) -> ReadBack:
        now = after.same(node)
        if now is None or now.value is None:
            return UNKNOWN
        found = readings(shown[0]) if (shown := lone_number(without_total(now.value))) else {}
        mark = decimal_mark(node.value) or ""
        values = [found[mark]] if mark in found else found.values()
        if number is not None and (ratio := unit_ratio(text, now.value)):
            # The field has turned the length into its own unit, and rounded or cut it to the digits that it shows.
            is_same = any(abs(each - number * ratio) < _last_digit(each) for each in values)
            converted = ReadBack(Found.INTENDED, f"it shows as {quote(now.value)}")
            return converted if is_same else compare(node, text, now.value)
        is_close = number is not None and any(math.isclose(value, number, rel_tol=1e-5) for value in values)
        return INTENDED if is_close or now.value == text else compare(node, text, now.value)

    return check
