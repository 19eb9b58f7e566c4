"""Choosing from a list that a page draws itself, whose options may have no role, or may not all be built yet."""

import contextlib
import math
from dataclasses import replace

from deskhand.backends.protocols import InputKind, Reach, Undelivered
from deskhand.engine.act.deliver import RESERVE_SECONDS, Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, ReadBack
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.option_names import by_first_words
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.replace import retype
from deskhand.engine.operations.scroll import ScrollUntil
from deskhand.engine.operations.tree_paths import OPTIONS, at_node
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Role, State, failed
from deskhand.model.hints import names_drop_down, names_expander
from deskhand.model.options import is_named, parse_path, pick
from deskhand.model.render import describe
from deskhand.model.text import fold, quote
from deskhand.waiting import retry

_OPENING_SECONDS = 1
# Suggestions may come from a server, after a pause in the typing.
_FILTER_SECONDS = 3
_MAX_INDENT = 64
ACCEPTS = ("ok", "apply", "done")
_WIDE = Reach(offscreen=True)


def disabled(option: Node) -> DeskhandError:
    return failed(f"{quote(option.name)} is disabled, so it was not chosen", "Take a snapshot to see what it needs.")


def may_drop_down(node: Node) -> bool:
    """What gives no sign that it opens is not tried, since a click might run its command."""
    if node.role in OPTIONS - {Role.CELL} or any(each.role in OPTIONS for each in node.walk() if each is not node):
        return False
    is_line = node.role is Role.TEXTFIELD and not node.states & {State.MULTILINE, State.PASSWORD, State.SEGMENTED}
    if is_line or node.states & {State.COLLAPSED, State.EXPANDED}:
        return True
    return State.CLICKABLE in node.states and any(names_drop_down(each.hint, each.name) for each in node.walk())


def _hanging_from(box: Node) -> set[str]:
    """A box that has no state is open if options hang out of it."""
    frame = None if box.states & {State.COLLAPSED, State.EXPANDED} else box.bounds
    parts = (each for each in box.walk() if State.CLICKABLE in each.states or each.role is Role.BUTTON)
    outside = (each for each in parts if frame and each.bounds and not frame.holds(each.bounds.center))
    return {each.id for part in outside for each in part.walk()}


def known_before(scene: Scene) -> set[str]:
    """The elements that are no options, since they were there while the list was closed."""
    if State.EXPANDED not in scene.node.states:
        return {node.id for node in scene.view.whole.walk() if node.bounds} - _hanging_from(scene.node)
    box = scene.node.bounds
    on_its_line = (node for node in scene.view.whole.walk() if node.bounds and box and node.bounds.overlap(box))
    return {scene.node.id, *(node.id for node in on_its_line)}


async def from_drawn_list(scene: Scene, wanted: str) -> Delivery:
    """Its options are whatever a click on it brings up, and so on down a path."""
    if State.EXPANDED not in scene.node.states and not _hanging_from(scene.node):
        await (await Click(raw=scene.takes_in_background(InputKind.CLICK))(scene)).settle()
    delivery = await click_option(scene, known_before(scene), wanted, describe(scene.node))
    box, last = scene.node.bounds, fold(wanted.rpartition(" > ")[2])

    async def check(after: View) -> ReadBack:
        now = (after.same(scene.node) or scene.node).bounds or box
        inside = (each for each in after.tree.walk() if now and each.bounds and now.holds(each.bounds.center))
        return INTENDED if any(last in (fold(each.name), fold(each.value or "")) for each in inside) else NO_READ_BACK

    return replace(delivery, expected=replace(delivery.expected, check=check))


async def click_option(scene: Scene, known: set[str], wanted: str, holder: str) -> Delivery:
    """The list has been opened. It is closed again if it lacks the option."""
    first, *rest = parse_path(wanted) if " > " in wanted else [wanted]
    view, options = await _wait_for(scene, known, (wanted, first), _OPENING_SECONDS)
    if any(is_named(each, wanted) for each in options):
        first, rest = wanted, []
    try:
        if not any(is_named(each, first) for each in options):
            view, options = await _search(scene, known, first, view, options)
        option = pick(_without_twins(options, first), first, holder)
        if State.DISABLED in option.states:
            raise disabled(option)
    except DeskhandError:
        await close_list(scene, known)
        raise
    option = view.same(option) or option  # under its own name again
    scene.call.deadline.reserve(RESERVE_SECONDS)
    click = Click(raw=scene.takes_in_background(InputKind.CLICK))
    if not rest:
        delivery = await click(at_node(scene.rebased(view), option, view.tree))
        return await leaving_closed(delivery, scene, option, [each for each in options if each.name != option.name])
    # In a tree, a click on a branch's name would choose the branch.
    arrow, inner = _arrow_before(view, option), _set_in_below(option, options)
    if not arrow or not inner:
        await (await click(at_node(scene.rebased(view), arrow or option, view.tree))).settle()
    below = " > ".join(map(quote, rest)) if rest[1:] else rest[0]
    # A level that was open already stays as it is, so only the option itself is ruled out.
    own = {each.id for each in option.walk() if each.name == option.name}
    return await click_option(scene, known | own, below, quote(first))


def _arrow_before(view: View, option: Node) -> Node | None:
    """The icon that opens a branch, at the start of its line. One in the column before is another option's."""
    path = view.whole.path_to(option.id)
    words = next((each.bounds for top in path[-1:] for each in top.walk() if each.role is Role.TEXT), option.bounds)
    if not words:
        return None
    line = next((each for each in path if each.bounds and each.bounds.height < 2.5 * words.height), option)
    before = {each.id for each in line.walk() if each.bounds and each.bounds.center.x < words.x}
    icons = (each for each in view.tree.walk() if each.id in before and each.id != option.id and not each.children)
    return next((each for each in icons if names_expander(each.hint, each.name)), None)


def _set_in_below(option: Node, options: list[Node]) -> bool:
    """Whether the next line is indented further, as in a branch that is open."""
    box = option.bounds
    below = (each.bounds for each in options if box and each.bounds and each.bounds.y >= box.center.y)
    following = min(below, key=lambda each: each.y, default=None)
    return bool(box and following and following.y - box.bottom < box.height and 0 < following.x - box.x <= _MAX_INDENT)


def _new_in(view: View, known: set[str]) -> list[Node]:
    pages = [each for each in view.tree.walk() if each.role is Role.DOCUMENT] or [view.tree]
    new = {node.id: node for page in pages for node in page.walk() if node.id not in known and node.name}
    return [
        node
        for node in new.values()
        if node.bounds and not any(each.name == node.name for each in list(node.walk())[1:])
    ]


def _without_twins(options: list[Node], wanted: str) -> list[Node]:
    """A status line may repeat an option's words."""
    named = [each for each in options if is_named(each, wanted)]
    return [each for each in named if each.role is not Role.TEXT] or options


async def _wait_for(scene: Scene, known: set[str], names: tuple[str, ...], seconds: float) -> tuple[View, list[Node]]:
    async for _ in retry("the option to come", 0, at_least=scene.traits.lag + seconds):
        view = await read_window(scene.call, scene.window)
        options = by_first_words(view, _new_in(view, known), names[-1])
        if any(is_named(each, name) for each in options for name in names):
            break
    return view, options


async def _search(scene: Scene, known: set[str], wanted: str, view: View, shown: list[Node]) -> tuple[View, list[Node]]:
    """By the list's filter, or else by scrolling. Returns the options that were shown, if that finds nothing."""
    if field := _filter_of(scene, view, known):
        await _enter(scene.rebased(view), field, wanted)
        view, options = await _wait_for(scene, known, (wanted,), _FILTER_SECONDS)
        if any(is_named(each, wanted) for each in options):
            return view, options
        await _enter(scene.rebased(view), field, field.value or "")
        return view, [each for each in options if each.role in OPTIONS] or shown
    wide = await read_window(scene.call, scene.window, _WIDE)
    rows = [each for each in shown if each.bounds and each.role is not Role.GROUP]
    # More than the list may be new.
    nearest = min(rows, key=lambda row: _distance(row, scene.node), default=None)
    path = wide.whole.path_to(nearest.id) if nearest else []
    panes = (each for each in reversed(path) if each.id not in known and each.bounds)
    is_built = any(is_named(each, wanted) and each.id not in known for each in wide.tree.walk())
    # Of a list with no roles, a browser may not tell whether it has all its rows.
    may_have = is_built or all(each.role not in OPTIONS for each in rows)
    longer = (each for each in panes if State.VIRTUAL in each.states or (may_have and _hides(each)))
    # The room for all the rows lies inside the pane that scrolls, and reaches beyond it.
    if pane := min(longer, key=lambda each: each.bounds.height if each.bounds else 0, default=None):
        try:
            await ScrollUntil(wanted, 0, 1, pane=pane)(scene.rebased(view))
        except DeskhandError as error:
            if error.code is not Code.ELEMENT_NOT_FOUND:
                raise
        return await _wait_for(scene, known, (wanted,), 0)
    return view, shown


def _distance(row: Node, box: Node) -> float:
    if not row.bounds or not box.bounds or row.bounds.overlap(box.bounds):
        return math.inf
    return abs(row.bounds.x - box.bounds.x) + abs(row.bounds.center.y - box.bounds.center.y)


def _hides(pane: Node) -> bool:
    return any(State.OFFSCREEN in each.states for each in pane.walk())


def _filter_of(scene: Scene, view: View, known: set[str]) -> Node | None:
    """The box itself, a field in it, or one that came with the list."""
    own = {each.id for each in (view.same(scene.node) or scene.node).walk()}
    fields = (each for each in view.tree.walk() if each.role in (Role.TEXTFIELD, Role.COMBOBOX))
    usable = (each for each in fields if State.EDITABLE in each.states and State.READONLY not in each.states)
    return next((each for each in usable if each.id in own or (each.id not in known and _has_focus(each))), None)


def _has_focus(field: Node) -> bool:
    return State.FOCUSED in field.states and State.PASSWORD not in field.states


async def _enter(scene: Scene, field: Node, text: str) -> None:
    async def by_input(sender: Sender) -> None:
        # While an option is highlighted, the tree may give that the focus.
        focused = scene.view.focused()
        if not focused or focused.role not in OPTIONS:
            await give_focus(sender, field)
        await (retype(sender, text) if field.value or not text else sender.hands.write(text))

    if "\n" not in text and "\t" not in text:
        scene.call.deadline.reserve(RESERVE_SECONDS + _FILTER_SECONDS)
        await (await deliver(scene, Step(InputKind.KEYS, by_input, is_preparation=True))).settle()


async def leaving_closed(delivery: Delivery, scene: Scene, option: Node, others: list[Node]) -> Delivery:
    """A list for several choices stays open, over the next field. `scene` is from before it was opened."""
    if State.EXPANDED in scene.node.states:
        return delivery
    # Where only the options say that it is open, it may be fading, and Escape would go to the dialog.
    in_dialog = any(each.role in (Role.DIALOG, Role.ALERT) for each in scene.view.tree.path_to(scene.node.id))
    has_state = scene.node.role is Role.COMBOBOX or State.COLLAPSED in scene.node.states
    scene.call.deadline.reserve(RESERVE_SECONDS + scene.traits.lag + _OPENING_SECONDS)
    await delivery.settle()
    async for _ in retry("the list to close", 0, at_least=scene.traits.lag + _OPENING_SECONDS):
        view = await read_window(scene.call, scene.window)
        if button := _accepting(scene.view, view, option.name):
            accepted = await Click()(at_node(scene.rebased(view), button, view.tree))
            return replace(accepted, scene=delivery.scene, expected=delivery.expected)
        box = view.same(scene.node)
        if not (box and State.EXPANDED in box.states if has_state else not in_dialog and any(map(view.same, others))):
            return delivery
    # Until the tree has something of the choice, it may just be late.
    if view.changes_since(delivery.scene.view):
        await _escape(scene.rebased(view))
    return delivery


def _accepting(before: View, now: View, wanted: str) -> Node | None:
    """The OK of a list that came as a dialog of options, which drops the choice if it is closed in any other way."""
    dialogs = (each for each in now.tree.walk() if each.role in (Role.DIALOG, Role.ALERT) and not before.same(each))
    for dialog in dialogs:
        buttons = [each for each in dialog.walk() if each.role is Role.BUTTON and fold(each.name) in ACCEPTS]
        chosen = (each.name for each in dialog.walk() if each.states & {State.CHECKED, State.SELECTED})
        if len(buttons) == 1 and wanted in chosen:
            return buttons[0]
    return None


async def close_list(scene: Scene, known: set[str]) -> None:
    """Only one that is seen to be open, since Escape would otherwise close the dialog round it."""
    view = await read_window(scene.call, scene.window)
    box = view.same(scene.node) or scene.node
    if State.EXPANDED in box.states or len(_new_in(view, known)) > 1:
        await _escape(scene)


async def _escape(scene: Scene) -> None:
    async def press(sender: Sender) -> None:
        focused = scene.view.focused()
        # An option that is hidden as it is chosen takes the focus with it.
        if scene.window.is_tab and (not focused or focused.role in (Role.DOCUMENT, Role.GROUP)):
            with contextlib.suppress(DeskhandError, Undelivered):
                await scene.accessibility.controls.focus(scene.node)
        await sender.press("Escape")

    step = Step(InputKind.KEYS, press, is_preparation=True, is_cleanup=True)
    with contextlib.suppress(DeskhandError):
        await (await deliver(scene, step)).settle()
