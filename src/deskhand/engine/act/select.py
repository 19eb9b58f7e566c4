"""Choosing an option of a combo box, a list or a row of tabs, or a range of cells."""

import contextlib
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.evidence import read_again
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.hit_test import spot
from deskhand.engine.act.plan import Already, Delivery, Scene
from deskhand.engine.act.pointer import activation, before_menu
from deskhand.engine.act.ranges import select_range
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, ReadBack, wrong
from deskhand.engine.locate.targets import rows_out_of_view
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Role, State, selector, unsupported
from deskhand.model.errors import ambiguous
from deskhand.model.render import describe
from deskhand.model.text import fold, quote, shorten
from deskhand.waiting import retry

_OPTIONS = frozenset({Role.LISTITEM, Role.TREEITEM, Role.MENUITEM, Role.TAB, Role.CELL, Role.RADIOBUTTON})
_LISTED = 30
_MAX_NESTED_MENUS = 5
_OPENING_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Select:
    option: str

    async def __call__(self, scene: Scene) -> Delivery | Already:
        if scene.node.grid and scene.node.grid.addressed:
            return await select_range(scene, self.option)
        return await (_from_combo if scene.node.role is Role.COMBOBOX else _from_list)(scene, self.option)


def pick(options: list[Node], wanted: str, holder: str) -> Node:
    exact = [option for option in options if option.name == wanted]
    if not any(option.name for option in options):
        message = f"the app does not say what {holder} offers"
        raise unsupported(message, "Click it, take a screenshot, and use points or keys.")
    found = exact or [option for option in options if fold(wanted) in map(fold, _labels(option))]
    if len(found) == 1:
        return found[0]
    if found:
        raise ambiguous(f"{holder} has {len(found)} options named {quote(wanted)}", "Open it, and click a ref.")
    names = [quote(shorten(option.name, 60)) for option in options if option.name]
    listed = ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
    message = f"{holder} has nothing named {quote(shorten(wanted, 100))}"
    raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, f"Use one of: {listed}")


def _labels(option: Node) -> tuple[str, str]:
    """A menu's item may have its shortcut after a tab."""
    return option.name, option.name.partition("\t")[0]


async def close_popups(scene: Scene) -> None:
    """An open menu holds the person's keyboard, so none is left behind by an action that fails."""
    for _ in range(_MAX_NESTED_MENUS):
        view = await read_again(scene)
        if not view or not view.popups:
            return
        with contextlib.suppress(DeskhandError):
            await (
                await deliver(
                    scene,
                    Step(InputKind.KEYS, lambda sender: sender.press("Escape"), is_preparation=True, is_cleanup=True),
                )
            ).settle()


async def _from_combo(scene: Scene, wanted: str) -> Delivery | Already:
    combo, controls = scene.node, scene.accessibility.controls
    if combo.value == wanted:
        return Already("it was chosen already")
    if combo.bounds and not scene.view.popups:
        scene = await aim(scene)
        combo = scene.node

    def among(options: list[Node]) -> Node:
        return pick(options, wanted, describe(combo))

    options = await controls.options(combo)
    option = among(options) if options else None

    async def by_accessibility() -> None:
        if option:
            await controls.choose(combo, option)
        elif choosers := scene.call.backend.extras.choosers:
            await before_menu(scene)
            await choosers.option(combo, among)
        else:
            raise Undelivered("its options can be read only while it is open")

    async def by_input(sender: Sender) -> None:
        await before_menu(scene)
        if not scene.view.popups and not sender.can(InputKind.CLICK):
            await give_focus(sender, combo)
            await sender.press("alt+Down")
        elif not scene.view.popups:
            await sender.click(spot(combo)._replace(x=combo.bounds.right - 10) if combo.bounds else spot(combo))
        await sender.settle()
        listed = await _open_options(scene)
        shown = [each for each in listed if each.bounds and fold(each.name) == fold(wanted)]
        if shown and sender.can(InputKind.CLICK):
            return await sender.click(spot(shown[0]))
        known = options or listed
        return await sender.press(" ".join(["Home", *["Down"] * known.index(among(known)), "Return"]))

    async def check(after: View) -> ReadBack:
        now = after.same(combo)
        if now is None or now.value is None:
            return UNKNOWN
        return INTENDED if fold(now.value) == fold(wanted) else wrong(f"{describe(now)} shows {quote(now.value)}")

    try:
        return (await deliver(scene, Step(InputKind.KEYS, by_input, by_accessibility))).expecting(check)
    except DeskhandError:
        await close_popups(scene)
        raise


async def _open_options(scene: Scene) -> list[Node]:
    known = set() if scene.view.popups else {node.id for node in scene.view.tree.walk()}
    async for _ in retry("the list to open", scene.traits.lag + _OPENING_SECONDS):
        view = await read_window(scene.call, scene.window)
        if listed := [node for node in view.tree.walk() if node.role in _OPTIONS and node.id not in known]:
            break
    return listed


async def _from_list(scene: Scene, wanted: str) -> Delivery | Already:
    holder = scene.node
    wide = await read_window(scene.call, scene.window, Reach(offscreen=True))
    options = [node for node in (wide.same(holder) or holder).walk() if node.role in _OPTIONS]
    if not options:
        raise unsupported(f"{describe(holder)} has no options", "Name a combo box or a list.")
    if not any(fold(each.name) == fold(wanted) for each in options):
        far = await rows_out_of_view(scene.call, scene.view, selector.Step(name=wanted))
        options += [element.node for element in far if element.table and element.table.id == holder.id]
    option = pick(options, wanted, describe(holder))
    if option.states & {State.SELECTED, State.CHECKED}:
        return Already("it was chosen already")
    scene = await aim(
        replace(scene, element=replace(scene.element, node=option, table=holder if holder.grid else None))
    )

    async def check(after: View) -> ReadBack:
        now = after.same(option)
        if now and now.states & {State.SELECTED, State.CHECKED}:
            return INTENDED
        return wrong(f"{describe(now)} is not selected") if now and State.SELECTABLE in now.states else NO_READ_BACK

    return (await deliver(scene, activation(scene, scene.node))).expecting(check)
