"""Replacing all the text of a field."""

from dataclasses import replace

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.checks import note_filled
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.field_text import expecting_text
from deskhand.engine.act.focus import give_focus, set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.model import Node, State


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
    return expecting_text(delivery, node, text)
