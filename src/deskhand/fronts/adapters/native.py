"""deskhand's own actions: a command's name under `action`, beside its parameters and options."""

from typing import Any

from deskhand import commands
from deskhand.engine.result import Result
from deskhand.fronts.adapters.driver import Answer, Driver
from deskhand.model import DeskhandError, invalid
from deskhand.registry import Command, Kind
from deskhand.registry.help import unknown
from deskhand.registry.spellings import as_declared, unwrapped

_ACTIONS = {"menu_list": "menu", "menu_click": "menu", "move_mouse": "move", "mouse_move": "move"}
_EXAMPLE = 'Write it as {"action":"click","x":10,"y":20}. For a model vendor\'s format, give --adapter.'


def _action(request: Any) -> str:
    if not isinstance(request, dict) or not isinstance(action := request.get("action"), str):
        raise invalid("a request is an object that names an action", _EXAMPLE)
    return action.replace("-", "_").replace(" ", "_")


def _command(request: Any) -> Command | None:
    action = _action(request)
    return commands.named(_ACTIONS.get(action, action))


def _arguments(command: Command, request: dict[str, Any]) -> dict[str, Any]:
    fields = {key: value for key, value in request.items() if key not in ("id", "action")}
    if command.name == "batch" and "steps" not in fields and (actions := fields.pop("actions", None)) is not None:
        if not isinstance(actions := unwrapped(actions), list):
            raise invalid("actions must be a list of requests", _EXAMPLE)
        fields["steps"] = [_step(number, each) for number, each in enumerate(actions, 1)]
    arguments, action = as_declared(fields, [each.name for each in command.parameters]), _action(request)
    if action in ("menu_list", "menu_click") and ("path" in arguments) != (action == "menu_click"):
        raise invalid("menu_click needs a path, and menu_list takes none", 'Give one as in "File > Save As".')
    return arguments


def _step(number: int, request: Any) -> Any:
    if isinstance(request, dict) and "command" in request:
        return request
    try:
        if not (command := _command(request)):
            raise unknown(request["action"])
        if not command.can_be_step:
            raise invalid(f"{command.name} cannot be a step of batch", "Send it as a request of its own.")
        return {"command": command.name, "args": _arguments(command, request)}
    except DeskhandError as error:
        error.message = f"action {number}: {error.message}. Nothing was done"
        raise


async def _add_picture(driver: Driver, arguments: dict[str, Any], result: Result) -> None:
    """What the option `screenshot` does for a single action. What was done stands even if there is no picture."""
    same = {name: value for name, value in arguments.items() if name in ("app", "window", "handle", "session")}
    try:
        result.data["screenshot"] = (await driver.run("screenshot", same)).data["path"]
    except DeskhandError:
        result.data["screenshot"] = None


async def answer(driver: Driver, request: Any) -> Answer:
    if not (command := _command(request)):
        return Answer(request["action"], None, unknown(request["action"]))
    try:
        arguments = _arguments(command, request)
        is_single_action = command.kind is Kind.INPUT and not command.has_steps
        pictured = not is_single_action and arguments.get("screenshot") is True and arguments.pop("screenshot")
        result = await driver.run(command.name, arguments)
        if pictured and not command.returns_picture:
            await _add_picture(driver, arguments, result)
        return Answer(command.name, result.data, result.failure)
    except DeskhandError as error:
        return Answer(command.name, None, error)
