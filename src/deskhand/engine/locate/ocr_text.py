"""Finding OCR text by an `@o` ref or a name, and the point to act on."""

import difflib

from deskhand.engine.call import Call
from deskhand.engine.observe.ocr import recognize
from deskhand.engine.observe.read import renderer
from deskhand.engine.observe.screenshots import try_capture
from deskhand.engine.ocr.fields import field_point
from deskhand.engine.view import OcrResult, OcrText, View
from deskhand.model import Code, DeskhandError, Node, Point, Role, Window, unsupported
from deskhand.model.errors import stale_ref
from deskhand.model.phrases import squeezed
from deskhand.model.render import describe
from deskhand.model.selector import Ref, Selector, Step, Target
from deskhand.model.text import fold, quote

_LISTED = 10


def is_plain_name(selector: Selector) -> bool:
    """Whether pixels can answer a selector. They show no role, value or state."""
    last = selector.steps[-1]
    return last.role in (None, Role.TEXT) and last.value is None and not last.states


def stop_ocr_if_animated(call: Call, window: Window) -> None:
    """Keys and points need no text, and a game would be recognized in full before and after each action."""
    state = call.session.window_state(window)
    if state.ocr_cache.enabled and state.ocr_cache.redraw_streak > 1:
        state.ocr_cache.enabled, state.baseline = False, None


async def ocr_window(call: Call, view: View, *, force: bool = False) -> OcrResult:
    return await recognize(call, [view.window, *view.popups], view.whole, force=force)


def narrowed(view: View, selector: Selector, found: list[Node]) -> list[Node]:
    """A selector's matches, given that OCR misses spaces and that an open menu takes every click."""
    texts, step = view.ocr.texts if view.ocr else {}, selector.steps[0]
    if not found and step.name and len(selector.steps) == 1 and is_plain_name(selector) and not step.nth:
        found = [text.node for text in texts.values() if squeezed(text.node.name) == squeezed(step.name)]
    elif len(selector.steps) == 1 and (step.name or "").endswith(":"):  # a field's label, and not a column's title
        found = [node for node in found if node.id not in texts or node.name.endswith(":")] or found
    return [node for node in found if node.id in texts and texts[node.id].source.id != view.window.id] or found


async def by_ref(call: Call, view: View, ref: Ref, old: Node) -> OcrText:
    ocr = view.ocr if view.ocr and old.id in view.ocr.texts else await ocr_window(call, view)
    if (text := ocr.texts.get(old.id)) and text.node.key == old.key:
        return text
    there = [text.node] if text else []
    alike = there + [node for node in ocr.nodes if fold(node.name) == fold(old.name) and node not in there]

    message = f"{ref} was {describe(old)}, and the pixels there or in its row have changed{_listed(call, view, alike)}"
    raise stale_ref(message, "Use one of those, or read again: ocr" if alike else "Read again: ocr")


def _listed(call: Call, view: View, nodes: list[Node]) -> str:
    return "".join(f"\n  {renderer(call, view.window).line(node)}" for node in nodes[:_LISTED])


def nearest(view: View, selector: Selector) -> list[Node]:
    """Text that a name is part of, or that may be a misreading of it."""
    if not view.ocr or not (wanted := squeezed(selector.steps[-1].name or "")):
        return []
    names = {node: squeezed(node.name) for node in view.ocr.nodes}
    close = difflib.get_close_matches(wanted, set(names.values()))
    return [node for node, name in names.items() if name in close or wanted in name]


def part_advice(view: View, selector: Selector) -> str:
    """A further line for an error, if a name that matched no whole line is part of one."""
    name = selector.steps[-1].name
    if not name or not view.ocr or not any(map(Step(name=name, partial=True).fits, view.ocr.nodes)):
        return ""
    return f"\nTo aim at those words within their line: ~{quote(name)}"


def not_found(call: Call, view: View, selector: Selector, message: str) -> DeskhandError:
    """For a window with no tree."""
    message, how = f"{message}: {view.no_tree}", "See its text with snapshot, or use screenshot and act on points."
    if not view.ocr or not is_plain_name(selector):
        how = f"Its pixels show no roles or states, so give the name alone. {how}"
    elif view.ocr.failure:
        message, how = f"{message}, and {view.ocr.failure.message}", view.ocr.failure.suggestion
    elif near := nearest(view, selector):
        message += f". The nearest:{_listed(call, view, near)}"
        how += part_advice(view, selector)
    return DeskhandError(Code.ELEMENT_NOT_FOUND, message, how)


def explain(error: DeskhandError, text: OcrText, under: Node) -> None:
    """Reword an error about the element `under` the text, since the agent named the text and not that element."""
    blind = under.role in (Role.WINDOW, Role.DIALOG, Role.CANVAS)
    if blind and error.code is Code.ACTION_NOT_SUPPORTED and error.message.startswith(describe(under)):
        error.message = f"{describe(text.node)} is only pixels, and this command needs an element; nothing was sent"
        error.suggestion = "Click it, or the box beside it. To replace a field's text, use set-value."


def require_text(view: View, code: Code) -> View:
    """Raise if the window has no tree and OCR has failed."""
    if view.is_empty and view.ocr and (error := view.ocr.failure):
        why = f"there is no tree: {view.no_tree}, and {error.message}" if view.no_tree else error.message
        raise DeskhandError(code, why, error.suggestion)
    return view


def point_on(text: OcrText, target: Target | None) -> Point:
    step = target.steps[-1] if isinstance(target, Selector) else Step()
    phrase = text.phrase.part(step.name) if step.partial and step.name else text.phrase
    return text.projection.to_screen(phrase.box.center)


def field_at(text: OcrText) -> Point:
    point = field_point(text.picture, text.phrase, text.boxes)
    if point is None:
        message = f"no field shows round {describe(text.node)}, to its right or below it; nothing was sent"
        raise unsupported(message, "Click where the text should go, then type with no target.")
    return text.projection.to_screen(point)


async def require_unmoved(call: Call, view: View, text: OcrText) -> None:
    """The last check before input, which may have waited seconds for the person since the text was read."""
    now, box = await try_capture(call, text.source), text.phrase.box
    row = (0, box.y, text.picture.width, box.bottom)
    if now and now.size == text.picture.size and now.crop(row).tobytes() == text.picture.crop(row).tobytes():
        return
    found = (await ocr_window(call, view)).texts.get(text.node.id)
    # Its version may differ, since text may lie on something that moves.
    if not found or _meaning(found.node) != _meaning(text.node) or not found.phrase.box.holds(box.center):
        raise stale_ref(f"{describe(text.node)} changed just before the action; nothing was sent", "Read again: ocr")


def _meaning(node: Node) -> tuple[str, str]:
    return node.name, node.context.partition(" ")[2]
