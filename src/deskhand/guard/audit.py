"""The audit log, which `deskhand log` prints: a JSON line for each call, with no text that was typed or read."""

import contextlib
import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO

from deskhand.folders import state_folder
from deskhand.guard import storage
from deskhand.model.text import bare, shorten
from deskhand.system.current import system

PERSON = "the person"
LARGEST = 2 << 20
_OLDER = 3
# More than all but a few entries take.
_ENTRY = 2048


class AuditLog:
    def __init__(self) -> None:
        path = self.path = state_folder() / "log.jsonl"
        self._files = [path, *(path.with_name(f"log.{number}.jsonl") for number in range(1, _OLDER + 1))]

    def add(self, facts: dict[str, Any]) -> None:
        entry = {"version": 1, "time": datetime.now(UTC).isoformat(timespec="milliseconds"), **facts}
        line = f"{json.dumps(entry)}\n".encode()
        # One appending write keeps the lines of several hosts whole.
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            written, size = os.write(descriptor, line), os.fstat(descriptor).st_size
            if written < len(line):  # the disk is full, and half a line would spoil the next one too
                os.ftruncate(descriptor, size - written)
        finally:
            os.close(descriptor)
        if size > LARGEST:
            self._rotate()

    def _rotate(self) -> None:
        with storage.editing(), contextlib.suppress(FileNotFoundError):
            if self.path.stat().st_size > LARGEST:
                for newer, older in reversed(list(zip(self._files, self._files[1:], strict=False))):
                    if newer.exists():
                        system.replace(newer, older)

    def last(self, number: int) -> list[dict[str, Any]]:
        """Oldest first."""
        entries: list[dict[str, Any]] = []
        for path in self._files:
            if len(entries) >= number or not path.exists():
                continue
            with path.open("rb") as file:
                entries[:0] = _tail(file, number - len(entries))
        return entries[-number:]


def _tail(file: BinaryIO, number: int) -> list[dict[str, Any]]:
    """At least that many entries from the end, if there are as many."""
    size, length = file.seek(0, os.SEEK_END), number * _ENTRY
    while True:
        file.seek(max(0, size - length))
        entries = list(filter(None, map(_entry, file)))
        if len(entries) >= number or length >= size:
            return entries
        length *= 4


def _entry(line: bytes) -> dict[str, Any] | None:
    with contextlib.suppress(ValueError):  # the line in which reading began, or one that a crash cut short
        entry = json.loads(line)
        if isinstance(entry, dict) and {"time", "caller", "command", "outcome"} <= entry.keys():
            return entry
    return None


def note_choice(where: str, subject: str, choice: str, files: Sequence[str] = ()) -> None:
    """What the person chose in a prompt, the panel or the tray."""
    facts = {"caller": PERSON, "pid": None, "command": where, "subject": shorten(subject, 300)}
    with contextlib.suppress(OSError):  # their choice holds all the same
        AuditLog().add(facts | {"outcome": choice} | ({"files": files} if files else {}))


def local_time(entry: dict[str, Any]) -> datetime:
    return datetime.fromisoformat(entry["time"]).astimezone()


def summary(entry: dict[str, Any]) -> str:
    where = f" in {bare(entry['app'])}" if entry.get("app") else ""
    route = f" via {entry['route']}" if entry.get("route") else ""
    subject = f" {bare(entry['subject'])}" if entry.get("subject") else ""
    named = "".join(f" {bare(name)}" for name in (*entry.get("files", ()), *entry.get("sites", ())))
    return f"{entry['command']}{subject}{named}{where}: {entry['outcome']}{route}"
