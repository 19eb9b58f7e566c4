"""Setting a page's slider that tells neither its value nor its range, by the number that follows it."""

import re
from decimal import Decimal
from typing import NamedTuple

from deskhand.backends.protocols import InputKind
from deskhand.engine.act.deliver import Sender, Step, deliver
from deskhand.engine.act.focus import give_focus
from deskhand.engine.act.plan import Delivery, Scene
from deskhand.engine.act.verdict import UNKNOWN, Found, ReadBack, wrong
from deskhand.engine.observe.read import read_window
from deskhand.engine.view import View
from deskhand.model import failed
from deskhand.model.render import describe
from deskhand.model.text import quote, shorten
from deskhand.waiting import retry

MOVING_SECONDS, MAX_STEPS = 0.5, 1000
# A dash after a number lies between the ends of a range.
_NUMBER = re.compile(r"(?:(?<![\w%])-)?(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?")
_BACK = {"Right": "Left", "Left": "Right"}
# The words round a number, and which one it is of those that have such words.
Place = tuple[str, int]


class Reading(NamedTuple):
    number: Decimal
    text: str


def _readings(view: View) -> dict[Place, Reading]:
    """A page may build the element anew for each value, so ids would not do."""
    found: dict[Place, Reading] = {}
    counts: dict[str, int] = {}
    for node in view.tree.walk():
        text = node.value or node.name
        frame = _NUMBER.sub("", text)
        for digits in _NUMBER.findall(text):
            counts[frame] = counts.get(frame, 0) + 1
            found[frame, counts[frame]] = Reading(Decimal(digits.replace(",", "")), text)
    return found


async def slide_by_readout(scene: Scene, goal: Decimal) -> Delivery:
    """A number counts only if it follows a step and then the step back, which a clock or a counter does not."""
    start = _readings(scene.view)
    following: list[Place] = []

    async def press(sender: Sender, key: str, was: dict[Place, Reading]) -> dict[Place, Reading]:
        await sender.press(key)
        await sender.settle()
        async for _ in retry("a number to change", 0, at_least=scene.traits.lag + MOVING_SECONDS):
            if (now := _readings(await read_window(scene.call, scene.window))) != was:
                break
        return now

    async def by_input(sender: Sender) -> None:
        await give_focus(sender, scene.node)
        # At an end only one key moves it.
        for key in _BACK:
            moved = await press(sender, key, start)
            changed = [at for at in start.keys() & moved.keys() if moved[at].number != start[at].number]
            if changed:
                back = await press(sender, _BACK[key], moved)
                following.extend(at for at in changed if at in back and back[at].number == start[at].number)
                break
        if len({(start[at].number, moved[at].number) for at in following}) != 1:
            which = "several numbers follow" if following else "no number in view follows"
            message = f"{describe(scene.node)} tells no value, and {which} it. It was tried by a step each way"
            raise failed(message, "Press Home, End, Left or Right on it, or drag it.")
        was, now = start[following[0]].number, moved[following[0]].number
        if steps := round((goal - was) / (now - was)):
            await sender.press(" ".join([key if steps > 0 else _BACK[key]] * min(abs(steps), MAX_STEPS)))

    async def check(after: View) -> ReadBack:
        if not (now := _readings(after).get(following[0])):
            return UNKNOWN
        said = f"the page shows {quote(shorten(now.text, 80))} for it"
        return ReadBack(Found.INTENDED, said) if now.number == goal else wrong(f"{said}, not {goal}")

    return (await deliver(scene, Step(InputKind.KEYS, by_input, needs_pixels=False))).expecting(check)
