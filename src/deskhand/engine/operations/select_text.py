"""Selecting text, by its position or by its words, or placing the caret."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.backends.protocols.documents import DocumentApi, Words
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, key_receiver, set_pending_focus
from deskhand.engine.act.hit_test import require_free_point
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, ReadBack, wrong
from deskhand.engine.locate.passages import PROSE, Passage, documents_in, passages_of
from deskhand.engine.observe.holes import is_hole
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.drawn_text import USE_FIND, DrawnText
from deskhand.engine.operations.text import is_on_slide, select_by_keys, text_holder
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Role, State, failed, invalid, unsupported
from deskhand.model.documents import outside_documents
from deskhand.model.errors import ambiguous
from deskhand.model.render import describe
from deskhand.model.text import count, quote, shorten
from deskhand.model.words import may_hold, spans
from deskhand.waiting import retry

_FIELDS = (Role.TEXTFIELD, Role.COMBOBOX, Role.INCREMENTOR)
_LISTED, _AROUND = 8, 30
_TURN_SECONDS = 2.0


class _Span(NamedTuple):
    """A part of an element's text."""

    node: Node
    text: str
    start: int
    end: int
    # Set if the text was found in the document as a whole, and not in the tree.
    passage: Passage | None = None


@dataclass(frozen=True, slots=True)
class SelectText:
    # These count within `words`, if there are any. None: the end.
    start: int
    end: int | None
    words: str | None = None
    # Which of several matches, from 1.
    nth: int | None = None

    async def __call__(self, scene: Scene) -> Delivery:
        drawn = None
        if self.words is not None:
            found = await _matches(scene, scene.node, self.words)
            if not found and (canvas := _main_canvas(scene)):
                drawn, found = await _drawn_matches(scene, canvas, self.words)
            if not found and any(node.states >= {State.DRAWN, State.VIRTUAL} for node in scene.node.walk()):
                message = "the words are not in the lines that the editor shows; nothing was selected"
                raise DeskhandError(Code.ELEMENT_NOT_FOUND, message, "Scroll to them, or use its own Find.")
            span = _pick(found, self.words, self.nth)
        else:
            span = await _whole(scene)
        length = span.end - span.start
        start, end = self.start, length if self.end is None else self.end
        if not start <= end <= length:
            what = quote(shorten(self.words, 100)) if self.words else describe(span.node)
            raise invalid(
                f"{start} to {end} is no range within the {length} characters of {what}",
                "Select by content: --text WORDS",
            )
        span = span._replace(start=span.start + start, end=span.start + end)
        if drawn:
            return await drawn.select(scene, span.start, span.end)
        if (passage := span.passage) and passage.holder:
            span = await _in_holder(scene, span, passage.holder)
        elif passage and passage.page:
            scene, span = await _on_slide(scene, span, passage)
        elif passage:
            return await _select_by_api(scene, span, passage)
        return await _select(scene, span)


async def _whole(scene: Scene) -> _Span:
    """All the target's text. A run of a page's text lies within that of the element round it."""
    node = await key_receiver(scene) if scene.node is scene.view.tree else await text_holder(scene, scene.node)
    if node and (node.place or (scene.traits.web and node.role in PROSE)):
        found = await _matches(scene, node, node.name) if node.name else []
        if found:
            return found[0]
    elif node and (state := await scene.accessibility.texts.text(_with_parts(scene, node))):
        return _Span(_with_parts(scene, node), state.text, 0, len(state.text))
    raise unsupported(f"{describe(node or scene.node)} holds no text to select", "Name a field, or give --text WORDS.")


def _with_parts(scene: Scene, node: Node) -> Node:
    """A page's paragraph is asked as a rich editor is, so that its text includes that of the links in it."""
    return node._replace(states=node.states | {State.EDITABLE}) if scene.traits.web else node


async def _matches(scene: Scene, scope: Node, words: str) -> list[_Span]:
    """Exact ones, if there are any."""
    scopes = _main_texts(scope) if scope is scene.view.tree else [scope]
    texts = [each for part in scopes for each in await _texts(scene, part, words)]
    return _spans_in(texts, words)


def _spans_in(texts: list[_Span], words: str) -> list[_Span]:
    for exactly in (True, False):
        found = [
            each._replace(start=start, end=end)
            for each in texts
            for start, end in spans(each.text, words, exactly=exactly)
            if not each.passage or start <= len(each.node.name)  # or it belongs to the next paragraph
        ]
        if found:
            return found
    return []


def _main_canvas(scene: Scene) -> Node | None:
    largest = max(
        (node for node in scene.node.walk() if node.role is Role.CANVAS or _is_main_text(node)),
        key=lambda node: node.bounds.width * node.bounds.height if node.bounds else 0,
        default=None,
    )
    return largest if largest and largest.role is Role.CANVAS else None


async def _drawn_matches(scene: Scene, canvas: Node, words: str) -> tuple[DrawnText, list[_Span]]:
    if is_hole(canvas):  # its words may be buttons, which a click would press
        raise unsupported("the app only draws this text, so words cannot be selected in it by name", USE_FIND)
    drawn = await DrawnText.read(scene, canvas)
    if not (found := _spans_in([_Span(canvas, drawn.text, 0, 0)], words)):
        message = f"the app only draws this text, and OCR did not find {quote(shorten(words, 100))} in what shows"
        raise unsupported(message, f"Scroll to the words. {USE_FIND}")
    return drawn, found


def _is_main_text(node: Node) -> bool:
    return node.role is Role.DOCUMENT or State.MULTILINE in node.states


def _main_texts(window: Node) -> list[Node]:
    """A search field or an address bar may hold the same words, and is not meant."""
    return list(filter(_is_main_text, outside_documents(window))) or [window]


async def _texts(scene: Scene, scope: Node, words: str) -> list[_Span]:
    """The whole texts within an element that may hold some words."""
    passages = await _passages(scene, scope) if scope.place or scope.role is Role.DOCUMENT else []
    far = [each for each in _as_spans(passages, words) if may_hold([each.text], words)]
    if far or scope.place or any(each.page for each in passages):
        return far
    view, texts, near = scene.view, scene.accessibility.texts, list[_Span]()
    if any(node.omitted for node in scope.walk()):
        view = await read_window(scene.call, scene.window, Reach(offscreen=True))
    paths = [_lifted(scene, path) for path in _holders(view.whole.path_to(scope.id) or [scope], words)]
    holders = {path[-1].id: path for path in paths}
    for *around, node in holders.values():
        node = _with_parts(scene, view.same(node) or node)
        if State.DRAWN in node.states:
            near.append(_drawn_text(scene, node))
        elif not any(each.id in holders for each in around) and (state := await texts.text(node)):
            near.append(_Span(node, state.text, 0, 0))
    if not near and scope.role is Role.DOCUMENT and not scene.traits.web and (state := await texts.text(scope)):
        return [_Span(scope, state.text, 0, 0)]  # on some platforms a document has all its text itself
    return near


def _drawn_text(scene: Scene, editor: Node) -> _Span:
    """The lines that a page's code editor shows."""
    if not scene.window.is_tab:
        how = "Give it all its text with set-value, or use its own Find."
        raise unsupported(f"words in {describe(editor)} can be selected only in an attached tab", how)
    return _Span(editor, editor.value or "", 0, 0)


async def _passages(scene: Scene, scope: Node) -> list[Passage]:
    """Those of a document, or the one that a node out of view stands for."""
    documents = documents_in(scene.view.tree) if scope.place else [scope]
    found = [each for document in documents for each in await passages_of(scene.call, document) or ()]
    return [each for each in found if not scope.place or each.node.id == scope.id]


def _as_spans(passages: list[Passage], words: str) -> Iterator[_Span]:
    """For words with line ends, each paragraph is taken together with as many of the next."""
    more = words.count("\n")
    for at, each in enumerate(passages):
        joined = passages[at : at + 1 + more] if each.paragraph is not None and not each.holder else [each]
        yield _Span(each.node, "\n".join(part.node.name for part in joined), 0, 0, each)


def _holders(path: list[Node], words: str) -> Iterator[list[Node]]:
    """The paths to the innermost elements whose text has the words, and to each field that may have them."""
    node = path[-1]
    if State.PASSWORD in node.states or node.role is Role.TERMINAL:
        return
    if node.role in _FIELDS:
        yield from [path] * bool(node.cut or may_hold([node.value or ""], words))
        return
    inner = [found for child in node.children for found in _holders([*path, child], words)]
    is_private = not inner and any(each.role in (*_FIELDS, Role.TERMINAL) for each in node.walk())
    # A link has its text twice, as its name and as its child.
    leaves = [each.name for each in node.walk() if not each.children] if not inner and not is_private else []
    yield from inner or [path] * may_hold(leaves, words)


def _lifted(scene: Scene, path: list[Node]) -> list[Node]:
    """A page's run of text may stand for several, and the element round it has them all."""
    is_run = scene.traits.web and path[-1].role is Role.TEXT and not path[-1].children and len(path) > 1
    return path[:-1] if is_run else path


def _pick(found: list[_Span], words: str, nth: int | None) -> _Span:
    wanted = quote(shorten(words, 100))
    if not found:
        how = "Give words of one paragraph or field, or put a newline between paragraphs. To see the text: read"
        raise DeskhandError(Code.ELEMENT_NOT_FOUND, f"{wanted} is not in the text; nothing was selected", how)
    if (len(found) == 1 and nth is None) or (nth and nth <= len(found)):
        return found[(nth or 1) - 1]
    listed = "".join(f"\n  {number}: {_in_context(each)}" for number, each in enumerate(found[:_LISTED], 1))
    message = f"{wanted} is there {count(len(found), 'time')}{listed}" + "\n  ..." * (len(found) > _LISTED)
    if nth:
        raise invalid(message, f"Give --nth within 1-{len(found)}.")
    raise ambiguous(message, "Give more of the words, or --nth N.")


def _in_context(span: _Span) -> str:
    around = span.text[max(0, span.start - _AROUND) : span.end + _AROUND]
    return f"{quote(shorten(around, 200))} {span.node.place}".rstrip()


async def _api(scene: Scene, passage: Passage) -> DocumentApi:
    assert scene.accessibility.documents
    return await scene.accessibility.documents.api(passage.document)


async def _select_by_api(scene: Scene, span: _Span, passage: Passage) -> Delivery:
    words = Words(passage.paragraph or 0, span.text[: span.start], span.text[span.start : span.end])

    async def by_accessibility() -> None:
        if scene.takes_in_background(InputKind.KEYS):
            raise Undelivered("the app scrolls to a selection only while it has the focus")
        await select()

    async def by_input(sender: Sender) -> None:
        await sender.settle()
        await _leave_comment(sender, passage)
        await select()

    async def select() -> None:
        api = await _api(scene, passage)
        focused = (await read_window(scene.call, scene.window)).focused()
        if (focused and focused.role in _FIELDS) or await api.is_in_comment():  # keys that follow would go there
            with contextlib.suppress(Undelivered):
                await scene.accessibility.controls.focus(passage.document)
        await api.select(words)
        set_pending_focus(scene, None)

    async def check(after: View) -> ReadBack:
        with contextlib.suppress(Undelivered):
            return INTENDED if await (await _api(scene, passage)).is_selected(words) else wrong("it is not selected")
        return UNKNOWN

    step = Step(InputKind.KEYS, by_input, by_accessibility, needs_pixels=False)
    return (await deliver(scene, step)).expecting(check)


async def _leave_comment(sender: Sender, passage: Passage) -> None:
    scene = sender.scene
    api = await _api(scene, passage)
    if not await api.is_in_comment():
        return
    await sender.press("Escape")
    await sender.settle()
    # After a dialog, a comment is still open but gets no keys.
    if await api.is_in_comment() and sender.can(InputKind.CLICK):
        view = await read_window(scene.call, scene.window)
        shown = (view.same(passage.document) or passage.document).children
        if paragraph := next((each for each in shown if each.role in (Role.TEXT, Role.HEADING) and each.bounds), None):
            await sender.click(await require_free_point(scene, view, paragraph))
            await sender.settle()


async def _earlier_twins(scene: Scene, span: _Span) -> int:
    """How many lines before it on its page read the same."""
    passages = await _passages(scene, span.passage.document) if span.passage and span.passage.page else []
    twins = [each.node.id for each in passages if (each.node.place, each.node.name) == (span.node.place, span.text)]
    return twins.index(span.node.id) if span.node.id in twins else 0


def _within(span: _Span, node: Node, whole: str, nth: int = 0) -> _Span | None:
    """The same characters in the text of an element that has the span's as one of its lines."""
    lines = list(re.finditer(rf"^(?:\W*|[\w.()]+ )({re.escape(span.text)})\s*$", whole, re.MULTILINE))[nth:]
    return _Span(node, whole, span.start + lines[0].start(1), span.end + lines[0].start(1)) if lines else None


async def _in_holder(scene: Scene, span: _Span, holder: str) -> _Span:
    node = span.node._replace(id=holder)
    state = await scene.accessibility.texts.text(node)
    if not state or not (found := _within(span, node, state.text, await _earlier_twins(scene, span))):
        raise failed("the text has changed; nothing was selected", "Read it, and select from that.")
    return found


async def _on_slide(scene: Scene, span: _Span, passage: Passage) -> tuple[Scene, _Span]:
    """Show a slide, and find the same text among its elements."""

    async def show() -> None:
        await (await _api(scene, passage)).show_slide(passage.page or 1)

    earlier = await _earlier_twins(scene, span)
    await (await deliver(scene, Step(InputKind.KEYS, None, show, is_preparation=True))).settle()
    async for _ in retry("the slide to show", 0, at_least=_TURN_SECONDS):
        view = await read_window(scene.call, scene.window)
        inside = (node for each in documents_in(view.whole) for node in each.walk() if node.role in PROSE)
        for found in [found for node in inside if (found := _within(span, node, node.name))][earlier:]:
            return scene.rebased(view), found
    how = 'For notes, choose the view of them first, as with: menu "View > Notes". In a table, use write.'
    raise failed(f"the words are {span.node.place}, where this view has no element for them", how)


async def _select(scene: Scene, span: _Span) -> Delivery:
    texts, (node, _, start, end, _) = scene.accessibility.texts, span
    whole = scene.view.whole
    if State.OFFSCREEN in node.states:
        with contextlib.suppress(Undelivered):  # a viewer selects only on a page that shows
            asked = Delivery(scene)
            await scene.accessibility.scrolling.reveal(node)
            await asked.settle()
        whole = whole if node.place else (await read_window(scene.call, scene.window, Reach(offscreen=True))).whole
    path = whole.path_to(node.id) or [node]
    # Keys go to a page's editor, and not to a paragraph in it.
    field = next((each for each in reversed(path) if each.role in _FIELDS), None) if scene.traits.web else node
    takes_keys = bool(field and (field.role in _FIELDS or State.EDITABLE in field.states))

    async def by_input(sender: Sender) -> None:
        if field and takes_keys:
            await give_focus(sender, field)
        elif document := next((each for each in reversed(path) if each.role is Role.DOCUMENT), None):
            # Plain text never takes the focus, so there is nothing to wait for. Copy must reach its document.
            set_pending_focus(scene, None)
            with contextlib.suppress(Undelivered):
                await scene.accessibility.controls.focus(document)
            if scene.traits.web:  # a browser may add to what is selected elsewhere on the page
                await texts.select_text(node, start, start)
        await texts.select_text(node, start, end)
        if (
            node.role in PROSE
            and takes_keys
            and not scene.traits.web
            and (now := await texts.text(node))
            and ((now.start, now.end) != (start, end) or await is_on_slide(scene, node))
        ):
            await select_by_keys(sender, node, start, end)

    async def by_accessibility() -> None:
        # A browser moves the focus along with the selection, and would take the person's.
        if scene.takes_in_background(InputKind.KEYS):
            raise Undelivered("the field is focused first")
        await texts.select_text(node, start, end)
        set_pending_focus(scene, field if takes_keys else None)

    async def check(after: View) -> ReadBack:
        now = await texts.text(node)
        if now and (now.start, now.end) == (start, end):
            return INTENDED
        if State.DRAWN in node.states:
            return UNKNOWN
        return wrong(f"the selection is {now.start}-{now.end}" if now else "the field has gone")

    return (await deliver(scene, Step(InputKind.KEYS, by_input, by_accessibility))).expecting(check)
