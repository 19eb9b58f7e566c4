"""The MCP server. It is a confined client of the host."""

import asyncio
import itertools
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from deskhand.engine.call import Call
from deskhand.engine.result import Exit, Result
from deskhand.fronts.client import Client
from deskhand.fronts.mcp import login
from deskhand.fronts.mcp.calls import Running, Unreported, not_carried_out
from deskhand.fronts.mcp.chats import Chats
from deskhand.fronts.mcp.content import content
from deskhand.fronts.mcp.look import look
from deskhand.fronts.mcp.tools import CORE, INSTRUCTIONS, everything
from deskhand.fronts.request_lines import RequestLines
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import quote, shorten
from deskhand.registry import Kind, named
from deskhand.registry.replies import error_text
from deskhand.version import __version__

# Some clients give up on a silent call, and the protocol asks for a limit on the rate.
_PROGRESS_SECONDS = 1


@dataclass
class _Tools:
    _client: Client
    _tools: list[types.Tool]
    _startup_error: DeskhandError | None
    _verbose: bool
    _unreported: Unreported = field(default_factory=Unreported)
    _chats: Chats = field(default_factory=Chats)

    async def listing(self, context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        name, arguments, begun = params.name, params.arguments or {}, None
        verbose = arguments.get("verbose", self._verbose) is True
        try:
            given = self._checked(name, arguments)
            if "session" in given:
                self._chats.resume(given["session"])
            elif self._client.session:
                given["session"] = self._client.session
            elif context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                begun = given["session"] = self._begin_chat(name, given)
            result = await self._perform(context, name, given, verbose)
        except DeskhandError as error:
            result = Result({}, error_text(error, verbose=verbose), failure=error)
        reply = await asyncio.to_thread(content, result) if result.pictures else content(result)
        if begun:
            note = f'New session. Give session="{begun}" in each later call, or its refs and names are lost.'
            reply.content.append(types.TextContent(text=note))
        return reply

    def _checked(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        schema = next((tool.input_schema for tool in self._tools if tool.name == name), None)
        if not schema:  # the protocol counts this as its own error, and not as a tool's
            error = invalid(f"there is no tool {quote(shorten(name, 60))}", "Use run: every command is a method there.")
            raise MCPError(types.INVALID_PARAMS, str(error))
        given = {
            key: value for key, value in arguments.items() if value is not None and (key, value) != ("session", "")
        }
        if "session" in given:
            given["session"] = str(given["session"])
        takes = f"It takes: {', '.join(schema['properties'])}"
        if unknown := sorted(given.keys() - schema["properties"].keys()):
            raise invalid(f"{name} takes no {shorten(', '.join(unknown), 100)}", takes)
        if name == "run" and self._unreported.of(given.get("session", self._client.session)):
            given.setdefault("code", "")  # some clients leave out an empty string
        if missing := [key for key in schema.get("required", ()) if key not in given]:
            raise invalid(f"{name} needs {', '.join(missing)}", takes)
        if self._startup_error:
            raise self._startup_error
        return given

    def _begin_chat(self, name: str, given: dict[str, Any]) -> str:
        if _only_waits(name, given):
            raise invalid("no session is named whose script to wait for", "Give the `session` that it runs in.")
        session = self._chats.begin(name, given)
        if spare := self._chats.drop_spare(self._unreported.sessions()):
            Running("session end", lambda _: self._client.call("session end", {"session": spare}))
        return session

    async def _perform(
        self, context: ServerRequestContext[Any], name: str, given: dict[str, Any], verbose: bool
    ) -> Result:
        session, declared = given.get("session"), named(name)
        stopped = await self._unreported.stop(session) if name == "reset" else None
        earlier = [] if declared and declared.kind is Kind.ADMIN else self._unreported.of(session)
        work = partial(look, self._client, given) if name == "look" else partial(self._client.call, name, given)
        calls = earlier or [Running(name, work, verbose=verbose)]
        reporting = asyncio.create_task(_report(context, calls))
        try:
            result = await self._unreported.wait(session, calls)
        finally:
            reporting.cancel()
        if stopped:
            return Result(result.data, f"{stopped.text}\n{result.text}", stopped.pictures, result.failure)
        return not_carried_out(name, result) if earlier and not _only_waits(name, given) else result


def _only_waits(name: str, given: dict[str, Any]) -> bool:
    return name == "run" and not str(given["code"]).strip()


async def _report(context: ServerRequestContext[Any], calls: list[Running]) -> None:
    for number in itertools.count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        going = next((each for each in calls if not each.task.done()), calls[-1])
        await context.session.report_progress(number, message=going.latest)


async def mcp(call: Call, *, tools: str, files: str | None, trace: bool) -> Exit:
    startup_error = None
    try:
        if not call.options.desktop:
            login.adopt()
    except DeskhandError as error:  # told to each call, since few clients show why a server did not start
        startup_error = error
    lines = RequestLines()
    texts: Any = (line.decode(errors="replace") async for line in lines)  # the SDK only iterates over its input
    client = Client.serving(call, confined=True, files=files, trace=trace, text_only=True)
    async with client, stdio_server(texts) as (reader, writer):
        served = _Tools(client, everything() if tools == "all" else CORE, startup_error, call.options.verbose)
        server = Server(
            "deskhand",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=served.listing,
            on_call_tool=served.call,
        )
        server.middleware.clear()  # it would open a span of OpenTelemetry for each call
        await server.run(reader, writer, server.create_initialization_options())
    if lines.refusal:
        raise lines.refusal
    return Exit()
