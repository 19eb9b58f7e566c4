"""Replacing the text of a field that only pixels show."""

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.aim import aim
from deskhand.engine.act.checks import CheckedKeys
from deskhand.engine.act.deliver import Sender, Step, chords, deliver
from deskhand.engine.act.focus import key_receiver, set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.responses import windows_changed
from deskhand.engine.act.verdict import INTENDED, UNKNOWN, ReadBack
from deskhand.engine.locate.ocr_text import field_at, ocr_window
from deskhand.engine.observe.read import read_window
from deskhand.engine.operations.commit import can_blur
from deskhand.engine.operations.replace import one_line
from deskhand.engine.operations.select import close_popups
from deskhand.engine.view import View
from deskhand.model import Modifier, Role, State, failed, invalid
from deskhand.model.render import describe
from deskhand.model.roles import CONTROLS

# Not ctrl+a, which some toolkits take for Home. A field of one line knows at least the plain keys.
_SELECT_ALL = "Home ctrl+Home shift+End ctrl+shift+End"


async def replace_pixels(scene: Scene, given: str) -> Delivery:
    """The target is a point in the field, its text or its label."""
    label = scene.element.text
    named, text = label.node if label else scene.node, one_line(label.node if label else scene.node, given)
    if "\t" in text:
        raise invalid("a tab would move to another field", "Set one field at a time.")
    scene = await aim(scene)
    point = field_at(label) if label else scene.point
    assert point
    await (await deliver(scene, Step(InputKind.CLICK, lambda sender: sender.click(point)))).settle()
    is_other = await windows_changed(scene)
    scene = scene.rebased(await read_window(scene.call, scene.window))
    set_pending_focus(scene, None)
    receiver = await key_receiver(scene)
    if is_other or scene.view.popups or (receiver and (receiver.role in CONTROLS or State.READONLY in receiver.states)):
        await close_popups(scene)
        raise failed(f"a click found no field at {describe(named)}, so nothing was typed", "Click each name in turn.")
    keys = CheckedKeys(scene, receiver if receiver and receiver.role is not Role.CANVAS else None)
    has_command_key = scene.call.backend.input.primary_modifier is Modifier.SUPER
    clearing = chords(scene.call, ("mod+a" if has_command_key else _SELECT_ALL) + " BackSpace" * (not text))
    await (await keys.deliver(Step(InputKind.KEYS, lambda sender: keys.press(sender, clearing)), clearing)).settle()
    letters = CheckedKeys(scene, receiver if receiver and receiver.role is not Role.CANVAS else None)

    was_seen = False

    async def shows(view: View) -> bool:
        found = (await ocr_window(scene.call, view)).nodes
        in_row = (each for each in found if each.bounds and abs(each.bounds.center.y - point.y) < each.bounds.height)
        return any(each.name.split() == text.split() for each in in_row)

    async def write(sender: Sender) -> None:
        nonlocal was_seen
        await letters.write(sender, text)
        if can_blur(sender) and (unfocused := scene.call.backend.extras.unfocused):
            await sender.settle()
            # This leaves the field, and hides the caret, which OCR takes for part of the last letter.
            async with unfocused(scene.window):
                await sender.settle()
                was_seen = await shows(scene.view)

    async def check(after: View) -> ReadBack:
        return INTENDED if was_seen or await shows(after) else UNKNOWN

    return (await letters.deliver(Step(InputKind.KEYS, write, needs_pixels=False))).expecting(check)
