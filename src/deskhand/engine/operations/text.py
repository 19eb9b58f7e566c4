"""Putting text into a field, and reading back that it arrived."""

import contextlib
import functools
import re
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, TextState, Undelivered
from deskhand.backends.protocols.documents import DocumentApi
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import CheckedKeys, confirm_if_password, note_filled
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, key_receiver, set_pending_focus
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Aim, Delivery, Scene
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, Check, ReadBack
from deskhand.engine.locate.ocr_text import field_at
from deskhand.engine.observe.conceal import require_no_terminal
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.field_text import PARAGRAPHS, document_of, expecting_insertion, require_editable
from deskhand.engine.operations.lines import (
    has_lines,
    is_worth_pasting,
    needs_more_than_keys,
    paste,
    write_entry,
    write_lines,
)
from deskhand.engine.operations.replace import replace_text
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Chord, Modifier, Node, Role, State, failed, unsupported
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS

# A shorter text may be part of any word, and counts only as a word of its own.
_DISTINCTIVE_LENGTH = 8


@dataclass(frozen=True, slots=True)
class Type:
    """Type at the caret of the target, or with none, wherever keys go now."""

    text: str
    has_target: bool
    # The name of a stored secret, which replaces the field's text.
    secret: str | None = None
    # Whether all that the target holds is selected first.
    replaces: bool = False

    async def __call__(self, scene: Scene) -> Delivery:
        if not self.has_target:
            node = await key_receiver(scene)
            if comment := await open_comment(scene, node):
                set_pending_focus(scene, node := None)
                if self.secret is None:
                    return await _add_to_comment(scene, comment, self.text)
        elif scene.element.point:
            scene, node = await _click_into(await aim(scene))
        elif scene.node.role in CONTROLS:
            raise unsupported(f"{describe(scene.node)} takes no text", "Name a field, or click this element.")
        else:
            scene = await _out_of_other_shape(await aim(scene, Aim.IN_VIEW))
            scene, node = await _click_into(await aim(scene)) if _hides_field(scene) else (scene, scene.node)
        if node:
            require_no_terminal(scene.window, node)
            require_editable(node)
        if self.secret is not None:
            field = node or scene.node
            value = await scene.call.guard.secret(self.secret, scene.window, field)
            return await replace_text(scene, field, value, commit=False, is_secret=True)
        if node:
            await confirm_if_password(scene, node)
            note_filled(scene, node)
        if node and self.replaces:
            select_all = functools.partial(scene.accessibility.texts.select_text, node, 0, -1)
            await deliver(scene, Step(InputKind.KEYS, lambda _: select_all(), is_preparation=True))
        return await _insert(scene, node and await text_holder(scene, node), self.text)


def _hides_field(scene: Scene) -> bool:
    """A page's box of tags takes no text itself. A click on it hands the focus to a field that is drawn in it."""
    node, box = scene.node, scene.node.bounds
    if not scene.traits.web or node.role is not Role.COMBOBOX or State.EDITABLE in node.states or not box:
        return False
    fields = (each.bounds for each in scene.view.tree.walk() if State.EDITABLE in each.states)
    return any(each and box.holds(each.center) for each in fields)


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


async def _out_of_other_shape(scene: Scene) -> Scene:
    """A shape would claim the focus, while keys went on into the text of the one that is being edited."""
    document = scene.node.role is Role.GROUP and not scene.traits.web and document_of(scene, scene.node)
    edited = next(filter(is_edited_shape, document.walk()), None) if document else None
    if not edited or edited.id == scene.node.id:
        return scene
    await end_editing(scene)
    view = await read_window(scene.call, scene.window)
    return scene.rebased(view, view.same(scene.node) or scene.node)


async def end_editing(scene: Scene) -> None:
    """Leave the text of a shape or a comment, which keeps what was typed."""
    step = Step(InputKind.KEYS, lambda sender: sender.press("Escape"), is_preparation=True)
    await (await deliver(scene, step)).settle()


def is_edited_shape(node: Node) -> bool:
    """Escape would drop what is typed in a cell's editor, which has the same parts, but is named after its cell."""
    is_edited = any(each.role is Role.TEXT and State.FOCUSED in each.states for each in node.children)
    return node.role is Role.GROUP and is_edited and bool(node.name) and not any(map(str.isdigit, node.name))


async def text_holder(scene: Scene, node: Node) -> Node:
    """In a word processor's document, the paragraph that has the caret."""
    if node.role is not Role.DOCUMENT:
        return node
    focused = await key_receiver(scene)
    return focused if focused and focused.role in PARAGRAPHS and State.EDITABLE in focused.states else node


async def _insert(scene: Scene, node: Node | None, text: str) -> Delivery:
    texts = scene.accessibility.texts
    editable = node and (State.EDITABLE in node.states or node.role in (Role.TEXTFIELD, Role.INCREMENTOR))
    before = await texts.text(node) if node and editable else None
    if node and State.PASSWORD in node.states:
        length = await texts.length(node) or 0
        before = TextState("•" * length, length, length)
    elif node and before and _selection_goes_on(scene, node):
        before = None  # only keys replace all of it
    # In a field of many lines a newline is text. Elsewhere it is the Return key, and may do anything.
    literal = bool(node and has_lines(node)) or not {"\n", "\t"} & set(text)
    keys = CheckedKeys(scene, node, is_confirmed=True)
    is_pasted = bool(node and "\n" in text and await _is_in_text_box(scene, node))

    async def by_accessibility() -> None:
        if is_pasted:
            raise Undelivered("the caret would stay before the new paragraphs")
        if not node or not before or not (literal or node.role in PARAGRAPHS) or node.role is Role.INCREMENTOR:
            raise Undelivered("only keys can do that")
        await texts.replace_text(node, before.start, before.end, text)
        set_pending_focus(scene, node)

    async def by_input(sender: Sender) -> None:
        nonlocal before
        if node and is_pasted:
            set_pending_focus(scene, None)
            if before and await is_on_slide(scene, node):
                await select_by_keys(sender, node, before.start, before.end)
            elif before:
                await give_focus(sender, node)
            if not await paste(sender, node, text):
                raise failed("the paragraphs did not show after they were pasted", "See what the text holds now: read")
            return
        if node and not keys.has_begun:
            await give_focus(sender, node)
            before = before and (await texts.text(node) or before)
        if node and (needs_more_than_keys(node, text) or is_worth_pasting(sender, node, text)):
            await write_lines(sender, node, text)
            return
        if not node or not _in_sheet(scene, node):
            await keys.write(sender, text)
            return
        for entry, key in re.findall(r"([^\t\n]*)([\t\n]?)", text):
            await write_entry(sender, entry)
            # Delete drops the completion that the sheet suggests.
            await sender.press([Chord("Delete")] * bool(entry and key) + [Chord(each) for each in key])

    readable = bool(node and before and literal)
    delivery = await keys.deliver(Step(InputKind.KEYS, by_input, by_accessibility, needs_pixels=not readable))
    if node and before and node.role in PARAGRAPHS and not scene.traits.web:
        if scene.call.sent.route is Route.ACCESSIBILITY:
            await _put_caret_after(scene, node, before, text)
        if before.start < before.end and readable and await _was_tracked(scene, node, before, text):
            before = before._replace(end=before.start)
    if node and before and readable:
        return expecting_insertion(delivery, node, before, text)
    return delivery.expecting(_appears(scene, text))


async def select_by_keys(sender: Sender, paragraph: Node, start: int, end: int) -> None:
    """An app may count a slide's bullet when it sets a selection, and then cannot reach the paragraph's end."""
    texts = sender.scene.accessibility.texts
    await texts.select_text(paragraph, start, start)
    if await is_on_slide(sender.scene, paragraph):
        # The paragraph now claims the focus, while keys may still go to the pane of slides and delete or move one.
        if not sender.can(InputKind.CLICK):
            raise Undelivered("only a click brings keys to a slide's text")
        view = await read_window(sender.scene.call, sender.scene.window)
        await sender.click(await require_free_point(sender.scene, view, view.same(paragraph) or paragraph))
        await sender.settle()
        await texts.select_text(paragraph, start, start)
    now = await texts.text(paragraph)
    await sender.press([Chord("Right")] * (start - now.start if now else 0))
    await sender.press([Chord("Right", (Modifier.SHIFT,))] * (end - start))


async def _put_caret_after(scene: Scene, paragraph: Node, before: TextState, text: str) -> None:
    """Or what is typed next would land inside this text."""
    first, *more = text.split("\n")
    now, end = await scene.accessibility.texts.text(paragraph), before.start + len(first)

    async def move(sender: Sender) -> None:
        await select_by_keys(sender, paragraph, end, end)
        if more:
            set_pending_focus(scene, None)
            await sender.press([Chord("Right"), *[Chord("Down", (Modifier.CTRL,))] * (len(more) - 1)])
            await sender.press([Chord("Right")] * len(more[-1]))

    is_short = now and (len(now.text) == end if more else now.start == now.end < end)
    if now and is_short and now.text[before.start : end] == first and scene.takes_in_background(InputKind.KEYS):
        await deliver(scene, Step(InputKind.KEYS, move, is_preparation=True))


async def open_comment(scene: Scene, focused: Node | None) -> DocumentApi | None:
    """The tree lacks a comment that is being edited, and gives the focus to the text, a box or nothing."""
    node = focused
    if not focused or focused.role is Role.GROUP:
        inside = (each for each in (focused or scene.view.whole).walk() if each.role is Role.DOCUMENT)
        node = next(inside, None) or (focused and document_of(scene, focused))
    is_text = node and (node.role in (*PARAGRAPHS, Role.DOCUMENT) or _in_sheet(scene, node))
    if not node or not is_text or scene.traits.web or _is_in_comment(scene, node):
        return None
    documents = scene.accessibility.documents
    with contextlib.suppress(Undelivered):
        if documents and (document := document_of(scene, node)):
            api = await documents.api(document)
            return api if await api.is_in_comment() else None
    return None


async def _add_to_comment(scene: Scene, api: DocumentApi, text: str) -> Delivery:
    """Keys would go through AutoCorrect."""
    keys = CheckedKeys(scene, None)
    step = Step(InputKind.KEYS, lambda sender: keys.write(sender, text), lambda: api.add_to_comment(text))
    return (await keys.deliver(step)).expecting(_appears(scene, text))


def _is_in_comment(scene: Scene, node: Node) -> bool:
    return sum(each.role in PARAGRAPHS for each in scene.view.whole.path_to(node.id)) > 1


async def _is_in_text_box(scene: Scene, node: Node) -> bool:
    """On a slide or in a comment, where no key is sure to go to the next paragraph."""
    if node.role not in PARAGRAPHS or scene.traits.web:
        return False
    return _is_in_comment(scene, node) or await is_on_slide(scene, node)


async def is_on_slide(scene: Scene, paragraph: Node) -> bool:
    documents, document = scene.accessibility.documents, document_of(scene, paragraph)
    try:
        return bool(documents and document and await documents.pages(document, range(0)))
    except Undelivered:  # only slides need the app's API
        return True


async def _was_tracked(scene: Scene, paragraph: Node, before: TextState, text: str) -> bool:
    """Whether the words that were replaced are still there, as a tracked deletion."""
    now, documents = await scene.accessibility.texts.text(paragraph), scene.accessibility.documents
    document = document_of(scene, paragraph)
    with contextlib.suppress(Undelivered):
        if now and documents and document and len(now.text) == len(before.text) + len(text):
            return await (await documents.api(document)).tracks_changes()
    return False


def _selection_goes_on(scene: Scene, node: Node) -> bool:
    """Whether a word processor has more than this paragraph selected."""
    others = (each for each in scene.view.whole.walk() if each.role in PARAGRAPHS and each.id != node.id)
    return node.role in PARAGRAPHS and any({State.SELECTED, State.EDITABLE} <= each.states for each in others)


def _in_sheet(scene: Scene, node: Node) -> bool:
    around = [scene.element.table, *scene.view.tree.path_to(node.id)]
    return any(each and each.grid and each.grid.sheet for each in around)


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
