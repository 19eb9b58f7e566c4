"""Where traces are kept, and which of them a caller may reach."""

import contextlib
import os
from datetime import UTC, datetime
from pathlib import Path

from deskhand.engine.call import Call
from deskhand.folders import state_folder
from deskhand.guard.middleware import admit_output, current_caller
from deskhand.model import DeskhandError, invalid
from deskhand.model.text import quote
from deskhand.tracing.state import Tracing

# The start of the name of a folder that holds what the person had recorded of one agent.
RECORDED = "recorded-"
_KEPT = 20
_LATEST = "latest"
PAGE_ENDING = ".trace.html"


def _own_folder() -> Path:
    """Outside every desktop and session, as a trace outlasts both."""
    return state_folder() / "traces" / current_caller().id


def _allowed(call: Call, given: str) -> Path:
    """The caller's own traces are open to it, even where it is confined."""
    real = Path(os.path.realpath(given)) if "\0" not in given else None
    return real if real and real.parent == _own_folder().resolve() and real.name != _LATEST else call.path(given)


def find(call: Call, given: str | None = None, *, or_recording: bool = False) -> Path:
    """The named trace, else the session's, else the one that the caller started last, else the latest recording."""
    if given is not None:
        return _allowed(call, given)
    if call.own_session and (recorder := call.session.state(Tracing).recorder):
        return recorder.path
    with contextlib.suppress(FileNotFoundError):
        return Path(os.fsdecode((_own_folder() / _LATEST).read_bytes()))
    recordings = (state_folder() / "traces").glob(f"{RECORDED}*/*.jsonl") if or_recording else ()
    if latest := max(recordings, key=lambda path: path.name, default=None):
        with contextlib.suppress(DeskhandError):  # they are closed to a confined caller
            return call.path(str(latest))
    raise invalid("you have started no trace", "Start one: trace start. Or give a file from: deskhand trace list")


async def write_output(call: Call, given: str, text: str, source: Path) -> Path:
    output = _allowed(call, given)
    if output.exists() and output.samefile(source):
        raise invalid(f"{quote(given)} is the trace itself", "Give --output another file.")
    if output != source.with_suffix(PAGE_ENDING):
        await admit_output(call, output)
    write_private(output, text)
    return output


def write_private(output: Path, text: str) -> None:
    with open(output, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(text)


def new_path(call: Call, given: str | None, now: datetime) -> Path:
    own = fresh(_own_folder(), now)
    return own if given is None else call.path(given)


def fresh(folder: Path, now: datetime) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{now:%Y%m%d-%H%M%S-%f}.jsonl"


def note_started(trace: Path) -> None:
    """Make a trace the latest, and delete old ones."""
    (_own_folder() / _LATEST).write_bytes(os.fsencode(trace))
    prune(_own_folder())


def prune(folder: Path) -> None:
    # Many desktops may be traced at once, so one that was written to lately stays, however many there are.
    horizon = datetime.now(UTC).timestamp() - 86_400
    for old in sorted(folder.glob("*.jsonl"))[:-_KEPT]:
        with contextlib.suppress(FileNotFoundError):
            if old.stat().st_mtime < horizon:
                old.with_suffix(PAGE_ENDING).unlink(missing_ok=True)
                old.unlink()
