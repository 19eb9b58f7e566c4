"""Traces: a record of a session's steps, to look at or to repeat."""

import asyncio
import contextlib
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import Field

from deskhand.folders import state_folder
from deskhand.guard.middleware import current_caller
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import bare, count, quote
from deskhand.registry import About, Call, Kind, Place, Result, command
from deskhand.tracing import files
from deskhand.tracing.state import Tracing

# Each command imports its part of `tracing` as it runs, so that a host that traces nothing loads none of it.
Which = Annotated[str | None, About("A trace's file. Default: this session's, your last, or the last recording.")]


@command(Kind.ADMIN, "trace start", all_fronts=True, ordered=True)
async def trace_start(
    call: Call,
    path: Annotated[str | None, About("A new file. Default: one in deskhand's own folder.")] = None,
    *,
    max_mb: Annotated[int, Field(ge=1, le=200), About("The most that the file may take, in megabytes.")] = 50,
) -> Result:
    """Record this session's steps, each with its diff, route, timing and pictures. The file outlasts the desktop."""
    from deskhand.tracing.recorder import begin

    if (running := call.session.state(Tracing).recorder) and not running.ended:
        raise invalid(f"this session is being traced already, into {running.path}", "End that first: trace stop")
    now = datetime.now(UTC)
    file = files.new_path(call, path, now)
    try:
        call.session.state(Tracing).recorder = begin(call, current_caller(), file, now, max_mb, is_own=True)
    except FileExistsError:
        raise invalid(f"{quote(str(file))} exists", "Name a new file, or none.") from None
    files.note_started(file)
    return Result({"path": str(file)}, f"tracing into {file}")


@command(Kind.ADMIN, "trace stop", place=Place.HOST, all_fronts=True, ordered=True)
async def trace_stop(call: Call) -> Result:
    """End this session's trace, and give its file. A trace also ends with its session or its host."""
    file, trace = files.find(call), call.own_session and call.session.state(Tracing).recorder
    if not trace or trace.ended:
        text = f"this session is not being traced. Your last trace is {file}"
        return Result({"path": str(file), "stopped": False}, text)
    trace.stop()
    return Result(
        {"path": str(file), "stopped": True}, f"{file}\nSee it with `trace show`; repeat it with `trace export`."
    )


@command(Kind.ADMIN, "trace list", place=Place.CLIENT)
async def trace_list(call: Call) -> Result:
    """List the traces in deskhand's own folder, oldest first: every agent's own, and those that you had recorded."""
    from deskhand.tracing.format import heading

    traces: list[dict[str, Any]] = []
    lines = []
    for path in sorted((state_folder() / "traces").glob("*/*.jsonl"), key=lambda each: each.name):
        with contextlib.suppress(DeskhandError, OSError):
            head = heading(path)
            traces.append({"path": str(path), **head.model_dump(mode="json", include={"started", "caller", "desktop"})})
            lines.append(f"{head.started.astimezone():%Y-%m-%d %H:%M:%S} {bare(head.caller)}: {path}")
    return Result({"traces": traces}, "\n".join(lines) or "there are no traces")


@command(Kind.ADMIN, "trace show", place=Place.HOST, all_fronts=True)
async def trace_show(
    call: Call,
    trace: Which = None,
    *,
    output: Annotated[str | None, About("The page to write. Default: NAME.trace.html, beside the trace.", "-o")] = None,
) -> Result:
    """Write a trace as one HTML page with a timeline, which needs no other file and no network."""
    from deskhand.tracing.format import read
    from deskhand.tracing.page import page

    source = files.find(call, trace, or_recording=True)
    recorded = await asyncio.to_thread(read, source)
    text = await asyncio.to_thread(page, recorded)
    written = await files.write_output(call, output or str(source.with_suffix(files.PAGE_ENDING)), text, source)
    notes = recorded.caveats()
    lines = [str(written), count(len(recorded.steps), "step"), *(f"note: {note}" for note in notes)]
    return Result({"path": str(written), "steps": len(recorded.steps), "notes": notes}, "\n".join(lines))


@command(Kind.ADMIN, "trace export", place=Place.HOST, all_fronts=True)
async def trace_export(
    call: Call,
    trace: Which = None,
    *,
    output: Annotated[str | None, About("The script to write. Default: it is printed.", "-o")] = None,
) -> Result:
    """Make a Python script that repeats a trace's actions without a model, by selectors rather than refs."""
    from deskhand.tracing.export import Script
    from deskhand.tracing.format import read

    source = files.find(call, trace, or_recording=True)
    script = await asyncio.to_thread(lambda: Script(read(source)))
    data = {"path": None, "script": script.text(), "actions": script.actions, "notes": script.notes}
    if output is None:
        return Result(data, script.text().removesuffix("\n"))
    written = str(await files.write_output(call, output, script.text(), source))
    lines = [written, count(script.actions, "action"), *(f"note: {note}" for note in script.notes)]
    return Result(data | {"path": written}, "\n".join(lines))
