"""The other ways in which programs write an argument: under another name, as a list, or as JSON inside a string."""

import contextlib
import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pydantic

from deskhand.model import Rect, invalid
from deskhand.model.geometry import parse_point
from deskhand.model.keys import together

_FIELDS = {
    **dict.fromkeys(("ref", "ref_id", "element"), "target"),
    **dict.fromkeys(("combo", "key"), "keys"),
    "window_id": "window",
    "include_screenshot": "screenshot",
}
# What browsers scroll for one notch of the wheel, roughly.
_NOTCH_PIXELS = 100


def unwrapped(given: Any) -> Any:
    """Some clients send a list or an object as JSON inside a string."""
    if isinstance(given, str):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(given), list | dict):
                return inner
    return given


def json_text(given: Any) -> str:
    try:
        return json.dumps(given, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid(f"the list is not plain data: {error}", "Give lists of strings and numbers.") from None


def keys_as_text(given: Any) -> Any:
    keys = unwrapped(given)
    # As text, `[ ]` and `[ 1 ]` are keys too.
    listed = keys and isinstance(keys, list | tuple) and (keys is given or all(isinstance(key, str) for key in keys))
    return together(list(map(str, keys))) if listed else given


def modifiers_as_text(given: Any) -> Any:
    keys = unwrapped(given)
    return "+".join(map(str, keys)) if isinstance(keys, list | tuple) else given


def region_as_text(given: Any) -> Any:
    """From four numbers, or from an element's `bounds`."""
    sides = unwrapped(given)
    if isinstance(sides, dict) and sides.keys() == set(Rect._fields):
        sides = Rect(**sides)
    return ",".join(map(str, sides)) if isinstance(sides, list | tuple) else given


def notches(pixels: float) -> int:
    """At least one notch, unless the distance is zero."""
    return round(pixels / _NOTCH_PIXELS) or (pixels > 0) - (pixels < 0)


def _distance(given: Any) -> int:
    """Some drivers count notches here and some pixels. Nobody means to scroll less than half a notch."""
    number = float(given)
    return notches(number if abs(number) >= _NOTCH_PIXELS / 2 else number * _NOTCH_PIXELS)


def _clicks(double: Any) -> int | None:
    return 2 if pydantic.TypeAdapter(bool).validate_python(double) else None


# Other drivers' fields, for a command that has the parameter: its name, and how the value becomes ours.
_CONVERTED: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "double": ("count", _clicks),
    "scroll_x": ("dx", _distance),
    "scroll_y": ("dy", _distance),
    "seconds": ("ms", lambda seconds: round(float(seconds) * 1000)),
    "path": ("targets", unwrapped),
    "script": ("code", lambda code: code),
    "output": ("path", lambda path: path),
}


def _respelled(key: str, value: Any, own: Collection[str]) -> tuple[str, Any]:
    if key in own or value is None:
        return key, value
    if key in _CONVERTED and (name := _CONVERTED[key][0]) in own:
        try:
            return name, _CONVERTED[key][1](value)
        except (TypeError, ValueError, OverflowError):
            wanted = "true or false" if key == "double" else "a number"
            raise invalid(f"{key} must be {wanted}", f"Correct it, or give `{name}`.") from None
    # False asks for nothing, so it is no fault even where there is no screenshot to be had.
    return _FIELDS.get(key, key), None if (key, value) == ("include_screenshot", False) else value


def as_declared(fields: Mapping[str, Any], own: Collection[str]) -> dict[str, Any]:
    """The fields of a JSON request or a batch's step, under the names of the options and the command's `own`."""
    respelled = [_respelled(key.replace("-", "_"), value, own) for key, value in fields.items()]
    given = [(key, value) for key, value in respelled if value is not None]
    if "target" in own and (point := {key: value for key, value in given if key in ("x", "y")}):
        given = [*(each for each in given if each[0] not in point), ("target", _point(point))]
    arguments = dict(given)
    if len(arguments) < len(given):
        raise invalid("one thing is given twice, under two names", "Give one target, and each field once.")
    return arguments


def _point(point: Mapping[str, Any]) -> str:
    text = f"{point.get('x')},{point.get('y')}"
    if not parse_point(text):  # or it would be waited for as an element's name
        raise invalid("x and y must both be numbers of pixels", 'Give them as in "x":10,"y":20.')
    return text
