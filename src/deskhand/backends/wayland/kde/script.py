"""Calls to deskhand's KWin script, which is loaded at the first one and lasts as long as this process."""

import asyncio
import contextlib
import itertools
import json
import secrets
import tempfile
import time
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Any

from dbus_fast import Message

from deskhand.backends.atspi.dbus import Request
from deskhand.backends.wayland.portals.bus import CallFailed, PortalBus
from deskhand.model import Code, DeskhandError, failed
from deskhand.model.errors import no_display

KWIN = "org.kde.KWin"
_INTERFACE = "org.deskhand.KWin"
_TIMEOUT_SECONDS = 15
# KWin gives a call up after 25 s, and would not hear a reply to it. The script makes a new one every 5 s.
_STALE_SECONDS = 20


class Script:
    def __init__(self, bus: PortalBus, environment: Mapping[str, str]) -> None:
        self._bus = bus
        self._folder = environment.get("XDG_RUNTIME_DIR")
        self.name = f"deskhand-{secrets.token_hex(8)}"
        # KWin's own name on the bus, once the script is loaded. No other caller is answered.
        self._kwin: str | None = None
        # The script's open call and when it came, and its latest answer.
        self._open: tuple[Message, float] | None = None
        self._answer: dict[str, Any] = {}
        self._called = asyncio.Event()
        self._serials = itertools.count()
        self._turn = asyncio.Lock()
        self.on_stop: Callable[[str], None] = lambda key: None
        bus.serve(_INTERFACE, self._on_call)

    def _on_call(self, message: Message) -> bool:
        if message.sender != self._kwin:
            return False
        if message.member == "Stop":
            self.on_stop(message.body[0])
            self._bus.reply(message, "")
            return True
        if self._open:
            self._bus.reply(self._open[0], "")
        self._open, self._answer = (message, time.monotonic()), json.loads(message.body[0]) or self._answer
        self._called.set()
        return True

    async def _next_call(self) -> None:
        self._called.clear()
        await self._called.wait()

    async def _open_call(self) -> Message:
        while not self._open or time.monotonic() - self._open[1] > _STALE_SECONDS:
            await self._next_call()
        return self._open[0]

    async def _scripting(self, member: str, *words: str) -> Any:
        ask = Request("/Scripting", "org.kde.kwin.Scripting", member, "s" * len(words), words)
        return await self._bus.call(KWIN, ask, _TIMEOUT_SECONDS)

    async def _load(self) -> None:
        body = resources.files(__package__).joinpath("script.js").read_text()
        with tempfile.NamedTemporaryFile("w", dir=self._folder, prefix="deskhand-", suffix=".js") as file:
            file.write(f"const HOST = {json.dumps(self._bus.name)}, NAME = {json.dumps(self.name)}; {body}")
            file.flush()
            self._kwin = await self._bus.daemon("GetNameOwner", KWIN)
            try:
                await self._scripting("loadScript", file.name, self.name)
                # Not the script's own `run`: the number that `loadScript` gives may be another script's too.
                await self._scripting("start")
                await self._open_call()
            except BaseException:
                await self.close()
                raise

    async def _exchange(self, method: str, given: dict[str, Any]) -> dict[str, Any]:
        async with self._turn, asyncio.timeout(_TIMEOUT_SECONDS):
            if not self._kwin:
                await self._load()
            call, serial = await self._open_call(), next(self._serials)
            self._open = None
            self._bus.reply(call, json.dumps({"serial": serial, "method": method, "given": given}))
            while self._answer.get("serial") != serial:
                await self._next_call()
            return self._answer

    async def __call__(self, method: str, **given: Any) -> Any:
        try:
            answer = await self._exchange(method, given)
        except CallFailed as error:
            raise failed(f"KWin did not load deskhand's script: {error}", "Run: deskhand doctor") from None
        except TimeoutError:
            with contextlib.suppress(CallFailed):
                if not await self._scripting("isScriptLoaded", self.name):
                    await self.close()  # so that the next call loads it anew
            raise no_display("deskhand's KWin script does not answer", "Try again, or run: deskhand doctor") from None
        if (why := answer.get("error")) == "no such window":
            raise DeskhandError(Code.WINDOW_NOT_FOUND, "the window has closed", "Run: list-windows")
        if why:
            raise failed(f"deskhand's KWin script failed at {method}: {why}", "Run: deskhand doctor")
        return answer.get("value")

    async def close(self) -> None:
        if self._open:
            self._bus.reply(self._open[0], "")
        loaded, name = self._kwin, self.name
        self._kwin, self._open, self.name = None, None, f"deskhand-{secrets.token_hex(8)}"
        if loaded:
            with contextlib.suppress(CallFailed):
                await self._scripting("unloadScript", name)
