"""A lasting connection, on which a front sends many calls without waiting for their replies.

    client  HELLO     {build, folder, defaults, confined, files, trace, text_only}
    host    READY, or OUTDATED
    client  CALL      {id, command, args, folder}    a confined connection keeps its first folder
    client  CANCEL    {id}                           no reply follows
    host    PROGRESS  {id, message}
    host    ALIVE                                    each second while a call runs
    host    REPLY     {id, ok, data, text, pictures: [{base64, media_type}]} or {id, ok, error}

In one session, a read or an input waits for the input that was sent before it. Nothing waits for a read.
"""

import asyncio
import base64
import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Any

import pydantic

from deskhand import frames
from deskhand.engine.result import Result
from deskhand.host.connections import heartbeat, receive
from deskhand.host.dispatch import HostContext, Request, as_deskhand_error
from deskhand.host.origin import ClientOrigin
from deskhand.model import DeskhandError, invalid
from deskhand.registry import Kind
from deskhand.registry.replies import envelope


class Hello(pydantic.BaseModel):
    build: str
    folder: Path = Path("/")
    defaults: dict[str, Any] = {}
    confined: bool = True
    files: Path | None = None
    trace: bool = False
    text_only: bool = False

    @classmethod
    def read(cls, payload: bytes) -> "Hello":
        try:
            return cls.model_validate(json.loads(payload))
        except ValueError as error:
            raise invalid(f"not a greeting: {error}", "Use deskhand's own client.") from None


class _Message(pydantic.BaseModel):
    id: int
    command: str = ""
    args: dict[str, Any] = {}
    folder: Path | None = None


class RpcConnection:
    def __init__(
        self, hello: Hello, context: HostContext, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._origin = ClientOrigin(
            context, hello.files or hello.folder, hello.defaults, hello.confined, hello.files, hello.text_only
        )
        self._recording = context.recordings.of(context.caller) if hello.trace else contextlib.nullcontext()
        self._reader = reader
        self._writer = writer
        self._running: dict[int, asyncio.Task[None]] = {}
        # By session, the input that has not finished.
        self._input: dict[str | None, set[asyncio.Task[None]]] = {}
        self._finishing = False

    def close_when_done(self) -> bool:
        self._finishing = True
        return bool(self._running)

    async def serve(self) -> None:
        with self._recording:
            await self._serve()

    async def _serve(self) -> None:
        self._writer.write(frames.pack(frames.READY))
        try:
            while True:
                kind, payload = await receive(self._reader)
                try:
                    message = _Message.model_validate(json.loads(payload))
                except (ValueError, RecursionError):
                    return
                if kind == frames.CALL and message.id not in self._running:
                    self._start(message)
                elif kind == frames.CANCEL and message.id in self._running:
                    self._running[message.id].cancel()
        finally:
            # A client that goes away has been interrupted, and its commands must not go on acting.
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    def _start(self, message: _Message) -> None:
        origin = dataclasses.replace(
            self._origin,
            folder=message.folder if message.folder and not self._origin.confined else self._origin.folder,
            listener=lambda text: self._write(frames.PROGRESS, message.id, message=text),
        )
        try:
            request = origin.request(message.command, message.args)
        except Exception as error:
            return self._reply(message.id, message.command, as_deskhand_error(error))
        kind = Kind.INPUT if request.command.ordered else request.command.kind
        queue = self._input.setdefault(request.options.session, set())
        earlier = set() if kind is Kind.ADMIN else set(queue)
        task = self._running[message.id] = asyncio.create_task(self._answer(message.id, origin, request, earlier))
        if kind is Kind.INPUT:
            queue.add(task)
            task.add_done_callback(queue.discard)
        task.add_done_callback(lambda _: self._done(message.id))
        return None

    def _done(self, number: int) -> None:
        del self._running[number]
        if self._finishing and not self._running:
            self._writer.close()

    async def _answer(
        self, number: int, origin: ClientOrigin, request: Request, earlier: set[asyncio.Task[None]]
    ) -> None:
        with heartbeat(self._writer):
            if earlier:
                await asyncio.wait(earlier)
            self._reply(number, request.command.name, await origin.send(request))
        with contextlib.suppress(ConnectionError):
            await self._writer.drain()

    def _reply(self, number: int, name: str, answer: Result | DeskhandError) -> None:
        fields = envelope(name, answer)
        if isinstance(answer, Result):
            fields["text"] = answer.text
            fields["pictures"] = [
                {"base64": base64.b64encode(each.content).decode(), "media_type": each.media_type}
                for each in answer.pictures
            ]
        self._write(frames.REPLY, number, **fields)

    def _write(self, kind: bytes, number: int, **fields: Any) -> None:
        if not self._writer.is_closing():
            self._writer.write(frames.pack(kind, json.dumps({"id": number, **fields}).encode()))
