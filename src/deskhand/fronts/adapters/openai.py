"""OpenAI's `computer_call`: one action or several, answered by one screenshot."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from deskhand.fronts.adapters.driver import Answer, Driver, Json
from deskhand.fronts.adapters.fields import Actions, Keys, Pixel, Unwrapped, fields_of
from deskhand.model import DeskhandError, Point, invalid
from deskhand.model.keys import together
from deskhand.registry.spellings import notches, unwrapped

ACTIONS: Actions[str] = Actions()
# `wait` carries no length. This one is that of the vendor's own examples.
_WAIT_SECONDS = 2


def is_call(item: Json) -> bool:
    return item.get("type") == "computer_call" or item.get("type") in ACTIONS


def _objects(given: Any, what: str) -> list[Json]:
    given = unwrapped(given)
    return [fields_of(each, f"each of {what}") for each in (given if isinstance(given, list) else [given])]


async def answer(driver: Driver, item: Json, skipped: bool) -> Answer:
    if item.get("type", "computer_call") == "computer_call":
        actions = _objects(item.get("actions") or item.get("action") or [], "the actions")
        checks = _objects(item.get("pending_safety_checks", []), "the safety checks")
    else:
        actions, checks = [{name: value for name, value in item.items() if name != "id"}], []
    if not actions:
        raise invalid("the call holds no action", "Send a computer_call, or one of its actions.")
    names = [each.pop("type", None) for each in actions]
    result: Json = {"type": "computer_call_output"} | ({"call_id": item["call_id"]} if "call_id" in item else {})
    if checks and not skipped:
        await driver.confirm("\n".join(str(each.get("message") or each.get("code", "")) for each in checks))
        result["acknowledged_safety_checks"] = checks

    error = note = None
    for number, (name, fields) in enumerate([] if skipped else zip(names, actions, strict=True), 1):
        try:
            await ACTIONS.perform(driver, name, fields)
        except DeskhandError as failure:
            error, where = failure, f"action {number} of {len(actions)}"
            error.message = f"{where}: {error.message}" if len(actions) > 1 else error.message
            # An output cannot hold an error, so a message does. It counts as the user's, so it has no screen text.
            note = {"role": "user", "content": f"Computer {where} failed with {error.code}. No later one was done."}
            break
    try:
        image = await driver.picture()
    except DeskhandError as failure:
        if not error and not skipped and set(names) != {"screenshot"}:
            failure.message = f"the actions were done, but there is no screenshot: {failure.message}"
        raise error or failure from None
    result["output"] = {"type": "computer_screenshot", "image_url": f"data:{image.media_type};base64,{image.base64}"}
    return Answer(str(names[0]) if len(names) == 1 else "computer_call", result, error, note)


def _pair(given: Any) -> Any:
    given = unwrapped(given)
    return (given["x"], given["y"]) if isinstance(given, dict) and given.keys() == {"x", "y"} else given


Button = Literal["left", "right", "wheel", "middle", "back", "forward"]
Path = Annotated[list[Annotated[tuple[Pixel, Pixel], BeforeValidator(_pair)]], Unwrapped]


@ACTIONS.add
async def click(driver: Driver, /, x: Pixel, y: Pixel, button: Button = "left", keys: Keys = ()) -> str:
    return await driver.point("click", Point(x, y), keys, button="middle" if button == "wheel" else button)


@ACTIONS.add
async def double_click(driver: Driver, /, x: Pixel, y: Pixel, keys: Keys = ()) -> str:
    return await driver.point("double-click", Point(x, y), keys)


@ACTIONS.add
async def move(driver: Driver, /, x: Pixel, y: Pixel, keys: Keys = ()) -> str:
    return await driver.point("move", Point(x, y), keys)


@ACTIONS.add
async def drag(driver: Driver, /, path: Path, keys: Keys = ()) -> str:
    return await driver.drag([Point(*pair) for pair in path], keys)


@ACTIONS.add
async def scroll(
    driver: Driver, /, x: Pixel, y: Pixel, scroll_x: Pixel = 0, scroll_y: Pixel = 0, keys: Keys = ()
) -> str:
    return await driver.scroll(Point(x, y), keys, notches(scroll_x), notches(scroll_y))


@ACTIONS.add
async def keypress(driver: Driver, /, keys: Keys) -> str:
    return await driver.do("press", keys=together(keys))


@ACTIONS.add
async def type_(driver: Driver, /, text: str) -> str:
    return await driver.do("type", text=text)


@ACTIONS.add
async def wait(driver: Driver, /) -> str:
    return await driver.wait(_WAIT_SECONDS)


@ACTIONS.add
async def screenshot(driver: Driver, /) -> str:
    return "every call is answered with one"
