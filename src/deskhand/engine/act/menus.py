"""Choosing from menus by the path that a person would follow, and listing them."""

import re
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import before_choosing
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import point_now
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Delivery, Plan, Scene
from deskhand.engine.act.pointer import activation, before_menu
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.select import close_popups, pick
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, Expectation, ReadBack
from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window, windows_in_reach
from deskhand.model import Button, Code, DeskhandError, Node, Role, State, failed, invalid, unsupported
from deskhand.model.render import printed_states
from deskhand.model.text import QUOTED, bare, quote, unquote
from deskhand.waiting import retry

_WITH_MENUS = Reach(menus=True)
_OPENERS = (Role.BUTTON, Role.TOGGLEBUTTON, Role.MENUITEM)
_OPENING_SECONDS = 1.5
# An item that ends in an ellipsis promises a dialog, which a large app takes a while to build.
_DIALOG_SECONDS = 2.0


async def use_menu_bar(call: Call, names: list[str], depth: int) -> Result:
    """What the closed menus show is listed with no input."""
    view = await read_window(call, await choose_window(call), _WITH_MENUS)
    if not _has_bar(view) and view.window.owner and not view.window.modal and await windows_in_reach(call):
        # A dialog that stays open beside its window has no menus of its own.
        view = await read_window(call, await choose_window(call, view.window.owner), _WITH_MENUS)
    if view.no_tree:
        raise unsupported(f"there is no tree: {view.no_tree}", "Click each name in turn.")
    top = [item for bar in view.tree.walk() if bar.role is Role.MENUBAR for item in _items(bar)]
    item = _follow(top, names)
    if not names or (item and _items(item)):
        return _listing(_items(item) if item else top, depth)
    return await perform(call, Plan(None, ChooseItem(names, depth, closed_item=item if len(names) > 1 else None)))


@dataclass(frozen=True, slots=True)
class ChooseItem:
    names: list[str]
    # How many levels to list, if the path ends at a menu.
    depth: int
    from_context: bool = False
    # The item, if the tree has it while its menu is closed.
    closed_item: Node | None = None

    async def __call__(self, scene: Scene) -> Delivery | Result:
        labels = self.names if self.from_context else self.names[1:]
        await before_choosing(scene, [*labels, self.closed_item.name] if self.closed_item else labels)
        try:
            if self.closed_item and (delivery := await _choose_closed(scene, self.closed_item)):
                return _expecting_response(delivery, self.closed_item)
            return await self._open_each(scene)
        except DeskhandError:
            await close_popups(scene)
            raise

    async def _open_each(self, scene: Scene) -> Delivery | Result:
        names, nodes = self.names, list(scene.view.tree.walk())
        seen = set() if scene.view.popups else {node.id for node in nodes}
        await before_menu(scene)
        if self.from_context:
            scene = await aim(scene)
            items = await _opened(await deliver(scene, _context_menu(scene)), seen)
        else:
            items = [node for node in nodes if node.role is Role.MENUITEM]
            if not _follow(items, names[:1]) and not (items and len(names) > 2):
                items = [node for node in nodes if node.role in _OPENERS]
        for index, name in enumerate(names):
            item = pick(items, name, quote(names[index - 1]) if index else "the menu")
            _require_enabled(item)
            seen |= {each.id for each in items}
            is_choice = index == len(names) - 1 and (self.from_context or index > 0)
            delivery = await deliver(scene, replace(activation(scene, item), is_preparation=not is_choice))
            if is_choice:
                return _expecting_response(delivery, item)
            items = await _opened(delivery, seen)
        await close_popups(scene)
        return _listing(items, self.depth)


def _has_bar(view: View) -> bool:
    return any(node.role is Role.MENUBAR for node in view.tree.walk())


def parse_path(path: str) -> list[str]:
    parts = [part.strip() for part in re.findall(rf"(?:{QUOTED}|[^>])+|(?<=>)(?=>|$)|^(?=>)", path)]
    if not parts or not all(parts):
        raise invalid(f"{quote(path)} is not a menu's path", 'Write it as "File > Save As".')
    return [unquote(part) if re.fullmatch(QUOTED, part) else part for part in parts]


def _items(holder: Node) -> list[Node]:
    """The items one level below a menu bar, a menu or an item."""
    return [
        item
        for child in holder.children
        for item in (
            [child]
            if child.role is Role.MENUITEM or (child.role is Role.MENU and child.name and holder.role is Role.MENUBAR)
            else _items(child)
        )
    ]


def _follow(items: list[Node], names: list[str]) -> Node | None:
    """The item at a path, if the closed menus reach that far. Many fill up only as they open."""
    item = None
    for name in names:
        try:
            item = pick(items, name, "the menu")
        except DeskhandError:
            return None
        items = _items(item)
    return item


def _listing(items: list[Node], depth: int) -> Result:
    def described(item: Node, left: int) -> dict[str, object]:
        below = [described(child, left - 1) for child in _items(item)] if left > 1 else []
        return {"name": item.name, "states": states(item), "items": below}

    def states(item: Node) -> list[str]:
        return printed_states(item._replace(states=item.states & {State.CHECKED, State.DISABLED}))

    def lines(item: Node, level: int) -> list[str]:
        below, deeper = _items(item), level + 1 < depth
        own = (
            bare(item.name)
            + (f" ({', '.join(states(item))})" if states(item) else "")
            + " >" * bool(below and not deeper)
        )
        return ["  " * level + own, *(line for child in below if deeper for line in lines(child, level + 1))]

    text = "\n".join(line for item in items for line in lines(item, 0))
    return Result(
        {"items": [described(item, depth) for item in items]},
        text or "no menu bar: start a path with a menu button's name",
    )


def _require_enabled(item: Node) -> None:
    if State.DISABLED in item.states:
        raise failed(f"{quote(item.name)} is disabled", "Take a snapshot to see what it needs.")


async def _choose_closed(scene: Scene, item: Node) -> Delivery | None:
    """Choosing without opening leaves the person's keyboard alone. None if the menu must be opened."""
    if scene.traits.menus_need_focus and State.DISABLED in item.states:
        return await deliver(scene, Step(InputKind.CLICK, lambda sender: _choose_in_front(sender, item)))
    # Some apps enable an item only as its menu opens.
    if State.DISABLED in item.states or not scene.call.options.allows(Route.ACCESSIBILITY):
        return None
    try:
        return await deliver(scene, replace(activation(scene, item), by_input=None))
    except DeskhandError as error:
        if error.code is not Code.ACTION_NOT_SUPPORTED:
            raise
        return None


async def _choose_in_front(sender: Sender, item: Node) -> None:
    scene = sender.scene
    if sender.route is not Route.FOREGROUND and scene.call.options.tier != "synthetic":
        raise Undelivered("it is disabled while the app is in the background")
    async for _ in retry("the item to be enabled", scene.traits.lag):
        now = (await read_window(scene.call, scene.window, _WITH_MENUS)).same(item) or item
        if State.DISABLED not in now.states:
            break
    _require_enabled(now)
    await scene.accessibility.controls.press(now)


def _context_menu(scene: Scene) -> Step:
    async def by_accessibility() -> None:
        if scene.element.point or scene.takes_in_background(InputKind.CLICK):
            raise Undelivered("a click opens the menu where it is wanted")
        await scene.accessibility.controls.show_menu(scene.node)

    async def by_input(sender: Sender) -> None:
        if scene.point and sender.can(InputKind.CLICK):
            return await sender.click(await point_now(scene, scene.node, scene.point), Button.RIGHT)
        if scene.element.point or State.FOCUSABLE not in scene.node.states:
            raise Undelivered("only a pointer can open its menu")
        await give_focus(sender, scene.node)
        return await sender.press("Menu")

    return Step(InputKind.KEYS, by_input, by_accessibility, is_preparation=True)


async def _opened(delivery: Delivery, seen: set[str]) -> list[Node]:
    scene = delivery.scene
    await delivery.settle()
    async for _ in retry("a menu to open", scene.traits.lag + _OPENING_SECONDS, at_least=_OPENING_SECONDS):
        view = await read_window(scene.call, scene.window)
        if items := [node for node in view.tree.walk() if node.role is Role.MENUITEM and node.id not in seen]:
            return items
    raise failed("no menu opened, or its items are not in the tree", "Take a screenshot.")


def _expecting_response(delivery: Delivery, item: Node) -> Delivery:
    scene = delivery.scene

    async def check(after: View) -> ReadBack:
        if item.name.endswith(("…", "...")) and not await windows_changed(scene):
            async for _ in retry("a dialog", _DIALOG_SECONDS if after.tree == scene.view.tree else scene.traits.lag):
                if await windows_changed(scene) or (await read_again(scene) or after).tree != after.tree:
                    break
        if State.CHECKABLE not in item.states:
            return NO_READ_BACK
        now = (await read_window(scene.call, after.window, _WITH_MENUS)).same(item)
        return INTENDED if now and State.CHECKED in now.states ^ item.states else NO_READ_BACK

    return replace(delivery, expected=Expectation(check))
