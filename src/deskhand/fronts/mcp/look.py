"""The `look` tool: whatever a model needs to see before its first script."""

from typing import Any

import pydantic

from deskhand.engine.result import Result
from deskhand.fronts.client import Client
from deskhand.model import Code, DeskhandError, invalid

_SWITCH = pydantic.TypeAdapter(bool)


async def look(client: Client, arguments: dict[str, Any]) -> Result:
    given = {name: value for name, value in arguments.items() if value != ""}
    try:
        with_picture = _SWITCH.validate_python(given.pop("screenshot", False))
    except pydantic.ValidationError:
        raise invalid("screenshot is neither true nor false", "Give one of those.") from None
    session = {"session": given.get("session")}
    overview = not given.keys() - {"session"}
    parts = [await client.call("list-windows", session)] if overview else []
    window = None
    try:
        parts.append(await client.call("snapshot", given))
        window = parts[-1].data["window"]
    except DeskhandError as error:
        if not overview:
            if error.code is Code.APP_NOT_FOUND:
                error.suggestion = "Name one of those, or launch it and see its window with run: desktop.app(NAME)"
            raise
        if parts[0].data["windows"]:
            why = "Name an app or a window to see it." if error.code is Code.APP_NOT_FOUND else str(error)
            parts.append(Result({}, why))
        else:
            where = f"This is the private desktop {client.desktop}. " if client.desktop else ""
            parts.append(Result({}, f"{where}Launch an app with run: desktop.app(NAME). Installed:"))
            parts.append(await client.call("list-apps", session | {"installed": True}))
    if with_picture:
        try:
            parts.append(await client.call("screenshot", session | {"window": window, "screen": window is None}))
        except DeskhandError as error:
            parts.append(Result({}, f"no screenshot: {error}"))
    return Result(parts[0].data, "\n".join(part.text for part in parts), parts[-1].pictures)
