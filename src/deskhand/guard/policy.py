"""A policy file: what it may hold, and reading it."""

import re
import tomllib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import pydantic

from deskhand import backends
from deskhand.model import Code, DeskhandError
from deskhand.model.keys import parse_keys
from deskhand.model.text import found_at, quote, shorten


class Approval(StrEnum):
    """From the strictest to the loosest."""

    ALLOWLIST = "allowlist"
    ASK = "ask"
    ALLOW_ALL = "allow-all"

    @property
    def width(self) -> int:
        return list(Approval).index(self)


def _one_key(name: str) -> str:
    try:
        chords = parse_keys(name) if name else []
    except DeskhandError as error:
        raise ValueError(error.message) from None
    if not chords:
        return ""
    if len(chords) > 1 or chords[0].modifiers or not chords[0].key or not backends.knows_key(chords[0].key):
        raise ValueError('it must name one key, such as "Escape" or "F12", or be ""')
    return chords[0].key


def _lowered(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


_BACKSLASHES = "Put a path with backslashes in single quotes, as in 'C:\\tools\\new.exe'"


def _unescaped(name: str) -> str:
    """In double quotes, TOML reads the \\t of a Windows path as a tab, and the rule would match nothing."""
    if re.search(r"[\x00-\x1f]", name):
        raise ValueError(f"{quote(shorten(name, 60))} holds a control character. {_BACKSLASHES}")
    return name


def _runnable(words: tuple[str, ...]) -> tuple[str, ...]:
    return (*map(_unescaped, words[:1]), *words[1:])


Name = Annotated[
    str, pydantic.StringConstraints(strip_whitespace=True, min_length=1), pydantic.AfterValidator(_unescaped)
]


class Browser(pydantic.BaseModel, extra="forbid", frozen=True):
    blocked_urls: tuple[Name, ...] = ()


class Policy(pydantic.BaseModel, extra="forbid", frozen=True):
    version: Literal[1] = 1
    approval: Annotated[Approval, pydantic.BeforeValidator(_lowered)] = Approval.ASK
    allow: tuple[Name, ...] = ()
    deny: tuple[Name, ...] = ()
    confirm_cmd: Annotated[tuple[str, ...], pydantic.AfterValidator(_runnable)] = ()
    stop_key: Annotated[str, pydantic.AfterValidator(_one_key)] = "Escape"
    browser: Browser = Browser()


_FAULTS = {
    "extra_forbidden": f"no such key. The keys are {', '.join(Policy.model_fields)}.blocked_urls",
    "tuple_type": 'it must be a list, as in ["one", "two"]',
    "literal_error": "this deskhand reads version 1 only",
}


def denied(message: str, suggestion: str) -> DeskhandError:
    return DeskhandError(Code.POLICY_DENIED, message, suggestion)


def _unusable(path: Path, line: int, why: str) -> DeskhandError:
    return denied(
        f"{path}, line {line}: {why}",
        "Everything is refused until the person corrects that line. To test the file: deskhand policy check",
    )


def _line_of(text: str, keys: list[str]) -> int:
    """Where a key is set. The parser keeps no positions, so this finds the shortest start of the file that has it."""
    lines, whole = text.split("\n"), 0
    for number in range(1, len(lines) + 1):
        try:
            found = tomllib.loads("\n".join(lines[:number]) + "\n")
        except tomllib.TOMLDecodeError:
            continue  # within a list of several lines
        if keys[0] in found and (len(keys) == 1 or keys[1] in found[keys[0]]):
            break
        whole = number
    return whole + 1


def decoded(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _unusable(path, content.count(b"\n", 0, error.start) + 1, "the file must be saved as UTF-8") from None


def parse(path: Path, content: bytes | None, *, may_run: bool = True) -> Policy:
    """A missing file is the default policy. Unless it `may_run` a program, it cannot have a confirm_cmd."""
    text = decoded(path, content or b"")
    try:
        policy = Policy.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        why, _, where = str(error).rpartition(" (at ")
        why += f". {_BACKSLASHES}" if re.search("hex|escape", why) else found_at(text, where)
        line = re.search(r"\d+", where)
        raise _unusable(path, int(line[0]) if line else text.rstrip().count("\n") + 1, why) from None
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        keys = [part for part in fault["loc"] if isinstance(part, str)]
        why = _FAULTS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        raise _unusable(path, _line_of(text, keys), f"{quote(shorten('.'.join(keys), 60))}: {why}") from None
    if policy.confirm_cmd and not may_run:
        raise _unusable(path, _line_of(text, ["confirm_cmd"]), "a --policy file cannot name a confirm_cmd")
    return policy
