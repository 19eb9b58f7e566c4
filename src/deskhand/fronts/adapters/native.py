"""deskhand's own actions: a command's name under `action`, beside its parameters and options."""

from typing import Any

from deskhand import commands
from deskhand.fronts.adapters.driver import Answer, Driver
from deskhand.model import DeskhandError, invalid
from deskhand.registry.help import unknown
from deskhand.registry.spellings import as_declared

_ACTIONS = {"menu_list": "menu", "menu_click": "menu", "move_mouse": "move", "mouse_move": "move"}
_EXAMPLE = 'Write it as {"action":"click","x":10,"y":20}. For a model vendor\'s format, give --adapter.'


async def answer(driver: Driver, request: Any) -> Answer:
    if not isinstance(request, dict) or not isinstance(action := request.get("action"), str):
        raise invalid("a request is an object that names an action", _EXAMPLE)
    name = action.replace("-", "_").replace(" ", "_")
    command = commands.named(_ACTIONS.get(name, name))
    try:
        if not command:
            raise unknown(action)
        fields = {key: value for key, value in request.items() if key not in ("id", "action")}
        arguments = as_declared(fields, [each.name for each in command.parameters])
        if name in ("menu_list", "menu_click") and ("path" in arguments) != (name == "menu_click"):
            raise invalid("menu_click needs a path, and menu_list takes none", 'Give one as in "File > Save As".')
        result = await driver.run(command.name, arguments)
        return Answer(command.name, result.data, result.failure)
    except DeskhandError as error:
        return Answer(command.name if command else action, None, error)
