"""Typing and keys."""

import asyncio
from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.backends.protocols import Hands, InputKind, Undelivered
from deskhand.commands.pointer import click
from deskhand.commands.registry import Kind, Target, Text, command
from deskhand.commands.spellings import keys_as_text
from deskhand.engine.act import text as editing
from deskhand.engine.act.action import Action, Check, Wrong, acting
from deskhand.engine.act.keyboard import chords, give_focus, key_taker, mean_focus, meant_focus, tap, turn_to_focus
from deskhand.engine.act.pointer import aim, click_at, reveal
from deskhand.engine.act.reply import Effect
from deskhand.engine.call import Call
from deskhand.engine.locate.ocr_text import field_at
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.engine.view import View
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.keys import check_count
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS, Role, State
from deskhand.model.selector import parse_target

Keys = Annotated[
    str, BeforeValidator(keys_as_text), About('As in ctrl+s, Return or "ctrl+a BackSpace". `mod` is Cmd or Ctrl.')
]


@command(Kind.INPUT, stdin="text")
async def type_(
    call: Call,
    target: Target | None = None,
    text: Annotated[Text | None, About("Literal text. `-` reads standard input.")] = None,
    *,
    secret: Annotated[str | None, About("In place of TEXT, fill a password field with this stored secret.")] = None,
) -> Result:
    """Type text at the caret of an element, or of the focused one.

    Newline and tab are the Return and Tab keys. A field of many lines takes them as text, with no auto-indent.
    """
    if secret is not None and text is not None:
        if target is not None:
            raise invalid("there is both a text and a secret", "Write it as: type TARGET --secret NAME")
        target = parse_target(text)  # a single word is taken for the text
    if not text and secret is None:
        raise invalid("there is no text to type", "Give it last: type TARGET TEXT. To empty a field: set-value T ''")
    if target is None:
        await turn_to_focus(call)
    async with acting(call, target) as action:
        if target is None:
            node = await key_taker(action)
        elif action.element.point:
            point = await aim(action)
            if action.element.text and action.node.role is not Role.TEXTFIELD:
                point = field_at(action.element.text)
            await action.deliver(None, lambda hands: click_at(hands, point))
            await action.settle()
            await action.rebase()
            mean_focus(action, None)
            node = await key_taker(action)
            # A canvas has a focus of its own. A tree that lags would have it moved back to where it was.
            if action.node.role is Role.CANVAS and node and State.PASSWORD not in node.states:
                node = None
        else:
            node = await _field(action)
        if node:
            editing.require_editable(node)
        if secret is not None:
            field = node or action.node
            value = await call.guard.secret(secret, action.window, field)
            await editing.replace(action, field, value, commit=False)
            return await action.finish(editing.holds_text(action, field, value))
        if node:
            await editing.mind_password(action, node)
        return await action.finish(await editing.insert(action, node, text or ""))


async def _field(action: Action) -> Node:
    if action.node.role in CONTROLS:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED, f"{describe(action.node)} takes no text", "Name a field, or click this element."
        )
    if State.OFFSCREEN in action.node.states:
        await reveal(action)
    return action.node


@command(Kind.INPUT, aliases=("key",))
async def press(
    call: Call, keys: Keys, *, repeat: Annotated[int, Field(ge=1, le=1000), About("How many times.")] = 1
) -> Result:
    """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    if keys.startswith(("@e", "@o")):
        if repeat > 1:
            raise invalid(
                "--repeat is for keys, and this is an element", "Press it once a call, or in a script's loop."
            )
        return await click(call, parse_target(keys))
    wanted = chords(call, keys) * repeat
    check_count(len(wanted))
    await turn_to_focus(call)
    async with acting(call, None) as action:
        meant = meant_focus(action)

        async def by_hand(hands: Hands) -> None:
            if meant:
                await give_focus(action, hands, meant)
                await action.mark()
            await tap(action, hands, wanted)

        await action.deliver(None, by_hand, InputKind.KEYS)
        return await action.finish(_focus_moved(action, meant) if wanted[-1].key == "Tab" else None)


def _focus_moved(action: Action, meant: Node | None) -> Check:
    earlier = meant or action.before.focused()

    async def check(after: View) -> Effect | None:
        now = after.focused()
        return Effect.CONFIRMED if earlier and now and now.id != earlier.id else None

    return check


@command(Kind.INPUT)
async def hold_key(
    call: Call, keys: Keys, *, ms: Annotated[int, Field(ge=0, le=60_000), About("For how long.")] = 1000
) -> Result:
    """Hold keys down together for a time."""
    wanted = chords(call, keys)
    await turn_to_focus(call)
    async with acting(call, None) as action:
        meant = meant_focus(action)

        async def by_hand(hands: Hands) -> None:
            if meant:
                await give_focus(action, hands, meant)
            for chord in wanted:
                await hands.key(chord, True)
            await asyncio.sleep(ms / 1000)  # leaving the visit releases them

        await action.deliver(None, by_hand, InputKind.KEYS)
        return await action.finish()


@command(Kind.INPUT)
async def focus(call: Call, target: Target) -> Result:
    """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    async with acting(call, target) as action:
        if State.OFFSCREEN in action.node.states:
            await reveal(action)
        node, seen = action.node, False

        async def by_hand(hands: Hands) -> None:
            nonlocal seen
            await give_focus(action, hands, node)
            # Asked now: once a foreground visit ends, no element of the window says that it has the focus.
            seen = await action.accessibility.trees.is_focused(node)

        async def check(after: View) -> Effect:
            return Effect.CONFIRMED if seen else Effect.UNCONFIRMED

        await action.deliver(None, by_hand, InputKind.KEYS)
        return await action.finish(check)


@command(Kind.INPUT)
async def select_text(
    call: Call,
    target: Target,
    *,
    start: Annotated[int, Field(ge=0), About("The first character, counted from 0.")] = 0,
    end: Annotated[int | None, Field(ge=0), About("The character after the last. Default: the end.")] = None,
) -> Result:
    """Select part of a field's text. With --start and --end equal, places the caret."""
    async with acting(call, target) as action:
        node, accessibility = await editing.text_holder(action, action.node), action.accessibility
        state = await accessibility.texts.text(node)
        if state is None:
            raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"{describe(node)} holds no text to select", "Name a field.")
        last = len(state.text) if end is None else end
        if not start <= last <= len(state.text):
            raise invalid(
                f"{start} to {last} is no range within the {len(state.text)} characters of {describe(node)}",
                'In a document, name the paragraph, as in text ~"its words", and count from its start.',
            )

        async def by_hand(hands: Hands) -> None:
            await give_focus(action, hands, node)
            await accessibility.texts.select_text(node, start, last)

        async def quietly() -> None:
            # A browser moves the focus along with the selection, and would take the person's.
            if action.prefers_hands(InputKind.KEYS):
                raise Undelivered("the field is focused first")
            await accessibility.texts.select_text(node, start, last)
            mean_focus(action, node)

        async def check(after: View) -> Effect | Wrong:
            now = await accessibility.texts.text(node)
            if now and (now.start, now.end) == (start, last):
                return Effect.CONFIRMED
            return Wrong(f"the selection is {now.start}-{now.end}" if now else "the field has gone")

        await action.deliver(quietly, by_hand, InputKind.KEYS)
        return await action.finish(check)
