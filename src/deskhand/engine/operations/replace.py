"""Replacing all the text of a field."""

import functools

from deskhand.engine.act.checks import note_filled
from deskhand.engine.act.deliver import Sender
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import Found
from deskhand.engine.operations.commit import edit_field
from deskhand.engine.operations.field_text import compare, expecting_text
from deskhand.engine.operations.lines import is_worth_pasting, needs_more_than_keys, write_lines
from deskhand.model import Node, State, failed, invalid
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_ARRIVAL_SECONDS = 1.0


def one_line(node: Node, text: str) -> str:
    """The newline that ends a line from a file or a pipe is no part of the value. Any other would be Return."""
    line = text.rstrip("\r\n")
    if "\n" in line or "\r" in line:
        raise invalid(f"{describe(node)} holds one line, and the value has more", "Give it one line.")
    return line


async def retype(sender: Sender, text: str, field: Node | None = None, *, may_paste: bool = True) -> None:
    """In the field that has the focus. One that is not named is taken to have one line, and is never pasted into."""
    is_line = not field or State.MULTILINE not in field.states
    select_all = "mod+a"
    # A page's editor need not say that it has many lines.
    if sender.scene.traits.habits.shortcuts_come_first and not sender.scene.traits.web:
        select_all = "Home shift+End" if is_line else "ctrl+Home ctrl+shift+End"
    await sender.press(select_all if text else f"{select_all} BackSpace")
    await sender.settle()
    if field and may_paste and (needs_more_than_keys(field, text) or is_worth_pasting(sender, field, text)):
        await write_lines(sender, field, text)
    else:
        await sender.hands.write(text)


async def replace_text(
    scene: Scene, node: Node, text: str, *, commit: bool = True, is_secret: bool = False
) -> Delivery:
    """A secret is one line in any field, and never passes through the clipboard, where any program could read it."""
    texts, is_line = scene.accessibility.texts, is_secret or State.MULTILINE not in node.states
    text = one_line(node, text) if is_line else text
    is_typable = not (is_line and "\t" in text)

    before = await texts.text(node) if scene.traits.habits.needs_leaving and is_line else None
    prefers_keys = scene.traits.habits.needs_typing and is_line and is_typable

    async def by_keys(sender: Sender) -> None:
        if not is_typable:
            raise invalid(f"a tab would move on from {describe(node)}", "Leave it out, or paste the text.")
        await retype(sender, text, node, may_paste=not is_secret)

    async def verify(sender: Sender) -> None:
        """A validator drops what it does not like, and what is left must not be stored."""
        if not before or (rest := await other_text(sender, node, text)) is None:
            return
        await (retype(sender, before.text) if prefers_keys else texts.replace_text(node, 0, -1, before.text))
        message = f"{describe(node)} made {quote(shorten(rest, 80))} of that, so its old text was put back"
        raise failed(message, "Give a value that the field allows.")

    direct = functools.partial(texts.replace_text, node, 0, -1, text)
    delivery = await edit_field(scene, node, direct, by_keys, prefers_keys=prefers_keys, commit=commit, verify=verify)
    note_filled(scene, node)
    return expecting_text(delivery, node, text)


async def other_text(sender: Sender, node: Node, text: str) -> str | None:
    """What the focused field holds, if that is not the text that it was just given."""
    scene, texts = sender.scene, sender.scene.accessibility.texts
    await scene.call.backend.activity.catch_up(scene.window, scene.call.deadline.left)
    async for _ in retry("the field's text", 0, at_least=_ARRIVAL_SECONDS):
        now = await texts.text(node)
        if not now or now.text == text or compare(node, text, now.text).found is not Found.WRONG:
            return None
        if now.start < now.end and now.text[: now.start].casefold() == text.casefold():
            await sender.press("Delete")  # the app's guess at the rest
    return now.text if now else None
