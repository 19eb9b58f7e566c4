"""Prints `fronts/library/methods.pyi`, the types of the library's methods, from the commands' declarations."""

import subprocess
import sys
import textwrap

import deskhand.commands  # noqa: F401 (declares them)
from deskhand.model import Button
from deskhand.registry import OPTIONS, Command
from deskhand.registry.parameters import Parameter
from deskhand.scripting.handles import HandleKind, commands_of

HEAD = f"""# Written by `make reference` from the commands' declarations.

from collections.abc import Coroutine, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, Unpack

from deskhand.fronts.library.base import BaseHandle, Facts, File

Target: TypeAlias = str | Sequence[int] | Facts
Keys: TypeAlias = str | Sequence[str]
Button: TypeAlias = Literal{[str(each) for each in Button]}
"""
# The methods are written once, and are generic in what they return. An async handle returns a coroutine of the same.
TYPES = {"Data": "dict[str, Any]", "Text": "str", "MaybeText": "str | None", "Bool": "bool", "Value": "Any"}
TYPES |= {"Listing": "list[dict[str, Any]]", "Elements": "list[_Found]"}
RETURNS = {"snapshot": "Text", "browser text": "Text", "clipboard-get": "MaybeText", "is": "Bool", "find": "Elements"}
RETURNS |= dict.fromkeys(("get", "read", "browser eval"), "Value")
RETURNS |= dict.fromkeys(("list-apps", "list-windows", "displays", "spaces", "browser tabs"), "Listing")


def type_of(parameter: Parameter, command: str = "") -> str:
    if parameter.is_target:
        return "Target"
    if parameter.name == "button":
        return "Button"
    if parameter.choices:
        return f"Literal{parameter.choices}"
    if parameter.name in ("path", "image", "args") and command != "menu":
        return "File"
    if parameter.name in ("keys", "modifiers"):
        return "Keys"
    if parameter.name == "region":
        return "str | Sequence[int] | dict[str, int]"
    if (command, parameter.name) == ("set-value", "value"):
        return "str | float | bool"
    if (command, parameter.name) == ("write", "rows"):
        return "str | Sequence[Sequence[str | float | bool | None]]"
    if parameter.is_list:
        return "str | int" if parameter.positional else "Sequence[str]"
    return "bool" if parameter.is_switch else "int" if parameter.is_number else "str"


def method(kind: HandleKind, name: str, command: Command) -> str:
    slots = [
        each for each in command.parameters if kind != "Element" or each.takes_rest or each.name != command.element_as
    ]
    words, keywords = ["self"], False
    for each in slots:
        if not (each.positional or each.name == "property" or keywords):
            words.append("*")
            keywords = True
        keywords |= each.takes_rest
        default = "" if each.required or each.takes_rest else " = ..."
        words.append(f"{'*' * each.takes_rest}{each.name}: {type_of(each, command.name)}{default}")
    # These have a parameter with an option's name, which a TypedDict may not repeat.
    overlap = {each.name for each in slots} & {each.name for each in OPTIONS}
    words.append(f"**options: {'Any' if overlap else 'Unpack[Options]'}")
    about = "\n        ".join(textwrap.wrap(command.summary, 105))
    return f'    def {name}({", ".join(words)}) -> _{RETURNS.get(command.name, "Data")}:\n        """{about}"""'


def stub() -> str:
    lines = [HEAD, "class Options(TypedDict, total=False):", "    emit: bool"]
    lines += [f"    {each.name}: {type_of(each)}" for each in OPTIONS if each.name != "desktop"]
    lines += [f'_{name} = TypeVar("_{name}")' for name in (*TYPES, "Found")]
    variables, app = ", ".join(f"_{name}" for name in TYPES), commands_of("App")
    blocking = ", ".join(TYPES.values())
    awaited = ", ".join(f"Coroutine[Any, Any, {each}]" for each in TYPES.values())
    for kind in ("App", "Desktop", "Element"):
        lines.append(f"class _{kind}({'_App' if kind == 'Desktop' else 'BaseHandle, Generic'}[{variables}]):")
        first_names = {}
        for name, each in commands_of(kind).items():
            if kind != "Desktop" or name not in app:
                first = first_names.setdefault(each.name, name)
                lines.append(method(kind, name, each) if first == name else f"    {name} = {first}")
        lines.append(f"class {kind}Methods(_{kind}[{blocking}]): ...")
        lines.append(f"class Async{kind}Methods(_{kind}[{awaited}]): ...")
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "methods.pyi"]
    return subprocess.run(formatter, input="\n".join(lines), text=True, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    print(stub(), end="")
