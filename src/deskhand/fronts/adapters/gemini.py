"""Gemini's desktop actions, as steps of an interaction or as function calls of `generate_content`."""

import json
from typing import Annotated

from pydantic import AliasChoices, Field

from deskhand.fronts.adapters.driver import Answer, Driver, Image, Json, toward
from deskhand.fronts.adapters.fields import Actions, Direction, Keys, Seconds, fields_of
from deskhand.model import Code, DeskhandError, Point
from deskhand.model.keys import is_modifier, parse_modifiers, together
from deskhand.model.text import quote, shorten
from deskhand.registry.spellings import notches

ACTIONS: Actions[str] = Actions()
# Gemini gives coordinates from 0 to this, whatever the screen's size.
_GRID = 1000
Coordinate = Annotated[float, Field(ge=0, le=_GRID)]


def _wrapped_call(item: Json) -> Json | None:
    found = item.get("function_call", item.get("functionCall"))
    return None if found is None else fields_of(found, "a function call")


def is_call(item: Json) -> bool:
    return bool(_wrapped_call(item)) or (
        item.get("type", "function_call") == "function_call" and bool({"name", "action"} & set(item))
    )


async def answer(driver: Driver, item: Json, skipped: bool) -> Answer:
    call = _wrapped_call(item) or item
    name = call.get("name", call.get("action"))
    bare = {key: value for key, value in call.items() if key not in ("id", "type", "name", "action")}
    fields = fields_of(call.get("arguments", call.get("args", bare)), "the arguments")
    fields.pop("intent", None)
    safety = fields_of(fields.pop("safety_decision", {}), "safety_decision")
    response: Json = {}
    error = image = None
    try:
        if skipped:
            response["error"] = "Not done, because an earlier action of this turn failed."
        else:
            response |= await _check_safety(driver, safety) if safety else {}
            response["output"] = await ACTIONS.perform(driver, name, fields)
    except DeskhandError as failure:
        response["error"], error = str(failure), failure
    try:
        image = await driver.picture()
    except DeskhandError as failure:
        response["screenshot_error"] = str(failure)  # the action itself has not failed
        error = error or (failure if name == "take_screenshot" else None)
    if "arguments" in call or call.get("type") == "function_call":
        return Answer(str(name or ""), _step(call, name, response, image), error)
    result = _function_response(call, name, response, image)
    return Answer(str(name or ""), result if call is item else {"function_response": result}, error)


async def _check_safety(driver: Driver, safety: Json) -> Json:
    decision, why = str(safety.get("decision")).lower(), str(safety.get("explanation", ""))
    if decision in ("regular", "allowed"):
        return {}
    if decision in ("block", "blocked"):
        message = f"the model's vendor blocked this: {quote(shorten(why, 1000))}"
        raise DeskhandError(Code.POLICY_DENIED, message, "Tell the person.")
    await driver.confirm(why)
    return {"safety_acknowledgement": True}


def _step(call: Json, name: object, response: Json, image: Image | None) -> Json:
    content: list[Json] = [{"type": "text", "text": json.dumps(response, ensure_ascii=False)}]
    content += [{"type": "image", "mime_type": image.media_type, "data": image.base64}] if image else []
    step = {"type": "function_result", "name": name, "result": content, "is_error": "error" in response}
    return step | ({"call_id": call["id"]} if "id" in call else {})


def _function_response(call: Json, name: object, response: Json, image: Image | None) -> Json:
    parts = [{"inline_data": {"mime_type": image.media_type, "data": image.base64}}] if image else []
    return {"name": name, "response": response, "parts": parts} | ({"id": call["id"]} if "id" in call else {})


async def _pixel(driver: Driver, x: float, y: float) -> Point:
    width, height = await driver.size()
    return Point(min(width - 1, int(x * width / _GRID)), min(height - 1, int(y * height / _GRID)))


def _add_at_point(name: str, command: str, **arguments: str) -> None:
    async def at_point(driver: Driver, /, x: Coordinate, y: Coordinate) -> str:
        return await driver.point(command, await _pixel(driver, x, y), **arguments)

    ACTIONS.add(at_point, name)


for _name in ("click", "double_click", "triple_click", "right_click", "mouse_down", "mouse_up", "move"):
    _add_at_point(_name, _name)
_add_at_point("middle_click", "click", button="middle")


# The vendor's documentation and its sample program name these fields, and those of `scroll`, differently.
@ACTIONS.add
async def drag_and_drop(
    driver: Driver,
    /,
    *,
    start_x: Annotated[Coordinate, Field(validation_alias=AliasChoices("start_x", "x"))],
    start_y: Annotated[Coordinate, Field(validation_alias=AliasChoices("start_y", "y"))],
    end_x: Annotated[Coordinate, Field(validation_alias=AliasChoices("end_x", "destination_x"))],
    end_y: Annotated[Coordinate, Field(validation_alias=AliasChoices("end_y", "destination_y"))],
) -> str:
    return await driver.drag([await _pixel(driver, start_x, start_y), await _pixel(driver, end_x, end_y)])


@ACTIONS.add
async def scroll(
    driver: Driver,
    /,
    x: Coordinate,
    y: Coordinate,
    direction: Direction,
    magnitude_in_pixels: Annotated[float, Field(ge=0, le=99_999)] = 300,
    magnitude: Coordinate | None = None,
) -> str:
    if magnitude is not None:  # on the grid, like a point
        magnitude_in_pixels = magnitude * (await driver.size())[direction in ("up", "down")] / _GRID
    point = await _pixel(driver, x, y)
    return await driver.scroll(point, (), *toward(direction, notches(magnitude_in_pixels)))


@ACTIONS.add
async def type_(driver: Driver, /, text: str, press_enter: bool = False) -> str:
    replies = []
    if text or not press_enter:
        replies.append(await (_press(driver, *text) if driver.held else driver.do("type", text=text)))
    if press_enter:
        replies.append(await _press(driver, "Return"))
    return "\n".join(replies)


async def _press(driver: Driver, *keys: str) -> str:
    return await driver.do("press", keys=together([*driver.held, *keys]))


@ACTIONS.add
async def press_key(driver: Driver, /, key: str) -> str:
    return await (_press(driver, key) if driver.held else driver.do("press", keys=key))


@ACTIONS.add
async def hotkey(driver: Driver, /, keys: Keys) -> str:
    return await _press(driver, *keys)


@ACTIONS.add
async def key_down(driver: Driver, /, key: str) -> str:
    if not is_modifier(key):
        return f"{await _press(driver, key)}\nnote: only a modifier stays down, so this key was pressed once"
    driver.held = list(dict.fromkeys([*driver.held, *parse_modifiers(key)]))
    return "it is down for the actions that follow"


@ACTIONS.add
async def key_up(driver: Driver, /, key: str) -> str:
    driver.held = [each for each in driver.held if not is_modifier(key) or each not in parse_modifiers(key)]
    return "it is up"


@ACTIONS.add
async def wait(driver: Driver, /, seconds: Seconds = 1) -> str:
    return await driver.wait(seconds)


@ACTIONS.add
async def take_screenshot(driver: Driver, /) -> str:
    return "taken"
