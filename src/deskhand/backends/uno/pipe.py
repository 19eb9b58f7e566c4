"""Reaching a LibreOffice that is running, whoever started it.

A second `soffice` hands its arguments to the first over a socket, and exits. deskhand hands over `--accept` in the same
way, and the app then listens on a pipe with a random name until it quits. No setting is changed.
"""

import asyncio
import contextlib
import os
import secrets
import socket
import struct
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

from deskhand.backends.protocols import Undelivered
from deskhand.backends.uno.bridge import Bridge
from deskhand.model.errors import not_responding
from deskhand.waiting import wait_for

_OURS, _ITS_OWN = "_deskhand-", "_SingleOfficeIPC_"
_OPEN_SECONDS, _RETRY_SECONDS, _REPLY_SECONDS = 5, 30, 30
Answer = TypeVar("Answer")


class Pipe:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._path: str | None = None
        self._opening = asyncio.Lock()
        self._next_try = 0.0

    async def use(self, operation: Callable[[Bridge], Answer]) -> Answer:
        """Run an operation on a connection of its own. Once begun it is finished, even if the call is cancelled."""
        async with self._opening:
            if not self._path and time.monotonic() >= self._next_try:
                self._path = await self._open()
                self._next_try = 0 if self._path else time.monotonic() + _RETRY_SECONDS
        if not self._path:
            raise Undelivered("this LibreOffice does not open its API, as in a sandbox")
        return await asyncio.to_thread(self._run, self._path, operation)

    def _run(self, path: str, operation: Callable[[Bridge], Answer]) -> Answer:
        try:
            connection = self._connect(path, _REPLY_SECONDS)
        except OSError as error:
            self._path = None
            raise Undelivered(f"LibreOffice's API has gone: {error}") from None
        try:
            with connection, contextlib.closing(Bridge(connection)) as bridge:
                return operation(bridge)
        except OSError as error:
            raise not_responding(f"LibreOffice stopped answering: {error}") from None

    async def _open(self) -> str | None:
        if not (found := await asyncio.to_thread(self._listening, _OURS)):  # an earlier host may have opened one
            with contextlib.suppress(OSError):
                await asyncio.to_thread(self._ask)
                found = await wait_for(
                    "LibreOffice to open its API", lambda: self._listening(_OURS), 0, at_least=_OPEN_SECONDS
                )
        if found:
            with contextlib.suppress(OSError):
                os.chmod(found, 0o600)
        return found

    def _ask(self) -> None:
        if not (path := self._listening(_ITS_OWN)):
            raise FileNotFoundError
        with self._connect(path, _OPEN_SECONDS) as connection:
            connection.recv(256)  # its request for the arguments
            # The 0 stands for no working folder. A comma comes before each argument, and is escaped inside one.
            accept = rf"--accept=pipe\,name={_OURS[1:]}{secrets.token_hex(8)};urp;"
            connection.sendall(f"InternalIPC::Arguments0,{accept}\0".encode())
            connection.recv(256)

    def _listening(self, mark: str) -> str | None:
        """The path of one of the process's own sockets."""
        with contextlib.suppress(psutil.Error):
            for each in psutil.Process(self._pid).net_connections("unix"):
                # A confined app may have a /tmp of its own.
                paths = (str(each.laddr), f"/proc/{self._pid}/root{each.laddr}") if mark in str(each.laddr) else ()
                if path := next(filter(os.path.exists, paths), None):
                    return path
        return None

    def _connect(self, path: str, seconds: float) -> socket.socket:
        with contextlib.ExitStack() as unless_own:
            connection = unless_own.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(seconds)
            connection.connect(path)
            pid, _, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
            if pid != self._pid:
                raise ConnectionRefusedError("another process listens there")
            unless_own.pop_all()
            return connection
