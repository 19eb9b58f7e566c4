"""Whether a field takes text, and whether it holds what it was given."""

import itertools
import re
from dataclasses import replace

from deskhand.backends.protocols import TextState
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.options import Route
from deskhand.engine.view import View
from deskhand.model import Node, Role, State, unsupported
from deskhand.model.dates import is_same_moment
from deskhand.model.reformat import is_reformatted
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten

PARAGRAPHS = (Role.TEXT, Role.HEADING)
_EMBEDDED_OBJECT = "\ufffc"
# A shorter text may well stand elsewhere in the document too.
_TWO_LINES = 120
# A tag's frame, its words and its cross.
_TAG_PARTS = 4
# A page's editor keeps spaces from collapsing with no-break ones, and gives the caret a place with ones of no width.
_WITHOUT_FILLERS = str.maketrans("\xa0", " ", "\u200b\ufeff")


def require_editable(node: Node) -> None:
    if State.READONLY in node.states:
        raise unsupported(
            f"{describe(node)} is read-only",
            "Use press for an app that takes keys itself, set-value for a date, or click it if it opens a picker.",
        )


def expecting_text(delivery: Delivery, node: Node, wanted: str) -> Delivery:
    texts = delivery.scene.accessibility.texts

    async def check(after: View) -> ReadBack:
        if State.PASSWORD in node.states:
            return INTENDED if await texts.length(node) == len(wanted) else UNKNOWN
        if State.DRAWN in node.states:
            return _compare_drawn(after.same(node), wanted)
        if delivery.scene.traits.web and not after.same(node) and wanted and _is_new(delivery, after, wanted):
            return ReadBack(Found.INTENDED, "the field has closed, and the page shows the text")
        now = await texts.text(node)
        if now and delivery.scene.traits.web and (tags := _as_tags(delivery.scene.view, after, node, wanted, now.text)):
            return tags
        is_part = now is None or (wanted != now.text and wanted.startswith(now.text))
        if is_part and await _runs_on(delivery.scene, node, wanted):
            return INTENDED
        if now is None or _EMBEDDED_OBJECT in now.text:
            return UNKNOWN
        if delivery.scene.traits.web and now.text.translate(_WITHOUT_FILLERS) == wanted.translate(_WITHOUT_FILLERS):
            return INTENDED
        if "\n" in wanted and "\n" not in now.text and node.role in PARAGRAPHS and not delivery.scene.traits.web:
            return await _compare_paragraphs(delivery, after, node, wanted)
        # A field that completes what was typed shows its guess as selected.
        without_guess = now.text[: now.start] + now.text[now.end :]
        return INTENDED if wanted in (now.text, without_guess) else compare(node, wanted, now.text)

    # An edit through accessibility is one call, which has returned.
    is_done = delivery.scene.call.sent.route is Route.ACCESSIBILITY
    return delivery.expecting(check, quiet_seconds=0 if is_done else None)


def document_of(scene: Scene, node: Node) -> Node | None:
    return next((each for each in reversed(scene.view.whole.path_to(node.id)) if each.role is Role.DOCUMENT), None)


async def _runs_on(scene: Scene, node: Node, wanted: str) -> bool:
    """A word processor's paragraph that crosses to the next page gives only its first part, or is out of view."""
    documents, document = scene.accessibility.documents, document_of(scene, node)
    if not documents or not document or scene.traits.web or len(wanted) < _TWO_LINES:
        return False
    return wanted in "".join(each.text for each in await documents.paragraphs(document) or ())


async def _compare_paragraphs(delivery: Delivery, view: View, first: Node, wanted: str) -> ReadBack:
    """In a document, each line after the first has become a paragraph of its own."""
    path, lines = view.whole.path_to(first.id), wanted.count("\n") + 1
    siblings = path[-2].children if len(path) > 1 else ()
    paragraphs = list(itertools.dropwhile(lambda each: each.id != first.id, siblings))[:lines]
    texts = [now.text for each in paragraphs if (now := await delivery.scene.accessibility.texts.text(each))]
    found = "\n".join(texts)
    if len(texts) < lines and wanted.startswith(found):
        return UNKNOWN  # the rest is out of view
    return INTENDED if found == wanted else compare(first, wanted, found)


def _is_new(delivery: Delivery, after: View, text: str) -> bool:
    """As when an editor in a row's place closes on being left."""
    was, now = (sum(text in words for words in view.tree.words()) for view in (delivery.scene.view, after))
    return now > was


def _as_tags(before: View, after: View, field: Node, wanted: str, found: str) -> ReadBack | None:
    """A box of tags takes text out of its field: all of it, or what stands before each comma."""
    rest = found.translate(_WITHOUT_FILLERS).strip()
    taken = wanted.strip().removesuffix(rest)
    if not wanted.strip().endswith(rest) or not taken:
        return None
    pieces = [each.strip() for each in re.split("[,;]", taken) if each.strip()]
    for tags in ([taken.strip()], pieces):
        if tags and all(_became_tag(before, after, field, each, len(tags)) for each in tags):
            made = "a tag" if len(tags) == 1 else f"{len(tags)} tags"
            left = f", and the field still holds {quote(shorten(rest, 80))}" * bool(rest)
            return ReadBack(Found.INTENDED, f"the page made {made} of it{left}. Any earlier tags stay")
    return None


def _became_tag(before: View, after: View, field: Node, text: str, among: int) -> bool:
    """A new tag shows just ahead of the field. An error would come after it."""

    def count(view: View) -> int:
        nodes = list(view.tree.walk())
        at = next((at for at, each in enumerate(nodes) if each.id == field.id), None)
        if at is None or not (box := nodes[at].bounds):
            return 0
        # The field may have wrapped to the line below its tags.
        lines = range(box.y - 2 * box.height, box.bottom)
        ahead = nodes[max(0, at - _TAG_PARTS * among) : at]
        return sum(each.name == text for each in ahead if each.bounds and each.bounds.center.y in lines)

    return count(after) > count(before)


def _compare_drawn(editor: Node | None, wanted: str) -> ReadBack:
    """Blank lines at its ends cannot be seen, a tab is drawn as spaces, and a long line may wrap."""
    if not editor or editor.value is None:
        return UNKNOWN
    if editor.value.strip("\n") == wanted.strip("\n"):
        return INTENDED
    shown, meant = ("".join(text.split()) for text in (editor.value, wanted))
    if shown == meant:
        return ReadBack(Found.UNKNOWN, "it shows the text, with other white space")
    if State.VIRTUAL in editor.states and shown in meant:
        return ReadBack(Found.UNKNOWN, "the lines that it shows are right, and the rest cannot be read")
    return compare(editor, wanted, editor.value)


def expecting_insertion(delivery: Delivery, node: Node, before: TextState, text: str) -> Delivery:
    """What a page's empty field shows is not always its text, and a full one may pass the keys on to the next."""
    delivery = expecting_text(delivery, node, before.text[: before.start] + text + before.text[before.end :])
    if not delivery.scene.traits.web or not (exact := delivery.expected.check):
        return delivery
    shown = before.text.strip()
    is_mask = "_" in shown and not any(map(str.isalnum, shown))
    # A rich editor draws its placeholder as a line of its own, ahead of the empty paragraph.
    has_lines = State.MULTILINE in node.states
    is_placeholder = has_lines and before.text == shown + "\n" and before.start == before.end

    async def check(after: View) -> ReadBack:
        found = await exact(after)
        if found == INTENDED and 0 < before.end - before.start < len(before.text) and has_lines:
            gone = quote(shorten(before.text[before.start : before.end], 80))
            return ReadBack(Found.INTENDED, f"it replaced {gone}, which was selected")
        if found.found is not Found.WRONG:
            return found
        if _is_spread(after, node, text):
            return ReadBack(Found.INTENDED, "it went on into the next fields")
        now = await delivery.scene.accessibility.texts.text(node) if is_mask or is_placeholder else None
        if now and is_mask:
            return INTENDED if now.text == text else compare(node, text, now.text)
        if now and now.text.rstrip("\n") == text.rstrip("\n"):
            return ReadBack(Found.INTENDED, f"it no longer shows {quote(shorten(shown, 80))}")
        return found

    return replace(delivery, expected=replace(delivery.expected, check=check))


def _is_spread(view: View, first: Node, text: str) -> bool:
    """As a code is over a row of boxes."""
    fields = [each for each in view.tree.walk() if each.role is Role.TEXTFIELD]
    start = next((at for at, each in enumerate(fields) if each.id == first.id), len(fields))
    values = itertools.takewhile(bool, (each.value or "" for each in fields[start:]))
    return text in list(itertools.accumulate(values))[1:]


def compare(node: Node, wanted: str, found: str) -> ReadBack:
    """For a text that is not exactly the one wanted."""
    is_same = is_reformatted(wanted, found) or is_same_moment(wanted, found, node.value or node.name)
    if is_same:
        return ReadBack(Found.INTENDED, f"the app shows it as {quote(shorten(found, 200))}")
    if is_same is None:
        return ReadBack(Found.UNKNOWN, f"the app shows {quote(shorten(found, 200))}, which may also be another date")
    same = next(
        (at for at, pair in enumerate(zip(wanted, found, strict=False)) if pair[0] != pair[1]),
        min(len(wanted), len(found)),
    )
    start = max(0, same - 20)
    where = f" from character {start}" if start else ""
    return wrong(
        f"{describe(node)} holds {quote(shorten(found[start:], 80))}{where}, not {quote(shorten(wanted[start:], 80))}"
    )
