"""One trial of `smoke`: its steps, and a record of them that holds nothing of the person's.

The record is made only of deskhand's own words and of numbers. No argument, reply or error message goes into it, since
those may hold a title, a path or text from the screen.
"""

import asyncio
import contextlib
import functools
import json
import os
import secrets
import subprocess
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskhand.backends.protocols import Finding
from deskhand.diagnostics.doctor import NOT_TRIED
from deskhand.engine.call import Call
from deskhand.model import Code, DeskhandError
from deskhand.registry.replies import error_from, outcome
from deskhand.system.starting import module_command, with_home

Data = dict[str, Any]
# Runs a command in one window, and returns its data.
Do = Callable[..., Awaitable[Data]]
# A first start of an app is slow, and so is a machine in a data centre.
PATIENT = 30_000
_REPORT_IT = "Attach the report to a bug."


class NotTried(Exception):
    """Its text says why, in fixed words."""


class Untrue(Exception):
    """Its text says what happened instead, in fixed words and numbers."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Untrue(otherwise)


@dataclass
class Trial:
    call: Call
    folder: Path
    # The private desktop to work on. With none, steps pass the guard of this host as the caller's.
    desktop: str | None = None
    record: Data = field(default_factory=lambda: {"steps": []})

    async def run(self, part: str, attempt: Callable[["Trial"], Awaitable[str]]) -> Finding:
        """The attempt returns what it saw, in fixed words and numbers."""
        began, fix = time.monotonic(), ""
        try:
            detail = await attempt(self)
            told = {"outcome": "passed", "detail": detail}
        except NotTried as why:
            detail, told = f"{NOT_TRIED}{why}", {"outcome": "not tried", "detail": str(why)}
        except Untrue as what:
            detail, told, fix = str(what), {"outcome": "failed", "detail": str(what)}, _REPORT_IT
        except DeskhandError as error:
            detail, told, fix = error.message, {"outcome": "failed", "code": str(error.code)}, error.suggestion
        except Exception as fault:  # a first run on a new system must still end in a report
            name = type(fault).__name__
            detail, told, fix = f"{name}: {fault}", {"outcome": "failed", "code": name}, _REPORT_IT
        ms = round((time.monotonic() - began) * 1000)
        self.record = {"part": part, **told, "ms": ms, **self.record}
        return Finding(part, told["outcome"] != "failed", detail + f" ({ms} ms)" * (told["outcome"] == "passed"), fix)

    async def do(self, name: str, /, **arguments: Any) -> Data:
        began = time.monotonic()
        if self.desktop:
            steps = json.dumps([{"command": name, "args": arguments}])
            reply = await self.command_line("batch", steps)
            reply = reply["data"]["results"][0] if "data" in reply else reply
        else:
            reply = outcome(name, await self.call.origin.perform(name, arguments))
        said = reply.get("error") or reply["data"]
        self.record["steps"].append(
            {"command": name, "ms": round((time.monotonic() - began) * 1000)}
            | ({"tier": arguments["tier"]} if "tier" in arguments else {})
            | {key: said[key] for key in ("code", "route", "effect", "disturbed") if said.get(key)}
        )
        if not reply["ok"]:
            error = error_from(reply["error"])
            error.message = f"{name}: {error.message}"
            raise error
        data: Data = reply["data"]
        return data

    async def command_line(self, *words: str) -> Data:
        """The JSON reply of a command on the private desktop."""
        assert self.desktop
        argv = module_command("deskhand", ["--json", "--desktop", self.desktop, "--session", "smoke", *words])
        process = await asyncio.create_subprocess_exec(
            *argv, cwd=self.folder, env=with_home(os.environ), stdout=subprocess.PIPE
        )
        reply: Data = json.loads((await process.communicate())[0])
        return reply

    def file(self, ending: str, content: str | None = None) -> Path:
        """A new file, whose name no window of the person's has."""
        file = self.folder / f"deskhand-{secrets.token_hex(3)}{ending}"
        if content is not None:
            file.write_text(content, encoding="utf-8", newline="")
        return file

    async def windows(self, title: str = "") -> list[Data]:
        return [each for each in (await self.do("list-windows"))["windows"] if title in each["title"]]

    @contextlib.asynccontextmanager
    async def opened(self, app: str, file: Path | None = None, *, edits: bool = False) -> AsyncIterator[Do]:
        """An app's window, which is closed afterwards unless it was open before."""
        earlier = {window["id"] for window in await self.windows()}
        window = (await self.do("launch", app=app, args=[str(file)] if file else []))["window"]["id"]
        if file:  # the editor may bring back the person's own documents as well
            await self.do("wait", window=file.stem, timeout=PATIENT)
        do = functools.partial(self.do, window=file.stem if file else window)
        try:
            yield do
        finally:
            with contextlib.suppress(DeskhandError):
                if edits:  # so that no question is left open, and only this tab goes
                    await do("press", keys="mod+s")
                    await do("press", keys="mod+w")
            with contextlib.suppress(DeskhandError):
                if await self.windows(file.stem) if file else window not in earlier:
                    await do("window close")


async def finds(do: Do, selector: str) -> bool:
    """Whether an element comes to show."""
    try:
        await do("wait", element=selector)
    except DeskhandError as error:
        if error.code is not Code.TIMEOUT:
            raise
        return False
    return True
