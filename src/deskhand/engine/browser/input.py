"""The targets and the typing of the `browser` commands, in the terms of any action."""

from dataclasses import dataclass

from deskhand.engine.act.aim import aim
from deskhand.engine.act.plan import Aim, Already, Delivery, Plan, Scene
from deskhand.engine.operations.pointer import Click
from deskhand.engine.operations.replace import one_line
from deskhand.engine.operations.text import Type
from deskhand.engine.operations.values import SetValue
from deskhand.model import Role, State, failed, invalid, unsupported
from deskhand.model.page import Dialog
from deskhand.model.render import describe
from deskhand.model.roles import FIELDS
from deskhand.model.selector import CSS, Selector, Step, Target, parse_target
from deskhand.model.text import fold


def page_target(selector: str) -> Target:
    return parse_target(selector if selector.startswith(("@", CSS)) else CSS + selector)


@dataclass(frozen=True, slots=True)
class Fill:
    text: str
    replaces: bool

    async def __call__(self, scene: Scene) -> Delivery | Already:
        node, text = scene.node, self.text
        if node.role not in FIELDS and State.EDITABLE not in node.states:
            raise unsupported(f"{describe(node)} takes no text", "Name a field, or click this element.")
        if State.SEGMENTED in node.states or not node.states & {State.EDITABLE, State.READONLY}:
            return await SetValue(one_line(node, text))(scene)
        if State.MULTILINE not in node.states and {"\n", "\t"} & set(text.rstrip("\n\t")):
            message = f"{describe(node)} has one line, so what follows a newline or a tab would go elsewhere"
            raise invalid(message, "Type into each field with a call of its own.")
        if not text:
            return await SetValue("")(scene) if await scene.accessibility.texts.length(node) else Already()
        if self.replaces:
            scene = await aim(scene, Aim.IN_VIEW)
        return await Type(text, has_target=True, replaces=self.replaces)(scene)


def answering(dialog: Dialog, button: str, text: str | None = None) -> Plan:
    accepts = fold(button) == "ok"
    if not (accepts or fold(button) == "cancel") or (text is not None and not (accepts and dialog.kind == "prompt")):
        raise failed(f"the page waits for an answer to its {dialog.kind}", f"Answer it: {dialog.answers}")

    async def answer(scene: Scene) -> Delivery:
        if text is not None:
            field = next(each for each in scene.view.tree.children[-1].children if each.role is Role.TEXTFIELD)
            await scene.accessibility.texts.replace_text(field, 0, -1, text)
        return await Click()(scene)

    # The page may have a dialog of its own, which comes first.
    steps = Step(Role.DIALOG, states=frozenset({State.MODAL}), nth=-1), Step(Role.BUTTON, button)
    return Plan(Selector(steps, f'dialog > button "{button}"'), answer)
