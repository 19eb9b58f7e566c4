"""Choosing one of the options of a combo box, a list or a row of tabs."""

import contextlib
from dataclasses import replace

from deskhand.backends.protocols import Hands, InputKind, Reach, Undelivered
from deskhand.engine.act.action import Action, Wrong
from deskhand.engine.act.keyboard import give_focus, tap
from deskhand.engine.act.pointer import aim, click_at, press, spot
from deskhand.engine.act.reply import Effect
from deskhand.engine.locate.targets import far_rows
from deskhand.engine.observe.read import look
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model.cells import parse_range
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import Chord, Modifier
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import Role, State
from deskhand.model.selector import Step
from deskhand.model.text import fold, quote, shorten
from deskhand.waiting import retry

_OPTIONS = frozenset({Role.LISTITEM, Role.TREEITEM, Role.MENUITEM, Role.TAB, Role.CELL, Role.RADIOBUTTON})
_LISTED = 30
_LONGEST_RANGE = 1000


def pick(options: list[Node], wanted: str, holder: str) -> Node:
    exact = [option for option in options if option.name == wanted]
    if not any(option.name for option in options):
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"the app does not say what {holder} offers",
            "Click it, take a screenshot, and use points or keys.",
        )
    found = exact or [option for option in options if fold(option.name) == fold(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{holder} has {len(found)} options named {quote(wanted)}",
            "Open it, and click a ref.",
        )
    names = [quote(shorten(option.name, 60)) for option in options if option.name]
    listed = ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
    raise DeskhandError(
        Code.ELEMENT_NOT_FOUND,
        f"{holder} has nothing named {quote(shorten(wanted, 100))}",
        f"Use one of: {listed}",
    )


async def choose_option(action: Action, wanted: str) -> Result:
    if action.node.grid and action.node.grid.sheet:
        return await _from_sheet(action, wanted)
    return await (_from_combo if action.node.role is Role.COMBOBOX else _from_list)(action, wanted)


async def close_popups(action: Action) -> None:
    """An open menu holds the person's keyboard, so none is left behind by an action that fails."""
    for _ in range(5):
        view = await action.look()
        if not view or not view.popups:
            return
        with contextlib.suppress(DeskhandError):
            await action.deliver(None, lambda hands: tap(action, hands, "Escape"), InputKind.KEYS)
        await action.settle()


async def _from_combo(action: Action, wanted: str) -> Result:
    combo = action.node
    if combo.value is not None and combo.value == wanted:
        return await action.result(Effect.NO_CHANGE, [], note="it was chosen already")
    options = await action.accessibility.controls.options(combo)
    option = pick(options, wanted, describe(combo)) if options else None

    async def quietly() -> None:
        if not option and (choosing := action.call.backend.extras.choosers):
            await action.before_menu()
            return await choosing.option(combo, lambda listed: pick(listed, wanted, describe(combo)))
        if not option:
            raise Undelivered("its options can be read only while it is open")
        return await action.accessibility.controls.choose(combo, option)

    async def by_hand(hands: Hands) -> None:
        await action.before_menu()
        if not action.before.popups and not action.can(InputKind.CLICK):
            await give_focus(action, hands, combo)
            await tap(action, hands, "alt+Down")
        elif not action.before.popups:
            box = combo.bounds
            await click_at(hands, spot(combo)._replace(x=box.right - 10) if box else spot(combo))
        listed = await _open_options(action)
        shown = [each for each in listed if each.bounds and fold(each.name) == fold(wanted)]
        if shown and action.can(InputKind.CLICK):
            return await click_at(hands, spot(shown[0]))
        known = options or listed
        return await tap(
            action, hands, " ".join(["Home", *["Down"] * known.index(pick(known, wanted, describe(combo))), "Return"])
        )

    async def check(after: View) -> Effect | Wrong:
        now = after.same(combo)
        if now is None or now.value is None:
            return Effect.UNCONFIRMED
        return (
            Effect.CONFIRMED if fold(now.value) == fold(wanted) else Wrong(f"{describe(now)} shows {quote(now.value)}")
        )

    try:
        await action.deliver(quietly, by_hand, InputKind.KEYS)
    except DeskhandError:
        await close_popups(action)
        raise
    return await action.finish(check)


async def _open_options(action: Action) -> list[Node]:
    await action.settle()
    known = {node.id for node in action.before.tree.walk()} if not action.before.popups else set()
    async for _ in retry("WHAT", at_least=action.traits.lag + 1):
        view = await look(action.call, action.window)
        if listed := [node for node in view.tree.walk() if node.role in _OPTIONS and node.id not in known]:
            break
    return listed


async def _from_sheet(action: Action, wanted: str) -> Result:
    sheet, accessibility = action.node, action.accessibility
    rows, columns = parse_range(wanted)
    if len(rows) + len(columns) > _LONGEST_RANGE:
        raise DeskhandError(Code.LIMIT_EXCEEDED, "that range is too long to select", "Type it into the app's name box.")
    places = (rows[0], columns[0]), (rows[-1], columns[-1])

    async def by_hand(hands: Hands) -> None:
        if not (first := await accessibility.tables.cell(sheet, *places[0])):
            raise Undelivered("the sheet has no such cell")
        await give_focus(action, hands, first)
        # Stepping out and back ends any selection that there was.
        await tap(action, hands, "Down Up")
        for key, steps in (("Right", len(columns) - 1), ("Down", len(rows) - 1)):
            await tap(action, hands, [Chord(key, (Modifier.SHIFT,))] * steps)

    async def check(after: View) -> Effect:
        beyond = (rows.stop, columns[-1]), (rows[-1], columns.stop)
        cells = [await accessibility.tables.cell(sheet, *place) for place in (*places, *beyond)]
        chosen = [bool(cell and cell.states & {State.SELECTED, State.FOCUSED}) for cell in cells]
        return Effect.CONFIRMED if chosen == [True, True, False, False] else Effect.UNCONFIRMED

    await action.deliver(None, by_hand, InputKind.KEYS)
    return await action.finish(check)


async def _from_list(action: Action, wanted: str) -> Result:
    holder = action.node
    wide = await look(action.call, action.window, Reach(offscreen=True))
    options = [node for node in (wide.same(holder) or holder).walk() if node.role in _OPTIONS]
    if not options:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED, f"{describe(holder)} has no options", "Name a combo box or a list."
        )
    far = (
        []
        if any(fold(each.name) == fold(wanted) for each in options)
        else await far_rows(action.call, action.before, Step(name=wanted))
    )
    options += [element.node for element in far if element.table and element.table.id == holder.id]
    option = pick(options, wanted, describe(holder))
    if option.states & {State.SELECTED, State.CHECKED}:
        return await action.result(Effect.NO_CHANGE, [], note="it was chosen already")
    action.element = replace(action.element, node=option, table=holder if holder.grid else None)
    await aim(action)
    await press(action, action.node)

    async def check(after: View) -> Effect | Wrong | None:
        now = after.same(option)
        if now and now.states & {State.SELECTED, State.CHECKED}:
            return Effect.CONFIRMED
        return Wrong(f"{describe(now)} is not selected") if now and State.SELECTABLE in now.states else None

    return await action.finish(check)
