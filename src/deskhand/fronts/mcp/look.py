"""The `look` tool: whatever a model needs to see before its first script."""

import asyncio
from typing import Any

import pydantic

from deskhand.engine.result import Result
from deskhand.fronts.client import Client
from deskhand.guard import prompt_timeout
from deskhand.model import Code, DeskhandError, invalid, timed_out

_SWITCH = pydantic.TypeAdapter(bool)
# One look is several calls, each of which may wait for a prompt. Together they must not outlast a client's patience.
_SECONDS = prompt_timeout.SECONDS + 3
_NEXT = "Name an app or a window to see it, or launch an app with run: desktop.app(NAME)"


async def look(client: Client, arguments: dict[str, Any]) -> Result:
    end = asyncio.get_running_loop().time() + _SECONDS

    async def call(command: str, fields: dict[str, Any]) -> Result:
        try:
            async with asyncio.timeout_at(end):
                return await client.call(command, fields)
        except TimeoutError:
            raise timed_out(
                f"nothing came within {_SECONDS:g} s. A prompt may be waiting for the person's answer",
                "Tell them, and look again once they have answered.",
            ) from None

    given = {name: value for name, value in arguments.items() if value != ""}
    try:
        with_picture = _SWITCH.validate_python(given.pop("screenshot", False))
    except pydantic.ValidationError:
        raise invalid("screenshot is neither true nor false", "Give one of those.") from None
    session = {"session": given.get("session")}
    overview = not given.keys() - {"session"}
    parts = [await call("list-windows", session)] if overview else []
    window = None
    try:
        parts.append(await call("snapshot", given))
        window = parts[-1].data["window"]
    except DeskhandError as error:
        if not overview:
            if error.code is Code.APP_NOT_FOUND:
                error.suggestion = "Name one of those, or launch it and see its window with run: desktop.app(NAME)"
            raise
        if parts[0].data["windows"]:
            parts.append(Result({}, _why_no_window(error)))
        else:
            where = f"This is the private desktop {client.desktop}. " if client.desktop else ""
            parts.append(Result({}, f"{where}Launch an app with run: desktop.app(NAME). Installed:"))
            parts.append(await call("list-apps", session | {"installed": True}))
    if with_picture:
        try:
            parts.append(await call("screenshot", session | {"window": window, "screen": window is None}))
        except DeskhandError as error:
            parts.append(Result({}, f"no screenshot: {error}"))
    return Result(parts[0].data, "\n".join(part.text for part in parts), parts[-1].pictures)


def _why_no_window(error: DeskhandError) -> str:
    """The model never asked for the focused app, so a refusal of it is no reason to stop."""
    if error.code is Code.APP_NOT_FOUND:
        return _NEXT
    return f"The focused app is not for agents. {_NEXT}" if error.code is Code.POLICY_DENIED else str(error)
