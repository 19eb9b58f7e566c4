"""Declaring a command: a typed async function, its docstring and its kind."""

import dataclasses
import functools
import importlib
import inspect
import keyword
import typing
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum, StrEnum, auto
from typing import Annotated, Any, Literal, TypeVar

import pydantic

from deskhand.commands.spellings import unwrapped
from deskhand.engine.call import Call
from deskhand.engine.options import INPUT_OPTIONS, About, Options
from deskhand.engine.result import Result
from deskhand.model import selector
from deskhand.model.errors import invalid, too_much
from deskhand.model.geometry import Point
from deskhand.model.text import shorten

Function = TypeVar("Function", bound=Callable[..., Awaitable[Result]])
_PLAINER = {"extra_forbidden": "there is no such argument", "missing": "this is missing"}
LONGEST_TEXT = 1_000_000
LONGEST_LIST = 1_000


class Kind(StrEnum):
    READ = auto()
    INPUT = auto()
    ADMIN = auto()


class Place(Enum):
    # In the desktop's host, which is started if need be.
    DESKTOP = auto()
    # In the host if one runs, and otherwise in the client.
    HOST = auto()
    CLIENT = auto()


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


def _check_size(name: str, given: object) -> None:
    items = given if isinstance(given, list | tuple) else [given]
    if len(items) > LONGEST_LIST:
        raise too_much(f"{shorten(name, 60)} has over {LONGEST_LIST:,} items", "Send it in parts.")
    if sum(len(each) for each in items if isinstance(each, str)) > LONGEST_TEXT:
        raise too_much(f"{shorten(name, 60)} is over {LONGEST_TEXT:,} characters long", "Send it in parts.")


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

    @property
    def is_list(self) -> bool:
        return any(typing.get_origin(part) is list for part in self._parts)

    @property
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


def python_name(name: str) -> str:
    snake = name.replace("-", "_").replace(" ", "_")
    return snake + "_" * keyword.iskeyword(snake)


def chosen(options: Options) -> dict[str, Any]:
    """The options that differ from their defaults."""
    return {each.name: value for each in OPTIONS if (value := getattr(options, each.name)) != each.default}


@dataclasses.dataclass(frozen=True)
class Command:
    name: str
    function: Callable[..., Awaitable[Result]]
    kind: Kind
    place: Place
    aliases: tuple[str, ...]
    timeout: int
    # The parameter that `-` fills from standard input.
    stdin: str | None
    # Whether its paths are opened by an app, and not by deskhand.
    paths_for_app: bool

    @property
    def method(self) -> str:
        """Its name in scripts and in the library."""
        return python_name(self.name)

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        _, *declared = inspect.signature(self.function).parameters.values()
        return [
            Parameter(each.name, each.annotation, each.default, each.kind is not each.KEYWORD_ONLY) for each in declared
        ]

    @functools.cached_property
    def options(self) -> list[Parameter]:
        return [option for option in OPTIONS if self.kind is Kind.INPUT or option.name not in INPUT_OPTIONS]

    @functools.cached_property
    def model(self) -> type[pydantic.BaseModel]:
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.required else each.default)
            for each in [*self.options, *self.parameters]
        }
        config = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True, arbitrary_types_allowed=True)
        return pydantic.create_model(self.function.__name__, __config__=config, **fields)

    def bind(self, arguments: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
        """Check a caller's arguments, and part the command's own from the shared options."""
        arguments = {name: self._unwrapped(name, given) for name, given in arguments.items()}
        for name, given in arguments.items():
            _check_size(name, given)
        try:
            checked = vars(self.model.model_validate(arguments))
        except pydantic.ValidationError as error:
            faults = [
                f"{fault['loc'][0]}: {_PLAINER.get(fault['type'], fault['msg']).removeprefix('Value error, ')}"
                for fault in error.errors()
            ]
            raise invalid("; ".join(faults), f"See how it is used: deskhand help {self.name}") from None
        options = Options(**{option.name: checked[option.name] for option in self.options})
        return {parameter.name: checked[parameter.name] for parameter in self.parameters}, options

    def _unwrapped(self, name: str, given: Any) -> Any:
        wanted = next((each for each in self.parameters if each.name == name), None)
        if wanted and (wanted.is_list or wanted.is_target) and isinstance(given, str) and len(given) <= LONGEST_TEXT:
            inner = unwrapped(given)
            return [given] if wanted.is_list and inner is given else inner
        return given


DECLARED: list[Command] = []


def command(
    kind: Kind,
    name: str | None = None,
    *,
    aliases: tuple[str, ...] = (),
    place: Place = Place.DESKTOP,
    timeout: int = 5_000,
    stdin: str | None = None,
    paths_for_app: bool = False,
) -> Callable[[Function], Function]:
    """Parameters before `*` are positional on the command line, and those after it are flags."""

    def declare(function: Function) -> Function:
        called = name or function.__name__.rstrip("_").replace("_", "-")
        DECLARED.append(Command(called, function, kind, place, aliases, timeout, stdin, paths_for_app))
        return function

    return declare


def front(module: str, *, stdin: str | None = None) -> Callable[[Callable[..., Awaitable[None]]], None]:
    """Declare a command that a front carries out in the client's process, such as a server on standard input.

    The function here has only its parameters and its docstring, so that help and parsing need no front. When the
    command runs, `deskhand.fronts.<module>` is loaded, and its function of the same name gets the same arguments:

        @front("mcp")
        async def mcp(call: Call, *, files: Files = None) -> None:
            '''Serve MCP.'''

    That one returns a `Result` to print, or an `Exit` if it wrote its own output. It may raise `DeskhandError`.
    """

    def declare(declaration: Callable[..., Awaitable[None]]) -> None:
        @functools.wraps(declaration)
        async def carry_out(call: Call, **arguments: Any) -> Result:
            function = getattr(importlib.import_module(f"deskhand.fronts.{module}"), declaration.__name__)
            result: Result = await function(call, **arguments)
            return result

        command(Kind.ADMIN, place=Place.CLIENT, stdin=stdin)(carry_out)

    return declare
