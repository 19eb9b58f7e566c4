"""Setting a cell of an ordinary table or list, or a page's text, through the editor that the app lays over it."""

from dataclasses import replace

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.aim import aim
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import set_pending_focus
from deskhand.engine.act.hit_test import point_now
from deskhand.engine.act.plan import Already, Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, Found, ReadBack
from deskhand.engine.locate.passages import PROSE
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.commit import blur, can_blur
from deskhand.engine.operations.field_text import compare
from deskhand.engine.operations.numbers import in_fields_terms
from deskhand.engine.operations.page_lists import click_option, from_drawn_list, known_before
from deskhand.engine.operations.replace import one_line, other_text, retype
from deskhand.engine.view import View
from deskhand.model import Code, DeskhandError, Node, Point, Role, State, failed, invalid, unsupported
from deskhand.model.options import is_named, pick
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

_EDITORS = (Role.TEXTFIELD, Role.INCREMENTOR, Role.COMBOBOX)
_OPENING_SECONDS = 1.0
# Two clicks this far apart are no double click.
_APART = 12


def may_edit_in_place(scene: Scene) -> bool:
    """A page's control that says so. A click on anything else may run a command, even on plain words."""
    path = scene.view.whole.path_to(scene.node.id)
    if not scene.traits.web or not any(each.role is Role.DOCUMENT for each in path):
        return False
    controls = [each for each in path if each.role in CONTROLS or State.CLICKABLE in each.states]
    return bool(controls) and "editable" in controls[-1].hint.split()


async def edit_cell(scene: Scene, given: str, *, only_options: bool = False) -> Delivery | Already:
    """With `only_options`, the editor must be a drop-down, and nothing is typed that it does not offer."""
    text = one_line(scene.node, given)
    if "\t" in text:
        raise invalid("a tab would move to another cell", "Set one cell at a time.")
    if scene.node.name == text:
        return Already("it held that already")
    scene = await aim(scene)
    cell, editor, was_left = scene.node, None, False
    drop_down: Node | None = None

    async def by_input(sender: Sender) -> None:
        nonlocal text, editor, was_left, drop_down
        if not sender.can(InputKind.CLICK):
            raise Undelivered("only a click reaches the cell")
        point = await point_now(scene, cell, scene.point)
        await sender.click(point)
        editor = await _editor(sender, cell, 0)
        stays = bool(editor and not cell.name and scene.traits.habits.editors_store_when_left)
        editor = editor or await _open_editor(sender, cell, point)
        if await _draws_its_list(scene, editor, only_options=only_options):
            drop_down = editor
            return
        try:
            text = await _fill(sender, editor, await _offered(scene, editor, text) if only_options else text)
        except DeskhandError:
            # A control that stays in its cell would pass Escape on, and that closes a dialog.
            if State.EXPANDED in editor.states or not stays:
                await sender.press("Escape")
            raise
        if State.EXPANDED in editor.states:
            await sender.press("Return")
            await sender.settle()
        # Return may go on from the editor to a dialog's default button. But only some editors store when left.
        if was_left := scene.traits.habits.editors_store_when_left and can_blur(sender):
            await blur(sender, editor)
        elif State.EXPANDED not in editor.states:
            await sender.press("Return")

    async def check(after: View) -> ReadBack:
        now = next((each for each in after.tree.walk() if each.id == cell.id), None)
        editors = scene.accessibility.editors
        if now and not now.name and editor and editors and (control := await editors.showing(editor)):
            return _in_control(control, text, is_stored=was_left or State.EXPANDED in editor.states)
        found = UNKNOWN if not now else INTENDED if now.name == text else compare(cell, text, now.name)
        if now and found.found is Found.INTENDED:
            _keep_refs_of_row(scene, after, cell)
        # A sorted table moves the row, and a cell is known by its place.
        was, count = (sum(each.name == text for each in view.tree.walk()) for view in (scene.view, after))
        if found.found is not Found.INTENDED and count > was:
            return INTENDED
        if now and found.found is Found.WRONG and now.name != cell.name:
            return ReadBack(Found.UNKNOWN, f"that cell now shows {quote(shorten(now.name, 200))}")
        return found

    set_pending_focus(scene, None)
    try:
        delivery = await deliver(scene, Step(InputKind.KEYS, by_input, needs_pixels=False))
    except DeskhandError as error:
        if error.code is not Code.ACTION_NOT_SUPPORTED or not await _has_dropped_down(scene, text):
            raise
        delivery = await click_option(scene, known_before(scene), text, describe(cell))
    if drop_down:
        delivery = replace(await _choose_drawn(scene, drop_down, text), scene=delivery.scene)
    return delivery.expecting(check)


def _in_control(control: Node, text: str, *, is_stored: bool) -> ReadBack:
    """A control may stay in a cell for good. The cell is then blank, and only the control knows its value.

    One that was not left may also be an ordinary editor that has refused to store its text.
    """
    found = INTENDED if control.value == text else compare(control, text, control.value or "")
    if found.found is not Found.INTENDED:
        return found
    said = f"the {control.role} in that cell shows {quote(shorten(control.value or '', 200))}"
    return ReadBack(Found.INTENDED if is_stored else Found.UNKNOWN, said)


async def _draws_its_list(scene: Scene, editor: Node, *, only_options: bool) -> bool:
    if scene.traits.web and editor.role is Role.TEXTFIELD:
        return State.READONLY in editor.states or (only_options and await _has_list_open(scene, editor))
    is_box = scene.traits.web and editor.role is Role.COMBOBOX and State.EDITABLE not in editor.states
    return is_box and not await scene.accessibility.controls.options(editor)


async def _has_list_open(scene: Scene, editor: Node) -> bool:
    """Whether words have come up off the editor's line, as when its list opens along with it."""
    view, box = await read_window(scene.call, scene.window), editor.bounds
    new = (each.bounds for each in view.tree.walk() if each.name and not scene.view.same(each))
    return any(box and each and not box.y <= each.center.y <= box.bottom for each in new)


async def _choose_drawn(scene: Scene, editor: Node, text: str) -> Delivery:
    """The choice may end the edit. If not, a key does, so that no editor is left open."""

    async def leave(key: str) -> Delivery | None:
        view = await read_window(scene.call, scene.window)
        step = Step(InputKind.KEYS, lambda sender: sender.press(key), is_cleanup=key == "Escape")
        return await deliver(scene.rebased(view), step) if view.same(editor) else None

    view = await read_window(scene.call, scene.window)
    inside = scene.rebased(view, view.same(editor) or editor)
    try:
        if editor.role is Role.TEXTFIELD and await _has_list_open(scene, editor):
            known = known_before(scene) | {editor.id}
            delivery = await click_option(inside, known, text, describe(scene.node))
        else:
            delivery = await from_drawn_list(inside, text)
    except DeskhandError:
        await leave("Escape")
        raise
    await delivery.settle()
    return await leave("Return") or delivery


async def _has_dropped_down(scene: Scene, wanted: str) -> bool:
    """Whether a page has opened a list of choices in place of an editor."""
    if not scene.traits.web:
        return False
    view = await read_window(scene.call, scene.window)
    return any(is_named(each, wanted) and not scene.view.same(each) for each in view.tree.walk())


def _keep_refs_of_row(scene: Scene, after: View, cell: Node) -> None:
    """A ref goes stale when the words of its row change. This edit has changed them, and left the row in its place."""
    was, now = (view.tree.path_to(cell.id)[-2:-1] for view in (scene.view, after))
    if was and now and was[0].role is Role.ROW:
        pairs = [pair for pair in zip(was[0].children, now[0].children, strict=False) if pair[0].id != cell.id]
        if all((old.id, old.name) == (new.id, new.name) for old, new in pairs):
            for old, new in pairs:
                scene.call.session.refs.pass_on(scene.window.id, old.key, new)


async def _open_editor(sender: Sender, cell: Node, point: Point) -> Node:
    """No text is sent until there is an editor: the table itself would take it for a search, or for shortcuts."""
    scene = sender.scene
    # Not Return or a double click, which would open the row if the cell is read-only.
    if scene.traits.habits.edits_at_second_click and cell.bounds:
        aside = point._replace(x=point.x + (_APART if point.x < cell.bounds.center.x else -_APART))
        if not cell.bounds.holds(aside) and (editor := await _editor(sender, cell, _OPENING_SECONDS)):
            return editor
        await sender.click(aside if cell.bounds.holds(aside) else point)
    elif cell.role in PROSE:
        if editor := await _editor(sender, cell, _OPENING_SECONDS):
            return editor
        await sender.click(point, count=2)
    else:
        await sender.press("F2")
    if editor := await _editor(sender, cell, _OPENING_SECONDS):
        return editor
    message = f"{describe(cell)} opened no editor, so nothing was typed"
    if cell.role in PROSE:
        raise unsupported(message, "It was clicked and double-clicked. Name a field, or the button that edits it.")
    raise unsupported(message, "It may be read-only. Otherwise double-click it, and set the field that appears.")


async def _editor(sender: Sender, cell: Node, seconds: float) -> Node | None:
    scene = sender.scene
    editors, known = scene.accessibility.editors, {each.id for each in scene.view.whole.walk()}
    await sender.settle()
    async for _ in retry("the cell's editor", 0, at_least=seconds):
        listed = (await read_window(scene.call, scene.window)).focused()
        for found in (listed, await editors.focused(cell) if editors else None):
            if found and found.role in _EDITORS and found.id not in known and State.PASSWORD not in found.states:
                return found
    return None


async def _offered(scene: Scene, editor: Node, wanted: str) -> str:
    if editor.role is not Role.COMBOBOX:
        raise unsupported(f"{describe(scene.node)} has no options, so nothing was typed", "Use set-value.")
    return pick(await scene.accessibility.controls.options(editor), wanted, "the cell").name


async def _fill(sender: Sender, editor: Node, text: str) -> str:
    """Returns the text as it was entered."""
    texts, controls = sender.scene.accessibility.texts, sender.scene.accessibility.controls
    before = await texts.text(editor)
    if editor.role is Role.COMBOBOX and State.EXPANDED in editor.states:
        return await _highlight(sender, editor, text)
    if editor.role is Role.COMBOBOX and State.EDITABLE not in editor.states:
        return await _choose(sender, await controls.options(editor), text)
    if editor.role is Role.INCREMENTOR:
        text = in_fields_terms(editor._replace(value=before.text if before else None), text)[1]
    await retype(sender, text, editor, may_paste=False)
    if (rest := await other_text(sender, editor, text)) is not None:
        message = f"the cell's editor made {quote(shorten(rest, 80))} of that, so the edit was cancelled"
        raise failed(message, "Give a value that the cell allows.")
    return text


async def _choose(sender: Sender, options: list[Node], text: str) -> str:
    """The cell takes only the option that its drop-down shows when it is left, and each step is read back."""
    scene, option = sender.scene, pick(options, text, "the cell")
    for key in ["Home", *["Down"] * options.index(option)]:
        await sender.press(key)
        await sender.settle()
        now = await _editor(sender, scene.node, 0)
        if now and now.value == option.name:
            return option.name
    raise failed(f"{quote(option.name)} is disabled, so the edit was cancelled", "Choose another.")


async def _highlight(sender: Sender, combo: Node, text: str) -> str:
    """In an open list, where the app hears of no option that the keys pass."""
    controls = sender.scene.accessibility.controls
    options = await controls.options(combo)
    option = pick(options, text, "the cell")
    place = options.index(option)
    for key in ["Home", *["Down"] * place]:
        await sender.press(key)
        await sender.settle()
        if any(State.SELECTED in each.states for each in (await controls.options(combo))[place : place + 1]):
            return option.name
    raise failed(f"{quote(option.name)} is disabled, so the edit was cancelled", "Choose another.")
