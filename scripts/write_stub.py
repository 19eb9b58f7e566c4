"""Prints `fronts/library/methods.pyi`, the types of the library's methods, from the commands' declarations."""

import subprocess
import sys
import textwrap

import deskhand.commands  # noqa: F401 (declares them)
from deskhand.registry import OPTIONS, Command
from deskhand.registry.parameters import Parameter
from deskhand.scripting.handles import HandleKind, commands_of, element_fills

HEAD = """# Written by `make reference` from the commands' declarations.

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from deskhand.fronts.library.awaited import AsyncElement
from deskhand.fronts.library.base import Facts, File, Held
from deskhand.fronts.library.blocking import Element

Target: TypeAlias = str | Sequence[int] | Facts
"""
LISTING = "list[dict[str, Any]]"
RETURNS = {"snapshot": "str", "get": "Any", "is": "bool", "read": "Any", "clipboard-get": "str | None"}
RETURNS |= {"browser text": "str", "browser eval": "Any"}
RETURNS |= dict.fromkeys(("list-apps", "list-windows", "displays", "spaces", "browser tabs"), LISTING)


def type_of(parameter: Parameter, command: str = "") -> str:
    if parameter.is_target:
        return "Target"
    if parameter.choices:
        return f"Literal{parameter.choices}"
    if parameter.name in ("path", "image", "args") and command != "menu":
        return "File"
    if parameter.name in ("keys", "modifiers"):
        return "str | Sequence[str]"
    if parameter.name == "region":
        return "str | Sequence[int] | dict[str, int]"
    if (command, parameter.name) == ("set-value", "value"):
        return "str | float | bool"
    if parameter.is_list:
        return "str | int"
    return "bool" if parameter.is_switch else "int" if parameter.is_number else "str"


def method(kind: HandleKind, name: str, command: Command, prefix: str) -> str:
    slots = [
        each for each in command.parameters if kind != "Element" or each.is_list or each.name != element_fills(command)
    ]
    words, keywords = ["self"], False
    for each in slots:
        if not (each.positional or each.name == "property" or keywords):
            words.append("*")
            keywords = True
        keywords |= each.is_list
        default = "" if each.required or each.is_list else " = ..."
        words.append(f"{'*' * each.is_list}{each.name}: {type_of(each, command.name)}{default}")
    # These have a parameter with an option's name, which a TypedDict may not repeat.
    overlap = {each.name for each in slots} & {each.name for each in OPTIONS}
    words.append(f"**options: {'Any' if overlap else 'Unpack[Options]'}")
    returns = f"list[{prefix}Element]" if command.name == "find" else RETURNS.get(command.name, "dict[str, Any]")
    about = "\n        ".join(textwrap.wrap(command.summary, 105))
    return f'    {"async " * bool(prefix)}def {name}({", ".join(words)}) -> {returns}:\n        """{about}"""'


def stub() -> str:
    lines = [HEAD, "class Options(TypedDict, total=False):", "    emit: bool"]
    lines += [f"    {each.name}: {type_of(each)}" for each in OPTIONS if each.name != "desktop"]
    for prefix in ("", "Async"):
        app = commands_of("App")
        for kind, base in (("App", "Held"), ("Desktop", f"{prefix}AppMethods"), ("Element", "Held")):
            lines.append(f"class {prefix}{kind}Methods({base}):")
            own = {name: each for name, each in commands_of(kind).items() if kind != "Desktop" or name not in app}
            lines += [method(kind, name, each, prefix) for name, each in own.items()]
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "methods.pyi"]
    return subprocess.run(formatter, input="\n".join(lines), text=True, stdout=subprocess.PIPE, check=True).stdout


if __name__ == "__main__":
    print(stub(), end="")
