"""Choosing from menus by the path that a person would follow, and listing them."""

import contextlib
import functools
import re
import time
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
from deskhand.engine.act.progress import closes_by_itself
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, Expectation, ReadBack
from deskhand.engine.call import Call
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.option_names import by_first_words
from deskhand.engine.operations.pointer import activation, before_menu
from deskhand.engine.operations.select import close_popups, escape, unless_unsupported
from deskhand.engine.options import Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window, kept_from, windows_in_reach
from deskhand.model import Button, Code, DeskhandError, Node, Role, State, WindowKind, failed, unsupported
from deskhand.model.options import OVERFLOW, ending_in, is_named, label, pick, pick_route, routes
from deskhand.model.render import printed_states
from deskhand.model.selector import parse_target
from deskhand.model.text import bare, fold, quote
from deskhand.waiting import retry

_WITH_MENUS = Reach(menus=True)
_OPENERS = (Role.BUTTON, Role.TOGGLEBUTTON, Role.MENUITEM)
# What a popover holds in the place of a menu's items.
_POPOVER_ITEMS = (Role.BUTTON, Role.TOGGLEBUTTON, Role.CHECKBOX, Role.RADIOBUTTON)
# No tree says which buttons open a menu, and to try any other would run its command.
_MENU_BUTTON = re.compile(r"((main|primary|app|application|open|open application) )?men[uüú]|more( options| actions)?")
_OPENING_SECONDS, _BUSY_OPENING_SECONDS = 1.5, 8
# An item that ends in an ellipsis promises a dialog, which a large app takes a while to build.
_DIALOG_SECONDS = 2.0


async def use_menu_bar(call: Call, names: list[str], depth: int) -> Result:
    """What the closed menus show is listed with no input, unless that may be out of date."""
    if await _is_in_page(call, names):
        return await perform(call, Plan(None, ChooseItem(names, depth)))
    call.avoids_tabs = True
    view = await read_window(call, await choose_window(call), _WITH_MENUS)
    if view.window.modal and not _has_bar(view) and await closes_by_itself(call, view.window):
        view = await read_window(call, await choose_window(call, view.window.owner), _WITH_MENUS)
    if not _has_bar(view) and view.window.owner and not view.window.modal and await windows_in_reach(call):
        # A dialog that stays open beside its window has no menus of its own.
        view = await read_window(call, await choose_window(call, view.window.owner), _WITH_MENUS)
    elif names and not _has_bar(view) and not view.no_tree:
        view = await _where_menu_is(call, view, names[0])
    if view.no_tree:
        raise unsupported(f"there is no tree: {view.no_tree}", "Click each name in turn.")
    if view.window.kind is WindowKind.TRAY:
        return await _use_tray_menu(call, view, names, depth)
    top = _bar_items(view)
    names = _completed(top, names)
    item = _follow(top, names)
    if not names:
        return _listing(top, depth)
    if item and _items(item):
        return await _list_menu(call, view, item, ChooseItem(names, depth))
    return await perform(call, Plan(None, ChooseItem(names, depth, closed_item=item if len(names) > 1 else None)))


async def _list_menu(call: Call, view: View, menu: Node, opening: "ChooseItem") -> Result:
    """An open menu takes the keyboard, so one is opened just to be listed only where nobody is at work."""
    listing = _listing(_items(menu), opening.depth)
    if not (await call.backend.apps.traits(view.window)).habits.fills_menus_late:
        return listing
    if not (view.popups or State.DISABLED in menu.states or await call.backend.input.seat.is_attended()):
        try:
            return await perform(call, Plan(None, opening))
        except DeskhandError as error:
            if error.code not in (Code.ACTION_FAILED, Code.ACTION_NOT_SUPPORTED, Code.FOREGROUND_REQUIRED):
                raise
    listing.text += "\n... the app may add items as this menu opens. Those can be chosen too"
    return listing


async def _where_menu_is(call: Call, view: View, name: str) -> View:
    """A window with no menus, such as a tip of the day, may have come up by itself before the one that has them."""
    openers = (each for each in view.tree.walk() if each.role in _OPENERS)
    if any(is_named(each, name) or _MENU_BUTTON.fullmatch(fold(each.name)) for each in openers):
        return view
    windows = [] if view.window.is_tab or view.window.is_notice else await windows_in_reach(call)
    others = [each for each in windows if each.kind is WindowKind.NORMAL and each.id != view.window.id]
    if len(others) != 1 or not _follow(_bar_items(other := await read_window(call, others[0], _WITH_MENUS)), [name]):
        return view
    if view.window.modal:
        raise kept_from(other.window, view.window)
    await choose_window(call, other.window.id)
    return other


async def _is_in_page(call: Call, names: list[str]) -> bool:
    """Whether a path starts at a menu of the tab's page. Any other is one of the browser's own."""
    if not names or not call.desktop.tabs.browsers or not (window := await choose_window(call)).is_tab:
        return False
    nodes = (await read_window(call, window)).tree.walk()
    # A lone name is a command, and a plain button of that name must not be taken for it.
    openers = (each for each in nodes if each.role is Role.MENUITEM or (each.role in _OPENERS and names[1:]))
    return any(is_named(each, names[0]) for each in openers)


async def _use_tray_menu(call: Call, view: View, names: list[str], depth: int) -> Result:
    """An icon either describes its menu, or shows one at a right click."""
    items, item = _items(view.tree), None
    names = _completed(items, names)
    if not items:
        return await perform(call, Plan(parse_target("button"), ChooseItem(names, depth, from_context=True)))
    for name in names:
        items = _items(item := pick(items, name, quote(item.name) if item else "the menu"))
    if items or not item:
        return _listing(items, depth)
    _require_enabled(item)
    return await perform(call, Plan(None, ChooseItem(names, depth, closed_item=item)))


@dataclass(frozen=True, slots=True)
class ChooseItem:
    names: list[str]
    # How many levels to list, if the path ends at a menu.
    depth: int
    from_context: bool = False
    # The item, if the tree has it while its menu is closed.
    closed_item: Node | None = None

    async def __call__(self, scene: Scene) -> Delivery | Result:
        labels = self.names[0 if self.from_context or len(self.names) == 1 else 1 :]
        await before_choosing(scene, [*labels, self.closed_item.name] if self.closed_item else labels)
        menus = _OpenMenus(scene)
        try:
            if self.closed_item and (delivery := await _choose_closed(scene, self.closed_item)):
                return _expecting_response(delivery, self.closed_item)
            return await self._open_each(menus)
        except DeskhandError:
            await menus.close()
            raise

    async def _open_each(self, menus: "_OpenMenus") -> Delivery | Result:
        scene, names, holder = menus.scene, list(self.names), "the menu"
        await before_menu(scene)
        if self.from_context:
            scene = await aim(scene)
            items = await menus.opened_by(await deliver(scene, _context_menu(scene)))
        else:
            items = await _first_level(menus, names)
        while names:
            if not _follow(items, names[:1]):
                wide = await read_window(scene.call, scene.window, _WITH_MENUS)
                if scene.traits.web and (short := _follow(by_first_words(wide, items, names[0]), names[:1])):
                    names[0] = next(each.name for each in items if each.id == short.id)
                names = _completed([wide.same(each) or each for each in items], names)
            item = pick(items, names.pop(0), holder)
            _require_enabled(item)
            menus.seen |= {each.id for each in items}
            is_choice = not names and (bool(menus.items) or _is_open_command(scene.view, item))
            is_choice = is_choice and not _items((await _with_submenus(scene, [item]))[0])
            step = replace(activation(scene, item), is_preparation=not is_choice)
            if is_choice and not item.bounds and not scene.window.placed:  # no pointer can be aimed at it
                step = replace(step, by_input=functools.partial(_choose_in_front, item=item))
            delivery = await deliver(scene, step)
            if is_choice and item.role is not Role.MENUITEM and State.CHECKABLE in item.states:
                return await _close_after_checking(menus, delivery, item)
            if is_choice:
                return _expecting_response(delivery, item)
            try:
                items, holder = await menus.opened_by(delivery), quote(item.name)
            except DeskhandError:
                if names and (chosen := await _choose_once_filled(scene, item, names)):
                    return chosen
                raise
        items = await _with_submenus(scene, items)
        await menus.close()
        return _listing(items, self.depth)


async def _with_submenus(scene: Scene, items: list[Node]) -> list[Node]:
    """The items of an open menu, with those of their closed submenus. In a page, such an item may be a command too."""
    if scene.traits.web:
        return items
    wide = await read_window(scene.call, scene.window, _WITH_MENUS)
    return [each._replace(children=(wide.same(each) or each).children) for each in items]


class _OpenMenus:
    """The menus that one action opens."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        # A pop-up may be a menu that is open already, or one that is just closing. Neither is the menu bar.
        self._before = {node.id for node in (_bar_items(scene.view) if scene.view.popups else scene.view.tree.walk())}
        self.seen = set(self._before)
        # Those of the menu that was opened last.
        self.items: list[Node] = []

    async def opened_by(self, delivery: Delivery) -> list[Node]:
        scene, earlier = self.scene, list[Node]()
        await delivery.settle()
        due = time.monotonic() + scene.traits.lag + _OPENING_SECONDS
        async for is_over in retry("a menu to open", _BUSY_OPENING_SECONDS, at_least=_OPENING_SECONDS):
            last = is_over or time.monotonic() > due
            # An app may fill all its menus as the first one opens, which takes seconds on a busy machine.
            gives_up = last and not await scene.call.backend.activity.busy(scene.window)
            view = await read_window(scene.call, scene.window)
            new = [node for node in view.tree.walk() if node.id not in self.seen]
            items = [node for node in new if node.role is Role.MENUITEM]
            roles = (*_POPOVER_ITEMS, Role.LINK) if scene.traits.web else _POPOVER_ITEMS
            buttons = [node for node in new if node.role in roles and not scene.view.same(node)]
            # A popover slides in, and a page may show other buttons before its menu.
            # A browser may report the items before their names.
            has_items = items and (last or any(each.name for each in items))
            if has_items or (not items and buttons and (last or (buttons == earlier and not scene.traits.web))):
                self.items = items or buttons
                return self.items
            if gives_up:
                break
            earlier = buttons
        raise failed("no menu opened, or its items are not in the tree", "Take a screenshot.")

    async def close(self) -> None:
        """A popover may be drawn inside its window, and is then no pop-up."""
        await close_popups(self.scene)
        view = await read_again(self.scene)
        drawn = (each for each in self.items if each.role is not Role.MENUITEM or self.scene.window.is_tab)
        bars = (each for each in view.tree.walk() if each.role is Role.TOOLBAR) if view and self.items else ()
        unfolded = next((each for bar in bars for each in bar.children if _is_unfolded(each)), None)
        if view and unfolded:
            step = replace(activation(self.scene, unfolded), is_preparation=True, is_cleanup=True)
            await (await deliver(self.scene, step)).settle()
        elif view and any(map(view.same, drawn)):
            await escape(self.scene)
        self.seen, self.items = set(self._before), []


async def _first_level(menus: _OpenMenus, names: list[str]) -> list[Node]:
    """What the first name is among. If that is no menu's own, the menus that fill up as they open are searched."""
    scene = menus.scene
    nodes = list(scene.view.tree.walk())
    items, openers = ([node for node in nodes if node.role in roles] for roles in ([Role.MENUITEM], _OPENERS))
    if _follow(items, names[:1]):
        return items
    if ending_in([(each,) for each in openers], names[:1]):
        return openers
    wide = await read_window(scene.call, scene.window, _WITH_MENUS)
    unfilled = [top for top in _bar_items(wide) if not _items(top)]
    buttons = [each for each in openers if each.role is not Role.MENUITEM and _MENU_BUTTON.fullmatch(fold(each.name))]
    for opener in (each for each in (*unfilled, *buttons) if State.DISABLED not in each.states):
        if _is_unfolded(opener):
            continue
        delivery = await deliver(scene, replace(activation(scene, opener), is_preparation=True))
        with contextlib.suppress(DeskhandError):
            await menus.opened_by(delivery)
        wide = await read_window(scene.call, scene.window, _WITH_MENUS)
        if ending_in(list(routes([wide.same(each) or each for each in menus.items], _items)), names):
            return menus.items
        await menus.close()
    return items or openers


def _is_unfolded(button: Node) -> bool:
    """Whether it has made its toolbar grow to show all its items. Escape does not undo that."""
    return button.name == OVERFLOW and button.role is Role.TOGGLEBUTTON and State.CHECKED in button.states


def _is_open_command(view: View, item: Node) -> bool:
    """Whether an item is in a menu or popover that was open before this action, and leads to no further one."""
    if _items(item) or item.states & {State.EXPANDED, State.COLLAPSED}:
        return False
    holders = view.whole.path_to(item.id)[:-1]
    bars = (each for each in holders if each.role is Role.TOOLBAR)
    if any(_is_unfolded(each) and each.id != item.id for bar in bars for each in bar.children):
        return True
    return any(each.role is Role.MENU or (each.role is Role.GROUP and State.MODAL in each.states) for each in holders)


async def _close_after_checking(menus: _OpenMenus, delivery: Delivery, item: Node) -> Delivery:
    """A popover stays open when one of its checkboxes is pressed, and takes the checkbox along when it closes."""
    await delivery.settle()
    now = (await read_window(menus.scene.call, menus.scene.window)).same(item)
    await menus.close()

    async def check(after: View) -> ReadBack:
        return INTENDED if now and State.CHECKED in now.states ^ item.states else NO_READ_BACK

    return replace(delivery, expected=Expectation(check))


def _bar_items(view: View) -> list[Node]:
    return [item for bar in view.tree.walk() if bar.role is Role.MENUBAR for item in _items(bar)]


def _completed(items: list[Node], names: list[str]) -> list[str]:
    """The whole path, given its last name or names."""
    if not names or _follow(items, names[:1]):
        return names
    every = list(routes(items, _items))
    for known in range(len(names), 0, -1):
        # The rest may lie in a submenu that fills up only as it opens.
        found = [route for route in ending_in(every, names[:known]) if known == len(names) or not _items(route[-1])]
        if found:
            enabled = [route for route in found if State.DISABLED not in route[-1].states]
            return [item.name for item in pick_route(enabled or found, names[:known], "the menu")] + names[known:]
    return names


def _has_bar(view: View) -> bool:
    return any(node.role is Role.MENUBAR for node in view.tree.walk())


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
        return {"name": label(item.name), "states": states(item), "items": below}

    def states(item: Node) -> list[str]:
        return printed_states(item._replace(states=item.states & {State.CHECKED, State.DISABLED}))

    def lines(item: Node, level: int) -> list[str]:
        below, deeper = _items(item), level + 1 < depth
        own = (
            bare(label(item.name))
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
    if State.DISABLED in item.states:
        return None
    return await unless_unsupported(scene, replace(activation(scene, item), by_input=None))


async def _choose_once_filled(scene: Scene, menu: Node, names: list[str]) -> Delivery | None:
    """A menu may not be seen to open, where only its app tells of it. Opening has filled it all the same."""
    now = (await read_window(scene.call, scene.window, _WITH_MENUS)).same(menu)
    item = now and _follow(_items(now), names)
    if not item or _items(item):
        return None
    await before_choosing(scene, [item.name])
    delivery = await _choose_closed(scene, item)
    return delivery and _expecting_response(delivery, item)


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


def _expecting_response(delivery: Delivery, item: Node) -> Delivery:
    scene = delivery.scene

    async def check(after: View) -> ReadBack:
        if label(item.name).endswith(("…", "...")) and not await windows_changed(scene):
            async for _ in retry("a dialog", _DIALOG_SECONDS if after.tree == scene.view.tree else scene.traits.lag):
                if await windows_changed(scene) or (await read_again(scene) or after).tree != after.tree:
                    break
        if State.CHECKABLE not in item.states:
            return NO_READ_BACK
        now = (await read_window(scene.call, after.window, _WITH_MENUS)).same(item)
        return INTENDED if now and State.CHECKED in now.states ^ item.states else NO_READ_BACK

    return replace(delivery, expected=Expectation(check))
