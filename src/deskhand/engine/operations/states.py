"""Checking and unchecking, expanding and collapsing, and named accessibility actions."""

from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import before_choosing
from deskhand.engine.act.deliver import Sender, Step, chords, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import point_now
from deskhand.engine.act.plan import Aim, Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Check, ReadBack, wrong
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.operations.drawn_box import empty_box
from deskhand.engine.operations.pointer import Click, activation
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Point, Role, State, invalid, unsupported
from deskhand.model.hints import names_expander
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.text import quote
from deskhand.waiting import retry

_ARROW_OFFSET = 8
_CHANGE_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class SetChecked:
    # None: the other way.
    on: bool | None

    async def __call__(self, scene: Scene) -> Delivery | Already:
        if scene.traits.web and (box := _checkbox_of(scene.node)):
            scene = scene.rebased(scene.view, box)
        node = scene.node
        if scene.traits.web and _is_only_selectable(node):
            return await set_selected(scene, State.SELECTED not in node.states if self.on is None else self.on)
        on = State.CHECKED not in node.states if self.on is None else self.on
        # Some toolkits do not say that a menu's item can be checked, until it is.
        if not node.states & {State.CHECKABLE, State.CHECKED} and node.role is not Role.MENUITEM:
            return await _set_drawn_box(scene, on)
        if (State.CHECKED in node.states) == on and State.MIXED not in node.states:
            return Already(f"it was {'on' if on else 'off'} already")
        if node.role is Role.RADIOBUTTON and not on:
            raise invalid("a radio button goes off only when another goes on", "Check another of its group.")
        try:
            scene = pressed = await aim(scene, Aim.NOWHERE if node.role is Role.MENUITEM else Aim.AT_POINT)
        except DeskhandError as error:
            if error.code is not Code.ACTION_FAILED or not (label := await _label_of_hidden(scene)):
                raise
            pressed = await aim(label)
        if scene.window.is_tab and node.role is Role.RADIOBUTTON:
            # Stars take the one that the pointer was seen over, and a click lets the page see it first.
            return (await Click()(pressed)).expecting(_has_state(scene, State.CHECKED, on))
        delivery = await deliver(pressed, activation(pressed, pressed.node))
        if State.MIXED in node.states and (other := await _went_the_other_way(delivery, node, on)):
            return await SetChecked(on)(other)
        return delivery.expecting(_has_state(scene, State.CHECKED, on))


async def _went_the_other_way(pressed: Delivery, box: Node, on: bool) -> Scene | None:
    """Each app has its own rule for where a press takes a box that is half checked."""
    scene = pressed.scene
    await pressed.settle()
    async for _ in retry("the box to change", 0, at_least=scene.traits.lag + _CHANGE_SECONDS):
        view = await read_window(scene.call, scene.window)
        if not (now := view.same(box)):
            break
        if State.MIXED not in now.states:
            return scene.rebased(view, now) if (State.CHECKED in now.states) != on else None
    return None


def _checkbox_of(row: Node) -> Node | None:
    """A click on the rest of a tree's row may only open it."""
    line = [each for each in row.children if each.role in (Role.GROUP, Role.CHECKBOX)][:1]
    parts = [part for each in line for part in (each, *each.children)] if row.role is Role.TREEITEM else []
    return next((each for each in parts if each.role is Role.CHECKBOX), None)


async def _set_drawn_box(scene: Scene, on: bool) -> Delivery | Already:
    is_cell = scene.node.row is not None and not scene.traits.web
    scene = await aim(scene) if is_cell else scene
    if not is_cell or not (point := await empty_box(scene)):
        raise unsupported(f"{describe(scene.node)} cannot be checked", "Click it instead.")
    if not on:
        return Already("it was off already")
    delivery = await deliver(scene, Step(InputKind.CLICK, lambda sender: sender.click(point)))
    return delivery.expecting(_has_state(scene, State.CHECKED, on))


def _is_only_selectable(node: Node) -> bool:
    has_mark = any(each.states & {State.CHECKABLE, State.CHECKED} for each in node.walk())
    return node.role in (Role.LISTITEM, Role.TREEITEM) and State.SELECTABLE in node.states and not has_mark


async def set_selected(scene: Scene, on: bool) -> Delivery | Already:
    """One of several choices in a page's list, or in a tree whose check marks are only a picture of the selection."""
    if (State.SELECTED in scene.node.states) == on:
        return Already(f"it was {'selected' if on else 'not selected'} already")
    # A tree's rows are often links, which that key would open in a new tab.
    held = chords(scene.call, "mod+a")[0].modifiers if scene.node.role is Role.LISTITEM else ()
    return (await Click(held=held, raw=True)(scene)).expecting(_has_state(scene, State.SELECTED, on))


async def _label_of_hidden(scene: Scene) -> Scene | None:
    """A page may clip a checkbox away, and draw its label as a button."""
    if not scene.traits.web or State.OFFSCREEN not in scene.node.states or not scene.node.name:
        return None
    view = await read_window(scene.call, scene.window)
    labels = [each for each in view.tree.walk() if each.role is Role.TEXT and each.name == scene.node.name]
    return scene.rebased(view, labels[0]) if len(labels) == 1 and labels[0].bounds else None


@dataclass(frozen=True, slots=True)
class SetExpanded:
    opened: bool

    async def __call__(self, scene: Scene) -> Delivery | Already:
        if not scene.node.states & {State.EXPANDED, State.COLLAPSED}:
            raise unsupported(f"{describe(scene.node)} does not open or close", "Use click, select or menu.")
        if (State.EXPANDED in scene.node.states) == self.opened:
            return Already(f"it was {'open' if self.opened else 'closed'} already")
        if scene.traits.web and (expander := _expander(scene.node)):
            pressed = await Click()(scene.rebased(scene.view, expander))
            return replace(pressed, scene=scene).expecting(_has_state(scene, State.EXPANDED, self.opened))
        scene = await aim(scene)
        node, point = scene.node, scene.point
        assert point

        async def by_input(sender: Sender) -> None:
            if node.role is not Role.TREEITEM:
                return await sender.click(await point_now(scene, node, point))
            if (arrow := _arrow(scene)) and sender.can(InputKind.CLICK):  # this leaves the selection alone
                return await sender.click(arrow)
            try:
                await give_focus(sender, node)
            except Undelivered:
                await sender.click(node.bounds.center if node.bounds else point)
            if scene.traits.web:
                return await sender.press("Right" if self.opened else "Left")
            return await sender.press("plus" if self.opened else "minus")

        step = Step(InputKind.CLICK, by_input, lambda: scene.accessibility.controls.set_expanded(node, self.opened))
        return (await deliver(scene, step)).expecting(_has_state(scene, State.EXPANDED, self.opened))


def _expander(row: Node) -> Node | None:
    """A page's row that takes no focus, and so no arrow key, has a button for this ahead of its words."""
    if row.role is not Role.TREEITEM or State.FOCUSABLE in row.states or not row.children:
        return None
    first = row.children[0]
    return first if first.role is Role.BUTTON and names_expander(first.hint, first.name) else None


def _arrow(scene: Scene) -> Point | None:
    box, path = scene.node.bounds, scene.view.tree.path_to(scene.node.id)
    tree = next((each.bounds for each in reversed(path) if each.grid), None)
    if not scene.traits.habits.arrows_precede_rows or not box or not tree or box.x - tree.x < 2 * _ARROW_OFFSET:
        return None
    return Point(box.x - _ARROW_OFFSET, box.center.y)


def _same_cell(view: View, cell: Node) -> Node | None:
    """In any role: a cell may be a checkbox only while it is checked."""
    cells = (each for each in view.tree.walk() if each.row is not None)
    return next((each for each in cells if (each.id, each.name) == (cell.id, cell.name)), None)


def _has_state(scene: Scene, state: State, on: bool) -> Check:
    async def check(after: View) -> ReadBack:
        now = after.same_or_rebuilt(scene.node) if state is State.EXPANDED else after.same(scene.node)
        now = now or _same_cell(after, scene.node)
        now = now or (await read_window(scene.call, after.window, EVERYTHING)).same(scene.node)
        if now is None or State.MIXED in now.states:
            return UNKNOWN
        if (state in now.states) == on:
            return INTENDED
        return wrong(f"{describe(now)} was pressed, and is {'not' if on else 'still'} {state}")

    return check


@dataclass(frozen=True, slots=True)
class NamedAction:
    name: str

    async def __call__(self, scene: Scene) -> Delivery:
        controls, node = scene.accessibility.controls, scene.node
        offered = await controls.actions(node)
        if self.name.lower() not in map(str.lower, offered):
            raise unsupported(
                f"{describe(node)} has no action {quote(self.name)}",
                f"Use one of: {', '.join(map(quote, offered))}" if offered else "It has none. Use click.",
            )
        if node.bounds:
            scene = await aim(scene)
        await before_choosing(scene, [self.name, *[node.name] * (node.role in CONTROLS)])
        return await deliver(scene, Step(InputKind.CLICK, by_accessibility=lambda: controls.perform(node, self.name)))
