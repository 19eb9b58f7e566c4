"""Selecting text, or placing the caret."""

from dataclasses import dataclass

from deskhand.backends.protocols import InputKind, Undelivered
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus, set_pending_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.text import text_holder
from deskhand.engine.act.verdict import INTENDED, ReadBack, wrong
from deskhand.engine.view import View
from deskhand.model import invalid, unsupported
from deskhand.model.render import describe


@dataclass(frozen=True, slots=True)
class SelectText:
    start: int
    # None: the end of the text.
    end: int | None

    async def __call__(self, scene: Scene) -> Delivery:
        node, texts = await text_holder(scene, scene.node), scene.accessibility.texts
        state = await texts.text(node)
        if state is None:
            raise unsupported(f"{describe(node)} holds no text to select", "Name a field.")
        start, end = self.start, len(state.text) if self.end is None else self.end
        if not start <= end <= len(state.text):
            raise invalid(
                f"{start} to {end} is no range within the {len(state.text)} characters of {describe(node)}",
                'In a document, name the paragraph, as in text ~"its words", and count from its start.',
            )

        async def by_input(sender: Sender) -> None:
            await give_focus(sender, node)
            await texts.select_text(node, start, end)

        async def by_accessibility() -> None:
            # A browser moves the focus along with the selection, and would take the person's.
            if scene.takes_in_background(InputKind.KEYS):
                raise Undelivered("the field is focused first")
            await texts.select_text(node, start, end)
            set_pending_focus(scene, node)

        async def check(after: View) -> ReadBack:
            now = await texts.text(node)
            if now and (now.start, now.end) == (start, end):
                return INTENDED
            return wrong(f"the selection is {now.start}-{now.end}" if now else "the field has gone")

        return (await deliver(scene, Step(InputKind.KEYS, by_input, by_accessibility))).expecting(check)
