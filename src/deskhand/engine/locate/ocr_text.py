"""From an `@o` ref or a name to text that is in the pixels now, and to the point that acts on it."""

import difflib

from deskhand.engine.call import Call
from deskhand.engine.observe.ocr import see
from deskhand.engine.observe.read import renderer
from deskhand.engine.observe.screenshots import glance
from deskhand.engine.ocr.fields import field_point
from deskhand.engine.ocr.text import Sight, Text
from deskhand.engine.view import View
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.node import Node
from deskhand.model.phrases import squeezed
from deskhand.model.render import describe
from deskhand.model.roles import Role
from deskhand.model.selector import Ref, Selector, Step, Target
from deskhand.model.text import fold
from deskhand.model.window import Window

_LISTED = 10


def is_name(selector: Selector) -> bool:
    """Whether pixels can answer a selector. They show no role, value or state."""
    last = selector.steps[-1]
    return last.role in (None, Role.TEXT) and last.value is None and not last.states


def ignore_if_restless(call: Call, window: Window) -> None:
    """Keys and points need no text, and a game's would be read in full before and after each."""
    memory = call.session.memory(window)
    if memory.reading.followed and memory.reading.churn > 1:
        memory.reading.followed, memory.baseline, memory.tree = False, None, None


async def whole_sight(call: Call, view: View, *, force: bool = False) -> Sight:
    return await see(call, [view.window, *view.popups], view.whole, force=force)


def narrowed(view: View, selector: Selector, found: list[Node]) -> list[Node]:
    """A selector's matches, given that OCR misses spaces and that an open menu takes every click."""
    texts, step = view.sight.texts if view.sight else {}, selector.steps[0]
    if not found and step.name and len(selector.steps) == 1 and is_name(selector) and not step.nth:
        found = [text.node for text in texts.values() if squeezed(text.node.name) == squeezed(step.name)]
    return [node for node in found if node.id in texts and texts[node.id].source.id != view.window.id] or found


async def by_ref(call: Call, view: View, ref: Ref, old: Node) -> Text:
    sight = view.sight if view.sight and old.id in view.sight.texts else await whole_sight(call, view)
    if (text := sight.texts.get(old.id)) and text.node.key == old.key:
        return text
    there = [text.node] if text else []
    alike = there + [node for node in sight.nodes if fold(node.name) == fold(old.name) and node not in there]

    raise DeskhandError(
        Code.STALE_REF,
        f"{ref} was {describe(old)}, and the pixels there or in its row have changed{_listed(call, view, alike)}",
        "Use one of those, or read again: ocr" if alike else "Read again: ocr",
    )


def _listed(call: Call, view: View, nodes: list[Node]) -> str:
    return "".join(f"\n  {renderer(call, view.window).line(node)}" for node in nodes[:_LISTED])


def nearest(view: View, selector: Selector) -> list[Node]:
    """Text that a name is part of, or that may be a misreading of it."""
    if not view.sight or not (wanted := squeezed(selector.steps[-1].name or "")):
        return []
    names = {node: squeezed(node.name) for node in view.sight.nodes}
    close = difflib.get_close_matches(wanted, set(names.values()))
    return [node for node, name in names.items() if name in close or wanted in name]


def not_found(call: Call, view: View, selector: Selector, message: str) -> DeskhandError:
    """For a window with no tree."""
    message, how = f"{message}: {view.problem}", "See its text with snapshot, or use screenshot and act on points."
    if not view.sight or not is_name(selector):
        how = f"Its pixels show no roles or states, so give the name alone. {how}"
    elif view.sight.failure:
        message, how = f"{message}, and {view.sight.failure.message}", view.sight.failure.suggestion
    elif near := nearest(view, selector):
        message += f". The nearest:{_listed(call, view, near)}"
    return DeskhandError(Code.ELEMENT_NOT_FOUND, message, how)


def explain(error: DeskhandError, text: Text, under: Node) -> None:
    """A command that needs an element refuses what the tree has `under` the text, which the agent never named."""
    blind = under.role in (Role.WINDOW, Role.DIALOG, Role.CANVAS)
    if blind and error.code is Code.ACTION_NOT_SUPPORTED and error.message.startswith(describe(under)):
        error.message = f"{describe(text.node)} is only pixels, and this command needs an element; nothing was sent"
        error.suggestion = (
            "Click it, or the box beside it. To replace a value, triple-click it and type with no target."
        )


def text_or_refuse(view: View, code: Code) -> View:
    """For a read that has nothing to go on where there is neither a tree nor OCR."""
    if view.blind and view.sight and (error := view.sight.failure):
        why = f"there is no tree: {view.problem}, and {error.message}" if view.problem else error.message
        raise DeskhandError(code, why, error.suggestion)
    return view


def point_on(text: Text, target: Target | None) -> Point:
    step = target.steps[-1] if isinstance(target, Selector) else Step()
    phrase = text.phrase.part(step.name) if step.partial and step.name else text.phrase
    return text.projection.to_screen(phrase.box.center)


def field_at(text: Text) -> Point:
    point = field_point(text.picture, text.phrase, text.boxes)
    if point is None:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"no field shows round {describe(text.node)}, to its right or below it; nothing was sent",
            "Click where the text should go, then type with no target.",
        )
    return text.projection.to_screen(point)


async def still_there(call: Call, view: View, text: Text) -> None:
    """The last check before input, which may have waited seconds for the person since the text was read."""
    now, box = await glance(call, text.source), text.phrase.box
    row = (0, box.y, text.picture.width, box.bottom)
    if now and now.size == text.picture.size and now.crop(row).tobytes() == text.picture.crop(row).tobytes():
        return
    found = (await whole_sight(call, view)).texts.get(text.node.id)
    # Its version may differ, since text may lie on something that moves.
    if not found or _meaning(found.node) != _meaning(text.node) or not found.phrase.box.holds(box.center):
        raise DeskhandError(
            Code.STALE_REF, f"{describe(text.node)} changed just before the action; nothing was sent", "Read again: ocr"
        )


def _meaning(node: Node) -> tuple[str, str]:
    return node.name, node.context.partition(" ")[2]
