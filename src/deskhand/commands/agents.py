"""How an agent attaches: actions as JSON, the MCP server and its registration, and the skill."""

import os
from importlib import resources
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator

from deskhand.model import invalid
from deskhand.registration.clients import CLIENTS
from deskhand.registration.entry import register
from deskhand.registration.settings import Settings
from deskhand.registry import About, Call, Files, Kind, Place, Result, command

Format = Annotated[Literal["native", "anthropic", "openai", "gemini"], About("Whose actions these are.")]


@command(Kind.ADMIN, place=Place.FRONT, stdin="request")
async def exec(
    call: Call,
    request: Annotated[str, About('As in {"action":"click","x":10,"y":20}. `-` reads standard input.')],
    *,
    adapter: Format = "native",
) -> Result:
    """Carry out one action given as JSON, and reply in JSON.

    With no app named, points are pixels of the whole screen's screenshot, and keys go to the focused window.
    """
    raise NotImplementedError


@command(Kind.ADMIN, place=Place.FRONT)
async def serve(call: Call, *, adapter: Format = "native", files: Files = None) -> Result:
    """Do as `exec` for each line of standard input, in order, with one line of reply each."""
    raise NotImplementedError


@command(Kind.ADMIN, place=Place.FRONT)
async def mcp(
    call: Call,
    *,
    tools: Annotated[Literal["core", "all"], About("`all` adds a tool for each command.")] = "core",
    files: Files = None,
    trace: Annotated[bool, About("Record the agent's steps, in all its sessions. See them: `trace list`.")] = False,
) -> Result:
    """Serve the Model Context Protocol on standard input and output, with the tools `run`, `look` and `reset`."""
    raise NotImplementedError


@command(Kind.ADMIN, place=Place.CLIENT)
async def skill(
    call: Call,
    folder: Annotated[
        str | None, About("A folder of skills. Default: ~/.agents/skills, and ~/.claude/skills if ~/.claude exists.")
    ] = None,
    *,
    install: Annotated[bool, About("Write it to FOLDER/deskhand/SKILL.md, in place of any that is there.")] = False,
) -> Result:
    """Print or install the skill, which teaches deskhand to an agent that has a shell."""
    text = resources.files("deskhand").joinpath("SKILL.md").read_text(encoding="utf-8")
    if not install:
        if folder is not None:
            raise invalid("a folder was given without --install", "Write it as: deskhand skill --install [FOLDER]")
        return Result({"text": text}, text.rstrip())
    claude = Path.home() / ".claude"
    usual = [Path.home() / ".agents" / "skills", *[claude / "skills"] * claude.is_dir()]
    paths = [each / "deskhand" / "SKILL.md" for each in ([call.path(folder)] if folder else usual)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Result({"paths": list(map(str, paths))}, "\n".join(f"wrote {path}" for path in paths))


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
    call: Call,
    client: ClientName,
    *,
    print: Annotated[bool, About("Show the entry, and write nothing.")] = False,
    trace: Annotated[bool, About("Record all that this client does, for the panel or `trace list`.")] = False,
    no_trace: Annotated[bool, About("Stop doing so.")] = False,
) -> Result:
    """Register the MCP server in a client's configuration file. Nothing else in the file changes.

    With --desktop, the client works on that private desktop. With --policy, it is held to that file too.
    """
    if trace and no_trace:
        raise invalid("both --trace and --no-trace were given", "Give one of them.")
    known = CLIENTS[client]
    path = known.file()
    settings = Settings(path, "") if print else Settings.read(path)
    policy = call.path(call.options.policy) if call.options.policy else None
    if policy and not policy.is_file():
        raise invalid(f"there is no policy file at {policy}", "Write it first, or leave out --policy.")
    desktop = call.options.desktop or os.environ.get("DESKHAND_DESKTOP")
    changed = register(settings, known, desktop, policy, trace=trace if trace or no_trace else None)
    facts = {"client": client, "path": str(path), "changed": changed and not print}
    if print:
        return Result(facts | {"config": settings.text}, settings.text.strip())
    note = f"\n{known.note}" if known.note else ""
    if not changed:
        return Result(facts, f"{known.title} is connected already, in {path}{note}")
    settings.save()
    traces = "\nIts steps will be recorded. See them in `deskhand panel`, or with `deskhand trace list`." * trace
    return Result(facts, f"connected {known.title}, in {path}\nRestart it to load deskhand.{note}{traces}")
