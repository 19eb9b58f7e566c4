"""A command's parameters, read from its type hints, and the types that many commands share."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, Literal

import pydantic

from deskhand.engine.options import About, Options
from deskhand.model import Point, selector


def _target(given: object) -> selector.Target:
    if isinstance(given, dict) and given.keys() == {"x", "y"}:
        given = given["x"], given["y"]
    if isinstance(given, list | tuple):
        if not isinstance(point := selector.parse_target(",".join(map(str, given))), Point):
            raise ValueError("a point is two numbers")
        return point
    if not isinstance(given, str):
        raise ValueError("a target is a ref, a selector or a point, as text")
    return selector.parse_target(given)


def _text(given: str) -> str:
    if "\0" in given:
        raise ValueError("text cannot hold a NUL character")
    return given.replace("\r\n", "\n").replace("\r", "\n")


Target = Annotated[
    selector.Target,
    pydantic.PlainValidator(_target, json_schema_input_type=str),
    About('A ref (@e12), a selector (button "Save") or a point (120,48).'),
]
Text = Annotated[str, pydantic.AfterValidator(_text)]
Files = Annotated[str | None, About("A folder where deskhand may read and write, besides the session's own.")]


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    positional: bool = False

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @functools.cached_property
    def check(self) -> Callable[[object], Any]:
        """Made only for a parameter that is given, since making one for each would delay a command's first call."""
        config = pydantic.ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)
        return pydantic.TypeAdapter(self.annotation, config=config).validate_python

    @functools.cached_property
    def _parts(self) -> list[Any]:
        """The annotation and all that it is made of, outermost first."""
        parts = [self.annotation]
        for part in parts:
            if typing.get_origin(part) is not Literal:
                parts += typing.get_args(part)
        return parts

    @property
    def about(self) -> About:
        return next(part for part in self._parts if isinstance(part, About))

    @property
    def is_switch(self) -> bool:
        return any(part is bool for part in self._parts)

    @functools.cached_property
    def is_list(self) -> bool:
        return any(typing.get_origin(part) is list for part in self._parts)

    @property
    def takes_rest(self) -> bool:
        """Whether it takes all the remaining words. A list that is a flag is repeated instead."""
        return self.is_list and self.positional

    @functools.cached_property
    def is_target(self) -> bool:
        return any(isinstance(part, pydantic.PlainValidator) and part.func is _target for part in self._parts)

    @property
    def is_number(self) -> bool:
        return any(part is int for part in self._parts)

    @property
    def choices(self) -> list[str]:
        for part in self._parts:
            if typing.get_origin(part) is Literal:
                return list(typing.get_args(part))
            if isinstance(part, type) and issubclass(part, StrEnum):
                return [str(member) for member in part]
        return []


OPTIONS = [Parameter(field.name, field.type, field.default) for field in dataclasses.fields(Options)]


def chosen(options: Options) -> dict[str, Any]:
    """The options that differ from their defaults."""
    return {each.name: value for each in OPTIONS if (value := getattr(options, each.name)) != each.default}
