"""Typing and keys."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.commands.pointer import click
from deskhand.commands.windows import window_close
from deskhand.engine.act.deliver import chords
from deskhand.engine.act.focus import use_clicked_window
from deskhand.engine.act.perform import perform
from deskhand.engine.act.plan import Aim, Plan
from deskhand.engine.operations.desktop_keys import check_desktop_keys, closes_window, leave_tab_for
from deskhand.engine.operations.keyboard import HoldKeys, PressKeys, take_focus
from deskhand.engine.operations.text import Type
from deskhand.model import invalid
from deskhand.model.keys import check_count
from deskhand.model.selector import parse_target
from deskhand.model.text import QUOTED, quote, shorten
from deskhand.registry import About, Call, Kind, Result, Target, Text, command
from deskhand.registry.spellings import keys_as_text

Keys = Annotated[
    str, BeforeValidator(keys_as_text), About('As in ctrl+s, Return or "ctrl+a BackSpace". `mod` is Cmd or Ctrl.')
]
# A ref, or a selector for a field. Hardly anyone wants these typed.
_FIELD = rf"textfield|(?:textfield|combobox|incrementor|document|cell) ~?{QUOTED}"
_PLAINLY_TARGET = re.compile(rf"@[eo][0-9]+(?: .*)?|(?:\w+ {QUOTED} > )?(?:{_FIELD})(?: #[0-9]+)?")


@command(Kind.INPUT, stdin="text", typed="text")
async def type_(
    call: Call,
    target: Target | None = None,
    text: Annotated[Text | None, About("Literal text. `-` reads standard input.")] = None,
    *,
    secret: Annotated[str | None, About("In place of TEXT, fill a password field with this stored secret.")] = None,
) -> Result:
    """Type text at the caret of an element, or of the focused one.

    Newline and tab are the Return and Tab keys. A field of many lines takes them as text: it neither sends nor indents.
    """
    if secret is not None and text is not None:
        if target is not None:
            raise invalid("there is both a text and a secret", "Write it as: type TARGET --secret NAME")
        target = parse_target(text)  # a single word is taken for the text
    if not text and secret is None:
        raise invalid("there is no text to type", "Give it last: type TARGET TEXT. To empty a field: set-value T ''")
    if target is None and _PLAINLY_TARGET.fullmatch(text or ""):
        message = f"{quote(shorten(text or '', 60))} is a target, and there is no text to type"
        raise invalid(
            message, "Write it as: type TARGET TEXT. To type just these characters, put a target before them."
        )
    if target is None:
        await use_clicked_window(call)
    return await perform(call, Plan(target, Type(text or "", target is not None, secret), text=text or ""))


@command(Kind.INPUT, aliases=("key",), element_as=None, typed="keys")
async def press(
    call: Call, keys: Keys, *, repeat: Annotated[int, Field(ge=1, le=1000), About("How many times.")] = 1
) -> Result:
    """Press keys or shortcuts, one after another. Given a ref, presses that element."""
    if keys.startswith(("@e", "@o")):
        if repeat > 1:
            message = "--repeat is for keys, and this is an element"
            raise invalid(message, "Press it once a call, or in a script's loop.")
        return await click(call, parse_target(keys))
    wanted = chords(call, keys) * repeat
    check_count(len(wanted))
    await check_desktop_keys(call, wanted)
    await use_clicked_window(call)
    await leave_tab_for(call, wanted)
    if closes_window(call, wanted):
        return await window_close(call)
    return await perform(call, Plan(None, PressKeys(wanted), keys=wanted))


@command(Kind.INPUT, typed="keys")
async def hold_key(
    call: Call, keys: Keys, *, ms: Annotated[int, Field(ge=0, le=60_000), About("For how long.")] = 1000
) -> Result:
    """Hold keys down together for a time."""
    wanted = chords(call, keys)
    await check_desktop_keys(call, wanted)
    await use_clicked_window(call)
    return await perform(call, Plan(None, HoldKeys(wanted, ms / 1000), keys=wanted))


@command(Kind.INPUT)
async def focus(call: Call, target: Target) -> Result:
    """Put a window's keyboard focus on an element. The person's focus stays where it is."""
    return await perform(call, Plan(target, take_focus, Aim.IN_VIEW, text=""))
