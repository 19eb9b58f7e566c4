"""Making deskhand known to an agent's client."""

import os
from typing import Annotated, Literal

from pydantic import BeforeValidator

from deskhand.engine.call import Call
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.model.errors import invalid
from deskhand.registration.clients import CLIENTS
from deskhand.registration.entry import register
from deskhand.registration.settings import Settings
from deskhand.registry import Kind, Place, command

_ALSO = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode"}


def _usual_name(given: object) -> str:
    name = "-".join(str(given).lower().replace("_", " ").split()).removesuffix("-cli")
    return _ALSO.get(name, name)


ClientName = Annotated[
    Literal["claude-code", "claude-desktop", "codex", "gemini", "cursor", "vscode", "opencode", "grok"],
    BeforeValidator(_usual_name),
    About(f"One of {', '.join(CLIENTS)}."),
]


@command(Kind.ADMIN, place=Place.CLIENT)
async def connect(
    call: Call, client: ClientName, *, print: Annotated[bool, About("Show the entry, and write nothing.")] = False
) -> Result:
    """Register the MCP server in a client's configuration file. Nothing else in the file changes.

    With --desktop, the client works on that private desktop. With --policy, it is held to that file too.
    """
    known = CLIENTS[client]
    path = known.file()
    settings = Settings(path, "") if print else Settings.read(path)
    policy = call.path(call.options.policy) if call.options.policy else None
    if policy and not policy.is_file():
        raise invalid(f"there is no policy file at {policy}", "Write it first, or leave out --policy.")
    changed = register(settings, known, call.options.desktop or os.environ.get("DESKHAND_DESKTOP"), policy)
    facts = {"client": client, "path": str(path), "changed": changed and not print}
    if print:
        return Result(facts | {"config": settings.text}, settings.text.strip())
    if not changed:
        return Result(facts, f"{known.title} is connected already, in {path}")
    settings.save()
    return Result(facts, f"connected {known.title}, in {path}\nRestart it to load deskhand.")
