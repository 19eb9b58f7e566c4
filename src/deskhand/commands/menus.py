"""Menus, by the path that a person would follow."""

import re
from typing import Annotated

from pydantic import Field

from deskhand.backends.protocols import Hands, InputKind, Reach, Undelivered
from deskhand.commands.registry import Kind, Target, command
from deskhand.engine.act.action import Action, acting
from deskhand.engine.act.keyboard import give_focus, tap
from deskhand.engine.act.pointer import aim, click_at, press
from deskhand.engine.act.reply import Effect, in_order
from deskhand.engine.act.select import close_popups, pick
from deskhand.engine.call import Call
from deskhand.engine.observe.read import look
from deskhand.engine.options import About, Route
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.engine.windows import choose_window
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.keys import Button
from deskhand.model.node import Node
from deskhand.model.render import printed_states
from deskhand.model.roles import Role, State
from deskhand.model.text import QUOTED, bare, quote, unquote
from deskhand.waiting import retry

_WITH_MENUS = Reach(menus=True)
_OPENERS = (Role.BUTTON, Role.TOGGLEBUTTON, Role.MENUITEM)
# An item that ends in an ellipsis promises a dialog, which a large app takes a while to build.
_DIALOG_SECONDS = 2.0


@command(Kind.INPUT)
async def menu(
    call: Call,
    path: Annotated[str | None, About('As in "File > Save As". Quote a name that holds a `>`.')] = None,
    *,
    context: Annotated[Target | None, About("Use this element's context menu.")] = None,
    depth: Annotated[int, Field(ge=1, le=10), About("How many levels to list.")] = 2,
) -> Result:
    """Choose an item of a menu. With no path, or the path of a submenu, list the items."""
    names = _split(path) if path is not None else []
    if context is None:
        view = await look(call, await choose_window(call), _WITH_MENUS)
        if not _has_bar(view) and view.window.owner and not view.window.modal and call.options.window is None:
            # A dialog that stays open beside its window has no menus of its own.
            view = await look(call, await choose_window(call, view.window.owner), _WITH_MENUS)
        if view.problem:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED, f"there is no tree: {view.problem}", "Click each name in turn."
            )
        top = [item for bar in view.tree.walk() if bar.role is Role.MENUBAR for item in _items(bar)]
        item = _follow(top, names)
        if not names or (item and _items(item)):
            return _listing(_items(item) if item else top, depth)
    async with acting(call, context) as action:
        try:
            if context is None and item and len(names) > 1 and await _choose_closed(action, item):
                return await _finish(action, item)
            return await _step_through(action, names, depth, from_context=context is not None)
        except DeskhandError:
            await close_popups(action)
            raise


def _has_bar(view: View) -> bool:
    return any(node.role is Role.MENUBAR for node in view.tree.walk())


def _split(path: str) -> list[str]:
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
        raise DeskhandError(
            Code.ACTION_FAILED, f"{quote(item.name)} is disabled", "Take a snapshot to see what it needs."
        )


async def _choose_closed(action: Action, item: Node) -> bool:
    """Choosing without opening leaves the person's keyboard alone."""
    if action.traits.menus_need_focus and State.DISABLED in item.states:
        await _choose_in_front(action, item)
        return True
    # Some apps enable an item only as its menu opens.
    if State.DISABLED in item.states or not action.allows(Route.ACCESSIBILITY):
        return False
    try:
        await action.deliver(lambda: action.accessibility.controls.press(item))
    except DeskhandError as error:
        if error.code is not Code.ACTION_NOT_SUPPORTED:
            raise
        return False
    return True


async def _choose_in_front(action: Action, item: Node) -> None:
    async def by_hand(_: Hands) -> None:
        if action.trying is not Route.FOREGROUND and action.call.options.tier != "synthetic":
            raise Undelivered("it is disabled while the app is in the background")
        async for _attempt in retry("WHAT", at_least=action.traits.lag):
            now = (await look(action.call, action.window, _WITH_MENUS)).same(item) or item
            if State.DISABLED not in now.states:
                break
        _require_enabled(now)
        await action.accessibility.controls.press(now)

    await action.deliver(None, by_hand)


async def _step_through(action: Action, names: list[str], depth: int, *, from_context: bool) -> Result:
    seen = set() if action.before.popups else {node.id for node in action.before.tree.walk()}
    await action.before_menu()
    if from_context:
        await _open_context(action)
        items = await _opened(action, seen)
    else:
        nodes = list(action.before.tree.walk())
        items = [node for node in nodes if node.role is Role.MENUITEM]
        items = (
            items
            if _follow(items, names[:1]) or (items and len(names) > 2)
            else [n for n in nodes if n.role in _OPENERS]
        )
    for index, name in enumerate(names):
        item = pick(items, name, quote(names[index - 1]) if index else "the menu")
        _require_enabled(item)
        seen |= {each.id for each in items}
        await press(action, item)
        if index == len(names) - 1 and (from_context or index):
            return await _finish(action, item)
        items = await _opened(action, seen)
    await close_popups(action)
    listing = _listing(items, depth)
    listing.data["disturbed"] = in_order(await action.put_back())
    return listing


async def _open_context(action: Action) -> None:
    point = await aim(action)

    async def quietly() -> None:
        if action.element.point or action.prefers_hands(InputKind.CLICK):
            raise Undelivered("a click opens the menu where it is wanted")
        await action.accessibility.controls.show_menu(action.node)

    async def by_hand(hands: Hands) -> None:
        if action.can(InputKind.CLICK):
            return await click_at(hands, point, Button.RIGHT)
        if action.element.point or State.FOCUSABLE not in action.node.states:
            raise Undelivered("only a pointer can open its menu")
        await give_focus(action, hands, action.node)
        return await tap(action, hands, "Menu")

    await action.deliver(quietly, by_hand, InputKind.KEYS)


async def _opened(action: Action, seen: set[str]) -> list[Node]:
    await action.settle()
    async for _ in retry("WHAT", at_least=action.traits.lag + 1.5):
        view = await look(action.call, action.window)
        if items := [node for node in view.tree.walk() if node.role is Role.MENUITEM and node.id not in seen]:
            return items
    raise DeskhandError(Code.ACTION_FAILED, "no menu opened, or its items are not in the tree", "Take a screenshot.")


async def _finish(action: Action, item: Node) -> Result:
    promises_dialog = item.name.endswith(("…", "..."))
    action.may_end_app = True

    async def check(after: View) -> Effect | None:
        if promises_dialog and not await action.windows_changed():
            async for _ in retry(
                "WHAT", at_least=_DIALOG_SECONDS if after.tree == action.before.tree else action.traits.lag
            ):
                if await action.windows_changed() or (await action.look() or after).tree != after.tree:
                    break
        if State.CHECKABLE not in item.states:
            return None
        now = (await look(action.call, after.window, _WITH_MENUS)).same(item)
        return Effect.CONFIRMED if now and (State.CHECKED in now.states) != (State.CHECKED in item.states) else None

    return await action.finish(check)
