"""Shell completion, from the declarations."""

import argparse
from typing import Any

from deskhand.registry import Command
from deskhand.registry.declaration import available
from deskhand.registry.help import TOPICS

_FILES = frozenset({"path", "file", "files", "image", "output", "policy", "trace"})


def _topics() -> list[str]:
    return sorted({"options", *TOPICS, *(each.name.partition(" ")[0] for each in available())})


def _describe(parser: argparse.ArgumentParser, declared: Command, file: object) -> None:
    parser.add_argument("--json", "--pretty", action="store_true", help="Reply in JSON.")
    for each in [*declared.parameters, *declared.options]:
        names = [each.name] if each.positional else [each.flag, *each.about.aliases]
        shape: dict[str, Any] = {"action": "store_true"} if each.is_switch else {"choices": each.choices or None}
        shape |= {"nargs": "*"} if each.takes_rest else {}
        shape |= {"choices": _topics()} if declared.name == "help" and each.positional else {}
        action = parser.add_argument(*names, help=each.about.text.partition(". ")[0].replace("%", "%%"), **shape)
        if each.name in _FILES and declared.name != "menu":
            action.complete = file  # type: ignore[attr-defined]


def completion_script(shell: str) -> str:
    import shtab

    root = argparse.ArgumentParser("deskhand")
    families = {"": root.add_subparsers()}
    parsers: dict[str, argparse.ArgumentParser] = {}
    for declared in sorted(available(), key=lambda each: " " in each.name):
        family, _, word = declared.name.rpartition(" ")
        if family not in families:
            parent = parsers.get(family) or families[""].add_parser(family, help=f"See: deskhand help {family}")
            families[family] = parent.add_subparsers()
        for name in (word, *declared.aliases):
            parser = families[family].add_parser(name, help=declared.summary.replace("%", "%%"))
            _describe(parsers.setdefault(f"{family} {name}".strip(), parser), declared, shtab.FILE)
    return str(shtab.complete(root, shell))
