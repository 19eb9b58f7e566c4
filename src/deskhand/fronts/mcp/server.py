"""The MCP server. It is a confined client of the host."""

import asyncio
import contextlib
import itertools
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from deskhand.engine.call import Call
from deskhand.engine.result import Exit, Result
from deskhand.fronts.client import Client, Progress
from deskhand.fronts.mcp import login
from deskhand.fronts.mcp.content import content
from deskhand.fronts.mcp.look import look
from deskhand.fronts.mcp.tools import CORE, INSTRUCTIONS, everything
from deskhand.fronts.request_lines import RequestLines
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import quote, shorten
from deskhand.version import __version__

# Clients give up on a silent call, and most start their clock again at each report of progress.
_HEARTBEAT_SECONDS = 2


@dataclass
class _Tools:
    _client: Client
    _tools: list[types.Tool]
    _startup_error: DeskhandError | None
    _verbose: bool

    async def listing(self, context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        updates, arguments = asyncio.Queue[str](), params.arguments or {}
        reporting = asyncio.create_task(_report(context, updates))
        try:
            result = await self._perform(params.name, arguments, updates.put_nowait)
        except DeskhandError as error:
            return content(error, verbose=arguments.get("verbose", self._verbose) is True)
        finally:
            reporting.cancel()
        return await asyncio.to_thread(content, result) if result.pictures else content(result)

    async def _perform(self, name: str, arguments: dict[str, Any], progress: Progress) -> Result:
        schema = next((tool.input_schema for tool in self._tools if tool.name == name), None)
        if not schema:  # the protocol counts this as its own error, and not as a tool's
            error = invalid(f"there is no tool {quote(shorten(name, 60))}", "Use run: every command is a method there.")
            raise MCPError(types.INVALID_PARAMS, str(error))
        given = {
            key: value for key, value in arguments.items() if value is not None and (key, value) != ("session", "")
        }
        takes = f"It takes: {', '.join(schema['properties'])}"
        if unknown := sorted(given.keys() - schema["properties"].keys()):
            raise invalid(f"{name} takes no {shorten(', '.join(unknown), 100)}", takes)
        if missing := [key for key in schema.get("required", ()) if key not in given]:
            raise invalid(f"{name} needs {', '.join(missing)}", takes)
        if self._startup_error:
            raise self._startup_error
        return await (look(self._client, given) if name == "look" else self._client.call(name, given, progress))


async def _report(context: ServerRequestContext[Any], updates: asyncio.Queue[str]) -> None:
    message = "working"
    for number in itertools.count(1):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_HEARTBEAT_SECONDS):
                message = await updates.get()
        await context.session.report_progress(number, message=message)


async def mcp(call: Call, *, tools: str, files: str | None, trace: bool) -> Exit:
    startup_error = None
    try:
        if not call.options.desktop:
            login.adopt()
    except DeskhandError as error:  # told to each call, since few clients show why a server did not start
        startup_error = error
    lines = RequestLines()
    texts: Any = (line.decode(errors="replace") async for line in lines)  # the SDK only iterates over its input
    client = Client.serving(call, confined=True, files=files, trace=trace)
    async with client, stdio_server(texts) as (reader, writer):
        served = _Tools(client, everything() if tools == "all" else CORE, startup_error, call.options.verbose)
        server = Server(
            "deskhand",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=served.listing,
            on_call_tool=served.call,
        )
        await server.run(reader, writer, server.create_initialization_options())
    if lines.refusal:
        raise lines.refusal
    return Exit()
