"""A trace that is being written."""

import asyncio
import base64
import hashlib
import io
import itertools
import logging
import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.guard.identity import Caller
from deskhand.guard.secrets import Vault
from deskhand.model import Code, DeskhandError
from deskhand.registry import Command
from deskhand.tracing.format import MEGABYTE, MOST_STEPS, End, Entry, Header, Step, StoredPicture, line
from deskhand.tracing.observer import Observer, Shot
from deskhand.version import __version__

_PICTURE_SIZE = 1280, 1024
# Pictures stop here, which leaves room for many more steps.
_PICTURES_SHARE = 0.8
_ROOM_FOR_END = 100
_DEFAULT_MB = 50
# For each trace, the number of the script or batch that is running.
_PARENT_STEPS: ContextVar["Mapping[Recorder, int] | None"] = ContextVar("within", default=None)


class Recorder:
    def __init__(self, path: Path, head: Header, most_bytes: int, *, is_own: bool) -> None:
        self.path = path
        self.ended = False
        # Passwords that were typed as plain text. An app may show them later.
        self.passwords = Vault()
        # Whether the session began it, and so is told if it ends early.
        self._is_own = is_own
        self._bytes_left = self._max_bytes = most_bytes - _ROOM_FOR_END
        self._began = time.monotonic()
        self._numbers = itertools.count(1)
        self._steps = 0
        self._pictures: set[str] = set()
        self._dropped_pictures = False
        self._write(line(head), os.O_CREAT | os.O_EXCL)

    def _now(self) -> int:
        return round((time.monotonic() - self._began) * 1000)

    def _write(self, content: bytes, flags: int = 0) -> None:
        with open(self.path, "ab", opener=lambda path, own: os.open(path, own & ~os.O_CREAT | flags, 0o600)) as file:
            file.write(content)
        self._bytes_left -= len(content)

    @property
    def _room_for_pictures(self) -> float:
        return self._bytes_left - self._max_bytes * (1 - _PICTURES_SHARE)

    @property
    def is_full(self) -> bool:
        """Whether it has begun to leave out pictures, or is near its last step."""
        return self._dropped_pictures or self._room_for_pictures <= 0 or self._steps > MOST_STEPS * _PICTURES_SHARE

    def stop(self, why: Literal["stopped", "full"] = "stopped") -> None:
        if not self.ended:
            self.ended = True
            self._write(line(Entry(end=End(at=self._now(), why=why))))

    def next_step(self) -> dict[str, Any]:
        """The fields of a step that differ from one trace to another."""
        return {"number": next(self._numbers), "at": self._now(), "within": (_PARENT_STEPS.get() or {}).get(self)}

    def lacks(self, picture: str) -> bool:
        return picture not in self._pictures

    @property
    def takes_pictures(self) -> bool:
        return not self.ended and self._room_for_pictures > 0

    def append(self, call: Call, step: Step, pictures: list[StoredPicture]) -> None:
        if self.ended:
            return
        pictures = [picture for picture in pictures if self.lacks(picture.id)]
        lines = b"".join(line(Entry(picture=picture)) for picture in pictures)
        if len(lines) > self._room_for_pictures:
            lines, pictures, step.before, step.after, step.box = b"", [], None, None, None
            self._dropped_pictures = True
        content = lines + line(Entry(step=step))
        try:
            if len(content) > self._bytes_left or self._steps == MOST_STEPS:
                self._give_up(call, "it reached its limit")
                self._write(line(Entry(end=End(at=step.at, why="full"))))
                return
            self._write(content)
        except OSError as error:
            self._give_up(call, f"it could not be written ({error.strerror})")
        self._steps += 1
        self._pictures |= {picture.id for picture in pictures}

    def _give_up(self, call: Call, why: str) -> None:
        self.ended = True
        if self._is_own:
            call.session.notice = f"the trace {self.path} has ended: {why}"


def begin(
    call: Call, caller: Caller, path: Path, now: datetime, max_mb: int = _DEFAULT_MB, *, is_own: bool
) -> Recorder:
    desktop = call.host.facts()["desktop"] if call.host else None
    head = Header(started=now, deskhand=__version__, caller=caller.name, desktop=desktop)
    return Recorder(path, head, max_mb * MEGABYTE, is_own=is_own)


async def record(
    recorders: Sequence[Recorder],
    call: Call,
    command: Command,
    arguments: Mapping[str, Any],
    work: Callable[[], Awaitable[Result]],
) -> Result:
    """Run a call as a step of each trace: the session's own, and the person's. It is watched once for both."""
    places, began = {each: each.next_step() for each in recorders}, time.monotonic()
    step = Step(number=0, at=0, ms=0, command=command.name)
    observer = call.tracer = Observer(call, command, step, arguments, [each.passwords for each in recorders])
    answer: Result | DeskhandError | None = None
    token = _PARENT_STEPS.set({each: place["number"] for each, place in places.items()})
    pictures = list[StoredPicture]()
    try:
        answer = await work()
        return answer
    except Exception as error:
        code = Code.IO_ERROR if isinstance(error, OSError) else Code.INTERNAL
        answer = error if isinstance(error, DeskhandError) else DeskhandError(code, type(error).__name__, "")
        raise
    finally:
        _PARENT_STEPS.reset(token)
        step.ms, call.tracer = round((time.monotonic() - began) * 1000), None
        try:
            if answer and (takers := [each for each in recorders if each.takes_pictures]):
                pictures = await _encode_pictures(takers, step, *await observer.shots(answer))
        except Exception:  # what was done stands, and its answer must still be told
            logging.getLogger("deskhand").exception("a trace's picture failed")
        finally:
            step = observer.finished(answer)
            for each, place in places.items():
                each.append(call, step.model_copy(update=place), pictures)


async def _encode_pictures(
    recorders: list[Recorder], step: Step, before: Shot | None, after: Shot | None
) -> list[StoredPicture]:
    pictures: dict[str, StoredPicture] = {}

    def stored(shot: Shot | None) -> str | None:
        if not shot:
            return None
        name = hashlib.sha1(shot.image.tobytes() + str(shot.image.size).encode()).hexdigest()[:16]
        if name not in pictures and any(each.lacks(name) for each in recorders):
            pictures[name] = _encode(name, shot.image)
        return name

    step.before, step.after = await asyncio.to_thread(lambda: (stored(before), stored(after)))
    if before and before.target:
        scale = _scale(before.image)
        x, y, width, height = (round(side * scale) for side in before.target)
        step.box = x, y, width, height
    return list(pictures.values())


def _scale(image: Image.Image) -> float:
    return min(1.0, _PICTURE_SIZE[0] / image.width, _PICTURE_SIZE[1] / image.height)


def _encode(name: str, image: Image.Image) -> StoredPicture:
    if (scale := _scale(image)) < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2.0)
    buffer = io.BytesIO()
    image.save(buffer, "webp", quality=75, method=0)
    return StoredPicture(
        id=name, width=image.width, height=image.height, webp=base64.b64encode(buffer.getvalue()).decode()
    )
