"""Setting a page's colour input, which is a button that opens the browser's picker."""

import re

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.perform import locate
from deskhand.engine.act.plan import Delivery, Plan, Scene
from deskhand.engine.act.verdict import INTENDED, ReadBack, wrong
from deskhand.engine.observe.read import EVERYTHING, read_window
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.replace import other_text, replace_text, retype
from deskhand.engine.view import View
from deskhand.engine.windows import top_windows
from deskhand.model import Node, Role, failed, selector
from deskhand.model.render import describe
from deskhand.waiting import retry

_OPENING_SECONDS = 10


def is_color_for(scene: Scene, text: str) -> bool:
    """Nothing marks such an input, but that it is a button with nothing in it."""
    whole = scene.view.whole.path_to(scene.node.id)[-1:]
    is_bare = bool(whole) and whole[0].role is Role.BUTTON and not whole[0].children
    return scene.traits.web and is_bare and bool(re.fullmatch("#[0-9A-Fa-f]{6}", text))


async def set_color(scene: Scene, color: str) -> Delivery:
    call, known = (
        scene.call,
        {node.id for node in (await read_window(scene.call, scene.window, EVERYTHING)).tree.walk()},
    )
    windows = {each.id for each in await top_windows(call)}
    await (await Click()(scene)).settle()
    async for _ in retry("the colour picker", 0, at_least=_OPENING_SECONDS):
        view = await read_window(call, scene.window, EVERYTHING)
        fields = [node for node in view.tree.walk() if node.role is Role.TEXTFIELD and node.id not in known]
        if len(fields) == len("RGB") and all((each.value or "").isdecimal() for each in fields):
            return await _in_channels(scene.rebased(view), fields, color)
        if any(each.pid == scene.window.pid and each.id not in windows for each in await top_windows(call)):
            return await _in_dialog(scene, color)
    raise failed(f"{describe(scene.node)} was clicked, and opened no known colour picker", "Take a snapshot.")


async def _in_channels(scene: Scene, fields: list[Node], color: str) -> Delivery:
    """One kind of picker has a field each for red, green and blue, and closes at Return."""
    wanted = [str(number) for number in bytes.fromhex(color[1:])]

    async def fill(sender: Sender, field: Node, number: str) -> bool:
        await give_focus(sender, field)
        await retype(sender, number)
        await sender.settle()
        return await other_text(sender, field, number) is None

    async def by_input(sender: Sender) -> None:
        for field, number in zip(fields, wanted, strict=True):
            # A picker that is still opening takes the focus back.
            if not await fill(sender, field, number) and not await fill(sender, field, number):
                await sender.press("Escape Escape")
                raise failed(f"{describe(field)} did not take {number}, so the picker was cancelled", "Try again.")
        await sender.press("Return")

    async def check(after: View) -> ReadBack:
        return wrong("the colour picker is still open") if after.same(fields[0]) else INTENDED

    return (await deliver(scene, Step(InputKind.KEYS, by_input))).expecting(check)


async def _in_dialog(scene: Scene, color: str) -> Delivery:
    """The other kind is the desktop's own dialog."""

    async def find(role: Role, name: str) -> Scene:
        scene.call.deadline.reserve(_OPENING_SECONDS)
        target = selector.Selector((selector.Step(Role.DIALOG), selector.Step(role, name)), f'{role} "{name}"')
        return await locate(scene.call, Plan(target, Click()), scene.focus_watch)

    await (await Click(raw=True)(await find(Role.BUTTON, "Custom color"))).settle()  # its action only marks it
    field = await find(Role.TEXTFIELD, "Color Name")
    await (await replace_text(field, field.node, color)).settle()
    return await Click()(await find(Role.BUTTON, "Select"))
