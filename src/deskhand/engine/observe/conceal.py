"""Keeping passwords that are on show, and terminals that are not allowed, out of trees and pictures."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from deskhand.backends.protocols import NoTree, Reach, Undelivered
from deskhand.backends.protocols.pixels import in_pixels
from deskhand.engine.call import Call
from deskhand.engine.guard import GIVE_UP, blocked
from deskhand.engine.observe.withheld import withheld_in
from deskhand.engine.passwords import line_fields, masked
from deskhand.model import Code, DeskhandError, Node, Rect, Role, State, Window
from deskhand.model.prune import prune
from deskhand.model.roles import CONTROLS

# A terminal that a page draws has no role, but xterm.js, which most of them use, names the field that takes its keys.
_TERMINAL_FIELD = re.compile(r"Terminal (input|\d+,.*)", re.DOTALL)
# A shorter password may be any word of the window by chance.
_DISTINCTIVE_LENGTH = 8
_READ_SECONDS = 3
_BLANK, _INK = "#606060", "#f0f0f0"
_DOT, _PITCH, _BORDER = 6, 10, 2


def terminal_refused(window: Window, why: str = "that is a terminal") -> DeskhandError:
    message = f"{why} in {window.id}, and terminals are blocked until the allow list names one"
    return DeskhandError(Code.POLICY_DENIED, message, f"{GIVE_UP} The rest of the window is open to you.")


def require_no_terminal(window: Window, node: Node) -> None:
    if State.BLOCKED in node.states:
        raise blocked("the page in that frame") if node.role is Role.DOCUMENT else terminal_refused(window)


def is_terminal_field(name: str) -> bool:
    return bool(_TERMINAL_FIELD.fullmatch(name))


def _is_terminal(node: Node) -> bool:
    return node.role is Role.TERMINAL or (node.role is Role.TEXTFIELD and is_terminal_field(node.name))


async def concealed(call: Call, window: Window, whole: Node) -> tuple[Node, Node]:
    """A window's tree as the caller may see it: pruned, and whole."""

    async def holds_text(node: Node) -> bool:
        with contextlib.suppress(Undelivered):
            return bool(await call.backend.accessibility.texts.length(node))
        return False

    if window.is_tab and call.guard.blocks_some:
        whole = await _without_blocked_frames(call, whole)
    state = call.session.window_state(window)
    cached = state.cached
    tree = cached("pruned", whole, lambda: prune(whole, state.pruning))
    fields, terminals = cached(
        "to conceal", whole, lambda: (list(line_fields(tree, window.id)), list(filter(_is_terminal, whole.walk())))
    )
    revealed = await call.desktop.passwords.revealed(window, fields, holds_text)
    closed = terminals if terminals and not await call.guard.allows_terminals(window) else []
    if not revealed and not closed:
        return tree, whole

    def make() -> tuple[Node, Node]:
        safe = _without(whole, revealed, {node.id for node in closed})
        return prune(safe), safe

    return cached("concealed", (whole, revealed, closed), make)


async def _without_blocked_frames(call: Call, whole: Node) -> Node:
    """A browser's own window is closed to the agent for such a frame. In a tab, the rest of the page stays open."""
    address = call.backend.accessibility.pages.address
    pages = [node for node in whole.walk() if node.role in (Role.DOCUMENT, Role.DIALOG)]
    ids = {node.id for node in pages if call.guard.blocks(await address(node) or "")}

    def safe(node: Node) -> Node:
        if node.id not in ids:
            return node._replace(children=tuple(map(safe, node.children)))
        if node.role is Role.DIALOG:  # it can still be answered
            return node._replace(name="", children=tuple(each._replace(value=None) for each in node.children))
        focus = {State.FOCUSED for each in node.walk() if State.FOCUSED in each.states}
        return Node(node.id, node.role, "a frame", None, node.states | focus | {State.BLOCKED}, node.bounds)

    return safe(whole) if ids else whole


def _without(whole: Node, revealed: Sequence[Node], closed: set[str]) -> Node:
    ids = {node.id for node in revealed}
    # A cell or a label may be named after the text of a field that it holds.
    around = [(field, {each.id for each in whole.path_to(field.id)}) for field in revealed if field.value]

    def safe(node: Node) -> Node:
        if node.id in closed:
            return node._replace(value=None, cut=0, children=(), states=node.states | {State.BLOCKED})
        name = node.name
        for field, holders in around if node.id not in ids else ():
            password = field.value or ""
            if node.id in holders and password in name:
                name = _name_without(name, password) or field.name
            if len(password) >= _DISTINCTIVE_LENGTH and node.role not in CONTROLS and name != field.name:
                name = name.replace(password, "")
        node = node._replace(name=name, children=tuple(map(safe, node.children)))
        return masked(node) if node.id in ids else node

    return safe(whole)


def _name_without(name: str, password: str) -> str:
    """A short password may also be a part of the label, which must stay whole, or the gap would give it away."""
    whole_words = list(re.finditer(rf"(?<!\S){re.escape(password)}(?!\S)", name))
    at = whole_words[-1].start() if whole_words else name.rfind(password)
    return (name[:at] + name[at + len(password) :]).strip()


class Cover(NamedTuple):
    box: Rect
    # How many characters a password has. None for what is blanked, and labelled.
    dots: int | None = None
    label: str = "terminal: not allowed"


class _LastCovers(dict[str, list[Cover]]):
    """A session's state: by window, from its corner."""


async def covers(call: Call, window: Window) -> list[Cover]:
    """What to paint over in a picture of a window.

    That is every password field with text in it: one that has a button to peek at it does not say when it is on show.
    """
    backend, last = call.backend, call.session.state(_LastCovers)
    try:
        async with asyncio.timeout(None if window.is_tab else _READ_SECONDS):
            await backend.activity.follow(window)
            tree, whole = await concealed(call, window, await backend.accessibility.trees.read(window, (), Reach()))
            found = await _cover_if_withheld(call, window, tree) or await _covers_in(call, whole)
    except NoTree:
        return await _cover_if_withheld(call, window, Node(window.id, Role.WINDOW))
    except (DeskhandError, Undelivered, TimeoutError):
        if window.is_tab:
            return [Cover(window.bounds, label="it could not be read")]
        # A picture is the only way to see an app that hangs, and such an app has not moved anything.
        known = [Cover(node.bounds, 1) for node in call.desktop.passwords.in_app(window.pid) if node.bounds]
        known += await _cover_if_withheld(call, window, Node(window.id, Role.WINDOW))
        return known + [each._replace(box=each.box.moved(*window.bounds[:2])) for each in last.get(window.id, ())]
    last[window.id] = [each._replace(box=each.box.moved(-window.bounds.x, -window.bounds.y)) for each in found]
    return found


async def _cover_if_withheld(call: Call, window: Window, tree: Node) -> list[Cover]:
    return [Cover(window.bounds, label="content not allowed")] if await withheld_in(call, window, tree) else []


async def _covers_in(call: Call, whole: Node) -> list[Cover]:
    found, nodes = [], list(whole.walk())
    for node in nodes:
        if node.bounds and State.BLOCKED in node.states:
            found.append(Cover(node.bounds, label="blocked") if node.role is Role.DOCUMENT else Cover(node.bounds))
        elif (box := node.bounds) and State.PASSWORD in node.states:
            # The button that shows the password often lies on the field's end.
            buttons = [each.bounds for each in nodes if each.role in CONTROLS and each.bounds]
            ends = [each.x for each in buttons if box.holds(each.center) and each.x > box.center.x]
            if (length := await call.backend.accessibility.texts.length(node)) != 0:
                found.append(Cover(box._replace(width=min(ends, default=box.right) - box.x), length or 1))
    return found


def paint(image: Image.Image, area: Rect, over: Sequence[Cover]) -> Image.Image:
    """A copy of a picture of an area of the screen, if there is anything to paint."""
    if not over:
        return image
    image = image.copy()
    draw = ImageDraw.Draw(image)
    for box, dots, label in over:
        box = in_pixels(image, area, box)
        if dots is None:
            image.paste(_BLANK, box.corners)
            draw.text((box.x + 8, box.y + 6), label, _INK, ImageFont.load_default(16))
            continue
        inner = box.grown(*[-_BORDER] * 4) if min(box.width, box.height) > 2 * _PITCH else box
        image.paste("white", inner.corners)
        for left in range(inner.x + _DOT, inner.right - _DOT, _PITCH)[:dots]:
            draw.ellipse(Rect(left, inner.center.y - _DOT // 2, _DOT, _DOT).corners, "black")
    return image
