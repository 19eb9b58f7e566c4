"""Getting keys to the right element."""

import contextlib
from collections.abc import Sequence

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.engine.act.action import Action
from deskhand.engine.act.pointer import click_at, spot
from deskhand.engine.call import Call
from deskhand.engine.observe.read import look
from deskhand.engine.options import Route
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import Chord, parse_keys
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import Role, State
from deskhand.waiting import retry

# A click on these gives them the focus, and does nothing else that matters.
_SAFE_TO_CLICK = frozenset({Role.TEXTFIELD, Role.INCREMENTOR, Role.DOCUMENT, Role.TERMINAL, Role.TEXT, Role.CELL})
# A page's tree follows in batches from another process, which a busy machine holds up.
_FOCUS_SECONDS, _PAGE_FOCUS_SECONDS = 1.0, 5.0


def chords(call: Call, keys: str) -> list[Chord]:
    found = parse_keys(keys, call.backend.input.primary_modifier)
    if source := call.backend.input.background or call.backend.input.foreground:
        source.check_keys(found)
    return found


async def tap(action: Action, hands: Hands, keys: Sequence[Chord] | str) -> None:
    keys = chords(action.call, keys) if isinstance(keys, str) else keys
    for index, chord in enumerate(keys):
        # LibreOffice may apply a shortcut after the key that follows it, and a key may open what takes the next.
        if index and chord != keys[index - 1]:
            await action.settle()
        await hands.key(chord, True)
        await hands.key(chord, False)


def meant_focus(action: Action) -> Node | None:
    """The field that the last action edited without focusing it."""
    meant = action.call.session.memory(action.window).meant_focus
    return action.before.same(meant) if meant and not action.before.popups else None


def mean_focus(action: Action, node: Node | None) -> None:
    action.call.session.memory(action.window).meant_focus = node
    if action.call.options.screen:
        action.call.session.screen.clicked = action.window


async def turn_to_focus(call: Call) -> None:
    """Under --screen, keys go where a person's would: a click in the background has not moved the real focus."""
    session, options = call.session, call.options
    if not options.screen or options.app is not None or options.window is not None:
        return
    clicked, last = session.screen.clicked, session.last_window
    if not clicked or all(window.pid != clicked.pid for window in await call.backend.windows.windows()):
        session.last_window = None
    elif not last or last.pid != clicked.pid:
        session.last_window = clicked


async def key_taker(action: Action) -> Node | None:
    """The element that would get a key now."""
    if found := meant_focus(action) or action.before.focused():
        return found
    source = action.call.backend.input.background
    if action.before.problem or not source or InputKind.KEYS not in action.traits.background:
        return None
    # Most toolkits say where the focus is only in a window that has it.
    async with source.visit(action.window, action.call.deadline.left):
        async for _ in retry("WHAT", at_least=action.traits.lag):
            if found := (await look(action.call, action.window)).focused():
                break
    return found


async def give_focus(action: Action, hands: Hands, node: Node) -> None:
    """Put the window's focus on an element, leaving its caret where it is."""
    accessibility = action.accessibility
    patience = _PAGE_FOCUS_SECONDS if action.traits.web else _FOCUS_SECONDS

    async def has_it(seconds: float) -> bool:
        async for _ in retry("WHAT", at_least=seconds):
            if await accessibility.trees.is_focused(node):
                return True
        return False

    mean_focus(action, None)
    if await has_it(0):
        return
    caret = await accessibility.texts.text(node) if node.role is not Role.CELL else None
    try:
        await accessibility.controls.focus(node, in_front=action.trying is Route.FOREGROUND)
        if not await has_it(patience):
            raise Undelivered("it did not take the focus")
    except Undelivered:
        editable_combo = node.role is Role.COMBOBOX and State.EDITABLE in node.states
        if not (node.role in _SAFE_TO_CLICK or editable_combo) or not action.can(InputKind.CLICK):
            raise
        await click_at(hands, spot(node))
        await action.settle()
        if not await has_it(patience) and node.role in (Role.TEXTFIELD, Role.INCREMENTOR):
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"{describe(node)} did not take the focus when clicked, so no key was sent",
                "Take a snapshot: something may cover it.",
            ) from None
    now = await accessibility.texts.text(node) if caret else None
    if caret and now and now != caret:
        with contextlib.suppress(Undelivered):
            await accessibility.texts.select_text(node, caret.start, caret.end)
            async for _ in retry("WHAT", at_least=action.traits.lag):
                if await accessibility.texts.text(node) == caret:
                    break
