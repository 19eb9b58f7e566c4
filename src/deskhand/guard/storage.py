"""The guard's files: owner-only, replaced in one step, and marked with the version of their format."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, Literal, TypeVar

import platformdirs
import pydantic
from filelock import FileLock

from deskhand.folders import run_folder, state_folder
from deskhand.model import Code, DeskhandError
from deskhand.system.current import system
from deskhand.system.files import write_whole

Parsed = TypeVar("Parsed")


def config_folder() -> Path:
    home = os.environ.get("DESKHAND_HOME")
    return Path(home).absolute() if home else platformdirs.user_config_path("deskhand")


def editing() -> FileLock:
    """Held from reading a file to writing it back, since hosts, the panel and the CLI all do so."""
    return FileLock(run_folder() / "guard.lock", is_singleton=True)


def write(path: Path, content: bytes) -> None:
    path = path.resolve()  # a link into the user's dotfiles stays a link
    system.make_private(path.parent)
    write_whole(path, content)


def content_of(path: Path) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except FileNotFoundError:
        return None


class Watched(Generic[Parsed]):
    """A file that is parsed again when it differs. Reading it costs microseconds, and timestamps can miss an edit."""

    def __init__(self, path: Path, parse: Callable[[bytes | None], Parsed]) -> None:
        self.path = path
        self._parse = parse
        self._last: tuple[bytes | None, Parsed] | None = None

    def read(self) -> Parsed:
        content = content_of(self.path)
        if self._last is None or self._last[0] != content:
            self._last = content, self._parse(content)
        return self._last[1]


class Record(pydantic.BaseModel):
    version: Literal[1] = 1


RecordType = TypeVar("RecordType", bound=Record)


class Store(Watched[RecordType]):
    """A JSON file in the state folder."""

    def __init__(self, name: str, model: type[RecordType]) -> None:
        super().__init__(state_folder() / name, self._load)
        self._model = model

    def _load(self, content: bytes | None) -> RecordType:
        try:
            return self._model() if content is None else self._model.model_validate_json(content)
        except pydantic.ValidationError as error:
            newer = error.errors()[0]["loc"] == ("version",)
            raise DeskhandError(
                Code.IO_ERROR,
                f"{self.path} " + ("was written by a newer deskhand" if newer else "is damaged"),
                "Upgrade deskhand." if newer else "Ask the person to restore it, or to remove it and start afresh.",
            ) from None

    @contextlib.contextmanager
    def edit(self) -> Iterator[RecordType]:
        with editing():
            record = self._load(content_of(self.path))
            yield record
            write(self.path, record.model_dump_json(indent=1).encode())
