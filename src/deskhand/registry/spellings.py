"""The other ways in which programs write an argument: under another name, as a list, or as JSON inside a string."""

import contextlib
import json
from collections.abc import Collection, Mapping
from typing import Any

from deskhand.model import Rect, invalid
from deskhand.model.geometry import parse_point
from deskhand.model.keys import together

_FIELDS = {"ref": "target", "ref_id": "target", "combo": "keys", "key": "keys", "window_id": "window"}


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


def as_declared(fields: Mapping[str, Any], own: Collection[str]) -> dict[str, Any]:
    """The fields of a JSON request or a batch's step, under the names of the options and the command's `own`."""
    given = [(key.replace("-", "_"), value) for key, value in fields.items() if value is not None]
    given = [(key if key in own else _FIELDS.get(key, key), value) for key, value in given]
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
