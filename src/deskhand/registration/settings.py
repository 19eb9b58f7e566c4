"""A client's configuration file: read as people save it, and written whole or not at all."""

import contextlib
import functools
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomlkit

from deskhand.model import Code, DeskhandError
from deskhand.model.text import found_at
from deskhand.registration import jsonc
from deskhand.system.files import write_whole

Table = dict[str, Any]
_BOM = "\ufeff"


class Settings:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self._bom = _BOM * text.startswith(_BOM)
        self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
        self.text = text.removeprefix(_BOM).replace(self._newline, "\n")
        self._is_toml = path.suffix == ".toml"

    @classmethod
    def read(cls, path: Path) -> "Settings":
        # A comment in an old code page is no reason to stop, and comes back byte for byte.
        return cls(path, path.read_bytes().decode(errors="surrogateescape") if path.exists() else "")

    def table(self, *keys: str) -> Table:
        """The table at a path of keys. An empty one if it is not there."""
        if "\0" in self.text:
            raise self._untouched("it is not UTF-8 text")
        try:
            found: Any = tomllib.loads(self.text) if self._is_toml else jsonc.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise self._untouched(f"{error}{found_at(self.text, str(error))}") from None
        for depth, key in enumerate([*keys, None]):
            if not isinstance(found, dict):
                raise self._untouched(f"{'.'.join(keys[:depth]) or 'its top level'} is not a table of names")
            if key is not None:
                found = {} if found.get(key) is None else found[key]
        return dict(found)

    def set(self, keys: tuple[str, ...], table: Table) -> bool:
        """Set a table, touching only the values that differ. False if none did."""
        changes = list(_changes(keys, self.table(*keys), table))
        others = self._all_but(keys)
        try:
            for path, value in changes:
                self.text = (_put_toml if self._is_toml else jsonc.put)(self.text, path, value)
            kept = self.table(*keys) == table and self._all_but(keys) == others
        except (ValueError, tomlkit.exceptions.TOMLKitError, DeskhandError):
            kept = False
        if not kept:
            raise self._untouched(f"{'.'.join(keys)} cannot be written into it without changing something else")
        return bool(changes)

    def _all_but(self, keys: tuple[str, ...]) -> str:
        levels = [self.table(*keys[:depth]) for depth in range(len(keys))]
        # As text, since NaN does not equal itself.
        return repr(
            [sorted(item for item in level.items() if item[0] != key) for level, key in zip(levels, keys, strict=True)]
        )

    def save(self) -> None:
        target = self.path.resolve()  # a link into a dotfiles folder stays a link
        if target.exists() and not os.access(target, os.W_OK):
            raise self._untouched("it is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        text = self._bom + self.text.replace("\n", self._newline)
        write_whole(target, text.encode(errors="surrogateescape"), keep_mode=True)

    def _untouched(self, why: str) -> DeskhandError:
        return DeskhandError(
            Code.IO_ERROR,
            f"{self.path} was left as it is: {why}",
            "Mend the file and connect again, or add by hand what --print shows.",
        )


def _changes(keys: tuple[str, ...], old: Any, new: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    if old and isinstance(old, dict) and isinstance(new, dict):
        for name in new | old:
            yield from _changes((*keys, name), old.get(name), new.get(name))
    elif old != new:
        yield keys, new


def _put_toml(text: str, path: tuple[str, ...], value: Any) -> str:
    if isinstance(value, dict):
        # tomlkit puts a new table right after a dotted key, where it takes in the keys that follow. The end is safe.
        nested = functools.reduce(lambda inner, key: {key: inner}, reversed(path), value)
        longer = text + "\n" * bool(text) + tomlkit.dumps(nested)
        with contextlib.suppress(tomllib.TOMLDecodeError):  # an inline table cannot be added to from outside
            tomllib.loads(longer)
            return longer
    document = tomlkit.parse(text)
    table: Any = functools.reduce(lambda outer, key: outer.setdefault(key, tomlkit.table(True)), path[:-1], document)
    if value is None:
        del table[path[-1]]
    else:
        table[path[-1]] = value
    return document.as_string()
