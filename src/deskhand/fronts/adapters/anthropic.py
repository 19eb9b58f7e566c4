"""Anthropic's `computer` tool, which names its action in the input, and its toolset, which names it in the block."""

from typing import Annotated

from pydantic import NonNegativeInt

from deskhand.fronts.adapters.driver import Answer, Driver, Image, Json, toward
from deskhand.fronts.adapters.fields import Actions, Direction, Pixel, Seconds, Unwrapped, fields_of
from deskhand.model import DeskhandError, Point, invalid

Pair = Annotated[tuple[Pixel, Pixel], Unwrapped]
ACTIONS: Actions[str | Image] = Actions()
# The API prescribes these words.
_SKIPPED = "Not executed: an earlier computer action in this turn failed."


def is_call(item: Json) -> bool:
    if item.get("type") != "tool_use":
        return "action" in item
    return item.get("toolset_name", item.get("name")) == "computer"


async def answer(driver: Driver, item: Json, skipped: bool) -> Answer:
    if "input" in item:
        fields = fields_of(item["input"], "input")
        name = fields.pop("action", None) if item.get("name", "computer") == "computer" else item["name"]
    else:
        fields = {name: value for name, value in item.items() if name != "id"}
        name = fields.pop("action", None)
    result: Json = {"type": "tool_result"}
    result |= {to: item[of] for of, to in (("id", "tool_use_id"), ("toolset_name", "toolset_name")) if of in item}
    outcome: str | Image = _SKIPPED
    error = None
    try:
        if item.get("toolset_name", "computer") != "computer":
            raise invalid("that block is for another toolset", "Send only the computer toolset's blocks.")
        if not skipped:
            outcome = await ACTIONS.perform(driver, name, fields)
    except DeskhandError as failure:
        outcome, error = str(failure), failure
    block: Json = (
        {"type": "text", "text": outcome}
        if isinstance(outcome, str)
        else {"type": "image", "source": {"type": "base64", "media_type": outcome.media_type, "data": outcome.base64}}
    )
    return Answer(str(name or ""), result | {"content": [block], "is_error": skipped or bool(error)}, error)


def _point(pair: tuple[int, int] | None) -> Point | None:
    return pair and Point(*pair)


def _add_click(name: str, button: str, count: int) -> None:
    async def click(driver: Driver, /, coordinate: Pair | None = None, text: str = "", key: str = "") -> str:
        return await driver.point("click", _point(coordinate), [text or key], button=button, count=count)

    ACTIONS.add(click, name)


for _button in ("left", "right", "middle"):
    _add_click(f"{_button}_click", _button, 1)
_add_click("double_click", "left", 2)
_add_click("triple_click", "left", 3)


@ACTIONS.add
async def mouse_move(driver: Driver, /, coordinate: Pair) -> str:
    return await driver.point("move", Point(*coordinate))


@ACTIONS.add
async def left_click_drag(
    driver: Driver, /, coordinate: Pair, start_coordinate: Pair | None = None, text: str = "", key: str = ""
) -> str:
    return await driver.drag([_point(start_coordinate) or await driver.pointer(), Point(*coordinate)], [text or key])


@ACTIONS.add
async def left_mouse_down(driver: Driver, /, coordinate: Pair | None = None) -> str:
    return await driver.point("mouse-down", _point(coordinate))


@ACTIONS.add
async def left_mouse_up(driver: Driver, /, coordinate: Pair | None = None) -> str:
    return await driver.point("mouse-up", _point(coordinate))


@ACTIONS.add
async def scroll(
    driver: Driver,
    /,
    scroll_direction: Direction,
    scroll_amount: NonNegativeInt,
    coordinate: Pair | None = None,
    text: str = "",
) -> str:
    return await driver.scroll(_point(coordinate), [text], *toward(scroll_direction, scroll_amount))


@ACTIONS.add
async def type_(driver: Driver, /, text: str) -> str:
    return await driver.do("type", text=text)


@ACTIONS.add
async def key(driver: Driver, /, text: str, repeat: int = 1) -> str:
    return await driver.do("press", keys=text, repeat=repeat)


@ACTIONS.add
async def hold_key(driver: Driver, /, text: str, duration: Seconds) -> str:
    return await driver.do("hold-key", keys=text, ms=round(duration * 1000))


@ACTIONS.add
async def wait(driver: Driver, /, duration: Seconds = 1) -> str:
    return await driver.wait(duration)


@ACTIONS.add
async def cursor_position(driver: Driver, /) -> str:
    x, y = await driver.pointer()
    return f"X={x},Y={y}"


@ACTIONS.add
async def screenshot(driver: Driver, /) -> Image:
    return await driver.picture()


@ACTIONS.add
async def zoom(driver: Driver, /, region: Annotated[tuple[Pixel, Pixel, Pixel, Pixel], Unwrapped]) -> Image:
    left, top, right, bottom = region
    if right <= left or bottom <= top:
        raise invalid("that region is empty", "Give its top left corner, then its bottom right: [x0, y0, x1, y1].")
    return await driver.picture("zoom", region=f"{left},{top},{right - left},{bottom - top}")
