"""Bringing an element under the pointer: scrolling to it, choosing a spot on it, clicking."""

import contextlib
import math
from collections.abc import AsyncIterator
from dataclasses import replace

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.engine.act.action import Action
from deskhand.engine.coordinates import check_display
from deskhand.engine.observe.read import EVERYTHING, look
from deskhand.engine.view import View
from deskhand.model.cells import parse_address
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.geometry import Point, Rect
from deskhand.model.keys import Button, Chord, Modifier
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS, Role, State
from deskhand.waiting import retry

_SCROLLERS = COLLECTIONS | {Role.SCROLLAREA, Role.DOCUMENT}
_MOST_SCROLLS = 40
_GLIDE_SECONDS = 0.5
_PLACING_SECONDS = 5
_NOTCH_PIXELS = 60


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
    return box.center


async def aim(action: Action) -> Point:
    """The point on the screen for the action's target, scrolled into view if need be."""
    if not action.element.point and State.OFFSCREEN in action.node.states:
        await reveal(action)
    elif not action.element.point and not action.node.bounds and action.traits.web:
        await _until_placed(action)
    try:
        point = action.element.point or spot(action.node)
    except Undelivered as why:
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"{describe(action.node)}: {why}", "Act on a point.") from None
    await check_point(action, point)
    action.call.session.screen.pointer = point
    return point


async def _until_placed(action: Action) -> None:
    """Firefox tells of a new page's elements before it tells where they are."""
    async for _ in retry("WHAT", min(action.call.deadline.left, _PLACING_SECONDS)):
        view = await look(action.call, action.window)
        if (now := view.same(action.node)) and now.bounds:
            await action.rebase(view)
            action.element = replace(action.element, view=view, node=now)
            return


async def check_point(action: Action, point: Point) -> None:
    view = action.before
    if not any(window.bounds.holds(point) for window in (view.window, *view.popups)):
        raise invalid("that point is outside the window", "Take a screenshot of the window, and give a pixel of it.")
    await check_display(action.call, Rect(*point, 1, 1))


@contextlib.asynccontextmanager
async def holding(hands: Hands, modifiers: tuple[Modifier, ...]) -> AsyncIterator[None]:
    if modifiers:
        await hands.key(Chord(None, modifiers), True)
    yield
    if modifiers:
        await hands.key(Chord(None, modifiers), False)


async def click_at(hands: Hands, point: Point, button: Button = Button.LEFT, count: int = 1) -> None:
    await hands.move(point)
    for _ in range(count):
        await hands.button(button, True)
        await hands.button(button, False)


async def press(action: Action, node: Node) -> None:
    """Click an element that shows, by whatever route."""
    await action.deliver(lambda: action.accessibility.controls.press(node), lambda hands: click_at(hands, spot(node)))


def scroller(view: View, node: Node) -> Node:
    """The element that scrolls when the wheel is turned over a node."""
    path = view.whole.path_to(node.id)
    if node is view.tree:
        areas = [each for each in view.whole.walk() if each.bounds and _scrolls(each)]
        return max(areas, key=lambda each: each.bounds.width * each.bounds.height if each.bounds else 0, default=node)
    return next((each for each in reversed(path) if _scrolls(each)), path[-1] if path else node)


def _scrolls(node: Node) -> bool:
    return (
        node.role in _SCROLLERS
        or bool(node.omitted)
        or (State.MULTILINE in node.states and node.role is Role.TEXTFIELD)
    )


async def turn_wheel(
    action: Action, area: Node, point: Point, dx: int, dy: int, held: tuple[Modifier, ...] = ()
) -> None:
    async def by_hand(hands: Hands) -> None:
        async with holding(hands, held):
            await hands.move(point)
            await hands.wheel(dx, dy)

    async def quietly() -> None:
        # A real wheel is truer: it reaches whatever is under the point, and each app decides what a notch is.
        if held or action.prefers_hands(InputKind.WHEEL):
            raise Undelivered("the wheel does this better")
        await action.accessibility.scrolling.scroll(area, dx, dy)

    await action.deliver(quietly, by_hand, InputKind.WHEEL)


async def reveal(action: Action) -> None:
    """Scroll until the action's element shows, and go on with it as it is then."""
    node = action.node

    async def shows(seconds: float) -> View | None:
        await action.settle()
        async for _ in retry("WHAT", at_least=seconds):
            view = await look(action.call, action.window)
            if (now := view.same(node)) and now.bounds and now.name == node.name:
                await action.rebase(view)
                action.element = replace(action.element, view=view, node=now)
                return None
        return view

    view: View | None = action.before
    with contextlib.suppress(Undelivered):
        await action.accessibility.scrolling.reveal(node)
        view = await shows(action.traits.lag)
    rows_per_notch = 3.0
    for _ in range(_MOST_SCROLLS):
        if view is None:
            return
        area, notches = await _way_to(action, view, rows_per_notch)
        across = _columns_to(area, node) if area else 0
        if not area or not area.bounds or not (notches or across):
            break
        await turn_wheel(action, area, area.bounds.center, across, notches)
        earlier, view = view, await shows(0)
        if view and view.whole == earlier.whole:
            view = await shows(action.traits.lag)
            if view and view.whole == earlier.whole:
                break
        if (
            view
            and notches
            and area.grid
            and (moved := view.same(area))
            and moved.grid
            and moved.grid.first != area.grid.first
        ):
            rows_per_notch = abs((moved.grid.first - area.grid.first) / notches)
    if view is not None and await shows(action.traits.lag + _GLIDE_SECONDS):
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{describe(node)} is out of view, and scrolling did not bring it in",
            "Open what holds it (for a menu's item: menu PATH), or scroll and take a snapshot.",
        )


def _columns_to(sheet: Node, cell: Node) -> int:
    """By how many notches to scroll a sheet sideways."""
    shown = [place[1] for row in sheet.children[:1] for each in row.children if (place := parse_address(each.name))]
    wanted = parse_address(cell.name) if sheet.grid and sheet.grid.sheet else None
    if not wanted or not shown or wanted[1] in shown:
        return 0
    return math.floor((wanted[1] - shown[0]) / 3)


async def _way_to(action: Action, view: View, rows_per_notch: float) -> tuple[Node | None, int]:
    """What to scroll, and by how many notches."""
    node, table = action.node, action.element.table and view.same(action.element.table)
    if table and table.grid and node.row is not None:
        if 0 < node.row - table.grid.first < len(table.children) - 2 or node.row == table.grid.first:
            return table, 0
        rows = node.row - table.grid.first - len(table.children) // 2
        return table, round(rows / rows_per_notch) or (1 if rows > 0 else -1)
    wide = (await look(action.call, action.window, EVERYTHING._replace(menus=False))).whole
    area = next((each for each in reversed(wide.path_to(node.id)[:-1]) if each.bounds and _scrolls(each)), None)
    if not area or not area.bounds:
        return None, 0
    leaves = [
        each for each in area.walk() if (not each.children or each.id == node.id) and each.role is not Role.SCROLLBAR
    ]
    shown = [index for index, each in enumerate(leaves) if each.bounds]
    wanted = next(index for index, each in enumerate(leaves) if each.id == node.id)
    if not shown:
        return area, 1
    pages = (wanted - (shown[0] + shown[-1]) / 2) / len(shown)
    return area, round(pages * area.bounds.height / _NOTCH_PIXELS) or (1 if pages > 0 else -1)
