"""Traces: a record of a session's steps, to look at or to repeat."""

import asyncio
import contextlib
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field

from deskhand.engine.call import Call
from deskhand.engine.options import About
from deskhand.engine.result import Result
from deskhand.folders import state_folder
from deskhand.guard.passage import current_caller
from deskhand.model.errors import invalid
from deskhand.model.text import count, quote
from deskhand.registry import Kind, Place, command
from deskhand.tracing.state import Tracing
from deskhand.version import __version__

# Each command imports its part of `tracing` as it runs, so that a host that traces nothing loads none of it.
Which = Annotated[str | None, About("A trace's file. Default: this session's, else the one that you started last.")]
_KEPT = 20
_LATEST = "latest"


def _own_folder() -> Path:
    """Outside every desktop and session, as a trace outlasts both."""
    return state_folder() / "traces" / current_caller().id


def _allowed(call: Call, given: str) -> Path:
    """The caller's own traces are open to it, even where it is confined."""
    real = Path(os.path.realpath(given)) if "\0" not in given else None
    return real if real and real.parent == _own_folder().resolve() and real.name != _LATEST else call.path(given)


def _latest(call: Call) -> Path:
    if call.own_session and (recorder := call.session.state(Tracing).recorder):
        return recorder.path
    with contextlib.suppress(FileNotFoundError):
        return Path(os.fsdecode((_own_folder() / _LATEST).read_bytes()))
    raise invalid("you have started no trace", "Start one: trace start. For another program's, give its file.")


def _write(call: Call, given: str, text: str, source: Path) -> Path:
    goal = _allowed(call, given)
    if goal.exists() and goal.samefile(source):
        raise invalid(f"{quote(given)} is the trace itself", "Give --output another file.")
    with open(goal, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(text)
    return goal


@command(Kind.ADMIN, "trace start", all_fronts=True, ordered=True)
async def trace_start(
    call: Call,
    path: Annotated[str | None, About("A new file. Default: one in deskhand's own folder.")] = None,
    *,
    max_mb: Annotated[int, Field(ge=1, le=200), About("The most that the file may take, in megabytes.")] = 50,
) -> Result:
    """Record this session's steps, each with its diff, route, timing and pictures. The file outlasts the desktop."""
    from deskhand.tracing.format import MEGABYTE, Head
    from deskhand.tracing.recorder import Recorder

    if (running := call.session.state(Tracing).recorder) and not running.ended:
        raise invalid(f"this session is being traced already, into {running.path}", "End that first: trace stop")
    folder, now = _own_folder(), datetime.now(UTC)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / f"{now:%Y%m%d-%H%M%S-%f}.jsonl" if path is None else call.path(path)
    desktop = call.host.facts()["desktop"] if call.host else None
    head = Head(started=now, deskhand=__version__, caller=current_caller().name, desktop=desktop)
    try:
        call.session.state(Tracing).recorder = Recorder(file, head, max_mb * MEGABYTE)
    except FileExistsError:
        raise invalid(f"{quote(str(file))} exists", "Name a new file, or none.") from None
    (folder / _LATEST).write_bytes(os.fsencode(file))
    _forget_old(folder)
    return Result({"path": str(file)}, f"tracing into {file}")


def _forget_old(folder: Path) -> None:
    # Many desktops may be traced at once, so one that was written to lately stays, however many there are.
    horizon = datetime.now(UTC).timestamp() - 86_400
    for old in sorted(folder.glob("*.jsonl"))[:-_KEPT]:
        with contextlib.suppress(FileNotFoundError):
            if old.stat().st_mtime < horizon:
                old.with_suffix(".trace.html").unlink(missing_ok=True)
                old.unlink()


@command(Kind.ADMIN, "trace stop", place=Place.HOST, all_fronts=True, ordered=True)
async def trace_stop(call: Call) -> Result:
    """End this session's trace, and give its file. A trace also ends with its session or its host."""
    file, trace = _latest(call), call.own_session and call.session.state(Tracing).recorder
    if not trace or trace.ended:
        text = f"this session is not being traced. Your last trace is {file}"
        return Result({"path": str(file), "stopped": False}, text)
    trace.stop()
    return Result(
        {"path": str(file), "stopped": True}, f"{file}\nSee it with `trace show`; repeat it with `trace export`."
    )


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

    source = _latest(call) if trace is None else _allowed(call, trace)
    recorded = await asyncio.to_thread(read, source)
    text = await asyncio.to_thread(page, recorded)
    goal = _write(call, output or str(source.with_suffix(".trace.html")), text, source)
    notes = recorded.caveats()
    lines = [str(goal), count(len(recorded.steps), "step"), *(f"note: {note}" for note in notes)]
    return Result({"path": str(goal), "steps": len(recorded.steps), "notes": notes}, "\n".join(lines))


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

    source = _latest(call) if trace is None else _allowed(call, trace)
    script = await asyncio.to_thread(lambda: Script(read(source)))
    data = {"path": None, "script": script.text(), "actions": script.actions, "notes": script.notes}
    if output is None:
        return Result(data, script.text().removesuffix("\n"))
    goal = str(_write(call, output, script.text(), source))
    lines = [goal, count(script.actions, "action"), *(f"note: {note}" for note in script.notes)]
    return Result(data | {"path": goal}, "\n".join(lines))
