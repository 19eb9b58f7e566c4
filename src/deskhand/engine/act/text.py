"""Putting text into a field, and reading back that it arrived."""

import re

from deskhand.backends.protocols import Hands, InputKind, TextState, Undelivered
from deskhand.engine.act.action import Action, ByHand, Check, Wrong
from deskhand.engine.act.keyboard import give_focus, key_taker, mean_focus, tap
from deskhand.engine.act.reply import Effect
from deskhand.engine.guard import Sensitive
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import Chord
from deskhand.model.node import Node
from deskhand.model.render import describe
from deskhand.model.roles import Role, State
from deskhand.model.text import quote, shorten

_FIELDS = (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX)
_PARAGRAPHS = (Role.TEXT, Role.HEADING)
# A shorter text may be part of any word, and counts only as a word of its own.
_TELLING_LENGTH = 8
_SECONDS_A_KEY = 0.02
_EMBEDDED = "\ufffc"


def require_editable(node: Node) -> None:
    if State.READONLY in node.states:
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, f"{describe(node)} is read-only", "Choose another field.")


async def mind_password(action: Action, node: Node) -> None:
    if action.call.tracer:
        action.call.tracer.fills(node)
    if State.PASSWORD in node.states:
        where = f"{describe(node)} in {action.window.app_name}"
        await action.call.guard.confirm(Sensitive.PASSWORD_FIELD, f"It would type text of its own into {where}.")


async def text_holder(action: Action, node: Node) -> Node:
    """In a word processor's document, the paragraph that has the caret."""
    if node.role is not Role.DOCUMENT:
        return node
    taker = await key_taker(action)
    return taker if taker and taker.role in _PARAGRAPHS and State.EDITABLE in taker.states else node


def difference(node: Node, wanted: str, found: str) -> Wrong:
    same = next(
        (at for at, pair in enumerate(zip(wanted, found, strict=False)) if pair[0] != pair[1]),
        min(len(wanted), len(found)),
    )
    start = max(0, same - 20)
    where = f" from character {start}" if start else ""
    return Wrong(
        f"{describe(node)} holds {quote(shorten(found[start:], 80))}{where}, not {quote(shorten(wanted[start:], 80))}"
    )


def holds_text(action: Action, node: Node, wanted: str) -> Check:
    if action.route is Route.ACCESSIBILITY:  # the edit was one call, which has returned
        action.brief_quiet = 0

    async def check(after: View) -> Effect | Wrong | None:
        if State.PASSWORD in node.states:
            length = await action.accessibility.texts.length(node)
            return Effect.CONFIRMED if length == len(wanted) else Effect.UNCONFIRMED
        now = await action.accessibility.texts.text(node)
        if now is None or _EMBEDDED in now.text:
            return Effect.UNCONFIRMED
        # A field that completes what was typed shows its guess as selected.
        without_guess = now.text[: now.start] + now.text[now.end :]
        return Effect.CONFIRMED if wanted in (now.text, without_guess) else difference(node, wanted, now.text)

    return check


async def _write(action: Action, hands: Hands, text: str) -> None:
    # A browser takes keys in at once, and its page works through them later.
    action.read_back_seconds += len(text) * _SECONDS_A_KEY
    await hands.write(text)


def appears(action: Action, text: str) -> Check:
    """Where no field can be read back, typed text is confirmed by turning up in the window."""

    pieces = {" ".join(piece.split()) for piece in re.split(r"[\n\t]", text)} - {""}

    def count(view: View, piece: str) -> int:
        whole = re.compile(rf"(?<!\w){re.escape(piece)}(?!\w)" if len(piece) < _TELLING_LENGTH else re.escape(piece))
        return sum(len(whole.findall(" ".join(words.split()))) for words in view.tree.words())

    async def check(after: View) -> Effect | None:
        if not pieces or (after.tree == action.before.tree and not await action.windows_changed()):
            return None
        arrived = all(count(after, piece) > count(action.before, piece) for piece in pieces)
        return Effect.CONFIRMED if arrived else Effect.UNCONFIRMED

    return check


def _in_sheet(action: Action, node: Node) -> bool:
    around = [action.element.table, *action.before.tree.path_to(node.id)]
    return any(each and each.grid and each.grid.sheet for each in around)


async def insert(action: Action, node: Node | None, text: str) -> Check:
    """Type at the caret of an element, or wherever keys go now."""
    accessibility = action.accessibility
    node = node and await text_holder(action, node)
    editable = node is not None and (State.EDITABLE in node.states or node.role in _FIELDS[:2])
    before = await accessibility.texts.text(node) if node and editable else None
    paragraph = bool(node and node.role in _PARAGRAPHS)
    if node and State.PASSWORD in node.states:
        length = await accessibility.texts.length(node) or 0
        before = TextState("•" * length, length, length)
    # In a field of many lines a newline is text. Elsewhere it is the Return key, and may do anything.
    literal = bool(node and node.role is Role.TEXTFIELD and State.MULTILINE in node.states) or not {"\n", "\t"} & set(
        text
    )

    async def quietly() -> None:
        if not node or not before or not (literal or paragraph) or node.role is Role.INCREMENTOR:
            raise Undelivered("only keys can do that")
        await accessibility.texts.replace_text(node, before.start, before.end, text)
        mean_focus(action, node)

    async def by_hand(hands: Hands) -> None:
        nonlocal before
        if node:
            await give_focus(action, hands, node)
            before = before and (await accessibility.texts.text(node) or before)
        if not node or not _in_sheet(action, node):
            return await _write(action, hands, text)
        for entry, key in re.findall(r"([^\t\n]*)([\t\n]?)", text):
            await _write(action, hands, entry)
            # Delete drops what the sheet offers to complete an entry with.
            await tap(action, hands, [Chord("Delete")] * bool(entry and key) + [Chord(each) for each in key])
        return None

    action.needs_pixels = not (node and before and literal and "\t" not in text)
    await action.deliver(quietly, by_hand, InputKind.KEYS)
    by_keys_with_tab = "\t" in text and action.route != "accessibility"
    if node and before and literal and not by_keys_with_tab:
        return holds_text(action, node, before.text[: before.start] + text + before.text[before.end :])
    return appears(action, text)


def retyping(action: Action, node: Node, text: str, *, commit: bool = True) -> ByHand:
    async def by_hand(hands: Hands) -> None:
        await give_focus(action, hands, node)
        await tap(action, hands, "mod+a" if text else "mod+a BackSpace")
        await action.settle()
        await _write(action, hands, text)
        if commit and State.MULTILINE not in node.states:
            await tap(action, hands, "Tab")  # a page hears `change` when the focus leaves

    return by_hand


async def replace(action: Action, node: Node, text: str, *, commit: bool = True) -> None:
    """Replace all of a field's text."""
    by_hand = retyping(action, node, text, commit=commit)
    await action.deliver(lambda: action.accessibility.texts.replace_text(node, 0, -1, text), by_hand, InputKind.KEYS)
    mean_focus(action, node)


async def submit(action: Action, node: Node, text: str) -> None:
    """Complete a dialog, as Return does in one of its fields, but only while that field holds the text."""

    async def holds() -> bool:
        await action.settle()
        now = await action.accessibility.texts.text(node)
        return now is not None and now.text == text

    async def quietly() -> None:
        if not await holds():
            raise Undelivered("the dialog changed the field")
        await action.accessibility.controls.accept(action.before.tree)

    async def by_hand(hands: Hands) -> None:
        await give_focus(action, hands, node)
        # Qt rewrites a field that lacks the focus from the files that are selected.
        if not await holds():
            await action.accessibility.texts.replace_text(node, 0, -1, text)
        if not await holds():
            raise DeskhandError(
                Code.ACTION_FAILED, f"the dialog changed {describe(node)}, so it was not completed", "Take a snapshot."
            )
        await tap(action, hands, "Return")

    await action.deliver(quietly, by_hand, InputKind.KEYS)
