"""Bringing an element under the pointer: scrolling it into view, and choosing a point that hits it."""

import contextlib
import math
from dataclasses import replace

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.engine.act.deliver import RESERVE_SECONDS, Sender, Step, deliver
from deskhand.engine.act.hit_test import covered, free_point, spot, whole_cover
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.coordinates import check_display
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Modifier, Node, Point, Rect, Role, State, failed, invalid, unsupported
from deskhand.model.cells import parse_address
from deskhand.model.render import describe
from deskhand.model.roles import COLLECTIONS, ITEMS
from deskhand.waiting import note, retry

_SCROLLERS = COLLECTIONS | {Role.SCROLLAREA, Role.DOCUMENT}
_MAX_SCROLLS = 40
_SMOOTH_SCROLL_SECONDS = 0.5
_LAYOUT_SECONDS = 5
_NOTCH_PIXELS = 60


async def aim(scene: Scene, how: Aim = Aim.AT_POINT) -> Scene:
    if how is Aim.NOWHERE:
        return scene
    if not scene.element.point and State.OFFSCREEN in scene.node.states:
        scene = await _scroll_into_view(scene)
    elif how is Aim.AT_POINT and not scene.element.point and not scene.node.bounds and scene.traits.web:
        # A browser may report a new page's elements before it reports where they are.
        scene = (await _wait_until_shown(scene, _LAYOUT_SECONDS))[0] or scene
    if how is Aim.IN_VIEW:
        return scene
    try:
        scene, point = (scene, scene.element.point) if scene.element.point else await _wait_until_clear(scene)
    except Undelivered as why:
        raise unsupported(f"{describe(scene.node)}: {why}", "Act on a point.") from None
    await check_point(scene, point)
    scene.call.session.screen.pointer = point
    return replace(scene, point=point)


async def _wait_until_clear(scene: Scene) -> tuple[Scene, Point]:
    found = await free_point(scene, scene.view, scene.node)
    if isinstance(found, Point):
        return scene, found
    if _is_under_suggestions(scene):
        await _leave_suggestions(scene, found)
    elif scene.traits.web and found.path_to(scene.node.id):  # only a sliver shows, and that under its list's edge
        with contextlib.suppress(Undelivered):
            await scene.accessibility.scrolling.reveal(scene.node)
    else:
        await _scroll_clear(scene, whole_cover(scene.view, scene.node, found))
    view, node = scene.view, scene.node
    # The tree may still have a layer that has just gone, so look again however short the timeout.
    async for _ in retry("the target to be uncovered", at_least=scene.traits.lag):
        view = await read_window(scene.call, scene.window)
        now = view.same(node)
        if not now or (now.key, now.name) != (node.key, node.name):
            message = f"{describe(node)} was covered, and then changed or went; nothing was sent"
            raise failed(message, "Take a snapshot.")
        if now.bounds and State.DISABLED not in now.states - node.states:
            found = await free_point(scene, view, now)
            if isinstance(found, Point):
                return scene.rebased(view, now), found
    raise covered(view, node, found)


def _is_under_suggestions(scene: Scene) -> bool:
    """Whether what covers the target may be the list or calendar of the field that was last typed in."""
    fields = (each for each in scene.view.tree.walk() if each.states >= {State.EDITABLE, State.EXPANDED})
    if not scene.traits.web or scene.node.role in ITEMS or not (field := next(fields, None)):
        return False
    dialogs = [each for each in scene.view.tree.path_to(field.id) if each.role is Role.DIALOG]
    return field.id != scene.node.id and all(each.path_to(scene.node.id) for each in dialogs)


async def _leave_suggestions(scene: Scene, cover: Node) -> None:
    """Escape might drop what was typed. Where they make the whole page ignore the pointer, a click only closes them."""
    if scene.window.is_tab and cover.role is Role.DOCUMENT:
        step = Step(InputKind.CLICK, lambda sender: sender.click(spot(scene.node)), is_preparation=True)
        await (await deliver(scene, step)).settle()
        return
    with contextlib.suppress(Undelivered):
        await scene.accessibility.controls.focus(scene.node)


async def _scroll_clear(scene: Scene, cover: Node) -> None:
    """Move the target from under a bar at the edge of what scrolls, towards the middle."""
    # A pane may lie under a bar of the page round it, and then it is the page that must move.
    area, box = scroller(scene.view, cover), scene.node.bounds
    if not _scrolls(area) or not area.path_to(scene.node.id):
        area = scroller(scene.view, scene.node)
    if not box or not area.bounds or not cover.bounds or cover.bounds.holds(area.bounds.center):
        return
    edge = min(cover.bounds.y - area.bounds.y, area.bounds.bottom - cover.bounds.bottom)
    notches = round((box.center.y - area.bounds.center.y) / _NOTCH_PIXELS)
    if edge > _NOTCH_PIXELS or not notches:
        return
    step = wheel(scene, area, area.bounds.center, 0, notches // 2 or notches)
    try:
        await (await deliver(scene, replace(step, is_preparation=True))).settle()
    except DeskhandError as error:
        if error.code not in (Code.ACTION_NOT_SUPPORTED, Code.FOREGROUND_REQUIRED):
            raise
    last = None
    async for _ in retry("scrolling to end", 0, at_least=_SMOOTH_SCROLL_SECONDS + scene.traits.lag, interval=0.1):
        now = (await read_window(scene.call, scene.window)).same(scene.node)
        if not now or box != now.bounds == last:
            break
        last = now.bounds


async def check_point(scene: Scene, point: Point) -> None:
    if not any(window.bounds.holds(point) for window in (scene.window, *scene.view.popups)):
        raise invalid("that point is outside the window", "Take a screenshot of the window, and give a pixel of it.")
    await check_display(scene.call, Rect(*point, 1, 1))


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


def wheel(scene: Scene, area: Node, point: Point, dx: int, dy: int, held: tuple[Modifier, ...] = ()) -> Step:
    async def by_input(sender: Sender) -> None:
        async with sender.holding(held):
            await sender.hands.move(point)
            await sender.hands.wheel(dx, dy)

    async def by_accessibility() -> None:
        # A real wheel is truer: it reaches whatever is under the point, and each app decides what a notch is.
        if held or scene.takes_in_background(InputKind.WHEEL):
            raise Undelivered("the wheel does this better")
        await scene.accessibility.scrolling.scroll(area, dx, dy)

    return Step(InputKind.WHEEL, by_input, by_accessibility)


async def _wait_until_shown(scene: Scene, seconds: float) -> tuple[Scene | None, View]:
    """The scene if its target has come into view, and the window as it was last read."""
    async for _ in retry("the target to show", seconds):
        view = await read_window(scene.call, scene.window)
        if (now := view.same(scene.node)) and now.bounds and now.name == scene.node.name:
            return scene.rebased(view, now), view
    return None, view


async def _scroll_into_view(scene: Scene) -> Scene:
    node, view, shown, lag = scene.node, scene.view, None, scene.traits.lag
    if node.place:
        how = "Select it, which brings it into view: select-text TARGET. Then type, or take a snapshot."
        raise unsupported(f"{describe(node)} is out of view, {node.place}", how)
    note("the target is out of view, so scrolling to it")
    scene.call.deadline.reserve(RESERVE_SECONDS)
    with contextlib.suppress(Undelivered):
        asked = Delivery(scene)
        await scene.accessibility.scrolling.reveal(node)
        await asked.settle()
        shown, view = await _wait_until_shown(scene, lag)
    rows_per_notch, turned, last, damping = 3.0, 0, 0, 1
    for _ in range(_MAX_SCROLLS):
        if shown:
            break
        area, notches = await _way_to(scene, view, rows_per_notch)
        across = _columns_to(area, node) if area else 0
        if not area or not area.bounds or not (notches or across):
            break
        if not area.grid and notches:
            # How far a notch goes is a guess, and too long a one would pass the target to and fro for ever.
            damping *= 2 if notches * last < 0 else 1
            last = notches = int(notches / damping) or (1 if notches > 0 else -1)
        notches = turned or notches
        step = wheel(scene, area, area.bounds.center, across, notches)
        await (await deliver(scene, replace(step, is_preparation=True))).settle()
        earlier, (shown, view) = view, await _wait_until_shown(scene, 0)
        if not shown and _same_in(area, earlier, view):
            shown, view = await _wait_until_shown(scene, lag)
            if _same_in(area, earlier, view):
                if turned or area.grid:
                    break
                # The tree's order need not be that on the screen, so go back the other way, most of a page at a time.
                turned = max(1, area.bounds.height // _NOTCH_PIXELS // 2) * (-1 if notches > 0 else 1)
        grid = moved.grid if (moved := view.same(area)) else None
        if notches and area.grid and grid and grid.first != area.grid.first:
            rows_per_notch = abs((grid.first - area.grid.first) / notches)
    if shown := shown or (await _wait_until_shown(scene, lag + _SMOOTH_SCROLL_SECONDS))[0]:
        return shown
    message = f"{describe(node)} is out of view, and scrolling did not bring it in"
    raise failed(message, "Open what holds it (for a menu's item: menu PATH), or scroll and take a snapshot.")


def _same_in(area: Node, before: View, after: View) -> bool:
    """The rest of the window may change by itself."""
    was, now = (view.whole.path_to(area.id)[-1:] or [view.whole] for view in (before, after))
    return was == now


def _columns_to(sheet: Node, cell: Node) -> int:
    """By how many notches to scroll a sheet sideways."""
    shown = [place[1] for row in sheet.children[:1] for each in row.children if (place := parse_address(each.name))]
    wanted = parse_address(cell.name) if sheet.grid and sheet.grid.sheet else None
    if not wanted or not shown or wanted[1] in shown:
        return 0
    # Frozen columns stay where they are, so count from the nearest that has scrolled.
    after = [column for column in shown if column > wanted[1]]
    return math.floor((wanted[1] - after[0]) / 3) if after else math.ceil((wanted[1] - shown[-1] + 1) / 3)


async def _way_to(scene: Scene, view: View, rows_per_notch: float) -> tuple[Node | None, int]:
    """What to scroll, and by how many notches."""
    node, table = scene.node, scene.element.table and view.same(scene.element.table)
    if table and table.grid and node.row is not None:
        if 0 < node.row - table.grid.first < len(table.children) - 2 or node.row == table.grid.first:
            return table, 0
        rows = node.row - table.grid.first - len(table.children) // 2
        return table, round(rows / rows_per_notch) or (1 if rows > 0 else -1)
    wide = (await read_window(scene.call, scene.window, Reach(offscreen=True))).whole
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
