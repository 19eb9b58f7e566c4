"""Shell completion, from the declarations."""

import argparse
from typing import Annotated, Any, Literal

import deskhand.commands
from deskhand.commands.help import TOPICS
from deskhand.commands.registry import Command, Kind, Place, command
from deskhand.engine.call import Call
from deskhand.engine.options import About
from deskhand.engine.result import Result

_FILES = frozenset({"path", "file", "files", "image", "output", "policy", "trace"})


def _topics() -> list[str]:
    return sorted({"options", *TOPICS, *(name.partition(" ")[0] for name in deskhand.commands.commands())})


def _describe(parser: argparse.ArgumentParser, declared: Command, file: object) -> None:
    parser.add_argument("--json", "--pretty", action="store_true", help="Reply in JSON.")
    for each in [*declared.parameters, *declared.options]:
        names = [each.name] if each.positional else [each.flag, *each.about.aliases]
        shape: dict[str, Any] = {"action": "store_true"} if each.is_switch else {"choices": each.choices or None}
        shape |= {"nargs": "*"} if each.is_list else {}
        shape |= {"choices": _topics()} if declared.name == "help" and each.positional else {}
        action = parser.add_argument(*names, help=each.about.text.partition(". ")[0].replace("%", "%%"), **shape)
        if each.name in _FILES and declared.name != "menu":
            action.complete = file  # type: ignore[attr-defined]


@command(Kind.ADMIN, place=Place.CLIENT)
async def completion(call: Call, shell: Annotated[Literal["bash", "zsh", "fish"], About("Which shell.")]) -> Result:
    """Print a script that completes commands, flags and their choices.

    Put one line in the shell's start-up file. For zsh it goes after `compinit`.

        eval "$(deskhand completion bash)"
        eval "$(deskhand completion zsh)"
        deskhand completion fish | source
    """
    import shtab

    root = argparse.ArgumentParser("deskhand")
    families = {"": root.add_subparsers()}
    parsers: dict[str, argparse.ArgumentParser] = {}
    for declared in sorted(deskhand.commands.commands().values(), key=lambda each: " " in each.name):
        family, _, word = declared.name.rpartition(" ")
        if family not in families:
            parent = parsers.get(family) or families[""].add_parser(family, help=f"See: deskhand help {family}")
            families[family] = parent.add_subparsers()
        for name in (word, *declared.aliases):
            parser = families[family].add_parser(name, help=declared.summary.replace("%", "%%"))
            _describe(parsers.setdefault(f"{family} {name}".strip(), parser), declared, shtab.FILE)
    script = shtab.complete(root, shell)
    return Result({"script": script}, script)
