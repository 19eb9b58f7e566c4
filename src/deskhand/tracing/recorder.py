"""A trace that is being written."""

import asyncio
import base64
import hashlib
import io
import itertools
import logging
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from PIL import Image

from deskhand.engine.call import Call
from deskhand.engine.result import Result
from deskhand.guard.secrets import Vault
from deskhand.model import Code, DeskhandError
from deskhand.registry import Command
from deskhand.tracing.format import MOST_STEPS, End, Entry, Header, Step, StoredPicture, line
from deskhand.tracing.observer import Observer, Shot

_PICTURE_SIZE = 1280, 1024
# Pictures stop here, which leaves room for many more steps.
_PICTURES_SHARE = 0.8
_ROOM_FOR_END = 100
_PARENT_STEP: ContextVar[int | None] = ContextVar("within", default=None)


class Recorder:
    def __init__(self, path: Path, head: Header, most_bytes: int) -> None:
        self.path = path
        self.ended = False
        self._bytes_left = self._max_bytes = most_bytes - _ROOM_FOR_END
        self._began = time.monotonic()
        self._numbers = itertools.count(1)
        self._steps = 0
        self._pictures: set[str] = set()
        # Passwords that were typed as plain text. An app may show them later.
        self._passwords = Vault()
        self._write(line(head), os.O_CREAT | os.O_EXCL)

    def _now(self) -> int:
        return round((time.monotonic() - self._began) * 1000)

    def _write(self, content: bytes, flags: int = 0) -> None:
        with open(self.path, "ab", opener=lambda path, own: os.open(path, own & ~os.O_CREAT | flags, 0o600)) as file:
            file.write(content)
        self._bytes_left -= len(content)

    def stop(self) -> None:
        if not self.ended:
            self.ended = True
            self._write(line(Entry(end=End(at=self._now(), why="stopped"))))

    async def record(
        self, call: Call, command: Command, arguments: Mapping[str, Any], work: Callable[[], Awaitable[Result]]
    ) -> Result:
        step = Step(number=next(self._numbers), at=self._now(), ms=0, command=command.name, within=_PARENT_STEP.get())
        observer = call.tracer = Observer(call, command, step, arguments, self._passwords)
        answer: Result | DeskhandError | None = None
        token, pictures = _PARENT_STEP.set(step.number), list[StoredPicture]()
        try:
            answer = await work()
            return answer
        except Exception as error:
            code = Code.IO_ERROR if isinstance(error, OSError) else Code.INTERNAL
            answer = error if isinstance(error, DeskhandError) else DeskhandError(code, type(error).__name__, "")
            raise
        finally:
            _PARENT_STEP.reset(token)
            step.ms, call.tracer = self._now() - step.at, None
            try:
                if answer and not self.ended and self._bytes_left > self._max_bytes * (1 - _PICTURES_SHARE):
                    pictures = await self._encode_pictures(step, *await observer.shots(answer))
            except Exception:  # what was done stands, and its answer must still be told
                logging.getLogger("deskhand").exception("a trace's picture failed")
            finally:
                self._append(call, observer.finished(answer), pictures)

    async def _encode_pictures(self, step: Step, before: Shot | None, after: Shot | None) -> list[StoredPicture]:
        pictures: dict[str, StoredPicture] = {}

        def stored(shot: Shot | None) -> str | None:
            if not shot:
                return None
            name = hashlib.sha1(shot.image.tobytes() + str(shot.image.size).encode()).hexdigest()[:16]
            if name not in self._pictures and name not in pictures:
                pictures[name] = _encode(name, shot.image)
            return name

        step.before, step.after = await asyncio.to_thread(lambda: (stored(before), stored(after)))
        if before and before.target:
            scale = _scale(before.image)
            x, y, width, height = (round(side * scale) for side in before.target)
            step.box = x, y, width, height
        return list(pictures.values())

    def _append(self, call: Call, step: Step, pictures: list[StoredPicture]) -> None:
        if self.ended:
            return
        lines = b"".join(line(Entry(picture=picture)) for picture in pictures)
        if len(lines) > self._bytes_left - self._max_bytes * (1 - _PICTURES_SHARE):
            lines, pictures, step.before, step.after, step.box = b"", [], None, None, None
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
        call.session.notice = f"the trace {self.path} has ended: {why}"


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
