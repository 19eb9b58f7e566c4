"""`exec` and `serve`: a request in JSON, a line of JSON in reply."""

import json
import math
import os
import sys
from typing import Any, BinaryIO

from deskhand.engine.call import Call
from deskhand.engine.result import Exit, Result
from deskhand.fronts.adapters import native, vendors
from deskhand.fronts.adapters.driver import Answer, Driver
from deskhand.fronts.client import Client
from deskhand.fronts.request_lines import LONGEST_LINE, ONE_A_LINE, RequestLines
from deskhand.host.dispatch import as_deskhand_error
from deskhand.model import invalid, too_much
from deskhand.model.text import found_at
from deskhand.registry.replies import envelope


async def exec(call: Call, request: str, adapter: str) -> Exit:
    with _own_output() as output:
        async with Client.serving(call, confined=False) as client:
            reply = await _reply(Driver(client.call, lasting=False), adapter, request.encode(errors="surrogateescape"))
        _write(output, reply, indent=2 if "--pretty" in sys.argv else None)
    return Exit(0 if reply["ok"] else 1)


async def serve(call: Call, adapter: str, files: str | None) -> Exit:
    async with Client.serving(call, confined=True, files=files) as client:
        driver, lines = Driver(client.call), RequestLines()
        with _own_output() as output:
            async for line in lines:
                _write(output, await _reply(driver, adapter, line))
            if lines.refusal:
                _write(output, envelope("serve", lines.refusal))
    return Exit(1 if lines.refusal else 0)


def _own_output() -> BinaryIO:
    """Standard output, for replies alone. Whatever else prints from now on reaches standard error."""
    output = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    return output


def _write(output: BinaryIO, reply: dict[str, Any], indent: int | None = None) -> None:
    # In ASCII, since some readers end a line at U+2028.
    output.write(json.dumps(reply, indent=indent, separators=None if indent else (",", ":")).encode() + b"\n")
    output.flush()


async def _reply(driver: Driver, adapter: str, line: bytes) -> dict[str, Any]:
    request = None
    try:
        request = _parse(line)
        answer = await (
            native.answer(driver, request) if adapter == "native" else vendors.answer(driver, adapter, request)
        )
    except Exception as fault:
        answer = Answer("", None, as_deskhand_error(fault))
    reply = {"id": request["id"]} if isinstance(request, dict) and "id" in request else {}
    reply |= envelope(answer.action, answer.error or Result({}, ""))
    return reply if answer.data is None else reply | {"data": answer.data}


def _parse(line: bytes) -> Any:
    if len(line) > LONGEST_LINE:
        raise too_much(f"the request is over {LONGEST_LINE >> 20} MB", "Send it in parts.")
    try:
        return json.loads(line.decode("utf-8-sig"), parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise too_much("the request is nested too deeply", "No request needs more than a few levels.") from None
    except ValueError as error:
        found = found_at(error.doc, str(error)) if isinstance(error, json.JSONDecodeError) else ""
        raise invalid(f"the request is not JSON: {error}{found}", ONE_A_LINE) from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("a number must be finite")
    return number
