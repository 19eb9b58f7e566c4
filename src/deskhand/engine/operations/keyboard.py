"""Pressing and holding keys, and moving the focus."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.checks import CheckedKeys
from deskhand.engine.act.deliver import ByInput, Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import INTENDED, NO_READ_BACK, UNKNOWN, ReadBack
from deskhand.engine.observe.read import pending_focus
from deskhand.engine.view import View
from deskhand.model import Chord


@dataclass(frozen=True, slots=True)
class PressKeys:
    keys: Sequence[Chord]

    async def __call__(self, scene: Scene) -> Delivery:
        earlier = pending_focus(scene.call, scene.view) or scene.view.focused()
        checked = CheckedKeys(scene, earlier)
        delivery = await checked.deliver(
            _to_pending_focus(scene, lambda sender: checked.press(sender, self.keys)), self.keys
        )

        async def focus_moved(after: View) -> ReadBack:
            now = after.focused()
            return INTENDED if earlier and now and now.id != earlier.id else NO_READ_BACK

        return delivery.expecting(focus_moved) if self.keys[-1].key == "Tab" else delivery


@dataclass(frozen=True, slots=True)
class HoldKeys:
    keys: Sequence[Chord]
    seconds: float

    async def __call__(self, scene: Scene) -> Delivery:
        checked = CheckedKeys(scene, pending_focus(scene.call, scene.view) or scene.view.focused())

        async def by_input(sender: Sender) -> None:
            await checked.before_holding(sender, self.keys)
            for chord in self.keys:
                await sender.hands.key(chord, True)
            await asyncio.sleep(self.seconds)  # the route releases them afterwards

        return await checked.deliver(_to_pending_focus(scene, by_input), self.keys)


def _to_pending_focus(scene: Scene, by_input: ByInput) -> Step:
    pending = pending_focus(scene.call, scene.view)

    async def prepare(sender: Sender) -> None:
        if pending:
            await give_focus(sender, pending)

    # Most toolkits say what has the focus only once the window has it, so then the window is read again.
    return Step(InputKind.KEYS, by_input, prepare=prepare if pending or not scene.view.focused() else None)


async def take_focus(scene: Scene) -> Delivery:
    focused = False

    async def by_input(sender: Sender) -> None:
        nonlocal focused
        await give_focus(sender, scene.node)
        # Ask now: once the person has the foreground back, no element of the window says that it has the focus.
        focused = await scene.accessibility.trees.is_focused(scene.node)

    async def check(after: View) -> ReadBack:
        return INTENDED if focused else UNKNOWN

    return (await deliver(scene, Step(InputKind.KEYS, by_input))).expecting(check)
