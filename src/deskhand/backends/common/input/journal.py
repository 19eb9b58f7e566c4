"""A record of what deskhand holds down or has changed, from which the next host undoes a killed one's work."""

import contextlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

_VERSION = 1


class Journal:
    """Lists of plain values by topic. Write an entry before the thing is done, and remove it once it is undone.

    `save` gets empty bytes when nothing is left. Without it, nothing outlasts this process.
    """

    def __init__(self, saved: bytes = b"", save: Callable[[bytes], object] = lambda _: None) -> None:
        self._save = save
        self._topics: dict[str, list[Any]] = {}
        with contextlib.suppress(ValueError, AttributeError):
            if (topics := json.loads(saved)).pop("version", None) == _VERSION:
                self._topics = topics

    @classmethod
    def in_file(cls, path: Path) -> "Journal":
        saved = path.read_bytes() if path.exists() else b""
        return cls(saved, lambda content: path.write_bytes(content) if content else path.unlink(missing_ok=True))

    def get(self, topic: str) -> list[Any]:
        return list(self._topics.get(topic, ()))

    def update(self, changes: Mapping[str, list[Any]]) -> None:
        topics = {topic: list(entries) for topic, entries in {**self._topics, **changes}.items() if entries}
        if topics != self._topics:
            self._topics = topics
            self._save(json.dumps({"version": _VERSION, **topics}).encode() if topics else b"")

    def clear(self) -> None:
        self.update({topic: [] for topic in self._topics})
