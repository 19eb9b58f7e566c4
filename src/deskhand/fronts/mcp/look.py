"""The `look` tool: whatever a model needs to see before its first script."""

from functools import partial
from typing import Any

import pydantic

from deskhand.engine.result import Result
from deskhand.fronts.client import Client, Progress
from deskhand.model import Code, DeskhandError, invalid

_SWITCH = pydantic.TypeAdapter(bool)
_NEXT = "Name an app or a window to see it, or launch an app with run: desktop.app(NAME)"


async def look(client: Client, arguments: dict[str, Any], progress: Progress) -> Result:
    call = partial(client.call, progress=progress)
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
