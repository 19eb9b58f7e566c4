"""A command line as a request, and an answer as the CLI's output.

argparse rather than a library that reads type hints: those take about 9 ms a parse, on every call.
"""

import argparse
import functools
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from deskhand import commands, frames
from deskhand.engine.result import Exit, Result
from deskhand.host.dispatch import Request
from deskhand.model import DeskhandError, invalid, too_much
from deskhand.model.text import quote, shorten
from deskhand.registry import OPTIONS, Command
from deskhand.registry.help import unknown, usage
from deskhand.registry.replies import envelope, error_text

_VALUED = {flag for option in OPTIONS if not option.is_switch for flag in (option.flag, *option.about.aliases)}


class Output(NamedTuple):
    stdout: bytes
    stderr: bytes
    status: int


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise invalid(message, f"Put -- before text that starts with a dash. See: deskhand help {self.prog}")


@functools.cache
def _parser(name: str) -> _Parser:
    command = commands.commands()[name]
    parser = _Parser(name, usage="", add_help=False, allow_abbrev=False, argument_default=argparse.SUPPRESS)
    parser._negative_number_matcher = re.compile(r"-[0-9.]")  # so that the point -100,20 is no flag
    parser.add_argument("words", nargs="*")
    parser.add_argument("--json", "--pretty", action="store_true")
    for each in [*command.options, *(parameter for parameter in command.parameters if not parameter.positional)]:
        action = argparse.BooleanOptionalAction if each.default is True else "store_true" if each.is_switch else "store"
        action = "append" if each.is_list else action
        parser.add_argument(each.flag, *each.about.aliases, dest=each.name, action=action, default=argparse.SUPPRESS)
    return parser


@dataclass
class CommandLine:
    argv: Sequence[str]
    folder: Path
    # From the caller's environment.
    session: str = ""
    format: str = ""
    name: str = ""
    _command: Command | None = None
    _arguments: dict[str, Any] = field(default_factory=dict)
    wants_input: bool = False

    @property
    def _flagged(self) -> list[str]:
        """The words in which flags count: those before `--`."""
        return list(self.argv[: self.argv.index("--")] if "--" in self.argv else self.argv)

    def parse(self) -> Command:
        words, literal = self._flagged, list(self.argv[len(self._flagged) + 1 :])
        bare = [
            n for n, word in enumerate(words) if not word.startswith("-") and (not n or words[n - 1] not in _VALUED)
        ]
        first, pair = [words[n] for n in bare[:1]], [words[n] for n in bare[:2]]
        two_words = len(pair) == 2 and " ".join(pair) in commands.commands()
        self.name = " ".join(pair if two_words else first)
        if {"-h", "--help"} & set(words) or not first:
            self.name, words, literal = "version" if "--version" in words else "help", self.name.split(), []
        else:
            words = [word for n, word in enumerate(words) if n not in bare[: 1 + two_words]]
        command = self._command = commands.named(self.name)
        if not command:
            raise unknown(self.name)
        self.name = command.name
        flags = vars(_parser(command.name).parse_intermixed_args(words))
        flags.pop("json", None)
        positional = flags.pop("words", [])
        self._arguments = ({"session": self.session} if self.session else {}) | flags
        self._arguments |= _name_positionals(command, positional + literal)
        # A parameter whose default is `-` reads standard input, unless a file is named in its place.
        default = next((each.default for each in command.parameters if each.name == command.stdin), None)
        given = self._arguments.get(command.stdin or "", None if "file" in self._arguments else default)
        self.wants_input = given == "-" and not literal
        return command

    def give_input(self, content: bytes) -> None:
        assert self._command and self._command.stdin
        if len(content) > frames.LARGEST:
            raise too_much(f"the input is over {frames.LARGEST >> 20} MB", "Send less.")
        try:
            self._arguments[self._command.stdin] = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise invalid(f"standard input is not UTF-8 (at byte {error.start})", "Save it as UTF-8.") from None

    def request(self) -> Request:
        assert self._command
        return Request(self._command, *self._command.bind(self._arguments), self.folder)

    def output(self, answer: Result | DeskhandError, *, misused: bool = False) -> Output:
        if isinstance(answer, Exit):
            return Output(b"", b"", answer.status)
        flags = self._flagged
        status = 2 if misused else 0 if isinstance(answer, Result) and not answer.failure else 1
        if self.format == "json" or {"--json", "--pretty", "--compact"} & set(flags):
            layout: dict[str, Any] = {"indent": 2} if "--pretty" in flags else {"separators": (",", ":")}
            # PowerShell decodes what it captures by the console's code page, which leaves only ASCII whole.
            layout["ensure_ascii"] = sys.platform == "win32"
            return Output(_encoded(json.dumps(envelope(self.name, answer), **layout)), b"", status)
        if isinstance(answer, DeskhandError):
            return Output(b"", _encoded(error_text(answer, verbose="--verbose" in flags)), status)
        notice = answer.data.get("notice")
        return Output(_encoded(answer.text), _encoded(f"note: {notice}") if notice else b"", status)


def _encoded(text: str) -> bytes:
    return f"{text}\n".encode(errors="backslashreplace")


def _name_positionals(command: Command, words: list[str]) -> dict[str, Any]:
    """Name the positional arguments. In `type [TARGET] TEXT`, a single word is the text."""
    slots = [parameter for parameter in command.parameters if parameter.positional]
    if len(words) == 1 and len(slots) == 2 and slots[1].name == command.stdin and not slots[0].required:
        slots = slots[1:]
    placed: dict[str, Any] = {}
    for slot in slots:
        if words:
            placed[slot.name], words = (words, []) if slot.is_list else (words[0], words[1:])
        elif slot.required and slot.name != "app":
            raise invalid(f"{slot.name.upper()} is missing", f"Write it as: deskhand {usage(command)}")
    if words:
        raise invalid(
            f"{quote(shorten(words[0], 60))} is one argument too many",
            f"""Quote what belongs together, as in 'button "Save"'. Write it as: deskhand {usage(command)}""",
        )
    return placed
