"""A lasting connection to a desktop's host, for the fronts that send many calls.

    async with Client.serving(call, confined=True, files=files) as client:
        result = await client.call("click", {"target": "@e2"})

Calls may overlap: input happens in the order in which `call` was entered. Cancelling a call's task cancels it in
the host. The host is started at the first call, and again if it has gone.
"""

import asyncio
import base64
import contextlib
import itertools
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from deskhand import frames, places
from deskhand.engine.call import Call
from deskhand.engine.result import Picture, Result
from deskhand.host.starting import build_conflict, ensure_host, host_ended, host_is_silent, require_no_sandbox
from deskhand.model import Code, DeskhandError, invalid, too_much
from deskhand.registry.parameters import chosen
from deskhand.registry.replies import error_from
from deskhand.system.current import system

Progress = Callable[[str], None]
T = TypeVar("T")


class _PendingCall(NamedTuple):
    reply: asyncio.Future[dict[str, Any] | None]
    progress: Progress | None


class Client:
    def __init__(
        self,
        desktop: str | None = None,
        *,
        confined: bool = False,
        files: str | os.PathLike[str] | None = None,
        defaults: Mapping[str, Any] | None = None,
        trace: bool = False,
        text_only: bool = False,
    ) -> None:
        """`defaults` are shared options, such as `session`, for the calls that give none of their own."""
        folder = None if files is None else Path(files).expanduser().absolute()
        if folder and not folder.is_dir():
            raise DeskhandError(Code.IO_ERROR, f"{folder} is not a folder", "Give --files a folder that exists.")
        self.desktop = places.private_name(desktop)
        session = os.environ.get("DESKHAND_SESSION")
        defaults = dict(defaults or {})
        if policy := defaults.get("policy"):  # in full, or the host would look for it in the `files` folder
            defaults["policy"] = str(Path(policy).expanduser().absolute())
        self._hello = {
            "folder": _folder(),
            "defaults": ({"session": session} if session else {}) | defaults,
            "confined": confined,
            "files": folder and str(folder),
            "trace": trace,
            "text_only": text_only,
        }
        # The session of the calls that name none, if that is not the agent's own.
        self.session: str | None = defaults.get("session") or session or None
        self._numbers = itertools.count(1)
        self._waiting: dict[int, _PendingCall] = {}
        self._frames_received = 0
        self._sending = asyncio.Lock()
        self._writer: asyncio.StreamWriter | None = None
        self._listening: asyncio.Task[None] | None = None

    @classmethod
    def serving(
        cls, call: Call, *, confined: bool, files: str | None = None, trace: bool = False, text_only: bool = False
    ) -> Self:
        """For a front's command: the options on its command line hold for every call."""
        return cls(
            call.options.desktop,
            confined=confined,
            files=files,
            defaults=chosen(call.options),
            trace=trace,
            text_only=text_only,
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])

    def abandon(self) -> None:
        """Close, from any thread and without waiting."""
        if (task := self._listening) and not task.get_loop().is_closed():
            task.get_loop().call_soon_threadsafe(task.cancel)

    async def call(
        self, command: str, arguments: Mapping[str, Any] | None = None, progress: Progress | None = None
    ) -> Result:
        """Run a command, with its parameters and options by their Python names. Raises `DeskhandError`."""
        number = next(self._numbers)
        frame = _frame(
            frames.CALL, {"id": number, "command": command, "args": dict(arguments or {}), "folder": _folder()}
        )
        waiting = _PendingCall(asyncio.get_running_loop().create_future(), progress)
        async with self._sending:  # a fair lock, so calls keep their order while a host starts
            writer = self._writer or await self._connect()
            self._waiting[number] = waiting
            writer.write(frame)
        try:
            return _result(await self._unless_silent(waiting.reply))
        finally:
            if not waiting.reply.done() and not writer.is_closing():
                writer.write(_frame(frames.CANCEL, {"id": number}))
            del self._waiting[number]

    async def _unless_silent(self, reply: asyncio.Future[T]) -> T:
        # Counted in beats and not by the clock, since this process may itself have been stopped or busy.
        missed = 0
        while missed * frames.BEAT_SECONDS < frames.SILENCE_SECONDS:
            heard = self._frames_received
            if (await asyncio.wait([reply], timeout=frames.BEAT_SECONDS))[0]:
                return reply.result()
            missed = missed + 1 if heard == self._frames_received else 0
        raise host_is_silent()

    async def _connect(self) -> asyncio.StreamWriter:
        require_no_sandbox(self.desktop)  # also refuses a folder in which another user could have put a socket
        for attempt in range(4):  # a host may be leaving just as it is reached
            if attempt:
                await asyncio.to_thread(ensure_host, self.desktop)
            with contextlib.suppress(OSError, asyncio.IncompleteReadError), contextlib.ExitStack() as unless_ready:
                reader, writer = await system.connect(places.host_socket(self.desktop))
                unless_ready.callback(writer.close)
                writer.write(_frame(frames.HELLO, {"build": places.build_id(), **self._hello}))
                greeting = asyncio.create_task(_receive(reader))
                unless_ready.callback(greeting.cancel)
                if (await self._unless_silent(greeting))[0] == frames.READY:
                    unless_ready.pop_all()
                    self._writer, self._listening = writer, asyncio.create_task(self._listen(reader, writer))
                    return writer
        raise build_conflict()

    async def _listen(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with contextlib.suppress(OSError, asyncio.IncompleteReadError):
                while True:
                    kind, payload = await _receive(reader)
                    self._frames_received += 1
                    if kind == frames.ALIVE:
                        continue
                    fields = json.loads(payload)
                    waiting = self._waiting.get(fields["id"])
                    if waiting and kind == frames.REPLY and not waiting.reply.done():
                        waiting.reply.set_result(fields)
                    elif waiting and kind == frames.PROGRESS and waiting.progress:
                        waiting.progress(fields["message"])
        finally:
            self._writer = None
            writer.close()
            for each in self._waiting.values():
                if not each.reply.done():
                    each.reply.set_result(None)


def _folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # it was deleted under this process
        return "/"


def _frame(kind: bytes, fields: Mapping[str, Any]) -> bytes:
    try:
        payload = json.dumps(fields, default=os.fspath).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid(f"an argument cannot be sent: {error}", "Give text, numbers, lists and paths.") from None
    if len(payload) > frames.LARGEST:
        raise too_much(f"the call is over {frames.LARGEST >> 20} MB", "Send less.")
    return frames.pack(kind, payload)


async def _receive(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    kind, size = frames.unpack(await reader.readexactly(frames.HEADER))
    return kind, await reader.readexactly(size)


def _result(reply: dict[str, Any] | None) -> Result:
    if reply is None:
        raise host_ended()
    error = error_from(reply["error"]) if "error" in reply else None
    if error and "data" not in reply:
        raise error
    pictures = [Picture(base64.b64decode(each["base64"]), each["media_type"]) for each in reply["pictures"]]
    return Result(reply["data"], reply["text"], pictures, error)
