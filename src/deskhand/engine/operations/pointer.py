"""Clicking, hovering and holding a button."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, Rest, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import before_click
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.focus import set_pending_focus
from deskhand.engine.act.hit_test import point_now, require_free_point, spot
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.act.sharing import wait_for_rest
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, Expectation, Found, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.observe.settle import ONE_FRAME
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Button, Modifier, Node, Point, Role, State
from deskhand.model.prune import is_target
from deskhand.model.roles import CONTROLS

# With no tree, nothing says whether a click opens a menu. So wait a little for the person to rest, then go on.
_BLIND_REST_SECONDS = 2
_INTO_WORDS = 16


def activation(scene: Scene, node: Node) -> Step:
    """A plain click on an element, by any route."""
    aimed = scene.point if node is scene.node else None

    async def by_input(sender: Sender) -> None:
        async with _once_menu_listens(sender, node):
            await sender.click(await point_now(scene, node, aimed))
        _set_hovered(scene, None)

    async def by_accessibility() -> None:
        if node.bounds and not aimed:
            await require_free_point(scene, scene.view, node)
        await _press(scene, node)

    return Step(InputKind.CLICK, by_input, by_accessibility)


@contextlib.asynccontextmanager
async def _once_menu_listens(sender: Sender, node: Node) -> AsyncIterator[None]:
    """Surrounds a click on an element."""
    scene = sender.scene
    state, deaf = scene.call.session.window_state(scene.window), scene.traits.habits.deaf_menu_seconds
    if (left := state.deaf_until - time.monotonic()) > 0:
        await asyncio.sleep(left)
    yield
    holders = scene.view.tree.path_to(node.id)[-2:-1] if deaf and sender.route is Route.FOREGROUND else []
    if any(each.role is Role.MENUBAR for each in holders):
        state.deaf_until = time.monotonic() + deaf


def _set_hovered(scene: Scene, node: Node | None) -> None:
    scene.call.session.window_state(scene.window).hovered = node


async def _press(scene: Scene, node: Node) -> None:
    """A page's menu may take the item that the pointer was over last, whichever one is pressed."""
    hovered = scene.call.session.window_state(scene.window).hovered
    if scene.traits.web and hovered and hovered.id != node.id and node.bounds and scene.view.same(hovered):
        raise Undelivered("the pointer was left on another element, and must move to this one")
    await scene.accessibility.controls.press(node)


async def before_menu(scene: Scene, *, stays_open: bool = False) -> None:
    """An open menu gets the keyboard, and would take what the person is typing for commands."""
    if not scene.view.popups and not scene.traits.has_own_seat:
        await wait_for_rest(scene.call, "this opens a menu", Rest.FULL if stays_open else Rest.MENU)
        await scene.focus_watch.borrow_keyboard()


@dataclass(frozen=True, slots=True)
class Click:
    button: Button = Button.LEFT
    count: int = 1
    held: tuple[Modifier, ...] = ()
    # Never use the element's accessibility action.
    raw: bool = False

    async def __call__(self, scene: Scene) -> Delivery:
        in_closed_menu = scene.node.role is Role.MENUITEM and State.OFFSCREEN in scene.node.states
        # Where a menu's item has no known place, its accessibility action still works.
        unplaced = scene.node.role is Role.MENUITEM and not scene.node.bounds and not scene.traits.web
        # A notice's elements are pressed without a pointer, and open no menu.
        in_closed_menu |= scene.window.is_notice and not scene.node.bounds
        # Nor has a tab's alert or prompt a place in the page.
        unplaced |= scene.window.is_tab and not scene.node.bounds and State.OFFSCREEN not in scene.node.states
        scene = await aim(scene, Aim.NOWHERE if in_closed_menu or unplaced else Aim.AT_POINT)
        node = scene.node
        if self.count > 1 and scene.traits.web and not scene.element.point and (words := _words_of_row(scene)):
            scene = replace(scene, point=await require_free_point(scene, scene.view, node, words))
        await before_click(scene, self.button)

        async def hover(sender: Sender) -> None:
            """What the pointer's arrival changes is no proof of the click."""
            if _is_behind_menu(scene):
                await sender.press("Escape")
                await sender.settle()
            await sender.hands.move(scene.point or spot(node))

        is_plain = (self.button, self.count) == (Button.LEFT, 1)
        was_opened = False

        async def by_input(sender: Sender) -> None:
            nonlocal was_opened
            if was_opened := is_plain and (await _has_opened_submenu(scene) or await _has_unfolded(scene)):
                scene.call.sent.record(sender.route)
                return
            async with _once_menu_listens(sender, node):
                point = await point_now(scene, node, scene.point)
                async with sender.holding(self.held):
                    await sender.click(point, self.button, self.count)
            _set_hovered(scene, None)

        async def check(after: View) -> ReadBack:
            toggled = (now := after.same(node)) and State.CHECKED in now.states ^ node.states
            if was_opened and now and now.children:
                return INTENDED
            if _may_open(scene) and scene.call.sent.route is Route.ACCESSIBILITY:
                return ReadBack(None, "this only selects the row. If it should have opened, click it again")
            if was_opened and scene.traits.web:
                return ReadBack(Found.INTENDED, "it opened as the pointer came, so it was not pressed")
            is_field = node.role in (Role.TEXTFIELD, Role.INCREMENTOR)
            return (
                INTENDED if toggled or (is_field and await scene.accessibility.trees.is_focused(node)) else NO_READ_BACK
            )

        if self.button is Button.RIGHT or (node.role in (Role.COMBOBOX, Role.MENUITEM) and not in_closed_menu):
            await before_menu(scene, stays_open=True)
        elif scene.view.no_tree and not scene.view.popups:
            await scene.call.backend.input.seat.wait_for_rest(Rest.MOMENT, _BLIND_REST_SECONDS)
        set_pending_focus(scene, None)
        # The browser's own menu, and a drop-down's list, open only for a pointer in its window.
        points = [scene.point] if scene.point and self.button is Button.LEFT and node.role is not Role.COMBOBOX else []
        step = Step(InputKind.CLICK, by_input, lambda: self._by_accessibility(scene), prepare=hover, points=points)
        delivery = await deliver(scene, step)
        quiet = ONE_FRAME if node.role in CONTROLS else None
        return replace(delivery, expected=Expectation(check if is_plain else None, quiet_seconds=quiet))

    async def _by_accessibility(self, scene: Scene) -> None:
        if self.raw or self.held or self.count > 1 or self.button not in (Button.LEFT, Button.RIGHT):
            raise Undelivered("only a pointer can do that")
        sent_clicks_work = scene.takes_in_background(InputKind.CLICK)
        # A point means that very spot. Only where no click can be sent does the control under it stand in.
        if scene.element.point and (sent_clicks_work or scene.node.role not in CONTROLS):
            raise Undelivered("only a pointer can click a point")
        if self.button is Button.LEFT:
            if _may_open(scene) and (State.SELECTED in scene.node.states or await _disturbs_nobody(scene)):
                raise Undelivered("selecting a row may not open it")
            await _press(scene, scene.node)
        elif sent_clicks_work:
            raise Undelivered("a click opens the menu where it is wanted")
        else:
            await scene.accessibility.controls.show_menu(scene.node)


def _may_open(scene: Scene) -> bool:
    """As the rows of a sidebar do. A list that scrolls by itself holds data, and its rows open at a double click."""
    if scene.node.role is not Role.LISTITEM or not scene.traits.habits.rows_open_at_click or not scene.point:
        return False
    return [each.role for each in scene.view.whole.path_to(scene.node.id)[-3:-2]] != [Role.SCROLLAREA]


async def _disturbs_nobody(scene: Scene) -> bool:
    """Whether the pointer is free for a click."""
    return scene.call.options.allows(Route.FOREGROUND) and not await scene.call.backend.input.seat.is_attended()


async def _has_opened_submenu(scene: Scene) -> bool:
    """Whether the pointer's arrival has. A click that comes over a second after that would close it in some apps."""
    if scene.node.role is not Role.MENUITEM or scene.node.children or scene.traits.web or not scene.view.popups:
        return False
    now = (await read_window(scene.call, scene.window)).same(scene.node)
    return bool(now and any(each.role is Role.MENUITEM and each.bounds for each in now.children))


async def _has_unfolded(scene: Scene) -> bool:
    """Whether the pointer's arrival has put a larger panel in a button's place. A click would land on its controls."""
    node, box = scene.node, scene.node.bounds
    if not scene.traits.web or scene.element.point or node.role not in (Role.BUTTON, Role.LINK) or not box:
        return False
    view = await read_window(scene.call, scene.window)
    if view.same(node):
        return False
    around = next(
        (each for each in reversed(scene.view.whole.path_to(node.id)[:-1]) if view.whole.path_to(each.id)), None
    )
    panel = (
        view.whole.path_to(around.id)[-1] if around and around.bounds and around.bounds.width <= 2 * box.width else None
    )
    if (
        not panel
        or not panel.bounds
        or not around
        or panel.bounds == around.bounds
        or not panel.bounds.holds(box.center)
    ):
        return False
    inside = [now for each in panel.walk() if (now := view.same(each)) and not scene.view.same(each)]
    return any(map(is_target, inside)) and all((each.role, each.name) != (node.role, node.name) for each in inside)


def _is_behind_menu(scene: Scene) -> bool:
    """An open menu or popover takes a click that is meant for something beside it or under it."""
    view, node, point = scene.view, scene.node, scene.point
    is_on = node.role in (Role.BUTTON, Role.TOGGLEBUTTON) and node.states & {State.CHECKED, State.EXPANDED}
    # To click what opened it is the usual way to close it.
    if is_on or node.role in (Role.MENUITEM, Role.MENU, Role.COMBOBOX):
        return False
    if not point or scene.element.point or scene.traits.web:
        return False

    def is_open(each: Node) -> bool:
        if each.role is not Role.MENU:
            return each.role is Role.GROUP and State.MODAL in each.states
        # A pop-up may hold other controls beside its menu, as a sheet's filter does.
        popup = next((one.bounds for one in view.popups if each.bounds and one.bounds.holds(each.bounds.center)), None)
        return bool(popup and each.bounds and (each.bounds.holds(point) or not popup.holds(point)))

    opened = list(filter(is_open, view.whole.walk()))
    return bool(opened) and not any(each.path_to(node.id) for each in opened)


def _words_of_row(scene: Scene) -> Point | None:
    """A page's row may take a double click only on its words, which need not reach its middle."""
    row = scene.view.whole.path_to(scene.node.id)[-1:] if scene.node.role in (Role.LISTITEM, Role.TREEITEM) else []
    texts = (each for whole in row for each in whole.walk() if each.role is Role.TEXT and each.name.strip())
    box = scene.node.bounds
    placed = next((each.bounds.center for each in texts if each.bounds and each.bounds != box), None)
    if placed or not row or not box or not scene.node.name:
        return placed
    # The tree does not place them, so go just past what leads the row, such as a checkbox.
    leading = (each.bounds.right for each in scene.node.children if each.bounds and each.bounds.right < box.center.x)
    return Point(min(max(leading, default=box.x) + _INTO_WORDS, box.center.x), box.center.y)


async def _deliver_on_held_route(
    scene: Scene, kind: InputKind, held: tuple[Modifier, ...], send: ByInput, *points: Point
) -> Delivery:
    """While a button is down, all must go by the route that pressed it."""
    pressed_on = scene.call.session.holding

    async def by_input(sender: Sender) -> None:
        if pressed_on and sender.source is not pressed_on:
            raise Undelivered("the button is down on another route")
        async with sender.holding(held):
            await send(sender)

    return await deliver(scene, Step(kind, by_input, points=points))


@dataclass(frozen=True, slots=True)
class Hover:
    held: tuple[Modifier, ...]

    async def __call__(self, scene: Scene) -> Delivery:
        async def send(sender: Sender) -> None:
            assert scene.point
            # A toolkit may drop the motion that comes together with the pointer's entry. A hand never makes just one.
            await sender.hands.move(scene.point)
            await sender.settle()
            await sender.hands.move(scene.point)
            _set_hovered(scene, scene.node)

        return await _deliver_on_held_route(scene, InputKind.CLICK, self.held, send, *filter(None, [scene.point]))


@dataclass(frozen=True, slots=True)
class SetButton:
    button: Button
    held: tuple[Modifier, ...]
    down: bool

    async def __call__(self, scene: Scene) -> Delivery:
        session = scene.call.session

        async def send(sender: Sender) -> None:
            if scene.point:
                await sender.hands.move(await point_now(scene, scene.node, scene.point) if self.down else scene.point)
            await sender.hands.button(self.button, self.down)
            session.holding = sender.source

        if self.down:
            await before_click(scene, self.button)
            set_pending_focus(scene, None)
        delivery = await _deliver_on_held_route(scene, InputKind.DRAG, self.held, send)
        if not self.down:
            await session.release_buttons()
        return delivery
