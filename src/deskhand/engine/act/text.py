"""Putting text into a field, and reading back that it arrived."""

import re
from dataclasses import dataclass, replace

from deskhand.backends.protocols import InputKind, TextState, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import CheckedKeys, confirm_if_password, note_filled
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, key_receiver, set_pending_focus
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Check, Found, ReadBack, wrong
from deskhand.engine.locate.ocr_text import field_at
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.read import read_window
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Chord, Node, Role, State, unsupported
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.text import quote, shorten

_PARAGRAPHS = (Role.TEXT, Role.HEADING)
# A shorter text may be part of any word, and counts only as a word of its own.
_DISTINCTIVE_LENGTH = 8
_EMBEDDED_OBJECT = "\ufffc"


def require_editable(node: Node) -> None:
    if State.READONLY in node.states:
        raise unsupported(f"{describe(node)} is read-only", "Choose another field.")


@dataclass(frozen=True, slots=True)
class Type:
    """Type at the caret of the target, or with none, wherever keys go now."""

    text: str
    has_target: bool
    # The name of a stored secret, which replaces the field's text.
    secret: str | None = None

    async def __call__(self, scene: Scene) -> Delivery:
        if not self.has_target:
            node = await key_receiver(scene)
        elif scene.element.point:
            scene, node = await _click_into(await aim(scene))
        elif scene.node.role in CONTROLS:
            raise unsupported(f"{describe(scene.node)} takes no text", "Name a field, or click this element.")
        else:
            scene = await aim(scene, Aim.IN_VIEW)
            node = scene.node
        if node:
            require_no_terminal(scene.window, node)
            require_editable(node)
        if self.secret is not None:
            field = node or scene.node
            value = await scene.call.guard.secret(self.secret, scene.window, field)
            return await replace_text(scene, field, value, commit=False)
        if node:
            await confirm_if_password(scene, node)
            note_filled(scene, node)
        return await _insert(scene, node and await text_holder(scene, node), self.text)


async def _click_into(scene: Scene) -> tuple[Scene, Node | None]:
    """Click the point, or the field beside a label that OCR read, and find what has the focus then."""
    label = scene.element.text
    point = field_at(label) if label and scene.node.role is not Role.TEXTFIELD else scene.point
    assert point
    await (await deliver(scene, Step(InputKind.CLICK, lambda sender: sender.click(point)))).settle()
    scene = scene.rebased(await read_window(scene.call, scene.window))
    set_pending_focus(scene, None)
    node = await key_receiver(scene)
    # A canvas has a focus of its own. A tree that lags would have it moved back to where it was.
    if scene.node.role is Role.CANVAS and node and State.PASSWORD not in node.states:
        return scene, None
    return scene, node


async def text_holder(scene: Scene, node: Node) -> Node:
    """In a word processor's document, the paragraph that has the caret."""
    if node.role is not Role.DOCUMENT:
        return node
    focused = await key_receiver(scene)
    return focused if focused and focused.role in _PARAGRAPHS and State.EDITABLE in focused.states else node


async def _insert(scene: Scene, node: Node | None, text: str) -> Delivery:
    texts = scene.accessibility.texts
    editable = node and (State.EDITABLE in node.states or node.role in (Role.TEXTFIELD, Role.INCREMENTOR))
    before = await texts.text(node) if node and editable else None
    if node and State.PASSWORD in node.states:
        length = await texts.length(node) or 0
        before = TextState("•" * length, length, length)
    # In a field of many lines a newline is text. Elsewhere it is the Return key, and may do anything.
    multiline = bool(node and node.role is Role.TEXTFIELD and State.MULTILINE in node.states)
    literal = multiline or not {"\n", "\t"} & set(text)
    keys = CheckedKeys(scene, node, is_confirmed=True)

    async def by_accessibility() -> None:
        if not node or not before or not (literal or node.role in _PARAGRAPHS) or node.role is Role.INCREMENTOR:
            raise Undelivered("only keys can do that")
        await texts.replace_text(node, before.start, before.end, text)
        set_pending_focus(scene, node)

    async def by_input(sender: Sender) -> None:
        nonlocal before
        if node and not keys.has_begun:
            await give_focus(sender, node)
            before = before and (await texts.text(node) or before)
        if not node or not _in_sheet(scene, node):
            await keys.write(sender, text)
            return
        for entry, key in re.findall(r"([^\t\n]*)([\t\n]?)", text):
            await sender.hands.write(entry)
            # Delete drops the completion that the sheet suggests.
            await sender.press([Chord("Delete")] * bool(entry and key) + [Chord(each) for each in key])

    readable = bool(node and before and literal and "\t" not in text)
    delivery = await keys.deliver(Step(InputKind.KEYS, by_input, by_accessibility, needs_pixels=not readable))
    if node and before and literal and (readable or scene.call.sent.route is Route.ACCESSIBILITY):
        return _expecting_text(delivery, node, before.text[: before.start] + text + before.text[before.end :])
    return delivery.expecting(_appears(scene, text))


def _in_sheet(scene: Scene, node: Node) -> bool:
    around = [scene.element.table, *scene.view.tree.path_to(node.id)]
    return any(each and each.grid and each.grid.sheet for each in around)


def retyping(node: Node, text: str, *, commit: bool = True) -> ByInput:
    async def by_input(sender: Sender) -> None:
        await give_focus(sender, node)
        await sender.press("mod+a" if text else "mod+a BackSpace")
        await sender.settle()
        await sender.hands.write(text)
        if commit and State.MULTILINE not in node.states:
            await sender.press("Tab")  # a page gets its `change` event when the focus leaves

    return by_input


async def replace_text(scene: Scene, node: Node, text: str, *, commit: bool = True) -> Delivery:
    texts = scene.accessibility.texts
    step = Step(InputKind.KEYS, retyping(node, text, commit=commit), lambda: texts.replace_text(node, 0, -1, text))
    delivery = await deliver(scene, replace(step, needs_pixels=False))
    note_filled(scene, node)
    set_pending_focus(scene, node)
    return _expecting_text(delivery, node, text)


def _expecting_text(delivery: Delivery, node: Node, wanted: str) -> Delivery:
    texts = delivery.scene.accessibility.texts

    async def check(after: View) -> ReadBack:
        if State.PASSWORD in node.states:
            return INTENDED if await texts.length(node) == len(wanted) else UNKNOWN
        now = await texts.text(node)
        if now is None or _EMBEDDED_OBJECT in now.text:
            return UNKNOWN
        # A field that completes what was typed shows its guess as selected.
        without_guess = now.text[: now.start] + now.text[now.end :]
        return INTENDED if wanted in (now.text, without_guess) else compare(node, wanted, now.text)

    # An edit through accessibility is one call, which has returned.
    is_done = delivery.scene.call.sent.route is Route.ACCESSIBILITY
    return delivery.expecting(check, quiet_seconds=0 if is_done else None)


def compare(node: Node, wanted: str, found: str) -> ReadBack:
    """For a text that is not exactly the one wanted."""
    if is_reformatted(wanted, found):
        return ReadBack(Found.INTENDED, f"the app shows it as {quote(shorten(found, 200))}")
    same = next(
        (at for at, pair in enumerate(zip(wanted, found, strict=False)) if pair[0] != pair[1]),
        min(len(wanted), len(found)),
    )
    start = max(0, same - 20)
    where = f" from character {start}" if start else ""
    return wrong(
        f"{describe(node)} holds {quote(shorten(found[start:], 80))}{where}, not {quote(shorten(wanted[start:], 80))}"
    )


def _appears(scene: Scene, text: str) -> Check:
    """Where no field can be read back, typed text is confirmed by turning up in the window."""
    pieces = {" ".join(piece.split()) for piece in re.split(r"[\n\t]", text)} - {""}

    def count(view: View, piece: str) -> int:
        escaped = re.escape(piece)
        pattern = re.compile(rf"(?<!\w){escaped}(?!\w)" if len(piece) < _DISTINCTIVE_LENGTH else escaped)
        return sum(len(pattern.findall(" ".join(words.split()))) for words in view.tree.words())

    async def check(after: View) -> ReadBack:
        if not pieces or (after.tree == scene.view.tree and not await windows_changed(scene)):
            return NO_READ_BACK
        return INTENDED if all(count(after, piece) > count(scene.view, piece) for piece in pieces) else UNKNOWN

    return check
