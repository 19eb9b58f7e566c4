"""Declaring a command, checking its arguments, and looking it up."""

import dataclasses
import functools
import inspect
import keyword
import sys
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum, StrEnum, auto
from typing import Any, TypeVar

import pydantic

from deskhand.engine.options import INPUT_OPTIONS, Options
from deskhand.engine.result import Result
from deskhand.model import invalid, too_much
from deskhand.model.text import shorten
from deskhand.registry.parameters import OPTIONS, Parameter
from deskhand.registry.spellings import json_text, unwrapped

Function = TypeVar("Function", bound=Callable[..., Awaitable[Result]])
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
    # In the client too. Only the signature is declared, and `fronts/cli_start.py` supplies the body.
    FRONT = auto()


def _check_size(name: str, given: object) -> None:
    items = given if isinstance(given, list | tuple) else [given]
    if len(items) > LONGEST_LIST:
        raise too_much(f"{shorten(name, 60)} has over {LONGEST_LIST:,} items", "Send it in parts.")
    if sum(len(each) for each in items if isinstance(each, str)) > LONGEST_TEXT:
        raise too_much(f"{shorten(name, 60)} is over {LONGEST_TEXT:,} characters long", "Send it in parts.")


def python_name(name: str) -> str:
    snake = name.replace("-", "_").replace(" ", "_")
    return snake + "_" * keyword.iskeyword(snake)


@dataclasses.dataclass(eq=False)
class Command:
    """A typed async function, its docstring, and all that other layers need to know about it.

    Parameters before `*` are positional on the command line, and those after it are flags.
    """

    kind: Kind
    # Default: the function's name, with dashes.
    name: str = ""
    function: Callable[..., Awaitable[Result]] = dataclasses.field(init=False)
    _: dataclasses.KW_ONLY
    aliases: tuple[str, ...] = ()
    place: Place = Place.DESKTOP
    # The `sys.platform` that alone has it. Elsewhere help does not list it.
    only_on: str | None = None
    timeout: int = 5_000
    # The parameter that `-` fills from standard input.
    stdin: str | None = None
    # The parameter that is text, and for which a list may be given in place of its JSON.
    as_json: str | None = None

    # For the host and the guard:
    # It sends no input itself. Each of its steps is dispatched, guarded and traced as a call.
    has_steps: bool = False
    # It is stopped through `Session.stop_script`, so that it can report which steps had run.
    is_script: bool = False
    can_be_step: bool = True
    # An ADMIN command is for the command line only, unless it has this.
    all_fronts: bool = False
    # Flags that put something on the person's screen, which other fronts may not pass.
    cli_only_flags: tuple[str, ...] = ()
    # Flags that could run the caller's own code, which a confined client may not pass.
    unconfined_flags: tuple[str, ...] = ()
    # The command-line-only commands that it may run as steps.
    may_run: tuple[str, ...] = ()
    # It is queued with the session's input, although it sends none.
    ordered: bool = False
    audited: bool = True
    # With one of these flags it reports what has changed since the last reply, so no heading need do that.
    diff_flags: tuple[str, ...] = ()
    # Its paths are opened by an app, and not by deskhand.
    paths_for_app: bool = False

    # For scripts and the library:
    # Its method returns the first of these fields that the reply has. Default: all the data.
    returns: tuple[str, ...] = ()
    # The parameter that an element fills when the method is called on it. None: it is given the focus first.
    element_as: str | None = "target"

    # For traces:
    # The parameter that is typed into the app. It is left out if it may be a password.
    typed: str | None = None
    # Its reply and its `code` may hold anything, and are never recorded.
    confidential: bool = False
    # A point on a control is recorded as that control's selector.
    clicks: bool = False
    # The caller's working folder is recorded.
    takes_paths: bool = False
    # The picture in its reply is recorded, in place of a new one of the window.
    returns_picture: bool = False
    # Unless it is confirmed, the app is asking a question, such as whether to replace a file. A replay stops there.
    must_confirm: bool = False

    def __call__(self, function: Function) -> Function:
        self.function, self.name = function, self.name or function.__name__.rstrip("_").replace("_", "-")
        COMMANDS[self.name] = self
        _BY_KEY.update(dict.fromkeys(map(_key, (self.name, *self.aliases)), self))
        return function

    @property
    def cli_only(self) -> bool:
        return self.kind is Kind.ADMIN and not self.all_fronts

    @property
    def is_available(self) -> bool:
        return self.only_on in (None, sys.platform)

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

    def bind(self, arguments: Mapping[str, Any]) -> tuple[dict[str, Any], Options]:
        """Check a caller's arguments, and separate the command's own from the shared options."""
        arguments = {name: self._unwrapped(name, given) for name, given in arguments.items()}
        for name, given in arguments.items():
            _check_size(name, given)
        checked, faults = {}, []
        for name, parameter in {each.name: each for each in (*self.options, *self.parameters)}.items():
            try:
                checked[name] = parameter.check(arguments.pop(name)) if name in arguments else parameter.default
            except pydantic.ValidationError as error:
                faults += [f"{name}: {fault['msg'].removeprefix('Value error, ')}" for fault in error.errors()]
            if checked.get(name) is inspect.Parameter.empty:
                faults.append(f"{name}: this is missing")
        if faults := faults + [f"{name}: there is no such argument" for name in arguments]:
            raise invalid("; ".join(faults), f"See how it is used: deskhand help {self.name}")
        options = Options(**{option.name: checked[option.name] for option in self.options})
        return {parameter.name: checked[parameter.name] for parameter in self.parameters}, options

    def _unwrapped(self, name: str, given: Any) -> Any:
        if name == self.as_json and isinstance(given, list | tuple):
            return json_text(given)
        wanted = next((each for each in self.parameters if each.name == name), None)
        if wanted and (wanted.is_list or wanted.is_target) and isinstance(given, str) and len(given) <= LONGEST_TEXT:
            inner = unwrapped(given)
            return [given] if wanted.is_list and inner is given else inner
        return given


# As a decorator: `@command(Kind.INPUT, stdin="text")`.
command = Command
COMMANDS: dict[str, Command] = {}
_BY_KEY: dict[str, Command] = {}


def named(name: str) -> Command | None:
    """A command by its name or an alias. `_`, `-` and a space are all the same."""
    return _BY_KEY.get(_key(name))


def available() -> list[Command]:
    """The commands that this platform has."""
    return [each for each in COMMANDS.values() if each.is_available]


def _key(name: str) -> str:
    return name.replace("_", "-").replace(" ", "-")
